/* The table of routines that are compiled once per instruction set.
 *
 * Each instruction set has one file that defines a few SIMD primitives and includes
 * kernels/kernel-body.h. som_list_kernels() detects which of them the processor supports. */
#ifndef SOM_KERNEL_H
#define SOM_KERNEL_H

#include "kernels/blocked-update-types.h"
#include "kernels/bounds-types.h"
#include "kernels/filter-types.h"
#include "kernels/online-types.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define SOM_HAS_SSE2
/* GCC on Windows can spill wide vectors to a stack that is not aligned for them (GCC bug 54412).
 * Makevars.win defines this macro if the assembler encodes every vector move as unaligned. */
#if !defined(_WIN32) || defined(SOM_UNALIGNED_VECTOR_MOVES)
#define SOM_HAS_AVX
#endif
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON)
#define SOM_HAS_NEON
#endif

struct som_kernel {
  const char *name;
  int lane_count; /* floats per vector */

  /* Scales a tile's rows, with the same bits as som_load_rows(), and subtracts `origin`.
   *
   *   centered       out  [column_count][SOM_TILE_ROWS]
   *   squared_norms  out  [SOM_TILE_ROWS] */
  void (*center_tile)(const som_tile *tile, const double *origin, double *centered,
                      double *squared_norms);

  /* Replaces the missing values of centered rows by 0, and computes their squared norms again.
   *
   *   masks  out  [SOM_TILE_ROWS]: each row's missing-value mask */
  void (*mask_tile)(double *centered, int column_count, double *squared_norms,
                    uint32_t *const *masks);

  /* Multiplies each centered row by its factor and rounds it to 16-bit integers.
   *
   *   centered  in   [2 * pair_count][SOM_TILE_ROWS]
   *   factors   in   [SOM_TILE_ROWS]
   *   out       out  [SOM_TILE_ROWS]: sets `pairs` and `residual` */
  void (*quantize_tile)(const som_tile *tile, const double *centered, const double *factors,
                        som_quantized_row *const *out);

  /* Writes `origin` plus the row's scaled integers.
   *
   *   out  out  [column_count] */
  void (*dequantize_row)(const som_quantized_row *row, const double *origin, int column_count,
                         double *out);

  /* Copies the integers of one row per lane.
   *
   *   indexes  in   [lane_count]
   *   out      out  [pair_count][lane_count] */
  void (*pack_rows)(const som_quantized_rows *rows, const int *indexes, uint32_t *out);

  /* Sets the queries' `missing_columns`, `missing_flags` and `missing_count` from their `rows`. */
  void (*flag_missing_columns)(const som_quantized_rows *rows, som_queries *queries);

  /* Computes every point's bias without the listed columns.
   *
   *   out  out  [panel->stride], `lane_count` apart */
  void (*compute_row_biases)(const som_panel *panel, const int *columns, int column_count,
                             float *out);

  /* Bounds the scores of some groups, without `radius` or `biases`. The queries must not have
   * recorded any of them before.
   *
   *   queries  in, out  their thresholds rise
   *   out      in, out  gains a slot for each group that may have a candidate */
  void (*filter_groups)(const som_panel *panel, som_group_list groups, som_queries *queries,
                        som_bounds *out);

  /* Bounds the scores of all points. Slot i of `out` is then group i. */
  void (*bound_panel)(const som_panel *panel, const som_queries *queries, som_bounds *out);

  /* Raises the thresholds for the result of bound_panel(), as filter_groups() would. */
  void (*raise_thresholds)(const som_panel *panel, const som_bounds *bounds, som_queries *queries);

  /* Lists the points of some groups whose upper bound, with `radius`, reaches the threshold of any
   * row, and returns their count.
   *
   *   out  out  [groups.count * SOM_GROUP_SIZE] */
  int (*list_open_points)(const som_panel *panel, som_group_list groups, const som_queries *queries,
                          int *out);

  /* Lists the bounds that reach their row's threshold, in up to SOM_SELECTED_SLOTS slots from
   * `first_slot` on, and returns their count.
   *
   *   rows  in   [lane_count]: what to write as the `row` of each lane's candidates
   *   out   out  [SOM_SELECTED_SLOTS * SOM_GROUP_SIZE * lane_count] */
  int (*select_candidates)(const som_bounds *bounds, int first_slot, const som_queries *queries,
                           const int *rows, som_candidate *out);

  /* Returns the exact dot product of two quantized rows. */
  int32_t (*dot_rows)(const uint32_t *a, const uint32_t *b, int pair_count);

  /* Reduces a row's entries, in order, against each code. All kernels give identical bits.
   *
   *   out  out  [codes->unit_count] */
  void (*reduce)(som_reduction kind, const som_entries *row, const som_code_view *codes,
                 double *out);

  /* Adds each row's weighted, scaled values to its unit's sums. All kernels give identical bits.
   *
   *   sums  in, out  SOM_BATCH_COLUMNS sums per unit, followed with `has_missing` by as many sums
   * of the weights of observed values. Rows without a unit go to index -1. */
  void (*accumulate_rows)(const som_row_batch *batch, double *sums);

  /* Summarizes some of a column's values. The mean is NaN if one is missing. All kernels give
   * identical bits. */
  som_moments (*compute_moments)(const som_column_chunk *chunk);

  /* Returns the squared distances among a row and two codes, each [column_count]. Those from the
   * row skip its missing values. The order of additions depends on the kernel. */
  som_code_comparison (*compare_codes)(const double *row, const double *a, const double *b,
                                       int column_count);

  /* Computes the update weights of the grid lines in `spec`.
   *
   *   out  out  [lines][line_length], from line spec->first. Up to SOM_WEIGHT_PADDING elements
   *             on each side are zeroed, as som_update_weights requires. */
  void (*fill_weights)(const som_weight_spec *spec, double *out);

  /* Updates the codes in the columns of `row`: w += weight * (x - w) if `interpolating`, and
   * otherwise w += weight * x. */
  void (*update_codes)(const som_codebook *codes, const som_update_weights *weights,
                       const som_entries *row, bool interpolating);

  /* Applies w += weight * (x - w) to the vectors that overlap the mask's runs.
   *
   *   row  in  [column_count], without missing values */
  void (*update_masked)(const som_codebook *codes, const som_mask *mask, const double *row);

  /* Returns the Euclidean BMU over a row's entries, or -1 if rounding error makes it ambiguous
   * and a som_evaluator must decide.
   *
   *   codes              in, out  updated only if `previous_row` is set
   *   weights            in       the update weights for `previous_row`
   *   previous_row       in       [column_count] or NULL. The codes are first updated toward it,
   *                               in the same pass; neither row may then have missing values.
   *   squared_distances  scratch  [codes->stride] */
  int (*find_online_bmu)(const som_codebook *codes, const som_entries *row,
                         const som_update_weights *weights, const double *previous_row,
                         double *squared_distances);

  /* Converts points to float32.
   *
   *   out  in, out  the caller sets its origin, arrays, stride and column count */
  void (*convert_to_float)(const som_codebook *points, som_float_matrix *out);

  /* Computes the dot products of a block's rows [first_row, end_row) with all points. The range
   * is extended to whole tiles.
   *
   *   out  out  [SOM_BLOCK_STEPS][points->stride] */
  void (*multiply_floats)(const som_float_matrix *rows, int first_row, int end_row,
                          const som_float_matrix *points, float *out);

  /* Returns the unit whose score at `step`, x.w - w.w / 2, exceeds all others by more than
   * `margin`, or -1. In a sequential block, call this and then defer_update() for every step in
   * order. */
  int (*predict_bmu)(const som_update_block *block, int step, float margin);

  /* Records the update of `step` in the block's arrays, without changing the codebook. */
  void (*defer_update)(const som_update_block *block, int step, const som_mask *mask);

  /* Applies the deferred steps, with the same result as update_codes(), and refreshes the
   * block's float32 codes.
   *
   *   rows   in       [SOM_BLOCK_STEPS][column_count]: the block's rows
   *   codes  in, out */
  void (*flush_updates)(som_update_block *block, const double *rows, const som_codebook *codes);

  /* Makes the pass of search/layer-bounds.h over one layer of SOM_SUMMED_ROWS rows and all codes.
   *
   *   columns  in   [codes->column_count]
   *   out      out  [SOM_SUMMED_ROWS][codes->padded_count], vector-aligned */
  void (*sum_layer)(const som_float_layer *codes, const som_float_column *columns, float *out);

  /* Bounds a row's scores from its `sums` in one layer. With several layers, it adds to `bounds`.
   */
  void (*bound_layer)(const som_layer_query *query, const float *sums,
                      const som_score_bounds *bounds);

  /* Lists in ascending order the units whose upper bound is within `margin` of a score that k units
   * reach, and returns their count. `bounds` has at least k units.
   *
   *   out  out  [bounds->padded_count] */
  int (*select_units)(const som_score_bounds *bounds, int k, float margin, int *out);
};

extern const som_kernel som_portable_kernel, som_sse2_kernel, som_avx2_kernel, som_avx512_kernel,
    som_neon_kernel;

enum { SOM_MAX_KERNELS = 4 };

/* Writes the kernels that this processor supports, slowest first, and returns their count. */
int som_list_kernels(const som_kernel *kernels[SOM_MAX_KERNELS]);

#endif
