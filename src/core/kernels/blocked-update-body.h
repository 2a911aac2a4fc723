/* predict_bmu() and defer_update() of every kernel; kernels/kernel.h has their contracts.
 * Requires kernels/float-matrix-body.h. */

/* Returns y.w after the update w += weight * (x - w), given `product` = y.w and `target` = y.x.
 * The dot product is linear, so it follows the same rule as w. */
TARGET SOM_INLINE floats update_product(floats product, floats weight, floats target) {
  return product + weight * (target - product);
}

/* Returns w.w after the same update. Both factors change, so this takes three product updates. */
TARGET SOM_INLINE floats update_squared_norm(floats squared_norm, floats weight, floats x_dot_w,
                                             floats x_dot_x) {
  return update_product(update_product(squared_norm, weight, x_dot_w), weight,
                        update_product(x_dot_w, weight, x_dot_x));
}

/* Returns one step's part of a [SOM_BLOCK_STEPS][stride] array. */
TARGET SOM_INLINE float *get_step_values(const som_update_block *block, float *array, int step) {
  return array + (size_t)step * block->codes.stride;
}

/* Applies the steps before `step` to the products of step + 1, and zeroes the float32 weights of
 * `step`. defer_update() then applies `step` itself. */
TARGET SOM_INLINE void prepare_next_step(const som_update_block *block, int step) {
  const float *targets = block->rows->products + (size_t)(step + 1) * SOM_BLOCK_STEPS;
  for (size_t unit = 0; unit < (size_t)block->codes.count;
       unit += (size_t)SOM_PRODUCT_VECTORS * LANES) {
    float *next_products = get_step_values(block, block->products, step + 1) + unit;
    floats products[SOM_PRODUCT_VECTORS];
    SOM_UNROLL
    for (int v = 0; v < SOM_PRODUCT_VECTORS; v++) products[v] = load_floats(next_products, v);
    for (int i = 0; i < step; i++) {
      const float *weights = get_step_values(block, block->float_weights, i) + unit;
      const floats target = broadcast_float(targets[i]);
      SOM_UNROLL
      for (int v = 0; v < SOM_PRODUCT_VECTORS; v++)
        products[v] = update_product(products[v], load_floats(weights, v), target);
    }
    float *weights = get_step_values(block, block->float_weights, step) + unit;
    SOM_UNROLL
    for (int v = 0; v < SOM_PRODUCT_VECTORS; v++) {
      store_floats(next_products, v, products[v]);
      store_floats(weights, v, broadcast_float(0));
    }
  }
}

TARGET static int predict_bmu(const som_update_block *input, int step, float margin) {
  const som_update_block block = *input;
  const float *products = get_step_values(&block, block.products, step);
  floats best = lowest_floats(), second = best, first_unit = broadcast_float(0);
  float_vector best_first_unit = {first_unit};
  for (int v = 0; v * LANES < block.codes.count; v++) {
    const floats score = load_floats(products, v) - 0.5F * load_floats(block.squared_norms, v);
    best_first_unit.values =
        max_floats(best_first_unit.values, select_if_greater(score, best, first_unit));
    second = max_floats(second, min_floats(best, score));
    best = max_floats(best, score);
    first_unit += LANES;
  }
  const float threshold = horizontal_max(best) - margin;
  const unsigned best_lanes = mask_at_least(best, threshold),
                 second_lanes = mask_at_least(second, threshold);
  const int lane = som_count_trailing_zeros(best_lanes | 1U << (LANES - 1)),
            unit = (int)best_first_unit.lane[lane] + lane;
  /* This does not depend on the BMU, so it overlaps the latency of the reduction above. */
  if (block.sequential && step + 1 < SOM_BLOCK_STEPS) prepare_next_step(&block, step);
  return best_lanes == 1U << lane && second_lanes == 0 && unit < block.codes.count ? unit : -1;
}

/* Records a step's weights. With `has_next_step`, also updates the codes' squared norms and the
 * next step's products. */
TARGET SOM_INLINE void record_step(const som_update_block *input, int step, som_mask mask,
                                   const bool has_next_step) {
  const som_update_block block = *input;
  const float *products = get_step_values(&block, block.products, step);
  float *next_products = get_step_values(&block, block.products, step + 1),
        *float_weights = get_step_values(&block, block.float_weights, step);
  const float *row_products =
      has_next_step ? block.rows->products + (size_t)step * SOM_BLOCK_STEPS : NULL;
  const floats row_squared_norm = broadcast_float(has_next_step ? row_products[step] : 0);
  const floats target = broadcast_float(has_next_step ? row_products[step + 1] : 0);
  for (int v = (int)((unsigned)mask.first / LANES); v * LANES < mask.last; v++) {
    const double *mask_weights = mask.weights + (size_t)v * LANES;
    const vector low = {load(mask_weights) * mask.rate},
                 high = {load(mask_weights + LANES - DOUBLE_LANES) * mask.rate};
    const vector combined_bits = {.pattern = low.pattern | high.pattern};
    store_halves(block.weights + ((size_t)v * SOM_BLOCK_STEPS + (size_t)step) * LANES, low.values,
                 high.values);
    block.pending_steps[v] |= (uint32_t)any_nonzero(combined_bits.values) << step;
    if (!has_next_step) continue;
    const floats weight = narrow_to_floats(low.values, high.values);
    store_floats(float_weights, v, weight);
    store_floats(next_products, v, update_product(load_floats(next_products, v), weight, target));
    store_floats(block.squared_norms, v,
                 update_squared_norm(load_floats(block.squared_norms, v), weight,
                                     load_floats(products, v), row_squared_norm));
  }
}

TARGET static void defer_update(const som_update_block *block, int step, const som_mask *mask) {
  if (block->sequential && step + 1 < SOM_BLOCK_STEPS) {
    record_step(block, step, *mask, true);
  } else {
    record_step(block, step, *mask, false);
  }
}
