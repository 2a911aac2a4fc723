#include "train/lvq.h"

#include <math.h>
#include <string.h>

#include "train/sparse-update.h"

/* The slope of the sigmoid loss at the decision boundary between the two units. Margins shrink
 * as the dimension grows, so they are divided by their running mean absolute value. */
static const double STEEPNESS = 6;

static void update_code(double *code, const double *row, int column_count, double weight,
                        double value_limit) {
  for (int k = 0; k < column_count; k++) {
    const double updated = code[k] + weight * (row[k] - code[k]);
    /* The comparison is also false for a missing value, which leaves code[k] unchanged. */
    code[k] = fabs(updated) <= value_limit ? updated : code[k];
  }
}

/* Returns the first distance's fraction of the sum of both squared distances. */
static double compute_distance_fraction(const som_metric *metric, double distance,
                                        double other_distance) {
  const double ratio = other_distance / distance;
  return 1 / (1 + (som_is_quadratic(metric) ? ratio : ratio * ratio));
}

/* The running mean of the absolute margins. */
typedef struct {
  double mean, count;
} margin_scale;

/* Computes the update weights of the correct and the incorrect unit from their distances. Returns
 * false if those define no margin.
 *
 *   weights  out  [2] */
static bool compute_weights(const som_metric *metric, double correct_distance,
                            double incorrect_distance, double rate, margin_scale *scale,
                            double *weights) {
  const double fraction = compute_distance_fraction(metric, correct_distance, incorrect_distance);
  if (isnan(fraction)) return false;
  const double margin = 2 * fraction - 1;
  scale->mean += (fabs(margin) - scale->mean) / ++scale->count;
  /* The gradient of the loss, times the sum of squared distances to make `rate` dimensionless. */
  const double loss = 1 / (1 + exp(-STEEPNESS * margin / fmax(scale->mean, 1e-9)));
  const double step_size = 8 * rate * loss * (1 - loss);
  weights[0] = step_size * (1 - fraction);
  weights[1] = -step_size * fraction;
  return true;
}

void som_train_lvq(const som_context *context, const som_table *table,
                   const som_adjacency *unit_pairs, double rate, double *codes) {
  const int column_count = table->column_count;
  const double value_limit = som_get_value_limit(&table->metric);
  som_evaluator *evaluator = som_new_evaluator(context, &table->metric, column_count, 1);
  double *values = som_allocate(context, (size_t)column_count, sizeof *values);
  margin_scale scale = {0};
  double cycles = 0, weights[2];
  for (int row = 0; row < table->row_count; row++) {
    som_check_interrupt(context, &cycles, 20.0 * column_count);
    const int *units = unit_pairs->units + 2 * (size_t)row;
    if (units[0] < 0 || units[1] < 0) continue;
    som_load_row(table, row, values, 1);
    som_set_row(evaluator, values, 1);
    if (!compute_weights(&table->metric, som_compute_distance(evaluator, codes, units[0]),
                         som_compute_distance(evaluator, codes, units[1]), rate, &scale, weights)) {
      continue;
    }
    for (int i = 0; i < 2; i++) {
      update_code(codes + (size_t)units[i] * (size_t)column_count, values, column_count, weights[i],
                  value_limit);
    }
  }
}

/* Finds the nearest unit inside and the nearest outside the inclusive `range`.
 *
 *   matches  out  [2] */
static void find_sparse_pair(som_sparse_updater *updater, int row, const int *range, int unit_count,
                             som_match *matches) {
  const som_match before = som_find_sparse_updater_match(updater, row, 0, range[0]);
  const som_match after = som_find_sparse_updater_match(updater, row, range[1] + 1, unit_count);
  matches[0] = som_find_sparse_updater_match(updater, row, range[0], range[1] + 1);
  matches[1] = before.unit == SOM_NO_UNIT || after.distance < before.distance ? after : before;
}

/* As in update_code(), a value beyond the limit is not stored. */
static void store_codes(const som_codebook *codebook, double value_limit, double *codes) {
  for (size_t unit = 0; unit < (size_t)codebook->unit_count; unit++) {
    for (size_t k = 0; k < (size_t)codebook->column_count; k++, codes++) {
      const double value = codebook->values[k * codebook->stride + unit];
      if (fabs(value) <= value_limit) *codes = value;
    }
  }
}

void som_train_sparse_lvq(const som_context *context, const som_table *table,
                          const som_adjacency *class_ranges, const double *rates, int unit_count,
                          double *codes) {
  const som_codebook codebook = som_new_codebook(context, codes, table->column_count, unit_count);
  som_sparse_updater *updater = som_new_sparse_updater(context, table, codebook);
  const size_t padded_count = (size_t)unit_count + 2 * (size_t)SOM_WEIGHT_PADDING;
  double *unit_weights = som_allocate(context, padded_count, sizeof *unit_weights);
  memset(unit_weights, 0, padded_count * sizeof *unit_weights);
  unit_weights += SOM_WEIGHT_PADDING;
  margin_scale scale = {0};
  double cycles = 0, weights[2];
  for (int row = 0; row < table->row_count; row++) {
    const int *entries = table->sparse.start + som_get_element_index(table, row);
    som_check_interrupt(context, &cycles, (unit_count + 50.0) * (entries[1] - entries[0] + 50));
    const int *range = class_ranges->units + 2 * (size_t)row;
    if (range[0] < 0 || range[1] < range[0]) continue;
    som_match matches[2];
    find_sparse_pair(updater, row, range, unit_count, matches);
    if (!compute_weights(&table->metric, matches[0].distance, matches[1].distance, rates[row],
                         &scale, weights)) {
      continue;
    }
    for (int i = 0; i < 2; i++) {
      const int unit = matches[i].unit;
      unit_weights[unit] = weights[i];
      som_update_sparse(updater, row, &(som_update_weights){unit_weights, unit, unit + 1});
      unit_weights[unit] = 0;
    }
  }
  som_apply_code_scales(updater);
  store_codes(&codebook, som_get_value_limit(&table->metric), codes);
}
