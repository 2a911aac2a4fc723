/* Pruning for large maps: a tree of balls, each of which encloses similar codes.
 *
 * If a unit in a ball of radius R is within distance L of a row, the ball's center is within L + R.
 * In terms of scores (search/filter.h), the ball can be skipped unless the score of its center plus
 * R L + R^2 / 2 reaches the row's threshold. The queries store L as `radius_factor`. */
#ifndef SOM_BALL_TREE_H
#define SOM_BALL_TREE_H

#include "search/filter.h"

enum { SOM_MAX_LEVELS = 7 };

/* Ball i encloses group i of the level below, or on level 0, of the filter's panel. */
typedef struct {
  som_panel centers;
  som_panel balls; /* the same points, with R as `radius` and R^2 / 2 subtracted from `bias` */
} som_tree_level;

typedef struct {
  som_tree_level levels[SOM_MAX_LEVELS];
  int level_count;
  som_panel origin; /* one point, the rows' origin, whose score converts scores to distances */
  float residual;   /* the maximum over all panels, including the filter's */
} som_ball_tree;

/* Returns a permutation of the unit indexes in which every ball is a run of similar codes.
 *
 *   codes  in  [unit_count][column_count] */
int *som_order_for_tree(const som_context *context, const double *codes, int unit_count,
                        int column_count);

/* Returns a tree over the filter's panel.
 *
 *   codes          in  the filter's points, in the order from som_order_for_tree()
 *   row_origin     in  [column_count]
 *   max_top_count      the most balls on the top level; at least SOM_GROUP_SIZE */
som_ball_tree som_new_ball_tree(const som_context *context, const som_filter *filter,
                                const double *codes, const double *row_origin, int max_top_count);

#endif
