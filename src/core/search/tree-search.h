/* The search of a ball tree (search/ball-tree.h).
 *
 * The rows in a vector visit every ball that one of them needs, so similar rows must be searched
 * together. A block's rows first descend the tree greedily, and are sorted on each level by their
 * nearest ball, called their seed. The seed's units then give each row a threshold. */
#ifndef SOM_TREE_SEARCH_H
#define SOM_TREE_SEARCH_H

#include "search/ball-tree.h"
#include "search/rerank.h"

/* One worker's scratch memory. */
typedef struct {
  int *seeds;         /* [block_size]: by row */
  int *order;         /* [block_size]: the rows, sorted by seed */
  int *bucket_starts; /* [balls on level 0, plus 1] */
  int *lists[2];      /* each [balls on level 0, in whole groups] */
  bool *is_scanned;   /* [balls on level 0] */
  som_bounds origin;  /* one slot */
} som_tree_workspace;

som_tree_workspace som_new_tree_workspace(const som_context *context, const som_ball_tree *tree,
                                          int block_size);

/* Fills the reranker's queue. Returns the cost, as the number of pairs of a row and a unit that a
 * scan scores in the same time. */
double som_search_tree(const som_pruned_search *search, const som_ball_tree *tree,
                       som_tree_workspace *workspace);

#endif
