/* Solves symmetric positive definite systems. Matrices are [size][size], and only their lower
 * triangles are read or written. */
#ifndef SOM_CHOLESKY_H
#define SOM_CHOLESKY_H

#include <math.h>

#include "kernels/column-major.h"

static inline void som_add_multiple(double *target, double multiplier, const double *values,
                                    size_t count) {
  for (size_t i = 0; i < count; i++) target[i] += multiplier * values[i];
}

/* Replaces `matrix` by its Cholesky factor. */
static inline void som_factorize_cholesky(double *matrix, size_t size) {
  for (size_t i = 0; i < size; i++) {
    double *row = matrix + i * size;
    for (size_t j = 0; j < i; j++) {
      row[j] = (row[j] - som_dot(row, matrix + j * size, j)) / matrix[j * size + j];
    }
    row[i] = sqrt(row[i] - som_dot(row, row, i));
  }
}

/* Replaces the right-hand side `values` by the solution. */
static inline void som_solve_cholesky(const double *factor, double *values, size_t size) {
  for (size_t i = 0; i < size; i++) {
    values[i] = (values[i] - som_dot(factor + i * size, values, i)) / factor[i * size + i];
  }
  for (size_t i = size; i-- > 0;) {
    values[i] /= factor[i * size + i];
    som_add_multiple(values, -values[i], factor + i * size, i);
  }
}

#endif
