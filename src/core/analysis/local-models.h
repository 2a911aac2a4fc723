/* One weighted ridge regression per unit.
 *
 * The terms of a unit's model are 1, followed by a row's differences from the unit's center. There
 * are term_count = feature_count + 1 of them. */
#ifndef SOM_LOCAL_MODELS_H
#define SOM_LOCAL_MODELS_H

#include "data/table.h"
#include "grid/adjacency.h"

/* Rows, and the weight of each in its nearest units. */
typedef struct {
  const som_table *features; /* from som_wrap_matrix() */
  const som_table *centers;  /* the same columns, for each unit */
  som_adjacency nearest;     /* the units of each row */
  const double *weights;     /* [row_count][nearest.slot_count] */
} som_memberships;

/* Sums the normal equations of every unit, adding rows in order.
 *
 *   targets  in   [row_count][target_count]
 *   moments  out  [unit_count][term_count + target_count][term_count]: the lower triangle of the
 *                 matrix, then one right-hand side per target */
void som_sum_local_moments(const som_context *context, const som_memberships *rows,
                           const double *targets, int target_count, double *moments);

typedef struct {
  const double *moments;   /* from som_sum_local_moments() */
  const double *penalties; /* [term_count], positive */
  int term_count, target_count, unit_count;
} som_local_systems;

/* Solves the normal equations with a penalty on the squared differences from a prior.
 *
 *   coefficients  in, out  [unit_count][target_count][term_count]: the prior, then the solution */
void som_solve_local_models(const som_context *context, const som_local_systems *systems,
                            double *coefficients);

/* Computes the weighted sum of the predictions of each row's units.
 *
 *   out  out  [row_count][target_count] */
void som_evaluate_local_models(const som_context *context, const som_memberships *rows,
                               const double *coefficients, int target_count, double *out);

#endif
