#include "search/pca-projection.h"

#include <math.h>
#include <string.h>

#include "kernels/kernel.h"

enum { SAMPLE_SIZE = 480, HELD_OUT_SIZE = 32, ITERATION_COUNT = 2, VECTORS_PER_TASK = 8 };

/* The error e in a row's projection multiplies a code's whole projection, of norm at most |w|. With
 * residual norms r of the row and s of the code, and c = ERROR_RATIO, Cauchy-Schwarz gives
 *
 *     r s + e |w| <= sqrt(r^2 + (e / c)^2) sqrt(s^2 + (c |w|)^2),
 *
 * so one product of enlarged residual norms bounds both terms. */
static const double ERROR_RATIO = 0.02;

static const double ZERO_ORIGIN[SOM_MAX_COMPONENTS] = {0};

/* A matrix product: out[i] is the sum over j of in[i][j] times row j of `matrix`. `in` is
 * [count][length], and `out` is [count][matrix.unit_count]. */
typedef struct {
  const som_kernel *kernel;
  const double *in;
  int count, length;
  som_code_view matrix;
  const int *columns;
  double *out;
} product_job;

static void multiply_task(void *argument, size_t task, int worker) {
  (void)worker;
  const product_job *job = argument;
  for (size_t i = task * VECTORS_PER_TASK;
       i < (task + 1) * VECTORS_PER_TASK && i < (size_t)job->count; i++) {
    const som_entries row = {job->length, job->columns, job->in + i * (size_t)job->length};
    job->kernel->reduce(SOM_SUM_PRODUCTS, &row, &job->matrix,
                        job->out + i * (size_t)job->matrix.unit_count);
  }
}

static double *multiply_vectors(const som_context *context, const double *in, int count, int length,
                                som_code_view matrix) {
  product_job job = {
      context->kernel, in, count, length, matrix, som_new_sequence(context, length), NULL};
  job.out = som_allocate(context, (size_t)count * (size_t)matrix.unit_count, sizeof(double));
  som_parallel_for(context,
                   som_choose_worker_count(context, 0.3 * count * length * matrix.unit_count),
                   (size_t)som_ceil_div(count, VECTORS_PER_TASK), multiply_task, &job);
  return job.out;
}

/* Gram-Schmidt in two passes, so that the result is orthonormal to a few ulps. A vector that
 * depends linearly on the previous ones becomes 0. */
static void orthonormalize(const som_context *context, double *vectors, int vector_count,
                           size_t column_count) {
  const int *indexes = som_new_sequence(context, vector_count);
  double coefficients[SOM_MAX_COMPONENTS],
      *projection = som_allocate(context, column_count, sizeof *projection);
  const som_code_view previous_vectors = {vectors, column_count, .unit_count = (int)column_count};
  for (int i = 0; i < vector_count; i++) {
    double *vector = vectors + (size_t)i * column_count;
    const double initial_squared_norm = som_dot(vector, vector, column_count);
    for (int pass = 0; pass < 2; pass++) {
      for (int j = 0; j < i; j++)
        coefficients[j] = som_dot(vector, vectors + (size_t)j * column_count, column_count);
      context->kernel->reduce(SOM_SUM_PRODUCTS, &(som_entries){i, indexes, coefficients},
                              &previous_vectors, projection);
      for (size_t k = 0; k < column_count; k++) vector[k] -= projection[k];
    }
    const double squared_norm = som_dot(vector, vector, column_count);
    const double factor = squared_norm > 1e-20 * initial_squared_norm && squared_norm > 1e-200
                              ? 1 / sqrt(squared_norm)
                              : 0;
    for (size_t k = 0; k < column_count; k++) vector[k] *= factor;
  }
}

typedef struct {
  const som_table *table;
  const double *origin;
  double *rows;
} sample_job;

static void load_sampled_row(void *argument, size_t task, int worker) {
  (void)worker;
  const sample_job *job = argument;
  const size_t column_count = (size_t)job->table->column_count;
  double *row = job->rows + task * column_count, max_absolute = 0x1p-1000;
  som_load_row(job->table,
               (int)(fmod((double)task * 0.6180339887498949, 1) * job->table->row_count), row, 1);
  for (size_t k = 0; k < column_count; k++) {
    row[k] = fabs(row[k]) <= SOM_MAX_VALUE ? row[k] - job->origin[k] : 0;
    max_absolute = fabs(row[k]) > max_absolute ? fabs(row[k]) : max_absolute;
  }
  for (size_t k = 0; k < column_count; k++) row[k] *= 1 / max_absolute;
  const double factor = 1 / sqrt(fmax(1, som_dot(row, row, column_count)));
  for (size_t k = 0; k < column_count; k++) row[k] *= factor;
}

/* Returns a low-discrepancy sample of the rows minus `origin`, with 0 for missing values. Each is
 * scaled to a norm of at most 1, so that no outlier dominates. */
static double *sample_rows(const som_context *context, const som_table *table,
                           const double *origin) {
  const size_t row_count = SAMPLE_SIZE + HELD_OUT_SIZE;
  sample_job job = {table, origin,
                    som_allocate(context, row_count * (size_t)table->column_count, sizeof(double))};
  som_parallel_for(context,
                   som_choose_worker_count(context, 30.0 * (double)row_count * table->column_count),
                   row_count, load_sampled_row, &job);
  return job.rows;
}

/* Subspace iteration, starting from the first rows of the sample. */
double som_find_basis(const som_context *context, const som_table *table, const double *origin,
                      double *basis) {
  const int column_count = table->column_count,
            component_count = som_choose_component_count(column_count);
  const double *rows = sample_rows(context, table, origin), *vectors = rows;
  const som_code_view by_column = som_new_code_view(context, rows, column_count, SAMPLE_SIZE);
  const som_code_view by_row = {rows, (size_t)column_count, .unit_count = column_count};
  for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    vectors = multiply_vectors(
        context, multiply_vectors(context, vectors, component_count, column_count, by_column),
        component_count, SAMPLE_SIZE, by_row);
  }
  memcpy(basis, vectors, (size_t)component_count * (size_t)column_count * sizeof *basis);
  orthonormalize(context, basis, component_count, (size_t)column_count);

  const double *held_out = rows + SAMPLE_SIZE * (size_t)column_count;
  const double *projections =
      multiply_vectors(context, held_out, HELD_OUT_SIZE, column_count,
                       som_new_code_view(context, basis, column_count, component_count));
  return som_dot(projections, projections, HELD_OUT_SIZE * (size_t)component_count) /
         (som_dot(held_out, held_out, HELD_OUT_SIZE * (size_t)column_count) + 1e-100);
}

som_projector som_new_projector(const som_context *context, const double *basis, int column_count) {
  const int component_count = som_choose_component_count(column_count);
  double *origin = som_allocate(context, (size_t)column_count, sizeof *origin);
  memset(origin, 0, (size_t)column_count * sizeof *origin);
  const som_quantized_rows quantized =
      som_quantize_points(context, basis, component_count, column_count, origin);
  som_projector projector = {som_new_panel(context, &quantized, component_count, 1), 0};
  projector.error =
      sqrtf((float)component_count) * (projector.basis.residual + 0.1F) / SOM_QUANTIZED_NORM;
  return projector;
}

som_projector_workspace som_new_projector_workspace(const som_context *context, int block_size,
                                                    int column_count) {
  const int component_count = som_choose_component_count(column_count);
  return (som_projector_workspace){som_new_row_block(context, block_size, component_count),
                                   som_new_tile_buffer(context, component_count),
                                   som_new_queries(context, column_count, 1, false),
                                   som_new_bounds(context, SOM_MAX_COMPONENTS / SOM_GROUP_SIZE)};
}

/* Returns a bound on the norm of what a row's projection omits, in multiples of the row's scale. */
static float bound_residual_norm(const som_projector *projector, const som_quantized_row *row,
                                 double projected_squared_norm) {
  const double residual = row->residual, norm = SOM_QUANTIZED_NORM + 0.1;
  const double error = 1.001 * (residual + (norm + residual) * projector->error);
  const double projected_norm = fmax(0, sqrt(projected_squared_norm) - error),
               scaled_error = error / ERROR_RATIO;
  return (float)sqrt(fmax(0, norm * norm - projected_norm * projected_norm) +
                     scaled_error * scaled_error);
}

void som_project_rows(const som_kernel *kernel, const som_projector *projector,
                      const som_quantized_rows *rows, int row_count,
                      const som_projector_workspace *workspace,
                      const som_quantized_rows *projections, float *residual_norms) {
  const int lane_count = kernel->lane_count;
  som_row_block block = workspace->block;
  som_queries *queries = workspace->queries;
  som_bounds products = workspace->products;
  block.row_count = row_count;
  for (int first_row = 0; first_row < row_count; first_row += lane_count) {
    /* With a scale of 1 and no error or bias, a bound is the dot product. */
    for (int lane = 0; lane < lane_count; lane++) {
      queries->rows[lane] = som_min(first_row + lane, row_count - 1);
      queries->scale[lane] = 1;
    }
    kernel->pack_rows(rows, queries->rows, queries->pairs);
    kernel->bound_panel(&projector->basis, queries, &products);
    const int filled_count = som_min(lane_count, row_count - first_row);
    double squared_norms[SOM_MAX_LANES] = {0};
    for (int j = 0; j < projections->column_count; j++) {
      const float *values = som_get_slot_bounds(&products, j / SOM_GROUP_SIZE, lane_count) +
                            (size_t)(j % SOM_GROUP_SIZE * lane_count);
      double *out = block.values + (size_t)j * block.stride + first_row;
      for (int lane = 0; lane < filled_count; lane++) {
        out[lane] = values[lane];
        squared_norms[lane] += out[lane] * out[lane];
      }
    }
    for (int lane = 0; lane < filled_count; lane++) {
      residual_norms[first_row + lane] = bound_residual_norm(
          projector, som_get_quantized_row(rows, first_row + lane), squared_norms[lane]);
    }
  }
  som_quantize_block(kernel, &workspace->tile, &block, ZERO_ORIGIN, projections);
}

som_panel som_project_codes(const som_context *context, const som_filter *filter,
                            const double *codes, const double *basis) {
  const som_normalization *normalization = &filter->normalization;
  const int unit_count = filter->panel.count,
            component_count = som_choose_component_count(normalization->column_count);
  const size_t column_count = (size_t)normalization->column_count;
  double *normalized = som_allocate(context, (size_t)unit_count * column_count, sizeof *normalized);
  for (size_t offset = 0; offset < (size_t)unit_count * column_count; offset += column_count) {
    for (size_t k = 0; k < column_count; k++)
      normalized[offset + k] =
          (codes[offset + k] - normalization->origin[k]) * normalization->scale_factor;
  }
  const double *projections = multiply_vectors(
      context, normalized, unit_count, normalization->column_count,
      som_new_code_view(context, basis, normalization->column_count, component_count));
  const som_quantized_rows quantized =
      som_quantize_points(context, projections, unit_count, component_count, ZERO_ORIGIN);
  const som_panel projected = som_new_panel(context, &quantized, unit_count, 1);

  som_panel panel = filter->panel;
  panel.pair_count = projected.pair_count;
  panel.pairs = projected.pairs;
  panel.scale = projected.scale;
  panel.groups = projected.groups;
  panel.residual = projected.residual;
  panel.radius = som_new_floats(context, (size_t)panel.group_count * SOM_GROUP_SIZE);
  for (size_t u = 0; u < (size_t)unit_count; u++) {
    const double *code = normalized + u * column_count,
                 *projection = projections + u * (size_t)component_count;
    const double squared_norm = som_dot(code, code, column_count),
                 projected_squared_norm = som_dot(projection, projection, (size_t)component_count);
    panel.radius[u] = (float)(1.001 * sqrt(fmax(0, squared_norm - projected_squared_norm) +
                                           ERROR_RATIO * ERROR_RATIO * squared_norm));
  }
  return panel;
}
