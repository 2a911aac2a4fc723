/* The double-precision routines of every kernel; kernels/kernel.h has their contracts. The
 * including file first defines:
 *
 *   TARGET             the function attribute that enables its instruction set
 *   DOUBLE_LANES       the doubles per vector, as a macro
 *   doubles            the vector type, which supports arithmetic operators
 *   max_doubles(a, b)  the lane-wise maximum
 *   min_doubles(a, b)  the lane-wise minimum; b or NaN where a is NaN
 *   any_nonzero(v)     whether any lane is not 0 */
#include <math.h>
#include <string.h>

#if DOUBLE_LANES == 1
typedef int64_t longs;
SOM_INLINE longs mask_at_most(doubles v, double limit) { return -(longs)(v <= limit); }
#else
typedef int64_t longs __attribute__((vector_size(sizeof(doubles))));
TARGET SOM_INLINE longs mask_at_most(doubles v, double limit) { return (longs)(v <= limit); }
#endif

typedef union {
  doubles values;
  longs pattern;
  double lane[DOUBLE_LANES];
  int64_t lane_bits[DOUBLE_LANES];
} vector;

/* Independent sums that hide the latency of each addition. */
enum { ACCUMULATOR_COUNT = 4 };

TARGET SOM_INLINE doubles zero_doubles(void) { return (vector){.lane = {0}}.values; }

TARGET SOM_INLINE doubles load(const double *source) {
  doubles v;
  memcpy(&v, source, sizeof v);
  return v;
}

TARGET SOM_INLINE void store(double *destination, doubles v) { memcpy(destination, &v, sizeof v); }

/* Returns one row's values in DOUBLE_LANES consecutive columns. */
TARGET SOM_INLINE doubles gather_row(const double *const *columns, size_t row) {
#if DOUBLE_LANES == 1
  return columns[0][row];
#else
  doubles v = {0};
  SOM_UNROLL
  for (int lane = 0; lane < DOUBLE_LANES; lane++) v[lane] = columns[lane][row];
  return v;
#endif
}

TARGET SOM_INLINE doubles apply_mask(doubles v, longs mask) {
  vector out = {v};
  out.pattern &= mask;
  return out.values;
}

TARGET SOM_INLINE doubles abs_doubles(doubles v) {
  vector out = {v};
  out.pattern &= INT64_MAX;
  return out.values;
}

TARGET SOM_INLINE doubles reduce_step(const som_reduction kind, doubles total, double x,
                                      doubles w) {
  if (kind == SOM_MAX_ABSOLUTE) return max_doubles(total, abs_doubles(x - w));
  if (kind == SOM_SUM_ABSOLUTE) return total + abs_doubles(x - w);
  const doubles product = kind == SOM_SUM_SQUARES ? (x - w) * (x - w) : x * w;
  return total + product;
}

TARGET SOM_INLINE void reduce_vectors(const som_reduction kind, const bool has_scale,
                                      const som_entries *row, const som_code_view *codes,
                                      size_t first_unit, const size_t vector_count, double *out) {
  doubles totals[ACCUMULATOR_COUNT];
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++) totals[v] = zero_doubles();
  for (int i = 0; i < row->count; i++) {
    const double *column = codes->values + (size_t)row->columns[i] * codes->stride;
    SOM_UNROLL
    for (size_t v = 0; v < vector_count; v++) {
      const size_t unit = first_unit + v * DOUBLE_LANES;
      doubles w = load(column + unit);
      if (has_scale) w *= load(codes->scale + unit);
      if (has_scale) w -= load(codes->shift + unit);
      totals[v] = reduce_step(kind, totals[v], row->values[i], w);
    }
  }
  SOM_UNROLL
  for (size_t v = 0; v < vector_count; v++) store(out + first_unit + v * DOUBLE_LANES, totals[v]);
}

/* The last vectors overlap the previous ones, so that no load goes past `unit_count`. */
TARGET SOM_INLINE void reduce_units(const som_reduction kind, const bool has_scale,
                                    const som_entries *row, const som_code_view *codes,
                                    double *out) {
  const size_t unit_count = (size_t)codes->unit_count,
               group_size = (size_t)ACCUMULATOR_COUNT * DOUBLE_LANES;
  size_t unit = 0;
  for (; unit_count >= group_size && unit + DOUBLE_LANES < unit_count; unit += group_size) {
    reduce_vectors(kind, has_scale, row, codes,
                   unit + group_size < unit_count ? unit : unit_count - group_size,
                   ACCUMULATOR_COUNT, out);
  }
  for (; unit < unit_count; unit += DOUBLE_LANES) {
    reduce_vectors(kind, has_scale, row, codes,
                   unit + DOUBLE_LANES < unit_count ? unit : unit_count - DOUBLE_LANES, 1, out);
  }
}

TARGET SOM_INLINE void dispatch_reduction(som_reduction kind, const bool has_scale,
                                          const som_entries *row, const som_code_view *codes,
                                          double *out) {
  if (kind == SOM_SUM_SQUARES) reduce_units(SOM_SUM_SQUARES, has_scale, row, codes, out);
  if (kind == SOM_SUM_ABSOLUTE) reduce_units(SOM_SUM_ABSOLUTE, has_scale, row, codes, out);
  if (kind == SOM_MAX_ABSOLUTE) reduce_units(SOM_MAX_ABSOLUTE, has_scale, row, codes, out);
  if (kind == SOM_SUM_PRODUCTS) reduce_units(SOM_SUM_PRODUCTS, has_scale, row, codes, out);
}

TARGET SOM_UNFUSED static void reduce(som_reduction kind, const som_entries *row,
                                      const som_code_view *codes, double *restrict out) {
  if (codes->unit_count < DOUBLE_LANES) {
    som_portable_kernel.reduce(kind, row, codes, out);
  } else if (codes->scale) {
    dispatch_reduction(kind, true, row, codes, out);
  } else {
    dispatch_reduction(kind, false, row, codes, out);
  }
}

TARGET SOM_INLINE void accumulate_batch(const som_row_batch *input, const bool weighted,
                                        const bool has_missing, double *restrict sums) {
  const som_row_batch batch = *input;
  for (size_t i = 0; i < (size_t)batch.row_count; i++) {
    double *unit_sums =
        sums + (ptrdiff_t)batch.units[i] * (has_missing ? 2 : 1) * SOM_BATCH_COLUMNS;
    const double weight = weighted && batch.weights ? batch.weights[i] : 1;
    SOM_UNROLL
    for (int k = 0; k < SOM_BATCH_COLUMNS; k += DOUBLE_LANES) {
      doubles x =
          (gather_row(batch.values + k, i) - load(batch.center + k)) * load(batch.multiplier + k);
      const longs observed = mask_at_most(x, INFINITY);
      if (weighted) x *= weight;
      store(unit_sums + k, load(unit_sums + k) + (has_missing ? apply_mask(x, observed) : x));
      if (!has_missing) continue;
      const doubles observed_weight = apply_mask(zero_doubles() + weight, observed);
      store(unit_sums + SOM_BATCH_COLUMNS + k,
            load(unit_sums + SOM_BATCH_COLUMNS + k) + observed_weight);
    }
  }
}

TARGET SOM_UNFUSED static void accumulate_rows(const som_row_batch *input, double *sums) {
  if (input->has_missing) {
    accumulate_batch(input, true, true, sums);
  } else if (input->weights) {
    accumulate_batch(input, true, false, sums);
  } else {
    accumulate_batch(input, false, false, sums);
  }
}

TARGET static som_code_comparison compare_codes(const double *row, const double *a, const double *b,
                                                int column_count) {
  vector to_a = {.lane = {0}}, to_b = to_a, between = to_a;
  int k = 0;
  for (; k + DOUBLE_LANES <= column_count; k += DOUBLE_LANES) {
    const doubles x = load(row + k), code_a = load(a + k), code_b = load(b + k);
    const longs observed = mask_at_most(x, INFINITY);
    const doubles difference_a = apply_mask(x - code_a, observed),
                  difference_b = apply_mask(x - code_b, observed);
    to_a.values += difference_a * difference_a;
    to_b.values += difference_b * difference_b;
    between.values += (code_a - code_b) * (code_a - code_b);
  }
  som_code_comparison out = {0, 0, 0};
  if (k < column_count)
    out = som_portable_kernel.compare_codes(row + k, a + k, b + k, column_count - k);
  for (int lane = 0; lane < DOUBLE_LANES; lane++) {
    out.to_a += to_a.lane[lane];
    out.to_b += to_b.lane[lane];
    out.between += between.lane[lane];
  }
  return out;
}
