/* The arguments of the routines in kernels/online-update-body.h.
 *
 * A unit's update weight is the learning rate times its neighborhood weight: a step toward row x
 * changes its code w by weight * (x - w). Ranges from `first` to `last` exclude `last`. */
#ifndef SOM_ONLINE_TYPES_H
#define SOM_ONLINE_TYPES_H

#include "kernels/column-major.h"

/* The padding on each side of an array of weights, in doubles: eight of the widest vectors. */
enum { SOM_WEIGHT_PADDING = 64 };

/* The update weights of units [first, last). On each side of that range, `values` is 0 for as
 * many units as a kernel processes at a time. */
typedef struct {
  double *values; /* indexed by unit */
  int first, last;
} som_update_weights;

/* Update weights in the form rate * weights[unit]. They are nonzero only in runs of `length`
 * units, which start every `pitch` units in [first, last). Other units in the same vectors have
 * weight 0, but lanes that hold no unit may have any weight in [0, 1]. */
typedef struct {
  const double *weights;
  double rate;
  int first, last, length, pitch;
} som_mask;

/* Returns a mask with a single run and a rate of 1, which shares the memory of `weights`. */
static inline som_mask som_weights_to_mask(const som_update_weights *weights) {
  const int length = weights->last - weights->first;
  return (som_mask){weights->values, 1, weights->first, weights->last, length, length};
}

/* For each position on a grid axis, its squared distance from the BMU along that axis and the
 * Gaussian of that distance. Both arrays are padded to whole vectors. */
typedef struct {
  double *squared_distances, *gaussian;
} som_axis_profile;

/* The input of fill_weights(), for grid lines [first, last). A unit's weight is `rate` times the
 * Gaussians along and across lines, or 0 if its squared distance exceeds `max_squared_distance`. */
typedef struct {
  som_axis_profile along[2]; /* within a line: [0] for even lines, [1] for odd lines */
  som_axis_profile across;   /* one element per line */
  int line_length, first, last;
  double max_squared_distance, rate;
} som_weight_spec;

#endif
