/* The angular metrics, cosine and correlation, expressed as Euclidean distances.
 *
 * Between two unit vectors (centered first, for correlation), the angular distance is half the
 * squared Euclidean distance. The Euclidean candidate filter can therefore run on unit vectors,
 * and an evaluator ranks its candidates. This requires rows without missing values, because each
 * pattern of missing values would normalize the codes differently. */
#ifndef SOM_ANGULAR_H
#define SOM_ANGULAR_H

#include "distance/evaluator.h"

/* Returns whether the metric is a single layer of cosine or correlation distance. */
static inline bool som_is_angular(const som_metric *metric) {
  const som_metric_kind kind = som_get_layer(metric, 0, 0).kind;
  return som_count_layers(metric) == 1 && (kind == SOM_COSINE || kind == SOM_CORRELATION);
}

/* Returns a bound on the difference between an evaluator's distance and half the squared distance
 * between the unit vectors; 0 for other metrics. */
static inline double som_get_angular_error(const som_metric *metric, int column_count) {
  return som_is_angular(metric) ? (column_count + 16) * 0x1p-48 : 0;
}

/* Computes a row's unit vector, and replaces the evaluator's current row.
 *
 *   row  in   [column_count], `stride` apart
 *   out  out  [column_count], `out_stride` apart; may be `row`. All NaN if the row has missing
 *             values or no unit vector, and all infinite if a value exceeds the metric's limit. */
void som_normalize_row(som_evaluator *evaluator, const double *row, size_t stride, double *out,
                       size_t out_stride);

/* Returns the unit vectors of `codes`; both are [unit_count][column_count]. Returns NULL if any
 * code's norm is too small or too large for som_get_angular_error() to hold. */
const double *som_normalize_codes(const som_context *context, som_evaluator *evaluator,
                                  const double *codes, int unit_count);

/* Returns a table of the unit vectors of up to 512 evenly spaced rows. */
som_table som_sample_unit_vectors(const som_context *context, som_evaluator *evaluator,
                                  const som_table *table);

#endif
