/* A cache of the bubble neighborhood's weights on a two-dimensional grid.
 *
 * Squared distances on such a grid are integers, so a shrinking bubble covers the same units for
 * many steps. A pattern holds the weights around one position within a line, for every line
 * offset. The mask of any BMU at that position is a contiguous slice of the pattern. */
#ifndef SOM_MASK_CACHE_H
#define SOM_MASK_CACHE_H

#include "train/weight-generator.h"

typedef struct som_mask_cache som_mask_cache;

/* Returns a cache for `step_count` steps from `start_radius` to `end_radius`. Returns NULL if
 * the grid is not two-dimensional or has grown, if the patterns would not fit the processor's
 * cache, or, with SOM_IF_FASTER, if they would be reused too rarely to save time. */
som_mask_cache *som_new_mask_cache(const som_context *context,
                                   const som_weight_generator *generator, double start_radius,
                                   double end_radius, int step_count);

/* Returns the weights that som_generate_weights() computes for a bubble around `bmu`. The result
 * is valid until the next call. */
const som_mask *som_get_mask(som_mask_cache *self, double radius, double rate, int bmu);

#endif
