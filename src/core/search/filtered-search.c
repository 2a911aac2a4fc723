#include "search/filtered-search.h"

#include <math.h>

#include "search/strategy.h"

/* Projecting rows that are searched only once is faster than a scan from this many units on. */
enum { MIN_PROJECTED_UNITS = 150 };

enum { MAX_BLOCK_VALUES = 200000, MAX_SCAN_BLOCK_ROWS = 1024 };

typedef struct {
  som_rerank_input input;
  som_quantized_table quantized; /* has only a header, origin and basis unless `prequantized` */
  bool prequantized;
  som_quantizer quantizer; /* unless `prequantized` */
  const som_search_index *index;
} search_job;

typedef struct {
  som_reranker reranker;
  som_row_block buffer;
  som_index_workspace *index;
  som_quantizer_workspace quantizer; /* this and the next are unused if `prequantized` */
  som_quantized_table quantized;
} search_workspace;

static som_quantized_table new_quantized_table(const som_context *context, int row_count,
                                               int column_count, bool reserve_projections) {
  const size_t size = som_get_table_size(row_count, column_count, reserve_projections);
  return som_init_quantized_table(som_allocate(context, size, 1), row_count, column_count,
                                  reserve_projections);
}

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  const search_job *job = argument;
  const som_table *table = job->input.table;
  search_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->reranker = som_new_reranker(context, &job->input, block_size);
  workspace->index = som_new_index_workspace(context, job->index, block_size);
  if (job->prequantized) {
    workspace->buffer = som_new_row_block(context, job->input.buffer_rows, table->column_count);
    return workspace;
  }
  workspace->quantizer = som_new_quantizer_workspace(context, table, job->input.buffer_rows);
  workspace->buffer = workspace->quantizer.buffer;
  workspace->quantized = new_quantized_table(context, block_size, table->column_count,
                                             job->quantized.header->has_projections);
  workspace->quantized.header = job->quantized.header;
  workspace->quantized.origin = job->quantized.origin;
  return workspace;
}

static void search_block(const void *argument, void *memory, const som_row_block *rows) {
  const search_job *job = argument;
  search_workspace *workspace = memory;
  const som_row_block block = {rows->first_row, rows->row_count, workspace->buffer.values,
                               workspace->buffer.stride};
  bool loaded = false;
  if (job->prequantized) {
    workspace->quantized = som_slice_quantized_table(&job->quantized, block.first_row);
  } else {
    loaded = som_quantize_rows(&job->quantizer, &workspace->quantizer, block.first_row,
                               block.row_count, &workspace->quantized);
  }
  som_reset_reranker(&workspace->reranker, &block, loaded, &workspace->quantized);
  som_collect_candidates(job->index, workspace->index, &workspace->reranker);
  som_rerank_candidates(&workspace->reranker);
}

/* The tree gains from large blocks, in which more rows share their nearest balls. No result depends
 * on the block size, so it can leave several blocks for each thread. */
static int choose_block_size(const som_context *context, const search_job *job, double max_rows) {
  const som_table *table = job->input.table;
  const int buffer_rows = job->input.buffer_rows;
  const double by_threads = table->row_count / (6.0 * context->thread_count),
               by_memory = MAX_BLOCK_VALUES / (table->column_count + 24.0);
  double row_count = fmin(4 * max_rows, fmin(by_threads, by_memory));
  if (job->index->strategy != SOM_STRATEGY_TREE) {
    if (!job->prequantized)
      return som_choose_quantizer_block_size(&job->quantizer, buffer_rows, row_count);
    row_count = fmin(row_count, MAX_SCAN_BLOCK_ROWS);
  }
  return buffer_rows * (int)fmax(1, row_count / buffer_rows);
}

static bool should_project_blocks(const som_context *context, const som_table *table,
                                  int unit_count, int k) {
  if (!som_should_project(context, table->row_count, table->column_count)) return false;
  return context->strategy == SOM_STRATEGY_PROJECTION ||
         (unit_count >= MIN_PROJECTED_UNITS && k <= SOM_MAX_PRUNED_K);
}

bool som_search_filtered(const som_context *context, const som_table *table,
                         const som_quantized_table *quantized, const double *codes, int unit_count,
                         const som_search_output *out) {
  const int column_count = table->column_count;
  const double *points = codes;
  if (som_is_angular(&table->metric)) {
    som_evaluator *evaluator = som_new_evaluator(context, &table->metric, column_count, 1);
    points = som_normalize_codes(context, evaluator, codes, unit_count);
    if (!points) return false;
  }
  search_job job = {.prequantized = quantized != NULL};
  if (quantized) {
    job.quantized = *quantized;
  } else {
    const bool project = should_project_blocks(context, table, unit_count, out->k);
    job.quantized = new_quantized_table(context, 0, column_count, project);
    job.quantizer = som_new_quantizer(context, table, &job.quantized);
  }
  job.index = som_new_search_index(context, table, &job.quantized, points, unit_count, out->k);
  const double max_rows = som_get_max_block_size(unit_count, column_count, out->k);
  const int buffer_rows =
      som_choose_block_size(column_count, fmin(max_rows, table->row_count + SOM_TILE_ROWS - 1.0));
  job.input = (som_rerank_input){context->kernel, table, job.index->points, job.index->units,
                                 codes,           out,   buffer_rows};

  const som_row_loop loop = {
      .table = table,
      .block_size = choose_block_size(context, &job, max_rows),
      .cycles_per_row = 100.0 * out->k + (double)unit_count * column_count / 16,
      .loading = SOM_NO_BUFFER,
      .new_workspace = new_workspace,
      .process_block = search_block,
  };
  som_run_row_loop(context, &loop, &job);
  return true;
}
