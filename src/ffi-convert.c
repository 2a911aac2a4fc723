#include <limits.h>
#include <math.h>
#include <string.h>

#include "distance/evaluator.h"
#include "ffi.h"

void check_input(bool condition, const char *field_name) {
  if (condition) return;
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("somatlas"))));
  SEXP name = PROTECT(Rf_mkString(field_name));
  Rf_eval(PROTECT(Rf_lang2(Rf_install("abort_damaged"), name)), package);
  UNPROTECT(4);
}

SEXP get_optional_field(SEXP list, const char *name) {
  check_input(TYPEOF(list) == VECSXP, name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

SEXP get_field(SEXP list, const char *name, int type) {
  SEXP value = get_optional_field(list, name);
  check_input((int)TYPEOF(value) == type, name);
  return value;
}

const double *get_double_field(SEXP list, const char *name, int length) {
  SEXP value = get_field(list, name, REALSXP);
  check_input(Rf_xlength(value) == length, name);
  return REAL_RO(value);
}

void *allocate_scratch(int count, size_t size) {
  return som_allocate(&(som_context){.allocate = allocate_in_scope}, (size_t)count, size);
}

static const som_kernel *as_kernel(SEXP r_context) {
  const som_kernel *kernels[SOM_MAX_KERNELS];
  const int count = som_list_kernels(kernels),
            index = Rf_asInteger(get_field(r_context, "kernel", INTSXP));
  check_input(index >= 1 && index <= count, "kernel");
  return kernels[index - 1];
}

/* Forcing a search strategy also forces the online optimizations, so that one option tests both. */
som_context as_context(SEXP r_context) {
  const int index = Rf_asInteger(get_field(r_context, "strategy", INTSXP));
  check_input(index >= 1 && index <= SOM_STRATEGY_COUNT, "strategy");
  som_context context = {.kernel = as_kernel(r_context),
                         .thread_count = Rf_asInteger(get_field(r_context, "threads", INTSXP)),
                         .pool = get_thread_pool(),
                         .allocate = allocate_in_scope,
                         .check_interrupt = R_CheckUserInterrupt,
                         .strategy = (som_strategy)(index - 1)};
  if (context.strategy == SOM_STRATEGY_AUTO) return context;
  context.mask_cache = context.strategy == SOM_STRATEGY_SCAN ? SOM_NEVER : SOM_ALWAYS;
  context.float_bounds = context.mask_cache;
  context.blocked_updates = context.strategy == SOM_STRATEGY_PROJECTION ? SOM_ALWAYS : SOM_NEVER;
  return context;
}

static void assign_cells(som_grid *grid, SEXP cells) {
  grid->unit_to_cell = as_index(cells, grid->cell_count);
  grid->unit_count = Rf_length(cells);
  check_input(grid->unit_count > 0, "grid");
  int *cell_to_unit = allocate_scratch(grid->cell_count, sizeof *cell_to_unit);
  for (int cell = 0; cell < grid->cell_count; cell++) cell_to_unit[cell] = -1;
  for (int unit = 0; unit < grid->unit_count; unit++) {
    check_input(cell_to_unit[grid->unit_to_cell[unit]] < 0, "grid");
    cell_to_unit[grid->unit_to_cell[unit]] = unit;
  }
  grid->cell_to_unit = cell_to_unit;
}

som_grid as_grid(SEXP grid) {
  SEXP size = get_field(grid, "size", INTSXP), wrap = get_field(grid, "wrap", LGLSXP);
  som_grid result = {.axis_count = Rf_length(size), .cell_count = 1};
  check_input(result.axis_count >= 1 && result.axis_count <= SOM_MAX_AXES &&
                  Rf_length(wrap) == result.axis_count,
              "grid");
  for (int axis = 0; axis < result.axis_count; axis++) {
    result.size[axis] = INTEGER_ELT(size, axis);
    result.wrap[axis] = LOGICAL_ELT(wrap, axis) == TRUE;
    check_input(result.size[axis] >= 1 && result.size[axis] <= SOM_MAX_UNITS / result.cell_count,
                "grid");
    result.cell_count *= result.size[axis];
  }
  result.unit_count = result.cell_count;
  if (!Rf_isNull(get_optional_field(grid, "cells")))
    assign_cells(&result, get_optional_field(grid, "cells"));
  const bool is_planar = result.axis_count == 2;
  result.hex = is_planar && strcmp(CHAR(Rf_asChar(get_field(grid, "shape", STRSXP))), "hex") == 0;
  result.shifts_even_lines = Rf_asLogical(get_optional_field(grid, "offset_first_row")) == TRUE;
  result.diagonal =
      is_planar && !result.hex && Rf_asInteger(get_field(grid, "neighbors", INTSXP)) == 8;
  return result;
}

som_metric as_metric(SEXP metric, int column_count) {
  som_metric result = {0};
  if (Rf_isNull(metric)) return result;
  if (!Rf_isNull(get_optional_field(metric, "shares")))
    result.column_weights = get_double_field(metric, "shares", column_count);
  SEXP kinds = get_field(metric, "formulas", INTSXP);
  result.layer_count = Rf_length(kinds);
  const double *column_counts = get_double_field(metric, "widths", result.layer_count);
  const double *weights = get_double_field(metric, "weights", result.layer_count);
  som_layer *layers = allocate_scratch(result.layer_count, sizeof *layers);
  int first_column = 0;
  for (int i = 0; i < result.layer_count; i++) {
    const int kind = INTEGER_ELT(kinds, i);
    check_input(kind >= 1 && kind <= SOM_METRIC_KIND_COUNT, "distance");
    check_input(column_counts[i] >= 1 && column_counts[i] <= column_count - first_column, "layers");
    layers[i] =
        (som_layer){(som_metric_kind)(kind - 1), first_column, (int)column_counts[i], weights[i]};
    first_column += layers[i].column_count;
  }
  check_input(result.layer_count > 0 && first_column == column_count, "layers");
  if (result.layer_count > 1 || layers[0].kind != SOM_EUCLIDEAN) result.layers = layers;
  return result;
}

som_neighborhood_kind as_neighborhood_kind(SEXP kind) {
  const int index = Rf_asInteger(kind);
  check_input(index >= 1 && index <= SOM_NEIGHBORHOOD_KIND_COUNT, "kernel");
  return (som_neighborhood_kind)(index - 1);
}

som_table as_codes(const som_context *context, SEXP codes, SEXP metric) {
  check_input(TYPEOF(codes) == REALSXP && Rf_isMatrix(codes) && Rf_xlength(codes) > 0, "codes");
  const double *values = REAL_RO(codes);
  const R_xlen_t count = Rf_xlength(codes);
  som_table result = som_wrap_matrix(context, values, Rf_nrows(codes), Rf_ncols(codes));
  result.metric = as_metric(metric, result.column_count);
  bool valid = result.row_count <= SOM_MAX_UNITS && count <= INT_MAX / 2;
  for (R_xlen_t i = 0; i < count; i++) valid &= fabs(values[i]) <= SOM_MAX_VALUE;
  check_input(valid, "codes");
  return result;
}

typedef struct {
  const int *elements;
  int *units, unit_count;
  bool has_invalid[SOM_MAX_THREADS];
} units_job;

static void convert_units(void *argument, int first, int end, int worker) {
  units_job *job = argument;
  const int missing = NA_INTEGER, unit_count = job->unit_count;
  bool has_invalid = false;
  for (int i = first; i < end; i++) {
    const int element = job->elements[i];
    has_invalid |= element != missing && (element < 1 || element > unit_count);
    job->units[i] = element == missing ? SOM_NO_UNIT : element - 1;
  }
  job->has_invalid[worker] |= has_invalid;
}

const int *as_units(const som_context *context, SEXP units, int unit_count) {
  check_input(TYPEOF(units) == INTSXP, "units");
  const int count = Rf_length(units);
  units_job job = {
      INTEGER_RO(units), som_allocate(context, (size_t)count, sizeof(int)), unit_count, {false}};
  som_parallel_ranges(context, count, 3, convert_units, &job);
  check_input(memchr(job.has_invalid, true, sizeof job.has_invalid) == NULL, "units");
  return job.units;
}

som_adjacency as_adjacency(const som_context *context, SEXP units, int count, int unit_count) {
  check_input(Rf_isMatrix(units) && Rf_ncols(units) == count, "adjacency");
  return (som_adjacency){Rf_nrows(units), as_units(context, units, unit_count)};
}

void convert_to_r_indexes(SEXP units) {
  int *elements = INTEGER(units);
  const R_xlen_t count = Rf_xlength(units);
  for (R_xlen_t i = 0; i < count; i++) elements[i] = elements[i] < 0 ? NA_INTEGER : elements[i] + 1;
}

void convert_nan_to_na(SEXP values) {
  double *elements = REAL(values);
  const R_xlen_t count = Rf_xlength(values);
  for (R_xlen_t i = 0; i < count; i++) {
    if (isnan(elements[i])) elements[i] = NA_REAL;
  }
}
