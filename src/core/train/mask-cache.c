#include "train/mask-cache.h"

static const double MAX_CACHED_VALUES = 3e5, MIN_STEPS_PER_BUILD = 6;

struct som_mask_cache {
  const som_weight_generator *generator;
  int line_length, line_count;
  double limit;            /* the bubble's squared radius, rounded down */
  int max_position_offset; /* that the bubble covers within a line */
  int max_line_offset;     /* that it covers across lines */
  size_t pattern_length;   /* the doubles per pattern, including padding */
  double *values;          /* [pattern_count][pattern_length] */
  double *pattern_limits;  /* [pattern_count]: the `limit` that each was built for */
  som_mask *masks;         /* [unit_count]; `weights` is NULL until the mask is built */
};

som_mask_cache *som_new_mask_cache(const som_context *context,
                                   const som_weight_generator *generator, double start_radius,
                                   double end_radius, int step_count) {
  const som_grid *grid = generator->grid;
  if (grid->axis_count != 2 || grid->unit_to_cell) return NULL;
  /* A hexagonal grid needs separate patterns for BMUs on even and odd lines. */
  const size_t pattern_count = (size_t)grid->size[0] * (grid->hex ? 2 : 1);
  const size_t pattern_length = 2 * (size_t)grid->unit_count + 2 * (size_t)SOM_WEIGHT_PADDING;
  if ((double)pattern_count * (double)pattern_length > MAX_CACHED_VALUES) return NULL;
  const double build_count =
      (double)pattern_count * (fabs(start_radius * start_radius - end_radius * end_radius) + 1);
  if (context->mask_cache == SOM_IF_FASTER && build_count * MIN_STEPS_PER_BUILD > step_count)
    return NULL;
  som_mask_cache *self = som_allocate(context, 1, sizeof *self);
  *self = (som_mask_cache){
      generator,
      grid->size[0],
      grid->size[1],
      .limit = -1,
      .pattern_length = pattern_length,
      .values = som_allocate(context, pattern_count * pattern_length, sizeof(double)),
      .pattern_limits = som_allocate(context, pattern_count, sizeof(double)),
      .masks = som_allocate(context, (size_t)grid->unit_count, sizeof(som_mask))};
  for (size_t i = 0; i < pattern_count; i++) self->pattern_limits[i] = -1;
  return self;
}

static void set_limit(som_mask_cache *self, double limit) {
  const som_grid *grid = self->generator->grid;
  const double max_position_offset = sqrt(limit) + 0.5 * grid->hex;
  const double max_line_offset = sqrt(limit / som_get_squared_spacing(grid, 1));
  self->limit = limit;
  for (int unit = 0; unit < grid->unit_count; unit++) self->masks[unit].weights = NULL;
  self->max_position_offset = grid->wrap[0] || max_position_offset > self->line_length
                                  ? self->line_length
                                  : (int)max_position_offset;
  self->max_line_offset =
      grid->wrap[1] || max_line_offset > self->line_count ? self->line_count : (int)max_line_offset;
}

static som_axis_profile center_profile(som_axis_table table, int position) {
  return (som_axis_profile){table.profile.squared_distances - position,
                            table.profile.gaussian - position};
}

/* Writes the pattern of a BMU at `position`: 2 * line_count - 1 lines, with the BMU's in the
 * middle. */
static void build_pattern(const som_mask_cache *self, int position, int parity, double *out) {
  const som_weight_generator *generator = self->generator;
  const int middle_line = self->line_count - 1;
  som_weight_spec spec = {.across = center_profile(generator->axis_tables[1], middle_line),
                          .line_length = self->line_length,
                          .last = 2 * middle_line + 1,
                          .max_squared_distance = self->limit,
                          .rate = 1};
  spec.along[middle_line % 2] = center_profile(generator->axis_tables[0], position);
  spec.along[1 - middle_line % 2] = center_profile(
      generator->grid->hex ? generator->shifted_tables[parity] : generator->axis_tables[0],
      position);
  generator->kernel->fill_weights(&spec, out);
}

static som_mask build_mask(const som_mask_cache *self, int bmu) {
  const int line_length = self->line_length, line = bmu / line_length, position = bmu % line_length;
  const int parity = line & (int)self->generator->grid->hex,
            pattern_index = parity * line_length + position;
  double *pattern =
      self->values + (size_t)pattern_index * self->pattern_length + SOM_WEIGHT_PADDING;
  if (self->pattern_limits[pattern_index] != self->limit) {
    build_pattern(self, position, parity, pattern);
    self->pattern_limits[pattern_index] = self->limit;
  }
  const int left = som_max(0, position - self->max_position_offset),
            right = som_min(line_length, position + self->max_position_offset + 1);
  const int top = som_max(0, line - self->max_line_offset);
  const int bottom = som_min(self->line_count - 1, line + self->max_line_offset);
  return (som_mask){pattern + (size_t)(self->line_count - 1 - line) * (size_t)line_length,
                    0,
                    top * line_length + left,
                    bottom * line_length + right,
                    right - left,
                    line_length};
}

const som_mask *som_get_mask(som_mask_cache *self, double radius, double rate, int bmu) {
  const double support_radius = som_get_support_radius((som_neighborhood){SOM_BUBBLE, radius}, 1);
  const double limit = support_radius * support_radius;
  if (!(limit >= self->limit && limit < self->limit + 1)) set_limit(self, floor(limit));
  som_mask *mask = &self->masks[bmu];
  if (!mask->weights) *mask = build_mask(self, bmu);
  mask->rate = rate;
  return mask;
}
