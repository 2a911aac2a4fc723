/* The layout of rows that are quantized to 16 bits. search/quantize.h produces them. */
#ifndef SOM_QUANTIZED_ROWS_H
#define SOM_QUANTIZED_ROWS_H

#include "data/row-loop.h"

/* The Euclidean norm of every quantized row, up to rounding. */
enum { SOM_QUANTIZED_NORM = 32000 };

/* The most 32-bit lanes that any kernel has. */
enum { SOM_MAX_LANES = 16 };

/* A column whose scaled value in row i is (values[i] - center) * multiplier. */
typedef struct {
  const double *values;
  double center, multiplier;
} som_tile_column;

/* SOM_TILE_ROWS consecutive rows to quantize. Rows up to `last_row` may be prefetched. */
typedef struct {
  const som_tile_column *columns; /* [column_count] */
  int column_count, first_row, last_row;
} som_tile;

/* row - origin = scale * (integers + rounding residual) */
typedef struct {
  double scale;
  float residual;         /* a bound on the norm of the rounding residual */
  int32_t observed_count; /* non-missing columns; SOM_UNUSABLE if a value exceeds SOM_MAX_VALUE */
  /* The integers, two columns per word and 0 where missing, followed by the missing-value mask. */
  uint32_t pairs[];
} som_quantized_row;

static inline int som_count_pairs(int column_count) { return (column_count + 1) / 2; }
static inline int som_count_mask_words(int column_count) { return (column_count + 31) / 32; }

/* Returns one bit per column, set where the value is missing. The bits are undefined if all columns
 * are observed. */
static inline const uint32_t *som_get_missing_mask(const som_quantized_row *row, int column_count) {
  return row->pairs + som_count_pairs(column_count);
}

/* Returns whether a usable row lacks some of its columns. */
static inline bool som_has_missing_columns(const som_quantized_row *row, int column_count) {
  return row->observed_count > 0 && row->observed_count < column_count;
}

static inline bool som_is_missing(const uint32_t *mask, int column) {
  return mask[column / 32] >> column % 32 & 1;
}

static inline int32_t som_get_low_half(uint32_t pair) { return (int16_t)(pair & 0xFFFFU); }
static inline int32_t som_get_high_half(uint32_t pair) { return (int16_t)(pair >> 16); }

/* Returns the dot product of two pairs of 16-bit integers. */
static inline int32_t som_dot_pair(uint32_t a, uint32_t b) {
  return som_get_low_half(a) * som_get_low_half(b) + som_get_high_half(a) * som_get_high_half(b);
}

/* An array of quantized rows, padded to a multiple of SOM_TILE_ROWS. */
typedef struct {
  char *bytes;
  size_t stride; /* bytes per row */
  int column_count;
} som_quantized_rows;

static inline som_quantized_row *som_get_quantized_row(const som_quantized_rows *rows, int row) {
  return (som_quantized_row *)(rows->bytes + (size_t)row * rows->stride);
}

/* Returns a view whose row 0 is `first_row`. */
static inline som_quantized_rows som_slice_quantized_rows(const som_quantized_rows *rows,
                                                          int first_row) {
  return (som_quantized_rows){(char *)som_get_quantized_row(rows, first_row), rows->stride,
                              rows->column_count};
}

#endif
