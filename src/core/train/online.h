/* Online training: each step applies w += rate * h * (x - w) in the row's observed columns,
 * where h is the neighborhood weight of the unit with code w. */
#ifndef SOM_ONLINE_H
#define SOM_ONLINE_H

#include "train/schedule.h"
#include "train/weight-generator.h"

/* Step i uses row i of the table. The BMUs of `batch_size` rows are found first, and their
 * updates are then applied in order. Rates are in [0, 1]. */
typedef struct {
  som_neighborhood_kind neighborhood;
  som_schedule radius, rate;
  double completed_steps; /* the schedules' step at row 0 */
  int batch_size;
} som_online_plan;

/* Runs one step per row. Returns false if a code exceeds som_get_value_limit(), which the
 * negative weights of a Mexican hat can cause.
 *
 *   codes  in, out  [unit_count][column_count] */
bool som_train_online(const som_context *context, const som_table *table, const som_grid *grid,
                      const som_online_plan *plan, double *codes);

#endif
