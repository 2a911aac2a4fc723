/* The quantization routines of every kernel: plain loops over a tile, which compilers vectorize.
 * Requires kernels/column-major-body.h. */

/* A table of many columns has too many streams for the hardware prefetcher. Both passes over a tile
 * prefetch half of the columns this many rows ahead, so that memory is read while they compute. */
enum { PREFETCH_ROWS = 3 * SOM_TILE_ROWS };

TARGET SOM_UNFUSED static void center_tile(const som_tile *tile, const double *restrict origin,
                                           double *restrict centered,
                                           double *restrict squared_norms) {
  const som_tile rows = *tile;
  const size_t first_row = (size_t)rows.first_row,
               upcoming_row = (size_t)som_min(rows.first_row + PREFETCH_ROWS, rows.last_row);
  double sums[SOM_TILE_ROWS] = {0};
  for (size_t k = 0; k < (size_t)rows.column_count; k++) {
    const double *values = rows.columns[k].values + first_row, center = rows.columns[k].center,
                 multiplier = rows.columns[k].multiplier;
    SOM_PREFETCH(rows.columns[k / 2].values + upcoming_row);
    SOM_UNROLL
    for (size_t r = 0; r < SOM_TILE_ROWS; r += DOUBLE_LANES) {
      const doubles scaled = (load(values + r) - center) * multiplier;
      const doubles value = scaled - origin[k];
      store(centered + k * SOM_TILE_ROWS + r, value);
      store(sums + r, load(sums + r) + value * value);
    }
  }
  memcpy(squared_norms, sums, sizeof sums);
}

TARGET static void mask_tile(double *restrict centered, int column_count,
                             double *restrict squared_norms, uint32_t *const *masks) {
  double sums[SOM_TILE_ROWS] = {0};
  for (int first_column = 0; first_column < column_count; first_column += 32) {
    vector words[SOM_TILE_ROWS / DOUBLE_LANES] = {{.lane_bits = {0}}};
    for (int k = first_column; k < som_min(column_count, first_column + 32); k++) {
      const int64_t bit = (int64_t)1 << (k - first_column);
      SOM_UNROLL
      for (size_t r = 0; r < SOM_TILE_ROWS; r += DOUBLE_LANES) {
        double *values = centered + (size_t)k * SOM_TILE_ROWS + r;
        const longs observed = mask_at_most(load(values), INFINITY);
        const doubles value = apply_mask(load(values), observed);
        words[r / DOUBLE_LANES].pattern |= ~observed & bit;
        store(values, value);
        store(sums + r, load(sums + r) + value * value);
      }
    }
    for (size_t r = 0; r < SOM_TILE_ROWS; r++)
      masks[r][first_column / 32] = (uint32_t)words[r / DOUBLE_LANES].lane_bits[r % DOUBLE_LANES];
  }
  memcpy(squared_norms, sums, sizeof sums);
}

TARGET static void quantize_tile(const som_tile *tile, const double *restrict centered,
                                 const double *restrict factors, som_quantized_row *const *out) {
  /* Conversion to int truncates. Adding shift + 0.5 makes every value positive, so that truncation
   * rounds to nearest. */
  const int32_t shift = 1 << 15;
  const float offset = (float)shift + 0.5F;
  const size_t pair_count = (size_t)som_count_pairs(tile->column_count),
               upcoming_row = (size_t)som_min(tile->first_row + PREFETCH_ROWS, tile->last_row);
  const som_tile_column *upcoming = tile->columns + tile->column_count / 2;
  uint32_t *row_pairs[SOM_TILE_ROWS];
  for (size_t r = 0; r < SOM_TILE_ROWS; r++) row_pairs[r] = out[r]->pairs;
  float sums[SOM_TILE_ROWS] = {0};
  for (size_t p = 0; p < pair_count; p++) {
    SOM_PREFETCH(upcoming[p].values + upcoming_row);
    uint32_t pairs[SOM_TILE_ROWS];
    for (size_t r = 0; r < SOM_TILE_ROWS; r++) {
      const float low = (float)(centered[2 * p * SOM_TILE_ROWS + r] * factors[r]);
      const float high = (float)(centered[(2 * p + 1) * SOM_TILE_ROWS + r] * factors[r]);
      const int32_t rounded_low = (int32_t)(low + offset) - shift;
      const int32_t rounded_high = (int32_t)(high + offset) - shift;
      const float low_residual = low - (float)rounded_low,
                  high_residual = high - (float)rounded_high;
      pairs[r] = ((uint32_t)rounded_low & 0xFFFFU) | (uint32_t)rounded_high << 16;
      sums[r] += low_residual * low_residual + high_residual * high_residual;
    }
    SOM_UNROLL
    for (size_t r = 0; r < SOM_TILE_ROWS; r++) row_pairs[r][p] = pairs[r];
  }
  /* The factor covers the rounding of the sums, and the constant that of the values to floats. */
  const float growth = 1 + (float)(pair_count + 4) * 0x1p-23F;
  for (size_t r = 0; r < SOM_TILE_ROWS; r++) out[r]->residual = sqrtf(sums[r] * growth) + 0.002F;
}

TARGET static void dequantize_row(const som_quantized_row *row, const double *restrict origin,
                                  int column_count, double *restrict out) {
  enum { STEP = 8 };
  const double scale = row->scale;
  size_t k = 0;
  for (; k + STEP <= (size_t)column_count; k += STEP) {
    const uint32_t *pairs = row->pairs + k / 2;
    for (size_t p = 0; p < STEP / 2; p++) {
      out[k + 2 * p] = origin[k + 2 * p] + scale * som_get_low_half(pairs[p]);
      out[k + 2 * p + 1] = origin[k + 2 * p + 1] + scale * som_get_high_half(pairs[p]);
    }
  }
  for (; k < (size_t)column_count; k++) {
    const uint32_t pair = row->pairs[k / 2];
    out[k] = origin[k] + scale * (k % 2 == 0 ? som_get_low_half(pair) : som_get_high_half(pair));
  }
}
