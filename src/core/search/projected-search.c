#include "search/projected-search.h"

#include <math.h>

/* Scoring one unit on its own takes as long as scoring this many in a scan. */
static const double REFINEMENT_COST = 4;

som_projection_workspace som_new_projection_workspace(const som_context *context,
                                                      const som_panel *projections, int k) {
  som_projection_workspace workspace = {
      som_new_queries(context, 2 * projections->pair_count, k, false),
      .candidates = som_allocate(context, (size_t)som_count_selectable(context->kernel),
                                 sizeof(som_candidate))};
  if (!projections->bias_terms) return workspace;
  workspace.biases =
      som_new_floats(context, projections->stride * (size_t)context->kernel->lane_count);
  workspace.queries->biases = workspace.biases;
  workspace.missing_columns =
      som_allocate(context, (size_t)projections->column_count + 1, sizeof(int));
  return workspace;
}

/* Writes the indexes of the missing columns and returns their count. Each iteration consumes six
 * bits, set or not, which avoids branch mispredictions. It may write one element past the count. */
static int list_missing_columns(const som_quantized_row *row, int column_count, int *out) {
  if (!som_has_missing_columns(row, column_count)) return 0;
  int count = 0;
  for (int word = 0; word < som_count_mask_words(column_count); word++) {
    uint64_t bits = som_get_missing_mask(row, column_count)[word];
    do {
      SOM_UNROLL
      for (int i = 0; i < 6; i++) {
        out[count] = 32 * word + som_count_trailing_zeros(bits | (uint64_t)1 << 32);
        count += bits != 0;
        bits &= bits - 1;
      }
    } while (bits != 0);
  }
  return count;
}

/* Wide rows share few of their missing columns, so each row's biases are computed on their own. */
static void compute_biases(const som_pruned_search *search,
                           const som_projection_workspace *workspace) {
  const som_kernel *kernel = search->reranker->input.kernel;
  const som_quantized_rows *rows = &search->reranker->quantized.rows;
  for (int lane = 0; lane < kernel->lane_count; lane++) {
    const int count = list_missing_columns(som_get_quantized_row(rows, search->queries->rows[lane]),
                                           rows->column_count, workspace->missing_columns);
    kernel->compute_row_biases(&search->filter->panel, workspace->missing_columns, count,
                               workspace->biases + lane);
  }
}

static void project_queries(const som_reranker *reranker, const som_panel *projections,
                            const som_queries *queries, som_queries *out) {
  const som_kernel *kernel = reranker->input.kernel;
  const som_quantized_table *table = &reranker->quantized;
  for (int lane = 0; lane < kernel->lane_count; lane++) {
    const int row = queries->rows[lane];
    const som_quantized_row *projection = som_get_quantized_row(&table->projections, row);
    out->radius_factor[lane] = table->residual_norms[row] * queries->scale[lane];
    out->scale[lane] = queries->scale[lane] * (float)projection->scale;
    out->error[lane] = som_bound_product_error(projection->residual, projections->residual);
    out->threshold[lane] = queries->threshold[lane];
  }
  som_clear_top_bounds(kernel, out);
  kernel->pack_rows(&table->projections, queries->rows, out->pairs);
}

/* Bounds one unit's score from all columns, and raises the lane's threshold. Returns the upper
 * bound. */
static float score_unit(const som_pruned_search *search, const float *biases, int unit, int lane) {
  const som_kernel *kernel = search->reranker->input.kernel;
  const som_panel *panel = &search->filter->panel;
  som_queries *queries = search->queries;
  const int32_t product = kernel->dot_rows(
      som_get_quantized_row(&search->reranker->quantized.rows, queries->rows[lane])->pairs,
      som_get_quantized_row(&search->filter->codes, unit)->pairs, panel->pair_count);
  const float scale = panel->scale[unit] * queries->scale[lane];
  const float bias =
      biases ? biases[(size_t)unit * (size_t)kernel->lane_count + (size_t)lane] : panel->bias[unit];
  const float upper = (float)(product + queries->error[lane]) * scale - bias;
  float lower = upper - (2 * scale * (float)queries->error[lane] + panel->bias_error[unit]),
        kth_bound = lower;
  float *top = queries->top_bounds + lane;
  for (int rank = 0; queries->k > 1 && rank < queries->k; rank++, top += kernel->lane_count) {
    kth_bound = lower > *top ? lower : *top;
    lower = lower < *top ? lower : *top;
    *top = kth_bound;
  }
  const float threshold = kth_bound - queries->margin[lane], previous = queries->threshold[lane];
  queries->threshold[lane] = threshold > previous ? threshold : previous;
  return upper;
}

/* Memory that remains to be prefetched. A long burst of prefetches would stall the processor. */
typedef struct {
  const char *next, *end;
} prefetch_range;

static void prefetch_lines(prefetch_range *range, size_t bytes) {
  const size_t remaining = (size_t)(range->end - range->next),
               length = bytes < remaining ? bytes : remaining;
  for (size_t offset = 0; offset < length; offset += 64) SOM_PREFETCH(range->next + offset);
  range->next += length;
}

/* Scores the units whose projected bound reaches the `projected` threshold and is below the lane's
 * `ceiling`, unless the row's own threshold excludes them. Returns how many it scored. */
static int refine_candidates(const som_pruned_search *search,
                             const som_projection_workspace *workspace, const float *ceilings,
                             prefetch_range *upcoming) {
  som_reranker *reranker = search->reranker;
  const som_queries *queries = search->queries;
  const som_quantized_rows *rows = &reranker->quantized.rows;
  int scored_count = 0;
  for (int slot = 0; slot < search->bounds->count; slot += SOM_SELECTED_SLOTS) {
    const int count = reranker->input.kernel->select_candidates(
        search->bounds, slot, workspace->queries, SOM_LANE_INDEXES, workspace->candidates);
    som_candidate *out = som_reserve_candidates(reranker);
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
      const som_candidate candidate = workspace->candidates[i];
      const int lane = candidate.row;
      if (candidate.upper >= ceilings[lane] || candidate.upper < queries->threshold[lane]) continue;
      prefetch_lines(upcoming, rows->stride / 3);
      const float upper = score_unit(search, workspace->biases, candidate.point, lane);
      out[kept_count] = (som_candidate){queries->rows[lane], candidate.point, upper};
      kept_count += upper >= queries->threshold[lane];
      scored_count++;
    }
    reranker->queue_length += kept_count;
  }
  return scored_count;
}

/* Removes the queries' candidates that are below their row's final threshold. The rows are
 * consecutive, and their candidates are the last in the queue. */
static void drop_excluded_candidates(som_reranker *reranker, const som_queries *queries) {
  int start = reranker->queue_length;
  while (start > 0 && reranker->queue[start - 1].row >= queries->rows[0]) start--;
  const int length = reranker->queue_length;
  reranker->queue_length = start;
  for (int i = start; i < length; i++) {
    const som_candidate candidate = reranker->queue[reranker->queue_length] = reranker->queue[i];
    reranker->queue_length +=
        candidate.upper >= queries->threshold[candidate.row - queries->rows[0]];
  }
}

double som_search_projections(const som_pruned_search *search, const som_panel *projections,
                              const som_projection_workspace *workspace) {
  som_reranker *reranker = search->reranker;
  const som_kernel *kernel = reranker->input.kernel;
  const int lane_count = kernel->lane_count, row_count = reranker->block.row_count;
  const som_query_source source = {kernel,
                                   &search->filter->normalization,
                                   search->filter->panel.residual,
                                   reranker->quantized.rows,
                                   NULL,
                                   row_count};
  som_queries *queries = search->queries, *projected = workspace->queries;
  double scored_count = 0;
  for (int first = 0; first < row_count; first += lane_count) {
    som_init_queries(&source, first, queries);
    prefetch_range upcoming = {
        (const char *)som_get_quantized_row(&source.rows, som_min(first + lane_count, row_count)),
        (const char *)som_get_quantized_row(&source.rows,
                                            som_min(first + 2 * lane_count, row_count))};
    project_queries(reranker, projections, queries, projected);
    if (workspace->biases) compute_biases(search, workspace);
    kernel->bound_panel(projections, projected, search->bounds);

    /* This threshold is not a bound. It only selects the most promising units. */
    kernel->raise_thresholds(projections, search->bounds, projected);
    float ceilings[SOM_MAX_LANES];
    for (int lane = 0; lane < lane_count; lane++) ceilings[lane] = INFINITY;
    scored_count += refine_candidates(search, workspace, ceilings, &upcoming);

    for (int lane = 0; lane < lane_count; lane++) {
      ceilings[lane] = projected->threshold[lane];
      projected->threshold[lane] = queries->threshold[lane];
    }
    scored_count += refine_candidates(search, workspace, ceilings, &upcoming);
    prefetch_lines(&upcoming, (size_t)lane_count * source.rows.stride);
    drop_excluded_candidates(reranker, queries);
    som_record_queries(reranker, queries);
  }
  return REFINEMENT_COST * scored_count;
}
