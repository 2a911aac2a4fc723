#include "distance/evaluator.h"

#include <math.h>

static double *new_filled_array(const som_context *context, int count, double value) {
  double *out = som_allocate(context, (size_t)count, sizeof *out);
  for (int i = 0; i < count; i++) out[i] = value;
  return out;
}

som_evaluator *som_new_evaluator(const som_context *context, const som_metric *metric,
                                 int column_count, int unit_count) {
  som_evaluator *evaluator = som_allocate(context, 1, sizeof *evaluator);
  *evaluator = (som_evaluator){
      .kernel = context->kernel,
      .metric = metric,
      .column_count = column_count,
      .layers = som_allocate(context, (size_t)som_count_layers(metric), sizeof(som_row_layer)),
      .columns = som_allocate(context, (size_t)column_count, sizeof(int)),
      .values = new_filled_array(context, column_count, 0),
      .code = new_filled_array(context, column_count, 0),
      .zeros = new_filled_array(context, som_max(column_count, unit_count), 0),
      .ones = new_filled_array(context, som_max(column_count, unit_count), 1),
      .keys = new_filled_array(context, unit_count, 0),
  };
  for (int i = 0; i < SOM_SCRATCH_COUNT; i++)
    evaluator->scratch[i] = new_filled_array(context, unit_count, 0);
  return evaluator;
}

/* Prepares values in place for an angular metric, and returns their squared norm. These metrics
 * ignore the norm, so a power of two can scale it to where squares neither overflow nor underflow.
 */
static double center_and_rescale(double *values, int count, bool centered) {
  double low = INFINITY, high = -INFINITY, sum = 0;
  for (int i = 0; i < count; i++) {
    low = values[i] < low ? values[i] : low;
    high = values[i] > high ? values[i] : high;
  }
  for (int i = 0; centered && i < count; i++) sum += values[i];
  const double range = centered ? high - low : fmax(high, -low), mean = centered ? sum / count : 0;
  if (!(range > 0)) return 0;
  const double factor = range < 1e-30 || range > 1e30 ? ldexp(1, som_min(-ilogb(range), 1000)) : 1;
  for (int i = 0; (centered || factor != 1) && i < count; i++)
    values[i] = (values[i] - mean) * factor;
  return som_dot(values, values, (size_t)count);
}

/* Loads one layer of the current row, and returns the summed weights of its observed columns.
 * Updates `max_absolute` if a value may exceed the metric's limit. */
static double load_layer(const som_evaluator *evaluator, som_layer layer, som_row_layer *row_layer,
                         double *max_absolute) {
  int *columns = evaluator->columns + layer.first_column, count = layer.column_count;
  double *values = evaluator->values + layer.first_column;
  for (int i = 0; i < count; i++) {
    columns[i] = layer.first_column + i;
    values[i] = evaluator->row[(size_t)(layer.first_column + i) * evaluator->stride];
  }
  /* For most rows, this one test shows that no value is missing or too large. */
  const double squared_norm = som_dot(values, values, (size_t)count);
  if (!(squared_norm < SOM_MAX_SQUARED_VALUE)) {
    count = som_collect_observed(values, count, columns, values).count;
    for (int i = 0; i < count; i++) {
      columns[i] += layer.first_column;
      *max_absolute = fabs(values[i]) > *max_absolute ? fabs(values[i]) : *max_absolute;
    }
  }
  *row_layer = (som_row_layer){{count, columns, values}, .usable = count > 0};
  if (layer.kind == SOM_COSINE || layer.kind == SOM_CORRELATION) {
    const bool centered = layer.kind == SOM_CORRELATION;
    const bool is_prepared = !centered && squared_norm > 1e-50 && squared_norm < 1e50;
    row_layer->squared_norm =
        is_prepared ? squared_norm : center_and_rescale(values, count, centered);
    row_layer->usable = row_layer->squared_norm > 0;
  }
  if (!evaluator->metric->column_weights) return count;
  double observed_weight = 0;
  for (int i = 0; i < count; i++) observed_weight += evaluator->metric->column_weights[columns[i]];
  return observed_weight;
}

bool som_set_row(som_evaluator *evaluator, const double *row, size_t stride) {
  const som_metric *metric = evaluator->metric;
  double observed_weight = 0, total_weight = 0, max_absolute = 0;
  evaluator->row = row;
  evaluator->stride = stride;
  evaluator->usable_layer_count = 0;
  for (int layer_index = 0; layer_index < som_count_layers(metric); layer_index++) {
    const som_layer layer = som_get_layer(metric, layer_index, evaluator->column_count);
    som_row_layer *row_layer = &evaluator->layers[layer_index];
    const double layer_observed_weight = load_layer(evaluator, layer, row_layer, &max_absolute);
    const double layer_weight =
        som_sum_column_weights(metric, layer.first_column, layer.column_count);
    row_layer->observed_fraction = layer_observed_weight / layer_weight;
    evaluator->usable_layer_count += row_layer->usable;
    observed_weight += layer_observed_weight;
    total_weight += layer_weight;
  }
  evaluator->observed_fraction =
      max_absolute > som_get_value_limit(metric) ? SOM_UNUSABLE : observed_weight / total_weight;
  return evaluator->usable_layer_count > 0 && evaluator->observed_fraction > 0;
}

static som_entries replace_values(som_entries entries, const double *values) {
  entries.values = values;
  return entries;
}

/* A code whose norm is 0, or within rounding error of 0, is orthogonal to every row. */
static void compute_angular(const som_evaluator *evaluator, const som_row_layer *row_layer,
                            som_code_view codes, bool centered, double *out) {
  const som_entries *row = &row_layer->entries;
  const som_entries zeros = replace_values(*row, evaluator->zeros),
                    ones = replace_values(*row, evaluator->ones);
  double *squared_norms = evaluator->scratch[0], *means = evaluator->scratch[1];
  if (centered) {
    evaluator->kernel->reduce(SOM_SUM_PRODUCTS, &ones, &codes, means);
    for (int u = 0; u < codes.unit_count; u++) means[u] /= row->count;
    codes.scale = codes.scale ? codes.scale : evaluator->ones;
    codes.shift = means;
  }
  evaluator->kernel->reduce(SOM_SUM_SQUARES, &zeros, &codes, squared_norms);
  evaluator->kernel->reduce(SOM_SUM_PRODUCTS, row, &codes, out);
  for (int u = 0; u < codes.unit_count; u++) {
    const double rounding_error = centered ? means[u] * means[u] * row->count * 1e-30 : 0;
    const double cosine = squared_norms[u] > rounding_error
                              ? out[u] / sqrt(row_layer->squared_norm * squared_norms[u])
                              : 0;
    out[u] = cosine < 1 ? 1 - cosine : 0;
  }
}

/* 1 - x.w / (x.x + w.w - x.w), in a form that is exactly 0 if x equals w. */
static void compute_tanimoto(const som_evaluator *evaluator, const som_entries *row,
                             const som_code_view *codes, double *out) {
  double *products = evaluator->scratch[0];
  evaluator->kernel->reduce(SOM_SUM_SQUARES, row, codes, out);
  evaluator->kernel->reduce(SOM_SUM_PRODUCTS, row, codes, products);
  for (int u = 0; u < codes->unit_count; u++)
    out[u] = out[u] > 0 ? out[u] / (out[u] + products[u]) : 0;
}

/* Computes distances in one layer, not yet rescaled for missing values. Euclidean ones are squared.
 */
static void compute_layer(const som_evaluator *evaluator, int layer_index,
                          const som_code_view *codes, double *out) {
  const som_metric_kind kind =
      som_get_layer(evaluator->metric, layer_index, evaluator->column_count).kind;
  const som_row_layer *row_layer = &evaluator->layers[layer_index];
  if (kind == SOM_COSINE || kind == SOM_CORRELATION) {
    compute_angular(evaluator, row_layer, *codes, kind == SOM_CORRELATION, out);
  } else if (kind == SOM_TANIMOTO) {
    compute_tanimoto(evaluator, &row_layer->entries, codes, out);
  } else {
    evaluator->kernel->reduce(som_get_reduction(kind), &row_layer->entries, codes, out);
  }
}

/* Fills `evaluator->keys`, which have the same order as the distances. */
static void compute_keys(const som_evaluator *evaluator, const som_code_view *codes) {
  const int layer_count = som_count_layers(evaluator->metric);
  if (layer_count == 1) {
    compute_layer(evaluator, 0, codes, evaluator->keys);
    return;
  }
  double *keys = evaluator->keys, *layer_distances = evaluator->scratch[2];
  for (int u = 0; u < codes->unit_count; u++) keys[u] = 0;
  for (int layer_index = 0; layer_index < layer_count; layer_index++) {
    if (!evaluator->layers[layer_index].usable) continue;
    const som_layer layer = evaluator->metric->layers[layer_index];
    const double factor =
        som_get_layer_factor(layer, evaluator->layers[layer_index].observed_fraction);
    compute_layer(evaluator, layer_index, codes, layer_distances);
    for (int u = 0; u < codes->unit_count; u++) {
      keys[u] += factor * (layer.kind == SOM_EUCLIDEAN ? layer_distances[u]
                                                       : layer_distances[u] * layer_distances[u]);
    }
  }
}

/* A Euclidean key that overflowed or underflowed is recomputed with rescaling. */
static som_distance get_key(const som_evaluator *evaluator, const som_code_view *codes, int unit) {
  const double key = evaluator->keys[unit];
  if (som_classify_magnitude(key) == 0 || !som_is_euclidean(evaluator->metric))
    return (som_distance){key, 0};
  double *code = evaluator->code;
  for (size_t k = 0; k < (size_t)evaluator->column_count; k++) {
    code[k] = codes->values[k * codes->stride + (size_t)unit];
    if (codes->scale) code[k] *= codes->scale[unit];
  }
  som_distance_pair pair = {.row = evaluator->row, .code = code};
  som_compute_euclidean(&pair, 1, evaluator->column_count, evaluator->stride);
  return pair.distance;
}

void som_rank_codes(const som_evaluator *evaluator, const som_code_view *codes, int first_unit,
                    som_ranking *ranking) {
  compute_keys(evaluator, codes);
  double threshold = INFINITY;
  for (int u = 0; u < codes->unit_count; u++) {
    if (evaluator->keys[u] > threshold) continue;
    som_insert_unit(ranking, first_unit + u, get_key(evaluator, codes, u));
    if (ranking->count < ranking->k) continue;
    const som_distance kth = som_get_kth_distance(ranking);
    if (kth.magnitude > 0) continue;
    /* No later unit can rank before k exact matches, unless a layer is subtracted. */
    if (kth.value == 0 && som_count_layers(evaluator->metric) == 1) return;
    threshold = kth.magnitude == 0 ? kth.value : 1e-280;
  }
}

static double finalize_distance(const som_evaluator *evaluator, som_distance distance) {
  const int layer_count = som_count_layers(evaluator->metric);
  if (layer_count > 1) {
    if (distance.value < 0) return 0;
    return sqrt(distance.value * layer_count / evaluator->usable_layer_count);
  }
  const som_metric_kind kind = som_get_layer(evaluator->metric, 0, evaluator->column_count).kind;
  if (kind == SOM_EUCLIDEAN) return som_finalize_euclidean(distance, evaluator->observed_fraction);
  return kind == SOM_MANHATTAN ? distance.value / evaluator->observed_fraction : distance.value;
}

double som_get_bmu_distance(const som_evaluator *evaluator, const som_ranking *ranking) {
  return ranking->count == 0 ? NAN : finalize_distance(evaluator, ranking->neighbors[0].distance);
}

som_match som_find_bmu(const som_evaluator *evaluator, const som_code_view *codes) {
  som_neighbor nearest = {.unit = SOM_NO_UNIT};
  som_ranking ranking = {&nearest, .k = 1};
  if (codes->unit_count > 0) som_rank_codes(evaluator, codes, 0, &ranking);
  return (som_match){nearest.unit, som_get_bmu_distance(evaluator, &ranking)};
}

void som_compute_distances(const som_evaluator *evaluator, const som_code_view *codes,
                           double *out) {
  compute_keys(evaluator, codes);
  for (int u = 0; u < codes->unit_count; u++)
    out[u] = finalize_distance(evaluator, get_key(evaluator, codes, u));
}

double som_compute_distance(const som_evaluator *evaluator, const double *codes, int unit) {
  const som_code_view code = {codes + (size_t)unit * (size_t)evaluator->column_count, 1,
                              .unit_count = 1};
  double distance = 1;
  if (evaluator->usable_layer_count > 0) som_compute_distances(evaluator, &code, &distance);
  return distance;
}

void som_update_toward_row(const som_evaluator *evaluator, const som_codebook *codes,
                           const som_update_weights *weights, const double *row) {
  const som_entries entries =
      som_collect_observed(row, evaluator->column_count, evaluator->columns, evaluator->values);
  evaluator->kernel->update_codes(codes, weights, &entries, true);
}
