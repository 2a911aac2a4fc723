#include "distance/sparse-row.h"

#include <math.h>

som_sparse_workspace *som_new_sparse_workspace(const som_context *context, const som_table *table,
                                               int unit_count) {
  const size_t column_count = (size_t)table->column_count,
               layer_count = (size_t)som_count_layers(&table->metric);
  som_sparse_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace = (som_sparse_workspace){
      .evaluator = som_new_evaluator(context, &table->metric, table->column_count, unit_count),
      .table = table,
      .layers = som_allocate(context, layer_count, sizeof(som_sparse_layer)),
      .layer_weights = som_allocate(context, layer_count, sizeof(double)),
      .columns = som_allocate(context, column_count, sizeof(int)),
      .missing_columns = som_allocate(context, column_count, sizeof(int)),
      .values = som_allocate(context, column_count, sizeof(double)),
      .dense = som_allocate(context, column_count, sizeof(double)),
      .lower = som_allocate(context, (size_t)unit_count, sizeof(double)),
      .estimate = som_allocate(context, (size_t)unit_count, sizeof(double)),
      .upper = som_allocate(context, (size_t)unit_count, sizeof(double)),
  };
  for (int layer_index = 0; layer_index < (int)layer_count; layer_index++) {
    const som_layer layer = som_get_layer(&table->metric, layer_index, table->column_count);
    workspace->layer_weights[layer_index] =
        som_sum_column_weights(&table->metric, layer.first_column, layer.column_count);
  }
  return workspace;
}

som_sparse_codes som_new_sparse_codes(const som_context *context,
                                      const som_sparse_workspace *workspace,
                                      som_code_view columns) {
  const som_metric *metric = &workspace->table->metric;
  const int layer_count = som_count_layers(metric);
  som_sparse_codes codes = {
      columns, som_allocate(context, (size_t)layer_count, sizeof(som_code_totals)), true};
  for (int layer_index = 0; layer_index < layer_count; layer_index++) {
    const som_metric_kind metric_kind =
        som_get_layer(metric, layer_index, workspace->table->column_count).kind;
    for (som_reduction kind = SOM_SUM_SQUARES; kind <= SOM_SUM_PRODUCTS; kind++) {
      const bool needed = kind == SOM_SUM_PRODUCTS ? metric_kind == SOM_CORRELATION
                                                   : kind == som_get_reduction(metric_kind);
      codes.totals[layer_index].by_reduction[kind] =
          needed ? som_allocate(context, (size_t)columns.unit_count, sizeof(double)) : NULL;
    }
  }
  som_compute_totals(workspace, &codes);
  return codes;
}

void som_reduce_columns(const som_evaluator *evaluator, som_reduction kind, som_entries entries,
                        const som_code_view *codes, double *out) {
  entries.values = kind == SOM_SUM_PRODUCTS ? evaluator->ones : evaluator->zeros;
  evaluator->kernel->reduce(kind, &entries, codes, out);
}

void som_compute_totals(const som_sparse_workspace *workspace, som_sparse_codes *codes) {
  const som_evaluator *evaluator = workspace->evaluator;
  for (int k = 0; k < evaluator->column_count; k++) evaluator->columns[k] = k;
  for (int layer_index = 0; layer_index < som_count_layers(evaluator->metric); layer_index++) {
    const som_layer layer = som_get_layer(evaluator->metric, layer_index, evaluator->column_count);
    const som_entries layer_columns = {layer.column_count, evaluator->columns + layer.first_column,
                                       NULL};
    for (som_reduction kind = SOM_SUM_SQUARES; kind <= SOM_SUM_PRODUCTS; kind++) {
      double *total = codes->totals[layer_index].by_reduction[kind];
      if (total) som_reduce_columns(evaluator, kind, layer_columns, &codes->columns, total);
    }
  }
  codes->maxima_exact = true;
}

void som_set_sparse_row(som_sparse_workspace *workspace, int row) {
  const som_table *table = workspace->table;
  const som_sparse_matrix *sparse = &table->sparse;
  const int *range = sparse->start + som_get_element_index(table, row);
  int entry = range[0], value_count = 0, missing_count = 0;
  workspace->row = row;
  for (int layer_index = 0; layer_index < som_count_layers(&table->metric); layer_index++) {
    const som_layer layer = som_get_layer(&table->metric, layer_index, table->column_count);
    som_sparse_layer *row_layer = &workspace->layers[layer_index];
    *row_layer = (som_sparse_layer){
        .values = {0, workspace->columns + value_count, workspace->values + value_count},
        .missing = {0, workspace->missing_columns + missing_count, NULL},
        .stored = {0, sparse->columns + entry, NULL}};
    for (; entry < range[1] && sparse->columns[entry] < layer.first_column + layer.column_count;
         entry++) {
      const int column = sparse->columns[entry];
      const double value = sparse->values[entry] * table->columns[column].multiplier;
      row_layer->stored.count++;
      if (isnan(value)) {
        workspace->missing_columns[missing_count++] = column;
        row_layer->missing.count++;
      } else {
        workspace->columns[value_count] = column;
        workspace->values[value_count++] = value;
        row_layer->values.count++;
      }
    }
  }
}
