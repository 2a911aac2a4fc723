/* Neighborhood functions: the weight of a unit's update, given its grid distance from the BMU.
 *
 * Within its support, each function is the product of a Gaussian (or 1) and a taper (or 1). */
#ifndef SOM_NEIGHBORHOOD_H
#define SOM_NEIGHBORHOOD_H

#include <math.h>
#include <stdbool.h>

typedef enum {
  SOM_GAUSSIAN,
  SOM_CUT_GAUSSIAN,
  SOM_BUBBLE,
  SOM_EPANECHNIKOV,
  SOM_TRIANGLE,
  SOM_MEXICAN_HAT,
  SOM_NEIGHBORHOOD_KIND_COUNT
} som_neighborhood_kind;

typedef struct {
  som_neighborhood_kind kind;
  double radius;
} som_neighborhood;

static inline bool som_has_infinite_support(som_neighborhood_kind kind) {
  return kind == SOM_GAUSSIAN || kind == SOM_MEXICAN_HAT;
}

static inline bool som_has_gaussian(som_neighborhood_kind kind) {
  return som_has_infinite_support(kind) || kind == SOM_CUT_GAUSSIAN;
}

static inline bool som_has_taper(som_neighborhood_kind kind) { return kind >= SOM_EPANECHNIKOV; }

/* Returns the taper factor. `ratio` is the squared distance divided by the squared radius. */
static inline double som_compute_taper(som_neighborhood_kind kind, double ratio) {
  if (!som_has_taper(kind)) return 1;
  const double taper = 1 - (kind == SOM_TRIANGLE ? sqrt(ratio) : ratio);
  return taper > 0 || kind == SOM_MEXICAN_HAT ? taper : 0;
}

/* Returns the distance beyond which the weight is 0. A function with infinite support is truncated
 * at `cutoff_radii` times its radius. The margin of 1e-12 lets a radius such as sqrt(3), which is
 * rounded down, include the units at exactly that distance. */
static inline double som_get_support_radius(som_neighborhood neighborhood, double cutoff_radii) {
  return neighborhood.radius *
         (som_has_infinite_support(neighborhood.kind) ? cutoff_radii : 1 + 1e-12);
}

/* Returns the weight at a squared grid distance. It is 1 for the BMU itself, at any radius. */
static inline double som_compute_neighborhood_weight(som_neighborhood neighborhood,
                                                     double cutoff_radii, double squared_distance) {
  const double support_radius = som_get_support_radius(neighborhood, cutoff_radii);
  if (squared_distance == 0) return 1;
  if (squared_distance > support_radius * support_radius) return 0;
  const double ratio = squared_distance / (neighborhood.radius * neighborhood.radius);
  const double gaussian = som_has_gaussian(neighborhood.kind) ? exp(-ratio / 2) : 1;
  return gaussian * som_compute_taper(neighborhood.kind, ratio);
}

#endif
