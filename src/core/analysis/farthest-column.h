/* The column in which a row differs most from a code. */
#ifndef SOM_FARTHEST_COLUMN_H
#define SOM_FARTHEST_COLUMN_H

#include "data/table.h"

/* Finds each row's observed column with the largest absolute difference from its unit's code, times
 * the weight of the column's layer. An angular layer compares unit vectors. The lowest column wins
 * a tie. The cost for a sparse row is proportional to its stored entries.
 *
 *   codes    in   [unit_count][column_count]
 *   units    in   [row_count]; negative for none
 *   columns  out  [row_count]; -1 for a row without a unit */
void som_find_farthest_columns(const som_context *context, const som_table *table,
                               const double *codes, int unit_count, const int *units, int *columns);

#endif
