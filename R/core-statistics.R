# Column statistics of a matrix view: a list of `count` (observed values), `weight` (their total
# weight), `min`, `max`, `mean` and `deviation`, each with one value per column.

# Computes the statistics of the unscaled values; see src/core/kernels/statistics.h.
compute_statistics <- function(view, context) {
  as_statistics(compute_raw_statistics(view, context))
}

as_statistics <- function(raw_statistics) {
  fields <- c(count = 1, weight = 2, min = 3, max = 4, mean = 5, deviation = 6)
  lapply(fields, function(field) raw_statistics[field, ])
}

# Combines the statistics of two disjoint sets of rows. Either can be NULL.
merge_statistics <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  as_statistics(merge_raw_statistics(do.call(rbind, a), do.call(rbind, b)))
}

scale_statistics <- function(statistics, view) {
  for (field in c("min", "max", "mean")) {
    statistics[[field]] <- (statistics[[field]] - view$center) * view$multiplier
  }
  statistics$deviation <- statistics$deviation * view$multiplier
  statistics
}

compute_scaled_statistics <- function(view, context) {
  scale_statistics(compute_statistics(view, context), view)
}

# Returns the column means, with 0 for a column without observed values.
get_means_or_zero <- function(statistics) {
  ifelse(statistics$count > 0, statistics$mean, 0)
}

# Returns the standard deviations, with 1 for a constant column, for use as divisors.
get_deviations_or_one <- function(statistics) {
  ifelse(statistics$deviation > 0, statistics$deviation, 1)
}

# Returns the weighted second-moment matrix of `values`, which has one row per row of `view`.
# Missing values count as 0.
compute_second_moments <- function(values, view) {
  weights <- proportions(get_weights(view) %||% rep(1, nrow(values)))
  crossprod(replace(values, is.na(values), 0) * sqrt(weights))
}
