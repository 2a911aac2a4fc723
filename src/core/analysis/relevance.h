/* The loss of neighborhood components analysis with one weight per column.
 *
 * A query row's targets are predicted by the mean of its neighbors' targets, weighted by
 * neighbor_weight * exp(-sum(column_weight * difference^2)). The loss is the squared error. */
#ifndef SOM_RELEVANCE_H
#define SOM_RELEVANCE_H

#include "data/table.h"
#include "grid/adjacency.h"

typedef struct {
  const som_table *points; /* from som_wrap_matrix(); the first query_count rows are the queries */
  const double *targets;   /* [points->row_count][target_count] */
  som_adjacency neighbors; /* for each query, rows of `points` */
  const double *neighbor_weights; /* [query_count][neighbors.slot_count] */
  int query_count, target_count;
} som_relevance_problem;

/* Computes each query's loss and its gradient. Both are 0 for a query without neighbors.
 *
 *   column_weights  in   [column_count]
 *   out             out  [query_count][1 + column_count]: the loss, then the gradient */
void som_compute_relevance_loss(const som_context *context, const som_relevance_problem *problem,
                                const double *column_weights, double *out);

#endif
