/* Agglomerative clustering along the edges of a sparse graph. */
#ifndef SOM_AGGLOMERATE_H
#define SOM_AGGLOMERATE_H

#include "distance/evaluator.h"

/* An undirected graph without self-loops or parallel edges. */
typedef struct {
  int node_count, edge_count;
  const int *endpoints;     /* [edge_count][2] */
  const double *weights;    /* [node_count], positive */
  const double *affinities; /* [edge_count], as logarithms; NULL for Ward's method */
  double size_exponent;     /* see som_agglomerate() */
} som_cluster_graph;

/* At step i, cluster absorbed[i] merges into cluster kept[i]. A cluster is identified by one of its
 * nodes. Each array is [node_count - 1]. */
typedef struct {
  int *kept, *absorbed;
  double *cost;
  double *affinity; /* the logarithm of the total between the two; 0 for Ward's method */
} som_merge_steps;

/* Merges the connected pair of clusters with the lowest cost until no edge is left, and returns the
 * number of steps.
 *
 * Let a and b be the weights of two clusters, h = ab / (a + b), d the distance between their means
 * and c the total affinity of the edges between them. The cost is:
 *
 *   sqrt(h) d                      without affinities (Ward's method)
 *   log(ab / c)                    if size_exponent is 0 (average linkage)
 *   log(d^2 h^size_exponent / c)   otherwise; a quadratic metric is not squared again
 *
 * In the last case, the costs of a cluster with many edges can lag its growth by 10%.
 *
 *   means  in   one row per node, from som_wrap_matrix(), with the metric
 *   out    out */
int som_agglomerate(const som_context *context, const som_cluster_graph *graph,
                    const som_table *means, const som_merge_steps *out);

#endif
