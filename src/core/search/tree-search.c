#include "search/tree-search.h"

#include <math.h>
#include <string.h>

/* The seeds of one vector of rows, and the groups around each that hold enough units. */
enum { MAX_SEED_SPAN = 16, MAX_SEED_GROUPS = SOM_MAX_LANES * MAX_SEED_SPAN };

/* The time to load a vector of rows and select its candidates, as a number of scored groups. */
enum { LOAD_COST = 3 };

som_tree_workspace som_new_tree_workspace(const som_context *context, const som_ball_tree *tree,
                                          int block_size) {
  const size_t ball_count = (size_t)tree->levels[0].centers.group_count * SOM_GROUP_SIZE;
  return (som_tree_workspace){
      .seeds = som_allocate(context, (size_t)block_size, sizeof(int)),
      .order = som_allocate(context, (size_t)block_size, sizeof(int)),
      .bucket_starts = som_allocate(context, ball_count + 1, sizeof(int)),
      .lists = {som_allocate(context, ball_count, sizeof(int)),
                som_allocate(context, ball_count, sizeof(int))},
      .is_scanned = memset(som_allocate(context, ball_count, 1), 0, ball_count * sizeof(bool)),
      .origin = som_new_bounds(context, 1)};
}

static void sort_rows_by_seed(const som_tree_workspace *workspace, int row_count, int ball_count) {
  const int *seeds = workspace->seeds;
  int *starts = memset(workspace->bucket_starts, 0, ((size_t)ball_count + 1) * sizeof *starts);
  for (int row = 0; row < row_count; row++) starts[seeds[row] + 1]++;
  for (int ball = 1; ball < ball_count; ball++) starts[ball] += starts[ball - 1];
  for (int row = 0; row < row_count; row++) workspace->order[starts[seeds[row]]++] = row;
}

/* Lists, once each, the aligned runs of `span` groups that contain the seeds of the sorted rows in
 * `queries`. `span` is a power of two.
 *
 *   out  out  [MAX_SEED_GROUPS] */
static som_group_list list_seed_groups(const som_tree_workspace *workspace,
                                       const som_queries *queries, int lane_count, int span,
                                       int group_count, int *out) {
  int count = 0;
  for (int lane = 0, previous = -1; lane < lane_count; lane++) {
    const int first = workspace->seeds[queries->rows[lane]] & -span;
    for (int i = 0; i < span; i++) {
      out[count] = first + i;
      count += (first != previous) & (first + i < group_count);
    }
    previous = first;
  }
  return (som_group_list){out, count};
}

/* Sets each row's seed to about its nearest center on a level, among the children of the seeds
 * that its vector had on the level above. Returns the number of scored groups. */
static double descend_level(const som_pruned_search *search, const som_panel *centers,
                            const som_tree_workspace *workspace, const som_query_source *source) {
  const som_kernel *kernel = source->kernel;
  som_queries *queries = search->queries;
  double cost = 0;
  for (int first = 0; first < source->row_count; first += kernel->lane_count) {
    som_load_queries(source, first, queries);
    int seed_groups[MAX_SEED_GROUPS];
    som_group_list groups = {search->sequence, centers->group_count};
    if (source->order)
      groups =
          list_seed_groups(workspace, queries, kernel->lane_count, 1, groups.count, seed_groups);
    search->bounds->count = 0;
    kernel->filter_groups(centers, groups, queries, search->bounds);
    /* A row without a candidate is inactive, and any seed suits it. */
    for (int lane = 0; lane < kernel->lane_count; lane++) workspace->seeds[queries->rows[lane]] = 0;
    som_candidate *nearest = som_reserve_candidates(search->reranker);
    const int count = kernel->select_candidates(search->bounds, 0, queries, queries->rows, nearest);
    for (int i = 0; i < count; i++) workspace->seeds[nearest[i].row] = nearest[i].point;
    cost += groups.count + LOAD_COST;
  }
  sort_rows_by_seed(workspace, source->row_count, centers->count);
  return cost;
}

/* Sets `radius_factor` to the greatest distance at which a unit can reach the row's threshold. A
 * squared distance is |x|^2 + 2 (the origin's score - the unit's score). */
static void set_search_radii(const som_kernel *kernel, const som_ball_tree *tree,
                             som_bounds *origin, som_queries *queries) {
  kernel->bound_panel(&tree->origin, queries, origin);
  for (int lane = 0; lane < kernel->lane_count; lane++) {
    const double norm = (double)queries->scale[lane] * SOM_QUANTIZED_NORM;
    const double squared_distance =
        norm * norm * (1 + 0x1p-20) + 2 * ((double)origin->bounds[lane] - queries->threshold[lane]);
    queries->radius_factor[lane] = squared_distance > 0 ? sqrtf((float)squared_distance) : 0;
  }
}

/* Returns the groups of units that any row cannot prune, except for the `scanned` ones.
 *
 *   cost  in, out  the number of scored groups */
static som_group_list list_open_groups(const som_pruned_search *search, const som_ball_tree *tree,
                                       const som_tree_workspace *workspace, som_group_list scanned,
                                       double *cost) {
  const som_kernel *kernel = search->reranker->input.kernel;
  som_group_list open = {search->sequence, tree->levels[tree->level_count - 1].balls.group_count};
  for (int level = tree->level_count - 1; level >= 0; level--) {
    int *out = workspace->lists[level % 2];
    *cost += open.count;
    open.count = kernel->list_open_points(&tree->levels[level].balls, open, search->queries, out);
    open.indexes = out;
  }
  int *groups = workspace->lists[0], count = 0;
  for (int i = 0; i < scanned.count; i++) workspace->is_scanned[scanned.indexes[i]] = true;
  for (int i = 0; i < open.count; i++) {
    const int group = groups[count] = groups[i];
    count += !workspace->is_scanned[group];
  }
  for (int i = 0; i < scanned.count; i++) workspace->is_scanned[scanned.indexes[i]] = false;
  return (som_group_list){groups, count};
}

double som_search_tree(const som_pruned_search *search, const som_ball_tree *tree,
                       som_tree_workspace *workspace) {
  som_reranker *reranker = search->reranker;
  const som_kernel *kernel = reranker->input.kernel;
  const som_panel *units = &search->filter->panel;
  som_queries *queries = search->queries;
  som_query_source source = {kernel,         &search->filter->normalization,
                             tree->residual, reranker->quantized.rows,
                             NULL,           reranker->block.row_count};
  const int k = queries->k;
  double cost = 0;
  queries->k = 1;
  for (int level = tree->level_count - 1; level >= 0; level--) {
    cost += descend_level(search, &tree->levels[level].centers, workspace, &source);
    source.order = workspace->order;
  }
  queries->k = k;

  int span = 1;
  while (span * SOM_GROUP_SIZE < 3 * k && span < MAX_SEED_SPAN) span *= 2;
  for (int first = 0; first < source.row_count; first += kernel->lane_count) {
    som_load_queries(&source, first, queries);
    int seed_groups[MAX_SEED_GROUPS + 1];
    const som_group_list seeds = list_seed_groups(workspace, queries, kernel->lane_count, span,
                                                  units->group_count, seed_groups);
    search->bounds->count = 0;
    kernel->filter_groups(units, seeds, queries, search->bounds);
    set_search_radii(kernel, tree, &workspace->origin, queries);
    const som_group_list open = list_open_groups(search, tree, workspace, seeds, &cost);
    kernel->filter_groups(units, open, queries, search->bounds);
    som_enqueue_candidates(reranker, queries, search->bounds);
    cost += seeds.count + open.count + 1;
  }
  return cost * SOM_GROUP_SIZE * kernel->lane_count;
}
