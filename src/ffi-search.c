/* The entry points of the search. `view` is a matrix view, `codes` a matrix with one column per
 * unit, and `quantized` either NULL or the result of ffi_quantize_rows() for a view that starts
 * with the same rows. */
#include <string.h>

#include "distance/dissimilarity.h"
#include "ffi.h"
#include "search/distance-matrix.h"
#include "search/search.h"
#include "train/unit-sums.h"

static som_quantized_table as_quantized_table(SEXP quantized) {
  check_input(
      TYPEOF(quantized) == RAWSXP && (size_t)Rf_xlength(quantized) > sizeof(som_quantized_header),
      "quantized rows");
  return som_open_quantized_table(RAW(quantized));
}

static som_table as_matching_codes(const som_context *context, SEXP codes, const som_table *table) {
  const som_table codebook = as_codes(context, codes, R_NilValue);
  check_input(codebook.column_count == table->column_count, "codes");
  return codebook;
}

static void search_table(const som_context *context, const som_table *table, SEXP quantized,
                         const som_table *codebook, const som_search_output *out) {
  if (Rf_isNull(quantized)) {
    som_search(context, table, NULL, codebook, out);
    return;
  }
  const som_quantized_table rows = as_quantized_table(quantized);
  check_input(rows.header->row_count >= table->row_count &&
                  rows.header->column_count == table->column_count,
              "quantized rows");
  som_search(context, table, &rows, codebook, out);
}

static SEXP add_vector(SEXP list, int index, SEXPTYPE type, int length) {
  SEXP vector = SET_VECTOR_ELT(list, index, Rf_allocVector(type, length));
  if (type == REALSXP) som_prefer_large_pages(REAL(vector), (size_t)length * sizeof(double));
  if (type == INTSXP) som_prefer_large_pages(INTEGER(vector), (size_t)length * sizeof(int));
  return vector;
}

/* Makes the units one-based, and marks what is missing as NA. */
static void convert_results(void *argument, int first_row, int end_row, int worker) {
  (void)worker;
  const som_search_output out = *(const som_search_output *)argument;
  const int missing_unit = NA_INTEGER;
  for (int rank = 0; rank < out.k; rank++) {
    int *units = out.units[rank];
    for (int i = first_row; i < end_row; i++) units[i] = units[i] < 0 ? missing_unit : units[i] + 1;
  }
  for (int i = first_row; out.distance && i < end_row; i++) {
    if (isnan(out.distance[i])) out.distance[i] = NA_REAL;
  }
}

/* Returns a list of vectors with one element per row. `neighbors` is itself a list of `k` vectors
 * of units, nearest first. `unit` and `second` (NULL if k is 1) are its first two, not copied. `k`
 * may be 2 for a single unit, which gives NA. */
SEXP ffi_find_bmus(SEXP view, SEXP quantized, SEXP codes, SEXP distance, SEXP k, SEXP r_context) {
  enum { UNIT, OBSERVED, DISTANCE, SECOND, NEIGHBORS };
  const char *names[] = {"unit", "observed", "distance", "second", "neighbors", ""};
  const som_context context = as_context(r_context);
  const som_table table = as_table(view), codebook = as_matching_codes(&context, codes, &table);
  const int row_count = table.row_count, rank_count = Rf_asInteger(k);
  check_input(rank_count >= 1 && rank_count <= som_max(2, codebook.row_count), "k");

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP neighbors = add_vector(result, NEIGHBORS, VECSXP, rank_count);
  int **units = som_allocate(&context, (size_t)rank_count, sizeof *units);
  for (int rank = 0; rank < rank_count; rank++) {
    units[rank] = INTEGER(add_vector(neighbors, rank, INTSXP, row_count));
  }
  som_search_output out = {.k = rank_count, .units = units};
  out.observed_fraction = REAL(add_vector(result, OBSERVED, REALSXP, row_count));
  if (Rf_asLogical(distance)) out.distance = REAL(add_vector(result, DISTANCE, REALSXP, row_count));

  search_table(&context, &table, quantized, &codebook, &out);

  som_parallel_ranges(&context, row_count, 2.0 * (rank_count + 1), convert_results, &out);
  SET_VECTOR_ELT(result, UNIT, VECTOR_ELT(neighbors, 0));
  if (rank_count > 1) SET_VECTOR_ELT(result, SECOND, VECTOR_ELT(neighbors, 1));
  UNPROTECT(1);
  return result;
}

static SEXP new_unit_sums(const som_context *context, const som_table *table, const int *bmus,
                          int unit_count) {
  SEXP sums = PROTECT(Rf_allocMatrix(REALSXP, som_get_record_length(table), unit_count));
  som_compute_unit_sums(context, table, bmus, unit_count, REAL(sums));
  UNPROTECT(1);
  return sums;
}

/* Returns the sums of train/unit-sums.h, one column per unit, for rows with the given BMUs. */
SEXP ffi_sum_rows_by_unit(SEXP view, SEXP bmus, SEXP unit_count, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const int count = Rf_asInteger(unit_count);
  check_input(count >= 1 && count <= SOM_MAX_GROUPS && Rf_xlength(bmus) == table.row_count,
              "units");
  return new_unit_sums(&context, &table, as_units(&context, bmus, count), count);
}

/* Finds the rows' BMUs, and returns the same sums. */
SEXP ffi_sum_rows_by_bmu(SEXP view, SEXP quantized, SEXP codes, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view), codebook = as_matching_codes(&context, codes, &table);
  int *bmus = som_allocate(&context, (size_t)table.row_count, sizeof *bmus);
  search_table(&context, &table, quantized, &codebook,
               &(som_search_output){.k = 1, .units = &bmus});
  return new_unit_sums(&context, &table, bmus, codebook.row_count);
}

/* Returns the matrix of unsquared distances, rows by units. */
SEXP ffi_compute_distances(SEXP view, SEXP codes, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const int unit_count = as_matching_codes(&context, codes, &table).row_count;
  SEXP distances = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, unit_count));
  som_compute_distance_matrix(&context, &table, REAL_RO(codes), unit_count, REAL(distances));
  convert_nan_to_na(distances);
  UNPROTECT(1);
  return distances;
}

SEXP ffi_compute_landmark_distances(SEXP r_problem, SEXP r_context) {
  const som_context context = as_context(r_context);
  SEXP rows = get_field(r_problem, "rows", REALSXP);
  SEXP landmarks = get_field(r_problem, "landmarks", REALSXP);
  const int kind = Rf_asInteger(get_field(r_problem, "kind", INTSXP));
  const int max_lag = Rf_asInteger(get_field(r_problem, "max_lag", INTSXP));
  check_input(kind >= 1 && kind <= SOM_DISSIMILARITY_KIND_COUNT, "distance");
  check_input(Rf_isMatrix(rows) && Rf_isMatrix(landmarks) && Rf_nrows(rows) > 0 &&
                  Rf_nrows(rows) == Rf_nrows(landmarks),
              "landmarks");
  check_input(max_lag >= 0 && max_lag <= Rf_nrows(rows), "window");
  const som_dissimilarity_problem problem = {.kind = (som_dissimilarity_kind)(kind - 1),
                                             .max_lag = max_lag,
                                             .rows = REAL_RO(rows),
                                             .landmarks = REAL_RO(landmarks),
                                             .row_count = Rf_ncols(rows),
                                             .landmark_count = Rf_ncols(landmarks),
                                             .column_count = Rf_nrows(rows)};
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, problem.row_count, problem.landmark_count));
  som_compute_dissimilarities(&context, &problem, REAL(result));
  UNPROTECT(1);
  return result;
}

/* Returns the quantized rows as a raw vector, or NULL if the search would not use them. */
SEXP ffi_quantize_rows(SEXP view, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  if (!som_can_filter(&table)) return R_NilValue;
  const int row_count = table.row_count, column_count = table.column_count;
  const bool project = som_should_project(&context, row_count, column_count);
  const size_t size = som_get_table_size(row_count, column_count, project);
  SEXP memory = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)size));
  som_prefer_large_pages(RAW(memory), size);
  const som_quantized_table quantized =
      som_init_quantized_table(RAW(memory), row_count, column_count, project);
  som_quantize_table(&context, &table, &quantized);
  UNPROTECT(1);
  return memory;
}

/* Returns the PCA projections of quantized rows (rows by components) with their origin and basis
 * (columns by components), or NULL if they have none. */
SEXP ffi_get_pca_projection(SEXP quantized, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_quantized_table table = as_quantized_table(quantized);
  if (!table.header->has_projections) return R_NilValue;
  const char *names[] = {"values", "origin", "directions", ""};
  const int row_count = table.header->row_count, column_count = table.header->column_count;
  const int component_count = table.projections.column_count;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP values = SET_VECTOR_ELT(result, 0, Rf_allocMatrix(REALSXP, row_count, component_count));
  SEXP origin = add_vector(result, 1, REALSXP, column_count);
  SEXP basis = SET_VECTOR_ELT(result, 2, Rf_allocMatrix(REALSXP, column_count, component_count));
  som_prefer_large_pages(REAL(values), (size_t)Rf_xlength(values) * sizeof(double));
  som_dequantize_projections(&context, &table, REAL(values));
  memcpy(REAL(origin), table.origin, (size_t)column_count * sizeof(double));
  memcpy(REAL(basis), table.basis, (size_t)Rf_xlength(basis) * sizeof(double));
  UNPROTECT(1);
  return result;
}
