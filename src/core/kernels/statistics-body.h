/* The moments of a column, for every kernel. Requires kernels/column-major-body.h. Value i is added
 * to accumulator i % SOM_MOMENT_LANES whatever the vector width, so all kernels give the same bits.
 */

enum { MOMENT_VECTORS = SOM_MOMENT_LANES / DOUBLE_LANES };

TARGET SOM_INLINE double sum_lanes(const vector *vectors) {
  double sum = 0;
  for (int lane = 0; lane < SOM_MOMENT_LANES; lane++)
    sum += vectors[lane / DOUBLE_LANES].lane[lane % DOUBLE_LANES];
  return sum;
}

TARGET SOM_INLINE som_moments compute_range_and_mean(const som_column_chunk *chunk,
                                                     const bool weighted) {
  vector minima[MOMENT_VECTORS], maxima[MOMENT_VECTORS], sums[MOMENT_VECTORS],
      weights[MOMENT_VECTORS];
  SOM_UNROLL
  for (int v = 0; v < MOMENT_VECTORS; v++) {
    sums[v].values = weights[v].values = zero_doubles();
    minima[v].values = zero_doubles() + INFINITY;
    maxima[v].values = zero_doubles() - INFINITY;
  }
  for (size_t i = 0; i < (size_t)chunk->count; i += SOM_MOMENT_LANES) {
    SOM_PREFETCH(chunk->upcoming + i / 2);
    SOM_UNROLL
    for (size_t v = 0; v < MOMENT_VECTORS; v++) {
      doubles x = load(chunk->values + i + v * DOUBLE_LANES);
      minima[v].values = min_doubles(minima[v].values, x);
      maxima[v].values = max_doubles(maxima[v].values, x);
      if (weighted) {
        const doubles weight = load(chunk->weights + i + v * DOUBLE_LANES);
        weights[v].values += weight;
        x *= weight;
      }
      sums[v].values += x;
    }
  }
  som_moments out = {weighted ? sum_lanes(weights) : chunk->count, INFINITY, -INFINITY, 0, 0};
  for (int lane = 0; lane < SOM_MOMENT_LANES; lane++) {
    const double low = minima[lane / DOUBLE_LANES].lane[lane % DOUBLE_LANES],
                 high = maxima[lane / DOUBLE_LANES].lane[lane % DOUBLE_LANES];
    out.min = low < out.min ? low : out.min;
    out.max = high > out.max ? high : out.max;
  }
  out.mean = sum_lanes(sums) / out.weight;
  return out;
}

/* Deviations are divided by the range, so that their squares stay in range. */
TARGET SOM_INLINE som_moments compute_moments_with(const som_column_chunk *chunk,
                                                   const bool weighted) {
  som_moments out = compute_range_and_mean(chunk, weighted);
  if (isnan(out.mean) || !(out.max > out.min)) return out;
  const double range = fmax(out.max - out.min, DBL_MIN), inverse_range = 1 / range;
  vector squares[MOMENT_VECTORS];
  SOM_UNROLL
  for (int v = 0; v < MOMENT_VECTORS; v++) squares[v].values = zero_doubles();
  for (size_t i = 0; i < (size_t)chunk->count; i += SOM_MOMENT_LANES) {
    SOM_PREFETCH(chunk->upcoming + ((size_t)chunk->count + i) / 2);
    SOM_UNROLL
    for (size_t v = 0; v < MOMENT_VECTORS; v++) {
      const size_t first = i + v * DOUBLE_LANES;
      const doubles deviation = (load(chunk->values + first) - out.mean) * inverse_range;
      doubles square = deviation * deviation;
      if (weighted) square *= load(chunk->weights + first);
      squares[v].values += square;
    }
  }
  out.std_deviation = range * sqrt(sum_lanes(squares) / out.weight);
  return out;
}

TARGET SOM_UNFUSED static som_moments compute_moments(const som_column_chunk *input) {
  const som_column_chunk chunk = *input;
  return chunk.weights ? compute_moments_with(&chunk, true) : compute_moments_with(&chunk, false);
}
