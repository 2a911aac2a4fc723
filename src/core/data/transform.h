/* Elementwise transforms of a column, which a table applies as it reads the column's values. */
#ifndef SOM_TRANSFORM_H
#define SOM_TRANSFORM_H

#include <math.h>

/* In the order of `transform_functions` in R/core-transform.R. */
typedef enum {
  SOM_TRANSFORM_NONE,
  SOM_TRANSFORM_LINEAR,
  SOM_TRANSFORM_LOG,
  SOM_TRANSFORM_SQRT,
  SOM_TRANSFORM_ASINH,
  SOM_TRANSFORM_COUNT
} som_transform_kind;

/* Maps a value v to f((v - origin) / divisor). SOM_TRANSFORM_NONE ignores both parameters. */
typedef struct {
  som_transform_kind kind;
  double origin, divisor;
} som_transform;

/* The closed form is several times faster than asinh(). Between these bounds it cannot overflow,
 * and its relative error is below 1e-12. */
static inline double som_compute_asinh(double x) {
  const double magnitude = fabs(x);
  if (!(magnitude > 1e-3 && magnitude < 1e150)) return asinh(x);
  return copysign(log(magnitude + sqrt(magnitude * magnitude + 1)), x);
}

static inline double som_apply_transform(const som_transform *transform, double value) {
  if (transform->kind == SOM_TRANSFORM_NONE) return value;
  const double x = (value - transform->origin) / transform->divisor;
  switch (transform->kind) {
    case SOM_TRANSFORM_LOG:
      return log(x);
    case SOM_TRANSFORM_SQRT:
      return sqrt(x);
    case SOM_TRANSFORM_ASINH:
      return som_compute_asinh(x);
    default:
      return x;
  }
}

#endif
