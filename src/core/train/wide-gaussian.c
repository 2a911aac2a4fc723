#include "train/wide-gaussian.h"

#include <math.h>

/* In radii: the weight between two cells comes from the nodes within MARGIN of their midpoint, and
 * is negligible if they are over 2 * (REACH - MARGIN) apart. */
static const double MARGIN = 4.5, REACH = 20.75, NODES_PER_RADIUS = 3;

struct som_wide_gaussian {
  const som_kernel *kernel;
  int line_length;
  size_t record_length;
  double radius;
  int spacing, margin, reach; /* in cells; node j is at position j * spacing - margin */
  int *indexes;               /* [line_length]: 0, 1, 2, ... */
  double *taps;               /* [2 * reach + 1]: the weights at offsets -reach to reach */
  double *node_weights;       /* [line_length] */
  double *nodes;              /* [node count][record_length] */
  double *weighted_sum;       /* [record_length] */
};

bool som_is_wide_gaussian(const som_grid *grid, som_neighborhood neighborhood) {
  return neighborhood.kind == SOM_GAUSSIAN && !grid->wrap[0] &&
         grid->size[0] >= 2 * SOM_WIDE_GAUSSIAN_TAPS &&
         neighborhood.radius >= 3 * NODES_PER_RADIUS && neighborhood.radius <= grid->size[0];
}

static int count_nodes(const som_wide_gaussian *self) {
  return (self->line_length + 2 * self->margin) / self->spacing + 1;
}

som_wide_gaussian *som_new_wide_gaussian(const som_context *context, int line_length, double radius,
                                         size_t record_length) {
  som_wide_gaussian *self = som_allocate(context, 1, sizeof *self);
  const int margin = (int)ceil(MARGIN * radius);
  const int reach = som_min((int)ceil(REACH * radius), line_length + margin);
  *self = (som_wide_gaussian){
      .kernel = context->kernel,
      .line_length = line_length,
      .record_length = record_length,
      .radius = radius,
      .spacing = (int)(radius / NODES_PER_RADIUS),
      .margin = margin,
      .reach = reach,
      .indexes = som_allocate(context, (size_t)line_length, sizeof(int)),
      .taps = som_allocate(context, 2 * (size_t)reach + 1, sizeof(double)),
      .node_weights = som_allocate(context, (size_t)line_length, sizeof(double)),
      .weighted_sum = som_allocate(context, record_length, sizeof(double)),
  };
  self->nodes = som_allocate(context, (size_t)count_nodes(self), record_length * sizeof(double));
  for (int i = 0; i < line_length; i++) self->indexes[i] = i;
  return self;
}

static void fill_taps(const som_wide_gaussian *self, double shift, double factor) {
  for (int offset = -self->reach; offset <= self->reach; offset++) {
    const double ratio = (offset + shift) / self->radius;
    self->taps[offset + self->reach] = factor * exp(-ratio * ratio);
  }
}

/* Returns the nodes within reach of the cells from `first_cell` to `last_cell`. */
static som_offset_range find_nodes(const som_wide_gaussian *self, int first_cell, int last_cell) {
  return (som_offset_range){
      som_ceil_div(som_max(0, first_cell + self->margin - self->reach), self->spacing),
      som_min(count_nodes(self) - 1, (last_cell + self->margin + self->reach) / self->spacing)};
}

/* Sums `count` records from index `first` on, with `weights`. */
static void sum_records(const som_wide_gaussian *self, const double *records, int first, int count,
                        const double *weights, double *out) {
  const som_entries taps = {count, self->indexes + first, weights};
  const som_code_view view = {records, self->record_length, .unit_count = (int)self->record_length};
  self->kernel->reduce(SOM_SUM_PRODUCTS, &taps, &view, out);
}

void som_add_wide_gaussian(const som_wide_gaussian *self, const double *line, double shift,
                           int first_cell, int end_cell, double *totals) {
  const double *center_tap = self->taps + self->reach;
  const som_offset_range needed = find_nodes(self, first_cell, end_cell - 1);
  fill_taps(self, shift, 1);
  for (int node = needed.from; node <= needed.to; node++) {
    const int position = node * self->spacing - self->margin;
    const int first = som_max(0, position - self->reach),
              last = som_min(self->line_length - 1, position + self->reach);
    sum_records(self, line, first, last - first + 1, center_tap + (first - position),
                self->nodes + (size_t)node * self->record_length);
  }

  /* The factor makes a cell's weight for itself 1. */
  fill_taps(self, 0, self->spacing / (self->radius * sqrt(acos(0))));
  for (int cell = first_cell; cell < end_cell; cell++, totals += self->record_length) {
    const som_offset_range nodes = find_nodes(self, cell, cell);
    for (int node = nodes.from; node <= nodes.to; node++)
      self->node_weights[node] = center_tap[node * self->spacing - self->margin - cell];
    sum_records(self, self->nodes, nodes.from, nodes.to - nodes.from + 1,
                self->node_weights + nodes.from, self->weighted_sum);
    for (size_t k = 0; k < self->record_length; k++) totals[k] += self->weighted_sum[k];
  }
}
