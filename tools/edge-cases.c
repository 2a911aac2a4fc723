#include "edge-cases.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Returns a value in [-1, 1) from a linear congruential generator, identical on every platform. */
static double draw_uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (double)(state >> 11) * 0x1p-52 - 1;
}

static int draw_index(int count) { return (int)((draw_uniform() + 1) / 2 * count); }

static double draw_value(edge_case_kind kind, size_t column) {
  const double value = draw_uniform();
  switch (kind) {
    case SMALL_INTEGERS:
      return round(2 * value);
    case LARGE_OFFSET:
      return value + 1e9;
    case OUTLIERS:
      return draw_index(200) == 0 ? value * 1e30 : value;
    case UNEQUAL_SCALES:
      return column % 3 == 0 ? value * 1e12 : value;
    case HUGE_VALUES:
      return value * 1e200;
    case TINY_VALUES:
      return value * 1e-200;
    default:
      return value;
  }
}

/* Makes each code in the second half a copy of an earlier one, to within `max_jitter`. */
static void duplicate_codes(edge_case *test, double max_jitter) {
  const size_t column_count = (size_t)test->column_count;
  for (int unit = test->unit_count / 2 + 1; unit < test->unit_count; unit++) {
    const double *source = test->codes + (size_t)draw_index(unit) * column_count;
    double *destination = test->codes + (size_t)unit * column_count;
    const double jitter = ldexp(max_jitter, -draw_index(40));
    for (size_t k = 0; k < column_count; k++) destination[k] = source[k] + jitter * draw_uniform();
  }
}

void generate_edge_case(edge_case *test) {
  const edge_case_kind kind = test->kind;
  const size_t column_count = (size_t)test->column_count;
  for (size_t i = 0; i < (size_t)test->unit_count * column_count; i++)
    test->codes[i] = draw_value(kind, i % column_count);
  if (kind == NEAR_TIES || kind == DUPLICATES) duplicate_codes(test, kind == NEAR_TIES ? 1e-3 : 0);
  for (size_t i = 0; i < (size_t)test->row_count * column_count; i++) {
    const double value = draw_value(kind, i % column_count) + (kind == DISTANT_ROWS ? 1e13 : 0);
    test->values[i] = test->has_missing && draw_index(4) == 0 ? NAN : value;
  }
  test->rescale = 1;
  if (kind == HUGE_VALUES) test->rescale = 0x1p-600;
  if (kind == TINY_VALUES) test->rescale = 0x1p600;
}
