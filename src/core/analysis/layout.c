#include "analysis/layout.h"

#include <math.h>

/* Pairs are moved to slightly over the required distance, so that the sweeps terminate. */
#define SEPARATION_TARGET 1.04

/* Moves `unit` to the minimum of the quadratic majorant of its stress. */
static void update_position(const som_unit_graph *graph, int unit, double *positions) {
  const size_t slot_count = (size_t)graph->adjacency.slot_count, first = (size_t)unit * slot_count;
  double *position = positions + 2 * (size_t)unit, x = 0, y = 0, total = 0;
  for (size_t slot = first; slot < first + slot_count; slot++) {
    const int neighbor = graph->adjacency.units[slot];
    const double length = graph->lengths[slot];
    if (neighbor < 0 || !(length > 0)) continue;
    const double *other = positions + 2 * (size_t)neighbor;
    const double dx = position[0] - other[0], dy = position[1] - other[1];
    const double distance = sqrt(dx * dx + dy * dy), weight = 1 / (length * length);
    const double stretch = distance > 0 ? length / distance : 0;
    x += weight * (other[0] + stretch * dx);
    y += weight * (other[1] + stretch * dy);
    total += weight;
  }
  if (!(total > 0 && isfinite(x + y))) return;
  position[0] = x / total;
  position[1] = y / total;
}

void som_reduce_stress(const som_context *context, const som_unit_graph *graph, int sweep_count,
                       double *positions) {
  double pending_cycles = 0;
  for (int sweep = 0; sweep < sweep_count; sweep++) {
    for (int unit = 0; unit < graph->unit_count; unit++) {
      update_position(graph, unit, positions);
      som_check_interrupt(context, &pending_cycles, 30.0 * graph->adjacency.slot_count);
    }
  }
}

/* Returns the distance between the points `a` and `b`, or 1 if that is smaller. With `move`, also
 * moves them apart along the line between them, or horizontally if they coincide. */
static double separate_pair(double *a, double *b, bool move) {
  const double dx = b[0] - a[0], dy = b[1] - a[1], square = dx * dx + dy * dy;
  if (square >= 1) return 1;
  const double distance = sqrt(square), step = move ? (SEPARATION_TARGET - distance) / 2 : 0;
  const double step_x = distance > 0 ? step * dx / distance : step;
  const double step_y = distance > 0 ? step * dy / distance : 0;
  a[0] -= step_x;
  a[1] -= step_y;
  b[0] += step_x;
  b[1] += step_y;
  return distance;
}

void som_separate_units(const som_context *context, int unit_count, int sweep_count,
                        double *positions) {
  double pending_cycles = 0, min_distance = 0;
  /* The last sweep only measures. */
  for (int sweep = 0; sweep <= sweep_count && min_distance < 1; sweep++) {
    min_distance = 1;
    for (size_t a = 0; a < (size_t)unit_count; a++) {
      for (size_t b = 0; b < a; b++) {
        const double distance =
            separate_pair(positions + 2 * a, positions + 2 * b, sweep < sweep_count);
        if (distance < min_distance) min_distance = distance;
      }
      som_check_interrupt(context, &pending_cycles, 4.0 * (double)a);
    }
  }
  for (size_t i = 0; min_distance > 0 && i < 2 * (size_t)unit_count; i++) {
    positions[i] /= min_distance;
  }
}
