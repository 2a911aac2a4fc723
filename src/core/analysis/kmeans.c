#include "analysis/kmeans.h"

#include <math.h>
#include <string.h>

enum { MAX_SWEEPS = 50 };

/* A start ends when a sweep lowers the sum of squares by at most this fraction. */
static const double TOLERANCE = 1e-4;

typedef struct {
  const som_context *context;
  const som_weighted_points *points;
  int cluster_count;
  int *clusters;           /* [point_count] */
  double *seed_distances;  /* [point_count]: squared, to the nearest seed; -1 for a seed */
  int *sizes;              /* [cluster_count]: the number of points */
  double *cluster_weights; /* [cluster_count] */
  double *centers;         /* [cluster_count][column_count] */
  uint64_t random_state;
  double pending_cycles;
} kmeans_state;

/* Returns a number in [0, 1) from a linear congruential generator with Knuth's MMIX constants. */
static double draw_uniform(kmeans_state *state) {
  state->random_state = state->random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  return ldexp((double)(state->random_state >> 11), -53);
}

static const double *get_point(const kmeans_state *state, int point) {
  return state->points->points + (size_t)point * (size_t)state->points->column_count;
}

static double *get_center(const kmeans_state *state, int cluster) {
  return state->centers + (size_t)cluster * (size_t)state->points->column_count;
}

static double compute_squared_distance(kmeans_state *state, int point, const double *center) {
  const int column_count = state->points->column_count;
  const double *values = get_point(state, point);
  double total = 0;
  for (int k = 0; k < column_count; k++) total += (values[k] - center[k]) * (values[k] - center[k]);
  som_check_interrupt(state->context, &state->pending_cycles, 10 + 4.0 * column_count);
  return total;
}

/* Draws a point that is not yet a seed, in proportion to its weight times its seed distance. */
static int draw_seed(kmeans_state *state) {
  const som_weighted_points *points = state->points;
  double total = 0;
  for (int i = 0; i < points->point_count; i++)
    total += points->weights[i] * fmax(state->seed_distances[i], 0);
  double remaining = total * draw_uniform(state);
  int seed = 0;
  for (int i = 0; i < points->point_count && !(remaining < 0); i++) {
    if (state->seed_distances[i] < 0) continue;
    seed = i;
    remaining -= points->weights[i] * state->seed_distances[i];
  }
  return seed;
}

/* Adds a point to a cluster if `sign` is 1, and removes it if `sign` is -1. */
static void update_cluster(kmeans_state *state, int cluster, int point, int sign) {
  const double weight = sign * state->points->weights[point], *values = get_point(state, point);
  double *center = get_center(state, cluster);
  state->sizes[cluster] += sign;
  state->cluster_weights[cluster] += weight;
  const double fraction = weight / state->cluster_weights[cluster];
  for (int k = 0; k < state->points->column_count; k++)
    center[k] += fraction * (values[k] - center[k]);
}

static void initialize_clusters(kmeans_state *state) {
  const int point_count = state->points->point_count;
  for (int i = 0; i < point_count; i++) state->seed_distances[i] = 1;
  for (int cluster = 0; cluster < state->cluster_count; cluster++) {
    const int seed = draw_seed(state);
    for (int i = 0; i < point_count; i++) {
      const double distance =
          i == seed ? -1 : compute_squared_distance(state, i, get_point(state, seed));
      if (cluster > 0 && !(distance < state->seed_distances[i])) continue;
      state->seed_distances[i] = distance;
      state->clusters[i] = cluster;
    }
    state->sizes[cluster] = 0;
    state->cluster_weights[cluster] = 0;
    memset(get_center(state, cluster), 0, (size_t)state->points->column_count * sizeof(double));
  }
  for (int i = 0; i < point_count; i++) update_cluster(state, state->clusters[i], i, 1);
}

/* Moves a point to the cluster that lowers the sum of squares most, and returns the decrease. */
static double move_point(kmeans_state *state, int point) {
  const int source = state->clusters[point];
  const double weight = state->points->weights[point], *totals = state->cluster_weights;
  if (state->sizes[source] == 1 || totals[source] <= weight) return 0;
  const double removal_gain = compute_squared_distance(state, point, get_center(state, source)) *
                              totals[source] / (totals[source] - weight);
  int target = source;
  double min_cost = removal_gain;
  for (int cluster = 0; cluster < state->cluster_count; cluster++) {
    if (cluster == source) continue;
    const double cost = compute_squared_distance(state, point, get_center(state, cluster)) *
                        totals[cluster] / (totals[cluster] + weight);
    if (cost < min_cost) {
      min_cost = cost;
      target = cluster;
    }
  }
  if (target == source) return 0;
  update_cluster(state, source, point, -1);
  update_cluster(state, target, point, 1);
  state->clusters[point] = target;
  return weight * (removal_gain - min_cost);
}

/* Runs one start, and returns its sum of squares. */
static double run_start(kmeans_state *state) {
  const som_weighted_points *points = state->points;
  initialize_clusters(state);
  double squares = 0;
  for (int i = 0; i < points->point_count; i++) {
    const double *center = get_center(state, state->clusters[i]);
    squares += points->weights[i] * compute_squared_distance(state, i, center);
  }
  for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    double decrease = 0;
    for (int i = 0; i < points->point_count; i++) decrease += move_point(state, i);
    squares -= decrease;
    if (decrease <= TOLERANCE * fabs(squares)) break;
  }
  return squares;
}

void som_run_kmeans(const som_context *context, const som_weighted_points *points,
                    int cluster_count, int start_count, int *clusters) {
  const size_t point_count = (size_t)points->point_count, center_count = (size_t)cluster_count;
  kmeans_state state = {
      .context = context,
      .points = points,
      .cluster_count = cluster_count,
      .clusters = som_allocate(context, point_count, sizeof(int)),
      .seed_distances = som_allocate(context, point_count, sizeof(double)),
      .sizes = som_allocate(context, center_count, sizeof(int)),
      .cluster_weights = som_allocate(context, center_count, sizeof(double)),
      .centers = som_allocate(context, center_count * (size_t)points->column_count, sizeof(double)),
      .random_state = 1,
  };
  double min_squares = 0;
  for (int start = 0; start < start_count; start++) {
    const double squares = run_start(&state);
    if (start > 0 && !(squares < min_squares)) continue;
    min_squares = squares;
    memcpy(clusters, state.clusters, point_count * sizeof *clusters);
  }
}
