#include "train/sparse-update.h"

#include <math.h>

static const double MIN_SCALE = 1e-15, MAX_SCALE = 1e15;

struct som_sparse_updater {
  som_codebook codebook;
  som_sparse_codes codes;
  som_sparse_workspace *workspace;
  double *scale;                  /* [unit_count] */
  double *decay;                  /* [unit_count]: 1 - weight in the current step */
  som_code_totals *sliced_totals; /* [layer_count]: scratch */
  int update_count;               /* since the totals were last recomputed */
};

som_sparse_updater *som_new_sparse_updater(const som_context *context, const som_table *table,
                                           som_codebook codes) {
  som_sparse_updater *self = som_allocate(context, 1, sizeof *self);
  *self = (som_sparse_updater){
      .codebook = codes,
      .workspace = som_new_sparse_workspace(context, table, codes.unit_count),
      .sliced_totals =
          som_allocate(context, (size_t)som_count_layers(&table->metric), sizeof(som_code_totals)),
      .scale = som_allocate(context, (size_t)codes.unit_count, sizeof(double)),
      .decay = som_allocate(context, (size_t)codes.unit_count, sizeof(double))};
  for (int u = 0; u < codes.unit_count; u++) self->scale[u] = 1;
  som_code_view code_view = som_view_codebook(codes);
  code_view.scale = self->scale;
  code_view.shift = self->workspace->evaluator->zeros;
  self->codes = som_new_sparse_codes(context, self->workspace, code_view);
  return self;
}

static void rescale_column(const som_sparse_updater *self, int column, const double *factors,
                           int first_unit, int end_unit) {
  double *values = self->codebook.values + (size_t)column * self->codebook.stride;
  for (int u = first_unit; u < end_unit; u++) values[u] *= factors[u];
}

void som_apply_code_scales(som_sparse_updater *self) {
  for (int k = 0; k < self->codebook.column_count; k++) {
    rescale_column(self, k, self->scale, 0, self->codebook.unit_count);
  }
  for (int u = 0; u < self->codebook.unit_count; u++) self->scale[u] = 1;
}

int som_find_sparse_updater_bmu(som_sparse_updater *self, int row) {
  som_set_sparse_row(self->workspace, row);
  return som_find_sparse_bmu(self->workspace, &self->codes);
}

som_match som_find_sparse_updater_match(som_sparse_updater *self, int row, int first_unit,
                                        int end_unit) {
  if (first_unit == end_unit) return (som_match){SOM_NO_UNIT, NAN};
  for (int layer = 0; layer < som_count_layers(&self->workspace->table->metric); layer++) {
    for (som_reduction kind = SOM_SUM_SQUARES; kind <= SOM_SUM_PRODUCTS; kind++) {
      double *total = self->codes.totals[layer].by_reduction[kind];
      self->sliced_totals[layer].by_reduction[kind] = total ? total + first_unit : NULL;
    }
  }
  const som_sparse_codes slice = {
      som_slice_codes(&self->codes.columns, first_unit, end_unit - first_unit), self->sliced_totals,
      self->codes.maxima_exact};
  som_set_sparse_row(self->workspace, row);
  som_match match = som_find_sparse_match(self->workspace, &slice);
  if (match.unit != SOM_NO_UNIT) match.unit += first_unit;
  return match;
}

/* Applies the update in all columns. This resets the scales and the rounding error in the
 * totals. */
static void update_dense(som_sparse_updater *self, int row, const som_update_weights *weights) {
  som_apply_code_scales(self);
  som_load_row(self->workspace->table, row, self->workspace->dense, 1);
  som_update_toward_row(self->workspace->evaluator, &self->codebook, weights,
                        self->workspace->dense);
  som_compute_totals(self->workspace, &self->codes);
  self->update_count = 0;
}

/* Returns `total` without `partial`, the contribution of the row's columns, after the other
 * columns have been multiplied by `decay`. For a maximum, the result is an upper bound. */
static double remove_from_total(som_reduction kind, double total, double partial, double decay) {
  if (kind == SOM_MAX_ABSOLUTE) return total * fabs(decay) * (1 + 0x1p-50);
  if (kind == SOM_SUM_PRODUCTS) return (total - partial) * decay;
  return (total - partial) * (kind == SOM_SUM_SQUARES ? decay * decay : fabs(decay));
}

/* Removes the row's columns from the totals before an update, or adds them back after it. */
static void adjust_totals(som_sparse_updater *self, const som_update_weights *weights,
                          bool before_update) {
  const som_evaluator *evaluator = self->workspace->evaluator;
  const som_code_view updated_codes =
      som_slice_codes(&self->codes.columns, weights->first, weights->last - weights->first);
  double *partial = evaluator->scratch[0];
  for (int layer_index = 0; layer_index < som_count_layers(evaluator->metric); layer_index++) {
    for (som_reduction kind = SOM_SUM_SQUARES; kind <= SOM_SUM_PRODUCTS; kind++) {
      double *total = self->codes.totals[layer_index].by_reduction[kind];
      if (!total) continue;
      som_reduce_columns(evaluator, kind, self->workspace->layers[layer_index].stored,
                         &updated_codes, partial + weights->first);
      for (int u = weights->first; u < weights->last; u++) {
        if (before_update) {
          total[u] = remove_from_total(kind, total[u], partial[u], self->decay[u]);
        } else {
          total[u] = kind == SOM_MAX_ABSOLUTE ? fmax(total[u], partial[u]) : total[u] + partial[u];
        }
      }
    }
  }
  self->codes.maxima_exact = false;
}

void som_update_sparse(som_sparse_updater *self, int row, const som_update_weights *weights) {
  bool can_defer = ++self->update_count < self->codebook.column_count;
  for (int u = weights->first; u < weights->last; u++) {
    self->decay[u] = 1 - weights->values[u];
    const double scale = fabs(self->scale[u] * self->decay[u]);
    can_defer = can_defer && scale > MIN_SCALE && scale < MAX_SCALE;
  }
  if (!can_defer) {
    update_dense(self, row, weights);
    return;
  }
  som_set_sparse_row(self->workspace, row);
  adjust_totals(self, weights, true);
  /* Convert the weights to the scale of the stored values. `decay` becomes its reciprocal, which
   * cancels the change of scale in the row's missing columns. */
  for (int u = weights->first; u < weights->last; u++) {
    self->scale[u] *= self->decay[u];
    weights->values[u] /= self->scale[u];
    self->decay[u] = 1 / self->decay[u];
  }
  const som_evaluator *evaluator = self->workspace->evaluator;
  for (int layer_index = 0; layer_index < som_count_layers(evaluator->metric); layer_index++) {
    const som_sparse_layer *layer = &self->workspace->layers[layer_index];
    evaluator->kernel->update_codes(&self->codebook, weights, &layer->values, false);
    for (int i = 0; i < layer->missing.count; i++) {
      rescale_column(self, layer->missing.columns[i], self->decay, weights->first, weights->last);
    }
  }
  adjust_totals(self, weights, false);
}
