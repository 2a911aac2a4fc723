#include "analysis/farthest-column.h"

#include <math.h>
#include <string.h>

#include "data/row-loop.h"
#include "distance/sparse-row.h"

/* What a sparse row needs to know of one layer of a code. Among the columns in which the row is
 * zero, only those with the lowest and the highest code value can be the farthest. */
typedef struct {
  double sum, sum_of_squares;
  som_ranking *extremes; /* [2]: more lowest and highest columns than any row stores */
} code_summary;

typedef struct {
  const som_table *table;
  const double *codes;
  const int *units;
  const code_summary *summaries; /* [unit_count][layer_count]; NULL for a dense table */
  int *columns;
} farthest_job;

/* The columns of a layer that are compared, and the code's totals in the other observed columns. */
typedef struct {
  int count, other_count;
  int *columns;
  double *values, *code_values;
  double other_sum, other_sum_of_squares;
} comparison;

typedef struct {
  som_sparse_workspace *sparse; /* NULL for a dense table */
  comparison pairs;             /* each array is [column_count] */
} farthest_workspace;

static code_summary summarize_code(const som_context *context, const double *code, som_layer layer,
                                   int extreme_count) {
  code_summary summary = {.extremes = som_new_rankings(context, 2, extreme_count)};
  double thresholds[2] = {INFINITY, INFINITY};
  for (int k = layer.first_column; k < layer.first_column + layer.column_count; k++) {
    summary.sum += code[k];
    summary.sum_of_squares += code[k] * code[k];
    for (int side = 0; side < 2; side++) {
      som_ranking *ranking = &summary.extremes[side];
      const double key = side == 0 ? code[k] : -code[k];
      if (!(key < thresholds[side])) continue;
      som_insert_unit(ranking, k, (som_distance){key, 0});
      if (ranking->count == ranking->k) thresholds[side] = som_get_kth_distance(ranking).value;
    }
  }
  for (int side = 0; side < 2; side++) som_sort_ranking(&summary.extremes[side]);
  return summary;
}

/* Summarizes the codes of the units that have rows. */
static const code_summary *summarize_codes(const som_context *context, const farthest_job *job,
                                           size_t unit_count) {
  const som_table *table = job->table;
  int *extreme_counts = som_allocate(context, unit_count, sizeof *extreme_counts);
  memset(extreme_counts, 0, unit_count * sizeof *extreme_counts);
  for (int row = 0; row < table->row_count; row++) {
    const int unit = job->units[row];
    const int *range = table->sparse.start + som_get_element_index(table, row);
    if (unit >= 0) extreme_counts[unit] = som_max(extreme_counts[unit], range[1] - range[0] + 1);
  }
  const size_t layer_count = (size_t)som_count_layers(&table->metric);
  code_summary *summaries = som_allocate(context, unit_count * layer_count, sizeof *summaries);
  double cycles = 0;
  for (size_t i = 0; i < unit_count * layer_count; i++) {
    const size_t unit = i / layer_count;
    if (extreme_counts[unit] == 0) continue;
    const som_layer layer =
        som_get_layer(&table->metric, (int)(i % layer_count), table->column_count);
    som_check_interrupt(context, &cycles, 10.0 * layer.column_count);
    summaries[i] = summarize_code(context, job->codes + unit * (size_t)table->column_count, layer,
                                  extreme_counts[unit]);
  }
  return summaries;
}

static void append_column(comparison *pairs, int column, double value, const double *code) {
  pairs->columns[pairs->count] = column;
  pairs->values[pairs->count] = value;
  pairs->code_values[pairs->count++] = code[column];
}

static bool contains_column(const som_entries *entries, int column) {
  int low = 0, high = entries->count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (entries->columns[middle] < column) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < entries->count && entries->columns[low] == column;
}

/* Returns the first column of `ranking` that is not `stored`, or -1. */
static int find_zero_column(const som_ranking *ranking, const som_entries *stored) {
  for (int rank = 0; rank < ranking->count; rank++) {
    const int column = ranking->neighbors[rank].unit;
    if (!contains_column(stored, column)) return column;
  }
  return -1;
}

static void subtract_from_others(comparison *pairs, const int *columns, int count,
                                 const double *code) {
  pairs->other_count -= count;
  for (int i = 0; i < count; i++) {
    pairs->other_sum -= code[columns[i]];
    pairs->other_sum_of_squares -= code[columns[i]] * code[columns[i]];
  }
}

static void collect_sparse_pairs(const som_sparse_layer *row, const double *code, int column_count,
                                 const code_summary *summary, comparison *pairs) {
  for (int i = 0; i < row->values.count; i++)
    append_column(pairs, row->values.columns[i], row->values.values[i], code);
  const int lowest = find_zero_column(&summary->extremes[0], &row->stored),
            highest = find_zero_column(&summary->extremes[1], &row->stored);
  if (lowest < 0) return;
  append_column(pairs, lowest, 0, code);
  if (highest != lowest) append_column(pairs, highest, 0, code);
  pairs->other_count = column_count;
  pairs->other_sum = summary->sum;
  pairs->other_sum_of_squares = summary->sum_of_squares;
  subtract_from_others(pairs, pairs->columns, pairs->count, code);
  subtract_from_others(pairs, row->missing.columns, row->missing.count, code);
}

/* Makes `values` part of a unit vector, whose other elements have the given totals. */
static void normalize_values(const comparison *pairs, double *values, double other_sum,
                             double other_sum_of_squares, bool centered) {
  double sum = other_sum;
  for (int i = 0; i < pairs->count; i++) sum += values[i];
  const double mean = centered ? sum / (pairs->count + pairs->other_count) : 0;
  for (int i = 0; i < pairs->count; i++) values[i] -= mean;
  const double others = other_sum_of_squares + mean * (mean * pairs->other_count - 2 * other_sum);
  const double norm = sqrt(som_dot(values, values, (size_t)pairs->count) + fmax(others, 0));
  for (int i = 0; i < pairs->count; i++) values[i] /= norm;
}

typedef struct {
  int column;
  double difference;
} farthest_column;

static void update_farthest(const comparison *pairs, som_metric_kind kind, double weight,
                            farthest_column *farthest) {
  if (kind == SOM_COSINE || kind == SOM_CORRELATION) {
    normalize_values(pairs, pairs->values, 0, 0, kind == SOM_CORRELATION);
    normalize_values(pairs, pairs->code_values, pairs->other_sum, pairs->other_sum_of_squares,
                     kind == SOM_CORRELATION);
  }
  for (int i = 0; i < pairs->count; i++) {
    const double difference = weight * fabs(pairs->values[i] - pairs->code_values[i]);
    const bool wins_tie =
        difference == farthest->difference && pairs->columns[i] < farthest->column;
    if (difference > farthest->difference || wins_tie)
      *farthest = (farthest_column){pairs->columns[i], difference};
  }
}

/* Returns the farthest column of row `i` of the block. */
static int find_farthest_column(const farthest_job *job, const farthest_workspace *workspace,
                                const som_row_block *block, int i) {
  const som_table *table = job->table;
  const size_t unit = (size_t)job->units[block->first_row + i];
  const double *code = job->codes + unit * (size_t)table->column_count;
  const int layer_count = som_count_layers(&table->metric);
  if (workspace->sparse) som_set_sparse_row(workspace->sparse, block->first_row + i);
  farthest_column farthest = {0, -1};
  for (int layer_index = 0; layer_index < layer_count; layer_index++) {
    const som_layer layer = som_get_layer(&table->metric, layer_index, table->column_count);
    comparison pairs = workspace->pairs;
    if (workspace->sparse) {
      collect_sparse_pairs(&workspace->sparse->layers[layer_index], code, layer.column_count,
                           job->summaries + unit * (size_t)layer_count + layer_index, &pairs);
    } else {
      for (int k = layer.first_column; k < layer.first_column + layer.column_count; k++) {
        const double value = block->values[(size_t)k * block->stride + (size_t)i];
        if (!isnan(value)) append_column(&pairs, k, value, code);
      }
    }
    update_farthest(&pairs, layer.kind, layer_count > 1 ? layer.weight : 1, &farthest);
  }
  return farthest.column;
}

static void process_block(const void *argument, void *workspace, const som_row_block *block) {
  const farthest_job *job = argument;
  for (int i = 0; i < block->row_count; i++) {
    const int row = block->first_row + i;
    job->columns[row] = job->units[row] < 0 ? -1 : find_farthest_column(job, workspace, block, i);
  }
}

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const farthest_job *job = argument;
  const size_t column_count = (size_t)job->table->column_count;
  farthest_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace = (farthest_workspace){
      .sparse = job->summaries ? som_new_sparse_workspace(context, job->table, 1) : NULL,
      .pairs = {.columns = som_allocate(context, column_count, sizeof(int)),
                .values = som_allocate(context, column_count, sizeof(double)),
                .code_values = som_allocate(context, column_count, sizeof(double))}};
  return workspace;
}

void som_find_farthest_columns(const som_context *context, const som_table *table,
                               const double *codes, int unit_count, const int *units,
                               int *columns) {
  farthest_job job = {table, codes, units, .columns = columns};
  if (som_is_sparse(table)) job.summaries = summarize_codes(context, &job, (size_t)unit_count);
  const som_row_loop loop = {
      .table = table,
      .block_size = som_choose_block_size(table->column_count, table->row_count),
      .cycles_per_row = job.summaries ? 1000 : 50 + 6.0 * table->column_count,
      .loading = job.summaries ? SOM_NO_BUFFER : SOM_LOAD_ROWS,
      .new_workspace = new_workspace,
      .process_block = process_block,
  };
  som_run_row_loop(context, &loop, &job);
}
