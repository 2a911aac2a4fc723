/* The geometry of the grid: positions, distances and adjacency.
 *
 * Cells are indexed from 0, with the first axis varying fastest. A line is a sequence of cells
 * along the first axis. On a hexagonal grid, every other line is shifted by half a step along it.
 * Each unit occupies one cell, which has the same index unless the map has grown. */
#ifndef SOM_GRID_H
#define SOM_GRID_H

#include "base/context.h"

enum { SOM_MAX_AXES = 20, SOM_MAX_NEIGHBORS = 2 * SOM_MAX_AXES, SOM_MAX_UNITS = 1000000 };

typedef struct {
  int axis_count, cell_count, unit_count;
  int size[SOM_MAX_AXES];
  bool wrap[SOM_MAX_AXES];
  bool hex;
  bool shifts_even_lines;  /* on a hexagonal grid; otherwise the odd lines are shifted */
  bool diagonal;           /* whether rectangular cells that share only a corner are adjacent */
  const int *unit_to_cell; /* [unit_count]; NULL if every unit has the index of its cell */
  const int *cell_to_unit; /* [cell_count], -1 for an empty cell; NULL likewise */
} som_grid;

static inline int som_get_cell(const som_grid *grid, int unit) {
  return grid->unit_to_cell ? grid->unit_to_cell[unit] : unit;
}

static inline int som_get_unit(const som_grid *grid, int cell) {
  return grid->cell_to_unit ? grid->cell_to_unit[cell] : cell;
}

static inline int som_count_lines(const som_grid *grid) { return grid->cell_count / grid->size[0]; }

/* Returns the shift of a line along the first axis: 0 or 0.5. */
static inline double som_get_line_shift(const som_grid *grid, int line) {
  return grid->hex && (line % 2 == 0) == grid->shifts_even_lines ? 0.5 : 0;
}

/* Returns the squared distance between consecutive coordinates of an axis. */
static inline double som_get_squared_spacing(const som_grid *grid, int axis) {
  return grid->hex && axis == 1 ? 0.75 : 1;
}

/* Returns the shortest offset that is equivalent to `steps`; on a wrapped axis its sign may differ.
 */
double som_wrap_offset(const som_grid *grid, int axis, double steps);

/* An inclusive range of integer offsets along an axis. */
typedef struct {
  int from, to;
} som_offset_range;

/* Returns the offsets from `coordinate` that cover each cell within `radius` exactly once. On a
 * wrapped axis they do not depend on `coordinate`, and may cross the edge of the grid. */
som_offset_range som_get_offset_range(const som_grid *grid, int axis, int coordinate,
                                      double radius);

/* A line and its squared distance from another. */
typedef struct {
  int line;
  double squared_distance;
} som_nearby_line;

/* A line and its squared distance from another. */
int som_list_nearby_lines(const som_grid *grid, int line, double radius, som_nearby_line *out);

/* Computes a unit's position, with cell 0 at the origin.
 *
 *   position  out  [axis_count] */
void som_get_position(const som_grid *grid, int unit, double *position);

/* Computes the shortest offset from unit `from` to unit `to`, and returns its squared norm.
 *
 *   offset  out  [axis_count] */
double som_compute_offset(const som_grid *grid, int from, int to, double *offset);

/* Writes the units adjacent to `unit` to `out`, and returns their count. */
int som_list_neighbors(const som_grid *grid, int unit, int out[SOM_MAX_NEIGHBORS]);

#endif
