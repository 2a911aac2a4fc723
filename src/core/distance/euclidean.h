/* The exact Euclidean distance, which decides BMUs. Faster approximations only discard units before
 * it is computed. */
#ifndef SOM_EUCLIDEAN_H
#define SOM_EUCLIDEAN_H

#include "base/magnitude.h"
#include "data/table.h"

/* A sort key that orders units by distance. For the Euclidean metric, `value` is the sum of squared
 * differences. If that sum would overflow or underflow, the differences are first multiplied by
 * som_get_rescale_factor(magnitude), and `magnitude` is 1 or -1. Otherwise it is 0. */
typedef struct {
  double value;
  int magnitude;
} som_distance;

typedef struct {
  const double *row, *code; /* in; either may have missing values */
  som_distance distance;    /* out */
} som_distance_pair;

/* Sums each pair's squared differences in column order, in double precision, skipping missing
 * values.
 *
 *   pairs       in, out  [pair_count]
 *   row_stride           the step between a row's columns; a code's columns are consecutive */
void som_compute_euclidean(som_distance_pair *pairs, int pair_count, int column_count,
                           size_t row_stride);

typedef struct {
  int row;
  const double *code;
} som_row_pair;

/* As som_compute_euclidean(), for rows of a table where som_is_contiguous() holds. They are read
 * without being loaded, which is fastest in ascending order.
 *
 *   scratch  scratch  [column_count]
 *   out      out      [pair_count] */
void som_compute_euclidean_in_place(const som_table *table, const som_row_pair *pairs,
                                    int pair_count, double *scratch, som_distance *out);

/* Returns whether `unit_a` at distance `a` ranks before `unit_b` at distance `b`. The lower unit
 * index wins a tie. */
static inline bool som_is_nearer(som_distance a, int unit_a, som_distance b, int unit_b) {
  if (a.magnitude != b.magnitude) return a.magnitude < b.magnitude;
  return a.value < b.value || (a.value == b.value && unit_a < unit_b);
}

/* Returns the unsquared distance, extrapolated from `observed_fraction` of the columns to all. */
double som_finalize_euclidean(som_distance distance, double observed_fraction);

#endif
