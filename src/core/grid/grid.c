#include "grid/grid.h"

#include <math.h>

/* The rounding error allowed between distances that are mathematically equal. */
static const double TOLERANCE = 1e-9;

double som_wrap_offset(const som_grid *grid, int axis, double steps) {
  const int size = grid->size[axis];
  if (!grid->wrap[axis] || 2 * fabs(steps) <= size) return steps;
  return steps > 0 ? steps - size : steps + size;
}

som_offset_range som_get_offset_range(const som_grid *grid, int axis, int coordinate,
                                      double radius) {
  const int size = grid->size[axis], max_offset = radius < size ? (int)(radius + TOLERANCE) : size;
  const int max_backward = grid->wrap[axis] ? (size - 1) / 2 : coordinate;
  return (som_offset_range){-som_min(max_offset, max_backward),
                            som_min(max_offset, size - 1 - max_backward)};
}

/* Each axis in turn extends the list with the offsets of the lines that are already in it. */
int som_list_nearby_lines(const som_grid *grid, int line, double radius, som_nearby_line *out) {
  const double squared_radius = radius * radius + TOLERANCE;
  int count = 0, stride = 1;
  out[count++] = (som_nearby_line){line, 0};
  for (int axis = 1; axis < grid->axis_count; axis++) {
    const int size = grid->size[axis], coordinate = line / stride % size, previous_count = count;
    const double squared_spacing = som_get_squared_spacing(grid, axis);
    for (int i = 0; i < previous_count; i++) {
      const double remaining_radius =
          sqrt(fmax(0, squared_radius - out[i].squared_distance) / squared_spacing);
      const som_offset_range range = som_get_offset_range(grid, axis, coordinate, remaining_radius);
      for (int step = range.from; step <= range.to; step++) {
        if (step == 0) continue;
        out[count++] = (som_nearby_line){
            out[i].line + ((coordinate + step + size) % size - coordinate) * stride,
            out[i].squared_distance + squared_spacing * step * step};
      }
    }
    stride *= size;
  }
  return count;
}

/* Computes a unit's position in lattice steps, before the spacing of hexagonal lines is applied. */
static void get_lattice_coordinates(const som_grid *grid, int unit, double *coordinates) {
  int cell = som_get_cell(grid, unit);
  const double shift = som_get_line_shift(grid, cell / grid->size[0]);
  for (int axis = 0; axis < grid->axis_count; axis++) {
    coordinates[axis] = cell % grid->size[axis] + (axis == 0 ? shift : 0);
    cell /= grid->size[axis];
  }
}

void som_get_position(const som_grid *grid, int unit, double *position) {
  get_lattice_coordinates(grid, unit, position);
  for (int axis = 0; axis < grid->axis_count; axis++)
    position[axis] *= sqrt(som_get_squared_spacing(grid, axis));
}

double som_compute_offset(const som_grid *grid, int from, int to, double *offset) {
  double start[SOM_MAX_AXES], end[SOM_MAX_AXES], squared_distance = 0;
  get_lattice_coordinates(grid, from, start);
  get_lattice_coordinates(grid, to, end);
  for (int axis = 0; axis < grid->axis_count; axis++) {
    const double steps = som_wrap_offset(grid, axis, end[axis] - start[axis]);
    offset[axis] = steps * sqrt(som_get_squared_spacing(grid, axis));
    squared_distance += steps * steps * som_get_squared_spacing(grid, axis);
  }
  return squared_distance;
}

int som_list_neighbors(const som_grid *grid, int unit, int out[SOM_MAX_NEIGHBORS]) {
  const int size = grid->size[0], cell = som_get_cell(grid, unit), coordinate = cell % size;
  const som_offset_range range = som_get_offset_range(grid, 0, coordinate, 1);
  som_nearby_line lines[SOM_MAX_NEIGHBORS];
  const int line_count = som_list_nearby_lines(grid, cell / size, 1, lines);
  int count = 0;
  for (int i = 0; i < line_count; i++) {
    for (int step = range.from; step <= range.to; step++) {
      const int other_cell = lines[i].line * size + (coordinate + step + size) % size;
      const int other = som_get_unit(grid, other_cell);
      if (other < 0) continue;
      double offset[SOM_MAX_AXES];
      const bool is_adjacent =
          som_compute_offset(grid, unit, other, offset) <= (grid->diagonal ? 2 : 1);
      if (is_adjacent && other != unit) out[count++] = other;
    }
  }
  return count;
}
