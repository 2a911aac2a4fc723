/* Convolution of a long grid line with a wide Gaussian, at a cost independent of the radius.
 *
 * A Gaussian is the convolution of two Gaussians with half its variance. The result of the first is
 * so smooth that the second needs only three samples per radius, called nodes. The relative error
 * of every weight is below 1e-18, also in the tails, which is less than the rounding error. */
#ifndef SOM_WIDE_GAUSSIAN_H
#define SOM_WIDE_GAUSSIAN_H

#include "grid/grid.h"
#include "grid/neighborhood.h"
#include "kernels/kernel.h"

/* The number of records that both convolutions together read per cell. */
enum { SOM_WIDE_GAUSSIAN_TAPS = 280 };

/* One worker's scratch memory. */
typedef struct som_wide_gaussian som_wide_gaussian;

/* Returns whether this method applies to the lines of `grid` and beats a direct convolution. */
bool som_is_wide_gaussian(const som_grid *grid, som_neighborhood neighborhood);

som_wide_gaussian *som_new_wide_gaussian(const som_context *context, int line_length, double radius,
                                         size_t record_length);

/* Adds the convolution of `line` at the cells from `first_cell` to `end_cell` - 1 to `totals`.
 *
 *   line    in       [line_length][record_length]
 *   shift   in       the position of the line's cells relative to those of the result
 *   totals  in, out  [end_cell - first_cell][record_length] */
void som_add_wide_gaussian(const som_wide_gaussian *self, const double *line, double shift,
                           int first_cell, int end_cell, double *totals);

#endif
