/* The entry points that estimate values for each row from the codes or landmarks near it. */
#include "analysis/affinity-mean.h"
#include "analysis/farthest-column.h"
#include "analysis/impute.h"
#include "ffi.h"

/* Returns the number of columns of `codes`, which must have one row per column of `table`. */
static int count_codes(const som_context *context, SEXP codes, const som_table *table) {
  const som_table codebook = as_codes(context, codes, R_NilValue);
  check_input(codebook.column_count == table->column_count, "codes");
  return codebook.row_count;
}

static som_imputer as_imputer(const som_context *context, SEXP model, const som_table *table) {
  SEXP codes = get_field(model, "codes", REALSXP), loadings = get_field(model, "loadings", REALSXP);
  const int unit_count = count_codes(context, codes, table);
  check_input(Rf_isMatrix(loadings) && Rf_ncols(loadings) == table->column_count, "loadings");
  return (som_imputer){
      .codes = REAL_RO(codes),
      .priors = get_double_field(model, "priors", unit_count),
      .unit_count = unit_count,
      .rms_distance = *get_double_field(model, "rms_distance", 1),
      .temperature = *get_double_field(model, "temperature", 1),
      .std_deviations = get_double_field(model, "std_deviations", table->column_count),
      .loadings = REAL_RO(loadings),
      .factor_count = Rf_nrows(loadings),
  };
}

/* Returns the cumulative sums of `counts`, [row_count], from 0 to `total`. */
static const int *as_starts(SEXP counts, int row_count, int total) {
  check_input(Rf_xlength(counts) == row_count, "counts");
  const int *values = INTEGER_RO(counts);
  int *starts = allocate_scratch(row_count + 1, sizeof *starts);
  starts[0] = 0;
  for (int row = 0; row < row_count; row++) {
    check_input(values[row] >= 0 && values[row] <= total - starts[row], "counts");
    starts[row + 1] = starts[row] + values[row];
  }
  check_input(starts[row_count] == total, "counts");
  return starts;
}

SEXP ffi_estimate_cells(SEXP view, SEXP model, SEXP r_query, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const som_imputer imputer = as_imputer(&context, model, &table);
  SEXP units = get_field(r_query, "units", INTSXP), columns = get_field(r_query, "columns", INTSXP);
  const som_imputation_query query = {
      .nearest = as_adjacency(&context, units, table.row_count, imputer.unit_count),
      .distances = get_double_field(r_query, "distances", Rf_length(units)),
      .observed_fractions = get_double_field(r_query, "observed", table.row_count),
      .starts =
          as_starts(get_field(r_query, "counts", INTSXP), table.row_count, Rf_length(columns)),
      .columns = as_index(columns, table.column_count),
  };
  check_input(query.nearest.slot_count > 0, "units");
  SEXP result = PROTECT(Rf_allocVector(REALSXP, Rf_xlength(columns)));
  som_impute(&context, &table, &imputer, &query, REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_find_farthest_columns(SEXP view, SEXP codes, SEXP units, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const int unit_count = count_codes(&context, codes, &table);
  check_input(Rf_xlength(units) == table.row_count, "units");
  SEXP result = PROTECT(Rf_allocVector(INTSXP, table.row_count));
  som_find_farthest_columns(&context, &table, REAL_RO(codes), unit_count,
                            as_units(&context, units, unit_count), INTEGER(result));
  convert_to_r_indexes(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_compute_affinity_means(SEXP view, SEXP stage, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  SEXP points = get_field(stage, "landmarks", REALSXP),
       coordinates = get_field(stage, "places", REALSXP);
  const int count = count_codes(&context, points, &table);
  check_input(Rf_isMatrix(coordinates) && Rf_nrows(coordinates) == count, "places");
  const som_landmarks landmarks = {
      .points = REAL_RO(points),
      .weights = get_double_field(stage, "mass", count),
      .bandwidths = get_double_field(stage, "widths", count),
      .coordinates = REAL_RO(coordinates),
      .count = count,
      .output_count = Rf_ncols(coordinates),
  };
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, landmarks.output_count));
  som_compute_affinity_means(&context, &table, &landmarks, REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}
