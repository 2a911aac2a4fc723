/* The strategies that run the candidate filter on a block of rows: a scan of all units, a ball tree
 * for large maps, or PCA projections for wide rows. The choice affects only the speed. */
#ifndef SOM_STRATEGY_H
#define SOM_STRATEGY_H

#include "search/ball-tree.h"
#include "search/rerank.h"

/* For larger k, pruning discards too few units, and the automatic strategy is the scan. */
enum { SOM_MAX_PRUNED_K = 32 };

/* The codes, prepared for one strategy. */
typedef struct {
  som_strategy strategy; /* never SOM_STRATEGY_AUTO */
  bool forced;           /* whether the context chose it, which disables the backoff to a scan */
  const double *points;  /* [unit_count][column_count], in the filter's order */
  const int *units;      /* [unit_count]: each point's unit, or NULL if the indexes are equal */
  som_filter filter;
  const int *sequence; /* 0, 1, 2, ... for each of the filter's groups */
  int k;
  som_ball_tree tree;    /* only for SOM_STRATEGY_TREE */
  som_panel projections; /* only for SOM_STRATEGY_PROJECTION */
} som_search_index;

/* Chooses a strategy for finding the k nearest units of the table's rows, and builds its index.
 *
 *   quantized  in  only its header, origin and basis are read
 *   points     in  [unit_count][column_count]: the codes, or their unit vectors for an angular
 * metric */
const som_search_index *som_new_search_index(const som_context *context, const som_table *table,
                                             const som_quantized_table *quantized,
                                             const double *points, int unit_count, int k);

/* One worker's scratch memory and backoff state. */
typedef struct som_index_workspace som_index_workspace;
som_index_workspace *som_new_index_workspace(const som_context *context,
                                             const som_search_index *index, int block_size);

/* Fills the queue of a reranker after som_reset_reranker(). */
void som_collect_candidates(const som_search_index *index, som_index_workspace *workspace,
                            som_reranker *reranker);

#endif
