/* The candidate filter: a 16-bit test that discards units which provably are not among a row's k
 * nearest.
 *
 * Let x be a row minus the rows' origin, w a code minus the codes' origin, and t the offset from
 * the first origin to the second. The nearer a unit is, the higher its score
 *
 *     x.w - bias,   where bias = t.w + w.w / 2,
 *
 * with all sums over the row's observed columns. Quantization gives x = a (q + e) and w = b (p + f)
 * for integer vectors q and p, so by Cauchy-Schwarz x.w is within
 *
 *     a b (SOM_QUANTIZED_NORM (|e| + |f|) + |e| |f|)
 *
 * of a b q.p. Widened for single-precision rounding, this gives each unit's score a lower and an
 * upper bound. A unit is discarded if its upper bound is below the k-th highest lower bound. In
 * terms of distances, its lower bound is then above the k-th lowest upper bound. */
#ifndef SOM_FILTER_H
#define SOM_FILTER_H

#include "kernels/filter-types.h"
#include "search/quantize.h"

/* Prepares codes for filtering the rows of `table`.
 *
 *   codes       in  [unit_count][column_count]
 *   row_origin  in  [column_count]: the origin around which the rows are quantized */
som_filter som_new_filter(const som_context *context, const som_table *table, const double *codes,
                          int unit_count, const double *row_origin);

/* Returns `count` zeros, aligned for any vector type. */
float *som_new_floats(const som_context *context, size_t count);

/* Returns a panel of the points with zero biases. Their scales are multiplied by `scale_factor`. */
som_panel som_new_panel(const som_context *context, const som_quantized_rows *points,
                        int point_count, double scale_factor);

/* Sets a panel's biases.
 *
 *   points  in  [panel->count][column_count]: the panel's points before quantization */
void som_add_biases(const som_context *context, const som_normalization *normalization,
                    const double *points, som_panel *panel);

/* Returns empty bounds with space for `group_count` slots. */
som_bounds som_new_bounds(const som_context *context, int group_count);

#endif
