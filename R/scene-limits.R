# Chooses the limits of a scale, and rescales values to them.

# Returns the range of `values` without isolated outliers, which would compress the others into one
# color. Values that differ only by rounding error, as those of a constant column may, are equal.
#
#   observations       The values that decide what is isolated. For codes and means, these are the
#                      rows' values, because one outlying row shifts several units.
#   max_outlier_count  More extreme `observations` than this are a group, which is not clipped.
compute_robust_limits <- function(values, observations = NULL, max_outlier_count = NULL) {
  limits <- range(values)
  tolerance <- 1e-13 * max(abs(limits))
  if (diff(limits) <= tolerance) {
    return(limits[c(1, 1)])
  }
  quantiles <- stats::quantile(values, c(0.15, 0.85), names = FALSE, type = 3)
  fences <- quantiles + c(-2, 2) * diff(quantiles)
  if (diff(fences) <= tolerance) {
    return(limits)
  }
  observations <- as.double(observations)[is.finite(observations)]
  if (length(observations) == 0) observations <- values
  count <- length(observations)
  max_outlier_count <- max_outlier_count %||% max(1 + (count >= 100), count %/% 400)
  ranks <- pmin(pmax(c(1 + max_outlier_count, count - max_outlier_count), 1), count)
  inliers <- range(sort(observations, partial = ranks)[ranks])
  clipped <- c(
    max(limits[1], min(fences[1], inliers[1])), min(limits[2], max(fences[2], inliers[2]))
  )
  # A value slightly past the others is the edge of their group, and costs few colors.
  ifelse(abs(limits - clipped) <= 0.3 * diff(clipped), limits, clipped)
}

# Validates the `limits` argument of a view, and returns it as NULL or two doubles.
check_limits <- function(limits) {
  if (is.null(limits)) {
    return(NULL)
  }
  numbers <- if (is_continuous(limits) || identical(limits, c(NA, NA))) as.double(limits)
  if (length(numbers) != 2 || any(is.infinite(numbers)) || isTRUE(numbers[1] >= numbers[2])) {
    is_pair <- length(numbers) == 2
    abort_argument(
      "`limits` must be two finite numbers in increasing order, with NA for an automatic end, not ",
      if (is_pair) format_list(as_text(numbers), quote = FALSE) else format_invalid_value(limits),
      "."
    )
  }
  numbers
}

# Takes the ends that `limits` does not set from `automatic`.
complete_limits <- function(limits, automatic) {
  if (is.null(limits)) {
    return(automatic)
  }
  completed <- ifelse(is.na(limits), automatic, limits)
  if (completed[1] < completed[2] || all(is.na(limits)) || !anyNA(limits)) {
    return(completed)
  }
  # All values lie beyond the explicit end.
  end <- limits[!is.na(limits)]
  end + (if (is.na(limits[1])) c(-1, 0) else c(0, 1)) * max(abs(end), 1)
}

# Maps `limits` linearly to 0 and 1, or every value to 0.5 if the limits are equal.
rescale_to_limits <- function(values, limits) {
  if (limits[1] == limits[2]) 0 * values + 0.5 else (values - limits[1]) / diff(limits)
}

# Rescales each column of the matrix `values` to [0, 1], clamping outliers. `observations` is NULL,
# or a matrix with the same columns; see compute_robust_limits().
rescale_columns_robustly <- function(values, observations = NULL) {
  for (index in seq_len(ncol(values))) {
    column <- replace(values[, index], !is.finite(values[, index]), NA)
    if (!all(is.na(column))) {
      limits <- compute_robust_limits(column[!is.na(column)], observations[, index])
      column <- pmin(pmax(rescale_to_limits(column, limits), 0), 1)
    }
    values[, index] <- column
  }
  values
}

# Converts a matrix with one column per color channel to intensities in [0, 1]. Values that lie
# approximately in [0, 1] or [0, 255] are taken as intensities already, and others are rescaled.
as_intensities <- function(values) {
  limits <- range(values, na.rm = TRUE)
  is_in_range <- limits[2] <= c(1.05, 268) & limits[1] >= c(-0.05, -13) & limits[2] > c(-1, 32)
  max_intensity <- c(1, 255)[is_in_range][1]
  values <- if (is.na(max_intensity)) rescale_columns_robustly(values) else values / max_intensity
  replace(pmin(pmax(values, 0), 1), is.na(values), 0)
}
