/* A Bloom filter that finds the few values of a long array that occur in a short one. */
#ifndef SOM_MATCHES_H
#define SOM_MATCHES_H

#include "base/context.h"

/* Lists in ascending order the indexes of all `values` that equal one in `table`, and of about one
 * in a hundred others. Returns their count.
 *
 *   out  out  [value_count] */
int som_find_possible_matches(const som_context *context, const double *values, int value_count,
                              const double *table, int table_count, int *out);

#endif
