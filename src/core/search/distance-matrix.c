#include "search/distance-matrix.h"

#include "data/row-loop.h"
#include "distance/evaluator.h"

typedef struct {
  const som_table *table;
  som_code_view codes;
  double *out;
} matrix_job;

typedef struct {
  som_evaluator *evaluator;
  double *distances; /* [unit_count] */
} matrix_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const matrix_job *job = argument;
  const int unit_count = job->codes.unit_count;
  matrix_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->evaluator =
      som_new_evaluator(context, &job->table->metric, job->table->column_count, unit_count);
  workspace->distances = som_allocate(context, (size_t)unit_count, sizeof(double));
  return workspace;
}

static void compute_block(const void *argument, void *memory, const som_row_block *block) {
  const matrix_job *job = argument;
  const matrix_workspace *workspace = memory;
  const size_t row_count = (size_t)job->table->row_count;
  for (int i = 0; i < block->row_count; i++) {
    const bool usable = som_set_row(workspace->evaluator, block->values + i, block->stride);
    if (usable) som_compute_distances(workspace->evaluator, &job->codes, workspace->distances);
    double *out = job->out + block->first_row + i;
    for (size_t unit = 0; unit < (size_t)job->codes.unit_count; unit++) {
      out[unit * row_count] = usable ? workspace->distances[unit] : NAN;
    }
  }
}

void som_compute_distance_matrix(const som_context *context, const som_table *table,
                                 const double *codes, int unit_count, double *out) {
  const int column_count = table->column_count;
  const double code_values = (double)unit_count * column_count;
  const matrix_job job = {table, som_new_code_view(context, codes, column_count, unit_count), out};
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(column_count, SOM_CYCLES_PER_TASK / code_values),
      .cycles_per_row = 50 + code_values / 2,
      .loading = SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = compute_block,
  };
  som_run_row_loop(context, &loop, &job);
}
