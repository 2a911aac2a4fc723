/* The arguments of the filter kernels. The letters a, b, e, f, p, t, w and x are those of the
 * derivation in search/filter.h.
 *
 * Each SIMD lane holds one row, so a kernel needs no reduction across lanes. Arrays with a
 * dimension [lane_count] are aligned for the kernel's vectors. */
#ifndef SOM_FILTER_TYPES_H
#define SOM_FILTER_TYPES_H

#include "kernels/quantized-rows.h"

/* A group is this many consecutive points, which are scored together. */
enum { SOM_GROUP_SIZE = 8 };

/* Far above any real score: after normalization, a code's norm is at most 2^30, and the norms of
 * the origin offset and of a filtered row are at most 2^54. */
#define SOM_HUGE_SCORE 0x1p120F

typedef struct {
  float max_scale, max_bias_error;
  bool has_outlier; /* whether the largest scale is many times the smallest */
} som_group_limits;

/* Quantized points: codes, ball centers or projected codes. The last group is padded with points
 * that are never selected. Unless noted, a float array has one element per point. */
typedef struct {
  int count, group_count, pair_count, column_count;
  uint32_t *pairs;   /* p, as [group][pair of columns][SOM_GROUP_SIZE] */
  float *scale;      /* b */
  float residual;    /* the maximum of |f| */
  float *bias;       /* rounded down */
  float *bias_error; /* the true bias is in [bias, bias + bias_error] */
  float *bias_terms; /* [column_count][stride]: each column's part; NULL if no value is missing */
  size_t stride;     /* the length of `bias`: `count`, padded to a multiple of SOM_MAX_LANES */
  som_group_limits *groups; /* [group_count] */
  float *radius; /* NULL, or an upper bound includes this times the row's `radius_factor` */
} som_panel;

/* Group indexes. */
typedef struct {
  const int *indexes;
  int count;
} som_group_list;

/* The shift and scale that all scores of one search share. */
typedef struct {
  int column_count;
  const double *origin;        /* [column_count]: the codes' origin */
  double scale_factor;         /* a power of two that brings all norms into the range of a float */
  const double *origin_offset; /* [column_count]: t times `scale_factor` */
  double offset_squared_norm;
  float absolute_error; /* of the exact distance, in addition to its relative error */
  bool has_missing;     /* whether rows can have missing values */
} som_normalization;

typedef struct {
  som_normalization normalization;
  som_quantized_rows codes; /* the panel's points, one per row */
  som_panel panel;
} som_filter;

/* The state of one row per lane. It must be allocated by som_allocate(), which aligns the arrays.
 */
typedef struct {
  float scale[SOM_MAX_LANES];         /* a */
  int32_t error[SOM_MAX_LANES];       /* the bound on the error of x.w, in multiples of a b */
  float margin[SOM_MAX_LANES];        /* rounding in the exact distance can reorder such scores */
  float threshold[SOM_MAX_LANES];     /* a point whose upper bound is below this is discarded */
  float radius_factor[SOM_MAX_LANES]; /* see som_panel */
  int rows[SOM_MAX_LANES];            /* indexes within the block of rows */
  uint32_t *pairs;                    /* q, as [pair of columns][lane_count] */
  float *top_bounds;                  /* [k][lane_count]: the highest lower bounds, descending */
  /* A bias excludes a row's missing columns. Either `biases` is set, or the next three fields. */
  const float *biases;  /* NULL, or [points of the panel, in whole groups][lane_count] */
  int *missing_columns; /* [missing_count]: those that any of the rows lacks */
  float *missing_flags; /* [missing_count][lane_count]: 1 if the row lacks that column, else 0 */
  int missing_count;
  int active_count; /* the lanes that hold a usable row; the others find no candidate */
  int k;
} som_queries;

/* The upper bounds of some groups, each in one slot. */
typedef struct {
  int *groups;   /* [count] */
  float *bounds; /* [count][SOM_GROUP_SIZE + 1][lane_count]: of each point, then their maximum */
  int count;
} som_bounds;

static inline float *som_get_slot_bounds(const som_bounds *bounds, int slot, int lane_count) {
  return bounds->bounds + (size_t)slot * (SOM_GROUP_SIZE + 1) * (size_t)lane_count;
}

/* The slots that one call of select_candidates() reads. */
enum { SOM_SELECTED_SLOTS = 32 };

typedef struct {
  int row, point;
  float upper; /* the upper bound on the score */
} som_candidate;

/* Returns the bound on the error of x.w for residual norms `e` and `f`. The constant covers sixteen
 * roundings to single precision of a product below 2^30. */
static inline int32_t som_bound_product_error(float e, float f) {
  return (int32_t)((SOM_QUANTIZED_NORM + 1) * (e + f) + e * f + 1024);
}

#endif
