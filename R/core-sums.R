# Per-unit sums: a matrix with one column per unit. Its first `column_count` rows are the weighted
# sums of the data columns. The remaining rows are the total weights: one row, or one per data
# column if values are missing. See src/core/train/unit-sums.h.

# `unit` has one value per stored row of `view`, before row selection.
compute_unit_sums <- function(view, unit, unit_count, context) {
  if (!is.null(view$index)) unit <- unit[view$index]
  sum_rows_by_unit(view, unit, unit_count, context)
}

# Returns the total weights as a matrix of data columns by units.
get_sum_weights <- function(sums, column_count) {
  sums[column_count + rep_len(seq_len(nrow(sums) - column_count), column_count), , drop = FALSE]
}

# Adds two matrices of sums, which can differ in their number of weight rows. Either can be NULL.
add_sums <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  if (nrow(a) == nrow(b)) {
    return(a + b)
  }
  column_count <- min(nrow(a), nrow(b)) - 1
  expand_weights <- function(sums) {
    rbind(sums[seq_len(column_count), , drop = FALSE], get_sum_weights(sums, column_count))
  }
  expand_weights(a) + expand_weights(b)
}

# Returns the unsmoothed `means` of each unit's rows (NaN for an empty unit) and the units'
# `weights`.
get_unit_means <- function(sums, column_count) {
  weights <- get_sum_weights(sums, column_count)
  means <- sums[seq_len(column_count), , drop = FALSE] / weights
  list(means = means, weights = apply(weights, 2, max))
}

smooth_codes <- function(sums, codes, grid, kernel, radius, context) {
  smooth_sums(sums, codes, grid, match(kernel, neighborhood_names), radius, context)
}

# For each unit, sums each row of `values` over all units, weighted by the neighborhood function.
smooth_totals <- function(values, grid, kernel, radius, context) {
  smooth_codes(values, array(0, dim(values)), grid, kernel, radius, context)
}
