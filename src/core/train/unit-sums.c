#include "train/unit-sums.h"

#include <math.h>
#include <string.h>

/* Each task sums one group of columns over one range of rows, into its own partial sums. The
 * ranges do not depend on the thread count, so neither does the result. */
enum {
  GROUP_COLUMNS = SOM_BATCH_COLUMNS,
  BATCH_ROWS = 512,
  UNITS_PER_TASK = 16,
  TARGET_TASK_COUNT = 128,
  MAX_RANGE_SIZE = 1 << 20,
  MIN_RANGE_SIZE = 1 << 12,
  RANGE_ROWS_PER_UNIT = 32
};

typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  const int *bmus;
  int unit_count, range_size, range_count, group_count;
  size_t unit_stride;   /* doubles per unit: the group's sums, then their weights if incomplete */
  double *partial_sums; /* [task][1 + unit_count][unit_stride] */
  double *partial_weights; /* [range_count][1 + unit_count] */
  double *records;
} sums_job;

/* Returns a task's sums for unit 0. Rows without a BMU are added to a spare slot at index -1. */
static double *get_task_sums(const sums_job *job, size_t task) {
  return job->partial_sums + (task * ((size_t)job->unit_count + 1) + 1) * job->unit_stride;
}

/* Adds each row's weight to its unit's total. Rows without a BMU are added at index -1. */
static void sum_weights(const som_table *table, const int *bmus, int first_row, int row_count,
                        int unit_count, double *totals) {
  memset(totals - 1, 0, ((size_t)unit_count + 1) * sizeof *totals);
  for (int row = first_row; row < first_row + row_count; row++)
    totals[bmus[row]] += som_get_row_weight(table, row);
}

static double *get_range_weights(const sums_job *job, size_t range) {
  return job->partial_weights + range * ((size_t)job->unit_count + 1) + 1;
}

static void sum_range(void *argument, size_t task, int worker) {
  (void)worker;
  const sums_job *job = argument;
  const som_table *table = job->table;
  const int first_row = (int)(task % (size_t)job->range_count) * job->range_size;
  const int row_count = som_min(job->range_size, table->row_count - first_row);
  if (table->complete && task < (size_t)job->range_count)
    sum_weights(table, job->bmus, first_row, row_count, job->unit_count,
                get_range_weights(job, task));
  double *sums = get_task_sums(job, task);
  memset(sums - job->unit_stride, 0,
         ((size_t)job->unit_count + 1) * job->unit_stride * sizeof *sums);

  /* The last group is padded by repeating the last column. */
  int column_indexes[GROUP_COLUMNS];
  som_row_batch batch = {.has_missing = !table->complete};
  for (int j = 0; j < GROUP_COLUMNS; j++) {
    column_indexes[j] = som_min((int)(task / (size_t)job->range_count) * GROUP_COLUMNS + j,
                                table->column_count - 1);
    batch.center[j] = table->columns[column_indexes[j]].center;
    batch.multiplier[j] = table->columns[column_indexes[j]].multiplier;
  }
  for (int row = first_row; row < first_row + row_count; row += batch.row_count) {
    double scratch[GROUP_COLUMNS + 1][BATCH_ROWS];
    batch.row_count = som_min(BATCH_ROWS, first_row + row_count - row);
    for (int j = 0; j < GROUP_COLUMNS; j++) {
      batch.values[j] =
          som_read_raw_values(table, column_indexes[j], row, batch.row_count, scratch[j]);
    }
    batch.weights = som_read_row_weights(table, row, batch.row_count, scratch[GROUP_COLUMNS]);
    batch.units = job->bmus + row;
    job->kernel->accumulate_rows(&batch, sums);
  }
}

static void merge_partial_sums(void *argument, size_t unit_block, int worker) {
  (void)worker;
  const sums_job *job = argument;
  const som_table *table = job->table;
  const size_t column_count = (size_t)table->column_count, range_count = (size_t)job->range_count,
               record_length = (size_t)som_get_record_length(table);
  const size_t first_unit = unit_block * UNITS_PER_TASK,
               unit_count = (size_t)som_min(UNITS_PER_TASK, job->unit_count - (int)first_unit);
  double *records = memset(job->records + first_unit * record_length, 0,
                           unit_count * record_length * sizeof *records);
  for (size_t task = 0; task < (size_t)job->group_count * range_count; task++) {
    const size_t first_column = task / range_count * GROUP_COLUMNS;
    const double *unit_sums = get_task_sums(job, task) + first_unit * job->unit_stride;
    for (size_t unit = 0; unit < unit_count; unit++, unit_sums += job->unit_stride) {
      double *out = records + unit * record_length + first_column;
      for (size_t j = 0; j < GROUP_COLUMNS && first_column + j < column_count; j++) {
        out[j] += unit_sums[j];
        if (!table->complete) out[column_count + j] += unit_sums[GROUP_COLUMNS + j];
      }
      if (table->complete && task < range_count)
        out[column_count] += get_range_weights(job, task)[first_unit + unit];
    }
  }
}

/* Each range adds partial sums to clear and merge, so there are only enough to keep many threads
 * busy. */
static int choose_range_size(int row_count, int group_count, int unit_count) {
  const int balanced_size = som_ceil_div(row_count, som_ceil_div(TARGET_TASK_COUNT, group_count));
  return som_max(som_min(balanced_size, MAX_RANGE_SIZE),
                 som_max(MIN_RANGE_SIZE, RANGE_ROWS_PER_UNIT * unit_count));
}

static void sum_dense_rows(const som_context *context, const som_table *table, const int *bmus,
                           int unit_count, double *records) {
  sums_job job = {context->kernel, table, bmus, unit_count,
                  .group_count = som_ceil_div(table->column_count, GROUP_COLUMNS)};
  job.range_size = choose_range_size(table->row_count, job.group_count, unit_count);
  job.range_count = som_ceil_div(table->row_count, job.range_size);
  job.unit_stride = table->complete ? GROUP_COLUMNS : 2 * GROUP_COLUMNS;
  const size_t task_count = (size_t)job.range_count * (size_t)job.group_count;
  job.partial_sums = som_allocate(context, task_count * ((size_t)unit_count + 1),
                                  job.unit_stride * sizeof(double));
  job.partial_weights =
      som_allocate(context, (size_t)job.range_count * ((size_t)unit_count + 1), sizeof(double));
  job.records = records;
  som_parallel_for(context,
                   som_choose_worker_count(context, 1.5 * table->row_count * table->column_count),
                   task_count, sum_range, &job);
  const double partial_count = (double)job.range_count * unit_count * table->column_count;
  som_parallel_for(context, som_choose_worker_count(context, 2 * partial_count),
                   (size_t)som_ceil_div(unit_count, UNITS_PER_TASK), merge_partial_sums, &job);
}

/* Converts a record's weights of missing values to weights of observed values, and scales its
 * sums. */
static void finalize_sparse_record(const som_table *table, double total_weight, double *record) {
  const size_t column_count = (size_t)table->column_count;
  if (table->complete) record[column_count] = total_weight;
  for (size_t k = 0; k < column_count; k++) {
    double weight = total_weight;
    if (!table->complete) {
      /* Both sums were added in the same order, so this is exactly 0 if all values are missing. */
      weight = record[column_count + k] = total_weight - record[column_count + k];
    }
    record[k] = (record[k] - table->columns[k].center * weight) * table->columns[k].multiplier;
  }
}

static void sum_sparse_rows(const som_context *context, const som_table *table, const int *bmus,
                            int unit_count, double *records) {
  const som_sparse_matrix *sparse = &table->sparse;
  const size_t column_count = (size_t)table->column_count,
               record_length = (size_t)som_get_record_length(table);
  double *total_weights =
      (double *)som_allocate(context, (size_t)unit_count + 1, sizeof(double)) + 1;
  sum_weights(table, bmus, 0, table->row_count, unit_count, total_weights);
  memset(records, 0, (size_t)unit_count * record_length * sizeof *records);
  for (int row = 0; row < table->row_count; row++) {
    if (bmus[row] < 0) continue;
    const int *range = sparse->start + som_get_element_index(table, row);
    const double weight = som_get_row_weight(table, row);
    double *out = records + (size_t)bmus[row] * record_length;
    for (int i = range[0]; i < range[1]; i++) {
      const size_t k = (size_t)sparse->columns[i];
      if (!isnan(sparse->values[i])) {
        out[k] += weight * sparse->values[i];
      } else if (!table->complete) {
        out[column_count + k] += weight;
      }
    }
  }
  for (size_t u = 0; u < (size_t)unit_count; u++)
    finalize_sparse_record(table, total_weights[u], records + u * record_length);
}

void som_compute_unit_sums(const som_context *context, const som_table *table, const int *bmus,
                           int unit_count, double *records) {
  (table->sparse.start ? sum_sparse_rows : sum_dense_rows)(context, table, bmus, unit_count,
                                                           records);
}
