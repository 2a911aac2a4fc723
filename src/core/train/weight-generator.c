#include "train/weight-generator.h"

#include <string.h>

enum { RESTART_INTERVAL = 32 };

/* Returns `count` zeros, with SOM_WEIGHT_PADDING more on each side. */
static double *allocate_padded_zeros(const som_context *context, int count) {
  const size_t size = (size_t)count + 2 * (size_t)SOM_WEIGHT_PADDING;
  double *out = som_allocate(context, size, sizeof *out);
  memset(out, 0, size * sizeof *out);
  return out + SOM_WEIGHT_PADDING;
}

static som_axis_table new_axis_table(const som_context *context, const som_grid *grid, int axis,
                                     double shift) {
  const int size = grid->size[axis];
  double *squared_distances = allocate_padded_zeros(context, 2 * size - 1),
         *gaussian = allocate_padded_zeros(context, 2 * size - 1);
  int *gaussian_indexes = som_allocate(context, 2 * (size_t)size, sizeof *gaussian_indexes);
  for (int i = 0; i < 2 * size - 1; i++) {
    const double distance = fabs(som_wrap_offset(grid, axis, i - (size - 1) + shift));
    squared_distances[i] = distance * distance * som_get_squared_spacing(grid, axis);
    gaussian_indexes[i] = (int)(grid->hex && axis == 0 ? 2 * distance : distance);
    gaussian[i] = 1;
  }
  return (som_axis_table){{squared_distances + size - 1, gaussian + size - 1},
                          gaussian_indexes + size - 1};
}

som_weight_generator som_new_weight_generator(const som_context *context, const som_grid *grid) {
  som_weight_generator self = {context->kernel, grid, .radius = -1,
                               .gaussian_size = grid->hex ? 2 * grid->size[0] : 1};
  for (int axis = 0; axis < grid->axis_count; axis++) {
    self.axis_tables[axis] = new_axis_table(context, grid, axis, 0);
    self.gaussian_size = som_max(self.gaussian_size, grid->size[axis]);
  }
  for (int parity = 0; grid->hex && parity < 2; parity++) {
    const double shift = som_get_line_shift(grid, 1 - parity) - som_get_line_shift(grid, parity);
    self.shifted_tables[parity] = new_axis_table(context, grid, 0, shift);
  }
  self.gaussian = allocate_padded_zeros(context, self.gaussian_size);
  self.line_count = som_count_lines(grid);
  self.across = (som_axis_profile){allocate_padded_zeros(context, self.line_count),
                                   allocate_padded_zeros(context, self.line_count)};
  self.weights.values = allocate_padded_zeros(context, grid->unit_count);
  self.cell_weights =
      grid->unit_to_cell ? allocate_padded_zeros(context, grid->cell_count) : self.weights.values;
  return self;
}

/* Tabulates exp(-c k^2) by a recurrence with two multiplications per k. It is restarted from
 * exp() every RESTART_INTERVAL values, which limits the rounding error. */
static void tabulate_gaussian(som_weight_generator *self, double radius) {
  const double spacing = self->grid->hex ? 0.5 : 1;
  const double c = radius > 0.01 ? spacing * spacing / (2 * radius * radius) : 1e3, base = exp(-c);
  const double support_size = (SOM_ONLINE_CUTOFF_RADII * radius + 1) / spacing * 1.2;
  const int count = support_size < self->gaussian_size ? (int)support_size : self->gaussian_size;
  double value = 1, ratio = base;
  for (int k = 0; k < count; k++) {
    if (k > 0 && k % RESTART_INTERVAL == 0) {
      value = exp(-c * k * k);
      ratio = exp(-c * (2 * k + 1));
    }
    self->gaussian[k] = value;
    value *= ratio;
    ratio *= base * base;
  }
  self->radius = radius;
}

/* Returns an axis's profile for a BMU at `position`, with the Gaussian at the current radius. */
static som_axis_profile compute_axis_profile(const som_weight_generator *self,
                                             const som_axis_table *table, int axis, int position,
                                             bool has_gaussian) {
  const som_axis_profile profile = {table->profile.squared_distances - position,
                                    table->profile.gaussian - position};
  if (!has_gaussian) return profile;
  const int *gaussian_indexes = table->gaussian_indexes - position, size = self->grid->size[axis];
  for (int p = 0; p < size; p++) profile.gaussian[p] = self->gaussian[gaussian_indexes[p]];
  /* The squared spacing of hexagonal lines is 3 * 0.5^2, so the tabulated Gaussian is cubed. */
  for (int p = 0; self->grid->hex && axis == 1 && p < size; p++) {
    profile.gaussian[p] *= profile.gaussian[p] * profile.gaussian[p];
  }
  return profile;
}

/* Returns every line's squared distance from `line`, and its Gaussian. With more than two axes,
 * they are accumulated one axis at a time. */
static som_axis_profile compute_line_profile(const som_weight_generator *self, int line,
                                             bool has_gaussian) {
  const som_grid *grid = self->grid;
  if (grid->axis_count == 2)
    return compute_axis_profile(self, &self->axis_tables[1], 1, line, has_gaussian);
  const som_axis_profile combined = self->across;
  combined.squared_distances[0] = 0;
  combined.gaussian[0] = 1;
  for (int axis = 1, combined_count = 1; axis < grid->axis_count;
       combined_count *= grid->size[axis++]) {
    const int size = grid->size[axis];
    const som_axis_profile profile =
        compute_axis_profile(self, &self->axis_tables[axis], axis, line % size, has_gaussian);
    for (int p = size - 1; p >= 0; p--) {
      for (int i = 0; i < combined_count; i++) {
        combined.squared_distances[p * combined_count + i] =
            combined.squared_distances[i] + profile.squared_distances[p];
        combined.gaussian[p * combined_count + i] = combined.gaussian[i] * profile.gaussian[p];
      }
    }
    line /= size;
  }
  return combined;
}

/* Multiplies the output of fill_weights() by the neighborhood's taper. */
static void apply_taper(const som_weight_spec *spec, som_neighborhood neighborhood, double *out) {
  const double inverse_squared_radius = 1 / (neighborhood.radius * neighborhood.radius);
  for (int line = spec->first; line < spec->last; line++, out += spec->line_length) {
    const double across = spec->across.squared_distances[line],
                 *along = spec->along[line % 2].squared_distances;
    for (int x = 0; x < spec->line_length; x++) {
      if (out[x] != 0)
        out[x] *=
            som_compute_taper(neighborhood.kind, (across + along[x]) * inverse_squared_radius);
    }
  }
}

/* Reorders the weights from cells to units, which on a grown map occupy cells in any order. */
static void gather_unit_weights(som_weight_generator *self) {
  som_update_weights *weights = &self->weights;
  for (int unit = 0; unit < self->grid->unit_count; unit++) {
    const int cell = self->grid->unit_to_cell[unit];
    weights->values[unit] =
        cell >= weights->first && cell < weights->last ? self->cell_weights[cell] : 0;
  }
  weights->first = 0;
  weights->last = self->grid->unit_count;
}

void som_generate_weights(som_weight_generator *self, som_neighborhood neighborhood, double rate,
                          int bmu) {
  const som_grid *grid = self->grid;
  const bool has_gaussian = som_has_gaussian(neighborhood.kind);
  if (has_gaussian && neighborhood.radius != self->radius)
    tabulate_gaussian(self, neighborhood.radius);
  const int line_length = grid->size[0], cell = som_get_cell(grid, bmu);
  const int line = cell / line_length, position = cell % line_length, parity = line % 2;
  const double support_radius = som_get_support_radius(neighborhood, SOM_ONLINE_CUTOFF_RADII);
  const som_axis_profile bmu_line =
      compute_axis_profile(self, &self->axis_tables[0], 0, position, has_gaussian);
  const som_axis_profile shifted_line =
      grid->hex
          ? compute_axis_profile(self, &self->shifted_tables[parity], 0, position, has_gaussian)
          : bmu_line;
  som_weight_spec spec = {{parity ? shifted_line : bmu_line, parity ? bmu_line : shifted_line},
                          compute_line_profile(self, line, has_gaussian),
                          line_length,
                          0,
                          self->line_count,
                          support_radius * support_radius,
                          rate};
  if (grid->axis_count == 2 && !grid->wrap[1]) {
    /* 1.155 is the reciprocal of the hexagonal line spacing, sqrt(0.75), rounded up. */
    const int max_line_offset =
        (int)(support_radius < spec.last ? support_radius * (grid->hex ? 1.155 : 1) : spec.last);
    spec.first = som_max(0, line - max_line_offset);
    spec.last = som_min(spec.last, line + max_line_offset + 1);
  } else {
    while (spec.across.squared_distances[spec.first] > spec.max_squared_distance) spec.first++;
    while (spec.across.squared_distances[spec.last - 1] > spec.max_squared_distance) spec.last--;
  }
  double *out = self->cell_weights + (size_t)spec.first * (size_t)line_length;
  self->kernel->fill_weights(&spec, out);
  if (som_has_taper(neighborhood.kind) && spec.max_squared_distance >= 0.5)
    apply_taper(&spec, neighborhood, out);
  self->weights.first = spec.first * line_length;
  self->weights.last = spec.last * line_length;
  if (grid->unit_to_cell) gather_unit_weights(self);
}
