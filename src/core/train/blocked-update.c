#include "train/blocked-update.h"

#include <float.h>
#include <string.h>

/* For a maximum squared norm in this range, float32 cannot overflow, and the error from
 * underflow is far below the margin. */
static const double MIN_SQUARED_NORM = 1e-20, MAX_SQUARED_NORM = 1e30;

enum { CACHE_LINE_FLOATS = 16 };

struct som_blocked_updater {
  const som_kernel *kernel;
  som_codebook codes;
  double origin_norm; /* the norm of the float32 copies' origin */
  som_update_block block;
  double margin;         /* by which a BMU's score must exceed all others */
  double rounding_error; /* what one rounding adds to the margin */
  bool is_in_range;      /* whether the block's scores are within the range of float32 */
};

static void *allocate_zeroed(const som_context *context, size_t count, size_t size) {
  return memset(som_allocate(context, count, size), 0, count * size);
}

som_blocked_updater *som_new_blocked_updater(const som_context *context, const som_table *table,
                                             som_codebook codes, bool sequential) {
  const size_t column_count = (size_t)codes.column_count,
               lane_count = (size_t)context->kernel->lane_count;
  const size_t vector_count =
      (size_t)som_ceil_div(codes.unit_count, SOM_PRODUCT_VECTORS * context->kernel->lane_count) *
      SOM_PRODUCT_VECTORS;
  const size_t stride = som_pad_stride(vector_count * lane_count, sizeof(float));
  som_blocked_updater *self = som_allocate(context, 1, sizeof *self);
  double *origin = som_allocate(context, column_count, sizeof *origin);
  som_estimate_center(context, table, origin);
  *self = (som_blocked_updater){context->kernel, codes,
                                .origin_norm = sqrt(som_dot(origin, origin, column_count))};
  self->block = (som_update_block){
      .codes = {origin, som_allocate(context, column_count * stride, sizeof(float)),
                allocate_zeroed(context, stride, sizeof(float)), stride,
                .column_count = codes.column_count},
      .sequential = sequential,
      .squared_norms = som_allocate(context, stride, sizeof(float)),
      .products = allocate_zeroed(context, SOM_BLOCK_STEPS * stride, sizeof(float)),
      .float_weights = allocate_zeroed(context, SOM_BLOCK_STEPS * stride, sizeof(float)),
      .weights = som_allocate(context, SOM_BLOCK_STEPS * stride, sizeof(double)),
      .pending_steps = allocate_zeroed(context, vector_count, sizeof(uint32_t)),
  };
  return self;
}

/* Returns the size of a row in som_float_rows: its values, squared norm and dot products. */
static size_t count_floats_per_row(const som_blocked_updater *self) {
  return (size_t)self->codes.column_count + 1 + SOM_BLOCK_STEPS;
}

som_float_rows *som_new_float_rows(const som_context *context, const som_blocked_updater *self,
                                   int row_count) {
  const size_t block_count = (size_t)som_ceil_div(row_count, SOM_BLOCK_STEPS),
               block_floats = SOM_BLOCK_STEPS * count_floats_per_row(self);
  som_float_rows *out = som_allocate(context, block_count, sizeof *out);
  /* One extra block keeps the last block's prefetches within the allocation. */
  float *values = som_allocate(context, (block_count + 1) * block_floats, sizeof *values);
  som_float_matrix matrix = {self->block.codes.origin, .stride = SOM_BLOCK_STEPS,
                             .column_count = self->codes.column_count};
  for (size_t i = 0; i < block_count; i++) {
    matrix.values = values + i * block_floats;
    matrix.squared_norms = matrix.values + SOM_BLOCK_STEPS * (size_t)matrix.column_count;
    out[i] = (som_float_rows){matrix, matrix.squared_norms + SOM_BLOCK_STEPS};
  }
  return out;
}

void som_convert_rows(const som_blocked_updater *self, som_codebook rows, som_float_rows *out) {
  for (int remaining = rows.unit_count; remaining > 0;
       remaining -= SOM_BLOCK_STEPS, rows.values += SOM_BLOCK_STEPS, out++) {
    rows.unit_count = som_min(SOM_BLOCK_STEPS, remaining);
    self->kernel->convert_to_float(&rows, &out->matrix);
    if (!self->block.sequential) continue;
    self->kernel->multiply_floats(&out->matrix, 0, rows.unit_count, &out->matrix, out->products);
  }
}

void som_convert_codes(som_blocked_updater *self) {
  self->kernel->convert_to_float(&self->codes, &self->block.codes);
}

/* A score is x.w - w.w / 2. Steps keep the codes in the convex hull of the rows and the earlier
 * codes, so no dot product exceeds the maximum squared norm S. In units of one rounding, 2^-24
 * S, the errors are at most:
 *
 *   column_count + 2  in a new product or squared norm, and so 1.5 times that in a score;
 *   3                 for computing and comparing scores;
 *   1 + 6 rate        per step in a product, since a step averages the earlier errors; twice
 *                     that in a squared norm.
 *
 * Each step also rounds the double-precision codes, relative to their uncentered norm. The
 * factor 2.5 is 2 because two scores may err in opposite directions, times 1.25 for second-order
 * errors and the error of the exact distance. */
static void init_margin(som_blocked_updater *self) {
  const float row_maximum = self->block.rows->matrix.max_squared_norm,
              code_maximum = self->block.codes.max_squared_norm;
  const double max_squared_norm = row_maximum > code_maximum ? row_maximum : code_maximum;
  const double codebook_error =
      SOM_BLOCK_STEPS * 0x1p-52 * self->origin_norm * sqrt(max_squared_norm);
  self->rounding_error = 2.5 * 0x1p-24 * max_squared_norm;
  self->margin =
      self->rounding_error * (1.5 * (self->codes.column_count + 2) + 3) + 2.5 * codebook_error;
  self->is_in_range = max_squared_norm >= MIN_SQUARED_NORM && max_squared_norm <= MAX_SQUARED_NORM;
}

void som_begin_block(som_blocked_updater *self, const som_float_rows *rows, int first_step,
                     int end_step) {
  som_update_block *block = &self->block;
  block->rows = rows;
  self->kernel->multiply_floats(&rows->matrix, first_step, end_step, &block->codes,
                                block->products);
  memcpy(block->squared_norms, block->codes.squared_norms, block->codes.stride * sizeof(float));
  init_margin(self);
}

int som_predict_bmu(const som_blocked_updater *self, int step) {
  /* Prefetch the next block's rows, which are in the cache of the thread that converted them. */
  const size_t floats_per_row = count_floats_per_row(self);
  const float *next_values =
      self->block.rows->matrix.values + (size_t)(SOM_BLOCK_STEPS + step) * floats_per_row;
  for (size_t i = 0; i < floats_per_row; i += CACHE_LINE_FLOATS) SOM_PREFETCH(next_values + i);
  if (!self->is_in_range) return -1;
  return self->kernel->predict_bmu(&self->block, step, (float)self->margin);
}

void som_defer_update(som_blocked_updater *self, int step, const som_mask *mask, double rate) {
  self->kernel->defer_update(&self->block, step, mask);
  self->margin += self->rounding_error * 2 * (1 + 6 * rate);
}

void som_flush_updates(som_blocked_updater *self, const double *rows) {
  self->kernel->flush_updates(&self->block, rows, &self->codes);
}
