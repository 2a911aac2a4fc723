/* A two-dimensional position for each row, interpolated from the positions of its nearest units. */
#ifndef SOM_EMBEDDING_H
#define SOM_EMBEDDING_H

#include "data/table.h"

enum { SOM_MAX_EMBEDDING_NEIGHBORS = 16 };

/* Computes a weighted mean of the positions of each row's `k` nearest units. A unit's weight falls
 * to 0 as it becomes the k-th nearest, so the result is a continuous function of the row.
 *
 *   codes           in   as for som_search()
 *   unit_positions  in   [unit_count][2], with adjacent units about 1 apart
 *   k                    at most SOM_MAX_EMBEDDING_NEIGHBORS and the unit count
 *   positions       out  [2][row_count]; NaN for a row without a BMU */
void som_embed_rows(const som_context *context, const som_table *table, const som_table *codes,
                    const double *unit_positions, int k, double *positions);

#endif
