#include "train/smooth.h"

#include <math.h>
#include <string.h>

#include "train/wide-gaussian.h"

/* At CUTOFF_RADII radii a Gaussian is 1e-229, which is negligible relative to MIN_WEIGHT. */
static const double CUTOFF_RADII = 32.5, MIN_WEIGHT = 1e-200;
static const double CYCLES_PER_TASK = 1e8;

/* One worker's scratch memory. */
typedef struct {
  som_nearby_line *lines;
  int *source_lines;                /* the lines to merge */
  double *weights;                  /* their neighborhood weights */
  double *taps;                     /* the convolution's weights along a line */
  double *merged;                   /* [line_length][record_length] */
  double *weighted_sum;             /* [record_length]: one line's contribution to one cell */
  double *totals;                   /* [segment_length][record_length] */
  som_wide_gaussian *wide_gaussian; /* NULL unless som_is_wide_gaussian() */
} workspace;

/* Each task updates one segment of one grid line. */
typedef struct {
  const som_kernel *kernel;
  const som_grid *grid;
  som_neighborhood neighborhood;
  const double *records;
  double *codes;
  size_t record_length, column_count;
  double weight_scale;  /* a factor on all weights that prevents underflow */
  const int *positions; /* the positions in a line, repeated three times for wrapping */
  int segment_length, segments_per_line;
  workspace *workspaces;
} smooth_job;

typedef struct {
  int line, from, to;
} segment;

/* Convolves one line of records with the neighborhood, and adds `factor` times the result to the
 * segment's totals. The line is at `squared_distance` from the segment's and is offset by
 * `shift`. */
static void add_line(const smooth_job *job, const workspace *self, segment target,
                     const double *line, double squared_distance, double shift, double factor) {
  const som_grid *grid = job->grid;
  const int line_length = grid->size[0];
  const double radius = som_get_support_radius(job->neighborhood, CUTOFF_RADII);
  const double half_width = sqrt(fmax(0, radius * radius - squared_distance)) + 0.501;
  const int min_offset = som_get_offset_range(grid, 0, line_length - 1, half_width).from;
  const int max_offset = som_get_offset_range(grid, 0, 0, half_width).to;
  for (int offset = min_offset; offset <= max_offset; offset++) {
    const double distance_along =
        som_wrap_offset(grid, 0, offset + shift - som_get_line_shift(grid, target.line));
    self->taps[offset - min_offset] =
        factor *
        som_compute_neighborhood_weight(job->neighborhood, CUTOFF_RADII,
                                        squared_distance + distance_along * distance_along);
  }
  const som_code_view records = {
      .values = line, .stride = job->record_length, .unit_count = (int)job->record_length};
  double *totals = self->totals;
  for (int x = target.from; x < target.to; x++, totals += job->record_length) {
    const som_offset_range offsets = som_get_offset_range(grid, 0, x, half_width);
    const som_entries taps = {offsets.to - offsets.from + 1,
                              job->positions + (line_length + x + offsets.from),
                              self->taps + (offsets.from - min_offset)};
    job->kernel->reduce(SOM_SUM_PRODUCTS, &taps, &records, self->weighted_sum);
    for (size_t k = 0; k < job->record_length; k++) totals[k] += self->weighted_sum[k];
  }
}

/* A Gaussian is separable, so all lines with the same `shift` are first merged into a weighted
 * sum, which is then convolved once. */
static void add_merged_lines(const smooth_job *job, const workspace *self, segment target,
                             int line_count, double shift) {
  const size_t length = (size_t)job->grid->size[0] * job->record_length;
  som_entries taps = {0, self->source_lines, self->weights};
  for (int i = 0; i < line_count; i++) {
    const som_nearby_line nearby = self->lines[i];
    if (som_get_line_shift(job->grid, nearby.line) != shift) continue;
    self->source_lines[taps.count] = nearby.line;
    self->weights[taps.count++] =
        job->weight_scale *
        som_compute_neighborhood_weight(job->neighborhood, CUTOFF_RADII, nearby.squared_distance);
  }
  if (taps.count == 0) return;
  const som_code_view lines = {.values = job->records, .stride = length, .unit_count = (int)length};
  job->kernel->reduce(SOM_SUM_PRODUCTS, &taps, &lines, self->merged);
  if (self->wide_gaussian) {
    som_add_wide_gaussian(self->wide_gaussian, self->merged,
                          shift - som_get_line_shift(job->grid, target.line), target.from,
                          target.to, self->totals);
  } else {
    add_line(job, self, target, self->merged, 0, shift, 1);
  }
}

/* Divides a smoothed record's sums by their weights. */
static void compute_mean(const smooth_job *job, const double *smoothed, double *code) {
  const size_t weight_stride = job->record_length > job->column_count + 1;
  for (size_t k = 0; k < job->column_count; k++) {
    const double weight = job->record_length > job->column_count
                              ? smoothed[job->column_count + k * weight_stride]
                              : job->weight_scale;
    if (weight >= MIN_WEIGHT * job->weight_scale) code[k] = smoothed[k] / weight;
  }
}

static void smooth_segment(void *argument, size_t task, int worker) {
  const smooth_job *job = argument;
  const workspace *self = &job->workspaces[worker];
  const int line_length = job->grid->size[0],
            from = (int)(task % (size_t)job->segments_per_line) * job->segment_length;
  const segment target = {(int)(task / (size_t)job->segments_per_line), from,
                          som_min(line_length, from + job->segment_length)};
  const size_t cell_count = (size_t)(target.to - target.from);
  memset(self->totals, 0, cell_count * job->record_length * sizeof *self->totals);

  const double support_radius = som_get_support_radius(job->neighborhood, CUTOFF_RADII);
  const int line_count = som_list_nearby_lines(job->grid, target.line, support_radius, self->lines);
  if (job->neighborhood.kind == SOM_GAUSSIAN) {
    add_merged_lines(job, self, target, line_count, 0);
    add_merged_lines(job, self, target, line_count, 0.5);
  } else {
    for (int i = 0; i < line_count; i++) {
      const som_nearby_line nearby = self->lines[i];
      add_line(job, self, target,
               job->records + (size_t)nearby.line * (size_t)line_length * job->record_length,
               nearby.squared_distance, som_get_line_shift(job->grid, nearby.line),
               job->weight_scale);
    }
  }
  for (size_t i = 0; i < cell_count; i++) {
    const int unit = som_get_unit(job->grid, target.line * line_length + from + (int)i);
    if (unit < 0) continue;
    compute_mean(job, self->totals + i * job->record_length,
                 job->codes + (size_t)unit * job->column_count);
  }
}

/* Returns the power of two that scales the largest magnitude in `records` up to about 2^900. */
static double choose_weight_scale(const double *records, size_t count) {
  double max_magnitude = 1;
  for (size_t i = 0; i < count; i++) {
    max_magnitude = fabs(records[i]) > max_magnitude ? fabs(records[i]) : max_magnitude;
  }
  return ldexp(1, som_max(0, 900 - ilogb(max_magnitude)));
}

static workspace new_workspace(const som_context *context, const som_grid *grid,
                               som_neighborhood neighborhood, size_t record_length) {
  const size_t line_count = (size_t)som_count_lines(grid), line_length = (size_t)grid->size[0];
  return (workspace){
      .lines = som_allocate(context, line_count, sizeof(som_nearby_line)),
      .source_lines = som_allocate(context, line_count, sizeof(int)),
      .weights = som_allocate(context, line_count, sizeof(double)),
      .taps = som_allocate(context, 2 * line_length, sizeof(double)),
      .merged = som_allocate(context, line_length * record_length, sizeof(double)),
      .weighted_sum = som_allocate(context, record_length, sizeof(double)),
      .totals = som_allocate(context, line_length * record_length, sizeof(double)),
      .wide_gaussian =
          som_is_wide_gaussian(grid, neighborhood)
              ? som_new_wide_gaussian(context, grid->size[0], neighborhood.radius, record_length)
              : NULL,
  };
}

/* Returns the records in cell order, with zeros for free cells, so that each line is contiguous. */
static const double *order_records_by_cell(const som_context *context, const som_grid *grid,
                                           const double *records, size_t record_length) {
  if (!grid->unit_to_cell) return records;
  double *out = som_allocate(context, (size_t)grid->cell_count, record_length * sizeof *out);
  memset(out, 0, (size_t)grid->cell_count * record_length * sizeof *out);
  for (size_t unit = 0; unit < (size_t)grid->unit_count; unit++) {
    memcpy(out + (size_t)grid->unit_to_cell[unit] * record_length, records + unit * record_length,
           record_length * sizeof *out);
  }
  return out;
}

void som_smooth_codes(const som_context *context, const som_grid *grid,
                      som_neighborhood neighborhood, const double *records, int record_length,
                      double *codes, int column_count) {
  const size_t line_length = (size_t)grid->size[0];
  int *positions = som_allocate(context, 3 * line_length, sizeof *positions);
  for (size_t i = 0; i < 3 * line_length; i++) positions[i] = (int)(i % line_length);
  smooth_job job = {context->kernel,
                    grid,
                    neighborhood,
                    order_records_by_cell(context, grid, records, (size_t)record_length),
                    codes,
                    (size_t)record_length,
                    (size_t)column_count,
                    .positions = positions};
  job.weight_scale = choose_weight_scale(records, (size_t)grid->unit_count * job.record_length);

  const double diameter = 2 * som_get_support_radius(neighborhood, CUTOFF_RADII) + 1;
  const double taps_along = som_is_wide_gaussian(grid, neighborhood)
                                ? SOM_WIDE_GAUSSIAN_TAPS
                                : fmin(diameter, (double)line_length);
  const double taps_across = fmin(pow(diameter, grid->axis_count - 1), som_count_lines(grid));
  const double tap_count =
      neighborhood.kind == SOM_GAUSSIAN ? 2 * taps_along + taps_across : taps_along * taps_across;
  const double cycles_per_unit = tap_count * (record_length + 4);
  job.segment_length = (int)fmax(1, fmin((double)line_length, CYCLES_PER_TASK / cycles_per_unit));
  job.segments_per_line = som_ceil_div(grid->size[0], job.segment_length);

  const int worker_count = som_choose_worker_count(context, cycles_per_unit * grid->cell_count / 3);
  job.workspaces = som_allocate(context, (size_t)worker_count, sizeof *job.workspaces);
  for (int i = 0; i < worker_count; i++)
    job.workspaces[i] = new_workspace(context, grid, neighborhood, job.record_length);
  const size_t task_count = (size_t)som_count_lines(grid) * (size_t)job.segments_per_line;
  som_parallel_for(context, worker_count, task_count, smooth_segment, &job);
}
