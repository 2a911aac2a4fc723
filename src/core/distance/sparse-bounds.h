/* Bounds on a sparse row's distance from each code; distance/sparse-row.h explains the method. */
#ifndef SOM_SPARSE_BOUNDS_H
#define SOM_SPARSE_BOUNDS_H

#include "distance/sparse-row.h"

typedef struct {
  bool usable;              /* as som_set_row() would return; if false, there are no bounds */
  double observed_fraction; /* as in som_evaluator */
  double factor;            /* a bound times this is a bound on the squared distance */
  double tolerance;         /* the relative error of the bounds if no digits cancel */
} som_bounds_info;

/* Fills the workspace's `lower`, `estimate` and `upper` for its current row. A bound may be NaN,
 * which stands for no bound. */
som_bounds_info som_bound_distances(const som_sparse_workspace *workspace,
                                    const som_sparse_codes *codes);

#endif
