/* The lengths, in data space, of the edges from rows to units. */
#ifndef SOM_EDGES_H
#define SOM_EDGES_H

#include "distance/evaluator.h"
#include "grid/adjacency.h"

/* Computes the distance from each row to the codes of its listed units. If the rows are the codes
 * and `adjacency` is that of the grid, these are the edges of the U-matrix. The cost for a
 * sparse row is proportional to its stored entries.
 *
 *   adjacency  in   [row_count][slot_count]
 *   codes      in   [unit_count][column_count]
 *   distances  out  [row_count][slot_count]; NaN for an unused slot */
void som_compute_edge_lengths(const som_context *context, const som_adjacency *adjacency,
                              const som_table *table, const double *codes, double *distances);

#endif
