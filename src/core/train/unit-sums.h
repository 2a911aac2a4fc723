/* Per-unit sums of rows. They are additive over any partition of the rows. */
#ifndef SOM_UNIT_SUMS_H
#define SOM_UNIT_SUMS_H

#include "kernels/kernel.h"

/* Returns the doubles per record. A unit's record is the weighted sum of each scaled column,
 * followed by the total weight: one value if the table is complete, otherwise one per column. */
static inline int som_get_record_length(const som_table *table) {
  return table->column_count + (table->complete ? 1 : table->column_count);
}

/* Sums the rows by BMU. The order of additions does not depend on the thread count.
 *
 *   bmus     in   [row_count]; a row with SOM_NO_UNIT is skipped
 *   records  out  [unit_count][som_get_record_length(table)] */
void som_compute_unit_sums(const som_context *context, const som_table *table, const int *bmus,
                           int unit_count, double *records);

#endif
