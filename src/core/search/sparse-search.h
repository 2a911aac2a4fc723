/* The search for sparse rows, in time proportional to their stored entries.
 *
 * Units are ranked by the bounds from distance/sparse-bounds.h. If those leave the order open, the
 * row is expanded and the remaining candidates get exact distances. That would cost too much for a
 * row with over 10,000 zeros, so there, units whose distances differ only by rounding error are
 * ranked by their estimates. */
#ifndef SOM_SPARSE_SEARCH_H
#define SOM_SPARSE_SEARCH_H

#include "distance/sparse-row.h"
#include "search/output.h"

/* As som_search() for a table where som_is_sparse(), with `codes` as [unit_count][column_count]. */
void som_search_sparse(const som_context *context, const som_table *table, const double *codes,
                       int unit_count, const som_search_output *out);

/* Returns the BMU of the workspace's current row, or SOM_NO_UNIT if the row is not usable. */
int som_find_sparse_bmu(const som_sparse_workspace *workspace, const som_sparse_codes *codes);

/* As som_find_sparse_bmu(), with the distance, which is NaN if the row is not usable. */
som_match som_find_sparse_match(const som_sparse_workspace *workspace,
                                const som_sparse_codes *codes);

#endif
