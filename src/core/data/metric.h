/* The metric: the definition of distance over a table's columns. */
#ifndef SOM_METRIC_H
#define SOM_METRIC_H

#include "base/context.h"

/* Limits on the magnitude of a scaled value. The first keeps sums over all rows finite. The second
 * applies to metrics that square values without the rescaling of base/magnitude.h. */
#define SOM_MAX_VALUE 1e290
#define SOM_MAX_SQUARED_VALUE 1e100

/* Replaces the observed fraction of a row in which a value exceeds the limit. */
enum { SOM_UNUSABLE = -1 };

/* Saved maps store these values plus 1, so their order must not change. */
typedef enum {
  SOM_EUCLIDEAN,
  SOM_MANHATTAN,
  SOM_CHEBYSHEV,
  SOM_COSINE,
  SOM_CORRELATION,
  SOM_TANIMOTO,
  SOM_METRIC_KIND_COUNT
} som_metric_kind;

/* Consecutive columns with their own distance. The total squared distance is the sum over layers of
 * (weight * distance)^2. `weight` is ignored if there is only one layer. A layer with a negative
 * weight is subtracted. A negative total ranks below 0, and is reported as a distance of 0. */
typedef struct {
  som_metric_kind kind;
  int first_column, column_count;
  double weight;
} som_layer;

typedef struct {
  const som_layer *layers; /* [layer_count]; NULL for Euclidean distance over all columns */
  int layer_count;
  /* [column_count]: each column's weight in a row's observed fraction; NULL if all are 1. */
  const double *column_weights;
} som_metric;

static inline bool som_is_euclidean(const som_metric *metric) { return metric->layers == NULL; }

static inline int som_count_layers(const som_metric *metric) {
  return som_is_euclidean(metric) ? 1 : metric->layer_count;
}

/* Returns a layer. `column_count` is that of the table, and is used only if `layers` is NULL. */
static inline som_layer som_get_layer(const som_metric *metric, int layer_index, int column_count) {
  return som_is_euclidean(metric) ? (som_layer){SOM_EUCLIDEAN, 0, column_count, 1}
                                  : metric->layers[layer_index];
}

static inline double som_get_column_weight(const som_metric *metric, int column) {
  return metric->column_weights ? metric->column_weights[column] : 1;
}

/* Returns the total weight of `column_count` columns from `first_column` on. */
static inline double som_sum_column_weights(const som_metric *metric, int first_column,
                                            int column_count) {
  if (!metric->column_weights) return column_count;
  double total = 0;
  for (int k = first_column; k < first_column + column_count; k++)
    total += metric->column_weights[k];
  return total;
}

/* Returns whether distance grows quadratically with a small difference, rather than linearly. */
static inline bool som_is_quadratic(const som_metric *metric) {
  return som_count_layers(metric) == 1 && som_get_layer(metric, 0, 0).kind >= SOM_COSINE;
}

/* Returns the largest magnitude of a scaled value that the metric accepts. */
static inline double som_get_value_limit(const som_metric *metric) {
  const bool safe = som_count_layers(metric) == 1 && som_get_layer(metric, 0, 0).kind < SOM_COSINE;
  return safe ? SOM_MAX_VALUE : SOM_MAX_SQUARED_VALUE;
}

#endif
