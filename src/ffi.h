/* The interface to R: the registered routines, and the conversions that they share.
 *
 * R validates user input. The checks on this side only protect memory. Each as_*() function raises
 * an R error for an invalid argument, and its result is valid until the routine returns. */
#ifndef SOM_FFI_H
#define SOM_FFI_H

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R.h>
#include <Rinternals.h>

#include "grid/adjacency.h"
#include "grid/grid.h"
#include "grid/neighborhood.h"
#include "kernels/kernel.h"

/* Raises a somatlas_error that names `field_name` unless `condition` holds. */
void check_input(bool condition, const char *field_name);

/* Runs a registered routine. Its memory is freed when it returns or R jumps out of it. Scopes can
 * be nested, and the outermost one stops the threads. */
SEXP run_in_scope(SEXP (*routine)(void *), SEXP *arguments);

/* The allocator and threads of every context. */
void *allocate_in_scope(size_t bytes);
som_thread_pool *get_thread_pool(void);

/* Returns uninitialized memory for `count` elements of `size` bytes, in the current scope. */
void *allocate_scratch(int count, size_t size);

/* Returns the element `name` of a list, or R_NilValue if there is none. */
SEXP get_optional_field(SEXP list, const char *name);

/* Returns the element `name`, which must have the SEXPTYPE `type`. */
SEXP get_field(SEXP list, const char *name, int type);

/* Returns the values of the element `name`, which must be `length` doubles. */
const double *get_double_field(SEXP list, const char *name, int length);

/* Converts the result of R's new_context(). */
som_context as_context(SEXP r_context);

/* Converts the result of R's new_matrix_view(), without copying its values. */
som_table as_table(SEXP view);

/* Converts a som_grid object. */
som_grid as_grid(SEXP grid);

/* Converts the result of R's new_metric(), or NULL for Euclidean distance. */
som_metric as_metric(SEXP metric, int column_count);

/* Converts a one-based index into the neighborhood names. */
som_neighborhood_kind as_neighborhood_kind(SEXP kind);

/* Returns a zero-based copy of an integer vector, whose values must be from 1 to `limit`. */
const int *as_index(SEXP r_indexes, int limit);

/* Converts a matrix with one column per unit to a table with one row per unit. No value may be
 * missing or exceed SOM_MAX_VALUE. `metric` is as for as_metric(). */
som_table as_codes(const som_context *context, SEXP codes, SEXP metric);

/* Returns a zero-based copy of an integer vector of units, with SOM_NO_UNIT for NA. */
const int *as_units(const som_context *context, SEXP units, int unit_count);

/* Converts an integer matrix of units, or NA, with one column for each of `count` rows or units. */
som_adjacency as_adjacency(const som_context *context, SEXP units, int count, int unit_count);

/* Makes zero-based indexes one-based, in place. Negative ones become NA. */
void convert_to_r_indexes(SEXP units);

/* Replaces NaN with NA, in place. */
void convert_nan_to_na(SEXP values);

/* The registered routines. Each is named after its R wrapper, which documents it: see R/core-ffi.R,
 * and R/utils-progress.R for check_interrupt(). */

/* ffi-init.c */
SEXP ffi_count_cores(void);
SEXP ffi_get_memory_limit(void);
SEXP ffi_list_kernels(void);
SEXP ffi_get_core_constants(void);
SEXP ffi_check_interrupt(void);
SEXP ffi_copy_deeply(SEXP x);
SEXP ffi_get_element_types(SEXP list);

/* ffi-scope.c */
SEXP ffi_call_with_threads(SEXP function);

/* ffi-table.c */
SEXP ffi_compute_raw_statistics(SEXP view, SEXP r_context);
SEXP ffi_merge_raw_statistics(SEXP a, SEXP b);
SEXP ffi_compute_medians(SEXP view, SEXP groups, SEXP group_count, SEXP r_context);
SEXP ffi_find_possible_matches(SEXP x, SEXP table, SEXP r_context);
SEXP ffi_load_values(SEXP view, SEXP r_context);

/* ffi-grid.c */
SEXP ffi_compute_unit_coordinates(SEXP r_grid);
SEXP ffi_find_adjacent_units(SEXP r_grid, SEXP r_context);
SEXP ffi_compute_pair_distances(SEXP r_grid, SEXP from, SEXP to);
SEXP ffi_count_nonadjacent_pairs(SEXP bmus, SEXP second_bmus, SEXP r_grid, SEXP r_context);

/* ffi-search.c */
SEXP ffi_find_bmus(SEXP view, SEXP quantized, SEXP codes, SEXP distance, SEXP k, SEXP r_context);
SEXP ffi_sum_rows_by_unit(SEXP view, SEXP bmus, SEXP unit_count, SEXP r_context);
SEXP ffi_sum_rows_by_bmu(SEXP view, SEXP quantized, SEXP codes, SEXP r_context);
SEXP ffi_compute_distances(SEXP view, SEXP codes, SEXP r_context);
SEXP ffi_compute_landmark_distances(SEXP r_problem, SEXP r_context);
SEXP ffi_quantize_rows(SEXP view, SEXP r_context);
SEXP ffi_get_pca_projection(SEXP quantized, SEXP r_context);

/* ffi-analysis.c */
SEXP ffi_compute_distances_to_units(SEXP view, SEXP codes, SEXP units, SEXP r_context);
SEXP ffi_find_nearest_sources(SEXP edges, SEXP sources, SEXP r_context);
SEXP ffi_compute_path_lengths(SEXP edges, SEXP from, SEXP to, SEXP r_context);
SEXP ffi_run_kmeans(SEXP points, SEXP weights, SEXP k, SEXP start_count, SEXP r_context);
SEXP ffi_build_merge_tree(SEXP edges, SEXP means, SEXP metric, SEXP r_context);
SEXP ffi_interpolate_positions(SEXP view, SEXP codes, SEXP bmus, SEXP r_grid, SEXP r_context);
SEXP ffi_embed_block(SEXP view, SEXP codes, SEXP positions, SEXP k, SEXP r_context);
SEXP ffi_reduce_stress(SEXP edges, SEXP positions, SEXP sweep_count, SEXP r_context);
SEXP ffi_separate_units(SEXP positions, SEXP sweep_count, SEXP r_context);
SEXP ffi_compute_projection(SEXP view, SEXP projection, SEXP r_context);

/* ffi-estimates.c */
SEXP ffi_estimate_cells(SEXP view, SEXP model, SEXP r_query, SEXP r_context);
SEXP ffi_find_farthest_columns(SEXP view, SEXP codes, SEXP units, SEXP r_context);
SEXP ffi_compute_affinity_means(SEXP view, SEXP stage, SEXP r_context);

/* ffi-train.c */
SEXP ffi_evaluate_schedule(SEXP schedule, SEXP steps);
SEXP ffi_run_online_steps(SEXP table, SEXP codes, SEXP grid, SEXP plan, SEXP r_context);
SEXP ffi_shuffle_indices(SEXP count, SEXP times);
SEXP ffi_smooth_sums(SEXP records, SEXP codes, SEXP grid, SEXP kind, SEXP radius, SEXP r_context);
SEXP ffi_evaluate_neighborhood(SEXP distances, SEXP kind, SEXP radius);
SEXP ffi_insert_units(SEXP table, SEXP codes, SEXP matches, SEXP threshold, SEXP max_count,
                      SEXP r_context);
SEXP ffi_update_lvq_codes(SEXP table, SEXP codes, SEXP units, SEXP rate, SEXP r_context);
SEXP ffi_update_sparse_lvq_codes(SEXP table, SEXP codes, SEXP units, SEXP rates, SEXP r_context);

/* ffi-supervised.c */
SEXP ffi_compute_relevance_loss(SEXP problem, SEXP column_weights, SEXP r_context);
SEXP ffi_sum_local_moments(SEXP rows, SEXP targets, SEXP r_context);
SEXP ffi_solve_local_models(SEXP moments, SEXP penalties, SEXP prior, SEXP r_context);
SEXP ffi_evaluate_local_models(SEXP rows, SEXP coefficients, SEXP r_context);

#endif
