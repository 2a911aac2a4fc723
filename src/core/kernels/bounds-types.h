/* The arguments of the routines in kernels/bounds-body.h; search/layer-bounds.h derives the bounds.
 * A score is a negated key of distance/evaluator.h, so the nearest unit has the highest. */
#ifndef SOM_BOUNDS_TYPES_H
#define SOM_BOUNDS_TYPES_H

#include "data/metric.h"

enum {
  SOM_MAX_BOUNDED_K = 32, /* the largest k of select_units() */
  SOM_SUMMED_ROWS = 4     /* the rows that sum_layer() processes together */
};

/* One layer of all codes, in single precision. The arrays are vector-aligned. */
typedef struct {
  som_metric_kind kind;
  int column_count;
  int padded_count;        /* the unit count, rounded up to a group of two vectors */
  const float *values;     /* [group][column_count][unit in the group] */
  const float *totals;     /* [padded_count]: the sum for Manhattan distance, else squared norm */
  const float *magnitudes; /* [padded_count]: the norm to which rounding errors are proportional */
} som_float_layer;

/* One column of SOM_SUMMED_ROWS rows. A missing value is -FLT_MAX for Manhattan distance, and
 * otherwise 0. Its mask is 0, and that of an observed value is INT32_MAX, which clears a sign. */
typedef struct {
  float values[SOM_SUMMED_ROWS];
  int32_t masks[SOM_SUMMED_ROWS];
} som_float_column;

/* One layer of one row, in single precision. */
typedef struct {
  const som_float_layer *codes; /* NULL if the row has no distance in this layer */
  int missing_count;
  const int *missing_columns; /* [missing_count]: indexes within the layer */
  float total, magnitude;     /* as in som_float_layer */
  float tolerance;            /* the rounding error per unit of magnitude */
  float factor; /* on the squared distance, if the metric has several layers; otherwise 0 */
} som_layer_query;

/* Bounds on the scores of all units. */
typedef struct {
  float *lower, *upper; /* [padded_count], vector-aligned */
  int padded_count;
} som_score_bounds;

#endif
