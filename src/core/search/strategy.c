#include "search/strategy.h"

#include <string.h>

#include "search/projected-search.h"
#include "search/tree-search.h"

/* The sizes from which each kind of pruning, including its setup, is faster than a scan. */
enum { MIN_TREE_ROWS = 3000, MIN_TREE_UNITS = 500, MIN_PROJECTION_UNITS = 40 };

/* If pruning costs more than a scan on one block of rows, this many blocks are scanned instead. */
enum { BACKOFF_BLOCKS = 24 };

/* The balls on the top level. A forced tree has few, so that tests get several levels. */
enum { MAX_TOP_COUNT = 160, FORCED_TOP_COUNT = SOM_GROUP_SIZE };

struct som_index_workspace {
  som_queries *queries;
  som_bounds bounds;
  som_tree_workspace tree;
  som_projection_workspace projection;
  int backoff_blocks; /* that remain to be scanned */
};

static som_strategy choose_strategy(const som_context *context, int row_count, int unit_count,
                                    int k, bool has_projections) {
  if (context->strategy == SOM_STRATEGY_PROJECTION && !has_projections) return SOM_STRATEGY_SCAN;
  if (context->strategy != SOM_STRATEGY_AUTO) return context->strategy;
  if (k > SOM_MAX_PRUNED_K) return SOM_STRATEGY_SCAN;
  if (has_projections && unit_count >= MIN_PROJECTION_UNITS) return SOM_STRATEGY_PROJECTION;
  const bool large = row_count >= MIN_TREE_ROWS && unit_count >= MIN_TREE_UNITS;
  return large ? SOM_STRATEGY_TREE : SOM_STRATEGY_SCAN;
}

static const double *permute_points(const som_context *context, const double *points,
                                    const int *order, size_t point_count, size_t column_count) {
  double *out = som_allocate(context, point_count * column_count, sizeof *out);
  for (size_t i = 0; i < point_count; i++) {
    memcpy(out + i * column_count, points + (size_t)order[i] * column_count,
           column_count * sizeof *out);
  }
  return out;
}

const som_search_index *som_new_search_index(const som_context *context, const som_table *table,
                                             const som_quantized_table *quantized,
                                             const double *points, int unit_count, int k) {
  const int column_count = table->column_count;
  const bool has_projections = quantized->header->has_projections;
  som_search_index *index = som_allocate(context, 1, sizeof *index);
  *index = (som_search_index){
      .strategy = choose_strategy(context, table->row_count, unit_count, k, has_projections),
      .forced = context->strategy != SOM_STRATEGY_AUTO,
      .points = points,
      .sequence = som_new_sequence(context, som_ceil_div(unit_count, SOM_GROUP_SIZE)),
      .k = k,
  };
  if (index->strategy == SOM_STRATEGY_TREE) {
    index->units = som_order_for_tree(context, points, unit_count, column_count);
    index->points =
        permute_points(context, points, index->units, (size_t)unit_count, (size_t)column_count);
  }
  index->filter = som_new_filter(context, table, index->points, unit_count, quantized->origin);
  if (index->strategy == SOM_STRATEGY_TREE) {
    const int max_top_count = index->forced ? FORCED_TOP_COUNT : MAX_TOP_COUNT;
    index->tree =
        som_new_ball_tree(context, &index->filter, index->points, quantized->origin, max_top_count);
  } else if (index->strategy == SOM_STRATEGY_PROJECTION) {
    index->projections = som_project_codes(context, &index->filter, points, quantized->basis);
  }
  return index;
}

som_index_workspace *som_new_index_workspace(const som_context *context,
                                             const som_search_index *index, int block_size) {
  const som_normalization *normalization = &index->filter.normalization;
  som_index_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace =
      (som_index_workspace){.queries = som_new_queries(context, normalization->column_count,
                                                       index->k, normalization->has_missing),
                            .bounds = som_new_bounds(context, index->filter.panel.group_count)};
  if (index->strategy == SOM_STRATEGY_TREE) {
    workspace->tree = som_new_tree_workspace(context, &index->tree, block_size);
  } else if (index->strategy == SOM_STRATEGY_PROJECTION) {
    workspace->projection = som_new_projection_workspace(context, &index->projections, index->k);
  }
  return workspace;
}

static void scan_panel(const som_search_index *index, som_index_workspace *workspace,
                       som_reranker *reranker) {
  const som_kernel *kernel = reranker->input.kernel;
  const som_panel *panel = &index->filter.panel;
  const som_query_source source = {
      kernel, &index->filter.normalization, panel->residual, reranker->quantized.rows,
      NULL,   reranker->block.row_count};
  som_queries *queries = workspace->queries;
  for (int first = 0; first < source.row_count; first += kernel->lane_count) {
    som_load_queries(&source, first, queries);
    workspace->bounds.count = 0;
    kernel->filter_groups(panel, (som_group_list){index->sequence, panel->group_count}, queries,
                          &workspace->bounds);
    som_enqueue_candidates(reranker, queries, &workspace->bounds);
  }
}

void som_collect_candidates(const som_search_index *index, som_index_workspace *workspace,
                            som_reranker *reranker) {
  if (index->strategy == SOM_STRATEGY_SCAN || workspace->backoff_blocks-- > 0) {
    scan_panel(index, workspace, reranker);
    return;
  }
  const som_pruned_search search = {&index->filter, index->sequence, workspace->queries,
                                    &workspace->bounds, reranker};
  const double cost =
      index->strategy == SOM_STRATEGY_TREE
          ? som_search_tree(&search, &index->tree, &workspace->tree)
          : som_search_projections(&search, &index->projections, &workspace->projection);
  const bool slower_than_scan =
      cost > (double)reranker->block.row_count * index->filter.panel.count;
  workspace->backoff_blocks = slower_than_scan && !index->forced ? BACKOFF_BLOCKS : 0;
}
