#include "search/exact-ranking.h"

/* Loading a single row costs as much as loading this many rows as part of a block. */
enum { ROW_LOAD_COST = 8 };

/* Candidates in row order, and the block that holds their rows' values. */
typedef struct {
  const som_candidate *candidates;
  int count;
  const double *values; /* column k of row r is values[k * stride + r - first_row] */
  int first_row;
} candidate_run;

/* Returns the candidates from `start` on whose rows fit the buffer together, and loads those rows.
 * If they are many, loading all rows in between is faster. */
static candidate_run load_run(const som_reranker *reranker, int start) {
  const som_row_block *block = &reranker->block;
  const som_candidate *candidates = reranker->queue + start;
  const int remaining_count = reranker->queue_length - start;
  if (reranker->loaded) return (candidate_run){candidates, remaining_count, block->values, 0};
  const int first_row = candidates->row - candidates->row % reranker->input.buffer_rows,
            row_count = som_min(reranker->input.buffer_rows, block->row_count - first_row);
  int count = 1, distinct_count = 1;
  for (; count < remaining_count && candidates[count].row < first_row + row_count; count++)
    distinct_count += candidates[count].row != candidates[count - 1].row;
  const som_table *table = reranker->input.table;
  const candidate_run run = {candidates, count, block->values, first_row};
  if (distinct_count * ROW_LOAD_COST > row_count) {
    som_load_rows(table, block->first_row + first_row, row_count, block->values, block->stride);
    return run;
  }
  for (int i = 0; i < count; i++) {
    const int row = candidates[i].row;
    if (i > 0 && row == candidates[i - 1].row) continue;
    som_load_row(table, block->first_row + row, block->values + row - first_row, block->stride);
  }
  return run;
}

static void rank_angular(const som_reranker *reranker, candidate_run run) {
  const size_t column_count = (size_t)reranker->input.table->column_count;
  for (int i = 0; i < run.count; i++) {
    const int row = run.candidates[i].row,
              unit = som_get_point_unit(reranker, run.candidates[i].point);
    if (i == 0 || row != run.candidates[i - 1].row) {
      som_set_row(reranker->evaluator, run.values + (row - run.first_row), reranker->block.stride);
    }
    const som_code_view code = {reranker->input.codes + (size_t)unit * column_count, 1,
                                .unit_count = 1};
    som_rank_codes(reranker->evaluator, &code, unit, &reranker->rankings[row]);
  }
}

static void rank_euclidean(const som_reranker *reranker, candidate_run run) {
  som_distance_pair *pairs = reranker->pairs;
  for (int start = 0; start < run.count; start += SOM_PAIRS_PER_BATCH) {
    const som_candidate *batch = run.candidates + start;
    const int pair_count = som_min(SOM_PAIRS_PER_BATCH, run.count - start);
    for (int i = 0; i < pair_count; i++) {
      pairs[i].row = run.values + (batch[i].row - run.first_row);
      pairs[i].code = som_get_point(reranker, batch[i].point);
    }
    som_compute_euclidean(pairs, pair_count, reranker->input.table->column_count,
                          reranker->block.stride);
    for (int i = 0; i < pair_count; i++) {
      som_insert_unit(&reranker->rankings[batch[i].row],
                      som_get_point_unit(reranker, batch[i].point), pairs[i].distance);
    }
  }
}

static void rank_in_place(const som_reranker *reranker) {
  som_row_pair pairs[SOM_PAIRS_PER_BATCH];
  som_distance distances[SOM_PAIRS_PER_BATCH];
  for (int start = 0; start < reranker->queue_length; start += SOM_PAIRS_PER_BATCH) {
    const som_candidate *batch = reranker->queue + start;
    const int pair_count = som_min(SOM_PAIRS_PER_BATCH, reranker->queue_length - start);
    for (int i = 0; i < pair_count; i++) {
      pairs[i] = (som_row_pair){reranker->block.first_row + batch[i].row,
                                som_get_point(reranker, batch[i].point)};
    }
    som_compute_euclidean_in_place(reranker->input.table, pairs, pair_count,
                                   reranker->dequantized_row, distances);
    for (int i = 0; i < pair_count; i++) {
      som_insert_unit(&reranker->rankings[batch[i].row],
                      som_get_point_unit(reranker, batch[i].point), distances[i]);
    }
  }
}

void som_flush_queue(som_reranker *reranker) {
  if (reranker->reads_in_place) rank_in_place(reranker);
  for (int start = 0; !reranker->reads_in_place && start < reranker->queue_length;) {
    const candidate_run run = load_run(reranker, start);
    (reranker->evaluator ? rank_angular : rank_euclidean)(reranker, run);
    start += run.count;
  }
  reranker->queue_length = 0;
}
