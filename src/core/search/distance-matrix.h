/* The exact distance from every row to every code. */
#ifndef SOM_DISTANCE_MATRIX_H
#define SOM_DISTANCE_MATRIX_H

#include "data/table.h"

/* Computes unsquared distances in the table's metric.
 *
 *   codes  in   [unit_count][column_count]
 *   out    out  [unit_count][row_count]; NaN for a row that is not usable (see som_set_row()) */
void som_compute_distance_matrix(const som_context *context, const som_table *table,
                                 const double *codes, int unit_count, double *out);

#endif
