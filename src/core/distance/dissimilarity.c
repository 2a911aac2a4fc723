#include "distance/dissimilarity.h"

#include <math.h>

/* A task compares one row with a group of this many landmarks. Each cell of a warping path depends
 * on the previous one, so the compiler can only vectorize across landmarks. */
enum { LANES = 8 };

typedef struct {
  double lane[LANES];
} lane_values;

typedef struct {
  lane_values *costs; /* [2 * (column_count + 1)]: two rows of the cost matrix */
} dtw_workspace;

typedef struct {
  const som_dissimilarity_problem *problem;
  const lane_values *groups; /* [group_count][column_count] */
  dtw_workspace *workspaces; /* [worker_count] */
  double *out;
} dissimilarity_job;

static lane_values fill_lanes(double value) {
  lane_values out;
  for (int i = 0; i < LANES; i++) out.lane[i] = value;
  return out;
}

/* Computes the cells `first` to `last` of one row of the cost matrix. Cell j is at index j + 1. */
static void update_costs(double value, const lane_values *restrict group, int first, int last,
                         const lane_values *restrict previous, lane_values *restrict current) {
  for (int j = first; j <= last; j++) {
    for (int i = 0; i < LANES; i++) {
      const double cost = fabs(value - group[j].lane[i]), diagonal = previous[j].lane[i] + cost;
      const double above = previous[j + 1].lane[i], left = current[j].lane[i];
      const double best = above < diagonal ? above : diagonal;
      current[j + 1].lane[i] = (left < best ? left : best) + cost;
    }
  }
}

static lane_values compute_dtw(const double *row, const lane_values *group, int length, int max_lag,
                               lane_values *costs) {
  lane_values *previous = costs, *current = costs + length + 1;
  const lane_values unreachable = fill_lanes(INFINITY);
  for (int j = 0; j <= length; j++) previous[j] = current[j] = unreachable;
  /* The first cell is entered diagonally, but counts once. */
  for (int i = 0; i < LANES; i++) previous[0].lane[i] = -fabs(row[0] - group[0].lane[i]);
  for (int k = 0; k < length; k++) {
    const int first = som_max(k - max_lag, 0), last = k + som_min(max_lag, length - 1 - k);
    current[first] = unreachable;
    update_costs(row[k], group, first, last, previous, current);
    lane_values *const completed = current;
    current = previous;
    previous = completed;
  }
  return previous[length];
}

static lane_values compute_bray_curtis(const double *row, const lane_values *group, int length) {
  lane_values out;
  for (int i = 0; i < LANES; i++) {
    double difference = 0, total = 0;
    bool is_observed = false;
    for (int k = 0; k < length; k++) {
      const double sum = row[k] + group[k].lane[i];
      if (isnan(sum)) continue;
      difference += fabs(row[k] - group[k].lane[i]);
      total += sum;
      is_observed = true;
    }
    out.lane[i] = total > 0 ? difference / total : 0;
    if (!is_observed) out.lane[i] = NAN;
  }
  return out;
}

static void compare_with_group(void *argument, size_t task, int worker) {
  const dissimilarity_job *job = argument;
  const som_dissimilarity_problem *problem = job->problem;
  const int length = problem->column_count;
  const size_t row_count = (size_t)problem->row_count;
  const size_t row_index = task % row_count, group_index = task / row_count;
  const double *row = problem->rows + row_index * (size_t)length;
  const lane_values *group = job->groups + group_index * (size_t)length;
  const lane_values result =
      problem->kind == SOM_DTW
          ? compute_dtw(row, group, length, problem->max_lag, job->workspaces[worker].costs)
          : compute_bray_curtis(row, group, length);
  for (size_t i = 0; i < LANES; i++) {
    const size_t landmark = group_index * LANES + i;
    if (landmark < (size_t)problem->landmark_count)
      job->out[landmark * row_count + row_index] = result.lane[i];
  }
}

/* Interleaves the landmarks. The last group is padded with zeros. */
static const lane_values *pack_landmarks(const som_context *context,
                                         const som_dissimilarity_problem *problem,
                                         size_t group_count) {
  const size_t length = (size_t)problem->column_count;
  lane_values *groups = som_allocate(context, group_count * length, sizeof *groups);
  for (size_t landmark = 0; landmark < group_count * LANES; landmark++) {
    for (size_t k = 0; k < length; k++) {
      groups[landmark / LANES * length + k].lane[landmark % LANES] =
          landmark < (size_t)problem->landmark_count ? problem->landmarks[landmark * length + k]
                                                     : 0;
    }
  }
  return groups;
}

void som_compute_dissimilarities(const som_context *context,
                                 const som_dissimilarity_problem *problem, double *out) {
  const size_t group_count = (size_t)som_ceil_div(problem->landmark_count, LANES);
  const size_t task_count = group_count * (size_t)problem->row_count;
  const double cell_count = problem->column_count * (2.0 * problem->max_lag + 1);
  const int worker_count =
      som_choose_worker_count(context, 2.0 * LANES * cell_count * (double)task_count);
  dissimilarity_job job = {.problem = problem};
  job.groups = pack_landmarks(context, problem, group_count);
  job.workspaces = som_allocate(context, (size_t)worker_count, sizeof *job.workspaces);
  job.out = out;
  for (int i = 0; i < worker_count; i++) {
    job.workspaces[i].costs =
        som_allocate(context, 2 * ((size_t)problem->column_count + 1), sizeof(lane_values));
  }
  som_parallel_for(context, worker_count, task_count, compare_with_group, &job);
}
