/* Exact distances in every metric, from one row to many codes at a time.
 *
 * Every kernel performs the same operations in the same order for each code, and for the Euclidean
 * metric they are those of som_compute_euclidean(). An evaluator can therefore decide BMUs. */
#ifndef SOM_EVALUATOR_H
#define SOM_EVALUATOR_H

#include "distance/ranking.h"
#include "kernels/kernel.h"

/* Returns the reduction for Chebyshev or Manhattan distance, and otherwise SOM_SUM_SQUARES. */
static inline som_reduction som_get_reduction(som_metric_kind kind) {
  if (kind == SOM_CHEBYSHEV) return SOM_MAX_ABSOLUTE;
  return kind == SOM_MANHATTAN ? SOM_SUM_ABSOLUTE : SOM_SUM_SQUARES;
}

/* Returns the factor on a layer's squared distance. It applies the layer's weight, and extrapolates
 * from the observed columns to all. */
static inline double som_get_layer_factor(som_layer layer, double observed_fraction) {
  const double weight = layer.weight * (layer.weight < 0 ? -layer.weight : layer.weight);
  if (layer.kind == SOM_EUCLIDEAN) return weight / observed_fraction;
  return layer.kind == SOM_MANHATTAN ? weight / (observed_fraction * observed_fraction) : weight;
}

enum { SOM_SCRATCH_COUNT = 3 };

/* The current row's values in one layer. */
typedef struct {
  som_entries entries;      /* the observed ones; centered and rescaled for an angular metric */
  double observed_fraction; /* of the layer's column weights */
  double squared_norm;      /* of `entries`; only for an angular metric */
  bool usable;
} som_row_layer;

/* One thread's state. It holds one row at a time. */
typedef struct {
  const som_kernel *kernel;
  const som_metric *metric;
  int column_count;
  som_row_layer *layers;    /* [layer_count] */
  double observed_fraction; /* of all column weights; SOM_UNUSABLE if a value exceeds the limit */
  int usable_layer_count;
  const double *row;
  size_t stride;
  int *columns;                              /* [column_count]: storage for `layers` */
  double *values;                            /* [column_count]: storage for `layers` */
  double *code;                              /* [column_count]: scratch */
  double *zeros, *ones;                      /* [max(column_count, unit_count)]: constant */
  double *keys, *scratch[SOM_SCRATCH_COUNT]; /* each [unit_count] */
} som_evaluator;

/* Returns an evaluator for up to `unit_count` codes per call. It keeps the pointer `metric`. */
som_evaluator *som_new_evaluator(const som_context *context, const som_metric *metric,
                                 int column_count, int unit_count);

/* Sets the current row, and returns whether it is usable. It is not if a value exceeds the metric's
 * limit, or if no layer has a distance: all values are missing, or zero for cosine, or equal for
 * correlation.
 *
 *   row  in  [column_count], `stride` apart; must stay valid while it is the current row */
bool som_set_row(som_evaluator *evaluator, const double *row, size_t stride);

/* Inserts codes into a ranking as units first_unit, first_unit + 1, ... The current row must be
 * usable. If `codes` has several units, all units in the ranking must be below `first_unit`. */
void som_rank_codes(const som_evaluator *evaluator, const som_code_view *codes, int first_unit,
                    som_ranking *ranking);

/* Returns the unsquared distance from the current row to the first unit of a sorted ranking, or NaN
 * if that is empty. */
double som_get_bmu_distance(const som_evaluator *evaluator, const som_ranking *ranking);

typedef struct {
  int unit;
  double distance; /* unsquared */
} som_match;

/* Returns the BMU of the current row, which must be usable, or {SOM_NO_UNIT, NaN} if `codes` is
 * empty. */
som_match som_find_bmu(const som_evaluator *evaluator, const som_code_view *codes);

/* Computes the unsquared distances from the current row, which must be usable.
 *
 *   out  out  [codes->unit_count] */
void som_compute_distances(const som_evaluator *evaluator, const som_code_view *codes, double *out);

/* Returns the unsquared distance from the current row to one unit's code. A row with no usable
 * layer gets 1, the angular distance between orthogonal vectors.
 *
 *   codes  in  [unit_count][column_count] */
double som_compute_distance(const som_evaluator *evaluator, const double *codes, int unit);

/* Moves `codes` toward a row in its observed columns. This invalidates the current row.
 *
 *   row  in  [column_count] */
void som_update_toward_row(const som_evaluator *evaluator, const som_codebook *codes,
                           const som_update_weights *weights, const double *row);

#endif
