/* The routines of every kernel that write and multiply float32 matrices; kernels/kernel.h has
 * their contracts. Requires kernels/float-vector-body.h and kernels/online-update-body.h. The
 * including file first defines:
 *
 *   narrow_to_floats(low, high)  two vectors of doubles as floats; with one lane, only `low` */

/* HALVES is the number of double vectors per float vector. A band is a group of adjacent
 * columns. */
enum {
  HALVES = LANES / DOUBLE_LANES,
  PRODUCT_TILE_ROWS = 4,
  PRODUCT_TILE_VECTORS = 3,
  MAX_BAND_SIZE = 6
};

TARGET SOM_INLINE void store_halves(double *destination, doubles low, doubles high) {
  store(destination, low);
  store(destination + LANES - DOUBLE_LANES, high);
}

/* Returns `value` in the lanes where a > b, and 0 in the others. */
TARGET SOM_INLINE floats select_if_greater(floats a, floats b, floats value) {
#if DOUBLE_LANES == 1
  return a > b ? value : 0;
#else
  return (floats)((ints)(a > b) & (ints)value);
#endif
}

/* The conversion of one vector of points to float32, with the updates to apply to them first. */
typedef struct {
  double *values;
  size_t stride;
  const double *rows;    /* [SOM_BLOCK_STEPS][column_count] */
  const double *weights; /* [SOM_BLOCK_STEPS][LANES] */
  uint32_t pending_steps;
  floats squared_norms;
} vector_conversion;

/* Applies the pending steps, in order, to the band `w`, which starts at column k. */
TARGET SOM_INLINE void apply_pending_steps(const vector_conversion *self, size_t column_count,
                                           size_t k, const size_t band_size, doubles *w) {
  for (uint32_t steps = self->pending_steps; steps != 0; steps &= steps - 1) {
    const size_t step = (size_t)som_count_trailing_zeros(steps);
    const double *row = self->rows + step * column_count + k,
                 *weight = self->weights + step * LANES;
    SOM_UNROLL
    for (size_t i = 0; i < band_size * HALVES; i++) {
      w[i] = interpolate(w[i], load(weight + i % HALVES * DOUBLE_LANES), row[i / HALVES]);
    }
  }
}

/* Converts as many whole bands as fit from column k on, and returns the next column. A band
 * stays in registers through all its pending steps and its conversion. */
TARGET SOM_INLINE size_t convert_bands(vector_conversion *self, const som_float_matrix *matrix,
                                       int v, size_t k, const size_t band_size,
                                       const bool updating) {
  for (; k + band_size <= (size_t)matrix->column_count; k += band_size) {
    doubles w[MAX_BAND_SIZE * HALVES];
    double *column = self->values + k * self->stride;
    const double *source = column;
    SOM_UNROLL
    for (size_t i = 0; i < band_size; i++, source += self->stride) {
      w[i * HALVES] = load(source);
      w[i * HALVES + HALVES - 1] = load(source + LANES - DOUBLE_LANES);
    }
    if (updating) apply_pending_steps(self, (size_t)matrix->column_count, k, band_size, w);
    float *out = matrix->values + k * matrix->stride + (size_t)v * LANES;
    SOM_UNROLL
    for (size_t i = 0; i < band_size; i++, column += self->stride, out += matrix->stride) {
      const doubles low = w[i * HALVES], high = w[i * HALVES + HALVES - 1];
      const double origin = matrix->origin[k + i];
      if (updating) store_halves(column, low, high);
      const floats value = narrow_to_floats(low - origin, high - origin);
      store_floats(out, 0, value);
      self->squared_norms += value * value;
    }
  }
  return k;
}

TARGET SOM_INLINE void convert_vector(vector_conversion self, const som_float_matrix *matrix, int v,
                                      const bool updating) {
  self.squared_norms = broadcast_float(0);
  size_t next_column = convert_bands(&self, matrix, v, 0, MAX_BAND_SIZE, updating);
  next_column = convert_bands(&self, matrix, v, next_column, 4, updating);
  next_column = convert_bands(&self, matrix, v, next_column, 2, updating);
  convert_bands(&self, matrix, v, next_column, 1, updating);
  store_floats(matrix->squared_norms, v, self.squared_norms);
}

/* Resets the lanes past the last point, and returns the points' maximum squared norm. */
TARGET SOM_INLINE float finalize_matrix(const som_float_matrix *matrix) {
  const int last_vector = (matrix->count - 1) / LANES;
  const floats last_lane_count = broadcast_float((float)(matrix->count - last_vector * LANES));
  float_vector lane_indexes;
  for (int lane = 0; lane < LANES; lane++) lane_indexes.lane[lane] = (float)lane;
  for (size_t k = 0; matrix->count % LANES != 0 && k < (size_t)matrix->column_count; k++) {
    float *column = matrix->values + k * matrix->stride;
    store_floats(
        column, last_vector,
        select_if_greater(last_lane_count, lane_indexes.values, load_floats(column, last_vector)));
  }
  floats maxima = select_if_greater(last_lane_count, lane_indexes.values,
                                    load_floats(matrix->squared_norms, last_vector));
  store_floats(matrix->squared_norms, last_vector,
               maxima + select_if_greater(lane_indexes.values + 1, last_lane_count,
                                          broadcast_float(FLT_MAX / 4)));
  for (int v = 0; v < last_vector; v++)
    maxima = max_floats(maxima, load_floats(matrix->squared_norms, v));
  return horizontal_max(maxima);
}

TARGET static void convert_to_float(const som_codebook *points, som_float_matrix *out) {
  out->count = points->unit_count;
  const som_float_matrix matrix = *out;
  vector_conversion self = {points->values, .stride = points->stride};
  for (int v = 0; v * LANES < matrix.count; v++, self.values += LANES) {
    convert_vector(self, &matrix, v, false);
  }
  out->max_squared_norm = finalize_matrix(&matrix);
}

TARGET static void flush_updates(som_update_block *block, const double *rows,
                                 const som_codebook *codes) {
  const som_float_matrix matrix = block->codes;
  vector_conversion self = {codes->values, codes->stride, rows, .weights = block->weights};
  for (int v = 0; v * LANES < matrix.count; v++, self.values += LANES) {
    self.pending_steps = block->pending_steps[v];
    block->pending_steps[v] = 0;
    if (self.pending_steps != 0) convert_vector(self, &matrix, v, true);
    self.weights += (size_t)SOM_BLOCK_STEPS * LANES;
  }
  block->codes.max_squared_norm = finalize_matrix(&matrix);
}

TARGET SOM_INLINE void multiply_tile(const float *rows, const som_float_matrix *points, int v,
                                     const int vector_count, float *out) {
  const size_t stride = points->stride;
  floats sums[PRODUCT_TILE_ROWS * PRODUCT_TILE_VECTORS];
  SOM_UNROLL
  for (int i = 0; i < PRODUCT_TILE_ROWS * vector_count; i++) sums[i] = broadcast_float(0);
  const float *column = points->values + (size_t)v * LANES;
  for (int k = 0; k < points->column_count; k++, column += stride, rows += SOM_BLOCK_STEPS) {
    SOM_UNROLL
    for (int i = 0; i < PRODUCT_TILE_ROWS * vector_count; i++) {
      sums[i] += rows[i / vector_count] * load_floats(column, i % vector_count);
    }
  }
  out += (size_t)v * LANES;
  SOM_UNROLL
  for (int row = 0; row < PRODUCT_TILE_ROWS; row++, out += stride) {
    SOM_UNROLL
    for (int i = 0; i < vector_count; i++) store_floats(out, i, sums[row * vector_count + i]);
  }
}

TARGET static void multiply_floats(const som_float_matrix *rows, int first_row, int end_row,
                                   const som_float_matrix *points, float *out) {
  const som_float_matrix matrix = *points;
  for (int v = 0, remaining = som_ceil_div(matrix.count, LANES), vector_count; remaining > 0;
       v += vector_count, remaining -= vector_count) {
    /* A tile of one vector is limited by the latency of its sums, so 4 is split as 2 + 2. */
    vector_count = remaining == 4 ? 2 : som_min(remaining, PRODUCT_TILE_VECTORS);
    for (int i = first_row - first_row % PRODUCT_TILE_ROWS; i < end_row; i += PRODUCT_TILE_ROWS) {
      float *products = out + (size_t)i * matrix.stride;
      if (vector_count == 3) multiply_tile(rows->values + i, &matrix, v, 3, products);
      if (vector_count == 2) multiply_tile(rows->values + i, &matrix, v, 2, products);
      if (vector_count == 1) multiply_tile(rows->values + i, &matrix, v, 1, products);
    }
  }
}
