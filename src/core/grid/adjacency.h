/* The adjacent units of every unit. */
#ifndef SOM_ADJACENCY_H
#define SOM_ADJACENCY_H

#include "grid/grid.h"

/* A list of units for each unit or row: `units` is [count][slot_count], with -1 in unused slots. */
typedef struct {
  int slot_count;
  const int *units;
} som_adjacency;

/* Returns the adjacent units of each unit of `grid`. Unused slots come last. */
som_adjacency som_new_adjacency(const som_context *context, const som_grid *grid);

/* Returns the number of rows whose BMU and second BMU both exist and are not adjacent.
 *
 *   bmus, second_bmus  in  [row_count]: one-based; any value that is not a unit stands for none */
int som_count_topographic_errors(const som_context *context, const som_grid *grid, const int *bmus,
                                 const int *second_bmus, int row_count);

#endif
