#include "analysis/edges.h"

#include <math.h>
#include <string.h>

#include "data/row-loop.h"
#include "search/sparse-search.h"

enum { BLOCK_ROWS = 32 };

typedef struct {
  const som_adjacency *adjacency;
  const som_table *table;
  const double *codes;
  const som_sparse_codes *sparse_codes; /* [unit_count], one code each; NULL for a dense table */
  double *distances;
} edge_job;

typedef struct {
  som_evaluator *evaluator;
  double *row;                  /* [column_count] */
  som_distance_pair *pairs;     /* [slot_count] */
  som_sparse_workspace *sparse; /* NULL for a dense table */
} edge_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const edge_job *job = argument;
  const som_table *table = job->table;
  edge_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->evaluator = som_new_evaluator(context, &table->metric, table->column_count, 1);
  workspace->row = som_allocate(context, (size_t)table->column_count, sizeof(double));
  workspace->pairs =
      som_allocate(context, (size_t)job->adjacency->slot_count, sizeof(som_distance_pair));
  workspace->sparse = job->sparse_codes ? som_new_sparse_workspace(context, table, 1) : NULL;
  return workspace;
}

/* Gives the same results as the evaluator, but sums for several units at once. */
static void compute_euclidean_lengths(const edge_job *job, const edge_workspace *workspace,
                                      int row) {
  const int slot_count = job->adjacency->slot_count, column_count = job->table->column_count;
  const size_t first = (size_t)row * (size_t)slot_count;
  const int *units = job->adjacency->units + first;
  for (int slot = 0; slot < slot_count; slot++) {
    workspace->pairs[slot].row = workspace->row;
    workspace->pairs[slot].code =
        job->codes + (size_t)som_max(units[slot], 0) * (size_t)column_count;
  }
  som_compute_euclidean(workspace->pairs, slot_count, column_count, 1);
  for (int slot = 0; slot < slot_count; slot++) {
    const double length = som_finalize_euclidean(workspace->pairs[slot].distance,
                                                 workspace->evaluator->observed_fraction);
    job->distances[first + (size_t)slot] = units[slot] < 0 ? NAN : length;
  }
}

/* Returns false for a row that is not usable, which then takes the dense path. */
static bool compute_sparse_lengths(const edge_job *job, const edge_workspace *workspace, int row) {
  const size_t slot_count = (size_t)job->adjacency->slot_count;
  som_set_sparse_row(workspace->sparse, row);
  for (size_t i = (size_t)row * slot_count; i < ((size_t)row + 1) * slot_count; i++) {
    const int unit = job->adjacency->units[i];
    job->distances[i] = NAN;
    if (unit < 0) continue;
    job->distances[i] = som_find_sparse_match(workspace->sparse, &job->sparse_codes[unit]).distance;
    if (isnan(job->distances[i])) return false;
  }
  return true;
}

/* Returns the codes with their totals, indexed by unit. Only the listed units are set. */
static const som_sparse_codes *prepare_sparse_codes(const som_context *context,
                                                    const edge_job *job) {
  const int *units = job->adjacency->units;
  const size_t edge_count = (size_t)job->table->row_count * (size_t)job->adjacency->slot_count;
  int unit_count = 1;
  for (size_t i = 0; i < edge_count; i++) unit_count = som_max(unit_count, units[i] + 1);
  som_sparse_codes *codes = som_allocate(context, (size_t)unit_count, sizeof *codes);
  memset(codes, 0, (size_t)unit_count * sizeof *codes);
  const som_sparse_workspace *workspace = som_new_sparse_workspace(context, job->table, 1);
  double cycles = 0;
  for (size_t i = 0; i < edge_count; i++) {
    if (units[i] < 0 || codes[units[i]].totals) continue;
    som_check_interrupt(context, &cycles, 10.0 * job->table->column_count);
    const som_code_view code = {job->codes + (size_t)units[i] * (size_t)job->table->column_count, 1,
                                .unit_count = 1};
    codes[units[i]] = som_new_sparse_codes(context, workspace, code);
  }
  return codes;
}

static void compute_block(const void *argument, void *memory, const som_row_block *block) {
  const edge_job *job = argument;
  const edge_workspace *workspace = memory;
  const size_t slot_count = (size_t)job->adjacency->slot_count;
  for (int row = block->first_row; row < block->first_row + block->row_count; row++) {
    if (workspace->sparse && compute_sparse_lengths(job, workspace, row)) continue;
    som_load_row(job->table, row, workspace->row, 1);
    const bool usable = som_set_row(workspace->evaluator, workspace->row, 1);
    if (usable && som_is_euclidean(&job->table->metric)) {
      compute_euclidean_lengths(job, workspace, row);
      continue;
    }
    for (size_t i = (size_t)row * slot_count; i < ((size_t)row + 1) * slot_count; i++) {
      const int unit = job->adjacency->units[i];
      job->distances[i] =
          unit < 0 ? NAN : som_compute_distance(workspace->evaluator, job->codes, unit);
    }
  }
}

void som_compute_edge_lengths(const som_context *context, const som_adjacency *adjacency,
                              const som_table *table, const double *codes, double *distances) {
  edge_job job = {adjacency, table, codes, .distances = distances};
  if (som_is_sparse(table)) job.sparse_codes = prepare_sparse_codes(context, &job);
  const som_row_loop loop = {
      .table = table,
      .block_size = BLOCK_ROWS,
      .cycles_per_row = adjacency->slot_count * (50 + 4.0 * table->column_count),
      .loading = SOM_NO_BUFFER,
      .new_workspace = new_workspace,
      .process_block = compute_block,
  };
  som_run_row_loop(context, &loop, &job);
}
