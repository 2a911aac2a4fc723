/* Sums of squares outside [1e-280, 1e300] are recomputed on values scaled by a power of two. */
#ifndef SOM_MAGNITUDE_H
#define SOM_MAGNITUDE_H

#include "base/context.h"

/* Returns -1 below that range, 1 above it, and otherwise 0. */
static inline int som_classify_magnitude(double sum_of_squares) {
  return (sum_of_squares > 1e300) - (sum_of_squares < 1e-280);
}

/* Returns the factor on the values that brings a sum of that `magnitude` into range. */
static inline double som_get_rescale_factor(int magnitude) {
  return magnitude == 0 ? 1 : magnitude > 0 ? 0x1p-600 : 0x1p600;
}

#endif
