#include "kernels/column-major.h"

#include <string.h>

enum { UNIT_PADDING = 16, COLUMNS_PER_TASK = 64 };

typedef struct {
  const double *codes;
  som_codebook out;
} transpose_job;

static void transpose_columns(void *argument, size_t task, int worker) {
  (void)worker;
  const transpose_job *job = argument;
  const size_t column_count = (size_t)job->out.column_count, units = (size_t)job->out.unit_count;
  const size_t first_column = task * COLUMNS_PER_TASK, stride = job->out.stride;
  for (size_t k = first_column; k < column_count && k < first_column + COLUMNS_PER_TASK; k++) {
    double *column = job->out.values + k * stride;
    for (size_t u = 0; u < units; u++) column[u] = job->codes[u * column_count + k];
    memset(column + units, 0, (stride - units) * sizeof *column);
  }
}

som_codebook som_new_codebook(const som_context *context, const double *codes, int column_count,
                              int unit_count) {
  const size_t padded_count = (size_t)som_ceil_div(unit_count, UNIT_PADDING) * UNIT_PADDING;
  const size_t stride = som_pad_stride(padded_count, sizeof(double));
  transpose_job job = {codes,
                       {som_allocate(context, (size_t)column_count * stride, sizeof(double)),
                        stride, unit_count, column_count}};
  som_parallel_for(context, som_choose_worker_count(context, 4.0 * unit_count * column_count),
                   (size_t)som_ceil_div(column_count, COLUMNS_PER_TASK), transpose_columns, &job);
  return job.out;
}
