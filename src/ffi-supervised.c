/* Entry points for supervise = "metric". Every matrix has one column per row or per unit. */
#include <string.h>

#include "analysis/local-models.h"
#include "analysis/relevance.h"
#include "ffi.h"

static const double *as_matrix(SEXP matrix, int column_count, const char *field) {
  check_input(TYPEOF(matrix) == REALSXP && Rf_isMatrix(matrix) && Rf_nrows(matrix) > 0 &&
                  Rf_ncols(matrix) == column_count,
              field);
  return REAL_RO(matrix);
}

/* `rows` is from find_memberships() in R. The result points to `features` and `centers`. */
static som_memberships as_memberships(const som_context *context, SEXP rows, som_table *features,
                                      som_table *centers) {
  *features = as_codes(context, get_field(rows, "features", REALSXP), R_NilValue);
  *centers = as_codes(context, get_field(rows, "centers", REALSXP), R_NilValue);
  check_input(features->column_count == centers->column_count, "codes");
  SEXP units = get_field(rows, "units", INTSXP);
  return (som_memberships){features, centers,
                           as_adjacency(context, units, features->row_count, centers->row_count),
                           get_double_field(rows, "weights", Rf_length(units))};
}

SEXP ffi_sum_local_moments(SEXP rows, SEXP targets, SEXP r_context) {
  const som_context context = as_context(r_context);
  som_table features, centers;
  const som_memberships memberships = as_memberships(&context, rows, &features, &centers);
  const double *values = as_matrix(targets, features.row_count, "targets");
  const int term_count = features.column_count + 1, target_count = Rf_nrows(targets);
  SEXP out =
      PROTECT(Rf_allocMatrix(REALSXP, term_count * (term_count + target_count), centers.row_count));
  som_sum_local_moments(&context, &memberships, values, target_count, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_solve_local_models(SEXP moments, SEXP penalties, SEXP prior, SEXP r_context) {
  const som_context context = as_context(r_context);
  check_input(TYPEOF(penalties) == REALSXP && Rf_length(penalties) > 0, "penalties");
  const int term_count = Rf_length(penalties), unit_count = Rf_ncols(moments);
  const double *prior_values = as_matrix(prior, unit_count, "prior");
  const som_local_systems systems = {as_matrix(moments, unit_count, "moments"), REAL_RO(penalties),
                                     term_count, Rf_nrows(prior) / term_count, unit_count};
  check_input(Rf_nrows(moments) == (double)term_count * (term_count + systems.target_count),
              "moments");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, Rf_nrows(prior), unit_count));
  memcpy(REAL(out), prior_values, (size_t)Rf_xlength(prior) * sizeof(double));
  som_solve_local_models(&context, &systems, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_evaluate_local_models(SEXP rows, SEXP coefficients, SEXP r_context) {
  const som_context context = as_context(r_context);
  som_table features, centers;
  const som_memberships memberships = as_memberships(&context, rows, &features, &centers);
  const double *values = as_matrix(coefficients, centers.row_count, "coefficients");
  const int term_count = features.column_count + 1;
  check_input(Rf_nrows(coefficients) % term_count == 0, "coefficients");
  const int target_count = Rf_nrows(coefficients) / term_count;
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, target_count, features.row_count));
  som_evaluate_local_models(&context, &memberships, values, target_count, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_compute_relevance_loss(SEXP problem, SEXP column_weights, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table points = as_codes(&context, get_field(problem, "points", REALSXP), R_NilValue);
  SEXP targets = get_field(problem, "targets", REALSXP);
  SEXP neighbors = get_field(problem, "neighbors", INTSXP);
  const int query_count = Rf_ncols(neighbors);
  check_input(query_count <= points.row_count, "neighbors");
  check_input(TYPEOF(column_weights) == REALSXP && Rf_length(column_weights) == points.column_count,
              "column_weights");
  const som_relevance_problem unpacked = {
      .points = &points,
      .targets = as_matrix(targets, points.row_count, "targets"),
      .neighbors = as_adjacency(&context, neighbors, query_count, points.row_count),
      .neighbor_weights = get_double_field(problem, "neighbor_weights", Rf_length(neighbors)),
      .query_count = query_count,
      .target_count = Rf_nrows(targets)};
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, points.column_count + 1, query_count));
  som_compute_relevance_loss(&context, &unpacked, REAL_RO(column_weights), REAL(out));
  UNPROTECT(1);
  return out;
}
