/* The queue of candidates that the filter finds for a block of rows, and their exact ranking. */
#ifndef SOM_RERANK_H
#define SOM_RERANK_H

#include "search/output.h"
#include "search/quantized-table.h"

/* What the rerankers of all workers share. */
typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  const double *points; /* [unit_count][column_count]: the filter's points before quantization */
  const int *units;     /* [unit_count]: each point's unit, or NULL if the indexes are equal */
  const double *codes;  /* [unit_count][column_count], in unit order and never normalized */
  const som_search_output *out;
  int buffer_rows; /* the rows that a block's `values` can hold, which may be fewer than it has */
} som_rerank_input;

/* One worker's state. */
typedef struct {
  som_rerank_input input;
  bool reads_in_place; /* whether exact distances are computed without loading the rows */

  som_row_block block;
  bool loaded;                   /* whether `block.values` holds all of the block's rows */
  som_quantized_table quantized; /* row 0 is the block's first row */

  som_candidate *queue, *spare_queue;
  int queue_length, queue_capacity;

  /* Each [block_size]. */
  som_ranking *rankings; /* of the candidates that have exact distances */
  int *accepted_units;   /* the k-th nearest unit if bounds alone decide it, else SOM_NO_UNIT */
  int *candidate_counts; /* in the queue */
  float *bmu_thresholds; /* for k = 2: the upper bound that a BMU must reach */

  som_evaluator *evaluator; /* NULL unless the metric is angular */
  som_distance_pair *pairs;
  double *dequantized_row; /* [column_count] */
  double origin_norm;      /* the L1 norm of the rows' origin */
} som_reranker;

static inline int som_get_point_unit(const som_reranker *reranker, int point) {
  return reranker->input.units ? reranker->input.units[point] : point;
}

static inline const double *som_get_point(const som_reranker *reranker, int point) {
  return reranker->input.points + (size_t)point * (size_t)reranker->input.table->column_count;
}

/* Returns the most candidates that one call of select_candidates() can find. */
static inline int som_count_selectable(const som_kernel *kernel) {
  return SOM_SELECTED_SLOTS * SOM_GROUP_SIZE * kernel->lane_count;
}

/* Returns a reranker for blocks of up to `block_size` rows. */
som_reranker som_new_reranker(const som_context *context, const som_rerank_input *input,
                              int block_size);

/* Starts a block with an empty queue. Unless `loaded`, the reranker loads the rows that it needs
 * into `block->values`. */
void som_reset_reranker(som_reranker *reranker, const som_row_block *block, bool loaded,
                        const som_quantized_table *quantized);

/* Adds the candidates among `bounds`, once the queries have scanned all groups that they need. */
void som_enqueue_candidates(som_reranker *reranker, const som_queries *queries,
                            const som_bounds *bounds);

/* Returns where to write up to som_count_selectable() candidates. The caller then adds their count
 * to `queue_length`, and calls som_record_queries() after the rows' last candidates. */
som_candidate *som_reserve_candidates(som_reranker *reranker);
void som_record_queries(som_reranker *reranker, const som_queries *queries);

/* What a pruning strategy needs to fill the queue for a block of rows. */
typedef struct {
  const som_filter *filter;
  const int *sequence; /* 0, 1, 2, ... for each of the filter's groups */
  som_queries *queries;
  som_bounds *bounds; /* with a slot for each of those groups */
  som_reranker *reranker;
} som_pruned_search;

/* Ranks the candidates and writes the block's results. The filter must have finished the block. */
void som_rerank_candidates(som_reranker *reranker);

#endif
