/* Generalized learning vector quantization (Sato and Yamada). */
#ifndef SOM_LVQ_H
#define SOM_LVQ_H

#include "analysis/edges.h"

/* Runs one pass over the rows, in order. Each row attracts the nearest unit of its class and
 * repels the nearest unit of any other class, most strongly if it is equally far from both.
 *
 *   unit_pairs  in       [row_count][2]: those two units; a row that lacks either is skipped
 *   rate        in       the learning rate
 *   codes       in, out  [unit_count][column_count] */
void som_train_lvq(const som_context *context, const som_table *table,
                   const som_adjacency *unit_pairs, double rate, double *codes);

/* The same for a table where som_is_sparse(), in time proportional to its stored entries. Each step
 * finds its own two units. The units of a class must be consecutive.
 *
 *   class_ranges  in  [row_count][2]: the first and last unit of the row's class, or -1
 *   rates         in  [row_count] */
void som_train_sparse_lvq(const som_context *context, const som_table *table,
                          const som_adjacency *class_ranges, const double *rates, int unit_count,
                          double *codes);

#endif
