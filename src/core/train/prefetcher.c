#include "train/prefetcher.h"

static const double MAX_CHUNK_OPERATIONS = 1e8, MAX_CHUNK_VALUES = 2.5e5;

enum { CACHE_LINE_DOUBLES = 8 };

int som_get_max_chunk_size(const som_table *table, int unit_count) {
  const double max_size =
      fmin(MAX_CHUNK_VALUES, MAX_CHUNK_OPERATIONS / unit_count) / table->column_count;
  return (int)fmax(1, fmin(max_size, table->row_count));
}

static void plan_next_chunk(som_prefetcher *self) {
  const int step_count = self->table->row_count, batch_size = self->batch_size;
  int first = self->current.first + self->current.count;
  /* No training overlaps the loading of the first chunk, so chunks start small and double. */
  const int target_size = som_min(self->max_chunk_size,
                                  som_min(self->max_chunk_size, first) + self->max_chunk_size / 8);
  int capacity = som_max(1, target_size / batch_size) * batch_size;
  bool finds_bmus = true, updates_codes = true;
  if (batch_size > self->max_chunk_size) {
    /* A batch of several chunks is traversed twice: to find its BMUs, then to update the codes. */
    finds_bmus = self->current.finds_bmus;
    if (first % batch_size == 0 || first == step_count) {
      if (finds_bmus) first = (first - 1) / batch_size * batch_size;
      finds_bmus = !finds_bmus;
    }
    updates_codes = !finds_bmus;
    capacity = som_min(self->max_chunk_size, batch_size - first % batch_size);
  }
  const int count = som_min(capacity, step_count - first);
  self->next = (som_chunk){first,
                           count,
                           finds_bmus,
                           updates_codes,
                           self->next.schedule_values,
                           self->next.rows,
                           self->next.float_rows};
}

/* Returns the rows per task for a chunk of `row_count` rows, a multiple of SOM_BLOCK_STEPS. */
static int get_task_size(int row_count) {
  return som_ceil_div(row_count, SOM_PREFETCH_TASKS * SOM_BLOCK_STEPS) * SOM_BLOCK_STEPS;
}

static size_t get_task_stride(int row_count) {
  return som_pad_stride((size_t)get_task_size(row_count), sizeof(double));
}

/* The buffers share one allocation, which makes it large enough for large pages. The row buffers
 * are padded, because CACHE_LINE_DOUBLES rows are written at a time. */
static void allocate_buffers(const som_context *context, som_prefetcher *self) {
  const size_t column_count = (size_t)self->table->column_count,
               row_capacity = (size_t)self->max_chunk_size + CACHE_LINE_DOUBLES;
  const int task_count =
      som_min(SOM_PREFETCH_TASKS, som_ceil_div(self->max_chunk_size, SOM_BLOCK_STEPS));
  const size_t doubles_per_column = (size_t)task_count * get_task_stride(self->max_chunk_size),
               size = (doubles_per_column + 2 * row_capacity) * column_count;
  self->column_buffers = som_allocate(context, size, sizeof(double));
  som_prefer_large_pages(self->column_buffers, size * sizeof(double));
  self->current.rows = self->column_buffers + doubles_per_column * column_count;
  self->next.rows = self->current.rows + row_capacity * column_count;
}

som_prefetcher som_new_prefetcher(const som_context *context, const som_table *table,
                                  const som_online_plan *plan, const som_blocked_updater *updater,
                                  int unit_count) {
  som_prefetcher self = {table, plan, updater, som_min(plan->batch_size, table->row_count),
                         .max_chunk_size = som_get_max_chunk_size(table, unit_count)};
  self.current.schedule_values =
      som_allocate(context, (size_t)self.max_chunk_size, sizeof(som_schedule_values));
  self.next.schedule_values =
      som_allocate(context, (size_t)self.max_chunk_size, sizeof(som_schedule_values));
  if (!som_is_sparse(table)) allocate_buffers(context, &self);
  if (updater) {
    self.current.float_rows = som_new_float_rows(context, updater, self.max_chunk_size);
    self.next.float_rows = som_new_float_rows(context, updater, self.max_chunk_size);
  }
  plan_next_chunk(&self);
  return self;
}

bool som_advance_chunk(som_prefetcher *self) {
  const som_chunk finished = self->current;
  self->current = self->next;
  self->next = finished;
  plan_next_chunk(self);
  return self->current.count > 0;
}

void som_prefetch_chunk(const som_prefetcher *self, int task) {
  const som_chunk chunk = self->next;
  const som_table *table = self->table;
  const int task_size = get_task_size(chunk.count);
  const int offset = task * task_size, row_count = som_min(task_size, chunk.count - offset);
  for (int i = offset; i < offset + row_count; i++) {
    const double step = self->plan->completed_steps + chunk.first + i;
    chunk.schedule_values[i] =
        (som_schedule_values){som_evaluate_schedule(&self->plan->radius, step),
                              som_evaluate_schedule(&self->plan->rate, step)};
  }
  if (!chunk.rows || row_count <= 0) return;
  const size_t column_count = (size_t)table->column_count, stride = get_task_stride(chunk.count);
  const som_codebook columns = {self->column_buffers + (size_t)task * stride * column_count, stride,
                                row_count, table->column_count};
  double *rows = chunk.rows + (size_t)offset * column_count;
  som_load_rows(table, chunk.first + offset, row_count, columns.values, stride);
  /* Transpose to row-major order. Both buffers are padded for the rows past `row_count`. */
  for (size_t first = 0; first < (size_t)row_count; first += CACHE_LINE_DOUBLES) {
    for (size_t k = 0; k < column_count; k++) {
      SOM_UNROLL
      for (size_t i = 0; i < CACHE_LINE_DOUBLES; i++) {
        rows[(first + i) * column_count + k] = columns.values[k * stride + first + i];
      }
    }
  }
  if (!chunk.float_rows || !chunk.finds_bmus) return;
  som_convert_rows(self->updater, columns, chunk.float_rows + offset / SOM_BLOCK_STEPS);
}
