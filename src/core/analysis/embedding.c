#include "analysis/embedding.h"

#include <math.h>

#include "analysis/edges.h"
#include "data/row-loop.h"
#include "search/search.h"

/* A unit at this distance from a row's first estimate keeps a quarter of its weight. */
#define ROBUST_RADIUS 3.5

typedef struct {
  const som_table *table;
  const double *unit_positions;
  const int *units;        /* [row_count][k], nearest first */
  const double *distances; /* [row_count][k] */
  int k;
  bool has_all_units; /* whether k is the unit count */
  double *positions;
} embedding_job;

/* Rescales the squared `distances` linearly, to 1 for the nearest unit and 0 for the k-th. If that
 * is the last unit of the map, no other can replace it, so its similarity need not be 0.
 *
 *   similarities  out  [k] */
static void compute_similarities(const embedding_job *job, const double *distances,
                                 double *similarities) {
  const bool is_squared = som_is_quadratic(&job->table->metric);
  const int k = job->k;
  const double factor = 1 / distances[k - 1];
  for (int i = 0; i < k; i++) {
    const double ratio = distances[i] * factor;
    similarities[i] = is_squared ? ratio : ratio * ratio;
  }
  const double cutoff = similarities[k - 1] + (job->has_all_units ? similarities[0] : 0);
  const double scale = 1 / (cutoff - similarities[0]);
  /* Equal distances, including all 0, give a scale that is infinite or NaN. */
  const bool is_tie = !(scale > 0 && scale < INFINITY);
  for (int i = 0; i < k; i++) {
    const double similarity = (cutoff - similarities[i]) * scale;
    similarities[i] = is_tie ? 1 : similarity > 0 ? similarity : 0;
  }
}

/* mean  out  [2] */
static void average_positions(const embedding_job *job, const int *units, const double *weights,
                              double *mean) {
  double x = 0, y = 0, total = 0;
  for (int i = 0; i < job->k; i++) {
    const double *position = job->unit_positions + 2 * (size_t)units[i];
    x += weights[i] * position[0];
    y += weights[i] * position[1];
    total += weights[i];
  }
  mean[0] = x / total;
  mean[1] = y / total;
}

/* The first estimate has steep weights, and selects a region where the nearest units lie apart in
 * the layout. The second has flat weights within that region, so rows do not clump at the units. */
static void embed_row(const embedding_job *job, const int *units, const double *distances,
                      double *position) {
  double similarities[SOM_MAX_EMBEDDING_NEIGHBORS] = {0};
  double weights[SOM_MAX_EMBEDDING_NEIGHBORS] = {0};
  compute_similarities(job, distances, similarities);
  for (int i = 0; i < job->k; i++) {
    const double square = similarities[i] * similarities[i];
    weights[i] = square * square;
  }
  average_positions(job, units, weights, position);
  for (int i = 0; i < job->k; i++) {
    const double *unit_position = job->unit_positions + 2 * (size_t)units[i];
    const double dx = unit_position[0] - position[0], dy = unit_position[1] - position[1];
    const double damping = ROBUST_RADIUS * ROBUST_RADIUS + dx * dx + dy * dy;
    weights[i] = sqrt(similarities[i]) / (damping * damping);
  }
  average_positions(job, units, weights, position);
}

static void embed_block(const void *argument, void *workspace, const som_row_block *block) {
  (void)workspace;
  const embedding_job *job = argument;
  for (int row = block->first_row; row < block->first_row + block->row_count; row++) {
    const size_t first = (size_t)row * (size_t)job->k;
    double position[2] = {NAN, NAN};
    if (job->units[first + (size_t)job->k - 1] != SOM_NO_UNIT) {
      embed_row(job, job->units + first, job->distances + first, position);
    }
    job->positions[row] = position[0];
    job->positions[(size_t)job->table->row_count + (size_t)row] = position[1];
  }
}

static void *new_workspace(const som_context *context, const void *job, int block_size) {
  (void)context, (void)job, (void)block_size;
  return NULL;
}

/* Returns the nearest units, [row_count][k]. */
static int *find_nearest_units(const som_context *context, const som_table *table,
                               const som_table *codes, int k) {
  const size_t row_count = (size_t)table->row_count;
  int *ranks[SOM_MAX_EMBEDDING_NEIGHBORS];
  for (int i = 0; i < k; i++) ranks[i] = som_allocate(context, row_count, sizeof(int));
  som_search(context, table, NULL, codes, &(som_search_output){.k = k, .units = ranks});
  int *units = som_allocate(context, row_count * (size_t)k, sizeof *units);
  for (size_t row = 0; row < row_count; row++) {
    for (int i = 0; i < k; i++) units[row * (size_t)k + (size_t)i] = ranks[i][row];
  }
  return units;
}

void som_embed_rows(const som_context *context, const som_table *table, const som_table *codes,
                    const double *unit_positions, int k, double *positions) {
  const som_adjacency nearest = {.units = find_nearest_units(context, table, codes, k),
                                 .slot_count = k};
  double *distances = som_allocate(context, (size_t)table->row_count * (size_t)k, sizeof(double));
  som_compute_edge_lengths(context, &nearest, table, codes->columns[0].doubles, distances);
  const embedding_job job = {
      .table = table,
      .unit_positions = unit_positions,
      .units = nearest.units,
      .distances = distances,
      .k = k,
      .has_all_units = k == codes->row_count,
      .positions = positions,
  };
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(k, table->row_count),
      .cycles_per_row = 40.0 * k,
      .loading = SOM_NO_BUFFER,
      .new_workspace = new_workspace,
      .process_block = embed_block,
  };
  som_run_row_loop(context, &loop, &job);
}
