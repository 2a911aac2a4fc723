#include "train/online.h"

#include "train/mask-cache.h"
#include "train/prefetcher.h"
#include "train/sparse-update.h"

/* Below these sizes, blocked updates are slower than single steps. */
enum { MIN_BLOCKED_COLUMNS = 20, MIN_BLOCKED_UNITS = 32, MIN_BLOCKED_BATCH_SIZE = 8 };

enum { CACHE_LINE_DOUBLES = 8, BACKOFF_CHUNKS = 7 };

typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  const som_online_plan *plan;
  som_codebook codes;
  som_weight_generator generator;
  som_mask mask;         /* a view of the generator's weights */
  som_mask_cache *masks; /* NULL if unsupported or slower */
  som_prefetcher prefetcher;
  som_evaluator *evaluator;
  som_sparse_updater *sparse_updater;   /* NULL for dense rows */
  som_blocked_updater *blocked_updater; /* NULL if unsupported or slower */
  int *bmus;                            /* [batch_size] */
  int *columns;                         /* [column_count]: the current row's observed columns */
  double *squared_distances;            /* [codes.stride]: scratch for find_online_bmu() */
  double *observed_values;              /* [column_count]: the current row's observed values */
  const double *pending_row; /* a row whose update is fused with the next search, or NULL */
  bool complete_euclidean;   /* Euclidean distance on complete dense rows */
  int ambiguous_count;       /* the BMUs in this chunk that float32 could not decide */
  int backoff_count;         /* the remaining chunks without blocked updates */
} trainer;

static const double *get_row(const trainer *self, int step) {
  return som_get_prefetched_row(&self->prefetcher, step);
}

SOM_INLINE void prefetch_row(const trainer *self, int step) {
  for (int k = 0; k < self->codes.column_count; k += CACHE_LINE_DOUBLES)
    SOM_PREFETCH(get_row(self, step) + k);
}

static som_entries get_entries(const trainer *self, const double *row) {
  const int column_count = self->codes.column_count;
  if (self->table->complete) return (som_entries){column_count, self->columns, row};
  return som_collect_observed(row, column_count, self->columns, self->observed_values);
}

static int find_exact_bmu(const trainer *self, const double *row) {
  const som_code_view code_view = som_view_codebook(self->codes);
  if (!som_set_row(self->evaluator, row, 1)) return SOM_NO_UNIT;
  return som_find_bmu(self->evaluator, &code_view).unit;
}

static int find_step_bmu(trainer *self, int step) {
  if (self->sparse_updater) return som_find_sparse_updater_bmu(self->sparse_updater, step);
  const double *row = get_row(self, step);
  prefetch_row(self, step + 3);
  if (som_is_euclidean(&self->table->metric)) {
    const som_entries entries = get_entries(self, row);
    const int bmu = self->kernel->find_online_bmu(&self->codes, &entries, &self->generator.weights,
                                                  self->pending_row, self->squared_distances);
    self->pending_row = NULL;
    if (bmu >= 0) return bmu;
  }
  return find_exact_bmu(self, row);
}

static void generate_step_weights(trainer *self, int step, int bmu) {
  const som_schedule_values scheduled = som_get_schedule_values(&self->prefetcher, step);
  som_generate_weights(&self->generator,
                       (som_neighborhood){self->plan->neighborhood, scheduled.radius},
                       scheduled.rate, bmu);
}

SOM_INLINE const som_mask *get_step_mask(trainer *self, int step, int bmu) {
  const som_schedule_values scheduled = som_get_schedule_values(&self->prefetcher, step);
  if (self->masks) return som_get_mask(self->masks, scheduled.radius, scheduled.rate, bmu);
  generate_step_weights(self, step, bmu);
  self->mask = som_weights_to_mask(&self->generator.weights);
  return &self->mask;
}

/* Applies one step's update. With `before_search`, the update may be left to the next search,
 * which then makes one pass over the codebook for both. */
static void apply_update(trainer *self, int step, int bmu, bool before_search) {
  if (bmu == SOM_NO_UNIT) return;
  if (self->masks) {
    self->kernel->update_masked(&self->codes, get_step_mask(self, step, bmu), get_row(self, step));
    return;
  }
  generate_step_weights(self, step, bmu);
  if (self->sparse_updater) {
    som_update_sparse(self->sparse_updater, step, &self->generator.weights);
  } else if (self->complete_euclidean && before_search) {
    self->pending_row = get_row(self, step);
  } else {
    const som_entries entries = get_entries(self, get_row(self, step));
    self->kernel->update_codes(&self->codes, &self->generator.weights, &entries, true);
  }
}

/* Runs steps [first, last), which belong to one batch, without blocking. */
static void run_unblocked_batch(trainer *self, int first, int last, int *bmus) {
  const som_chunk *chunk = &self->prefetcher.current;
  const bool has_next_batch = last < chunk->first + chunk->count;
  for (int step = first; chunk->finds_bmus && step < last; step++) {
    bmus[step - first] = find_step_bmu(self, step);
  }
  for (int step = first; chunk->updates_codes && step < last; step++) {
    apply_update(self, step, bmus[step - first], has_next_batch && step + 1 == last);
  }
}

/* A block's rows in float32 and in double precision. Its first step is `start`, and steps start
 * + [first, last) are to be run. */
typedef struct {
  const som_float_rows *float_rows;
  const double *rows;
  int start, first, last;
} block_range;

/* Returns the part of the block containing `step` that lies in [step, last). */
static block_range get_block_range(const trainer *self, int step, int last) {
  const som_chunk *chunk = &self->prefetcher.current;
  const int block_index = (step - chunk->first) / SOM_BLOCK_STEPS,
            start = chunk->first + block_index * SOM_BLOCK_STEPS;
  return (block_range){chunk->float_rows + block_index, get_row(self, start), start, step - start,
                       som_min(SOM_BLOCK_STEPS, last - start)};
}

/* Returns the BMU of the block's step i, by an exact search if the prediction is ambiguous. */
SOM_INLINE int find_block_bmu(trainer *self, const block_range *block, int i) {
  const int bmu = som_predict_bmu(self->blocked_updater, i);
  if (bmu >= 0) return bmu;
  self->ambiguous_count++;
  som_flush_updates(self->blocked_updater, block->rows);
  return find_step_bmu(self, block->start + i);
}

SOM_INLINE void defer_block_step(trainer *self, const block_range *block, int i, int bmu) {
  if (bmu == SOM_NO_UNIT) return;
  prefetch_row(self, block->start + i);
  const som_mask *mask = get_step_mask(self, block->start + i, bmu);
  som_defer_update(self->blocked_updater, i, mask,
                   som_get_schedule_values(&self->prefetcher, block->start + i).rate);
}

/* Runs steps [first, last) in blocks, for a batch size of 1. */
static void run_sequential_blocks(trainer *self, int first, int last) {
  for (int step = first; step < last; step += SOM_BLOCK_STEPS) {
    const block_range block = get_block_range(self, step, last);
    som_begin_block(self->blocked_updater, block.float_rows, 0, block.last);
    for (int i = 0; i < block.last; i++) {
      defer_block_step(self, &block, i, find_block_bmu(self, &block, i));
    }
    som_flush_updates(self->blocked_updater, block.rows);
  }
}

/* Runs steps [first, last), which belong to one batch, in blocks. */
static void run_blocked_batch(trainer *self, int first, int last, int *bmus) {
  const som_chunk *chunk = &self->prefetcher.current;
  for (int step = first; chunk->finds_bmus && step < last;) {
    const block_range block = get_block_range(self, step, last);
    som_begin_block(self->blocked_updater, block.float_rows, block.first, block.last);
    for (int i = block.first; i < block.last; i++) {
      bmus[step++ - first] = find_block_bmu(self, &block, i);
    }
  }
  for (int step = first; chunk->updates_codes && step < last;) {
    const block_range block = get_block_range(self, step, last);
    for (int i = block.first; i < block.last; i++)
      defer_block_step(self, &block, i, bmus[step++ - first]);
    som_flush_updates(self->blocked_updater, block.rows);
  }
}

static void train_chunk(trainer *self) {
  const som_chunk chunk = self->prefetcher.current;
  const int batch_size = self->prefetcher.batch_size, end = chunk.first + chunk.count;
  const bool use_blocks = self->blocked_updater && self->backoff_count == 0;
  if (use_blocks) som_convert_codes(self->blocked_updater);
  if (use_blocks && batch_size == 1) {
    run_sequential_blocks(self, chunk.first, end);
    return;
  }
  int *bmus = self->bmus + chunk.first % batch_size;
  for (int first = chunk.first, last; first < end; first = last) {
    last = first + som_min(batch_size, end - first);
    (use_blocks ? run_blocked_batch : run_unblocked_batch)(self, first, last, bmus);
  }
}

/* Task 0 trains on the current chunk, while the other tasks load the next one. */
static void run_chunk_task(void *argument, size_t task, int worker) {
  (void)worker;
  trainer *self = argument;
  if (task == 0) {
    train_chunk(self);
  } else {
    som_prefetch_chunk(&self->prefetcher, (int)task - 1);
  }
}

/* Nearly equal or outlying codes make BMUs ambiguous in float32. If over 25% of a chunk's are,
 * blocked updates are disabled for BACKOFF_CHUNKS chunks. */
static void train_chunks(const som_context *context, trainer *self) {
  const int worker_count = som_choose_worker_count(
      context, 20.0 * self->prefetcher.max_chunk_size * self->codes.column_count);
  do {
    self->ambiguous_count = 0;
    som_parallel_for(context, worker_count, 1 + SOM_PREFETCH_TASKS, run_chunk_task, self);
    const bool too_ambiguous = context->blocked_updates == SOM_IF_FASTER &&
                               self->ambiguous_count > self->prefetcher.current.count / 4;
    self->backoff_count = too_ambiguous ? BACKOFF_CHUNKS : som_max(0, self->backoff_count - 1);
  } while (som_advance_chunk(&self->prefetcher));
}

static bool should_use_blocks(const som_context *context, const trainer *self, int batch_size) {
  /* A Mexican hat's negative weights amplify rounding errors from step to step, so the margin of
   * a sequential block does not bound them. */
  if (!self->complete_euclidean || (self->plan->neighborhood == SOM_MEXICAN_HAT && batch_size == 1))
    return false;
  if (context->blocked_updates != SOM_IF_FASTER) return context->blocked_updates == SOM_ALWAYS;
  const int unit_count = self->codes.unit_count;
  return self->kernel->lane_count > 1 && self->codes.column_count >= MIN_BLOCKED_COLUMNS &&
         unit_count >= MIN_BLOCKED_UNITS &&
         (batch_size == 1 || batch_size >= MIN_BLOCKED_BATCH_SIZE) &&
         som_get_max_chunk_size(self->table, unit_count) >= MIN_BLOCKED_BATCH_SIZE;
}

static void init_trainer(const som_context *context, trainer *self) {
  const som_table *table = self->table;
  const int column_count = table->column_count, unit_count = self->codes.unit_count;
  const som_online_plan *plan = self->plan;
  const int batch_size = som_min(plan->batch_size, table->row_count);
  self->bmus = som_allocate(context, (size_t)batch_size, sizeof(int));
  if (som_is_sparse(table)) {
    self->sparse_updater = som_new_sparse_updater(context, table, self->codes);
  } else {
    self->complete_euclidean = table->complete && som_is_euclidean(&table->metric);
    self->evaluator = som_new_evaluator(context, &table->metric, column_count, unit_count);
    self->columns = som_allocate(context, (size_t)column_count, sizeof(int));
    for (int k = 0; k < column_count; k++) self->columns[k] = k;
    self->observed_values = som_allocate(context, (size_t)column_count, sizeof(double));
    self->squared_distances = som_allocate(context, self->codes.stride, sizeof(double));
  }
  if (self->complete_euclidean && plan->neighborhood == SOM_BUBBLE &&
      context->mask_cache != SOM_NEVER) {
    const double start_radius = som_evaluate_schedule(&plan->radius, plan->completed_steps);
    const double end_radius =
        som_evaluate_schedule(&plan->radius, plan->completed_steps + table->row_count - 1);
    self->masks =
        som_new_mask_cache(context, &self->generator, start_radius, end_radius, table->row_count);
  }
  if (should_use_blocks(context, self, batch_size)) {
    self->blocked_updater = som_new_blocked_updater(context, table, self->codes, batch_size == 1);
  }
  self->prefetcher = som_new_prefetcher(context, table, plan, self->blocked_updater, unit_count);
}

bool som_train_online(const som_context *context, const som_table *table, const som_grid *grid,
                      const som_online_plan *plan, double *codes) {
  if (table->row_count == 0) return true;
  trainer self = {context->kernel, table, plan,
                  .generator = som_new_weight_generator(context, grid)};
  self.codes = som_new_codebook(context, codes, table->column_count, grid->unit_count);
  init_trainer(context, &self);
  train_chunks(context, &self);
  if (self.sparse_updater) som_apply_code_scales(self.sparse_updater);

  bool bounded = true;
  const double value_limit = som_get_value_limit(&table->metric);
  const size_t column_count = (size_t)table->column_count;
  for (size_t u = 0; u < (size_t)grid->unit_count; u++) {
    for (size_t k = 0; k < column_count; k++) {
      codes[u * column_count + k] = self.codes.values[k * self.codes.stride + u];
      bounded = bounded && fabs(codes[u * column_count + k]) <= value_limit;
    }
  }
  return bounded;
}
