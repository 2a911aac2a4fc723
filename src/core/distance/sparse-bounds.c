#include "distance/sparse-bounds.h"

#include <math.h>

/* An absolute error that covers any underflow. */
static const double UNDERFLOW_BOUND = 1e-270;

/* One layer of one row. Each estimate_*() function writes every unit's distance in the layer to
 * `value`, and a bound on its absolute error to `error`. */
typedef struct {
  const som_evaluator *evaluator;
  const som_sparse_layer *row;
  const som_code_view *codes;
  const som_code_totals *totals;
  double tolerance;
  double *value, *error, *scratch;
} layer_estimate;

/* The sum over the stored entries, plus the code's total over the columns where the row is zero. */
static void estimate_sum(const layer_estimate *state, som_reduction kind) {
  const double *total = state->totals->by_reduction[kind];
  state->evaluator->kernel->reduce(kind, &state->row->values, state->codes, state->value);
  som_reduce_columns(state->evaluator, kind, state->row->stored, state->codes, state->scratch);
  for (int u = 0; u < state->codes->unit_count; u++) {
    state->error[u] = state->tolerance * (state->value[u] + total[u]) + UNDERFLOW_BOUND;
    state->value[u] += total[u] - state->scratch[u];
  }
}

/* Where the row is zero, the difference is at most the code's maximum absolute value. It equals
 * that maximum if the maximum is in none of the stored columns. */
static void estimate_chebyshev(const layer_estimate *state, bool maxima_exact) {
  const double *code_maximum = state->totals->by_reduction[SOM_MAX_ABSOLUTE];
  state->evaluator->kernel->reduce(SOM_MAX_ABSOLUTE, &state->row->values, state->codes,
                                   state->value);
  som_reduce_columns(state->evaluator, SOM_MAX_ABSOLUTE, state->row->stored, state->codes,
                     state->scratch);
  for (int u = 0; u < state->codes->unit_count; u++) {
    const double upper = fmax(state->value[u], code_maximum[u]);
    const double lower =
        maxima_exact && state->scratch[u] < code_maximum[u] ? upper : state->value[u];
    state->value[u] = (upper + lower) / 2;
    state->error[u] = upper > lower ? (upper - lower) / 2 + state->tolerance * upper : 0;
  }
}

static void estimate_tanimoto(const layer_estimate *state) {
  estimate_sum(state, SOM_SUM_SQUARES);
  state->evaluator->kernel->reduce(SOM_SUM_PRODUCTS, &state->row->values, state->codes,
                                   state->scratch);
  for (int u = 0; u < state->codes->unit_count; u++) {
    const double denominator = state->value[u] + state->scratch[u];
    const bool is_reliable = denominator > 4 * state->error[u];
    state->error[u] = is_reliable ? 8 * state->error[u] / denominator : 2;
    if (is_reliable && state->scratch[u] == 0) state->error[u] = 0;
    state->value[u] = is_reliable ? state->value[u] / denominator : 0;
  }
}

/* Returns whether the row has a unit vector in this layer. */
static bool estimate_angular(const layer_estimate *state, bool centered, int observed_count) {
  const som_entries *entries = &state->row->values;
  const bool has_zeros = entries->count < observed_count;
  double sum = 0, sum_of_squares = 0;
  bool varies = false;
  for (int i = 0; i < entries->count; i++) {
    sum += entries->values[i];
    sum_of_squares += entries->values[i] * entries->values[i];
    varies = varies || entries->values[i] != (centered && !has_zeros ? entries->values[0] : 0);
  }
  if (!varies) return false;
  const double mean = centered ? sum / observed_count : 0,
               row_squared_norm = sum_of_squares - sum * mean;
  const double *total = state->totals->by_reduction[SOM_SUM_SQUARES],
               *sums = state->totals->by_reduction[SOM_SUM_PRODUCTS];
  state->evaluator->kernel->reduce(SOM_SUM_PRODUCTS, entries, state->codes, state->value);
  som_reduce_columns(state->evaluator, SOM_SUM_SQUARES, state->row->missing, state->codes,
                     state->error);
  som_reduce_columns(state->evaluator, SOM_SUM_PRODUCTS, state->row->missing, state->codes,
                     state->scratch);
  for (int u = 0; u < state->codes->unit_count; u++) {
    const double code_sum = centered ? sums[u] - state->scratch[u] : 0;
    const double code_squared_norm =
        total[u] - state->error[u] - code_sum * code_sum / observed_count;
    const bool is_reliable =
        code_squared_norm > UNDERFLOW_BOUND && row_squared_norm > UNDERFLOW_BOUND;
    /* A row and a code with no nonzero column in common are frequent, and exactly orthogonal. */
    const bool is_orthogonal =
        state->value[u] == 0 && sum_of_squares > 1e-50 && (!centered || total[u] == 0);
    const double norm_product =
        sqrt(is_reliable ? code_squared_norm : 1) * sqrt(is_reliable ? row_squared_norm : 1);
    state->value[u] = is_reliable ? 1 - (state->value[u] - mean * code_sum) / norm_product : 1;
    state->error[u] =
        is_reliable
            ? state->tolerance * (total[u] / code_squared_norm + sum_of_squares / row_squared_norm)
            : 1;
    if (is_orthogonal) state->error[u] = 0;
  }
  return true;
}

static bool estimate_layer(const layer_estimate *state, som_layer layer, bool maxima_exact) {
  const int observed_count = layer.column_count - state->row->missing.count;
  if (observed_count == 0) return false;
  if (layer.kind == SOM_COSINE || layer.kind == SOM_CORRELATION) {
    return estimate_angular(state, layer.kind == SOM_CORRELATION, observed_count);
  }
  if (layer.kind == SOM_TANIMOTO) {
    estimate_tanimoto(state);
  } else if (layer.kind == SOM_CHEBYSHEV) {
    estimate_chebyshev(state, maxima_exact);
  } else {
    estimate_sum(state, som_get_reduction(layer.kind));
  }
  return true;
}

static void accumulate_layer(const som_sparse_workspace *workspace, const layer_estimate *state,
                             bool squared, double factor) {
  for (int u = 0; u < state->codes->unit_count; u++) {
    const double difference = state->value[u] - state->error[u];
    const double low = difference < 0 ? 0 : difference, high = state->value[u] + state->error[u];
    workspace->lower[u] += factor * (squared ? low : low * low);
    const double middle = state->value[u] < 0 ? 0 : state->value[u];
    workspace->estimate[u] += factor * (squared ? middle : middle * middle);
    workspace->upper[u] += factor * (squared ? high : high * high);
    if (high > 0 && workspace->upper[u] < UNDERFLOW_BOUND)
      workspace->lower[u] = 0, workspace->upper[u] = UNDERFLOW_BOUND;
  }
}

static bool exceeds_limit(const som_entries *entries, double limit) {
  for (int i = 0; i < entries->count; i++) {
    if (fabs(entries->values[i]) > limit) return true;
  }
  return false;
}

som_bounds_info som_bound_distances(const som_sparse_workspace *workspace,
                                    const som_sparse_codes *codes) {
  const som_evaluator *evaluator = workspace->evaluator;
  const som_metric *metric = evaluator->metric;
  const int layer_count = som_count_layers(metric);
  som_bounds_info out = {.tolerance = (evaluator->column_count + 64) * 0x1p-48};
  double missing_weight = 0, total_weight = 0;
  int usable_layer_count = 0;
  for (int u = 0; u < codes->columns.unit_count; u++)
    workspace->lower[u] = workspace->estimate[u] = workspace->upper[u] = 0;

  for (int layer_index = 0; layer_index < layer_count; layer_index++) {
    som_layer layer = som_get_layer(metric, layer_index, evaluator->column_count);
    const som_sparse_layer *row = &workspace->layers[layer_index];
    if (exceeds_limit(&row->values, som_get_value_limit(metric))) {
      return (som_bounds_info){.observed_fraction = SOM_UNUSABLE};
    }
    double layer_missing_weight = 0;
    for (int i = 0; i < row->missing.count; i++)
      layer_missing_weight += som_get_column_weight(metric, row->missing.columns[i]);
    missing_weight += layer_missing_weight;
    total_weight += workspace->layer_weights[layer_index];

    const layer_estimate state = {evaluator,
                                  row,
                                  &codes->columns,
                                  &codes->totals[layer_index],
                                  out.tolerance,
                                  evaluator->scratch[0],
                                  evaluator->scratch[1],
                                  evaluator->scratch[2]};
    if (!estimate_layer(&state, layer, codes->maxima_exact)) continue;
    if (layer_count == 1) layer.weight = 1;
    accumulate_layer(workspace, &state, layer.kind == SOM_EUCLIDEAN,
                     som_get_layer_factor(
                         layer, 1 - layer_missing_weight / workspace->layer_weights[layer_index]));
    usable_layer_count++;
  }
  out.usable = usable_layer_count > 0;
  out.observed_fraction = fmax(0, 1 - missing_weight / total_weight);
  out.factor = usable_layer_count > 0 ? (double)layer_count / usable_layer_count : 0;
  return out;
}
