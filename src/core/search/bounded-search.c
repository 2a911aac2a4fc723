#include "search/bounded-search.h"

#include <float.h>
#include <string.h>

#include "data/row-loop.h"
#include "search/layer-bounds.h"

enum {
  /* Below these counts, converting the codes or the rows costs more than the bounds save. */
  MIN_ROWS = 32,
  MIN_UNITS_PER_NEIGHBOR = 16,
  /* The units per call of the evaluator. */
  BATCH_SIZE = 80
};

typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  const double *codes; /* [unit_count][column_count] */
  som_code_view view;  /* the same, column-major */
  const som_float_codes *float_codes;
  const som_search_output *out;
} search_job;

typedef struct {
  som_evaluator *evaluator;
  som_score_bounds bounds;
  bool usable, bounded;
} row_state;

typedef struct {
  row_state rows[SOM_SUMMED_ROWS];
  som_float_tile floats;
  float *sums;     /* [SOM_SUMMED_ROWS][padded_count] */
  int *candidates; /* [padded_count] */
  double *batch;   /* [column_count][BATCH_SIZE] */
  som_ranking *ranking;
} search_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const search_job *job = argument;
  const som_table *table = job->table;
  const int padded_count = job->float_codes->layers[0].padded_count;
  search_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  for (int i = 0; i < SOM_SUMMED_ROWS; i++) {
    workspace->rows[i] = (row_state){
        .evaluator = som_new_evaluator(context, &table->metric, table->column_count, BATCH_SIZE),
        .bounds = {som_allocate(context, (size_t)padded_count, sizeof(float)),
                   som_allocate(context, (size_t)padded_count, sizeof(float)), padded_count}};
  }
  workspace->floats = som_new_float_tile(context, table);
  workspace->sums = som_allocate(context, (size_t)padded_count, SOM_SUMMED_ROWS * sizeof(float));
  workspace->candidates = som_allocate(context, (size_t)padded_count, sizeof(int));
  workspace->batch =
      som_allocate(context, (size_t)table->column_count, BATCH_SIZE * sizeof(double));
  workspace->ranking = som_new_rankings(context, 1, job->out->k);
  return workspace;
}

static void bound_rows(const search_job *job, const search_workspace *workspace, int row_count) {
  const som_metric *metric = &job->table->metric;
  const int layer_count = som_count_layers(metric);
  for (int layer = 0; layer < layer_count; layer++) {
    const som_float_layer *codes = &job->float_codes->layers[layer];
    const size_t padded_count = (size_t)codes->padded_count;
    const int first_column = som_get_layer(metric, layer, 0).first_column;
    job->kernel->sum_layer(codes, workspace->floats.columns + first_column, workspace->sums);
    for (int i = 0; i < row_count; i++) {
      const row_state *row = &workspace->rows[i];
      const som_layer_query *query = &workspace->floats.queries[i * layer_count + layer];
      if (layer == 0 && layer_count > 1) {
        memset(row->bounds.lower, 0, padded_count * sizeof(float));
        memset(row->bounds.upper, 0, padded_count * sizeof(float));
      }
      if (row->bounded && query->codes)
        job->kernel->bound_layer(query, workspace->sums + (size_t)i * padded_count, &row->bounds);
    }
  }
}

static int select_candidates(const search_job *job, const row_state *row, int *out) {
  for (int unit = job->view.unit_count; unit < row->bounds.padded_count; unit++) {
    row->bounds.lower[unit] = -FLT_MAX / 4;
    row->bounds.upper[unit] = -FLT_MAX;
  }
  return job->kernel->select_units(&row->bounds, job->out->k, SOM_SCORE_MARGIN, out);
}

static void rank_all_units(const search_job *job, const row_state *row, som_ranking *ranking) {
  for (int unit = 0; unit < job->view.unit_count; unit += BATCH_SIZE) {
    const som_code_view batch =
        som_slice_codes(&job->view, unit, som_min(BATCH_SIZE, job->view.unit_count - unit));
    som_rank_codes(row->evaluator, &batch, unit, ranking);
  }
}

/* The candidates are in ascending order, so their indexes break ties as their units would. */
static void rank_candidates(const search_job *job, const search_workspace *workspace,
                            const row_state *row, int candidate_count) {
  const size_t column_count = (size_t)job->table->column_count;
  som_ranking *ranking = workspace->ranking;
  for (int first = 0; first < candidate_count; first += BATCH_SIZE) {
    const int count = som_min(BATCH_SIZE, candidate_count - first);
    for (int i = 0; i < count; i++) {
      const double *code = job->codes + (size_t)workspace->candidates[first + i] * column_count;
      for (size_t k = 0; k < column_count; k++)
        workspace->batch[k * (size_t)count + (size_t)i] = code[k];
    }
    const som_code_view batch = {workspace->batch, (size_t)count, .unit_count = count};
    som_rank_codes(row->evaluator, &batch, first, ranking);
  }
  for (int i = 0; i < ranking->count; i++)
    ranking->neighbors[i].unit = workspace->candidates[ranking->neighbors[i].unit];
}

static void rank_units(const search_job *job, const search_workspace *workspace,
                       const row_state *row) {
  const int count = row->bounded ? select_candidates(job, row, workspace->candidates) : 0;
  if (count == 1 && !job->out->distance) {
    som_insert_unit(workspace->ranking, workspace->candidates[0], (som_distance){0, 0});
  } else if (row->bounded && count <= job->view.unit_count / 4 + job->out->k) {
    rank_candidates(job, workspace, row, count);
  } else {
    rank_all_units(job, row, workspace->ranking);
  }
}

static void search_tile(const search_job *job, search_workspace *workspace,
                        const som_row_block *tile) {
  for (int i = 0; i < tile->row_count; i++) {
    row_state *row = &workspace->rows[i];
    row->usable = som_set_row(row->evaluator, tile->values + i, tile->stride);
    row->bounded =
        row->usable && som_convert_row(row->evaluator, job->float_codes, i, &workspace->floats);
  }
  bound_rows(job, workspace, tile->row_count);
  for (int i = 0; i < tile->row_count; i++) {
    const row_state *row = &workspace->rows[i];
    som_ranking *ranking = workspace->ranking;
    ranking->count = 0;
    if (row->usable) rank_units(job, workspace, row);
    som_sort_ranking(ranking);
    som_write_result(job->out, tile->first_row + i, ranking,
                     som_get_bmu_distance(row->evaluator, ranking),
                     row->evaluator->observed_fraction);
  }
}

static void search_block(const void *argument, void *memory, const som_row_block *block) {
  const search_job *job = argument;
  for (int i = 0; i < block->row_count; i += SOM_SUMMED_ROWS) {
    const som_row_block tile = {block->first_row + i,
                                som_min(SOM_SUMMED_ROWS, block->row_count - i), block->values + i,
                                block->stride};
    search_tile(job, memory, &tile);
  }
}

static bool should_bound(const som_context *context, int row_count, int unit_count, int k) {
  if (context->float_bounds == SOM_NEVER || k > som_min(unit_count, SOM_MAX_BOUNDED_K))
    return false;
  return context->float_bounds == SOM_ALWAYS ||
         (row_count >= MIN_ROWS && unit_count >= MIN_UNITS_PER_NEIGHBOR * (k + 1));
}

bool som_search_bounded(const som_context *context, const som_table *table, const double *codes,
                        int unit_count, const som_search_output *out) {
  if (!should_bound(context, table->row_count, unit_count, out->k)) return false;
  const som_float_codes *float_codes = som_new_float_codes(context, table, codes, unit_count);
  if (!float_codes) return false;
  const int column_count = table->column_count;
  const search_job job = {.kernel = context->kernel,
                          .table = table,
                          .codes = codes,
                          .view = som_new_code_view(context, codes, column_count, unit_count),
                          .float_codes = float_codes,
                          .out = out};
  const double max_rows = som_get_max_block_size(unit_count, column_count, out->k);
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(column_count, max_rows),
      .cycles_per_row = 200.0 * out->k + (double)unit_count * column_count / 8,
      .loading = SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = search_block,
  };
  som_run_row_loop(context, &loop, &job);
  return true;
}
