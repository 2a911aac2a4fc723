/* Weighted medians of a table's columns, by group of rows. */
#ifndef SOM_MEDIANS_H
#define SOM_MEDIANS_H

#include "data/table.h"

/* Computes the medians of the unscaled, observed values of a dense table with positive row weights.
 * If the weight up to a value is exactly half of the total, the median is midway to the next value,
 * so whole weights act as repeated rows.
 *
 *   groups        [row_count]: each row's group, from 0 to group_count - 1
 *   medians  out  [column_count][group_count + 1]: each group, then all rows; NaN without a value
 */
void som_compute_medians(const som_context *context, const som_table *table, const int *groups,
                         int group_count, double *medians);

#endif
