/* Linear maps of a table's rows, for dimensionality reduction. */
#ifndef SOM_PROJECT_H
#define SOM_PROJECT_H

#include "kernels/kernel.h"

/* Column k adds its value times weights[k][j] to output j, or to output targets[k][j] if `targets`
 * is not NULL. Both arrays are [column_count][weights_per_column]. A missing value adds nothing. */
typedef struct {
  const double *weights;
  const int *targets;
  int weights_per_column, output_count;
} som_linear_map;

/* Applies `map` to the scaled rows. The table's metric is ignored.
 *
 *   out  out  [output_count][row_count]; NaN for a row in which every value is missing */
void som_apply_linear_map(const som_context *context, const som_table *table,
                          const som_linear_map *map, double *out);

#endif
