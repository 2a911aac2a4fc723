#include "train/grow.h"

#include <math.h>
#include <string.h>

int som_insert_units(const som_context *context, const som_table *table,
                     const som_existing_units *existing, double threshold,
                     const som_inserted_units *out) {
  const size_t column_count = (size_t)table->column_count;
  memset(out->codes, 0, (size_t)out->capacity * column_count * sizeof *out->codes);
  const som_codebook codebook =
      som_new_codebook(context, out->codes, table->column_count, out->capacity);
  const som_code_view code_view = som_view_codebook(codebook);
  som_evaluator *evaluator =
      som_new_evaluator(context, &table->metric, table->column_count, out->capacity);
  int inserted_count = 0;
  double cycles = 0;
  for (int row = 0; row < table->row_count && inserted_count < out->capacity; row++) {
    som_check_interrupt(context, &cycles, 100 + (inserted_count + 1.0) * table->column_count);
    double *code = out->codes + (size_t)inserted_count * column_count;
    som_load_row(table, row, code, 1);
    if (!som_set_row(evaluator, code, 1)) continue;
    const som_code_view inserted = som_slice_codes(&code_view, 0, inserted_count);
    const som_match nearest = som_find_bmu(evaluator, &inserted);
    if (nearest.distance <= threshold || existing->distances[row] <= threshold) continue;

    const bool parent_is_new = nearest.distance < existing->distances[row];
    const double *parent = parent_is_new
                               ? out->codes + (size_t)nearest.unit * column_count
                               : existing->codes + (size_t)existing->bmus[row] * column_count;
    for (size_t k = 0; k < column_count; k++) {
      if (isnan(code[k])) code[k] = parent[k];
      codebook.values[k * codebook.stride + (size_t)inserted_count] = code[k];
    }
    out->rows[inserted_count] = row;
    out->parents[inserted_count++] =
        parent_is_new ? existing->unit_count + nearest.unit : existing->bmus[row];
  }
  return inserted_count;
}
