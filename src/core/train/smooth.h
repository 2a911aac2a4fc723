/* The batch update, which computes new codes from per-unit sums. */
#ifndef SOM_SMOOTH_H
#define SOM_SMOOTH_H

#include "grid/grid.h"
#include "grid/neighborhood.h"
#include "kernels/kernel.h"

/* Sets each code to the neighborhood-weighted mean of the rows summed in `records`. A value
 * whose total weight is below 1e-200 is unchanged. If `record_length` equals `column_count`, the
 * records have no weights, and the result is their neighborhood-weighted sum.
 *
 *   records  in       [unit_count][record_length]; see train/unit-sums.h
 *   codes    in, out  [unit_count][column_count] */
void som_smooth_codes(const som_context *context, const som_grid *grid,
                      som_neighborhood neighborhood, const double *records, int record_length,
                      double *codes, int column_count);

#endif
