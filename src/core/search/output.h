/* Where a search writes its results. */
#ifndef SOM_OUTPUT_H
#define SOM_OUTPUT_H

#include "distance/ranking.h"

/* `distance` and `observed_fraction` may be NULL, which saves computing them. A row that is not
 * usable (see som_set_row()) gets SOM_NO_UNIT and a distance of NaN. */
typedef struct {
  int k;                     /* at least 1; ranks beyond the unit count get SOM_NO_UNIT */
  int *const *units;         /* [k][row_count]: zero-based, nearest first */
  double *distance;          /* [row_count]: to the BMU, unsquared */
  double *observed_fraction; /* [row_count]; SOM_UNUSABLE if a value exceeds the metric's limit */
} som_search_output;

/* Writes one row's result. `ranking` must be sorted. */
static inline void som_write_result(const som_search_output *out, int row,
                                    const som_ranking *ranking, double distance,
                                    double observed_fraction) {
  for (int rank = 0; rank < out->k; rank++) {
    out->units[rank][row] = rank < ranking->count ? ranking->neighbors[rank].unit : SOM_NO_UNIT;
  }
  if (out->distance) out->distance[row] = distance;
  if (out->observed_fraction) out->observed_fraction[row] = observed_fraction;
}

/* Returns the most rows that a block should have. The limits keep a task short enough for prompt
 * interrupts, and the block's rankings in the cache. */
static inline double som_get_max_block_size(int unit_count, int column_count, int k) {
  const double by_time = SOM_CYCLES_PER_TASK / ((double)unit_count * column_count);
  const double by_memory = 8192.0 / k;
  return by_time < by_memory ? by_time : by_memory;
}

#endif
