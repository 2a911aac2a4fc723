/* The online update routines of every kernel; kernels/kernel.h has their contracts. Requires
 * kernels/column-major-body.h. */

/* The most vectors that find_online_bmu() processes at a time, and the number of columns that
 * update_masked() updates together. */
enum { MAX_GROUP_VECTORS = 8, MASKED_COLUMNS = 4 };

/* The last vector of a line may overrun into the next line, so lines are written in order. */
TARGET static void fill_weights(const som_weight_spec *input, double *restrict out) {
  const som_weight_spec spec = *input;
  SOM_UNROLL
  for (int v = 1; v <= MAX_GROUP_VECTORS; v++)
    store(out - (ptrdiff_t)v * DOUBLE_LANES, zero_doubles());
  for (int line = spec.first; line < spec.last; line++, out += spec.line_length) {
    const som_axis_profile along = spec.along[line % 2];
    const double limit = spec.max_squared_distance - spec.across.squared_distances[line];
    const double factor = spec.rate * spec.across.gaussian[line];
    for (int x = 0; x < spec.line_length; x += DOUBLE_LANES) {
      const longs in_support = mask_at_most(load(along.squared_distances + x), limit);
      store(out + x, apply_mask(load(along.gaussian + x) * factor, in_support));
    }
  }
  SOM_UNROLL
  for (int v = 0; v < MAX_GROUP_VECTORS; v++)
    store(out + (ptrdiff_t)v * DOUBLE_LANES, zero_doubles());
}

/* Returns w moved toward x. Every update path uses this expression, so that all round
 * identically. */
TARGET SOM_INLINE doubles interpolate(doubles w, doubles weight, double x) {
  return w + weight * (x - w);
}

/* Processes two vectors at a time, which share each column's index and value. */
TARGET SOM_INLINE void update_units(const som_codebook *codes, const som_update_weights *weights,
                                    const som_entries *row, const bool interpolating) {
  const som_entries entries = *row;
  const size_t stride = codes->stride;
  double *const code_values = codes->values;
  const som_update_weights range = *weights;
  for (int unit = range.first - range.first % (2 * DOUBLE_LANES); unit < range.last;
       unit += 2 * DOUBLE_LANES) {
    const doubles weight[2] = {load(range.values + unit), load(range.values + unit + DOUBLE_LANES)};
    if (!any_nonzero(weight[0]) && !any_nonzero(weight[1])) continue;
    for (int i = 0; i < entries.count; i++) {
      double *values = code_values + unit + (size_t)entries.columns[i] * stride;
      const double x = entries.values[i];
      const doubles w[2] = {load(values), load(values + DOUBLE_LANES)};
      SOM_UNROLL
      for (size_t v = 0; v < 2; v++) {
        const doubles interpolated = interpolate(w[v], weight[v], x), added = w[v] + weight[v] * x;
        store(values + v * DOUBLE_LANES, interpolating ? interpolated : added);
      }
    }
  }
}

TARGET static void update_codes(const som_codebook *codes, const som_update_weights *weights,
                                const som_entries *row, bool interpolating) {
  if (interpolating) {
    update_units(codes, weights, row, true);
  } else {
    update_units(codes, weights, row, false);
  }
}

/* Updates the mask's runs in the first `column_count` columns. */
TARGET SOM_INLINE void update_runs(som_codebook codes, som_mask mask, const double *restrict row,
                                   const size_t column_count) {
  size_t unit = 0;
  for (size_t run_start = (size_t)mask.first; run_start < (size_t)mask.last;
       run_start += (size_t)mask.pitch) {
    /* A vector that overlaps two runs is updated once, with the first run. */
    unit = unit > run_start ? unit : run_start - run_start % DOUBLE_LANES;
    for (; unit < run_start + (size_t)mask.length; unit += DOUBLE_LANES) {
      const doubles weight = load(mask.weights + unit) * mask.rate;
      SOM_UNROLL
      for (size_t k = 0; k < column_count; k++) {
        double *values = codes.values + k * codes.stride + unit;
        store(values, interpolate(load(values), weight, row[k]));
      }
    }
  }
}

TARGET static void update_masked(const som_codebook *codes, const som_mask *mask,
                                 const double *row) {
  som_codebook remaining = *codes;
  for (; remaining.column_count >= MASKED_COLUMNS;
       remaining.column_count -= MASKED_COLUMNS, row += MASKED_COLUMNS) {
    update_runs(remaining, *mask, row, MASKED_COLUMNS);
    remaining.values += MASKED_COLUMNS * remaining.stride;
  }
  if (remaining.column_count == 3) update_runs(remaining, *mask, row, 3);
  if (remaining.column_count == 2) update_runs(remaining, *mask, row, 2);
  if (remaining.column_count == 1) update_runs(remaining, *mask, row, 1);
}
