/* The continuous position of a row within its BMU's cell. */
#ifndef SOM_ROW_POSITIONS_H
#define SOM_ROW_POSITIONS_H

#include "analysis/edges.h"
#include "data/table.h"

/* Computes each row's position on the grid. A row that equals its BMU's code is at the center of
 * the cell, and no row is outside its cell.
 *
 *   codes      in   [unit_count][column_count]
 *   bmus       in   [row_count]; negative for none
 *   positions  out  [axis_count][row_count]; NaN for a row without a BMU */
void som_compute_row_positions(const som_context *context, const som_grid *grid,
                               const som_table *table, const double *codes, const int *bmus,
                               double *positions);

#endif
