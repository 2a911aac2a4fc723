/* The exact search for each row's k nearest units. */
#ifndef SOM_SEARCH_H
#define SOM_SEARCH_H

#include "search/output.h"
#include "search/quantized-table.h"

/* Returns whether the search uses the candidate filter on this table, and so gains from
 * som_quantize_table(). */
static inline bool som_can_filter(const som_table *table) {
  const bool angular = som_is_angular(&table->metric) && table->complete;
  return (som_is_euclidean(&table->metric) || angular) && !som_is_sparse(table);
}

/* Finds the `out->k` nearest units of every row, in the table's metric. The lowest unit index wins
 * a tie. Results do not depend on the kernel, the strategy or the number of threads.
 * search/sparse-search.h states the one exception to exactness.
 *
 *   quantized  in   the table after som_quantize_table(), or NULL
 *   codes      in   from som_wrap_matrix(), with values within the metric's limit
 *   out        out */
void som_search(const som_context *context, const som_table *table,
                const som_quantized_table *quantized, const som_table *codes,
                const som_search_output *out);

#endif
