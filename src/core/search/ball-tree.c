#include "search/ball-tree.h"

#include <math.h>
#include <string.h>

#include "kernels/column-major.h"

enum { SAMPLE_SIZE = 16 };

/* Covers the rounding of a radius, and of its products, to single precision. */
static const double RADIUS_MARGIN = 1 + 0x1p-16;

typedef struct {
  double key;
  int unit;
} keyed_unit;

typedef struct {
  const double *codes;
  size_t column_count;
  double *direction;
} split_state;

static const double *get_code(const split_state *state, keyed_unit item) {
  return state->codes + (size_t)item.unit * state->column_count;
}

static double project_code(const split_state *state, const double *code) {
  return som_dot(code, state->direction, state->column_count);
}

/* Approximates the direction of greatest variance in a sample of the units. It starts as the
 * difference between the first and last code. Twice, the sample is split at the mean along it, and
 * it is replaced by the difference between the means of the two sides. */
static void choose_direction(const split_state *state, const keyed_unit *units, int count) {
  const double *sample[SAMPLE_SIZE];
  const int sample_size = som_min(count, SAMPLE_SIZE);
  for (int i = 0; i < sample_size; i++)
    sample[i] = get_code(state, units[(int64_t)i * count / sample_size]);
  double keys[SAMPLE_SIZE] = {-1}, *direction = state->direction;
  keys[sample_size - 1] = 1;
  for (int iteration = 0;; iteration++) {
    memset(direction, 0, state->column_count * sizeof *direction);
    double max_component = 0x1p-1000, mean = 0;
    for (int i = 0; i < sample_size; i++) {
      for (size_t k = 0; keys[i] != 0 && k < state->column_count; k++) {
        direction[k] += keys[i] * (sample[i][k] - sample[0][k]);
      }
    }
    for (size_t k = 0; k < state->column_count; k++)
      max_component = fmax(max_component, fabs(direction[k]));
    for (size_t k = 0; k < state->column_count; k++) direction[k] *= 1 / max_component;
    if (iteration == 2) return;
    for (int i = 0; i < sample_size; i++)
      mean += (keys[i] = project_code(state, sample[i])) / sample_size;
    int above_count = 0;
    for (int i = 0; i < sample_size; i++) above_count += keys[i] > mean;
    for (int i = 0; i < sample_size; i++)
      keys[i] = keys[i] > mean ? sample_size - above_count : -above_count;
  }
}

/* Quickselect: moves the `left_count` units with the lowest keys to the front. */
static void partition_units(keyed_unit *units, int count, int left_count) {
  for (int low = 0, high = count - 1; low < high;) {
    const double pivot = units[left_count].key;
    int i = low, j = high;
    while (i <= j) {
      while (units[i].key < pivot) i++;
      while (units[j].key > pivot) j--;
      if (i > j) break;
      const keyed_unit swapped = units[i];
      units[i++] = units[j];
      units[j--] = swapped;
    }
    if (j < left_count) low = i;
    if (left_count < i) high = j;
  }
}

/* Consecutive units that remain to be ordered. */
typedef struct {
  keyed_unit *units;
  int count;
} unit_range;

/* Splits at a multiple of the largest subtree size below the range's count, so that no ball on any
 * level spans the split. Returns the second part, and leaves the first in `range`. */
static unit_range split_range(const split_state *state, unit_range *range) {
  keyed_unit *units = range->units;
  const int count = range->count;
  if (count <= SOM_GROUP_SIZE) return (unit_range){units, 0};
  int subtree_size = SOM_GROUP_SIZE;
  while (subtree_size * SOM_GROUP_SIZE < count) subtree_size *= SOM_GROUP_SIZE;
  range->count = som_ceil_div(count, subtree_size) / 2 * subtree_size;
  choose_direction(state, units, count);
  for (int i = 0; i < count; i++) units[i].key = project_code(state, get_code(state, units[i]));
  partition_units(units, count, range->count);
  return (unit_range){units + range->count, count - range->count};
}

typedef struct {
  split_state *states; /* one per worker */
  unit_range *ranges;  /* [2 * range_count] */
  size_t range_count;
} split_job;

static void run_split(void *argument, size_t task, int worker) {
  const split_job *job = argument;
  job->ranges[job->range_count + task] = split_range(&job->states[worker], &job->ranges[task]);
}

/* Each round splits all ranges that are larger than a group. */
int *som_order_for_tree(const som_context *context, const double *codes, int unit_count,
                        int column_count) {
  const int worker_count = som_choose_worker_count(context, 10.0 * unit_count * (column_count + 8));
  const size_t group_count = (size_t)som_ceil_div(unit_count, SOM_GROUP_SIZE);
  split_job job = {som_allocate(context, (size_t)worker_count, sizeof(split_state)),
                   som_allocate(context, 2 * group_count, sizeof(unit_range)), 1};
  for (int i = 0; i < worker_count; i++) {
    job.states[i] = (split_state){codes, (size_t)column_count,
                                  som_allocate(context, (size_t)column_count, sizeof(double))};
  }
  keyed_unit *units = som_allocate(context, (size_t)unit_count, sizeof *units);
  for (int unit = 0; unit < unit_count; unit++) units[unit].unit = unit;
  job.ranges[0] = (unit_range){units, unit_count};
  while (job.range_count > 0) {
    som_parallel_for(context, worker_count, job.range_count, run_split, &job);
    const size_t part_count = 2 * job.range_count;
    job.range_count = 0;
    for (size_t i = 0; i < part_count; i++) {
      if (job.ranges[i].count > SOM_GROUP_SIZE) job.ranges[job.range_count++] = job.ranges[i];
    }
  }
  int *order = som_allocate(context, (size_t)unit_count, sizeof *order);
  for (int i = 0; i < unit_count; i++) order[i] = units[i].unit;
  return order;
}

/* Writes the mean of the codes to `center`, and returns their normalized enclosing radius. */
static double compute_ball(const som_normalization *normalization, const double *codes,
                           size_t code_count, double *center) {
  const size_t column_count = (size_t)normalization->column_count;
  memset(center, 0, column_count * sizeof *center);
  for (size_t i = 0; i < code_count; i++) {
    for (size_t k = 0; k < column_count; k++) center[k] += codes[i * column_count + k] - codes[k];
  }
  for (size_t k = 0; k < column_count; k++) center[k] = codes[k] + center[k] / (double)code_count;
  double max_squared_distance = 0;
  for (size_t i = 0; i < code_count; i++) {
    double squared_distance = 0;
    for (size_t k = 0; k < column_count; k++) {
      const double difference =
          (codes[i * column_count + k] - center[k]) * normalization->scale_factor;
      squared_distance += difference * difference;
    }
    max_squared_distance =
        squared_distance > max_squared_distance ? squared_distance : max_squared_distance;
  }
  return sqrt(max_squared_distance) * RADIUS_MARGIN + 0x1p-100;
}

static som_panel new_centers(const som_context *context, const som_normalization *normalization,
                             const double *centers, int count) {
  const som_quantized_rows quantized = som_quantize_points(
      context, centers, count, normalization->column_count, normalization->origin);
  som_panel panel = som_new_panel(context, &quantized, count, normalization->scale_factor);
  som_add_biases(context, normalization, centers, &panel);
  return panel;
}

static som_tree_level new_level(const som_context *context, const som_normalization *normalization,
                                const double *codes, int unit_count, int units_per_ball) {
  const int ball_count = som_ceil_div(unit_count, units_per_ball);
  const size_t column_count = (size_t)normalization->column_count,
               padded_count = (size_t)som_ceil_div(ball_count, SOM_GROUP_SIZE) * SOM_GROUP_SIZE;
  double *centers = som_allocate(context, (size_t)ball_count * column_count, sizeof *centers);
  float *radii = som_new_floats(context, padded_count);
  for (int i = 0; i < ball_count; i++) {
    const size_t member_count = (size_t)som_min(units_per_ball, unit_count - i * units_per_ball);
    const double *ball_codes = codes + (size_t)i * (size_t)units_per_ball * column_count;
    radii[i] = (float)compute_ball(normalization, ball_codes, member_count,
                                   centers + (size_t)i * column_count);
  }
  som_tree_level level = {.centers = new_centers(context, normalization, centers, ball_count)};
  level.balls = level.centers;
  level.balls.radius = radii;
  level.balls.bias = som_new_floats(context, level.balls.stride);
  for (size_t i = 0; i < padded_count; i++)
    level.balls.bias[i] = level.centers.bias[i] - radii[i] * radii[i] / 2;
  return level;
}

som_ball_tree som_new_ball_tree(const som_context *context, const som_filter *filter,
                                const double *codes, const double *row_origin, int max_top_count) {
  const int unit_count = filter->panel.count;
  som_ball_tree tree = {.origin = new_centers(context, &filter->normalization, row_origin, 1)};
  tree.residual = fmaxf(filter->panel.residual, tree.origin.residual);
  for (int units_per_ball = SOM_GROUP_SIZE;; units_per_ball *= SOM_GROUP_SIZE) {
    som_tree_level *level = &tree.levels[tree.level_count++];
    *level = new_level(context, &filter->normalization, codes, unit_count, units_per_ball);
    tree.residual = fmaxf(tree.residual, level->centers.residual);
    if (level->centers.count <= max_top_count) return tree;
  }
}
