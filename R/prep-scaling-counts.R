# Raw counts and intensities, such as those of cytometry markers or of words. They have one unit,
# but their standard deviations differ by orders of magnitude until a common asinh compresses them.

# The cofactor is this multiple of the median column's robust standard deviation, so that the
# background noise stays in the linear part of asinh.
count_cofactor_factor <- 2

# The largest value must be at least this many cofactors. Otherwise asinh would hardly differ from
# a linear function, as for markers that are already transformed.
min_count_range <- 20

# Returns the cofactor c for which the columns of asinh(x / c) have a common unit, or NULL if there
# is none or if fewer than half of the columns have heavy tails. `typical` is the result of
# exclude_extreme_values() for the columns of one layer.
choose_count_cofactor <- function(typical, context) {
  statistics <- typical$statistics
  # This bound needs no quantiles, and excludes pixels, spectra and most transformed markers.
  if (!isTRUE(max(statistics$max) >= 10 * stats::median(statistics$deviation))) {
    return(NULL)
  }
  columns <- sample_evenly(count_columns(typical$sample), 100)
  values <- get_values(select_columns(typical$sample, columns))
  deviations <- compute_robust_statistics(values, get_row_frequencies(typical$sample))$deviation
  is_heavy <- deviations > 0 & statistics$deviation[columns] >= min_tail_ratio * deviations
  cofactor <- count_cofactor_factor * stats::median(deviations[deviations > 0], na.rm = TRUE)
  range <- max(statistics$max) / cofactor
  if (!isTRUE(mean(is_heavy, na.rm = TRUE) >= 0.5 && range >= min_count_range && range < 1e200)) {
    return(NULL)
  }
  column_count <- count_columns(typical$sample)
  transforms <- new_transforms(rep("compress", column_count), rep(cofactor, column_count))
  compressed <- apply_transforms(transforms, typical$sample)
  if (has_common_unit(compressed, compute_statistics(compressed, context))) cofactor
}
