#include "grid/adjacency.h"

som_adjacency som_new_adjacency(const som_context *context, const som_grid *grid) {
  const int slot_count = grid->hex ? 6 : grid->diagonal ? 8 : 2 * grid->axis_count;
  int *units = som_allocate(context, (size_t)grid->unit_count * (size_t)slot_count, sizeof *units);
  for (int unit = 0; unit < grid->unit_count; unit++) {
    int neighbors[SOM_MAX_NEIGHBORS], *out = units + (size_t)unit * (size_t)slot_count;
    const int count = som_list_neighbors(grid, unit, neighbors);
    for (int slot = 0; slot < slot_count; slot++) out[slot] = slot < count ? neighbors[slot] : -1;
  }
  return (som_adjacency){slot_count, units};
}

typedef struct {
  som_adjacency adjacency;
  unsigned unit_count;
  const int *bmus, *second_bmus;
  int error_counts[SOM_MAX_THREADS];
} error_job;

static void count_range_errors(void *argument, int first_row, int end_row, int worker) {
  error_job *job = argument;
  const int slot_count = job->adjacency.slot_count;
  int error_count = 0;
  for (int i = first_row; i < end_row; i++) {
    const unsigned bmu = (unsigned)job->bmus[i] - 1, second = (unsigned)job->second_bmus[i] - 1;
    if (bmu >= job->unit_count || second >= job->unit_count) continue;
    const int *neighbors = job->adjacency.units + (size_t)bmu * (size_t)slot_count;
    int match_count = 0;
    for (int slot = 0; slot < slot_count; slot++) match_count += neighbors[slot] == (int)second;
    error_count += match_count == 0;
  }
  job->error_counts[worker] += error_count;
}

int som_count_topographic_errors(const som_context *context, const som_grid *grid, const int *bmus,
                                 const int *second_bmus, int row_count) {
  error_job job = {
      som_new_adjacency(context, grid), (unsigned)grid->unit_count, bmus, second_bmus, {0}};
  som_parallel_ranges(context, row_count, 10, count_range_errors, &job);
  int error_count = 0;
  for (int worker = 0; worker < SOM_MAX_THREADS; worker++) error_count += job.error_counts[worker];
  return error_count;
}
