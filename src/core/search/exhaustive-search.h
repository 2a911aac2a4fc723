/* The search that computes every exact distance. It supports every metric. */
#ifndef SOM_EXHAUSTIVE_SEARCH_H
#define SOM_EXHAUSTIVE_SEARCH_H

#include "data/table.h"
#include "search/output.h"

/* As som_search(), with `codes` as [unit_count][column_count]. */
void som_search_exhaustive(const som_context *context, const som_table *table, const double *codes,
                           int unit_count, const som_search_output *out);

#endif
