#include "kernels/statistics.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/kernel.h"

/* A task covers TASK_ROWS rows of one column, in chunks that stay in the cache for both passes. */
enum { CHUNK_ROWS = 1024, TASK_ROWS = 64 * CHUNK_ROWS };

static const som_statistics EMPTY_STATISTICS = {0, 0, INFINITY, -INFINITY, 0, 0};

/* hypot() avoids squares that could overflow or underflow. */
som_statistics som_merge_statistics(som_statistics a, som_statistics b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const double weight = a.weight + b.weight, deviation = b.mean - a.mean;
  const double fraction_a = a.weight / weight, fraction_b = b.weight / weight;
  const double within =
      hypot(a.std_deviation * sqrt(fraction_a), b.std_deviation * sqrt(fraction_b));
  return (som_statistics){
      .count = a.count + b.count,
      .weight = weight,
      .min = fmin(a.min, b.min),
      .max = fmax(a.max, b.max),
      .mean = a.mean + deviation * fraction_b,
      .std_deviation = hypot(within, deviation * sqrt(fraction_a * fraction_b))};
}

static som_statistics summarize_lanes(const som_kernel *kernel, som_column_chunk chunk, int count) {
  if (count == 0) return EMPTY_STATISTICS;
  const som_moments moments = kernel->compute_moments(&chunk);
  return (som_statistics){count,       moments.weight, moments.min,
                          moments.max, moments.mean,   moments.std_deviation};
}

/* The last values are padded to whole lanes with copies of weight 0. */
static som_statistics summarize_complete(const som_kernel *kernel, som_column_chunk chunk) {
  const int tail_count = chunk.count % SOM_MOMENT_LANES;
  chunk.count -= tail_count;
  double values[SOM_MOMENT_LANES], weights[SOM_MOMENT_LANES] = {0};
  for (int i = 0; tail_count > 0 && i < SOM_MOMENT_LANES; i++) {
    values[i] = chunk.values[chunk.count + i % tail_count];
    if (i < tail_count) weights[i] = chunk.weights ? chunk.weights[chunk.count + i] : 1;
  }
  const som_column_chunk tail = {values, weights, values, SOM_MOMENT_LANES};
  return som_merge_statistics(summarize_lanes(kernel, chunk, chunk.count),
                              summarize_lanes(kernel, tail, tail_count));
}

/* `chunk.count` is any number up to CHUNK_ROWS. A missing value makes the mean NaN, in which case
 * the observed values are compacted and summarized again. */
static som_statistics summarize_chunk(const som_kernel *kernel, som_column_chunk chunk) {
  const som_statistics if_complete = summarize_complete(kernel, chunk);
  if (!isnan(if_complete.mean)) return if_complete;
  double values[CHUNK_ROWS], weights[CHUNK_ROWS];
  int count = 0;
  for (int i = 0; i < chunk.count; i++) {
    values[count] = chunk.values[i];
    if (chunk.weights) weights[count] = chunk.weights[i];
    count += !isnan(chunk.values[i]);
  }
  return summarize_complete(
      kernel, (som_column_chunk){values, chunk.weights ? weights : NULL, chunk.upcoming, count});
}

typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  size_t tasks_per_column;
  som_statistics *partial_results;
} statistics_job;

static void run_statistics_task(void *argument, size_t task, int worker) {
  (void)worker;
  const statistics_job *job = argument;
  const int column = (int)(task / job->tasks_per_column),
            first_row = (int)(task % job->tasks_per_column) * TASK_ROWS;
  const int count = som_min(TASK_ROWS, job->table->row_count - first_row);
  som_statistics total = EMPTY_STATISTICS;
  for (int i = 0; i < count; i += CHUNK_ROWS) {
    const int chunk_size = som_min(CHUNK_ROWS, count - i);
    double values[CHUNK_ROWS], weights[CHUNK_ROWS];
    som_column_chunk chunk = {
        som_read_raw_values(job->table, column, first_row + i, chunk_size, values),
        som_read_row_weights(job->table, first_row + i, chunk_size, weights), NULL, chunk_size};
    const bool has_next = chunk.values != values && count - i >= 2 * CHUNK_ROWS;
    chunk.upcoming = has_next ? chunk.values + CHUNK_ROWS : chunk.values;
    total = som_merge_statistics(total, summarize_chunk(job->kernel, chunk));
  }
  job->partial_results[task] = total;
}

static void compute_dense_statistics(const som_context *context, const som_table *table,
                                     som_statistics *out) {
  const size_t tasks_per_column = (size_t)som_ceil_div(table->row_count, TASK_ROWS),
               column_count = (size_t)table->column_count;
  statistics_job job = {
      context->kernel, table, tasks_per_column,
      som_allocate(context, tasks_per_column * column_count, sizeof *job.partial_results)};
  const int worker_count =
      som_choose_worker_count(context, 2.0 * table->row_count * table->column_count);
  som_parallel_for(context, worker_count, tasks_per_column * column_count, run_statistics_task,
                   &job);
  for (size_t k = 0; k < column_count; k++) {
    out[k] = EMPTY_STATISTICS;
    for (size_t i = 0; i < tasks_per_column; i++)
      out[k] = som_merge_statistics(out[k], job.partial_results[k * tasks_per_column + i]);
  }
}

/* Groups the stored entries by column with a counting sort, summarizes each column's entries, and
 * merges in its implicit zeros. */
static void compute_sparse_statistics(const som_context *context, const som_table *table,
                                      som_statistics *out) {
  const som_sparse_matrix *sparse = &table->sparse;
  const size_t column_count = (size_t)table->column_count;
  size_t *ends = som_allocate(context, column_count + 1, sizeof *ends);
  memset(ends, 0, (column_count + 1) * sizeof *ends);
  for (int row = 0; row < table->row_count; row++) {
    const int *range = sparse->start + som_get_element_index(table, row);
    for (int i = range[0]; i < range[1]; i++) ends[sparse->columns[i] + 1]++;
  }
  for (size_t k = 0; k < column_count; k++) ends[k + 1] += ends[k];
  double *values = som_allocate(context, ends[column_count], sizeof *values), total = 0;
  double *weights = som_allocate(context, ends[column_count], sizeof *weights);
  for (int row = 0; row < table->row_count; row++) {
    const int *range = sparse->start + som_get_element_index(table, row);
    total += som_get_row_weight(table, row);
    for (int i = range[0]; i < range[1]; i++) {
      const size_t position = ends[sparse->columns[i]]++;
      values[position] = sparse->values[i];
      weights[position] = som_get_row_weight(table, row);
    }
  }
  for (size_t k = 0, position = 0; k < column_count; k++) {
    som_statistics zeros = {.count = table->row_count - (double)(ends[k] - position),
                            .weight = total};
    for (size_t i = position; i < ends[k]; i++) zeros.weight -= weights[i];
    zeros.weight = fmax(zeros.weight, DBL_MIN);
    out[k] = som_merge_statistics(zeros, EMPTY_STATISTICS);
    for (int chunk_size = 0; position < ends[k]; position += (size_t)chunk_size) {
      chunk_size = ends[k] - position < CHUNK_ROWS ? (int)(ends[k] - position) : CHUNK_ROWS;
      const som_column_chunk chunk = {values + position, weights + position, values + position,
                                      chunk_size};
      out[k] = som_merge_statistics(out[k], summarize_chunk(context->kernel, chunk));
    }
  }
}

void som_compute_statistics(const som_context *context, const som_table *table,
                            som_statistics *out) {
  (table->sparse.start ? compute_sparse_statistics : compute_dense_statistics)(context, table, out);
}
