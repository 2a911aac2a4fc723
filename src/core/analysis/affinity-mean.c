#include "analysis/affinity-mean.h"

#include <math.h>

#include "data/row-loop.h"

/* An affinity below exp(-MAX_EXPONENT) times that of the nearest landmark is negligible. */
static const double MAX_EXPONENT = 60, MAX_RATIO = 1e100;

typedef struct {
  const som_table *table;
  const som_landmarks *landmarks;
  som_code_view points;
  double *out;
} affinity_job;

typedef struct {
  som_evaluator *evaluator;
  double *affinities; /* [landmark count] */
} affinity_workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const affinity_job *job = argument;
  const int count = job->landmarks->count;
  affinity_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->evaluator =
      som_new_evaluator(context, &job->table->metric, job->table->column_count, count);
  workspace->affinities = som_allocate(context, (size_t)count, sizeof(double));
  return workspace;
}

static double limit_ratio(double ratio) { return ratio > MAX_RATIO ? MAX_RATIO : ratio; }

/* Replaces the distances in `values` by weighted affinities, and returns their sum. They are
 * relative to the nearest landmark, so that those of a distant row do not all underflow. */
static double convert_to_affinities(const som_landmarks *landmarks, double *values) {
  int nearest = 0;
  double min_distance = values[0], total = 0;
  for (int i = 1; i < landmarks->count; i++) {
    if (values[i] < min_distance) min_distance = values[i], nearest = i;
  }
  for (int i = 0; i < landmarks->count; i++) {
    const double exponent =
        limit_ratio((values[i] - min_distance) / landmarks->bandwidths[nearest]) *
        limit_ratio((values[i] + min_distance) / landmarks->bandwidths[i]) / 2;
    values[i] = exponent > MAX_EXPONENT ? 0 : landmarks->weights[i] * exp(-exponent);
    total += values[i];
  }
  return total;
}

static void process_block(const void *argument, void *memory, const som_row_block *block) {
  const affinity_job *job = argument;
  const affinity_workspace *workspace = memory;
  const som_landmarks *landmarks = job->landmarks;
  const size_t row_count = (size_t)job->table->row_count, count = (size_t)landmarks->count;
  double *affinities = workspace->affinities;
  for (int i = 0; i < block->row_count; i++) {
    const bool usable = som_set_row(workspace->evaluator, block->values + i, block->stride);
    if (usable) som_compute_distances(workspace->evaluator, &job->points, affinities);
    const double total = usable ? convert_to_affinities(landmarks, affinities) : 0;
    double *out = job->out + block->first_row + i;
    for (size_t j = 0; j < (size_t)landmarks->output_count; j++) {
      out[j * row_count] =
          usable ? som_dot(affinities, landmarks->coordinates + j * count, count) / total : NAN;
    }
  }
}

void som_compute_affinity_means(const som_context *context, const som_table *table,
                                const som_landmarks *landmarks, double *out) {
  const int column_count = table->column_count;
  const affinity_job job = {
      table, landmarks,
      som_new_code_view(context, landmarks->points, column_count, landmarks->count), .out = out};
  const double cycles_per_row = landmarks->count * (40.0 + column_count + landmarks->output_count);
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(column_count, SOM_CYCLES_PER_TASK / cycles_per_row),
      .cycles_per_row = cycles_per_row,
      .loading = SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = process_block,
  };
  som_run_row_loop(context, &loop, &job);
}
