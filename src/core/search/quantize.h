/* Quantization of rows to 16 bits, with the norm of the rounding error.
 *
 * Each row, minus an origin, is scaled to the norm SOM_QUANTIZED_NORM and rounded. The dot product
 * of two such rows cannot overflow 32 bits, and an outlier reduces no other row's precision. */
#ifndef SOM_QUANTIZE_H
#define SOM_QUANTIZE_H

#include "kernels/quantized-rows.h"

/* Returns the bytes that som_place_quantized_rows() needs for `row_count` rows. */
size_t som_get_quantized_size(int row_count, int column_count);

/* Returns an aligned array of rows within `memory`, which it neither reads nor writes. */
som_quantized_rows som_place_quantized_rows(void *memory, int column_count);

/* One worker's scratch memory for som_quantize_block(). */
typedef struct {
  double *centered;         /* [2 * pair_count][SOM_TILE_ROWS] */
  som_tile_column *columns; /* [column_count] */
} som_tile_buffer;

som_tile_buffer som_new_tile_buffer(const som_context *context, int column_count);

/* Quantizes a block of rows.
 *
 *   block   in, out  its last tile is padded with copies of its first row
 *   origin  in       [column_count]
 *   out     out      from row 0: the block's rows and the padding */
void som_quantize_block(const som_kernel *kernel, const som_tile_buffer *buffer,
                        const som_row_block *block, const double *origin,
                        const som_quantized_rows *out);

/* As som_quantize_block(), but reads a table for which som_is_contiguous() holds without loading
 * it. `row_count` is a multiple of SOM_TILE_ROWS. */
void som_quantize_in_place(const som_kernel *kernel, const som_tile_buffer *buffer,
                           const som_table *table, int first_row, int row_count,
                           const double *origin, const som_quantized_rows *out);

/* Returns a row loop that is sized for quantizing `table`. The caller sets its callbacks. */
som_row_loop som_plan_quantization(const som_table *table);

/* Returns the points quantized around `origin`.
 *
 *   points  in  [point_count][column_count]
 *   origin  in  [column_count] */
som_quantized_rows som_quantize_points(const som_context *context, const double *points,
                                       int point_count, int column_count, const double *origin);

#endif
