/* The entry points for training. `codes` is always a matrix with one column per unit. */
#include "ffi.h"
#include "train/grow.h"
#include "train/lvq.h"
#include "train/online.h"
#include "train/smooth.h"

/* Converts the result of R's new_schedule(). */
static som_schedule as_schedule(SEXP schedule) {
  const int decay = Rf_asInteger(get_field(schedule, "decay", INTSXP));
  const double *ends = get_double_field(schedule, "ends", 2),
               step_count = *get_double_field(schedule, "steps", 1);
  check_input(decay >= 1 && decay <= SOM_DECAY_COUNT && ends[0] >= 0 && ends[1] >= 0, "schedule");
  return som_new_schedule((som_decay)(decay - 1), ends[0], ends[1], step_count,
                          *get_double_field(schedule, "min_value", 1));
}

/* Returns the schedule's value at each of `steps`, which count from 1. */
SEXP ffi_evaluate_schedule(SEXP schedule, SEXP steps) {
  const som_schedule parsed_schedule = as_schedule(schedule);
  check_input(TYPEOF(steps) == REALSXP, "steps");
  SEXP out = PROTECT(Rf_duplicate(steps));
  double *values = REAL(out);
  for (R_xlen_t i = 0; i < Rf_xlength(out); i++)
    values[i] = som_evaluate_schedule(&parsed_schedule, values[i] - 1);
  UNPROTECT(1);
  return out;
}

/* Returns the codes after one step per row of `table`, or NULL if they diverged. */
SEXP ffi_run_online_steps(SEXP table, SEXP codes, SEXP grid, SEXP plan, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table rows = as_table(table), codebook = as_codes(&context, codes, R_NilValue);
  const som_grid unit_grid = as_grid(grid);
  const som_online_plan online_plan = {as_neighborhood_kind(get_field(plan, "kernel", INTSXP)),
                                       as_schedule(get_optional_field(plan, "radius")),
                                       as_schedule(get_optional_field(plan, "rate")),
                                       *get_double_field(plan, "done", 1),
                                       Rf_asInteger(get_field(plan, "batch_size", INTSXP))};
  check_input(
      codebook.column_count == rows.column_count && codebook.row_count == unit_grid.unit_count,
      "codes");
  check_input(online_plan.batch_size >= 1 && online_plan.completed_steps >= 0, "plan");
  SEXP out = PROTECT(Rf_duplicate(codes));
  const bool bounded = som_train_online(&context, &rows, &unit_grid, &online_plan, REAL(out));
  UNPROTECT(1);
  return bounded ? out : R_NilValue;
}

/* Returns `times` random permutations of 1 to `count`, concatenated. sample.int() would take as
 * long as the training steps, so R's generator only seeds a linear congruential generator, whose
 * high bits are used. */
SEXP ffi_shuffle_indices(SEXP count, SEXP times) {
  const int size = Rf_asInteger(count), permutation_count = Rf_asInteger(times);
  check_input(size >= 0 && permutation_count >= 0, "count");
  GetRNGstate();
  uint64_t state = (uint64_t)R_unif_index(0x1p48);
  PutRNGstate();
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)size * permutation_count));
  int *order = INTEGER(out);
  for (int permutation = 0; permutation < permutation_count; permutation++, order += size) {
    for (int i = 0; i < size; i++) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      const int j = som_min(i, (int)((double)(int64_t)(state >> 12) * 0x1p-52 * (i + 1.0)));
      order[i] = j < i ? order[j] : 0;
      order[j] = i + 1;
    }
  }
  UNPROTECT(1);
  return out;
}

/* Returns the codes after a batch update from `records`, which has one column per unit. */
SEXP ffi_smooth_sums(SEXP records, SEXP codes, SEXP grid, SEXP kind, SEXP radius, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_grid unit_grid = as_grid(grid);
  const som_table codebook = as_codes(&context, codes, R_NilValue);
  check_input(TYPEOF(records) == REALSXP && Rf_isMatrix(records), "sums");
  const int record_length = Rf_nrows(records);
  check_input(record_length == codebook.column_count ||
                  record_length == codebook.column_count + 1 ||
                  record_length == 2 * codebook.column_count,
              "sums");
  check_input(
      Rf_ncols(records) == unit_grid.unit_count && codebook.row_count == unit_grid.unit_count,
      "codes");
  check_input(Rf_asReal(radius) >= 0, "radius");
  const som_neighborhood neighborhood = {as_neighborhood_kind(kind), Rf_asReal(radius)};
  SEXP out = PROTECT(Rf_duplicate(codes));
  som_smooth_codes(&context, &unit_grid, neighborhood, REAL_RO(records), record_length, REAL(out),
                   codebook.column_count);
  UNPROTECT(1);
  return out;
}

/* Returns the neighborhood weight at each grid distance, truncated as in online training. */
SEXP ffi_evaluate_neighborhood(SEXP distances, SEXP kind, SEXP radius) {
  check_input(TYPEOF(distances) == REALSXP, "distances");
  const som_neighborhood neighborhood = {as_neighborhood_kind(kind), Rf_asReal(radius)};
  SEXP out = PROTECT(Rf_duplicate(distances));
  double *values = REAL(out);
  const int count = Rf_length(out);
  for (int i = 0; i < count; i++) {
    values[i] = som_compute_neighborhood_weight(neighborhood, SOM_ONLINE_CUTOFF_RADII,
                                                values[i] * values[i]);
  }
  UNPROTECT(1);
  return out;
}

/* Returns up to `max_count` new units, as in som_inserted_units; only the first `count` are set.
 * `matches` has each row's BMU and its distance. */
SEXP ffi_insert_units(SEXP table, SEXP codes, SEXP matches, SEXP threshold, SEXP max_count,
                      SEXP r_context) {
  const char *names[] = {"rows", "parents", "codes", "count", ""};
  const som_context context = as_context(r_context);
  const som_table rows = as_table(table), codebook = as_codes(&context, codes, R_NilValue);
  SEXP bmus = get_field(matches, "unit", INTSXP);
  const int capacity = Rf_asInteger(max_count);
  check_input(codebook.column_count == rows.column_count && Rf_length(bmus) == rows.row_count &&
                  capacity > 0,
              "codes");
  const som_existing_units existing = {REAL_RO(codes), codebook.row_count,
                                       as_index(bmus, codebook.row_count),
                                       get_double_field(matches, "distance", rows.row_count)};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP source_rows = SET_VECTOR_ELT(out, 0, Rf_allocVector(INTSXP, capacity));
  SEXP parents = SET_VECTOR_ELT(out, 1, Rf_allocVector(INTSXP, capacity));
  SEXP new_codes = SET_VECTOR_ELT(out, 2, Rf_allocMatrix(REALSXP, rows.column_count, capacity));
  const som_inserted_units inserted = {capacity, INTEGER(source_rows), INTEGER(parents),
                                       REAL(new_codes)};
  for (int i = 0; i < capacity; i++) inserted.rows[i] = inserted.parents[i] = SOM_NO_UNIT;
  const int count = som_insert_units(&context, &rows, &existing, Rf_asReal(threshold), &inserted);
  convert_to_r_indexes(source_rows);
  convert_to_r_indexes(parents);
  SET_VECTOR_ELT(out, 3, Rf_ScalarInteger(count));
  UNPROTECT(1);
  return out;
}

/* Returns the codes after one LVQ pass. `units` has a column of two units for each row. */
SEXP ffi_update_lvq_codes(SEXP table, SEXP codes, SEXP units, SEXP rate, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table rows = as_table(table), codebook = as_codes(&context, codes, R_NilValue);
  const som_adjacency unit_pairs =
      as_adjacency(&context, units, rows.row_count, codebook.row_count);
  check_input(codebook.column_count == rows.column_count && unit_pairs.slot_count == 2, "codes");
  SEXP out = PROTECT(Rf_duplicate(codes));
  som_train_lvq(&context, &rows, &unit_pairs, Rf_asReal(rate), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_update_sparse_lvq_codes(SEXP table, SEXP codes, SEXP units, SEXP rates, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table rows = as_table(table), codebook = as_codes(&context, codes, R_NilValue);
  const som_adjacency ranges = as_adjacency(&context, units, rows.row_count, codebook.row_count);
  check_input(codebook.column_count == rows.column_count && ranges.slot_count == 2, "codes");
  check_input(som_is_sparse(&rows), "view");
  check_input(TYPEOF(rates) == REALSXP && Rf_xlength(rates) == rows.row_count, "rates");
  SEXP out = PROTECT(Rf_duplicate(codes));
  som_train_sparse_lvq(&context, &rows, &ranges, REAL_RO(rates), codebook.row_count, REAL(out));
  UNPROTECT(1);
  return out;
}
