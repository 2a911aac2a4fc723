#include "search/quantize.h"

#include <math.h>
#include <string.h>

#include "base/magnitude.h"
#include "kernels/kernel.h"

enum { CACHE_LINE = 64, MIN_ALIGNED_COLUMNS = 128 };

/* Wide rows are read in whole vectors, so their pairs are aligned to a cache line. */
static size_t get_row_size(int column_count) {
  const int word_count = som_count_pairs(column_count) + som_count_mask_words(column_count);
  const size_t bytes = sizeof(som_quantized_row) + (size_t)word_count * sizeof(uint32_t);
  const size_t alignment = column_count >= MIN_ALIGNED_COLUMNS ? CACHE_LINE : sizeof(double);
  return (bytes + alignment - 1) / alignment * alignment;
}

size_t som_get_quantized_size(int row_count, int column_count) {
  return (size_t)som_ceil_div(row_count, SOM_TILE_ROWS) * SOM_TILE_ROWS *
             get_row_size(column_count) +
         CACHE_LINE;
}

som_quantized_rows som_place_quantized_rows(void *memory, int column_count) {
  const size_t padding = CACHE_LINE - ((uintptr_t)memory + sizeof(som_quantized_row)) % CACHE_LINE;
  return (som_quantized_rows){(char *)memory + padding, get_row_size(column_count), column_count};
}

/* Multiplies a centered row by `factor` and returns its new squared norm. */
static double rescale_row(double *centered, int column_count, double factor) {
  double squared_norm = 0;
  for (size_t k = 0; k < (size_t)column_count; k++) {
    const double value = centered[k * SOM_TILE_ROWS] * factor;
    centered[k * SOM_TILE_ROWS] = value;
    squared_norm += value * value;
  }
  return squared_norm;
}

static bool exceeds_limit(const som_tile *tile, int row) {
  for (int k = 0; k < tile->column_count; k++) {
    const som_tile_column column = tile->columns[k];
    const double value = (column.values[tile->first_row + row] - column.center) * column.multiplier;
    if (fabs(value) > SOM_MAX_VALUE) return true;
  }
  return false;
}

/* Handles a centered row's extreme values, and sets its `scale`. Returns the factor that scales it
 * to SOM_QUANTIZED_NORM. */
static double prepare_row(const som_tile *tile, int index, double *centered, double squared_norm,
                          som_quantized_row *row) {
  const int magnitude = som_classify_magnitude(squared_norm), column_count = tile->column_count;
  if (magnitude != 0)
    squared_norm = rescale_row(centered, column_count, som_get_rescale_factor(magnitude));
  if (magnitude > 0 && exceeds_limit(tile, index)) {
    row->observed_count = SOM_UNUSABLE;
    for (size_t k = 0; k < (size_t)column_count; k++) centered[k * SOM_TILE_ROWS] = 0;
    squared_norm = 0;
  }
  const double norm = sqrt(squared_norm);
  row->scale = norm * (1.0 / SOM_QUANTIZED_NORM) * som_get_rescale_factor(-magnitude);
  return norm > 0 ? SOM_QUANTIZED_NORM / norm : 0;
}

som_tile_buffer som_new_tile_buffer(const som_context *context, int column_count) {
  const size_t pair_count = (size_t)som_count_pairs(column_count);
  const som_tile_buffer buffer = {
      som_allocate(context, 2 * pair_count * SOM_TILE_ROWS, sizeof(double)),
      som_allocate(context, (size_t)column_count, sizeof(som_tile_column))};
  /* An odd column count is padded with a column of zeros. */
  memset(buffer.centered + (2 * pair_count - 1) * SOM_TILE_ROWS, 0, SOM_TILE_ROWS * sizeof(double));
  return buffer;
}

/* Sets the rows' masks and `observed_count`, and replaces missing values in `centered` by 0. */
static void mask_missing_values(const som_kernel *kernel, double *centered, int column_count,
                                double *squared_norms, som_quantized_row *const *rows) {
  const int word_count = som_count_mask_words(column_count);
  uint32_t *masks[SOM_TILE_ROWS];
  double total = 0;
  for (int r = 0; r < SOM_TILE_ROWS; r++) {
    masks[r] = rows[r]->pairs + som_count_pairs(column_count);
    rows[r]->observed_count = column_count;
    total += squared_norms[r];
  }
  if (!isnan(total)) return;
  kernel->mask_tile(centered, column_count, squared_norms, masks);
  for (int r = 0; r < SOM_TILE_ROWS; r++) {
    for (int word = 0; word < word_count; word++)
      rows[r]->observed_count -= som_count_bits(masks[r][word]);
  }
}

/* Quantizes `row_count` rows, in whole tiles, from `tile.first_row` on. */
static void quantize_tiles(const som_kernel *kernel, double *centered, som_tile tile, int row_count,
                           const double *origin, const som_quantized_rows *out) {
  for (int i = 0; i < row_count; i += SOM_TILE_ROWS, tile.first_row += SOM_TILE_ROWS) {
    double squared_norms[SOM_TILE_ROWS], factors[SOM_TILE_ROWS];
    som_quantized_row *rows[SOM_TILE_ROWS];
    for (int r = 0; r < SOM_TILE_ROWS; r++) rows[r] = som_get_quantized_row(out, i + r);
    kernel->center_tile(&tile, origin, centered, squared_norms);
    mask_missing_values(kernel, centered, tile.column_count, squared_norms, rows);
    for (int r = 0; r < SOM_TILE_ROWS; r++)
      factors[r] = prepare_row(&tile, r, centered + r, squared_norms[r], rows[r]);
    kernel->quantize_tile(&tile, centered, factors, rows);
  }
}

void som_quantize_block(const som_kernel *kernel, const som_tile_buffer *buffer,
                        const som_row_block *block, const double *origin,
                        const som_quantized_rows *out) {
  for (size_t k = 0; k < (size_t)out->column_count; k++) {
    double *values = block->values + k * block->stride;
    for (int i = block->row_count; i % SOM_TILE_ROWS != 0; i++) values[i] = values[0];
    buffer->columns[k] = (som_tile_column){values, 0, 1};
  }
  const som_tile tile = {buffer->columns, out->column_count, 0, block->row_count - 1};
  quantize_tiles(kernel, buffer->centered, tile, block->row_count, origin, out);
}

void som_quantize_in_place(const som_kernel *kernel, const som_tile_buffer *buffer,
                           const som_table *table, int first_row, int row_count,
                           const double *origin, const som_quantized_rows *out) {
  for (int k = 0; k < table->column_count; k++) {
    const som_column *column = &table->columns[k];
    buffer->columns[k] = (som_tile_column){column->doubles, column->center, column->multiplier};
  }
  const som_tile tile = {buffer->columns, table->column_count, first_row, table->row_count - 1};
  quantize_tiles(kernel, buffer->centered, tile, row_count, origin, out);
}

som_row_loop som_plan_quantization(const som_table *table) {
  const int column_count = table->column_count;
  return (som_row_loop){
      .table = table,
      .block_size = som_choose_block_size(column_count, table->row_count + SOM_TILE_ROWS - 1.0),
      .cycles_per_row = 4.0 * (column_count + 8),
      .loading = SOM_LOAD_ROWS,
  };
}

typedef struct {
  const som_kernel *kernel;
  const double *origin;
  som_quantized_rows out;
} points_job;

static void *new_workspace(const som_context *context, const void *argument, int block_size) {
  (void)block_size;
  const points_job *job = argument;
  som_tile_buffer *tile = som_allocate(context, 1, sizeof *tile);
  *tile = som_new_tile_buffer(context, job->out.column_count);
  return tile;
}

static void process_block(const void *argument, void *tile, const som_row_block *block) {
  const points_job *job = argument;
  const som_quantized_rows out = som_slice_quantized_rows(&job->out, block->first_row);
  som_quantize_block(job->kernel, tile, block, job->origin, &out);
}

som_quantized_rows som_quantize_points(const som_context *context, const double *points,
                                       int point_count, int column_count, const double *origin) {
  const som_table table = som_wrap_matrix(context, points, column_count, point_count);
  void *memory = som_allocate(context, som_get_quantized_size(point_count, column_count), 1);
  const points_job job = {context->kernel, origin, som_place_quantized_rows(memory, column_count)};
  som_row_loop loop = som_plan_quantization(&table);
  loop.new_workspace = new_workspace;
  loop.process_block = process_block;
  som_run_row_loop(context, &loop, &job);
  return job.out;
}
