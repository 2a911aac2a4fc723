/* The parallel loop over a table's rows, in blocks that fit the cache. */
#ifndef SOM_ROW_LOOP_H
#define SOM_ROW_LOOP_H

#include "data/table.h"

/* The rows that a kernel quantizes and scores together. */
enum { SOM_TILE_ROWS = 8 };

/* Consecutive rows of a table, with the worker's buffer for their scaled values: column k of row
 * first_row + i is values[k * stride + i]. */
typedef struct {
  int first_row, row_count;
  double *values; /* holds `block_size` rows; NULL with SOM_NO_BUFFER */
  size_t stride;
} som_row_block;

typedef enum {
  SOM_LOAD_ROWS,   /* the loop fills each block's `values` */
  SOM_BUFFER_ONLY, /* `values` is uninitialized; process_block() loads the rows that it needs */
  SOM_NO_BUFFER
} som_row_loading;

typedef struct {
  const som_table *table;
  int block_size;        /* rows per block, usually from som_choose_block_size() */
  double cycles_per_row; /* a rough cost, which decides the number of threads */
  som_row_loading loading;

  /* Returns one worker's scratch memory. It runs on the caller's thread, so it may allocate. */
  void *(*new_workspace)(const som_context *context, const void *job, int block_size);

  /* Runs on any thread, in any order of blocks. It must not allocate. */
  void (*process_block)(const void *job, void *workspace, const som_row_block *block);
} som_row_loop;

/* Calls process_block() once for every block of rows. `job` is passed to both callbacks. */
void som_run_row_loop(const som_context *context, const som_row_loop *loop, const void *job);

/* Returns a multiple of SOM_TILE_ROWS whose values fit the cache. It is at most `max_rows`, but at
 * least one tile. */
int som_choose_block_size(int column_count, double max_rows);

/* Returns an empty block with a buffer for `block_size` rows, rounded up to whole tiles. */
som_row_block som_new_row_block(const som_context *context, int block_size, int column_count);

#endif
