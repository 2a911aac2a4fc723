/* Column-major codebooks, in which each SIMD lane holds one unit, and the other arguments of the
 * double-precision routines in kernels/column-major-body.h. */
#ifndef SOM_COLUMN_MAJOR_H
#define SOM_COLUMN_MAJOR_H

#include <math.h>

#include "base/context.h"

/* The number of units from which every kernel's reduce() runs at full speed. */
enum { SOM_UNIT_GROUP_SIZE = 40 };

/* A subset of a row: `count` column indexes in ascending order, and their values. */
typedef struct {
  int count;
  const int *columns;
  const double *values;
} som_entries;

/* Returns the entries of a row that are not missing.
 *
 *   row      in   [column_count]
 *   columns  out  [column_count]
 *   values   out  [column_count]; may be `row` itself */
static inline som_entries som_collect_observed(const double *row, int column_count, int *columns,
                                               double *values) {
  int count = 0;
  for (int k = 0; k < column_count; k++) {
    const double value = row[k];
    columns[count] = k;
    values[count] = value;
    count += !isnan(value);
  }
  return (som_entries){count, columns, values};
}

/* A read-only view of column-major codes. Unit u has in column k the value
 *
 *     values[k * stride + u] * scale[u] - shift[u].
 *
 * `scale` and `shift` are either both set or both NULL, which stands for 1 and 0. */
typedef struct {
  const double *values;
  size_t stride;
  int unit_count;
  const double *scale, *shift;
} som_code_view;

/* Returns a view of `unit_count` units from `first_unit` on. */
static inline som_code_view som_slice_codes(const som_code_view *codes, int first_unit,
                                            int unit_count) {
  return (som_code_view){codes->values + first_unit, codes->stride, unit_count,
                         codes->scale ? codes->scale + first_unit : NULL,
                         codes->shift ? codes->shift + first_unit : NULL};
}

/* What reduce() computes from a row's entries x and a code's values w. */
typedef enum {
  SOM_SUM_SQUARES,  /* the sum of (x - w)^2 */
  SOM_SUM_ABSOLUTE, /* the sum of |x - w| */
  SOM_MAX_ABSOLUTE, /* the maximum of |x - w| */
  SOM_SUM_PRODUCTS  /* the sum of x w */
} som_reduction;

enum { SOM_BATCH_COLUMNS = 8 };

/* The input of accumulate_rows(): some rows in a group of columns. */
typedef struct {
  const double *values[SOM_BATCH_COLUMNS]; /* each [row_count], unscaled */
  double center[SOM_BATCH_COLUMNS], multiplier[SOM_BATCH_COLUMNS];
  const int *units;      /* [row_count]: each row's BMU, or -1 */
  const double *weights; /* [row_count], or NULL if all are 1 */
  int row_count;
  bool has_missing;
} som_row_batch;

enum { SOM_MOMENT_LANES = 8 };

/* The input of compute_moments(). `count` is a positive multiple of SOM_MOMENT_LANES. */
typedef struct {
  const double *values, *weights; /* each [count]; `weights` is NULL if all are 1 */
  const double *upcoming;         /* [count]: values to prefetch */
  int count;
} som_column_chunk;

/* As the fields of som_statistics. */
typedef struct {
  double weight, min, max, mean, std_deviation;
} som_moments;

/* The squared distances from a row to codes a and b, and between the two codes. */
typedef struct {
  double to_a, to_b, between;
} som_code_comparison;

/* A mutable column-major codebook: unit u has in column k the value values[k * stride + u]. Each
 * column is padded to a multiple of two vectors. */
typedef struct {
  double *values;
  size_t stride;
  int unit_count, column_count;
} som_codebook;

/* Returns the dot product of two arrays. The additions are not in index order. */
static inline double som_dot(const double *a, const double *b, size_t length) {
  double sums[4] = {0};
  size_t k = 0;
  for (; k + 4 <= length; k += 4) {
    SOM_UNROLL
    for (size_t j = 0; j < 4; j++) sums[j] += a[k + j] * b[k + j];
  }
  for (; k < length; k++) sums[0] += a[k] * b[k];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Returns the smallest stride, in elements of `element_size` bytes, that holds `count` elements and
 * is an odd number of cache lines. Columns with that stride map to different cache sets. */
static inline size_t som_pad_stride(size_t count, size_t element_size) {
  return ((count * element_size + 63) / 64 | 1) * 64 / element_size;
}

/* Returns a column-major copy of `codes`, which is [unit_count][column_count]. */
som_codebook som_new_codebook(const som_context *context, const double *codes, int column_count,
                              int unit_count);

static inline som_code_view som_view_codebook(som_codebook codes) {
  return (som_code_view){
      .values = codes.values, .stride = codes.stride, .unit_count = codes.unit_count};
}

/* Returns a view of a new column-major copy of `codes`, which is [unit_count][column_count]. */
static inline som_code_view som_new_code_view(const som_context *context, const double *codes,
                                              int column_count, int unit_count) {
  return som_view_codebook(som_new_codebook(context, codes, column_count, unit_count));
}

#endif
