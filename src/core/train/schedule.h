/* The decay of a radius or a learning rate over the training steps. */
#ifndef SOM_SCHEDULE_H
#define SOM_SCHEDULE_H

#include "base/context.h"

/* What is linear in the step: the value's logarithm, the value, or its reciprocal. */
typedef enum { SOM_EXPONENTIAL, SOM_LINEAR, SOM_INVERSE, SOM_DECAY_COUNT } som_decay;

typedef struct {
  som_decay decay;
  double from, to, step_count;
  double decay_step_count; /* the steps from `from` to `to`, after which the value is 0 */
  bool reversed;           /* whether the steps run backward, to start at 0 */
  double start, slope;     /* of the linearized value */
} som_schedule;

/* Returns a schedule of `step_count` steps between the values `from` and `to`. Exponential and
 * inverse decay cannot reach 0: if one end is 0, they decay to `min_value` instead, and a tenth
 * of the steps have the value 0. */
som_schedule som_new_schedule(som_decay decay, double from, double to, double step_count,
                              double min_value);

/* Returns the value at `step`, counted from 0. */
double som_evaluate_schedule(const som_schedule *self, double step);

#endif
