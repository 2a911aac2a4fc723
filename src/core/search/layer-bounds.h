/* Converts codes and rows to single precision, so that a kernel can bound an evaluator's keys in
 * any metric.
 *
 * In each layer, the kernel makes one pass over a row x and a code w, and corrects the
 * code's stored total for the row's missing columns:
 *
 *   metric        pass             distance                         magnitude of a vector
 *   Euclidean     P = x.w          x.x + w.w - 2 P  (squared)       its squared norm
 *   Manhattan     sum max(x, w)    twice that - sum x - sum w       its sum of absolute values
 *   Chebyshev     max |x - w|      the same                         its largest absolute value
 *   Tanimoto      P = x.w          1 - P / D,  D = x.x + w.w - P    its squared norm
 *   angular       P = x.w          1 - P / sqrt(D),  D = w.w        1
 *
 * The first three are centered on the mean code. For an angular metric, x and w are unit vectors,
 * centered for correlation, whose D also subtracts (sum w)^2 / observed_count.
 *
 * Let M be the sum of the two magnitudes, and n the layer's column count. Conversion and summation,
 * in any order and fused or not, change each of those sums by at most (3 n + 16) 2^-24 M. The
 * kernel uses E = (n + layer_count + 16) 2^-22 M, whose excess covers the rounding of the bounds
 * and of the evaluator. E bounds the error of the first three distances. The two quotients are at
 * most 1 in absolute value, so their error is at most 2 E / max(D, E).
 *
 * Underflow and flushed values add at most SOM_SCORE_MARGIN to the difference of two scores. */
#ifndef SOM_LAYER_BOUNDS_H
#define SOM_LAYER_BOUNDS_H

#include "data/table.h"
#include "distance/evaluator.h"

#define SOM_SCORE_MARGIN 0x1p-36F

typedef struct {
  const som_float_layer *layers; /* [layer_count] */
  const double *origin;          /* [column_count]: subtracted before the conversion */
} som_float_codes;

/* Returns NULL if a value is outside the range in which the bounds hold.
 *
 *   codes  in  [unit_count][table->column_count] */
const som_float_codes *som_new_float_codes(const som_context *context, const som_table *table,
                                           const double *codes, int unit_count);

/* SOM_SUMMED_ROWS rows in single precision. */
typedef struct {
  som_float_column *columns; /* [column_count] */
  som_layer_query *queries;  /* [SOM_SUMMED_ROWS][layer_count] */
  int *missing_columns;      /* [SOM_SUMMED_ROWS][column_count]: storage for `queries` */
} som_float_tile;

som_float_tile som_new_float_tile(const som_context *context, const som_table *table);

/* Converts the evaluator's current row, which must be usable, to the row `row` of `out`. Returns
 * false if it is outside the range in which the bounds hold. */
bool som_convert_row(const som_evaluator *evaluator, const som_float_codes *codes, int row,
                     const som_float_tile *out);

#endif
