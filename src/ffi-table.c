#include <string.h>

#include "analysis/matches.h"
#include "analysis/medians.h"
#include "ffi.h"
#include "kernels/statistics.h"

static som_column as_column(SEXP vector, double offset, int row_count) {
  check_input(offset >= 0 && offset + row_count <= (double)Rf_xlength(vector), "column");
  const size_t start = (size_t)offset;
  if (TYPEOF(vector) == REALSXP) return (som_column){.doubles = REAL_RO(vector) + start};
  if (TYPEOF(vector) == LGLSXP) return (som_column){.integers = LOGICAL_RO(vector) + start};
  check_input(TYPEOF(vector) == INTSXP, "column");
  return (som_column){.integers = INTEGER_RO(vector) + start};
}

static void read_dense_columns(SEXP view, int element_count, int column_count,
                               som_column *columns) {
  SEXP vectors = get_field(view, "vectors", VECSXP);
  check_input(Rf_length(vectors) == column_count, "vectors");
  const double *offset = get_double_field(view, "offset", column_count);
  const double *level = get_double_field(view, "level", column_count);
  const double *kind = get_double_field(view, "transform_kind", column_count);
  const double *origin = get_double_field(view, "origin", column_count);
  const double *divisor = get_double_field(view, "divisor", column_count);
  for (int k = 0; k < column_count; k++) {
    columns[k] = as_column(VECTOR_ELT(vectors, k), offset[k], element_count);
    columns[k].level = (int)level[k];
    check_input(kind[k] >= 0 && kind[k] < SOM_TRANSFORM_COUNT, "transform");
    columns[k].transform = (som_transform){(som_transform_kind)(int)kind[k], origin[k], divisor[k]};
  }
}

static SEXP get_slot(SEXP matrix, const char *name, int type) {
  SEXP value = R_do_slot(matrix, Rf_install(name));
  check_input((int)TYPEOF(value) == type, "sparse matrix");
  return value;
}

/* `matrix` is a dgCMatrix with one column per element of the table. */
static som_sparse_matrix as_sparse_matrix(SEXP matrix, int element_count, int column_count) {
  SEXP start = get_slot(matrix, "p", INTSXP), columns = get_slot(matrix, "i", INTSXP);
  SEXP values = get_slot(matrix, "x", REALSXP);
  const som_sparse_matrix result = {INTEGER_RO(start), INTEGER_RO(columns), REAL_RO(values)};
  bool valid = Rf_length(start) > element_count && Rf_length(values) == Rf_length(columns);
  const int entry_count = Rf_length(values);
  for (int row = 0; valid && row < element_count; row++) {
    valid = result.start[row] >= 0 && result.start[row] <= result.start[row + 1] &&
            result.start[row + 1] <= entry_count;
    for (int i = result.start[row], previous_column = -1; valid && i < result.start[row + 1]; i++) {
      valid = result.columns[i] > previous_column && result.columns[i] < column_count;
      previous_column = result.columns[i];
    }
  }
  check_input(valid, "sparse matrix");
  return result;
}

const int *as_index(SEXP r_indexes, int limit) {
  check_input(TYPEOF(r_indexes) == INTSXP, "index");
  const int count = Rf_length(r_indexes), *one_based = INTEGER_RO(r_indexes);
  int *index = allocate_scratch(count, sizeof *index);
  bool valid = true;
  for (int i = 0; i < count; i++) {
    valid &= one_based[i] >= 1 && one_based[i] <= limit;
    index[i] = valid ? one_based[i] - 1 : 0;
  }
  check_input(valid, "index");
  return index;
}

som_table as_table(SEXP view) {
  const int column_count = Rf_length(get_field(view, "center", REALSXP));
  const int element_count = Rf_asInteger(get_field(view, "length", INTSXP));
  check_input(column_count > 0 && element_count >= 0, "view");
  som_column *columns = allocate_scratch(column_count, sizeof *columns);
  memset(columns, 0, (size_t)column_count * sizeof *columns);
  som_table result = {columns, column_count, element_count, .stride = 1};
  SEXP sparse = get_optional_field(view, "sparse"), index = get_optional_field(view, "index");
  if (Rf_isNull(sparse)) {
    read_dense_columns(view, element_count, column_count, columns);
  } else {
    result.sparse = as_sparse_matrix(sparse, element_count, column_count);
  }
  const double *center = get_double_field(view, "center", column_count);
  const double *multiplier = get_double_field(view, "multiplier", column_count);
  for (int k = 0; k < column_count; k++) {
    columns[k].center = center[k];
    columns[k].multiplier = multiplier[k];
  }
  if (!Rf_isNull(index)) {
    result.index = as_index(index, element_count);
    result.row_count = Rf_length(index);
  }
  if (!Rf_isNull(get_optional_field(view, "weights"))) {
    SEXP weights = get_field(view, "weights", REALSXP);
    check_input(Rf_length(weights) >= element_count, "weights");
    result.weights = REAL_RO(weights);
  }
  result.complete = Rf_asLogical(get_field(view, "complete", LGLSXP)) == TRUE;
  result.metric = as_metric(get_optional_field(view, "metric"), column_count);
  return result;
}

SEXP ffi_compute_raw_statistics(SEXP view, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const int field_count = sizeof(som_statistics) / sizeof(double);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, field_count, table.column_count));
  som_compute_statistics(&context, &table, (som_statistics *)REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_merge_raw_statistics(SEXP a, SEXP b) {
  check_input(Rf_isReal(a) && Rf_isReal(b) && Rf_xlength(a) == Rf_xlength(b), "statistics");
  SEXP result = PROTECT(Rf_duplicate(a));
  som_statistics *merged = (som_statistics *)REAL(result);
  const som_statistics *other = (const som_statistics *)REAL_RO(b);
  const size_t column_count = (size_t)Rf_xlength(a) * sizeof(double) / sizeof *merged;
  for (size_t k = 0; k < column_count; k++) merged[k] = som_merge_statistics(merged[k], other[k]);
  UNPROTECT(1);
  return result;
}

SEXP ffi_compute_medians(SEXP view, SEXP groups, SEXP group_count, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const int count = Rf_asInteger(group_count);
  check_input(count >= 1 && count <= SOM_MAX_GROUPS && Rf_xlength(groups) == table.row_count,
              "groups");
  check_input(!table.sparse.start, "view");
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, count + 1, table.column_count));
  som_compute_medians(&context, &table, as_index(groups, count), count, REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_load_values(SEXP view, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, table.column_count));
  som_load_table(&context, &table, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_find_possible_matches(SEXP x, SEXP table, SEXP r_context) {
  const som_context context = as_context(r_context);
  check_input(Rf_isReal(x) && Rf_isReal(table), "distance");
  int *indexes = som_allocate(&context, (size_t)Rf_length(x), sizeof *indexes);
  const int count = som_find_possible_matches(&context, REAL_RO(x), Rf_length(x), REAL_RO(table),
                                              Rf_length(table), indexes);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, count));
  for (int i = 0; i < count; i++) INTEGER(result)[i] = indexes[i] + 1;
  UNPROTECT(1);
  return result;
}
