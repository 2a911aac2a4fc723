/* The search for dense rows in a Euclidean or angular metric. For each block of rows, a strategy
 * (search/strategy.h) runs the candidate filter, and a reranker (search/rerank.h) orders the
 * candidates by exact distance. */
#ifndef SOM_FILTERED_SEARCH_H
#define SOM_FILTERED_SEARCH_H

#include "search/output.h"
#include "search/quantized-table.h"

/* As som_search() for a table where som_can_filter(), with `codes` as [unit_count][column_count].
 * Returns false, and writes nothing, if the metric is angular and som_normalize_codes() fails. */
bool som_search_filtered(const som_context *context, const som_table *table,
                         const som_quantized_table *quantized, const double *codes, int unit_count,
                         const som_search_output *out);

#endif
