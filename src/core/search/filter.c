#include "search/filter.h"

#include <math.h>
#include <string.h>

#include "distance/angular.h"
#include "kernels/kernel.h"

enum { GROUPS_PER_TASK = 4 };

static const double MAX_CODE_NORM = 0x1p30, NEARBY_RATIO = 6;
static const float OUTLIER_RATIO = 16;

/* An absolute error that covers any underflow in a score. */
static const float UNDERFLOW_BOUND = 0x1p-90F;

float *som_new_floats(const som_context *context, size_t count) {
  return memset(som_allocate(context, count, sizeof(float)), 0, count * sizeof(float));
}

static void set_group_limits(const som_panel *panel, int group) {
  const int first = group * SOM_GROUP_SIZE, end = som_min(panel->count, first + SOM_GROUP_SIZE);
  som_group_limits limits = {0};
  float min_scale = INFINITY;
  for (int i = first; i < end; i++) {
    if (panel->scale[i] < min_scale) min_scale = panel->scale[i];
    if (panel->scale[i] > limits.max_scale) limits.max_scale = panel->scale[i];
    if (panel->bias_error[i] > limits.max_bias_error) limits.max_bias_error = panel->bias_error[i];
  }
  limits.has_outlier = limits.max_scale > OUTLIER_RATIO * min_scale;
  panel->groups[group] = limits;
}

som_panel som_new_panel(const som_context *context, const som_quantized_rows *points,
                        int point_count, double scale_factor) {
  const size_t group_count = (size_t)som_ceil_div(point_count, SOM_GROUP_SIZE),
               padded_count = group_count * SOM_GROUP_SIZE,
               pair_count = (size_t)som_count_pairs(points->column_count);
  /* An odd number of cache lines maps the columns of `bias_terms` to different cache sets. */
  const size_t stride = som_pad_stride(padded_count, sizeof(float));
  som_panel panel = {.count = point_count,
                     .stride = stride,
                     .group_count = (int)group_count,
                     .pair_count = (int)pair_count,
                     .pairs = som_allocate(context, padded_count * pair_count, sizeof(uint32_t)),
                     .scale = som_new_floats(context, padded_count),
                     .bias = som_new_floats(context, stride),
                     .bias_error = som_new_floats(context, padded_count),
                     .groups = som_allocate(context, group_count, sizeof(som_group_limits))};
  for (size_t i = 0; i < padded_count; i++) {
    const som_quantized_row *point =
        som_get_quantized_row(points, som_min((int)i, point_count - 1));
    const size_t group = i / SOM_GROUP_SIZE;
    uint32_t *destination = panel.pairs + group * SOM_GROUP_SIZE * pair_count + i % SOM_GROUP_SIZE;
    for (size_t p = 0; p < pair_count; p++) destination[p * SOM_GROUP_SIZE] = point->pairs[p];
    if (i >= (size_t)point_count) continue;
    panel.scale[i] = (float)(point->scale * scale_factor);
    if (point->residual > panel.residual) panel.residual = point->residual;
  }
  for (size_t i = (size_t)point_count; i < padded_count; i++) panel.bias[i] = 4 * SOM_HUGE_SCORE;
  for (int group = 0; group < panel.group_count; group++) set_group_limits(&panel, group);
  return panel;
}

som_bounds som_new_bounds(const som_context *context, int group_count) {
  const size_t slot_size = (SOM_GROUP_SIZE + 1) * (size_t)context->kernel->lane_count;
  return (som_bounds){som_allocate(context, (size_t)group_count, sizeof(int)),
                      som_allocate(context, (size_t)group_count * slot_size, sizeof(float)), 0};
}

typedef struct {
  const som_normalization *normalization;
  const double *points;
  const som_panel *panel;
} bias_job;

static void set_bias(const bias_job *job, size_t i) {
  const som_panel *panel = job->panel;
  const size_t column_count = (size_t)job->normalization->column_count;
  const double *point = job->points + i * column_count,
               scale_factor = job->normalization->scale_factor;
  const double *origin = job->normalization->origin,
               *origin_offset = job->normalization->origin_offset;
  float *terms = panel->bias_terms ? panel->bias_terms + i : NULL;
  double bias = 0, absolute_sum = 0;
  for (size_t k = 0; k < column_count; k++) {
    const double w = (point[k] - origin[k]) * scale_factor, linear = origin_offset[k] * w,
                 square = w * w / 2;
    bias += linear + square;
    absolute_sum += fabs(linear) + square;
    if (terms) terms[k * panel->stride] = (float)(linear + square);
  }
  /* For a row with missing values, up to `column_count` terms are subtracted again, each with a
   * rounding error. */
  const double error = absolute_sum * (double)((terms ? column_count : 0) + 8) * 0x1p-23;
  panel->bias[i] = (float)(bias - error);
  panel->bias_error[i] = (float)(2 * error);
}

static void set_task_biases(void *argument, size_t task, int worker) {
  (void)worker;
  const bias_job *job = argument;
  const som_panel *panel = job->panel;
  const int end_group = som_min(panel->group_count, ((int)task + 1) * GROUPS_PER_TASK);
  for (int group = (int)task * GROUPS_PER_TASK; group < end_group; group++) {
    const int first = group * SOM_GROUP_SIZE, end = som_min(panel->count, first + SOM_GROUP_SIZE);
    for (int i = first; i < end; i++) set_bias(job, (size_t)i);
    set_group_limits(panel, group);
  }
}

void som_add_biases(const som_context *context, const som_normalization *normalization,
                    const double *points, som_panel *panel) {
  panel->column_count = normalization->column_count;
  if (normalization->has_missing)
    panel->bias_terms = som_new_floats(context, (size_t)panel->column_count * panel->stride);
  bias_job job = {normalization, points, panel};
  som_parallel_for(
      context, som_choose_worker_count(context, 4.0 * panel->count * normalization->column_count),
      (size_t)som_ceil_div(panel->group_count, GROUPS_PER_TASK), set_task_biases, &job);
}

/* Returns the mean of the codes that are within NEARBY_RATIO times the smallest Chebyshev distance
 * from the rows' origin. These are the likely BMUs, even if an outlier has moved most codes far
 * away. */
static double *choose_code_origin(const som_context *context, const double *codes,
                                  size_t unit_count, size_t column_count,
                                  const double *row_origin) {
  double *distances = som_allocate(context, unit_count, sizeof *distances), min_distance = INFINITY,
         nearby_count = 0;
  double *mean =
      memset(som_allocate(context, column_count, sizeof *mean), 0, column_count * sizeof *mean);
  for (size_t u = 0; u < unit_count; u++) {
    double maxima[4] = {0};
    for (size_t k = 0; k < column_count; k++) {
      const double difference = fabs(codes[u * column_count + k] - row_origin[k]);
      maxima[k % 4] = difference > maxima[k % 4] ? difference : maxima[k % 4];
    }
    distances[u] = fmax(fmax(maxima[0], maxima[1]), fmax(maxima[2], maxima[3]));
    min_distance = distances[u] < min_distance ? distances[u] : min_distance;
  }
  for (size_t u = 0; u < unit_count; u++) {
    if (distances[u] > NEARBY_RATIO * min_distance) continue;
    for (size_t k = 0; k < column_count; k++)
      mean[k] += codes[u * column_count + k] - row_origin[k];
    nearby_count++;
  }
  for (size_t k = 0; k < column_count; k++) mean[k] = row_origin[k] + mean[k] / nearby_count;
  return mean;
}

som_filter som_new_filter(const som_context *context, const som_table *table, const double *codes,
                          int unit_count, const double *row_origin) {
  const int column_count = table->column_count;
  const double *code_origin =
      choose_code_origin(context, codes, (size_t)unit_count, (size_t)column_count, row_origin);
  const double angular_error = som_get_angular_error(&table->metric, column_count);
  double *origin_offset = som_allocate(context, (size_t)column_count, sizeof *origin_offset);
  som_filter filter = {.normalization = {column_count, code_origin, .origin_offset = origin_offset,
                                         .has_missing = !table->complete}};
  filter.codes = som_quantize_points(context, codes, unit_count, column_count, code_origin);

  double max_norm = fmax(0x1p-800, sqrt(angular_error));
  for (int unit = 0; unit < unit_count; unit++) {
    const double norm = som_get_quantized_row(&filter.codes, unit)->scale * SOM_QUANTIZED_NORM;
    max_norm = norm > max_norm ? norm : max_norm;
  }
  for (int k = 0; k < column_count; k++) {
    origin_offset[k] = code_origin[k] - row_origin[k];
    max_norm = fmax(max_norm, fabs(origin_offset[k]) * 0x1p-10);
  }
  filter.normalization.scale_factor = ldexp(MAX_CODE_NORM, -ilogb(max_norm) - 1);
  for (int k = 0; k < column_count; k++) {
    origin_offset[k] *= filter.normalization.scale_factor;
    filter.normalization.offset_squared_norm += origin_offset[k] * origin_offset[k];
  }
  filter.normalization.absolute_error =
      (float)(2 * angular_error * filter.normalization.scale_factor *
              filter.normalization.scale_factor) +
      UNDERFLOW_BOUND;
  filter.panel =
      som_new_panel(context, &filter.codes, unit_count, filter.normalization.scale_factor);
  som_add_biases(context, &filter.normalization, codes, &filter.panel);
  return filter;
}
