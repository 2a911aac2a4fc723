#include "search/queries.h"

static const double MAX_ROW_NORM = 0x1p54;

som_queries *som_new_queries(const som_context *context, int column_count, int k,
                             bool has_missing) {
  const size_t lane_count = (size_t)context->kernel->lane_count,
               max_missing = has_missing ? (size_t)column_count : 0;
  som_queries *queries = som_allocate(context, 1, sizeof *queries);
  *queries = (som_queries){
      .pairs = som_allocate(context, (size_t)som_count_pairs(column_count) * lane_count,
                            sizeof(uint32_t)),
      .top_bounds = som_new_floats(context, (size_t)k * lane_count),
      .missing_columns = som_allocate(context, max_missing, sizeof(int)),
      .missing_flags = som_allocate(context, max_missing * lane_count, sizeof(float)),
      .k = k};
  return queries;
}

void som_clear_top_bounds(const som_kernel *kernel, const som_queries *queries) {
  float *bounds = queries->top_bounds;
  for (int i = 0, count = queries->k * kernel->lane_count; i < count; i++)
    bounds[i] = -SOM_HUGE_SCORE;
}

void som_init_queries(const som_query_source *source, int first, som_queries *restrict queries) {
  const som_normalization normalization = *source->normalization;
  const double relative_error = (normalization.column_count + 8) * 0x1p-49;
  const int lane_count = source->kernel->lane_count;
  int active_count = 0;
  for (int lane = 0; lane < lane_count; lane++) {
    const int position = som_min(first + lane, source->row_count - 1),
              index = source->order ? source->order[position] : position;
    const som_quantized_row *row = som_get_quantized_row(&source->rows, index);
    const double scale = row->scale * normalization.scale_factor, norm = scale * SOM_QUANTIZED_NORM;
    const bool is_active = position == first + lane && row->observed_count > 0;
    active_count += is_active;
    queries->rows[lane] = index;
    queries->error[lane] = som_bound_product_error(row->residual, source->max_residual);
    queries->threshold[lane] = is_active ? -2 * SOM_HUGE_SCORE : SOM_HUGE_SCORE;
    if (norm <= MAX_ROW_NORM) {
      queries->scale[lane] = (float)scale;
      queries->margin[lane] =
          (float)((norm * norm + normalization.offset_squared_norm) * relative_error) +
          normalization.absolute_error;
    } else {
      /* The row's scores would overflow a float, so its margin keeps every unit as a candidate. */
      queries->scale[lane] = 0;
      queries->margin[lane] = SOM_HUGE_SCORE;
    }
  }
  queries->active_count = active_count;
  if (queries->k > 1) som_clear_top_bounds(source->kernel, queries);
}

void som_load_queries(const som_query_source *source, int first, som_queries *queries) {
  som_init_queries(source, first, queries);
  source->kernel->pack_rows(&source->rows, queries->rows, queries->pairs);
  if (source->normalization->has_missing)
    source->kernel->flag_missing_columns(&source->rows, queries);
}
