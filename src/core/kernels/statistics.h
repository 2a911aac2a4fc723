#ifndef SOM_STATISTICS_H
#define SOM_STATISTICS_H

#include "data/table.h"

/* Statistics of a column's observed, unscaled values. `weight` is the total weight of their rows.
 * `mean` and `std_deviation` are weighted, with `weight` as the divisor. They are undefined if
 * `count` is 0 or a value exceeds SOM_MAX_VALUE. */
typedef struct {
  double count, weight, min, max, mean, std_deviation;
} som_statistics;

/* Returns the statistics of the union of two sets of values. */
som_statistics som_merge_statistics(som_statistics a, som_statistics b);

/* Computes the statistics of each column. Row weights must be positive.
 *
 *   out  out  [column_count] */
void som_compute_statistics(const som_context *context, const som_table *table,
                            som_statistics *out);

#endif
