#include "search/layer-bounds.h"

#include <float.h>
#include <string.h>

/* Within these limits, no score overflows single precision and no factor underflows. */
#define MAX_VALUE 0x1p30
#define MAX_FACTOR 0x1p20
#define MIN_FACTOR 0x1p-40
enum { MAX_COLUMNS = 1 << 17 };

/* Smaller values become 0, because subnormal operands are slow on some processors. */
#define MIN_VALUE 0x1p-60

/* Keeps the denominator of a Tanimoto distance above its errors from underflow. */
#define MIN_MAGNITUDE 0x1p-72

static bool is_angular(som_metric_kind kind) {
  return kind == SOM_COSINE || kind == SOM_CORRELATION;
}

static bool is_translation_invariant(som_metric_kind kind) { return kind <= SOM_CHEBYSHEV; }

/* Returns the factor on a layer's centered values. It makes the distances of all layers comparable.
 */
static double get_layer_scale(const som_metric *metric, som_layer layer) {
  return som_count_layers(metric) > 1 && is_translation_invariant(layer.kind) ? fabs(layer.weight)
                                                                              : 1;
}

typedef struct {
  double sum, absolute_sum, squared_norm, max_absolute;
} vector_norms;

/* Writes (value - origin) * scale for each entry of a layer that starts at `first_column`. The
 * layer's columns are `stride` apart in `out`. */
SOM_INLINE vector_norms convert_entries(som_entries entries, int first_column, const double *origin,
                                        double scale, float *out, size_t stride) {
  vector_norms norms = {0, 0, 0, 0};
  for (int i = 0; i < entries.count; i++) {
    const double value = (entries.values[i] - origin[entries.columns[i]]) * scale;
    const double absolute = fabs(value);
    out[(size_t)(entries.columns[i] - first_column) * stride] =
        absolute >= MIN_VALUE && absolute <= MAX_VALUE ? (float)value : 0;
    norms.sum += value;
    norms.absolute_sum += absolute;
    norms.squared_norm += value * value;
    norms.max_absolute = absolute > norms.max_absolute ? absolute : norms.max_absolute;
  }
  return norms;
}

static float get_total(som_metric_kind kind, vector_norms norms) {
  return (float)(kind == SOM_MANHATTAN ? norms.sum : norms.squared_norm);
}

static float get_magnitude(som_metric_kind kind, vector_norms norms) {
  if (kind == SOM_MANHATTAN) return (float)norms.absolute_sum;
  return (float)(kind == SOM_CHEBYSHEV ? norms.max_absolute : norms.squared_norm + MIN_MAGNITUDE);
}

/* Returns the factor that normalizes one layer of a code, which is the evaluator's current row.
 * Returns 0 if rounding in the evaluator could decide its direction. The kernel then bounds the
 * distance by the whole range of the metric. */
static double get_normalizing_scale(const som_evaluator *evaluator, int layer_index) {
  const som_layer layer = evaluator->metric->layers[layer_index];
  const double *code = evaluator->row + layer.first_column;
  const double raw_squared_norm = som_dot(code, code, (size_t)layer.column_count),
               squared_norm = evaluator->layers[layer_index].squared_norm;
  const bool has_direction = raw_squared_norm > 1e-20 && squared_norm > 1e-12 * raw_squared_norm;
  return has_direction ? 1 / sqrt(squared_norm) : 0;
}

static float *new_zero_floats(const som_context *context, size_t count) {
  return memset(som_allocate(context, count, sizeof(float)), 0, count * sizeof(float));
}

static const double *compute_origin(const som_context *context, const som_table *table,
                                    const double *codes, int unit_count) {
  const size_t column_count = (size_t)table->column_count;
  double *origin = som_allocate(context, column_count, sizeof *origin);
  memset(origin, 0, column_count * sizeof *origin);
  for (int i = 0; i < som_count_layers(&table->metric); i++) {
    const som_layer layer = som_get_layer(&table->metric, i, table->column_count);
    for (size_t unit = 0; is_translation_invariant(layer.kind) && unit < (size_t)unit_count;
         unit++) {
      for (int k = layer.first_column; k < layer.first_column + layer.column_count; k++)
        origin[k] += codes[unit * column_count + (size_t)k] * (1.0 / unit_count);
    }
  }
  return origin;
}

const som_float_codes *som_new_float_codes(const som_context *context, const som_table *table,
                                           const double *codes, int unit_count) {
  const som_metric *metric = &table->metric;
  const int column_count = table->column_count, layer_count = som_count_layers(metric);
  if (column_count > MAX_COLUMNS) return NULL;
  const int group_size = 2 * context->kernel->lane_count;
  const int padded_count = som_ceil_div(unit_count, group_size) * group_size;
  const size_t stride = (size_t)padded_count;
  float *values = new_zero_floats(context, (size_t)column_count * stride),
        *totals = new_zero_floats(context, (size_t)layer_count * stride),
        *magnitudes = new_zero_floats(context, (size_t)layer_count * stride);
  const double *origin = compute_origin(context, table, codes, unit_count);
  som_evaluator *evaluator = som_new_evaluator(context, metric, column_count, 1);
  som_float_layer *layers = som_allocate(context, (size_t)layer_count, sizeof *layers);
  double pending_cycles = 0;
  for (size_t unit = 0; unit < (size_t)unit_count; unit++) {
    som_check_interrupt(context, &pending_cycles, 20.0 * column_count);
    som_set_row(evaluator, codes + unit * (size_t)column_count, 1);
    for (int i = 0; i < layer_count; i++) {
      const som_layer layer = som_get_layer(metric, i, column_count);
      const double scale = is_angular(layer.kind) ? get_normalizing_scale(evaluator, i)
                                                  : get_layer_scale(metric, layer);
      const size_t lane = unit % (size_t)group_size;
      float *group =
          values + (size_t)layer.first_column * stride + (unit - lane) * (size_t)layer.column_count;
      const vector_norms norms = convert_entries(evaluator->layers[i].entries, layer.first_column,
                                                 origin, scale, group + lane, (size_t)group_size);
      if (evaluator->observed_fraction != 1 || !(norms.max_absolute <= MAX_VALUE)) return NULL;
      totals[(size_t)i * stride + unit] = get_total(layer.kind, norms);
      magnitudes[(size_t)i * stride + unit] = get_magnitude(layer.kind, norms);
    }
  }
  for (int i = 0; i < layer_count; i++) {
    const som_layer layer = som_get_layer(metric, i, column_count);
    layers[i] = (som_float_layer){layer.kind,
                                  layer.column_count,
                                  padded_count,
                                  values + (size_t)layer.first_column * stride,
                                  totals + (size_t)i * stride,
                                  magnitudes + (size_t)i * stride};
  }
  som_float_codes *out = som_allocate(context, 1, sizeof *out);
  *out = (som_float_codes){layers, origin};
  return out;
}

som_float_tile som_new_float_tile(const som_context *context, const som_table *table) {
  const size_t layer_count = (size_t)som_count_layers(&table->metric),
               column_count = (size_t)table->column_count;
  som_float_column *columns = som_allocate(context, column_count, sizeof *columns);
  memset(columns, 0, column_count * sizeof *columns);
  return (som_float_tile){
      columns, som_allocate(context, layer_count, SOM_SUMMED_ROWS * sizeof(som_layer_query)),
      som_allocate(context, column_count, SOM_SUMMED_ROWS * sizeof(int))};
}

/* Gives each column of `layer` the value that stands for a missing one, and the mask for the
 * evaluator's current row. Lists the columns in which that row is missing. */
static void mark_missing_columns(const som_evaluator *evaluator, som_layer layer, int row,
                                 som_float_column *columns, int *missing_columns) {
  const double *values = evaluator->row + (size_t)layer.first_column * evaluator->stride;
  const float placeholder = layer.kind == SOM_MANHATTAN ? -FLT_MAX : 0;
  for (int k = 0; k < layer.column_count; k++) {
    const bool is_missing = isnan(values[(size_t)k * evaluator->stride]);
    columns[k].values[row] = placeholder;
    columns[k].masks[row] = is_missing ? 0 : INT32_MAX;
    *missing_columns = k;
    missing_columns += is_missing;
  }
}

static bool convert_layer(const som_evaluator *evaluator, const som_float_codes *codes,
                          int layer_index, int row, const som_float_tile *out) {
  const int layer_count = som_count_layers(evaluator->metric);
  const som_layer layer = som_get_layer(evaluator->metric, layer_index, evaluator->column_count);
  const som_row_layer *row_layer = &evaluator->layers[layer_index];
  const som_entries entries = row_layer->entries;
  const double layer_scale = get_layer_scale(evaluator->metric, layer);
  const double scale = is_angular(layer.kind) ? 1 / sqrt(row_layer->squared_norm) : layer_scale;
  som_float_column *columns = out->columns + layer.first_column;
  int *missing_columns =
      out->missing_columns + (size_t)row * (size_t)evaluator->column_count + layer.first_column;
  const int missing_count = layer.column_count - entries.count;
  if (missing_count > 0 || layer.kind == SOM_CHEBYSHEV)
    mark_missing_columns(evaluator, layer, row, columns, missing_columns);
  const vector_norms norms =
      convert_entries(entries, layer.first_column, codes->origin, scale, (float *)columns + row,
                      sizeof *columns / sizeof(float));
  if (!(norms.max_absolute <= MAX_VALUE)) return false;

  double factor = 0;
  if (layer_count > 1) {
    factor =
        som_get_layer_factor(layer, row_layer->observed_fraction) / (layer_scale * layer_scale);
    if (!(fabs(factor) >= MIN_FACTOR && fabs(factor) <= MAX_FACTOR)) return false;
  }
  double tolerance = (layer.column_count + layer_count + 16) * 0x1p-22;
  if (layer.kind == SOM_CORRELATION) {
    /* A code's observed mean comes from its missing columns, which amplifies their rounding. That
     * mean also multiplies the sum of the row, which is 0 only up to rounding. */
    tolerance = tolerance * layer.column_count / entries.count + fabs(norms.sum);
  }
  out->queries[row * layer_count + layer_index] =
      (som_layer_query){.codes = &codes->layers[layer_index],
                        .missing_count = missing_count,
                        .missing_columns = missing_columns,
                        .total = get_total(layer.kind, norms),
                        .magnitude = get_magnitude(layer.kind, norms),
                        .tolerance = (float)tolerance,
                        .factor = (float)factor};
  return true;
}

bool som_convert_row(const som_evaluator *evaluator, const som_float_codes *codes, int row,
                     const som_float_tile *out) {
  const int layer_count = som_count_layers(evaluator->metric);
  for (int i = 0; i < layer_count; i++) {
    out->queries[row * layer_count + i].codes = NULL;
    if (evaluator->layers[i].usable && !convert_layer(evaluator, codes, i, row, out)) return false;
  }
  return true;
}
