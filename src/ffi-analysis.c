#include "analysis/agglomerate.h"
#include "analysis/embedding.h"
#include "analysis/kmeans.h"
#include "analysis/layout.h"
#include "analysis/project.h"
#include "analysis/row-positions.h"
#include "analysis/shortest-paths.h"
#include "ffi.h"

/* `edges` has the matrices `neighbor` and `distance`, each with one column per unit. */
static som_unit_graph as_unit_graph(const som_context *context, SEXP edges) {
  SEXP neighbors = get_field(edges, "neighbor", INTSXP);
  const int unit_count = Rf_ncols(neighbors);
  return (som_unit_graph){as_adjacency(context, neighbors, unit_count, unit_count),
                          get_double_field(edges, "distance", Rf_length(neighbors)), unit_count};
}

SEXP ffi_compute_distances_to_units(SEXP view, SEXP codes, SEXP units, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view), codebook = as_codes(&context, codes, R_NilValue);
  check_input(codebook.column_count == table.column_count, "codes");
  const som_adjacency adjacency =
      as_adjacency(&context, units, table.row_count, codebook.row_count);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, adjacency.slot_count, table.row_count));
  som_compute_edge_lengths(&context, &adjacency, &table, REAL_RO(codes), REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_find_nearest_sources(SEXP edges, SEXP sources, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_unit_graph graph = as_unit_graph(&context, edges);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, graph.unit_count));
  som_find_nearest_sources(&context, &graph, as_index(sources, graph.unit_count),
                           Rf_length(sources), INTEGER(result));
  convert_to_r_indexes(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_compute_path_lengths(SEXP edges, SEXP from, SEXP to, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_unit_graph graph = as_unit_graph(&context, edges);
  check_input(Rf_xlength(from) == Rf_xlength(to), "units");
  SEXP result = PROTECT(Rf_allocVector(REALSXP, Rf_xlength(from)));
  som_compute_path_lengths(&context, &graph, as_index(from, graph.unit_count),
                           as_index(to, graph.unit_count), Rf_length(from), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_build_merge_tree(SEXP edges, SEXP means, SEXP metric, SEXP r_context) {
  const char *names[] = {"kept", "absorbed", "cost", "affinity", ""};
  const som_context context = as_context(r_context);
  const som_table nodes = as_codes(&context, means, metric);
  SEXP endpoints = get_field(edges, "ends", INTSXP);
  som_cluster_graph graph = {nodes.row_count,
                             Rf_length(endpoints) / 2,
                             as_index(endpoints, nodes.row_count),
                             get_double_field(edges, "weights", nodes.row_count),
                             NULL,
                             0};
  if (!Rf_isNull(get_optional_field(edges, "affinities"))) {
    graph.affinities = get_double_field(edges, "affinities", graph.edge_count);
    graph.size_exponent = *get_double_field(edges, "size_exponent", 1);
  }
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP kept = SET_VECTOR_ELT(result, 0, Rf_allocVector(INTSXP, nodes.row_count - 1));
  SEXP absorbed = SET_VECTOR_ELT(result, 1, Rf_allocVector(INTSXP, nodes.row_count - 1));
  SEXP cost = SET_VECTOR_ELT(result, 2, Rf_allocVector(REALSXP, nodes.row_count - 1));
  SEXP affinity = SET_VECTOR_ELT(result, 3, Rf_allocVector(REALSXP, nodes.row_count - 1));
  const som_merge_steps steps = {INTEGER(kept), INTEGER(absorbed), REAL(cost), REAL(affinity)};
  check_input(som_agglomerate(&context, &graph, &nodes, &steps) == nodes.row_count - 1, "grid");
  convert_to_r_indexes(kept);
  convert_to_r_indexes(absorbed);
  UNPROTECT(1);
  return result;
}

SEXP ffi_run_kmeans(SEXP points, SEXP weights, SEXP k, SEXP start_count, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_codes(&context, points, R_NilValue);
  check_input(TYPEOF(weights) == REALSXP && Rf_xlength(weights) == table.row_count, "weights");
  const int cluster_count = Rf_asInteger(k);
  check_input(cluster_count >= 1 && cluster_count <= table.row_count, "k");
  const som_weighted_points weighted = {table.row_count, table.column_count, REAL_RO(points),
                                        REAL_RO(weights)};
  SEXP result = PROTECT(Rf_allocVector(INTSXP, table.row_count));
  som_run_kmeans(&context, &weighted, cluster_count, som_max(Rf_asInteger(start_count), 1),
                 INTEGER(result));
  convert_to_r_indexes(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_interpolate_positions(SEXP view, SEXP codes, SEXP bmus, SEXP r_grid, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view), codebook = as_codes(&context, codes, R_NilValue);
  const som_grid grid = as_grid(r_grid);
  check_input(codebook.column_count == table.column_count && codebook.row_count == grid.unit_count,
              "codes");
  check_input(Rf_xlength(bmus) == table.row_count, "units");
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, grid.axis_count));
  som_compute_row_positions(&context, &grid, &table, REAL_RO(codes),
                            as_units(&context, bmus, codebook.row_count), REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}

/* Returns the number of units in `positions`, a matrix with two rows. */
static int count_positions(SEXP positions) {
  check_input(TYPEOF(positions) == REALSXP && Rf_isMatrix(positions) && Rf_nrows(positions) == 2,
              "positions");
  return Rf_ncols(positions);
}

SEXP ffi_embed_block(SEXP view, SEXP codes, SEXP positions, SEXP k, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view), codebook = as_codes(&context, codes, R_NilValue);
  const int unit_count = count_positions(positions), neighbor_count = Rf_asInteger(k);
  check_input(codebook.column_count == table.column_count && codebook.row_count == unit_count,
              "codes");
  check_input(
      neighbor_count >= 1 && neighbor_count <= som_min(SOM_MAX_EMBEDDING_NEIGHBORS, unit_count),
      "k");
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, 2));
  som_embed_rows(&context, &table, &codebook, REAL_RO(positions), neighbor_count, REAL(result));
  convert_nan_to_na(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_reduce_stress(SEXP edges, SEXP positions, SEXP sweep_count, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_unit_graph graph = as_unit_graph(&context, edges);
  check_input(count_positions(positions) == graph.unit_count, "positions");
  SEXP result = PROTECT(Rf_duplicate(positions));
  som_reduce_stress(&context, &graph, Rf_asInteger(sweep_count), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_separate_units(SEXP positions, SEXP sweep_count, SEXP r_context) {
  const som_context context = as_context(r_context);
  const int unit_count = count_positions(positions);
  SEXP result = PROTECT(Rf_duplicate(positions));
  som_separate_units(&context, unit_count, Rf_asInteger(sweep_count), REAL(result));
  UNPROTECT(1);
  return result;
}

static som_linear_map as_linear_map(SEXP projection, int column_count) {
  SEXP weights = get_field(projection, "weights", REALSXP),
       targets = get_optional_field(projection, "targets");
  check_input(Rf_isMatrix(weights) && Rf_nrows(weights) > 0 && Rf_ncols(weights) == column_count,
              "projection");
  som_linear_map result = {REAL_RO(weights), NULL, Rf_nrows(weights), Rf_nrows(weights)};
  if (Rf_isNull(targets)) return result;
  result.output_count = Rf_asInteger(get_field(projection, "dims", INTSXP));
  check_input(Rf_xlength(targets) == Rf_xlength(weights), "projection");
  result.targets = as_index(targets, result.output_count);
  return result;
}

SEXP ffi_compute_projection(SEXP view, SEXP projection, SEXP r_context) {
  const som_context context = as_context(r_context);
  const som_table table = as_table(view);
  const som_linear_map map = as_linear_map(projection, table.column_count);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, table.row_count, map.output_count));
  som_apply_linear_map(&context, &table, &map, REAL(result));
  UNPROTECT(1);
  return result;
}
