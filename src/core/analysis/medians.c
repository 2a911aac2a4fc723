#include "analysis/medians.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLE_SIZE = 511, READ_ROWS = 512 };

/* The relative rounding error up to which a cumulative weight counts as half of the total. */
#define HALF_TOLERANCE 1e-10

/* `weights` is NULL if all are 1. */
typedef struct {
  double *values, *weights;
  int count;
} weighted_values;

typedef struct {
  const som_table *table;
  int group_count;
  const int *group_starts;     /* [group_count + 1]: each group's first position */
  const int *positions;        /* [row_count]: each row's position when sorted by group */
  weighted_values *columns;    /* [worker_count]: the current column, sorted by group */
  weighted_values *candidates; /* [worker_count]: scratch */
  double *medians;
} median_job;

/* Copies the values strictly between `low` and `high`, and returns their total weight. A NaN bound
 * excludes nothing. `out` may point to the same memory as `in`. */
static double copy_between(weighted_values in, double low, double high, weighted_values *out) {
  double *values = out->values, *weights = out->weights, total = 0;
  int count = 0;
  for (int i = 0; i < in.count; i++) {
    const double value = in.values[i];
    values[count] = value;
    if (in.weights) weights[count] = in.weights[i];
    count += !isnan(value) & !(value <= low) & !(value >= high);
  }
  out->count = count;
  for (int i = 0; in.weights && i < count; i++) total += weights[i];
  return in.weights ? total : count;
}

static int compare_doubles(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

/* Chooses two of the values that probably enclose the quantile `fraction`, as in the selection
 * algorithm of Floyd and Rivest. */
static void choose_pivots(weighted_values in, double fraction, double pivots[2]) {
  double sample[MAX_SAMPLE_SIZE];
  const int size = som_min((int)sqrt(in.count), MAX_SAMPLE_SIZE);
  for (int i = 0; i < size; i++) sample[i] = in.values[(int)((i + 0.5) / size * in.count)];
  qsort(sample, (size_t)size, sizeof *sample, compare_doubles);
  const int center = (int)(fmin(fmax(fraction, 0), 1) * (size - 1));
  const int margin = size < 16 ? 0 : (int)sqrt(size);
  pivots[0] = sample[som_max(center - margin, 0)];
  pivots[1] = sample[som_min(center + margin, size - 1)];
}

/* Writes the weights of the values below and up to the first pivot, then the same for the second.
 */
static void weigh_around_pivots(weighted_values in, const double pivots[2], double cumulative[4]) {
  const double low = pivots[0], high = pivots[1];
  if (in.weights) {
    double sums[4] = {0};
    for (int i = 0; i < in.count; i++) {
      const double value = in.values[i], choices[2] = {0, in.weights[i]};
      sums[0] += choices[value < low];
      sums[1] += choices[value <= low];
      sums[2] += choices[value < high];
      sums[3] += choices[value <= high];
    }
    memcpy(cumulative, sums, sizeof sums);
    return;
  }
  int counts[4] = {0};
  for (int i = 0; i < in.count; i++) {
    const double value = in.values[i];
    counts[0] += value < low;
    counts[1] += value <= low;
    counts[2] += value < high;
    counts[3] += value <= high;
  }
  for (int i = 0; i < 4; i++) cumulative[i] = counts[i];
}

/* Returns the smallest value whose cumulative weight reaches `target`. Overwrites `candidates`,
 * which are not empty and weigh `total`.
 *
 *   excess  out  by how much that cumulative weight exceeds `target` */
static double select_value(weighted_values candidates, double total, double target,
                           double *excess) {
  for (;;) {
    double pivots[2], cumulative[4];
    choose_pivots(candidates, target / total, pivots);
    weigh_around_pivots(candidates, pivots, cumulative);
    /* The even ranges lie below, between and above the pivots, and the odd ones are the pivots. */
    int range = 0;
    while (range < 4 && cumulative[range] < target) range++;
    if (range % 2 == 1) {
      *excess = cumulative[range] - target;
      return pivots[range / 2];
    }
    const double bounds[4] = {NAN, pivots[0], pivots[1], NAN};
    total = copy_between(candidates, bounds[range / 2], bounds[range / 2 + 1], &candidates);
    if (range > 0) target -= cumulative[range - 1];
    /* Rounding error can leave `target` above the weight of the last candidates. */
    if (candidates.count == 0) {
      *excess = 0;
      return pivots[1];
    }
  }
}

static double compute_median(weighted_values in, weighted_values candidates) {
  const double total = copy_between(in, NAN, NAN, &candidates), tolerance = HALF_TOLERANCE * total;
  if (candidates.count == 0) return NAN;
  double excess = 0, upper = INFINITY;
  const double lower = select_value(candidates, total, total / 2 - tolerance, &excess);
  if (excess > 2 * tolerance) return lower;
  for (int i = 0; i < in.count; i++) {
    const double choices[2] = {INFINITY, in.values[i]}, value = choices[in.values[i] > lower];
    upper = value < upper ? value : upper;
  }
  return lower / 2 + upper / 2;
}

static void process_column(void *argument, size_t column, int worker) {
  const median_job *job = argument;
  const weighted_values all = job->columns[worker];
  for (int block = 0; block < som_ceil_div(all.count, READ_ROWS); block++) {
    double scratch[READ_ROWS];
    const int first = block * READ_ROWS, count = som_min(READ_ROWS, all.count - first);
    const double *values = som_read_raw_values(job->table, (int)column, first, count, scratch);
    for (int i = 0; i < count; i++) all.values[job->positions[first + i]] = values[i];
  }
  double *medians = job->medians + column * ((size_t)job->group_count + 1);
  for (int group = 0; group < job->group_count; group++) {
    const int start = job->group_starts[group];
    const weighted_values in = {all.values + start, all.weights ? all.weights + start : NULL,
                                job->group_starts[group + 1] - start};
    medians[group] = compute_median(in, job->candidates[worker]);
  }
  medians[job->group_count] = compute_median(all, job->candidates[worker]);
}

/* A counting sort, which sets `group_starts` and `positions`. */
static void sort_by_group(const som_context *context, const int *groups, median_job *job) {
  const int row_count = job->table->row_count;
  const size_t start_count = (size_t)job->group_count + 2;
  int *starts = som_allocate(context, start_count, sizeof *starts);
  int *positions = som_allocate(context, (size_t)row_count, sizeof *positions);
  memset(starts, 0, start_count * sizeof *starts);
  for (int row = 0; row < row_count; row++) starts[groups[row] + 2]++;
  for (size_t i = 2; i < start_count; i++) starts[i] += starts[i - 1];
  for (int row = 0; row < row_count; row++) positions[row] = starts[groups[row] + 1]++;
  job->group_starts = starts;
  job->positions = positions;
}

static double *allocate_column(const som_context *context, const som_table *table) {
  return som_allocate(context, (size_t)table->row_count, sizeof(double));
}

void som_compute_medians(const som_context *context, const som_table *table, const int *groups,
                         int group_count, double *medians) {
  median_job job = {.table = table, .group_count = group_count};
  job.medians = medians;
  sort_by_group(context, groups, &job);
  double *weights = table->weights ? allocate_column(context, table) : NULL;
  for (int row = 0; weights && row < table->row_count; row++)
    weights[job.positions[row]] = som_get_row_weight(table, row);

  const double cycles = 30.0 * table->row_count * table->column_count;
  const int worker_count = som_min(som_choose_worker_count(context, cycles), table->column_count);
  job.columns = som_allocate(context, (size_t)worker_count, sizeof *job.columns);
  job.candidates = som_allocate(context, (size_t)worker_count, sizeof *job.candidates);
  for (int i = 0; i < worker_count; i++) {
    job.columns[i] = (weighted_values){allocate_column(context, table), weights, table->row_count};
    job.candidates[i] = (weighted_values){allocate_column(context, table),
                                          weights ? allocate_column(context, table) : NULL, 0};
  }
  som_parallel_for(context, worker_count, (size_t)table->column_count, process_column, &job);
}
