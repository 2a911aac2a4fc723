/* The routines that all kernels share. Each part lists the SIMD primitives that it needs, and may
 * use the helpers of the groups above it. */
#include "kernels/column-major-body.h"
#include "kernels/float-vector-body.h"

#include "kernels/filter-missing-body.h"

#include "kernels/filter-body.h"
#include "kernels/filter-select-body.h"
#include "kernels/quantize-body.h"
#include "kernels/statistics-body.h"

#include "kernels/online-update-body.h"

#include "kernels/float-matrix-body.h"
#include "kernels/online-search-body.h"

#include "kernels/blocked-update-body.h"
#include "kernels/bounds-body.h"

#define KERNEL(name)                                                                             \
  {                                                                                              \
    name, LANES, center_tile, mask_tile, quantize_tile, dequantize_row, pack_rows,               \
        flag_missing_columns, compute_row_biases, filter_groups, bound_panel, raise_thresholds,  \
        list_open_points, select_candidates, dot_rows, reduce, accumulate_rows, compute_moments, \
        compare_codes, fill_weights, update_codes, update_masked, find_online_bmu,               \
        convert_to_float, multiply_floats, predict_bmu, defer_update, flush_updates, sum_layer,  \
        bound_layer, select_units                                                                \
  }
