/* Unit insertion for growing maps. */
#ifndef SOM_GROW_H
#define SOM_GROW_H

#include "distance/evaluator.h"

/* The map's units before the insertion, and the result of searching them. */
typedef struct {
  const double *codes; /* [unit_count][column_count] */
  int unit_count;
  const int *bmus;         /* [row_count] */
  const double *distances; /* [row_count]: from each row to its BMU */
} som_existing_units;

/* The output of som_insert_units(). New units are numbered after the existing ones. */
typedef struct {
  int capacity;
  int *rows;     /* [capacity]: the row that each unit was created from */
  int *parents;  /* [capacity]: that row's BMU, existing or new */
  double *codes; /* [capacity][column_count] */
} som_inserted_units;

/* Processes the rows in order, and inserts a unit for each that is farther than `threshold` from
 * every existing or new unit. Its code is the row, with missing values taken from the row's BMU.
 * Stops at out->capacity, and returns the number of new units. */
int som_insert_units(const som_context *context, const som_table *table,
                     const som_existing_units *existing, double threshold,
                     const som_inserted_units *out);

#endif
