#include "data/table.h"

#include <limits.h>
#include <math.h>

enum { PREFETCH_COLUMNS = 4, DOUBLES_PER_LINE = 8, CENTER_SAMPLE_SIZE = 16 };

som_table som_wrap_matrix(const som_context *context, const double *codes, int column_count,
                          int unit_count) {
  som_column *columns = som_allocate(context, (size_t)column_count, sizeof *columns);
  for (int k = 0; k < column_count; k++)
    columns[k] = (som_column){.doubles = codes + k, .multiplier = 1};
  return (som_table){columns, column_count, unit_count, .stride = (size_t)column_count,
                     .complete = true};
}

bool som_is_sparse(const som_table *table) {
  bool sparse = table->sparse.start != NULL;
  for (int k = 0; sparse && k < table->column_count; k++) sparse = table->columns[k].center == 0;
  return sparse;
}

bool som_is_contiguous(const som_table *table) {
  bool contiguous = !table->index && table->stride == 1;
  for (int k = 0; contiguous && k < table->column_count; k++) {
    const som_column *column = &table->columns[k];
    contiguous = column->doubles && column->transform.kind == SOM_TRANSFORM_NONE;
  }
  return contiguous;
}

static inline double read_stored_value(const som_column *column, size_t element) {
  if (column->doubles) return column->doubles[element];
  const int value = column->integers[element];
  if (value == INT_MIN) return NAN;
  return column->level != 0 ? value == column->level : value;
}

static const double *read_column(const som_table *table, som_column column, int first_row,
                                 int row_count, double *scratch) {
  if (column.doubles && !table->index && table->stride == 1) return column.doubles + first_row;
  const int *index = table->index ? table->index + first_row : NULL;
  if (index && column.doubles && table->stride == 1) {
    /* This loop is short enough for many of its cache misses to overlap. */
    for (int i = 0; i < row_count; i++) scratch[i] = column.doubles[index[i]];
    return scratch;
  }
  for (int i = 0; i < row_count; i++)
    scratch[i] = read_stored_value(&column, som_get_element_index(table, first_row + i));
  return scratch;
}

const double *som_read_raw_values(const som_table *table, int column, int first_row, int row_count,
                                  double *scratch) {
  const double *stored = read_column(table, table->columns[column], first_row, row_count, scratch);
  const som_transform transform = table->columns[column].transform;
  if (transform.kind == SOM_TRANSFORM_NONE) return stored;
  for (int i = 0; i < row_count; i++) scratch[i] = som_apply_transform(&transform, stored[i]);
  return scratch;
}

const double *som_read_row_weights(const som_table *table, int first_row, int row_count,
                                   double *scratch) {
  if (!table->weights) return NULL;
  return read_column(table, (som_column){.doubles = table->weights}, first_row, row_count, scratch);
}

SOM_INLINE void prefetch_element(const som_column *column, size_t element) {
  SOM_PREFETCH(column->doubles ? (const void *)(column->doubles + element)
                               : (const void *)(column->integers + element));
}

void som_load_row(const som_table *table, int row, double *out, size_t stride) {
  const size_t element = som_get_element_index(table, row),
               column_count = (size_t)table->column_count;
  const som_column *columns = table->columns;
  const som_sparse_matrix *sparse = &table->sparse;
  if (!sparse->start) {
    for (size_t k = 0; k < column_count; k++) prefetch_element(&columns[k], element);
    for (size_t k = 0; k < column_count; k++) {
      const double stored = read_stored_value(&columns[k], element);
      out[k * stride] =
          som_scale_value(&columns[k], som_apply_transform(&columns[k].transform, stored));
    }
    return;
  }
  for (size_t k = 0; k < column_count; k++) out[k * stride] = som_scale_value(&columns[k], 0);
  for (int i = sparse->start[element]; i < sparse->start[element + 1]; i++) {
    const size_t k = (size_t)sparse->columns[i];
    out[k * stride] = som_scale_value(&columns[k], sparse->values[i]);
  }
}

void som_load_rows(const som_table *table, int first_row, int row_count, double *block,
                   size_t stride) {
  if (table->sparse.start) {
    for (int i = 0; i < row_count; i++) som_load_row(table, first_row + i, block + i, stride);
    return;
  }
  for (int k = 0; k < table->column_count; k++) {
    /* A block's part of each column is too short to trigger the hardware prefetcher. */
    const som_column *upcoming =
        &table->columns[som_min(k + PREFETCH_COLUMNS, table->column_count - 1)];
    const som_column column = table->columns[k];
    double *out = block + (size_t)k * stride;
    const double *raw = som_read_raw_values(table, k, first_row, row_count, out);
    int i = 0;
    for (; i + DOUBLES_PER_LINE <= row_count; i += DOUBLES_PER_LINE) {
      prefetch_element(upcoming, som_get_element_index(table, first_row + i));
      double line[DOUBLES_PER_LINE];
      SOM_UNROLL
      for (int j = 0; j < DOUBLES_PER_LINE; j++) line[j] = som_scale_value(&column, raw[i + j]);
      SOM_UNROLL
      for (int j = 0; j < DOUBLES_PER_LINE; j++) out[i + j] = line[j];
    }
    for (; i < row_count; i++) out[i] = som_scale_value(&column, raw[i]);
  }
}

typedef struct {
  const som_table *table;
  double *out;
} load_job;

static void load_column(void *argument, size_t column, int worker) {
  (void)worker;
  const load_job *job = argument;
  som_table table = *job->table;
  table.columns += column;
  table.column_count = 1;
  som_load_rows(&table, 0, table.row_count, job->out + column * (size_t)table.row_count, 0);
}

/* Scattered rows share the address translations of a column, so they are loaded by columns. */
void som_load_table(const som_context *context, const som_table *table, double *out) {
  if (table->sparse.start) {
    som_load_rows(table, 0, table->row_count, out, (size_t)table->row_count);
    return;
  }
  load_job job = {table, out};
  const double cycles = (table->index ? 10.0 : 3.0) * table->row_count * table->column_count;
  som_parallel_for(context, som_choose_worker_count(context, cycles), (size_t)table->column_count,
                   load_column, &job);
}

/* Uses the interquartile mean of each column in a few evenly spaced rows, by insertion sort. */
void som_estimate_center(const som_context *context, const som_table *table, double *center) {
  const int sample_size = som_min(table->row_count, CENTER_SAMPLE_SIZE);
  double *values =
      som_allocate(context, (size_t)table->column_count, CENTER_SAMPLE_SIZE * sizeof *values);
  for (int i = 0; i < sample_size; i++) {
    som_load_row(table, (int)((i + 0.5) / sample_size * table->row_count), values + i,
                 CENTER_SAMPLE_SIZE);
  }
  for (int k = 0; k < table->column_count; k++, values += CENTER_SAMPLE_SIZE) {
    int valid_count = 0;
    for (int i = 0; i < sample_size; i++) {
      const double value = values[i];
      if (!(fabs(value) <= SOM_MAX_VALUE)) continue;
      int j = valid_count++;
      for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
      values[j] = value;
    }
    const int lower = valid_count / 4, upper = valid_count - lower;
    double sum = 0;
    for (int i = lower; i < upper; i++) sum += values[i];
    center[k] = valid_count > 0 ? sum / (upper - lower) : 0;
  }
}
