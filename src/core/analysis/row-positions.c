#include "analysis/row-positions.h"

#include <math.h>

#include "data/row-loop.h"
#include "distance/sparse-bounds.h"

enum { MAX_SWEEPS = 12 };

typedef struct {
  const som_grid *grid;
  const som_table *table;
  som_adjacency adjacency;
  const double *codes;
  const int *bmus;
  const double *edge_lengths; /* [unit_count][slot_count]; NULL if too few rows would use them */
  som_sparse_codes sparse_codes;
  bool is_sparse;
  double *positions;
} position_job;

typedef struct {
  som_evaluator *evaluator;
  som_sparse_workspace *sparse; /* NULL for dense rows */
  double *masked_code;          /* [column_count]: the BMU's code, with NaN where the row has it */
} position_workspace;

/* One adjacent unit's constraint on a row's offset from the center of its cell: the dot product of
 * the offset with `direction`, the grid offset to that unit, should equal `fraction`. */
typedef struct {
  double direction[SOM_MAX_AXES], fraction;
} constraint;

/* Computes the distances from `point` to the codes of `count` units; all 0 if it is unusable. */
static void compute_unit_distances(const position_job *job, som_evaluator *evaluator,
                                   const double *point, size_t stride, const int *units, int count,
                                   double *out) {
  const bool usable = som_set_row(evaluator, point, stride);
  for (int i = 0; i < count; i++) {
    out[i] = usable ? som_compute_distance(evaluator, job->codes, units[i]) : 0;
  }
}

/* Projects a row onto the edge from its BMU's code to a neighbor's, by the law of cosines. Returns
 * the fraction of the edge, clamped to [-0.5, 0.5]. A quadratic metric needs no squaring. */
static double compute_edge_fraction(const som_metric *metric, double to_bmu, double to_neighbor,
                                    double edge_length) {
  if (!(edge_length > 0)) return 0;
  const bool is_squared = som_is_quadratic(metric);
  const double difference = (to_bmu - to_neighbor) / edge_length *
                            (is_squared ? 1 : (to_bmu + to_neighbor) / edge_length);
  return fmax(-0.5, fmin(0.5, (difference + 1) / 2));
}

static double project_offset(const constraint *edge, const double *offset, int axis_count) {
  double sum = 0;
  for (int axis = 0; axis < axis_count; axis++) sum += edge->direction[axis] * offset[axis];
  return sum;
}

/* Fits `offset` to the constraints by least squares, with coordinate descent, and then shrinks it
 * until it is inside the cell. */
static void fit_offset(const constraint *constraints, int count, int axis_count, double *offset) {
  for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    double change = 0;
    for (int axis = 0; axis < axis_count; axis++) {
      double gradient = 0, curvature = 0;
      for (int i = 0; i < count; i++) {
        const double direction = constraints[i].direction[axis];
        gradient += direction *
                    (constraints[i].fraction - project_offset(&constraints[i], offset, axis_count));
        curvature += direction * direction;
      }
      if (curvature == 0) continue;
      offset[axis] += gradient / curvature;
      change += fabs(gradient);
    }
    if (change < 1e-12) break;
  }
  double max_fraction = 0.5;
  for (int i = 0; i < count; i++) {
    max_fraction = fmax(max_fraction, fabs(project_offset(&constraints[i], offset, axis_count)));
  }
  for (int axis = 0; axis < axis_count; axis++) offset[axis] *= 0.5 / max_fraction;
}

/* Computes the distances for row `index` of the block. Edge lengths must cover the same columns as
 * the row's distances, so the precomputed ones are kept only if it has no missing value.
 *
 *   units         in       [count + 1]: the neighbors, and then the BMU
 *   distances     out      [count + 1]: from the row to `units`
 *   edge_lengths  in, out  [count]: from the BMU to the neighbors */
static void compute_row_distances(const position_job *job, const position_workspace *workspace,
                                  const som_row_block *block, int index, const int *units,
                                  int count, double *distances, double *edge_lengths) {
  som_evaluator *evaluator = workspace->evaluator;
  const size_t column_count = (size_t)job->table->column_count, stride = block->stride;
  double *row = block->values + (job->is_sparse ? 0 : index);
  if (job->is_sparse) {
    som_set_sparse_row(workspace->sparse, block->first_row + index);
    const som_bounds_info bounds = som_bound_distances(workspace->sparse, &job->sparse_codes);
    double sum = 0;
    for (int i = 0; i <= count; i++) {
      sum += distances[i] = sqrt(fmax(0, workspace->sparse->estimate[units[i]]) * bounds.factor);
    }
    if (bounds.observed_fraction == 1 && isfinite(sum) && sum > 1e-100) return;
    som_load_row(job->table, block->first_row + index, row, stride);
  }
  compute_unit_distances(job, evaluator, row, stride, units, count + 1, distances);
  if (job->edge_lengths && evaluator->observed_fraction == 1) return;
  const double *bmu_code = job->codes + (size_t)units[count] * column_count;
  for (size_t k = 0; k < column_count; k++) {
    workspace->masked_code[k] = isnan(row[k * stride]) ? NAN : bmu_code[k];
  }
  compute_unit_distances(job, evaluator, workspace->masked_code, 1, units, count, edge_lengths);
}

static void compute_row_position(const position_job *job, const position_workspace *workspace,
                                 const som_row_block *block, int index, int bmu, double *position) {
  const int axis_count = job->grid->axis_count, slot_count = job->adjacency.slot_count;
  const size_t first_slot = (size_t)bmu * (size_t)slot_count;
  const int *neighbors = job->adjacency.units + first_slot;
  double distances[SOM_MAX_NEIGHBORS + 1] = {0}, edge_lengths[SOM_MAX_NEIGHBORS] = {0};
  constraint constraints[SOM_MAX_NEIGHBORS];
  int units[SOM_MAX_NEIGHBORS + 1], count = 0;
  for (int slot = 0; slot < slot_count && neighbors[slot] >= 0; slot++) {
    units[count] = neighbors[slot];
    if (job->edge_lengths) edge_lengths[count] = job->edge_lengths[first_slot + (size_t)slot];
    /* Skip diagonal neighbors, whose constraints are redundant. */
    count += som_compute_offset(job->grid, bmu, neighbors[slot], constraints[count].direction) <= 1;
  }
  units[count] = bmu;

  compute_row_distances(job, workspace, block, index, units, count, distances, edge_lengths);
  for (int i = 0; i < count; i++) {
    constraints[i].fraction =
        compute_edge_fraction(&job->table->metric, distances[count], distances[i], edge_lengths[i]);
  }

  double offset[SOM_MAX_AXES] = {0};
  fit_offset(constraints, count, axis_count, offset);
  som_get_position(job->grid, bmu, position);
  for (int axis = 0; axis < axis_count; axis++) position[axis] += offset[axis];
}

static void compute_block(const void *argument, void *workspace, const som_row_block *block) {
  const position_job *job = argument;
  const size_t row_count = (size_t)job->table->row_count;
  for (int i = 0; i < block->row_count; i++) {
    const int bmu = job->bmus[block->first_row + i];
    double position[SOM_MAX_AXES] = {0}, *out = job->positions + block->first_row + i;
    if (bmu >= 0) compute_row_position(job, workspace, block, i, bmu, position);
    for (int axis = 0; axis < job->grid->axis_count; axis++) {
      out[(size_t)axis * row_count] = bmu >= 0 ? position[axis] : NAN;
    }
  }
}

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const position_job *job = argument;
  const som_table *table = job->table;
  position_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  workspace->sparse =
      job->is_sparse ? som_new_sparse_workspace(context, table, job->grid->unit_count) : NULL;
  workspace->evaluator = workspace->sparse
                             ? workspace->sparse->evaluator
                             : som_new_evaluator(context, &table->metric, table->column_count, 1);
  workspace->masked_code = som_allocate(context, (size_t)table->column_count, sizeof(double));
  return workspace;
}

void som_compute_row_positions(const som_context *context, const som_grid *grid,
                               const som_table *table, const double *codes, const int *bmus,
                               double *positions) {
  const int column_count = table->column_count, unit_count = grid->unit_count;
  position_job job = {
      .grid = grid,
      .table = table,
      .adjacency = som_new_adjacency(context, grid),
      .codes = codes,
      .bmus = bmus,
      .is_sparse = som_is_sparse(table),
      .positions = positions,
  };
  if (job.is_sparse || table->row_count > unit_count) {
    som_table codebook = som_wrap_matrix(context, codes, column_count, unit_count);
    codebook.metric = table->metric;
    double *edge_lengths = som_allocate(
        context, (size_t)unit_count * (size_t)job.adjacency.slot_count, sizeof *edge_lengths);
    som_compute_edge_lengths(context, &job.adjacency, &codebook, codes, edge_lengths);
    job.edge_lengths = edge_lengths;
  }
  if (job.is_sparse) {
    job.sparse_codes =
        som_new_sparse_codes(context, som_new_sparse_workspace(context, table, unit_count),
                             som_new_code_view(context, codes, column_count, unit_count));
  }
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(column_count, table->row_count),
      .cycles_per_row = 500.0 + 30.0 * column_count,
      .loading = job.is_sparse ? SOM_BUFFER_ONLY : SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = compute_block,
  };
  som_run_row_loop(context, &loop, &job);
}
