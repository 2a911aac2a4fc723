#include "search/exhaustive-search.h"

#include "data/row-loop.h"
#include "distance/evaluator.h"

/* The codes are split into chunks of about this many values, so that each chunk stays in the cache
 * for a whole block of rows. */
enum { CHUNK_VALUES = 24000 };

typedef struct {
  const som_table *table;
  const som_code_view *chunks; /* [chunk_count] */
  int chunk_count, chunk_size;
  const som_search_output *out;
} search_job;

typedef struct {
  som_evaluator *evaluator;
  som_ranking *rankings; /* [block_size] */
} search_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  const search_job *job = argument;
  search_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->evaluator =
      som_new_evaluator(context, &job->table->metric, job->table->column_count, job->chunk_size);
  workspace->rankings = som_new_rankings(context, block_size, job->out->k);
  return workspace;
}

static void search_block(const void *argument, void *memory, const som_row_block *block) {
  const search_job *job = argument;
  const search_workspace *workspace = memory;
  som_evaluator *evaluator = workspace->evaluator;
  for (int chunk = 0; chunk < job->chunk_count; chunk++) {
    for (int i = 0; i < block->row_count; i++) {
      som_ranking *ranking = &workspace->rankings[i];
      if (chunk == 0) ranking->count = 0;
      if (som_set_row(evaluator, block->values + i, block->stride)) {
        som_rank_codes(evaluator, &job->chunks[chunk], chunk * job->chunk_size, ranking);
      }
      if (chunk < job->chunk_count - 1) continue;
      som_sort_ranking(ranking);
      som_write_result(job->out, block->first_row + i, ranking,
                       som_get_bmu_distance(evaluator, ranking), evaluator->observed_fraction);
    }
  }
}

void som_search_exhaustive(const som_context *context, const som_table *table, const double *codes,
                           int unit_count, const som_search_output *out) {
  const int column_count = table->column_count;
  const int groups_per_chunk = som_max(2, CHUNK_VALUES / column_count / SOM_UNIT_GROUP_SIZE);
  const int chunk_size = som_min(unit_count, groups_per_chunk * SOM_UNIT_GROUP_SIZE);
  const int chunk_count = som_ceil_div(unit_count, chunk_size);
  som_code_view *chunks = som_allocate(context, (size_t)chunk_count, sizeof *chunks);
  for (int chunk = 0; chunk < chunk_count; chunk++) {
    const int first_unit = chunk * chunk_size;
    chunks[chunk] = som_new_code_view(context, codes + (size_t)first_unit * (size_t)column_count,
                                      column_count, som_min(chunk_size, unit_count - first_unit));
  }
  const search_job job = {table, chunks, chunk_count, chunk_size, out};
  const double max_rows = som_get_max_block_size(unit_count, column_count, out->k);
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(column_count, max_rows),
      .cycles_per_row = 100.0 * out->k + (double)unit_count * column_count / 2,
      .loading = SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = search_block,
  };
  som_run_row_loop(context, &loop, &job);
}
