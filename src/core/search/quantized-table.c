#include "search/quantized-table.h"

#include "kernels/kernel.h"

enum { MIN_IN_PLACE_ROWS = 256 };

enum { MIN_PROJECTED_COLUMNS = 128, MIN_PROJECTED_ROWS = 3000 };

/* If the projections explain less of the rows' variance than this, they prune too few units. */
static const double MIN_EXPLAINED_FRACTION = 0.45;

bool som_should_project(const som_context *context, int row_count, int column_count) {
  if (context->strategy != SOM_STRATEGY_AUTO)
    return context->strategy == SOM_STRATEGY_PROJECTION && row_count > 0;
  return column_count >= MIN_PROJECTED_COLUMNS && row_count >= MIN_PROJECTED_ROWS;
}

/* The offset of each array, in bytes. */
typedef struct {
  size_t origin, rows, basis, projections, residual_norms, end;
} memory_layout;

static memory_layout compute_layout(int row_count, int column_count, bool reserve_projections) {
  const int component_count = som_choose_component_count(column_count);
  memory_layout offsets = {.origin = 2 * sizeof(double)};
  offsets.rows = offsets.origin + (size_t)column_count * sizeof(double);
  offsets.end = offsets.basis = offsets.rows + som_get_quantized_size(row_count, column_count);
  if (!reserve_projections) return offsets;
  offsets.projections =
      offsets.basis + (size_t)component_count * (size_t)column_count * sizeof(double);
  offsets.residual_norms = offsets.projections + som_get_quantized_size(row_count, component_count);
  offsets.end = offsets.residual_norms + ((size_t)row_count + SOM_TILE_ROWS) * sizeof(float);
  return offsets;
}

size_t som_get_table_size(int row_count, int column_count, bool reserve_projections) {
  return compute_layout(row_count, column_count, reserve_projections).end;
}

som_quantized_table som_init_quantized_table(void *memory, int row_count, int column_count,
                                             bool reserve_projections) {
  *(som_quantized_header *)memory =
      (som_quantized_header){row_count, column_count, reserve_projections, false};
  return som_open_quantized_table(memory);
}

som_quantized_table som_open_quantized_table(void *memory) {
  const som_quantized_header *header = memory;
  const int column_count = header->column_count;
  const memory_layout offsets =
      compute_layout(header->row_count, column_count, header->reserves_projections);
  char *bytes = memory;
  som_quantized_table quantized = {
      memory, (double *)(bytes + offsets.origin),
      .rows = som_place_quantized_rows(bytes + offsets.rows, column_count)};
  if (!header->reserves_projections) return quantized;
  quantized.basis = (double *)(bytes + offsets.basis);
  quantized.projections = som_place_quantized_rows(bytes + offsets.projections,
                                                   som_choose_component_count(column_count));
  quantized.residual_norms = (float *)(bytes + offsets.residual_norms);
  return quantized;
}

som_quantized_table som_slice_quantized_table(const som_quantized_table *quantized, int first_row) {
  som_quantized_table slice = *quantized;
  slice.rows = som_slice_quantized_rows(&quantized->rows, first_row);
  if (!quantized->header->has_projections) return slice;
  slice.projections = som_slice_quantized_rows(&quantized->projections, first_row);
  slice.residual_norms += first_row;
  return slice;
}

typedef struct {
  const som_kernel *kernel;
  const som_quantized_table *quantized;
  double *out;
} dequantize_job;

static void dequantize_range(void *argument, int first_row, int end_row, int worker) {
  (void)worker;
  const dequantize_job *job = argument;
  const som_quantized_table *quantized = job->quantized;
  const int component_count = quantized->projections.column_count;
  const size_t row_count = (size_t)quantized->header->row_count;
  const double zeros[SOM_MAX_COMPONENTS] = {0};
  double values[SOM_TILE_ROWS][SOM_MAX_COMPONENTS], scales[SOM_TILE_ROWS];
  for (int row = first_row; row < end_row; row += SOM_TILE_ROWS) {
    const int tile_size = som_min(SOM_TILE_ROWS, end_row - row);
    for (int r = 0; r < tile_size; r++) {
      scales[r] = som_get_quantized_row(&quantized->rows, row + r)->scale;
      job->kernel->dequantize_row(som_get_quantized_row(&quantized->projections, row + r), zeros,
                                  component_count, values[r]);
    }
    for (int j = 0; j < component_count; j++) {
      double *out = job->out + (size_t)j * row_count + row;
      for (int r = 0; r < tile_size; r++) out[r] = values[r][j] * scales[r];
    }
  }
}

void som_dequantize_projections(const som_context *context, const som_quantized_table *quantized,
                                double *out) {
  dequantize_job job = {context->kernel, quantized, out};
  som_parallel_ranges(context, quantized->header->row_count,
                      4.0 * quantized->projections.column_count, dequantize_range, &job);
}

som_quantizer som_new_quantizer(const som_context *context, const som_table *table,
                                const som_quantized_table *quantized) {
  som_quantizer quantizer = {
      context->kernel, table,
      .reads_in_place = som_is_contiguous(table) && !som_is_angular(&table->metric)};
  som_table points = *table;
  if (som_is_angular(&table->metric)) {
    points = som_sample_unit_vectors(
        context, som_new_evaluator(context, &table->metric, table->column_count, 1), table);
  }
  som_estimate_center(context, &points, quantized->origin);
  if (!quantized->basis) return quantizer;
  const double explained_fraction =
      som_find_basis(context, &points, quantized->origin, quantized->basis);
  if (explained_fraction < MIN_EXPLAINED_FRACTION && context->strategy == SOM_STRATEGY_AUTO)
    return quantizer;
  quantized->header->has_projections = true;
  quantizer.projector = som_new_projector(context, quantized->basis, table->column_count);
  return quantizer;
}

som_quantizer_workspace som_new_quantizer_workspace(const som_context *context,
                                                    const som_table *table, int buffer_rows) {
  const int column_count = table->column_count;
  som_quantizer_workspace workspace = {
      som_new_tile_buffer(context, column_count),
      som_new_row_block(context, buffer_rows, column_count), buffer_rows,
      .projections = som_new_projector_workspace(context, buffer_rows, column_count)};
  if (!som_is_angular(&table->metric)) return workspace;
  workspace.evaluator = som_new_evaluator(context, &table->metric, column_count, 1);
  workspace.unit_vectors = som_new_row_block(context, buffer_rows, column_count);
  return workspace;
}

int som_choose_quantizer_block_size(const som_quantizer *quantizer, int buffer_rows,
                                    double max_rows) {
  const double row_count = quantizer->reads_in_place ? fmin(MIN_IN_PLACE_ROWS, max_rows) : 0;
  return buffer_rows * (int)fmax(1, row_count / buffer_rows);
}

static void load_and_quantize(const som_quantizer *quantizer,
                              const som_quantizer_workspace *workspace, int first_row,
                              int row_count, const som_quantized_table *out) {
  const som_row_block *rows = &workspace->buffer;
  som_load_rows(quantizer->table, first_row, row_count, rows->values, rows->stride);
  som_row_block points = workspace->evaluator ? workspace->unit_vectors : *rows;
  points.row_count = row_count;
  for (int i = 0; workspace->evaluator && i < row_count; i++) {
    som_normalize_row(workspace->evaluator, rows->values + i, rows->stride, points.values + i,
                      points.stride);
  }
  som_quantize_block(quantizer->kernel, &workspace->tile, &points, out->origin, &out->rows);
}

bool som_quantize_rows(const som_quantizer *quantizer, const som_quantizer_workspace *workspace,
                       int first_row, int row_count, const som_quantized_table *out) {
  bool in_place = false;
  for (int offset = 0; offset < row_count; offset += workspace->buffer_rows) {
    const int count = som_min(workspace->buffer_rows, row_count - offset);
    const som_quantized_table slice = som_slice_quantized_table(out, offset);
    in_place = quantizer->reads_in_place && count % SOM_TILE_ROWS == 0;
    if (in_place) {
      som_quantize_in_place(quantizer->kernel, &workspace->tile, quantizer->table,
                            first_row + offset, count, slice.origin, &slice.rows);
    } else {
      load_and_quantize(quantizer, workspace, first_row + offset, count, &slice);
    }
    if (!out->header->has_projections) continue;
    som_project_rows(quantizer->kernel, &quantizer->projector, &slice.rows, count,
                     &workspace->projections, &slice.projections, slice.residual_norms);
  }
  return !in_place && row_count <= workspace->buffer_rows;
}

typedef struct {
  som_quantizer quantizer;
  const som_quantized_table *out;
  int buffer_rows;
} quantize_job;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const quantize_job *job = argument;
  som_quantizer_workspace *workspace = som_allocate(context, 1, sizeof *workspace);
  *workspace = som_new_quantizer_workspace(context, job->quantizer.table, job->buffer_rows);
  return workspace;
}

static void process_block(const void *argument, void *workspace, const som_row_block *block) {
  const quantize_job *job = argument;
  const som_quantized_table out = som_slice_quantized_table(job->out, block->first_row);
  som_quantize_rows(&job->quantizer, workspace, block->first_row, block->row_count, &out);
}

void som_quantize_table(const som_context *context, const som_table *table,
                        const som_quantized_table *out) {
  som_row_loop loop = som_plan_quantization(table);
  const quantize_job job = {som_new_quantizer(context, table, out), out, loop.block_size};
  loop.block_size = som_choose_quantizer_block_size(&job.quantizer, job.buffer_rows,
                                                    SOM_CYCLES_PER_TASK / 10 / table->column_count);
  loop.loading = SOM_NO_BUFFER;
  loop.new_workspace = new_workspace;
  loop.process_block = process_block;
  som_run_row_loop(context, &loop, &job);
}
