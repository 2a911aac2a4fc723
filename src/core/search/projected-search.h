/* The search of wide rows by their projections (search/pca-projection.h).
 *
 * The units with the best projected scores are scored on all columns first, which gives each row a
 * threshold. So are then the other units whose projected bound reaches it. */
#ifndef SOM_PROJECTED_SEARCH_H
#define SOM_PROJECTED_SEARCH_H

#include "search/rerank.h"

/* One worker's scratch memory. */
typedef struct {
  som_queries *queries;      /* of the projections */
  float *biases;             /* the storage of `queries->biases`; NULL if no value is missing */
  int *missing_columns;      /* [column_count + 1] */
  som_candidate *candidates; /* [som_count_selectable()] */
} som_projection_workspace;

som_projection_workspace som_new_projection_workspace(const som_context *context,
                                                      const som_panel *projections, int k);

/* Fills the reranker's queue. Returns the cost, as som_search_tree() does. */
double som_search_projections(const som_pruned_search *search, const som_panel *projections,
                              const som_projection_workspace *workspace);

#endif
