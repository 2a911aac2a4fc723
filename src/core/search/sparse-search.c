#include "search/sparse-search.h"

#include <math.h>

#include "data/row-loop.h"
#include "distance/sparse-bounds.h"

/* An estimate serves as the distance if its bounds are at most this many times wider than without
 * cancellation. */
static const double MAX_CONDITION_NUMBER = 1e4;

/* Near ties get exact distances in rows with up to this many zeros. */
enum { MAX_EXACT_ZEROS = 10000 };

enum { BLOCK_SIZE = 16 };

typedef struct {
  double distance, observed_fraction;
} row_result;

/* Returns the k-th lowest value, counting NaN as infinite. `ranking` is scratch. */
static double find_kth_lowest(const double *values, int count, som_ranking *ranking) {
  double kth = INFINITY;
  ranking->count = 0;
  for (int i = 0; i < count; i++) {
    if (!(values[i] < kth)) continue;
    som_insert_unit(ranking, i, (som_distance){values[i], 0});
    if (ranking->count == ranking->k) kth = som_get_kth_distance(ranking).value;
  }
  return kth;
}

static bool has_tight_bounds(const som_sparse_workspace *workspace, int unit, double tolerance) {
  return workspace->upper[unit] - workspace->lower[unit] <= tolerance * workspace->upper[unit];
}

static bool has_disjoint_bounds(const som_sparse_workspace *workspace, const som_ranking *ranking) {
  for (int rank = 1; rank < ranking->count; rank++) {
    const int nearer = ranking->neighbors[rank - 1].unit, farther = ranking->neighbors[rank].unit;
    if (workspace->upper[nearer] >= workspace->lower[farther]) return false;
  }
  return true;
}

static int count_zeros(const som_sparse_workspace *workspace) {
  const som_table *table = workspace->table;
  const int *range = table->sparse.start + som_get_element_index(table, workspace->row);
  return table->column_count - (range[1] - range[0]);
}

/* Ranks by their estimates the candidates: the units whose lower bound is at most `threshold`.
 * Returns whether that order is final. It is if all their bounds are within `tolerance`, or if
 * there are at most k candidates and their bounds do not overlap. */
static bool rank_by_estimates(const som_sparse_workspace *workspace, int unit_count,
                              double threshold, double tolerance, som_ranking *ranking) {
  int candidate_count = 0;
  bool all_tight = true;
  ranking->count = 0;
  for (int u = 0; u < unit_count; u++) {
    if (workspace->lower[u] > threshold) continue;
    if (!isfinite(workspace->lower[u] + workspace->upper[u])) return false;
    som_insert_unit(ranking, u, (som_distance){workspace->estimate[u], 0});
    all_tight = all_tight && has_tight_bounds(workspace, u, tolerance);
    candidate_count++;
  }
  som_sort_ranking(ranking);
  return all_tight || (candidate_count <= ranking->k && has_disjoint_bounds(workspace, ranking));
}

/* Ranks the same candidates by exact distances, one run of consecutive units at a time. */
static row_result rank_exactly(const som_sparse_workspace *workspace, const som_sparse_codes *codes,
                               double threshold, som_ranking *ranking) {
  som_evaluator *evaluator = workspace->evaluator;
  const int unit_count = codes->columns.unit_count;
  ranking->count = 0;
  som_load_row(workspace->table, workspace->row, workspace->dense, 1);
  const bool usable = som_set_row(evaluator, workspace->dense, 1);
  for (int start = 0, end = 0; usable && start < unit_count; start = end + 1) {
    for (end = start; end < unit_count && !(workspace->lower[end] > threshold);) end++;
    const som_code_view run = som_slice_codes(&codes->columns, start, end - start);
    if (run.unit_count > 0) som_rank_codes(evaluator, &run, start, ranking);
  }
  som_sort_ranking(ranking);
  return (row_result){som_get_bmu_distance(evaluator, ranking), evaluator->observed_fraction};
}

/* Leaves the current row's nearest units in `ranking`, sorted. */
static row_result search_row(const som_sparse_workspace *workspace, const som_sparse_codes *codes,
                             bool needs_distance, som_ranking *ranking) {
  const som_bounds_info bounds = som_bound_distances(workspace, codes);
  ranking->count = 0;
  if (!bounds.usable) return (row_result){NAN, bounds.observed_fraction};
  const int unit_count = codes->columns.unit_count;
  const double threshold = find_kth_lowest(workspace->upper, unit_count, ranking);
  const double tolerance = MAX_CONDITION_NUMBER * bounds.tolerance;
  const double tie_tolerance = count_zeros(workspace) > MAX_EXACT_ZEROS ? tolerance : 0;
  if (rank_by_estimates(workspace, unit_count, threshold, tie_tolerance, ranking)) {
    const int bmu = ranking->neighbors[0].unit;
    if (!needs_distance || has_tight_bounds(workspace, bmu, tolerance)) {
      return (row_result){sqrt(workspace->estimate[bmu] * bounds.factor), bounds.observed_fraction};
    }
  }
  return rank_exactly(workspace, codes, threshold, ranking);
}

int som_find_sparse_bmu(const som_sparse_workspace *workspace, const som_sparse_codes *codes) {
  som_neighbor nearest = {0};
  som_ranking ranking = {&nearest, .k = 1};
  search_row(workspace, codes, false, &ranking);
  return ranking.count > 0 ? nearest.unit : SOM_NO_UNIT;
}

som_match som_find_sparse_match(const som_sparse_workspace *workspace,
                                const som_sparse_codes *codes) {
  som_neighbor nearest = {0};
  som_ranking ranking = {&nearest, .k = 1};
  const double distance = search_row(workspace, codes, true, &ranking).distance;
  return (som_match){ranking.count > 0 ? nearest.unit : SOM_NO_UNIT, distance};
}

typedef struct {
  const som_table *table;
  som_sparse_codes codes;
  const som_search_output *out;
} search_job;

typedef struct {
  som_sparse_workspace *sparse;
  som_ranking *ranking;
} search_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const search_job *job = argument;
  search_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->sparse = som_new_sparse_workspace(context, job->table, job->codes.columns.unit_count);
  workspace->ranking = som_new_rankings(context, 1, job->out->k);
  return workspace;
}

static void search_block(const void *argument, void *memory, const som_row_block *block) {
  const search_job *job = argument;
  const search_workspace *workspace = memory;
  const bool needs_distance = job->out->distance != NULL;
  for (int row = block->first_row; row < block->first_row + block->row_count; row++) {
    som_set_sparse_row(workspace->sparse, row);
    const row_result result =
        search_row(workspace->sparse, &job->codes, needs_distance, workspace->ranking);
    som_write_result(job->out, row, workspace->ranking, result.distance, result.observed_fraction);
  }
}

void som_search_sparse(const som_context *context, const som_table *table, const double *codes,
                       int unit_count, const som_search_output *out) {
  const som_code_view columns = som_new_code_view(context, codes, table->column_count, unit_count);
  const som_sparse_workspace *workspace = som_new_sparse_workspace(context, table, unit_count);
  const search_job job = {table, som_new_sparse_codes(context, workspace, columns), out};
  const som_row_loop loop = {
      .table = table,
      .block_size = BLOCK_SIZE,
      .cycles_per_row = 20.0 * unit_count,
      .loading = SOM_NO_BUFFER,
      .new_workspace = new_workspace,
      .process_block = search_block,
  };
  som_run_row_loop(context, &loop, &job);
}
