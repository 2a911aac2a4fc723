#include "search/search.h"

#include "kernels/statistics.h"
#include "search/bounded-search.h"
#include "search/exhaustive-search.h"
#include "search/filtered-search.h"
#include "search/sparse-search.h"

/* The filter's cost per unit grows with k, and exceeds that of exact distances beyond this. */
enum { MAX_FILTERED_K = 64 };

static bool is_complete(const som_context *context, const som_table *table) {
  som_table unweighted = *table;
  unweighted.weights = NULL;
  som_statistics *columns = som_allocate(context, (size_t)table->column_count, sizeof *columns);
  som_compute_statistics(context, &unweighted, columns);
  for (int column = 0; column < table->column_count; column++) {
    if (columns[column].count < table->row_count) return false;
  }
  return true;
}

void som_search(const som_context *context, const som_table *table,
                const som_quantized_table *quantized, const som_table *codes,
                const som_search_output *out) {
  const double *code_values = codes->columns[0].doubles;
  const int unit_count = codes->row_count;
  if (som_is_sparse(table)) {
    som_search_sparse(context, table, code_values, unit_count, out);
    return;
  }
  som_table rows = *table;
  if (som_is_angular(&rows.metric) && !rows.complete) rows.complete = is_complete(context, table);
  if (som_can_filter(&rows) && out->k <= MAX_FILTERED_K &&
      som_search_filtered(context, &rows, quantized, code_values, unit_count, out)) {
    return;
  }
  if (som_search_bounded(context, table, code_values, unit_count, out)) return;
  som_search_exhaustive(context, table, code_values, unit_count, out);
}
