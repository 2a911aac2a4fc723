# One wrapper for each routine of the C core. Indices are one-based integers. Shared parameters:
#
#   view             a matrix view; see new_matrix_view(). "Rows" are its selected rows, in order
#   codes            a double matrix of columns by units, in the scaled space of `view`
#   quantized_rows   NULL, or the result of quantize_rows() for a view with the same first rows
#   grid             a som_grid object
#   context          the result of new_context()

# Finds each row's `k` nearest units. It raises no error for a value that is out of range, but sets
# the row's `observed` to -1. Returns a list of vectors with one value per row:
#
#   unit, second   the BMU, and the second BMU if `k` is above 1; NA if there is none
#   neighbors      a list of `k` such vectors, nearest first
#   observed       the weighted fraction of columns that are not missing
#   distance       the unsquared distance to the BMU; NULL unless `distance` is TRUE
find_bmus <- function(view, codes, context, distance = FALSE, k = 1L, quantized_rows = NULL) {
  .Call(ffi_find_bmus, view, quantized_rows, codes, distance, k, context)
}

# `units` is an integer matrix with one column per row of `view`. Returns a matrix of the same shape
# with the distance from each row to those units' codes; NA where the unit is NA.
compute_distances_to_units <- function(view, codes, units, context) {
  .Call(ffi_compute_distances_to_units, view, codes, units, context)
}

# Applies a linear map to the scaled rows. `projection` has `weights`, a matrix with one column per
# column of `view`, and optionally `targets` (each weight's output) with `dims` (the output count).
# Returns a matrix of rows by outputs; NaN for a row in which every value is missing.
compute_projection <- function(view, projection, context) {
  .Call(ffi_compute_projection, view, projection, context)
}

# Returns an integer for the storage type of each element of `list`, negative if it has a class.
get_element_types <- function(list) {
  .Call(ffi_get_element_types, list)
}

# Returns the indices of the doubles in `x` that occur in `table`, and of a few others. It is much
# faster than match() if `table` is short.
find_possible_matches <- function(x, table, context) {
  .Call(ffi_find_possible_matches, x, table, context)
}

# Returns the number of CPUs in this process's affinity mask.
count_cores <- function() {
  .Call(ffi_count_cores)
}

# Returns the bytes of physical memory or the process's resource limit if it is lower, or Inf.
get_memory_limit <- function() {
  .Call(ffi_get_memory_limit)
}

# Returns the names of the SIMD kernels that this CPU supports, slowest first.
list_kernels <- function() {
  .Call(ffi_list_kernels)
}

# Returns an integer matrix with one column per unit: its adjacent units, padded with NA.
find_adjacent_units <- function(grid, context) {
  .Call(ffi_find_adjacent_units, grid, context)
}

# Returns the grid distance from unit `from[i]` to unit `to[i]`. `from` may be a single unit.
compute_pair_distances <- function(grid, from, to) {
  .Call(ffi_compute_pair_distances, grid, from, to)
}

# Returns the units' positions as a matrix of axes by units.
compute_unit_coordinates <- function(grid) {
  .Call(ffi_compute_unit_coordinates, grid)
}

# Returns the scaled values as a dense matrix of rows by columns.
load_values <- function(view, context) {
  .Call(ffi_load_values, view, context)
}

# Evaluates `code`. The routines that it calls share their threads, which stop when it ends.
with_shared_threads <- function(code) {
  .Call(ffi_call_with_threads, function() code)
}

# Returns the values of `schedule`, from new_schedule(), at `steps`, which are one-based doubles.
evaluate_schedule <- function(schedule, steps) {
  .Call(ffi_evaluate_schedule, schedule, steps)
}

# Returns statistics of the unscaled, observed values: a matrix with one column per column of
# `view`, whose six rows are the count, total weight, minimum, maximum, mean and standard deviation.
compute_raw_statistics <- function(view, context) {
  .Call(ffi_compute_raw_statistics, view, context)
}

# Combines two results of compute_raw_statistics() for disjoint rows into one of the same shape.
merge_raw_statistics <- function(a, b) {
  .Call(ffi_merge_raw_statistics, a, b)
}

# Returns the weighted medians of the unscaled values of a dense `view`, with one matrix column per
# column. The rows are the groups, then all rows together. `group` has each row's group, not NA.
compute_medians <- function(view, group, group_count, context) {
  .Call(ffi_compute_medians, view, group, group_count, context)
}

# `unit` has each row's unit, or NA to omit the row. Returns the per-unit sums of R/core-sums.R.
sum_rows_by_unit <- function(view, unit, unit_count, context) {
  .Call(ffi_sum_rows_by_unit, view, unit, unit_count, context)
}

# Performs the batch update from per-unit `sums`, and returns a matrix with the shape of `codes`.
# `kernel` is an index into `neighborhood_names`, and `radius` is in grid units.
smooth_sums <- function(sums, codes, grid, kernel, radius, context) {
  .Call(ffi_smooth_sums, sums, codes, grid, kernel, radius, context)
}

# Returns the neighborhood weight at each of the grid `distances`, truncated as in online training.
# `kernel` is an index into `neighborhood_names`.
evaluate_neighborhood <- function(distances, kernel, radius) {
  .Call(ffi_evaluate_neighborhood, distances, kernel, radius)
}

# `edges` has the matrices `neighbor`, from find_adjacent_units(), and `distance`, of the same
# shape. Returns for each unit the index into the units `sources` of the one with the shortest path,
# or NA.
find_nearest_sources <- function(edges, sources, context) {
  .Call(ffi_find_nearest_sources, edges, sources, context)
}

# Clusters the nodes of a connected graph; see src/core/analysis/agglomerate.h. `graph` has `ends`
# (two nodes per edge), `weights` (per node) and optionally `affinities` (per edge, as logarithms)
# with a `size_exponent`. `means` is columns by nodes. Returns `kept`, `absorbed`, `cost` and
# `affinity`, each with one value per merge.
build_merge_tree <- function(graph, means, metric, context) {
  .Call(ffi_build_merge_tree, graph, means, metric, context)
}

# `problem` has `points` and `targets`, with one column per point, and `neighbors` and
# `neighbor_weights`, with one column for each of the first points; see
# src/core/analysis/relevance.h. Returns a column for each of those: its loss, then its gradient.
compute_relevance_loss <- function(problem, column_weights, context) {
  .Call(ffi_compute_relevance_loss, problem, column_weights, context)
}

# `memberships` is from weight_units(), and `targets` has one column per row. Returns the normal
# equations of src/core/analysis/local-models.h, with one column per unit.
sum_local_moments <- function(memberships, targets, context) {
  .Call(ffi_sum_local_moments, memberships, targets, context)
}

# Returns ridge coefficients in the shape of `prior`, which has one column per unit. `penalties` has
# one positive value per term.
solve_local_models <- function(moments, penalties, prior, context) {
  .Call(ffi_solve_local_models, moments, penalties, prior, context)
}

# Returns the weighted sums of the predictions of each row's units, as targets by rows.
evaluate_local_models <- function(memberships, coefficients, context) {
  .Call(ffi_evaluate_local_models, memberships, coefficients, context)
}

# Returns the cluster of each column of `points`; see src/core/analysis/kmeans.h.
run_kmeans <- function(points, weights, k, start_count, context) {
  .Call(ffi_run_kmeans, points, weights, k, start_count, context)
}

# `model` is from fit_imputation_model(). `query` is from find_imputation_neighbors(), with the
# `columns` to estimate, ordered by row, and their `counts` per row. Returns one scaled value for
# each of `columns`; NA in a row that has no distance to the codes.
estimate_cells <- function(view, model, query, context) {
  .Call(ffi_estimate_cells, view, model, query, context)
}

# `unit` has each row's BMU, or NA. Returns the column in which each row differs most from that
# unit's code, or NA; see src/core/analysis/farthest-column.h.
find_farthest_columns <- function(view, codes, unit, context) {
  .Call(ffi_find_farthest_columns, view, codes, unit, context)
}

# `stage` is a kernel stage of prep-reduce-stages.R. Returns the affinity-weighted means of its
# landmarks' coordinates, as a matrix of rows by outputs; NA for a row without a value.
compute_affinity_means <- function(view, stage, context) {
  .Call(ffi_compute_affinity_means, view, stage, context)
}

# `unit` has each row's BMU, or NA. Returns each row's position within its BMU's cell, as a matrix
# of rows by grid axes; NA for a row without a BMU.
interpolate_positions <- function(view, codes, unit, grid, context) {
  .Call(ffi_interpolate_positions, view, codes, unit, grid, context)
}

# `positions` is a matrix of 2 by units. Returns each row's position, interpolated from those of its
# `k` nearest units, as a matrix of rows by 2; NA for a row without a BMU.
embed_block <- function(view, codes, positions, k, context) {
  .Call(ffi_embed_block, view, codes, positions, k, context)
}

# Returns `positions` (2 by units) moved so that the `edges` come closer to their lengths. `edges`
# is as for find_nearest_sources().
reduce_stress <- function(edges, positions, sweep_count, context) {
  .Call(ffi_reduce_stress, edges, positions, sweep_count, context)
}

# Returns `positions` (2 by units) moved so that all units are at least 1 apart.
separate_units <- function(positions, sweep_count, context) {
  .Call(ffi_separate_units, positions, sweep_count, context)
}

# Returns the length of the shortest path from unit `from[i]` to unit `to[i]`, or Inf. `edges` is as
# for find_nearest_sources(). Consecutive pairs with the same `from` share one search.
compute_path_lengths <- function(edges, from, to, context) {
  .Call(ffi_compute_path_lengths, edges, from, to, context)
}

# Returns the unsquared distances as a matrix of rows by units; NA for an unusable row.
compute_distances <- function(view, codes, context) {
  .Call(ffi_compute_distances, view, codes, context)
}

# `problem` has the `kind` of dissimilarity, `max_lag`, and the matrices `rows` and `landmarks` with
# one column per row; see src/core/distance/dissimilarity.h. Returns a matrix of rows by landmarks.
compute_landmark_distances <- function(problem, context) {
  .Call(ffi_compute_landmark_distances, problem, context)
}

# Returns the number of pairs of units `first[i]` and `second[i]`, neither NA, that are not
# adjacent.
count_nonadjacent_pairs <- function(first, second, grid, context) {
  .Call(ffi_count_nonadjacent_pairs, first, second, grid, context)
}

# Creates a unit for each row that is farther than `threshold` from every old or new code, up to
# `capacity` units. `candidates` has each row's BMU (`unit`) and `distance`. Returns the `count` of
# new units, their source `rows`, those rows' BMUs (`parents`) and their `codes`; only the first
# `count` of each are set.
insert_units <- function(view, codes, candidates, threshold, capacity, context) {
  .Call(ffi_insert_units, view, codes, candidates, threshold, capacity, context)
}

# Performs one LVQ step per row, and returns the new codes. `pairs` has one column per row: the
# nearest unit of the row's class and the nearest of any other class, or NA.
update_lvq_codes <- function(view, codes, pairs, rate, context) {
  .Call(ffi_update_lvq_codes, view, codes, pairs, rate, context)
}

# The same for a sparse view, with one of `rates` per row. The units of each class are consecutive,
# and `ranges` has one column per row: the first and the last unit of its class, or NA.
update_sparse_lvq_codes <- function(view, codes, ranges, rates, context) {
  .Call(ffi_update_sparse_lvq_codes, view, codes, ranges, rates, context)
}

# Trains on the rows in order. `plan` has `kernel` (an index into `neighborhood_names`), the
# schedules `radius` and `rate`, `batch_size`, and `done` (the number of completed steps). Returns
# the new codes, or NULL if they diverged.
run_online_steps <- function(view, codes, grid, plan, context) {
  .Call(ffi_run_online_steps, view, codes, grid, plan, context)
}

# Returns `times` random permutations of 1 to `count`, concatenated. R's generator supplies the
# seed.
shuffle_indices <- function(count, times) {
  .Call(ffi_shuffle_indices, count, times)
}

# Returns the PCA projection in `quantized_rows`, or NULL if there is none: `values`
# (rows by components), `origin` (per column) and `directions` (columns by components).
get_pca_projection <- function(quantized_rows, context) {
  .Call(ffi_get_pca_projection, quantized_rows, context)
}

# Returns the rows quantized for the search, as a raw vector; NULL if the search would not use them.
quantize_rows <- function(view, context) {
  .Call(ffi_quantize_rows, view, context)
}

# Finds each row's BMU, and returns the per-unit sums of R/core-sums.R.
sum_rows_by_bmu <- function(view, quantized_rows, codes, context) {
  .Call(ffi_sum_rows_by_bmu, view, quantized_rows, codes, context)
}

# Returns the constants that R/core-constants.R lists.
get_core_constants <- function() {
  .Call(ffi_get_core_constants)
}
