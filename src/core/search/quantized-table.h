/* A table's rows quantized for the candidate filter, in one block of memory that holds no pointer.
 * The caller may keep that memory from one search to the next. For an angular metric, the rows'
 * unit vectors are quantized instead. */
#ifndef SOM_QUANTIZED_TABLE_H
#define SOM_QUANTIZED_TABLE_H

#include "distance/angular.h"
#include "search/pca-projection.h"

/* The start of the memory. */
typedef struct {
  int32_t row_count, column_count;
  bool reserves_projections; /* whether there is space for `basis`, `projections` and
                                `residual_norms` */
  bool has_projections;      /* whether those are filled in */
} som_quantized_header;

/* Pointers into the memory. */
typedef struct {
  som_quantized_header *header;
  double *origin; /* [column_count] */
  double *basis;  /* [component_count][column_count]; NULL unless space is reserved */
  som_quantized_rows rows, projections;
  float *residual_norms; /* [row_count]; see som_project_rows() */
} som_quantized_table;

/* Returns whether to reserve space for projections: if the table is large enough to gain from them,
 * or if the context forces that strategy. */
bool som_should_project(const som_context *context, int row_count, int column_count);

/* Returns the bytes that som_init_quantized_table() needs. */
size_t som_get_table_size(int row_count, int column_count, bool reserve_projections);

/* Writes the header to `memory`, and returns a table whose rows are not yet filled in. */
som_quantized_table som_init_quantized_table(void *memory, int row_count, int column_count,
                                             bool reserve_projections);

/* Returns the table in memory that som_init_quantized_table() has initialized. */
som_quantized_table som_open_quantized_table(void *memory);

/* Returns a view whose row 0 is `first_row`. It shares the header. */
som_quantized_table som_slice_quantized_table(const som_quantized_table *quantized, int first_row);

/* Writes the projections in the scale of the table's values.
 *
 *   out  out  [component_count][row_count] */
void som_dequantize_projections(const som_context *context, const som_quantized_table *quantized,
                                double *out);

/* Fills in `out`, which som_init_quantized_table() has initialized for the shape of `table`. */
void som_quantize_table(const som_context *context, const som_table *table,
                        const som_quantized_table *out);

/* The rest quantizes one block at a time, for rows that are searched only once. */

typedef struct {
  const som_kernel *kernel;
  const som_table *table;
  bool reads_in_place; /* whether rows are quantized without being loaded */
  som_projector projector;
} som_quantizer;

/* Chooses the origin of `quantized`. If space is reserved, it also finds the basis, and sets
 * `has_projections` if that explains enough of the variance. */
som_quantizer som_new_quantizer(const som_context *context, const som_table *table,
                                const som_quantized_table *quantized);

/* One worker's scratch memory. */
typedef struct {
  som_tile_buffer tile;
  som_row_block buffer;
  int buffer_rows;
  som_projector_workspace projections;
  som_evaluator *evaluator;   /* NULL unless the metric is angular */
  som_row_block unit_vectors; /* only with an evaluator */
} som_quantizer_workspace;

/* `buffer_rows` is a multiple of SOM_TILE_ROWS. */
som_quantizer_workspace som_new_quantizer_workspace(const som_context *context,
                                                    const som_table *table, int buffer_rows);

/* Returns the rows per task, a multiple of `buffer_rows`. Reading in place prefetches the following
 * rows, which should belong to the same task. */
int som_choose_quantizer_block_size(const som_quantizer *quantizer, int buffer_rows,
                                    double max_rows);

/* Quantizes rows into `out` from row 0, and projects them if `out` has projections. Returns whether
 * it has left all of their scaled values in `workspace->buffer`. */
bool som_quantize_rows(const som_quantizer *quantizer, const som_quantizer_workspace *workspace,
                       int first_row, int row_count, const som_quantized_table *out);

#endif
