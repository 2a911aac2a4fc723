/* The single-precision bounds of every kernel; kernels/kernel.h has their contracts. Requires
 * kernels/float-matrix-body.h. The including file first defines:
 *
 *   sqrt_floats(v)  the lane-wise square root */

TARGET SOM_INLINE floats mask_floats(floats v, int32_t mask) {
  float_vector out = {v};
  out.pattern &= broadcast_int(mask);
  return out.values;
}

/* |x - w| is 2 max(x, w) - x - w, so a Manhattan distance needs only the sum of the maxima. */
TARGET SOM_INLINE floats add_column(const som_metric_kind kind, floats sum,
                                    const som_float_column *column, int row, floats w) {
  const floats x = broadcast_float(column->values[row]);
  if (kind == SOM_MANHATTAN) return sum + max_floats(x, w);
  if (kind == SOM_CHEBYSHEV) return max_floats(sum, mask_floats(x - w, column->masks[row]));
  return sum + x * w;
}

TARGET SOM_INLINE void sum_columns(const som_metric_kind kind, som_float_layer codes,
                                   const som_float_column *columns, float *out) {
  const float *group = codes.values;
  for (int unit = 0; unit < codes.padded_count; unit += 2 * LANES) {
    floats sums[2 * SOM_SUMMED_ROWS];
    SOM_UNROLL
    for (int i = 0; i < 2 * SOM_SUMMED_ROWS; i++) sums[i] = broadcast_float(0);
    for (int k = 0; k < codes.column_count; k++, group += (size_t)2 * LANES) {
      SOM_UNROLL
      for (int i = 0; i < 2 * SOM_SUMMED_ROWS; i++)
        sums[i] = add_column(kind, sums[i], &columns[k], i / 2, load_floats(group, i % 2));
    }
    SOM_UNROLL
    for (int i = 0; i < 2 * SOM_SUMMED_ROWS; i++)
      store_floats(out + (size_t)(i / 2) * (size_t)codes.padded_count + unit, i % 2, sums[i]);
  }
}

TARGET static void sum_layer(const som_float_layer *codes, const som_float_column *columns,
                             float *out) {
  if (codes->kind == SOM_MANHATTAN) {
    sum_columns(SOM_MANHATTAN, *codes, columns, out);
  } else if (codes->kind == SOM_CHEBYSHEV) {
    sum_columns(SOM_CHEBYSHEV, *codes, columns, out);
  } else {
    sum_columns(SOM_EUCLIDEAN, *codes, columns, out);
  }
}

/* A distance, which is squared if it is Euclidean, and the bound on its error. */
typedef struct {
  floats value, error;
} distance_estimate;

/* `sum` is the result of sum_layer() for vector v. */
TARGET SOM_INLINE distance_estimate estimate_distance(const som_metric_kind kind,
                                                      const bool has_missing,
                                                      const som_layer_query *query,
                                                      const som_float_layer *codes, int v,
                                                      floats sum) {
  const bool is_angular = kind == SOM_COSINE || kind == SOM_CORRELATION;
  floats error = broadcast_float(query->magnitude * query->tolerance);
  error += load_floats(codes->magnitudes, v) * query->tolerance;
  if (kind == SOM_CHEBYSHEV) return (distance_estimate){sum, error};

  floats total = load_floats(codes->totals, v), missing_sum = broadcast_float(0);
  if (is_angular && !has_missing) {
    /* `total` is 0 for a code without a direction, and otherwise 1. */
    return (distance_estimate){1 - sum, (2 + 2 * query->tolerance) - 2 * total};
  }
  const float *group = codes->values + (size_t)(v >> 1) * (size_t)codes->column_count * 2 * LANES;
  for (int i = 0; has_missing && i < query->missing_count; i++) {
    const floats w = load_floats(group, 2 * query->missing_columns[i] + (v & 1));
    if (kind != SOM_MANHATTAN) total -= w * w;
    missing_sum += w;
  }
  if (kind == SOM_MANHATTAN) {
    if (has_missing) total += missing_sum;
    return (distance_estimate){2 * sum - (total + query->total), error};
  }
  if (kind == SOM_EUCLIDEAN) return (distance_estimate){total + query->total - 2 * sum, error};

  if (kind == SOM_TANIMOTO) total += query->total - sum;
  if (kind == SOM_CORRELATION) {
    total -= missing_sum * missing_sum * (1 / (float)(codes->column_count - query->missing_count));
  }
  const floats inverse = 1 / max_floats(total, error);
  if (is_angular) return (distance_estimate){1 - sum * sqrt_floats(inverse), 2 * error * inverse};
  return (distance_estimate){1 - sum * inverse, 2 * error * inverse};
}

TARGET SOM_INLINE void write_bounds(const som_metric_kind kind, const bool has_missing,
                                    const bool is_layered, const som_layer_query *input,
                                    const float *sums, som_score_bounds bounds) {
  const som_layer_query query = *input;
  const som_float_layer codes = *query.codes;
  /* The longest distance gives the lowest score, unless the layer is subtracted. */
  float *of_longest = query.factor < 0 ? bounds.upper : bounds.lower,
        *of_shortest = query.factor < 0 ? bounds.lower : bounds.upper;
  for (int v = 0; v < bounds.padded_count / LANES; v++) {
    const distance_estimate distance =
        estimate_distance(kind, has_missing, &query, &codes, v, load_floats(sums, v));
    floats longest = distance.value + distance.error, shortest = distance.value - distance.error;
    if (!is_layered) {
      store_floats(of_longest, v, -longest);
      store_floats(of_shortest, v, -shortest);
      continue;
    }
    if (kind != SOM_EUCLIDEAN) {
      shortest = max_floats(shortest, broadcast_float(0));
      shortest *= shortest;
      longest *= longest;
    }
    store_floats(of_longest, v, load_floats(of_longest, v) - query.factor * longest);
    store_floats(of_shortest, v, load_floats(of_shortest, v) - query.factor * shortest);
  }
}

TARGET SOM_INLINE void dispatch_bounds(const som_metric_kind kind, const som_layer_query *query,
                                       const float *sums, som_score_bounds bounds) {
  if (query->missing_count > 0) {
    write_bounds(kind, true, query->factor != 0, query, sums, bounds);
  } else if (query->factor != 0) {
    write_bounds(kind, false, true, query, sums, bounds);
  } else {
    write_bounds(kind, false, false, query, sums, bounds);
  }
}

TARGET static void bound_layer(const som_layer_query *query, const float *sums,
                               const som_score_bounds *bounds) {
  const som_metric_kind kind = query->codes->kind;
  if (kind == SOM_EUCLIDEAN) dispatch_bounds(SOM_EUCLIDEAN, query, sums, *bounds);
  if (kind == SOM_MANHATTAN) dispatch_bounds(SOM_MANHATTAN, query, sums, *bounds);
  if (kind == SOM_CHEBYSHEV) dispatch_bounds(SOM_CHEBYSHEV, query, sums, *bounds);
  if (kind == SOM_COSINE) dispatch_bounds(SOM_COSINE, query, sums, *bounds);
  if (kind == SOM_CORRELATION) dispatch_bounds(SOM_CORRELATION, query, sums, *bounds);
  if (kind == SOM_TANIMOTO) dispatch_bounds(SOM_TANIMOTO, query, sums, *bounds);
}

/* Returns a score that at least k units reach: the k-th highest of the maximum lower bounds of
 * disjoint sets of units. Each lane of each of `maxima` is one set. */
TARGET SOM_INLINE float find_score_threshold(const float *lower, int vector_count, int k) {
  if (k == 1) {
    floats even = load_floats(lower, 0), odd = load_floats(lower, 1);
    for (int v = 2; v < vector_count; v += 2) {
      even = max_floats(even, load_floats(lower, v));
      odd = max_floats(odd, load_floats(lower, v + 1));
    }
    return horizontal_max(max_floats(even, odd));
  }
  float_vector maxima[2 * SOM_MAX_BOUNDED_K / LANES + 1];
  /* With an odd count, the adjacent units of most grids are in different sets. */
  const int count = som_min(som_ceil_div(2 * k, LANES) | 1, vector_count);
  for (int i = 0; i < count; i++) {
    floats maximum = load_floats(lower, i);
    for (int v = i + count; v < vector_count; v += count)
      maximum = max_floats(maximum, load_floats(lower, v));
    maxima[i].values = maximum;
  }
  floats threshold = broadcast_float(FLT_MAX);
  for (int i = 0; i < count; i++) {
    floats ranks = broadcast_float(1);
    for (int set = 0; set < count * LANES; set++) {
      const floats other = broadcast_float(maxima[set / LANES].lane[set % LANES]);
      ranks += select_if_greater(other, maxima[i].values, broadcast_float(1));
    }
    const floats penalty =
        select_if_greater(ranks, broadcast_float((float)k), broadcast_float(FLT_MAX / 2));
    threshold = min_floats(threshold, maxima[i].values + penalty);
  }
  return -horizontal_max(-threshold);
}

TARGET static int select_units(const som_score_bounds *bounds, int k, float margin, int *out) {
  const int vector_count = bounds->padded_count / LANES;
  const float *upper = bounds->upper;
  const float threshold = find_score_threshold(bounds->lower, vector_count, k) - margin;
  int count = 0;
  for (int v = 0; v < vector_count; v += 2) {
    const floats maximum = max_floats(load_floats(upper, v), load_floats(upper, v + 1));
    if (mask_at_least(maximum, threshold) == 0) continue;
    unsigned mask = mask_at_least(load_floats(upper, v), threshold) |
                    mask_at_least(load_floats(upper, v + 1), threshold) << LANES;
    for (; mask != 0; mask &= mask - 1) out[count++] = v * LANES + som_count_trailing_zeros(mask);
  }
  return count;
}
