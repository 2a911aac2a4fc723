/* Pruning for wide rows: projections onto a few principal components.
 *
 * The dot product of a row and a code differs from that of their projections by at most the product
 * of their residual norms. Only the units that pass this bound are scored on all columns. The bound
 * holds for any orthonormal basis; a better basis only makes it tighter. */
#ifndef SOM_PCA_PROJECTION_H
#define SOM_PCA_PROJECTION_H

#include "kernels/column-major.h"
#include "search/queries.h"

enum { SOM_MAX_COMPONENTS = 64 };

static inline int som_choose_component_count(int column_count) {
  return som_min(column_count, column_count < 512 ? SOM_MAX_COMPONENTS / 2 : SOM_MAX_COMPONENTS);
}

/* Approximates the principal components of a sample of the rows minus `origin`. Returns the
 * fraction of the squared norms of held-out rows that they explain.
 *
 *   origin  in   [column_count]
 *   basis   out  [component_count][column_count]; orthonormal, except that some vectors may be 0 */
double som_find_basis(const som_context *context, const som_table *table, const double *origin,
                      double *basis);

/* A quantized basis. */
typedef struct {
  som_panel basis;
  float error; /* what its rounding adds to a projection, as a fraction of the row's norm */
} som_projector;

/* `basis` comes from som_find_basis(). */
som_projector som_new_projector(const som_context *context, const double *basis, int column_count);

/* One worker's scratch memory. */
typedef struct {
  som_row_block block; /* the projections before quantization */
  som_tile_buffer tile;
  som_queries *queries;
  som_bounds products;
} som_projector_workspace;

som_projector_workspace som_new_projector_workspace(const som_context *context, int block_size,
                                                    int column_count);

/* Projects quantized rows. Both outputs are in multiples of each row's own `scale`.
 *
 *   projections     out  [row_count], padded to whole tiles
 *   residual_norms  out  [row_count]: a bound on the norm of what the projection omits */
void som_project_rows(const som_kernel *kernel, const som_projector *projector,
                      const som_quantized_rows *rows, int row_count,
                      const som_projector_workspace *workspace,
                      const som_quantized_rows *projections, float *residual_norms);

/* Returns a panel of the codes' projections. It has the biases of the filter's panel, and the
 * codes' residual norms as `radius`.
 *
 *   codes  in  [unit_count][column_count]: the filter's points
 *   basis  in  from som_find_basis() */
som_panel som_project_codes(const som_context *context, const som_filter *filter,
                            const double *codes, const double *basis);

#endif
