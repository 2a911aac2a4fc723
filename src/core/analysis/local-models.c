#include "analysis/local-models.h"

#include <string.h>

#include "analysis/cholesky.h"
#include "data/row-loop.h"

static void load_terms(const som_memberships *rows, size_t row, size_t unit, double *terms) {
  const size_t feature_count = (size_t)rows->features->column_count;
  const double *features = rows->features->columns[0].doubles + row * feature_count;
  const double *center = rows->centers->columns[0].doubles + unit * feature_count;
  terms[0] = 1;
  for (size_t k = 0; k < feature_count; k++) terms[k + 1] = features[k] - center[k];
}

/* Moments ---------------------------------------------------------------------------------------
 */

typedef struct {
  const som_memberships *rows;
  const double *targets;
  size_t term_count, target_count;
  size_t *starts; /* [unit_count + 1]: each unit's range in `slots` */
  size_t *slots;  /* indexes into the rows' `weights`, sorted by unit and then by row */
  double **terms; /* one buffer per worker */
  double *moments;
} moments_job;

static void sort_slots_by_unit(const som_context *context, moments_job *job) {
  const int *units = job->rows->nearest.units;
  const size_t unit_count = (size_t)job->rows->centers->row_count;
  const size_t slot_count =
      (size_t)job->rows->features->row_count * (size_t)job->rows->nearest.slot_count;
  size_t *starts = som_allocate(context, unit_count + 2, sizeof *starts);
  memset(starts, 0, (unit_count + 2) * sizeof *starts);
  for (size_t slot = 0; slot < slot_count; slot++) {
    if (units[slot] >= 0) starts[units[slot] + 2]++;
  }
  for (size_t unit = 0; unit < unit_count; unit++) starts[unit + 2] += starts[unit + 1];
  job->slots = som_allocate(context, slot_count, sizeof *job->slots);
  for (size_t slot = 0; slot < slot_count; slot++) {
    if (units[slot] >= 0) job->slots[starts[units[slot] + 1]++] = slot;
  }
  job->starts = starts;
}

static void sum_unit_moments(void *argument, size_t unit, int worker) {
  const moments_job *job = argument;
  const size_t term_count = job->term_count, size = term_count * (term_count + job->target_count);
  double *terms = job->terms[worker], *matrix = job->moments + unit * size;
  double *right_sides = matrix + term_count * term_count;
  memset(matrix, 0, size * sizeof *matrix);
  for (size_t i = job->starts[unit]; i < job->starts[unit + 1]; i++) {
    const size_t row = job->slots[i] / (size_t)job->rows->nearest.slot_count;
    const double weight = job->rows->weights[job->slots[i]];
    if (weight == 0) continue;
    load_terms(job->rows, row, unit, terms);
    for (size_t k = 0; k < term_count; k++) {
      som_add_multiple(matrix + k * term_count, weight * terms[k], terms, k + 1);
    }
    for (size_t k = 0; k < job->target_count; k++) {
      const double target = job->targets[row * job->target_count + k];
      if (target == 0) continue;
      som_add_multiple(right_sides + k * term_count, weight * target, terms, term_count);
    }
  }
}

static double **allocate_buffers(const som_context *context, int worker_count, size_t size) {
  double **buffers = som_allocate(context, (size_t)worker_count, sizeof *buffers);
  for (int i = 0; i < worker_count; i++) buffers[i] = som_allocate(context, size, sizeof(double));
  return buffers;
}

void som_sum_local_moments(const som_context *context, const som_memberships *rows,
                           const double *targets, int target_count, double *moments) {
  const size_t term_count = (size_t)rows->features->column_count + 1;
  const double cycles = (double)(term_count * term_count) * rows->nearest.slot_count;
  const int worker_count = som_choose_worker_count(context, cycles * rows->features->row_count);
  moments_job job = {.rows = rows,
                     .targets = targets,
                     .term_count = term_count,
                     .target_count = (size_t)target_count,
                     .terms = allocate_buffers(context, worker_count, term_count),
                     .moments = moments};
  sort_slots_by_unit(context, &job);
  som_parallel_for(context, worker_count, (size_t)rows->centers->row_count, sum_unit_moments, &job);
}

/* Solutions -------------------------------------------------------------------------------------
 */

typedef struct {
  const som_local_systems *systems;
  double **factors; /* one buffer per worker */
  double *coefficients;
} solve_job;

static void solve_unit(void *argument, size_t unit, int worker) {
  const solve_job *job = argument;
  const double *penalties = job->systems->penalties;
  const size_t term_count = (size_t)job->systems->term_count;
  const size_t target_count = (size_t)job->systems->target_count;
  const double *matrix = job->systems->moments + unit * term_count * (term_count + target_count);
  double *factor = job->factors[worker];
  memcpy(factor, matrix, term_count * term_count * sizeof *factor);
  for (size_t k = 0; k < term_count; k++) factor[k * (term_count + 1)] += penalties[k];
  som_factorize_cholesky(factor, term_count);
  for (size_t target = 0; target < target_count; target++) {
    const double *right_side = matrix + (term_count + target) * term_count;
    double *solution = job->coefficients + (unit * target_count + target) * term_count;
    for (size_t k = 0; k < term_count; k++)
      solution[k] = right_side[k] + penalties[k] * solution[k];
    som_solve_cholesky(factor, solution, term_count);
  }
}

void som_solve_local_models(const som_context *context, const som_local_systems *systems,
                            double *coefficients) {
  const size_t size = (size_t)systems->term_count * (size_t)systems->term_count;
  const double cycles = (double)size * (systems->term_count / 3.0 + 2.0 * systems->target_count);
  const int worker_count = som_choose_worker_count(context, cycles * systems->unit_count);
  solve_job job = {systems, allocate_buffers(context, worker_count, size), coefficients};
  som_parallel_for(context, worker_count, (size_t)systems->unit_count, solve_unit, &job);
}

/* Predictions -----------------------------------------------------------------------------------
 */

typedef struct {
  const som_memberships *rows;
  const double *coefficients;
  size_t term_count, target_count;
  double *out;
} evaluation_job;

static void *allocate_terms(const som_context *context, const void *job, int block_size) {
  (void)block_size;
  return som_allocate(context, ((const evaluation_job *)job)->term_count, sizeof(double));
}

static void evaluate_block(const void *argument, void *terms, const som_row_block *block) {
  const evaluation_job *job = argument;
  const size_t slot_count = (size_t)job->rows->nearest.slot_count, term_count = job->term_count;
  for (int i = 0; i < block->row_count; i++) {
    const size_t row = (size_t)block->first_row + (size_t)i;
    double *out = job->out + row * job->target_count;
    memset(out, 0, job->target_count * sizeof *out);
    for (size_t slot = row * slot_count; slot < (row + 1) * slot_count; slot++) {
      const int unit = job->rows->nearest.units[slot];
      const double weight = job->rows->weights[slot];
      if (unit < 0 || weight == 0) continue;
      load_terms(job->rows, row, (size_t)unit, terms);
      const double *model = job->coefficients + (size_t)unit * job->target_count * term_count;
      for (size_t k = 0; k < job->target_count; k++) {
        out[k] += weight * som_dot(model + k * term_count, terms, term_count);
      }
    }
  }
}

void som_evaluate_local_models(const som_context *context, const som_memberships *rows,
                               const double *coefficients, int target_count, double *out) {
  const int term_count = rows->features->column_count + 1;
  const evaluation_job job = {rows, coefficients, (size_t)term_count, (size_t)target_count, out};
  const double cycles = (target_count + 1.0) * term_count * rows->nearest.slot_count;
  const som_row_loop loop = {
      .table = rows->features,
      .block_size = som_choose_block_size(term_count, SOM_CYCLES_PER_TASK / cycles),
      .cycles_per_row = cycles,
      .loading = SOM_NO_BUFFER,
      .new_workspace = allocate_terms,
      .process_block = evaluate_block};
  som_run_row_loop(context, &loop, &job);
}
