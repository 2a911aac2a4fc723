/* Double-buffered loading of rows for online training. A dense table stores each row scattered
 * over its columns, so other threads load the next chunk of rows during training on the current
 * one. */
#ifndef SOM_PREFETCHER_H
#define SOM_PREFETCHER_H

#include "train/blocked-update.h"
#include "train/online.h"

typedef struct {
  double radius, rate;
} som_schedule_values;

/* Steps [first, first + count): few enough for prompt interrupts and for their rows to fit the
 * cache. A chunk holds whole batches if they fit. Otherwise it holds part of one batch, and
 * either only finds its BMUs or only updates the codes. */
typedef struct {
  int first, count;
  bool finds_bmus, updates_codes;
  som_schedule_values *schedule_values; /* [count] */
  double *rows;                         /* [count][column_count]; NULL for sparse rows */
  som_float_rows *float_rows;           /* one per block; NULL without blocked updates */
} som_chunk;

typedef struct {
  const som_table *table;
  const som_online_plan *plan;
  const som_blocked_updater *updater; /* may be NULL */
  int batch_size, max_chunk_size;
  som_chunk current, next;
  double *column_buffers; /* each task's column-major buffer */
} som_prefetcher;

/* Returns the maximum number of steps per chunk on a map of `unit_count` units. */
int som_get_max_chunk_size(const som_table *table, int unit_count);

/* Returns a prefetcher whose current chunk is empty and whose next chunk, not yet loaded, is the
 * first. Unless `updater` is NULL, rows are also converted to float32. */
som_prefetcher som_new_prefetcher(const som_context *context, const som_table *table,
                                  const som_online_plan *plan, const som_blocked_updater *updater,
                                  int unit_count);

enum { SOM_PREFETCH_TASKS = 4 };

/* Loads one part of the next chunk, for `task` in [0, SOM_PREFETCH_TASKS). Tasks may run
 * concurrently with each other and with training on the current chunk. */
void som_prefetch_chunk(const som_prefetcher *self, int task);

/* Makes the next chunk the current one, and returns whether it has any steps. */
bool som_advance_chunk(som_prefetcher *self);

/* Returns the radius and rate of `step`, which must be in the current chunk. */
static inline som_schedule_values som_get_schedule_values(const som_prefetcher *self, int step) {
  return self->current.schedule_values[step - self->current.first];
}

/* Returns the scaled row of `step`, [column_count], which must be in the current chunk. */
static inline const double *som_get_prefetched_row(const som_prefetcher *self, int step) {
  return self->current.rows +
         (size_t)(step - self->current.first) * (size_t)self->table->column_count;
}

#endif
