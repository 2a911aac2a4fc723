#include "analysis/relevance.h"

#include <string.h>

#include "analysis/cholesky.h"
#include "data/row-loop.h"

typedef struct {
  const som_relevance_problem *problem;
  const double *column_weights;
  size_t column_count, slot_count, target_count;
  double *out;
} loss_job;

typedef struct {
  double *squares;   /* [slot_count][column_count]: squared differences from the query */
  double *weights;   /* [slot_count]: the neighbors' weights in the prediction */
  double *predicted; /* [target_count] */
  double *errors;    /* [target_count] */
} workspace;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const loss_job *job = argument;
  workspace *self = som_allocate(context, 1, sizeof *self);
  *self = (workspace){som_allocate(context, job->slot_count * job->column_count, sizeof(double)),
                      som_allocate(context, job->slot_count, sizeof(double)),
                      som_allocate(context, job->target_count, sizeof(double)),
                      som_allocate(context, job->target_count, sizeof(double))};
  return self;
}

/* Fills `squares` and `weights`, and returns the sum of the weights. */
static double weight_neighbors(const loss_job *job, const workspace *self, size_t query) {
  const size_t column_count = job->column_count;
  const double *points = job->problem->points->columns[0].doubles;
  const double *point = points + query * column_count;
  const double *neighbor_weights = job->problem->neighbor_weights + query * job->slot_count;
  const int *neighbors = job->problem->neighbors.units + query * job->slot_count;
  double min_distance = INFINITY, total = 0;
  for (size_t slot = 0; slot < job->slot_count; slot++) {
    self->weights[slot] = INFINITY;
    if (neighbors[slot] < 0) continue;
    const double *other = points + (size_t)neighbors[slot] * column_count;
    double *squares = self->squares + slot * column_count;
    for (size_t k = 0; k < column_count; k++) {
      squares[k] = (point[k] - other[k]) * (point[k] - other[k]);
    }
    self->weights[slot] = som_dot(squares, job->column_weights, column_count);
    if (self->weights[slot] < min_distance) min_distance = self->weights[slot];
  }
  for (size_t slot = 0; slot < job->slot_count; slot++) {
    const double excess = self->weights[slot] - min_distance;
    self->weights[slot] = excess < 30 ? neighbor_weights[slot] * exp(-excess) : 0;
    total += self->weights[slot];
  }
  return total;
}

static void compute_query_loss(const loss_job *job, const workspace *self, size_t query) {
  const size_t target_count = job->target_count, column_count = job->column_count;
  const int *neighbors = job->problem->neighbors.units + query * job->slot_count;
  const double *targets = job->problem->targets;
  double *out = job->out + query * (column_count + 1);
  memset(out, 0, (column_count + 1) * sizeof *out);
  const double total = weight_neighbors(job, self, query);
  if (!(total > 0)) return;

  memset(self->predicted, 0, target_count * sizeof(double));
  for (size_t slot = 0; slot < job->slot_count; slot++) {
    if (self->weights[slot] == 0) continue;
    som_add_multiple(self->predicted, self->weights[slot] / total,
                     targets + (size_t)neighbors[slot] * target_count, target_count);
  }
  for (size_t k = 0; k < target_count; k++) {
    self->errors[k] = self->predicted[k] - targets[query * target_count + k];
  }
  out[0] = som_dot(self->errors, self->errors, target_count);

  const double mean_product = som_dot(self->errors, self->predicted, target_count);
  for (size_t slot = 0; slot < job->slot_count; slot++) {
    if (self->weights[slot] == 0) continue;
    const double product =
        som_dot(self->errors, targets + (size_t)neighbors[slot] * target_count, target_count);
    som_add_multiple(out + 1, 2 * (mean_product - product) * self->weights[slot] / total,
                     self->squares + slot * column_count, column_count);
  }
}

static void process_block(const void *job, void *self, const som_row_block *block) {
  for (int i = 0; i < block->row_count; i++) {
    compute_query_loss(job, self, (size_t)block->first_row + (size_t)i);
  }
}

void som_compute_relevance_loss(const som_context *context, const som_relevance_problem *problem,
                                const double *column_weights, double *out) {
  som_table queries = *problem->points;
  queries.row_count = problem->query_count;
  const int slot_count = problem->neighbors.slot_count;
  const loss_job job = {problem,
                        column_weights,
                        (size_t)queries.column_count,
                        (size_t)slot_count,
                        (size_t)problem->target_count,
                        out};
  const double cycles =
      slot_count * (4.0 * queries.column_count + 2.0 * problem->target_count + 30);
  const som_row_loop loop = {
      .table = &queries,
      .block_size = som_choose_block_size(queries.column_count, SOM_CYCLES_PER_TASK / cycles),
      .cycles_per_row = cycles,
      .loading = SOM_NO_BUFFER,
      .new_workspace = new_workspace,
      .process_block = process_block};
  som_run_row_loop(context, &loop, &job);
}
