/* Shortest paths over adjacent units, by Dijkstra's algorithm. */
#ifndef SOM_SHORTEST_PATHS_H
#define SOM_SHORTEST_PATHS_H

#include "analysis/edges.h"

typedef struct {
  som_adjacency adjacency;
  const double *lengths; /* [unit_count][slot_count]: the edge lengths */
  int unit_count;
} som_unit_graph;

/* Assigns each unit to the source with the shortest path. The units of one source are connected.
 *
 *   sources  in   [count] units
 *   nearest  out  [unit_count]: an index into `sources`, or -1 if none is reachable */
void som_find_nearest_sources(const som_context *context, const som_unit_graph *graph,
                              const int *sources, int count, int *nearest);

/* Computes the length of the shortest path between pairs of units. Consecutive pairs with the same
 * `from` share one search.
 *
 *   from, to  in   [count] units
 *   lengths   out  [count]; infinite if there is no path */
void som_compute_path_lengths(const som_context *context, const som_unit_graph *graph,
                              const int *from, const int *to, int count, double *lengths);

#endif
