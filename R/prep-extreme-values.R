# Isolated extreme values, such as typing errors and sentinel codes. With `scale = NULL`, they
# decide neither the scaling of the other rows nor the initial codebook.

# A column has extreme values if they multiply its standard deviation by at least this factor.
min_extreme_inflation <- 1.2

# Such a column gets asinh((x - median) / s), where s is this many standard deviations of its other
# values. That is nearly linear for those, and limits how far the extreme ones move the codes.
extreme_divisor_factor <- 5

# Returns a view of the `sample` in which extreme values are missing. A value is extreme if it lies
# outside the central 99% of its column by more than the width of that interval. Only `columns` are
# examined.
mask_extreme_values <- function(sample, columns = seq_len(count_columns(sample))) {
  values <- get_values(sample)
  examined <- values[, columns, drop = FALSE]
  limits <- compute_column_quantiles(examined, get_row_frequencies(sample), c(0.005, 0.995))
  widths <- limits[2, ] - limits[1, ]
  distances <- abs(examined - rep(colMeans(limits), each = nrow(values)))
  examined[which(distances > 1.5 * widths[col(examined)] & widths[col(examined)] > 0)] <- NA
  values[, columns] <- examined
  masked <- as_matrix_view(values, weights = get_weights(sample))
  update_view(masked, fractional = has_fractional_weights(sample))
}

# `sample` is from a view with these `statistics`. Returns whether each column `has_extremes`, and
# the `sample` and `statistics` without the extreme values of those columns.
exclude_extreme_values <- function(sample, statistics) {
  result <- list(
    sample = sample, statistics = statistics, has_extremes = logical(count_columns(sample))
  )
  # 1% of the values can only inflate the standard deviation that much if they are this far out.
  max_offsets <- pmax(statistics$max - statistics$mean, statistics$mean - statistics$min)
  suspects <- which(max_offsets > 5 * statistics$deviation)
  # With up to 200 rows, a single value already extends the central 99%.
  if (length(suspects) == 0 || sum(get_row_frequencies(sample) %||% count_rows(sample)) <= 200) {
    return(result)
  }
  masked <- compute_statistics(mask_extreme_values(sample, suspects), new_context(1))
  is_inflated <- statistics$deviation >= min_extreme_inflation * masked$deviation
  # A sample can also have a low standard deviation by chance, but then has a similar range.
  is_isolated <- statistics$max - statistics$min > 1.5 * (masked$max - masked$min)
  columns <- intersect(suspects, which(is_inflated & is_isolated & masked$deviation > 0))
  if (length(columns) == 0) {
    return(result)
  }
  result$sample <- mask_extreme_values(sample, columns)
  result$has_extremes[columns] <- TRUE
  for (field in c("min", "max", "mean", "deviation")) {
    result$statistics[[field]][columns] <- masked[[field]][columns]
  }
  result
}

# Compresses the extreme values of the columns `k`, which share one divisor, if they inflate the
# total variance. All columns get the same transform, so that they keep a common unit. `chosen` is
# the result of choose_scaling(), and `typical` that of exclude_extreme_values() for these columns.
compress_shared_extremes <- function(chosen, k, typical, context) {
  norm <- compute_norm(typical$statistics$deviation)
  inflation <- compute_norm(chosen$statistics$deviation[k]) / norm
  if (!isTRUE(inflation >= min_extreme_inflation && inflation < 1e290)) {
    return(chosen)
  }
  divisors <- rep(extreme_divisor_factor * norm / sqrt(length(k)), length(k))
  compress_columns(chosen, k, typical$statistics$mean, divisors, typical$sample, context)
}

# As estimate_components(), for the training `view` of a map with this `scaling`. Extreme values
# would otherwise determine the components after the first few.
estimate_typical_components <- function(view, scaling, count, context) {
  sample <- copy_rows(sample_for_estimates(view), context)
  if (any(scaling$transforms$method == "compress")) sample <- mask_extreme_values(sample)
  compute_components(sample, count, context)
}
