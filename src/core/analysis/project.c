#include "analysis/project.h"

#include <math.h>
#include <string.h>

#include "data/row-loop.h"
#include "distance/sparse-row.h"

typedef struct {
  const som_table *table;
  const som_linear_map *map;
  bool is_sparse;
  double *out;
} projection_job;

typedef struct {
  som_evaluator *evaluator;     /* for dense rows; else NULL */
  som_sparse_workspace *sparse; /* for sparse rows; else NULL */
  const som_kernel *kernel;
  double *outputs; /* [output_count] */
} projection_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const projection_job *job = argument;
  projection_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace = (projection_workspace){
      .kernel = context->kernel,
      .outputs = som_allocate(context, (size_t)job->map->output_count, sizeof(double))};
  if (job->is_sparse) {
    workspace->sparse = som_new_sparse_workspace(context, job->table, 1);
  } else {
    workspace->evaluator =
        som_new_evaluator(context, &job->table->metric, job->table->column_count, 1);
  }
  return workspace;
}

/* Returns the observed entries of row `i` of the block, or NULL if the row is unusable. */
static const som_entries *read_entries(const projection_job *job,
                                       const projection_workspace *workspace,
                                       const som_row_block *block, int i) {
  if (job->is_sparse) {
    som_set_sparse_row(workspace->sparse, block->first_row + i);
    const som_sparse_layer *layer = &workspace->sparse->layers[0];
    return layer->missing.count == job->table->column_count ? NULL : &layer->values;
  }
  const bool usable = som_set_row(workspace->evaluator, block->values + i, block->stride);
  return usable ? &workspace->evaluator->layers[0].entries : NULL;
}

static void project_entries(const som_kernel *kernel, const som_linear_map *map,
                            const som_entries *entries, double *outputs) {
  const size_t stride = (size_t)map->weights_per_column;
  if (!map->targets) {
    const som_code_view weights = {map->weights, stride, .unit_count = map->weights_per_column};
    kernel->reduce(SOM_SUM_PRODUCTS, entries, &weights, outputs);
    return;
  }
  memset(outputs, 0, (size_t)map->output_count * sizeof *outputs);
  for (int i = 0; i < entries->count; i++) {
    const size_t first = (size_t)entries->columns[i] * stride;
    for (size_t j = first; j < first + stride; j++) {
      outputs[map->targets[j]] += entries->values[i] * map->weights[j];
    }
  }
}

static void project_block(const void *argument, void *memory, const som_row_block *block) {
  const projection_job *job = argument;
  const projection_workspace *workspace = memory;
  const size_t row_count = (size_t)job->table->row_count;
  for (int i = 0; i < block->row_count; i++) {
    const som_entries *entries = read_entries(job, workspace, block, i);
    if (entries) project_entries(workspace->kernel, job->map, entries, workspace->outputs);
    double *out = job->out + block->first_row + i;
    for (size_t j = 0; j < (size_t)job->map->output_count; j++) {
      out[j * row_count] = entries ? workspace->outputs[j] : NAN;
    }
  }
}

void som_apply_linear_map(const som_context *context, const som_table *table,
                          const som_linear_map *map, double *out) {
  /* With the Euclidean metric, a row's entries form one layer and are not normalized. */
  som_table euclidean = *table;
  euclidean.metric = (som_metric){0};
  const projection_job job = {&euclidean, map, som_is_sparse(table), .out = out};
  const double product_count = (double)map->output_count * table->column_count;
  const som_row_loop loop = {
      .table = &euclidean,
      .block_size = som_choose_block_size(table->column_count, SOM_CYCLES_PER_TASK / product_count),
      .cycles_per_row = 50 + product_count / 2,
      .loading = job.is_sparse ? SOM_NO_BUFFER : SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = project_block,
  };
  som_run_row_loop(context, &loop, &job);
}
