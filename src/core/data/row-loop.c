#include "data/row-loop.h"

#include <math.h>

enum { BLOCK_VALUES = 28000, MAX_BLOCK_ROWS = 256 };

int som_choose_block_size(int column_count, double max_rows) {
  const int row_count = (int)fmin(max_rows, som_min(MAX_BLOCK_ROWS, BLOCK_VALUES / column_count));
  return som_max(1, row_count / SOM_TILE_ROWS) * SOM_TILE_ROWS;
}

som_row_block som_new_row_block(const som_context *context, int block_size, int column_count) {
  /* An odd number of cache lines per column spreads a row over all the cache's sets. */
  const size_t stride = (size_t)(som_ceil_div(block_size, SOM_TILE_ROWS) | 1) * SOM_TILE_ROWS;
  return (som_row_block){
      .values = som_allocate(context, stride * (size_t)column_count, sizeof(double)),
      .stride = stride};
}

typedef struct {
  void *workspace;
  som_row_block buffer;
} worker_state;

typedef struct {
  const som_row_loop *loop;
  const void *job;
  worker_state *workers;
} loop_state;

static void run_block(void *argument, size_t task, int worker) {
  const loop_state *state = argument;
  const som_row_loop *loop = state->loop;
  som_row_block block = state->workers[worker].buffer;
  block.first_row = (int)task * loop->block_size;
  block.row_count = som_min(loop->block_size, loop->table->row_count - block.first_row);
  if (loop->loading == SOM_LOAD_ROWS) {
    som_load_rows(loop->table, block.first_row, block.row_count, block.values, block.stride);
  }
  loop->process_block(state->job, state->workers[worker].workspace, &block);
}

void som_run_row_loop(const som_context *context, const som_row_loop *loop, const void *job) {
  const som_table *table = loop->table;
  const int worker_count =
      som_choose_worker_count(context, table->row_count * loop->cycles_per_row);
  worker_state *workers = som_allocate(context, (size_t)worker_count, sizeof *workers);
  for (int i = 0; i < worker_count; i++) {
    workers[i] = (worker_state){.workspace = loop->new_workspace(context, job, loop->block_size)};
    if (loop->loading == SOM_NO_BUFFER) continue;
    workers[i].buffer = som_new_row_block(context, loop->block_size, table->column_count);
  }
  loop_state state = {loop, job, workers};
  const size_t block_count = (size_t)som_ceil_div(table->row_count, loop->block_size);
  som_parallel_for(context, worker_count, block_count, run_block, &state);
}
