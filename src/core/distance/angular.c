#include "distance/angular.h"

enum { SAMPLE_SIZE = 512 };

void som_normalize_row(som_evaluator *evaluator, const double *row, size_t stride, double *out,
                       size_t out_stride) {
  const bool usable = som_set_row(evaluator, row, stride) && evaluator->observed_fraction == 1;
  const double factor = usable ? 1 / sqrt(evaluator->layers[0].squared_norm) : 0;
  const double fill_value = evaluator->observed_fraction == SOM_UNUSABLE ? INFINITY : NAN;
  for (size_t k = 0; k < (size_t)evaluator->column_count; k++) {
    out[k * out_stride] = usable ? evaluator->values[k] * factor : fill_value;
  }
}

const double *som_normalize_codes(const som_context *context, som_evaluator *evaluator,
                                  const double *codes, int unit_count) {
  const size_t column_count = (size_t)evaluator->column_count;
  double *out = som_allocate(context, (size_t)unit_count * column_count, sizeof *out);
  for (size_t offset = 0; offset < (size_t)unit_count * column_count; offset += column_count) {
    som_normalize_row(evaluator, codes + offset, 1, out + offset, 1);
    /* An evaluator does not rescale codes, and treats a nearly constant code as having no unit
     * vector. */
    const double raw_squared_norm = som_dot(codes + offset, codes + offset, column_count),
                 squared_norm = evaluator->layers[0].squared_norm;
    if (!isfinite(out[offset]) || !(raw_squared_norm > 1e-30 && raw_squared_norm < 1e50 &&
                                    squared_norm > 1e-20 * raw_squared_norm))
      return NULL;
  }
  return out;
}

som_table som_sample_unit_vectors(const som_context *context, som_evaluator *evaluator,
                                  const som_table *table) {
  const int sample_size = som_min(SAMPLE_SIZE, table->row_count);
  const size_t column_count = (size_t)table->column_count;
  double *rows = som_allocate(context, (size_t)sample_size * column_count, sizeof *rows),
         *row = rows;
  for (int i = 0; i < sample_size; i++, row += column_count) {
    som_load_row(table, (int)((i + 0.5) / sample_size * table->row_count), row, 1);
    som_normalize_row(evaluator, row, 1, row, 1);
  }
  return som_wrap_matrix(context, rows, table->column_count, sample_size);
}
