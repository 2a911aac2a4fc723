#include "analysis/impute.h"

#include <math.h>
#include <string.h>

#include "analysis/cholesky.h"
#include "data/row-loop.h"
#include "distance/sparse-row.h"

/* Scores are products with `weights`, which are linear. The scores of a row's residuals are
 * therefore those of the row minus a weighted mean of those of the codes. */
typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  const som_imputer *model;
  const som_imputation_query *query;
  som_code_view weights;     /* [column_count][factor_count]: loadings / standard deviations */
  som_code_view code_scores; /* [unit_count][factor_count] */
  bool is_sparse;
  double *out;
} impute_job;

typedef struct {
  som_sparse_workspace *sparse; /* NULL for a dense table */
  int *columns, *missing;       /* [column_count] */
  double *values;               /* [column_count] */
  double *unit_weights;         /* [slot_count] */
  double *system;               /* [factor_count][factor_count] */
  double *scores, *scratch;     /* [factor_count] */
} impute_workspace;

/* Returns the row's nearest units with Gaussian weights that sum to 1. The bandwidth grows with the
 * distance to the BMU and with the fraction of missing values. */
static som_entries weight_units(const impute_job *job, int row, double *weights) {
  const som_imputer *model = job->model;
  const int count = job->query->nearest.slot_count;
  const int *units = job->query->nearest.units + (size_t)row * (size_t)count;
  const double *distances = job->query->distances + (size_t)row * (size_t)count;
  const double inverse_bandwidth = 1 / fmax(hypot(distances[0], model->rms_distance), 1e-300);
  const double precision = job->query->observed_fractions[row] / model->temperature;
  double total_weight = 0;
  for (int i = 0; i < count; i++) {
    const double difference = (distances[i] - distances[0]) * inverse_bandwidth;
    const double exponent =
        precision * difference * (difference + 2 * distances[0] * inverse_bandwidth);
    weights[i] = model->priors[units[i]] * exp(-exponent);
    total_weight += weights[i];
  }
  for (int i = 0; i < count; i++) weights[i] /= total_weight;
  return (som_entries){count, units, weights};
}

/* `units` is from weight_units(). */
static double average_codes(const impute_job *job, const som_entries *units, int column) {
  const double *codes = job->model->codes + column;
  double mean = 0;
  for (int i = 0; i < units->count; i++)
    mean += units->values[i] * codes[(size_t)units->columns[i] * (size_t)job->table->column_count];
  return mean;
}

/* Returns the observed values of row `i` of the block, which omit the zeros of a sparse row. */
static som_sparse_layer read_row(const impute_job *job, const impute_workspace *workspace,
                                 const som_row_block *block, int i) {
  if (job->is_sparse) {
    som_set_sparse_row(workspace->sparse, block->first_row + i);
    return workspace->sparse->layers[0];
  }
  som_sparse_layer row = {.values = {0, workspace->columns, workspace->values},
                          .missing = {0, workspace->missing, NULL}};
  for (int k = 0; k < job->table->column_count; k++) {
    const double value = block->values[(size_t)k * block->stride + (size_t)i];
    workspace->columns[row.values.count] = workspace->missing[row.missing.count] = k;
    workspace->values[row.values.count] = value;
    row.values.count += !isnan(value);
    row.missing.count += isnan(value) != 0;
  }
  return row;
}

static const double *get_loadings(const som_imputer *model, int column) {
  return model->loadings + (size_t)column * (size_t)model->factor_count;
}

/* Solves (I - M'M) x = scores in place, where the rows of M are the loadings of `missing`. */
static void solve_for_factors(const som_imputer *model, const som_entries *missing, double *system,
                              double *scores) {
  const size_t size = (size_t)model->factor_count;
  for (size_t i = 0; i < size * size; i++) system[i] = i % (size + 1) == 0;
  for (int k = 0; k < missing->count; k++) {
    const double *loadings = get_loadings(model, missing->columns[k]);
    for (size_t i = 0; i < size; i++)
      som_add_multiple(system + i * size, -loadings[i], loadings, i + 1);
  }
  som_factorize_cholesky(system, size);
  som_solve_cholesky(system, scores, size);
}

/* The same solution from a system with one equation per missing column (Woodbury's identity). */
static void solve_for_missing(const som_imputer *model, const som_entries *missing,
                              const impute_workspace *workspace) {
  const size_t size = (size_t)missing->count, factor_count = (size_t)model->factor_count;
  for (size_t i = 0; i < size; i++) {
    const double *loadings = get_loadings(model, missing->columns[i]);
    workspace->scratch[i] = som_dot(loadings, workspace->scores, factor_count);
    for (size_t j = 0; j <= i; j++) {
      workspace->system[i * size + j] =
          (i == j) - som_dot(loadings, get_loadings(model, missing->columns[j]), factor_count);
    }
  }
  som_factorize_cholesky(workspace->system, size);
  som_solve_cholesky(workspace->system, workspace->scratch, size);
  for (size_t i = 0; i < size; i++) {
    som_add_multiple(workspace->scores, workspace->scratch[i],
                     get_loadings(model, missing->columns[i]), factor_count);
  }
}

/* Fits `workspace->scores` to the observed residuals of `row` by ridge regression. */
static void fit_scores(const impute_job *job, const impute_workspace *workspace,
                       const som_sparse_layer *row, const som_entries *units) {
  const size_t factor_count = (size_t)job->model->factor_count;
  job->kernel->reduce(SOM_SUM_PRODUCTS, &row->values, &job->weights, workspace->scores);
  job->kernel->reduce(SOM_SUM_PRODUCTS, units, &job->code_scores, workspace->scratch);
  for (int i = 0; i < row->missing.count; i++) {
    const int column = row->missing.columns[i];
    som_add_multiple(workspace->scores, average_codes(job, units, column),
                     job->weights.values + (size_t)column * factor_count, factor_count);
  }
  som_add_multiple(workspace->scores, -1, workspace->scratch, factor_count);
  if (row->missing.count <= job->model->factor_count) {
    solve_for_missing(job->model, &row->missing, workspace);
  } else {
    solve_for_factors(job->model, &row->missing, workspace->system, workspace->scores);
  }
}

static bool has_all_units(const som_adjacency *nearest, int row) {
  const int *units = nearest->units + (size_t)row * (size_t)nearest->slot_count;
  for (int i = 0; i < nearest->slot_count; i++) {
    if (units[i] < 0) return false;
  }
  return true;
}

static void impute_block(const void *argument, void *memory, const som_row_block *block) {
  const impute_job *job = argument;
  const impute_workspace *workspace = memory;
  const som_imputer *model = job->model;
  for (int i = 0; i < block->row_count; i++) {
    const int row = block->first_row + i, *range = job->query->starts + row;
    if (!has_all_units(&job->query->nearest, row)) {
      for (int cell = range[0]; cell < range[1]; cell++) job->out[cell] = NAN;
      continue;
    }
    const som_entries units = weight_units(job, row, workspace->unit_weights);
    if (model->factor_count > 0) {
      const som_sparse_layer entries = read_row(job, workspace, block, i);
      fit_scores(job, workspace, &entries, &units);
    }
    for (int cell = range[0]; cell < range[1]; cell++) {
      const int column = job->query->columns[cell];
      const double residual =
          som_dot(get_loadings(model, column), workspace->scores, (size_t)model->factor_count);
      job->out[cell] =
          average_codes(job, &units, column) + model->std_deviations[column] * residual;
    }
  }
}

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const impute_job *job = argument;
  const size_t column_count = (size_t)job->table->column_count,
               factor_count = (size_t)job->model->factor_count;
  impute_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace = (impute_workspace){
      .sparse = job->is_sparse ? som_new_sparse_workspace(context, job->table, 1) : NULL,
      .columns = som_allocate(context, column_count, sizeof(int)),
      .missing = som_allocate(context, column_count, sizeof(int)),
      .values = som_allocate(context, column_count, sizeof(double)),
      .unit_weights = som_allocate(context, (size_t)job->query->nearest.slot_count, sizeof(double)),
      .system = som_allocate(context, factor_count * factor_count, sizeof(double)),
      .scores = som_allocate(context, factor_count, sizeof(double)),
      .scratch = som_allocate(context, factor_count, sizeof(double)),
  };
  return workspace;
}

static som_code_view standardize_loadings(const som_context *context, const som_imputer *model,
                                          size_t column_count) {
  const size_t factor_count = (size_t)model->factor_count;
  double *weights = som_allocate(context, column_count * factor_count, sizeof *weights);
  for (size_t i = 0; i < column_count * factor_count; i++)
    weights[i] = model->loadings[i] / model->std_deviations[i / factor_count];
  return (som_code_view){weights, factor_count, .unit_count = model->factor_count};
}

static som_code_view score_codes(const som_context *context, const som_imputer *model,
                                 const som_code_view *weights, int column_count) {
  const size_t factor_count = (size_t)model->factor_count, unit_count = (size_t)model->unit_count;
  double *scores = som_allocate(context, unit_count * factor_count, sizeof *scores), cycles = 0;
  int *columns = som_allocate(context, (size_t)column_count, sizeof *columns);
  for (int k = 0; k < column_count; k++) columns[k] = k;
  for (size_t unit = 0; factor_count > 0 && unit < unit_count; unit++) {
    som_check_interrupt(context, &cycles, (double)column_count * model->factor_count);
    const som_entries code = {column_count, columns, model->codes + unit * (size_t)column_count};
    context->kernel->reduce(SOM_SUM_PRODUCTS, &code, weights, scores + unit * factor_count);
  }
  return (som_code_view){scores, factor_count, .unit_count = model->factor_count};
}

void som_impute(const som_context *context, const som_table *table, const som_imputer *model,
                const som_imputation_query *query, double *out) {
  /* With the Euclidean metric, a row's entries form one layer. */
  som_table euclidean = *table;
  euclidean.metric = (som_metric){0};
  const int column_count = table->column_count;
  impute_job job = {context->kernel, &euclidean, model, query, .out = out};
  job.is_sparse = som_is_sparse(table);
  job.weights = standardize_loadings(context, model, (size_t)column_count);
  job.code_scores = score_codes(context, model, &job.weights, column_count);
  const som_row_loop loop = {
      .table = &euclidean,
      .block_size = som_choose_block_size(column_count, table->row_count),
      .cycles_per_row = 1000 + (job.is_sparse ? 100.0 : column_count) * model->factor_count,
      .loading = job.is_sparse ? SOM_NO_BUFFER : SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = impute_block,
  };
  som_run_row_loop(context, &loop, &job);
}
