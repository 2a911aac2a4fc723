#include "distance/euclidean.h"

#include <math.h>

enum { PAIRS_PER_PASS = 4, PREFETCH_ROWS = 32 };

/* A constant 0 would make GCC compile the comparison in add_square() to a branch. */
static const volatile double OPAQUE_ZERO = 0;

/* The comparison skips missing values, and also keeps compilers from fusing the product into the
 * sum. */
SOM_INLINE double add_square(double sum, double difference, double zero) {
  const double square = difference * difference;
  return sum + (square > zero ? square : zero);
}

/* Each pair has its own sum, so processing several at once changes no result. */
SOM_INLINE void sum_squares(som_distance_pair *pairs, const int pair_count, int column_count,
                            size_t row_stride, const double factor) {
  const double zero = OPAQUE_ZERO;
  double sums[PAIRS_PER_PASS] = {0};
  for (int k = 0; k < column_count; k++) {
    SOM_UNROLL
    for (int j = 0; j < pair_count; j++) {
      const double difference = pairs[j].row[(size_t)k * row_stride] - pairs[j].code[k];
      sums[j] = add_square(sums[j], difference * factor, zero);
    }
  }
  for (int j = 0; j < pair_count; j++) pairs[j].distance.value = sums[j];
}

void som_compute_euclidean(som_distance_pair *pairs, int pair_count, int column_count,
                           size_t row_stride) {
  int i = 0;
  for (; i + PAIRS_PER_PASS <= pair_count; i += PAIRS_PER_PASS)
    sum_squares(pairs + i, PAIRS_PER_PASS, column_count, row_stride, 1);
  for (; i < pair_count; i++) sum_squares(pairs + i, 1, column_count, row_stride, 1);
  for (i = 0; i < pair_count; i++) {
    const int magnitude = som_classify_magnitude(pairs[i].distance.value);
    pairs[i].distance.magnitude = magnitude;
    if (magnitude != 0)
      sum_squares(pairs + i, 1, column_count, row_stride, som_get_rescale_factor(magnitude));
  }
}

SOM_UNFUSED static void sum_squares_in_place(const som_table *table, const som_row_pair *pairs,
                                             double *out) {
  const double zero = OPAQUE_ZERO;
  const size_t upcoming_row = (size_t)som_min(pairs->row, table->row_count - 1 - PREFETCH_ROWS);
  double sums[PAIRS_PER_PASS] = {0};
  for (size_t k = 0; k < (size_t)table->column_count; k++) {
    const som_column *column = &table->columns[k];
    SOM_PREFETCH(column->doubles + (upcoming_row + PREFETCH_ROWS));
    SOM_UNROLL
    for (int j = 0; j < PAIRS_PER_PASS; j++) {
      const double value = som_scale_value(column, column->doubles[pairs[j].row]);
      sums[j] = add_square(sums[j], value - pairs[j].code[k], zero);
    }
  }
  for (int j = 0; j < PAIRS_PER_PASS; j++) out[j] = sums[j];
}

void som_compute_euclidean_in_place(const som_table *table, const som_row_pair *pairs,
                                    int pair_count, double *scratch, som_distance *out) {
  for (int first = 0; first < pair_count; first += PAIRS_PER_PASS) {
    som_row_pair pass[PAIRS_PER_PASS];
    double sums[PAIRS_PER_PASS];
    for (int j = 0; j < PAIRS_PER_PASS; j++) pass[j] = pairs[som_min(first + j, pair_count - 1)];
    sum_squares_in_place(table, pass, sums);
    for (int j = 0; j < som_min(PAIRS_PER_PASS, pair_count - first); j++) {
      som_distance_pair pair = {scratch, pass[j].code, {sums[j], 0}};
      if (som_classify_magnitude(sums[j]) != 0) {
        som_load_row(table, pass[j].row, scratch, 1);
        som_compute_euclidean(&pair, 1, table->column_count, 1);
      }
      out[first + j] = pair.distance;
    }
  }
}

double som_finalize_euclidean(som_distance distance, double observed_fraction) {
  return sqrt(distance.value / observed_fraction) * som_get_rescale_factor(-distance.magnitude);
}
