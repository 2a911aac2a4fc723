/* Computes all units' update weights around a BMU, fast enough to run at every online step. */
#ifndef SOM_WEIGHT_GENERATOR_H
#define SOM_WEIGHT_GENERATOR_H

#include "grid/grid.h"
#include "grid/neighborhood.h"
#include "kernels/kernel.h"

enum { SOM_ONLINE_CUTOFF_RADII = 10 };

/* One axis's profile, indexed by the offset from the BMU, from 1 - size to size - 1.
 * `gaussian_indexes` maps each offset to an index into the generator's `gaussian`. */
typedef struct {
  som_axis_profile profile;
  int *gaussian_indexes;
} som_axis_table;

typedef struct {
  const som_kernel *kernel;
  const som_grid *grid;
  som_axis_table axis_tables[SOM_MAX_AXES];
  som_axis_table shifted_tables[2]; /* by the BMU line's parity: hexagonal lines of the other */
  double radius;                    /* that `gaussian` was computed for */
  double *gaussian;                 /* at multiples of 0.5 on a hexagonal grid, else of 1 */
  int gaussian_size, line_count;
  som_axis_profile across;    /* scratch for grids that are not two-dimensional */
  som_update_weights weights; /* the output */
  double *cell_weights;       /* the weights by cell; weights.values unless the map has grown */
} som_weight_generator;

/* Returns a generator for `grid`, which must outlive it. */
som_weight_generator som_new_weight_generator(const som_context *context, const som_grid *grid);

/* Sets self->weights to `rate` times the neighborhood weights around `bmu`. neighborhood.kind
 * must be the same in every call. Infinite support is truncated at SOM_ONLINE_CUTOFF_RADII
 * radii, where the weight is below 1e-19. */
void som_generate_weights(som_weight_generator *self, som_neighborhood neighborhood, double rate,
                          int bmu);

#endif
