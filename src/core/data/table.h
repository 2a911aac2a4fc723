/* A table: a view of the caller's columns, which are scaled as they are read and never copied.
 *
 * An element is an index into the columns' storage; a row is an index into the selected elements.
 */
#ifndef SOM_TABLE_H
#define SOM_TABLE_H

#include "data/metric.h"
#include "data/transform.h"

/* The limit on the number of groups that rows are aggregated into. */
enum { SOM_MAX_GROUPS = 10000000 };

/* The raw value is the stored value after `transform`, and the scaled value is
 * (raw - center) * multiplier. A missing value is NaN or INT_MIN. */
typedef struct {
  const double *doubles; /* one of the two is NULL; in a sparse table, both */
  const int *integers;
  int level; /* if not 0, the raw value is 1 where the integer equals `level`, and else 0 */
  double center, multiplier;
  som_transform transform; /* SOM_TRANSFORM_NONE in a sparse table */
} som_column;

/* Compressed sparse rows: element e has the entries start[e] to start[e + 1] - 1, in ascending
 * column order, and 0 in all other columns. */
typedef struct {
  const int *start, *columns;
  const double *values;
} som_sparse_matrix;

typedef struct {
  const som_column *columns;
  int column_count, row_count;
  const int *index;         /* [row_count]: row i is element index[i] * stride; may be NULL */
  size_t stride;            /* elements from one row to the next */
  bool complete;            /* true only if no value is missing */
  const double *weights;    /* one per element; NULL if all are 1 */
  som_sparse_matrix sparse; /* all NULL in a dense table */
  som_metric metric;
} som_table;

static inline size_t som_get_element_index(const som_table *table, int row) {
  return (size_t)(table->index ? table->index[row] : row) * table->stride;
}

static inline double som_scale_value(const som_column *column, double raw) {
  return (raw - column->center) * column->multiplier;
}

static inline double som_get_row_weight(const som_table *table, int row) {
  return table->weights ? table->weights[som_get_element_index(table, row)] : 1;
}

/* Returns whether the table is sparse and its zeros remain zeros when scaled. */
bool som_is_sparse(const som_table *table);

/* Returns whether every column's raw values are consecutive doubles in the caller's memory. */
bool som_is_contiguous(const som_table *table);

/* Returns a table with one row per unit. It points into `codes`, [unit_count][column_count]. */
som_table som_wrap_matrix(const som_context *context, const double *codes, int column_count,
                          int unit_count);

/* Returns the unscaled values of a dense column in `row_count` rows from `first_row` on. The result
 * points into the column if they are consecutive doubles, and otherwise to `scratch`.
 *
 *   scratch  out  [row_count] */
const double *som_read_raw_values(const som_table *table, int column, int first_row, int row_count,
                                  double *scratch);

/* Like som_read_raw_values(), for the row weights. Returns NULL if the table has none. */
const double *som_read_row_weights(const som_table *table, int first_row, int row_count,
                                   double *scratch);

/* Loads the scaled values of `row_count` rows.
 *
 *   block  out  column k of row first_row + i is block[k * stride + i] */
void som_load_rows(const som_table *table, int first_row, int row_count, double *block,
                   size_t stride);

/* Loads the scaled values of all rows.
 *
 *   out  out  [column_count][row_count] */
void som_load_table(const som_context *context, const som_table *table, double *out);

/* Loads the scaled values of one row.
 *
 *   out  out  [column_count], `stride` apart */
void som_load_row(const som_table *table, int row, double *out, size_t stride);

/* Estimates the center of the scaled rows, robustly against outliers.
 *
 *   center  out  [column_count] */
void som_estimate_center(const som_context *context, const som_table *table, double *center);

#endif
