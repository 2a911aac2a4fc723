/* The arguments of the routines in kernels/float-matrix-body.h and
 * kernels/blocked-update-body.h. train/blocked-update.h describes the algorithm. */
#ifndef SOM_BLOCKED_UPDATE_TYPES_H
#define SOM_BLOCKED_UPDATE_TYPES_H

#include "kernels/column-major.h"

/* SOM_BLOCK_STEPS is the number of steps per block, a multiple of every kernel's lane count.
 * SOM_PRODUCT_VECTORS is the number of vectors of dot products that are updated together, the
 * most that fit in 16 registers. */
enum { SOM_BLOCK_STEPS = 16, SOM_PRODUCT_VECTORS = 13 };

/* A column-major float32 copy of `count` points (rows or codes), minus `origin`. Lanes past the
 * last point hold zeros and a squared norm so large that they are never the BMU. */
typedef struct {
  const double *origin; /* [column_count] */
  float *values;        /* [column_count][stride] */
  float *squared_norms; /* [stride] */
  size_t stride;
  int count, column_count;
  float max_squared_norm; /* over the `count` points */
} som_float_matrix;

/* The rows of one block. */
typedef struct {
  som_float_matrix matrix;
  float *products; /* [SOM_BLOCK_STEPS][SOM_BLOCK_STEPS]: dot products between the rows */
} som_float_rows;

/* The state of the block in progress. Below, `stride` is codes.stride. */
typedef struct {
  const som_float_rows *rows;
  som_float_matrix codes;
  bool sequential;         /* whether a BMU depends on earlier steps (batch size 1) */
  float *squared_norms;    /* [stride]: of the codes, at the current step */
  float *products;         /* [SOM_BLOCK_STEPS][stride]: each row's dot product with each code */
  float *float_weights;    /* [SOM_BLOCK_STEPS][stride]: the update weights in float32 */
  double *weights;         /* [vector][SOM_BLOCK_STEPS][lane]: the exact update weights */
  uint32_t *pending_steps; /* [vector]: one bit per step not yet applied to the codebook */
} som_update_block;

#endif
