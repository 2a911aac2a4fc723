/* The search for dense rows in the metrics that the quantized filter does not support. It bounds
 * the distances to all units in single precision (search/layer-bounds.h), and an evaluator ranks
 * the units that may be among the k nearest. */
#ifndef SOM_BOUNDED_SEARCH_H
#define SOM_BOUNDED_SEARCH_H

#include "data/table.h"
#include "search/output.h"

/* As som_search(), with `codes` as [unit_count][column_count]. Returns false, and writes nothing,
 * if the bounds do not hold for these codes or `context->float_bounds` rules them out. */
bool som_search_bounded(const som_context *context, const som_table *table, const double *codes,
                        int unit_count, const som_search_output *out);

#endif
