/* The 16-bit candidate filter of every kernel; search/filter.h derives its bounds, and
 * kernels/kernel.h has the contracts. Requires kernels/filter-missing-body.h. */

TARGET static void pack_rows(const som_quantized_rows *rows, const int *indexes,
                             uint32_t *restrict out) {
  const uint32_t *pairs[LANES];
  for (int lane = 0; lane < LANES; lane++)
    pairs[lane] = som_get_quantized_row(rows, indexes[lane])->pairs;
  const size_t pair_count = (size_t)som_count_pairs(rows->column_count);
  for (size_t p = 0; p < pair_count; p++) {
    SOM_UNROLL
    for (size_t lane = 0; lane < LANES; lane++) out[p * LANES + lane] = pairs[lane][p];
  }
}

/* The register tile: one row per lane against a group's points. Returns the maximum upper bound.
 *
 *   upper  out  [SOM_GROUP_SIZE] */
TARGET SOM_INLINE floats bound_group(const som_panel *panel, int group, const som_queries *queries,
                                     const bool has_missing, const bool has_radius, floats *upper) {
  const size_t pair_count = (size_t)panel->pair_count, first = (size_t)group * SOM_GROUP_SIZE;
  const uint32_t *codes = panel->pairs + first * pair_count;
  const ints *rows = (const ints *)queries->pairs;
  ints sums[SOM_GROUP_SIZE];
  SOM_UNROLL
  for (int j = 0; j < SOM_GROUP_SIZE; j++) sums[j] = load_ints(queries->error);
  for (size_t p = 0; p < pair_count; p++, codes += SOM_GROUP_SIZE) {
    const ints row = rows[p];
    SOM_UNROLL
    for (int j = 0; j < SOM_GROUP_SIZE; j++)
      sums[j] = dot_pairs(sums[j], row, broadcast_int((int32_t)codes[j]));
  }
  const floats row_scale = load_floats(queries->scale, 0),
               radius_factor = load_floats(queries->radius_factor, 0);
  const float *scale = panel->scale + first, *bias = panel->bias + first;
  floats biases[SOM_GROUP_SIZE];
  if (has_missing) compute_observed_biases(panel, first, queries, biases);
  SOM_UNROLL
  for (size_t j = 0; j < SOM_GROUP_SIZE; j++) {
    if (!has_missing) biases[j] = broadcast_float(bias[j]);
    upper[j] = to_floats(sums[j]) * (row_scale * scale[j]) - biases[j];
    if (has_radius) upper[j] += radius_factor * panel->radius[first + j];
  }
  return max_floats(max_floats(max_floats(upper[0], upper[1]), max_floats(upper[2], upper[3])),
                    max_floats(max_floats(upper[4], upper[5]), max_floats(upper[6], upper[7])));
}

/* As bound_group(), but writes the bounds to a slot. */
TARGET SOM_INLINE floats fill_slot(const som_panel *panel, int group, const som_queries *queries,
                                   const bool has_missing, const bool has_radius, float *slot) {
  floats upper[SOM_GROUP_SIZE];
  const floats maximum = bound_group(panel, group, queries, has_missing, has_radius, upper);
  SOM_UNROLL
  for (int j = 0; j < SOM_GROUP_SIZE; j++) store_floats(slot, j, upper[j]);
  store_floats(slot, SOM_GROUP_SIZE, maximum);
  return maximum;
}

/* Returns how far a lower bound is below the upper bound, for a point's scale and bias error. */
TARGET SOM_INLINE floats get_bound_width(const som_queries *queries, float scale,
                                         float bias_error) {
  const floats row_width = load_floats(queries->scale, 0) * to_floats(load_ints(queries->error));
  return row_width * (2 * scale) + bias_error;
}

/* Merges a slot's lower bounds into the k highest, and returns the k-th highest. */
TARGET SOM_INLINE floats merge_top_bounds(const float *slot, floats width, int k,
                                          float *top_bounds) {
  floats lower[SOM_GROUP_SIZE], top = width;
  SOM_UNROLL
  for (int j = 0; j < SOM_GROUP_SIZE; j++) lower[j] = load_floats(slot, j) - width;
  for (int rank = 0; rank < k; rank++) {
    top = load_floats(top_bounds, rank);
    SOM_UNROLL
    for (int j = 0; j < SOM_GROUP_SIZE; j++) {
      const floats displaced = min_floats(top, lower[j]);
      top = max_floats(top, lower[j]);
      lower[j] = displaced;
    }
    store_floats(top_bounds, rank, top);
  }
  return top;
}

/* As merge_top_bounds() for k = 2, with a tournament that takes half of the operations. */
TARGET SOM_INLINE floats merge_top2_bounds(const float *slot, floats width, float *top_bounds) {
  floats first[SOM_GROUP_SIZE / 2], second[SOM_GROUP_SIZE / 2];
  SOM_UNROLL
  for (int j = 0; j < SOM_GROUP_SIZE / 2; j++) {
    first[j] = max_floats(load_floats(slot, 2 * j), load_floats(slot, 2 * j + 1));
    second[j] = min_floats(load_floats(slot, 2 * j), load_floats(slot, 2 * j + 1));
  }
  SOM_UNROLL
  for (int j = 1; j < SOM_GROUP_SIZE / 2; j++) {
    second[0] = max_floats(max_floats(second[0], second[j]), min_floats(first[0], first[j]));
    first[0] = max_floats(first[0], first[j]);
  }
  const floats best = load_floats(top_bounds, 0), lower = first[0] - width;
  const floats next = max_floats(max_floats(load_floats(top_bounds, 1), second[0] - width),
                                 min_floats(best, lower));
  store_floats(top_bounds, 0, max_floats(best, lower));
  store_floats(top_bounds, 1, next);
  return next;
}

/* Returns `threshold`, raised by lower bounds that are `width` below the values in `slot`. */
TARGET SOM_INLINE floats record_bounds(const float *slot, floats width, const som_queries *queries,
                                       const bool is_top1, floats threshold) {
  const floats maximum = load_floats(slot, SOM_GROUP_SIZE),
               margin = load_floats(queries->margin, 0);
  if (is_top1) return max_floats(threshold, maximum - width - margin);
  if (queries->k == 2)
    return max_floats(threshold, merge_top2_bounds(slot, width, queries->top_bounds) - margin);
  if (compare_at_least(maximum, threshold) == 0) return threshold;
  return max_floats(threshold,
                    merge_top_bounds(slot, width, queries->k, queries->top_bounds) - margin);
}

/* Writes a slot's lower bounds and their maximum, each with the point's own width. */
TARGET NOINLINE static void compute_lower_bounds(const som_panel *panel, int group,
                                                 const float *slot, const som_queries *queries,
                                                 floats *lower) {
  lower[SOM_GROUP_SIZE] = lowest_floats();
  for (int j = 0, point = group * SOM_GROUP_SIZE; j < SOM_GROUP_SIZE; j++, point++) {
    lower[j] = load_floats(slot, j) -
               get_bound_width(queries, panel->scale[point], panel->bias_error[point]);
    lower[SOM_GROUP_SIZE] = max_floats(lower[SOM_GROUP_SIZE], lower[j]);
  }
}

/* Returns `threshold`, raised by the lower bounds in a slot of `group`. Its points share the
 * greatest of their widths, unless an outlier among them would make that too wide. */
TARGET SOM_INLINE floats record_slot(const som_panel *panel, int group, const float *slot,
                                     const som_queries *queries, const bool is_top1,
                                     floats threshold) {
  const som_group_limits *limits = &panel->groups[group];
  if (!limits->has_outlier) {
    const floats width = get_bound_width(queries, limits->max_scale, limits->max_bias_error);
    return record_bounds(slot, width, queries, is_top1, threshold);
  }
  floats lower[SOM_GROUP_SIZE + 1];
  compute_lower_bounds(panel, group, slot, queries, lower);
  return record_bounds((const float *)lower, broadcast_float(0), queries, is_top1, threshold);
}

TARGET SOM_INLINE void filter_groups_with(const som_panel *panel, som_group_list groups,
                                          som_queries *queries, const bool has_missing,
                                          const bool is_top1, som_bounds *out) {
  const som_panel points = *panel;
  som_bounds bounds = *out;
  floats threshold = load_floats(queries->threshold, 0);
  for (int i = 0; i < groups.count; i++) {
    const int group = bounds.groups[bounds.count] = groups.indexes[i];
    float *slot = som_get_slot_bounds(&bounds, bounds.count, LANES);
    const floats maximum = fill_slot(&points, group, queries, has_missing, false, slot);
    bounds.count += compare_at_least(maximum, threshold) != 0;
    threshold = record_slot(panel, group, slot, queries, is_top1, threshold);
  }
  store_floats(queries->threshold, 0, threshold);
  out->count = bounds.count;
}

TARGET static void filter_groups(const som_panel *panel, som_group_list groups,
                                 som_queries *queries, som_bounds *out) {
  if (queries->missing_count > 0) {
    filter_groups_with(panel, groups, queries, true, queries->k == 1, out);
  } else if (queries->k == 1) {
    filter_groups_with(panel, groups, queries, false, true, out);
  } else {
    filter_groups_with(panel, groups, queries, false, false, out);
  }
}

TARGET static void bound_panel(const som_panel *panel, const som_queries *queries,
                               som_bounds *out) {
  out->count = panel->group_count;
  for (int group = 0; group < panel->group_count; group++) {
    out->groups[group] = group;
    float *slot = som_get_slot_bounds(out, group, LANES);
    if (queries->missing_count > 0 || queries->biases) {
      fill_slot(panel, group, queries, true, panel->radius != NULL, slot);
    } else {
      fill_slot(panel, group, queries, false, panel->radius != NULL, slot);
    }
  }
}

TARGET static void raise_thresholds(const som_panel *panel, const som_bounds *bounds,
                                    som_queries *queries) {
  floats threshold = load_floats(queries->threshold, 0);
  for (int slot = 0; slot < bounds->count; slot++) {
    threshold = record_slot(panel, bounds->groups[slot], som_get_slot_bounds(bounds, slot, LANES),
                            queries, queries->k == 1, threshold);
  }
  store_floats(queries->threshold, 0, threshold);
}

TARGET static int list_open_points(const som_panel *panel, som_group_list groups,
                                   const som_queries *queries, int *restrict out) {
  const floats threshold = load_floats(queries->threshold, 0);
  int count = 0;
  for (int i = 0; i < groups.count; i++) {
    const int group = groups.indexes[i];
    floats upper[SOM_GROUP_SIZE];
    if (queries->missing_count > 0) {
      bound_group(panel, group, queries, true, true, upper);
    } else {
      bound_group(panel, group, queries, false, true, upper);
    }
    SOM_UNROLL
    for (int j = 0; j < SOM_GROUP_SIZE; j++) {
      out[count] = group * SOM_GROUP_SIZE + j;
      count += compare_at_least(upper[j], threshold) != 0;
    }
  }
  return count;
}

TARGET static int32_t dot_rows(const uint32_t *a, const uint32_t *b, int pair_count) {
  ints sums[2] = {broadcast_int(0), broadcast_int(0)};
  int p = 0;
  for (; p + 2 * LANES <= pair_count; p += 2 * LANES) {
    sums[0] = dot_pairs(sums[0], load_ints(a + p), load_ints(b + p));
    sums[1] = dot_pairs(sums[1], load_ints(a + p + LANES), load_ints(b + p + LANES));
  }
  if (p + LANES <= pair_count) {
    sums[0] = dot_pairs(sums[0], load_ints(a + p), load_ints(b + p));
    p += LANES;
  }
  int32_t lanes[2 * LANES], sum = 0;
  memcpy(lanes, sums, sizeof sums);
  for (int lane = 0; lane < 2 * LANES; lane++) sum += lanes[lane];
  for (; p < pair_count; p++) sum += som_dot_pair(a[p], b[p]);
  return sum;
}
