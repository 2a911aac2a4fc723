/* Tests the kernels named on the command line, or else all that this processor supports: their
 * top-k search against brute force, and their online training against the portable kernel. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread-pool.h"
#include "edge-cases.h"
#include "kernels/kernel.h"
#include "search/search.h"
#include "train/online.h"

enum { ROW_COUNT = 301, MAX_ALLOCATIONS = 8192 };

/* The largest k that is tested is this, or the unit count if that is lower. */
enum { MAX_K = 140 };

static void *allocations[MAX_ALLOCATIONS];
static int allocation_count;

static void *allocate(size_t bytes) {
  void *memory = allocation_count < MAX_ALLOCATIONS ? malloc(bytes) : NULL;
  if (memory == NULL) abort();
  allocations[allocation_count++] = memory;
  return memory;
}

/* Frees all but the first `kept_count` allocations. */
static void free_allocations(int kept_count) {
  while (allocation_count > kept_count) free(allocations[--allocation_count]);
}

static void ignore_interrupt(void) {}

static som_thread_pool thread_pool;

static som_context context = {.kernel = &som_portable_kernel,
                              .thread_count = 3,
                              .pool = &thread_pool,
                              .allocate = allocate,
                              .check_interrupt = ignore_interrupt,
                              .float_bounds = SOM_ALWAYS};

typedef struct {
  int units[MAX_K][ROW_COUNT];
  double distance[ROW_COUNT];
} search_result;

static som_table wrap_rows(const edge_case *test, const som_layer *layer) {
  som_table rows = som_wrap_matrix(&context, test->values, test->column_count, ROW_COUNT);
  rows.complete = !test->has_missing;
  if (layer->kind != SOM_EUCLIDEAN) rows.metric = (som_metric){.layers = layer, .layer_count = 1};
  return rows;
}

/* Returns the same rows with every value stored as a sparse entry. */
static som_table convert_to_sparse(som_table rows, const double *values) {
  int *start = som_allocate(&context, ROW_COUNT + 1, sizeof *start);
  int *columns = som_allocate(&context, ROW_COUNT * (size_t)rows.column_count, sizeof *columns);
  for (int row = 0; row <= ROW_COUNT; row++) start[row] = row * rows.column_count;
  for (int i = 0; i < ROW_COUNT * rows.column_count; i++) columns[i] = i % rows.column_count;
  rows.sparse = (som_sparse_matrix){start, columns, values};
  rows.stride = 1;
  return rows;
}

static bool report_failure(const edge_case *test, const som_layer *layer, const char *operation) {
  printf("%s failed in %s: case %d, metric %d, strategy %d, %d units, %d columns, %s\n",
         context.kernel->name, operation, (int)test->kind, (int)layer->kind, (int)context.strategy,
         test->unit_count, test->column_count, test->has_missing ? "missing values" : "complete");
  return false;
}

/* Search ----------------------------------------------------------------------------------------
 */

/* Returns NaN if all of the row's values are missing. */
static double sum_squared_differences(const edge_case *test, int row, int unit) {
  double sum = NAN;
  for (int j = 0; j < test->column_count; j++) {
    const double value = test->values[row * test->column_count + j];
    if (isnan(value)) continue;
    const double difference = (value - test->codes[unit * test->column_count + j]) * test->rescale;
    const volatile double square = difference * difference; /* never fused into the sum */
    sum = isnan(sum) ? square : sum + square;
  }
  return sum;
}

/* Writes the MAX_K units with the lowest keys, by a stable insertion sort. NaN keys are skipped. */
static void select_nearest(const double *keys, int unit_count, int row, search_result *out) {
  int units[MAX_K + 1], count = 0;
  for (int unit = 0; unit < unit_count; unit++) {
    if (isnan(keys[unit])) continue;
    int rank = count;
    for (; rank > 0 && keys[unit] < keys[units[rank - 1]]; rank--) units[rank] = units[rank - 1];
    units[rank] = unit;
    count = som_min(count + 1, MAX_K);
  }
  for (int rank = 0; rank < MAX_K; rank++) {
    out->units[rank][row] = rank < count ? units[rank] : SOM_NO_UNIT;
  }
}

/* Ranks all units: by sums computed here for the Euclidean metric, and by the portable kernel's
 * keys for the others. */
static void search_brute_force(const edge_case *test, const som_layer *layer, search_result *out) {
  const int unit_count = test->unit_count, column_count = test->column_count;
  context.kernel = &som_portable_kernel;
  const som_table rows = wrap_rows(test, layer);
  const som_code_view codes = som_new_code_view(&context, test->codes, column_count, unit_count);
  som_evaluator *evaluator = som_new_evaluator(&context, &rows.metric, column_count, unit_count);
  double *keys = som_allocate(&context, (size_t)unit_count, sizeof *keys);
  double *distances = som_allocate(&context, (size_t)unit_count, sizeof *distances);
  for (int row = 0; row < ROW_COUNT; row++) {
    const bool usable =
        som_set_row(evaluator, test->values + (size_t)row * (size_t)column_count, 1);
    if (usable) som_compute_distances(evaluator, &codes, distances);
    for (int unit = 0; unit < unit_count; unit++) {
      keys[unit] = usable ? evaluator->keys[unit] : NAN;
      if (layer->kind == SOM_EUCLIDEAN) keys[unit] = sum_squared_differences(test, row, unit);
    }
    select_nearest(keys, unit_count, row, out);
    out->distance[row] = usable ? distances[out->units[0][row]] : NAN;
  }
}

/* Training quantizes its rows in advance and needs no distance. Prediction does the opposite. */
static void run_search(const edge_case *test, const som_table *rows, int k, bool training,
                       search_result *out) {
  const int column_count = test->column_count;
  const som_table codes = som_wrap_matrix(&context, test->codes, column_count, test->unit_count);
  int *units[MAX_K];
  for (int rank = 0; rank < k; rank++) units[rank] = out->units[rank];
  const som_search_output output = {k, units, training ? NULL : out->distance, NULL};
  if (!training || !som_can_filter(rows)) {
    som_search(&context, rows, NULL, &codes, &output);
    return;
  }
  const bool project = som_should_project(&context, ROW_COUNT, column_count);
  void *memory = allocate(som_get_table_size(ROW_COUNT, column_count, project));
  const som_quantized_table quantized =
      som_init_quantized_table(memory, ROW_COUNT, column_count, project);
  som_quantize_table(&context, rows, &quantized);
  som_search(&context, rows, &quantized, &codes, &output);
}

static bool check_search(const edge_case *test, const som_layer *layer, const som_table *rows,
                         int k, bool training, const search_result *expected) {
  static search_result actual;
  const int kept_count = allocation_count;
  run_search(test, rows, k, training, &actual);
  free_allocations(kept_count);
  bool equal = memcmp(actual.units, expected->units, (size_t)k * sizeof *actual.units) == 0;
  for (int row = 0; !training && row < ROW_COUNT; row++) {
    if (expected->units[0][row] == SOM_NO_UNIT) continue;
    equal = equal && actual.distance[row] == expected->distance[row];
  }
  char operation[32];
  (void)snprintf(operation, sizeof operation, "the top-%d search", k);
  return equal || report_failure(test, layer, operation);
}

/* Emulation is slow, so the largest k and sparse rows are tested on small maps only. */
static int count_search_failures(const edge_case *test, const som_layer *layer,
                                 const search_result *expected) {
  const som_table dense = wrap_rows(test, layer);
  const int max_k = som_min(MAX_K, test->unit_count), medium_k = som_min(11, max_k);
  const bool small = test->unit_count <= 300;
  const som_strategy last = som_can_filter(&dense) ? SOM_STRATEGY_COUNT - 1 : SOM_STRATEGY_SCAN;
  int failure_count = 0;
  for (context.strategy = SOM_STRATEGY_SCAN; context.strategy <= last; context.strategy++) {
    failure_count += !check_search(test, layer, &dense, 1, true, expected);
    failure_count += !check_search(test, layer, &dense, 2, false, expected);
    failure_count += !check_search(test, layer, &dense, medium_k, test->kind % 2 == 0, expected);
    if (small && test->kind <= SMALL_INTEGERS)
      failure_count += !check_search(test, layer, &dense, max_k, false, expected);
  }
  context.strategy = SOM_STRATEGY_AUTO;
  const som_table sparse = convert_to_sparse(dense, test->values);
  if (small) failure_count += !check_search(test, layer, &sparse, medium_k, true, expected);
  return failure_count;
}

/* Online training -------------------------------------------------------------------------------
 */

/* Returns the codes after one step per row. The grid is hexagonal if 7 divides the unit count, and
 * otherwise a ring. */
static double *train_online(const edge_case *test, const som_table *rows,
                            som_neighborhood_kind neighborhood, int batch_size) {
  const bool hex = test->unit_count % 7 == 0;
  const som_grid grid = {.axis_count = hex ? 2 : 1,
                         .cell_count = test->unit_count,
                         .unit_count = test->unit_count,
                         .size = {hex ? test->unit_count / 7 : test->unit_count, 7},
                         .wrap = {!hex},
                         .hex = hex};
  const som_online_plan plan = {neighborhood, som_new_schedule(SOM_LINEAR, 4, 0, ROW_COUNT, 0),
                                som_new_schedule(SOM_LINEAR, 0.02, 0.02, ROW_COUNT, 0),
                                .batch_size = batch_size};
  const size_t value_count = (size_t)test->unit_count * (size_t)test->column_count;
  double *codes = som_allocate(&context, value_count, sizeof *codes);
  memcpy(codes, test->codes, value_count * sizeof *codes);
  som_train_online(&context, rows, &grid, &plan, codes);
  return codes;
}

/* A kernel may fuse the update's multiplication and addition, so codes agree only up to rounding.
 */
static bool check_online_training(const edge_case *test, const som_layer *layer) {
  const som_table dense = wrap_rows(test, layer), sparse = convert_to_sparse(dense, test->values);
  const som_neighborhood_kind neighborhood =
      (som_neighborhood_kind)((test->unit_count + (int)layer->kind) % SOM_NEIGHBORHOOD_KIND_COUNT);
  const som_kernel *kernel = context.kernel;
  context.kernel = &som_portable_kernel;
  const double *expected = train_online(test, &dense, neighborhood, 1);
  context.kernel = kernel;
  for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
    const double *codes = train_online(test, is_sparse ? &sparse : &dense, neighborhood, 1);
    for (int i = 0; i < test->unit_count * test->column_count; i++) {
      if (!(fabs(codes[i] - expected[i]) < 1e-9))
        return report_failure(test, layer, "online training");
    }
  }
  return true;
}

/* Blocked updates and the mask cache must give the same bits as sequential updates. */
static bool check_blocked_updates(const edge_case *test, const som_layer *layer) {
  const som_table rows = wrap_rows(test, layer);
  const som_neighborhood_kind neighborhood = test->kind % 2 == 0 ? SOM_BUBBLE : SOM_GAUSSIAN;
  const size_t size = (size_t)test->unit_count * (size_t)test->column_count * sizeof(double);
  const int batch_size = test->kind % 3 == 0 ? 21 : 1;
  context.mask_cache = context.blocked_updates = SOM_NEVER;
  const double *expected = train_online(test, &rows, neighborhood, batch_size);
  context.mask_cache = context.blocked_updates = SOM_ALWAYS;
  const double *codes = train_online(test, &rows, neighborhood, batch_size);
  context.mask_cache = context.blocked_updates = SOM_IF_FASTER;
  return memcmp(codes, expected, size) == 0 || report_failure(test, layer, "blocked updates");
}

/* Driver ----------------------------------------------------------------------------------------
 */

static int count_failures(edge_case test, som_metric_kind metric, const som_kernel **kernels,
                          int kernel_count) {
  static search_result expected;
  const size_t column_count = (size_t)test.column_count;
  test.values = som_allocate(&context, (size_t)test.row_count * column_count, sizeof(double));
  test.codes = som_allocate(&context, (size_t)test.unit_count * column_count, sizeof(double));
  generate_edge_case(&test);
  const som_layer layer = {metric, 0, test.column_count, 1};
  search_brute_force(&test, &layer, &expected);
  /* In training, rounding could break a tie either way. Angles in few columns often tie. */
  const bool has_no_ties = test.kind == UNIFORM && (metric < SOM_COSINE || test.column_count > 30);
  const bool supports_blocks = metric == SOM_EUCLIDEAN && !test.has_missing;
  int failure_count = 0;
  for (int i = 0; i < kernel_count; i++) {
    context.kernel = kernels[i];
    failure_count += count_search_failures(&test, &layer, &expected);
    if (has_no_ties) failure_count += !check_online_training(&test, &layer);
    if (supports_blocks && test.unit_count < 200) {
      failure_count += !check_blocked_updates(&test, &layer);
    }
  }
  free_allocations(0);
  return failure_count;
}

/* Writes the supported kernels among `names`, or all of them if `name_count` is 0. Returns their
 * count. */
static int select_kernels(char **names, int name_count, const som_kernel **kernels) {
  const int supported_count = som_list_kernels(kernels);
  int count = 0;
  for (int i = 0; i < supported_count; i++) {
    bool selected = name_count == 0;
    for (int j = 0; j < name_count; j++) selected |= strcmp(names[j], kernels[i]->name) == 0;
    if (selected) kernels[count++] = kernels[i];
  }
  return count;
}

int main(int argc, char **argv) {
  static const struct {
    int unit_count, column_count;
  } shapes[] = {{1, 3}, {2, 1}, {17, 2}, {77, 5}, {129, 33}, {300, 70}, {4200, 3}};
  const som_kernel *kernels[SOM_MAX_KERNELS];
  const int kernel_count = select_kernels(argv + 1, argc - 1, kernels);
  if (kernel_count < argc - 1) {
    puts("A kernel named on the command line is not supported by this build or processor.");
    return EXIT_FAILURE;
  }

  int case_count = 0, failure_count = 0;
  for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
    for (int i = 0; i < 2 * EDGE_CASE_KIND_COUNT; i++) {
      const edge_case test = {(edge_case_kind)(i / 2), ROW_COUNT, shapes[s].unit_count,
                              shapes[s].column_count, .has_missing = i % 2 == 1};
      /* Large maps and extreme values are tested with the Euclidean metric only. */
      const bool all_metrics = test.unit_count < 200 && test.kind <= SMALL_INTEGERS;
      const int metric_count = all_metrics ? SOM_METRIC_KIND_COUNT : 1;
      for (int metric = 0; metric < metric_count; metric++, case_count++) {
        failure_count += count_failures(test, (som_metric_kind)metric, kernels, kernel_count);
      }
    }
  }

  som_stop_threads(&thread_pool);
  for (int i = 0; i < kernel_count; i++) printf("%s ", kernels[i]->name);
  printf("on %d cases: %d failures\n", case_count, failure_count);
  return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
