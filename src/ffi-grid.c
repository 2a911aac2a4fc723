#include <string.h>

#include "ffi.h"

SEXP ffi_compute_unit_coordinates(SEXP r_grid) {
  const som_grid grid = as_grid(r_grid);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, grid.axis_count, grid.unit_count));
  double *position = REAL(result);
  for (int unit = 0; unit < grid.unit_count; unit++, position += grid.axis_count) {
    som_get_position(&grid, unit, position);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_find_adjacent_units(SEXP r_grid, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_grid grid = as_grid(r_grid);
  const som_adjacency adjacency = som_new_adjacency(&context, &grid);
  SEXP result = PROTECT(Rf_allocMatrix(INTSXP, adjacency.slot_count, grid.unit_count));
  memcpy(INTEGER(result), adjacency.units, (size_t)Rf_xlength(result) * sizeof(int));
  convert_to_r_indexes(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_compute_pair_distances(SEXP r_grid, SEXP from, SEXP to) {
  const som_grid grid = as_grid(r_grid);
  const int *from_units = as_index(from, grid.unit_count),
            *to_units = as_index(to, grid.unit_count);
  const int count = Rf_length(to), is_pairwise = Rf_length(from) != 1;
  check_input(!is_pairwise || Rf_length(from) == count, "units");
  SEXP result = PROTECT(Rf_allocVector(REALSXP, count));
  double offset[SOM_MAX_AXES], *distances = REAL(result);
  for (int i = 0; i < count; i++) {
    distances[i] =
        sqrt(som_compute_offset(&grid, from_units[is_pairwise ? i : 0], to_units[i], offset));
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_count_nonadjacent_pairs(SEXP bmus, SEXP second_bmus, SEXP r_grid, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_grid grid = as_grid(r_grid);
  check_input(TYPEOF(bmus) == INTSXP && TYPEOF(second_bmus) == INTSXP &&
                  Rf_xlength(bmus) == Rf_xlength(second_bmus),
              "units");
  return Rf_ScalarInteger(som_count_topographic_errors(&context, &grid, INTEGER_RO(bmus),
                                                       INTEGER_RO(second_bmus), Rf_length(bmus)));
}
