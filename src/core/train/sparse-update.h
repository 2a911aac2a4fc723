/* Online updates whose cost is proportional to a sparse row's number of entries.
 *
 * In a column where the row is zero, an update only multiplies the code by 1 - weight. So each
 * code is represented as a scale times stored values: an update multiplies the scale, and
 * changes the stored values only in the row's columns. */
#ifndef SOM_SPARSE_UPDATE_H
#define SOM_SPARSE_UPDATE_H

#include "search/sparse-search.h"

typedef struct som_sparse_updater som_sparse_updater;

/* Returns an updater that modifies `codes` in place. They hold stored values, not the actual
 * codes, until som_apply_code_scales() is called. */
som_sparse_updater *som_new_sparse_updater(const som_context *context, const som_table *table,
                                           som_codebook codes);

/* Multiplies the stored values by their scales, and resets the scales to 1. */
void som_apply_code_scales(som_sparse_updater *self);

/* Returns the BMU of the table's row `row`, or SOM_NO_UNIT if it has none. */
int som_find_sparse_updater_bmu(som_sparse_updater *self, int row);

/* Returns the nearest of the units from `first_unit` to `end_unit` - 1, or {SOM_NO_UNIT, NaN}. */
som_match som_find_sparse_updater_match(som_sparse_updater *self, int row, int first_unit,
                                        int end_unit);

/* Updates the codes toward the table's row `row`. Overwrites weights->values. */
void som_update_sparse(som_sparse_updater *self, int row, const som_update_weights *weights);

#endif
