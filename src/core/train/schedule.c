#include "train/schedule.h"

#include <math.h>

static double linearize_value(som_decay decay, double value) {
  if (decay == SOM_LINEAR) return value;
  return decay == SOM_EXPONENTIAL ? log(value) : 1 / value;
}

som_schedule som_new_schedule(som_decay decay, double from, double to, double step_count,
                              double min_value) {
  som_schedule self = {decay, from, step_count > 1 ? to : from, step_count,
                       .decay_step_count = step_count};
  if (decay != SOM_LINEAR && self.from != self.to && fmin(from, to) == 0) {
    self.reversed = from == 0;
    self.from = fmax(from, to);
    self.to = fmin(self.from, min_value);
    self.decay_step_count = step_count - ceil(step_count / 10);
  }
  if (self.from == self.to || self.decay_step_count <= 1) return self;
  self.start = linearize_value(decay, self.from);
  self.slope = (linearize_value(decay, self.to) - self.start) / (self.decay_step_count - 1);
  return self;
}

double som_evaluate_schedule(const som_schedule *self, double step) {
  if (self->reversed) step = self->step_count - 1 - step;
  if (step >= self->decay_step_count) return 0;
  /* Return the ends exactly: a radius rounded down would exclude the units on a bubble's edge. */
  if (step == 0 || self->from == self->to) return self->from;
  if (step == self->decay_step_count - 1) return self->to;
  const double linearized = self->start + step * self->slope;
  if (self->decay == SOM_LINEAR) return linearized;
  return self->decay == SOM_EXPONENTIAL ? exp(linearized) : 1 / linearized;
}
