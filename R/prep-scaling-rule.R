# The automatic choices of `scale = NULL`: whether the columns of a layer share one divisor, and
# which columns have their heavy tails compressed. bench/scaling-rule.R evaluates them.
#
# Quantiles and correlations come from a bounded sample, which is the same for a table in memory and
# in partitions.

# A column is compressed if its standard deviation is at least this many robust ones.
min_tail_ratio <- 1.5

min_shared_columns <- 5

# Makes the open choices. `usable` has the `view` and the `statistics` after the explicit
# `transforms`, and `columns` is from new_column_design(). Returns the `scale` of each column, with
# "auto" resolved, and the updated `transforms`, `view` and `statistics`.
choose_scaling <- function(usable, columns, transforms, context) {
  statistics <- usable$statistics
  is_automatic <- columns$scale == "auto"
  is_candidate <- is_automatic & columns$is_numeric & statistics$max > statistics$min
  scale <- replace(columns$scale, is_automatic, "sd")
  chosen <- c(usable, list(scale = scale, transforms = transforms))
  layers <- split(which(is_candidate), columns$layer[is_candidate])
  for (k in layers[lengths(layers) >= min_shared_columns]) {
    shared <- prepare_shared_columns(chosen, k, all(is.na(columns$transform[k])), context)
    if (!is.null(shared)) {
      chosen <- shared
      chosen$scale[is_automatic & columns$layer == columns$layer[k[1]]] <- "shared"
    }
  }
  is_compressible <- is_candidate & chosen$scale == "sd" & is.na(columns$transform)
  compress_heavy_tails(chosen, which(is_compressible), context)
}

# Returns NULL unless the columns `k` of `chosen` should share a divisor. Otherwise returns
# `chosen`, with one compression for all of them if they need it and `is_compressible`.
prepare_shared_columns <- function(chosen, k, is_compressible, context) {
  sample <- sample_for_scaling(select_columns(chosen$view, k))
  typical <- exclude_extreme_values(sample, lapply(chosen$statistics, `[`, k))
  cofactor <- if (is_compressible) choose_count_cofactor(typical, context)
  if (!is.null(cofactor)) {
    divisors <- rep(cofactor, length(k))
    return(compress_columns(chosen, k, numeric(length(k)), divisors, sample, context))
  }
  if (are_scores(typical) || !has_common_unit(typical$sample, typical$statistics)) {
    return(NULL)
  }
  if (is_compressible) compress_shared_extremes(chosen, k, typical, context) else chosen
}

# Whether all columns are whole numbers on a short scale, such as ratings, with similar standard
# deviations. On such a scale, a lower variance shows a floor or a ceiling, not a weaker signal.
# `typical` is from exclude_extreme_values().
are_scores <- function(typical) {
  widths <- typical$statistics$max - typical$statistics$min
  deviations <- typical$statistics$deviation
  all(widths >= 2, widths <= 20, max(deviations) <= 3 * min(deviations)) &&
    is_whole_valued(get_values(typical$sample))
}

sample_for_scaling <- function(view) {
  view <- update_view(view, fractional = has_fractional_weights(view))
  sample_rows(view, min(20000, max(1000, 1e5 %/% count_columns(view))))
}

# Whether the columns look like one kind of measurement, such as pixels, markers or a spectrum.
# Their variances are then informative, and equalizing them would amplify the noisy columns.
has_common_unit <- function(sample, statistics) {
  ratios <- statistics$deviation / stats::median(statistics$deviation)
  is_long <- count_columns(sample) >= 20
  correlations <- if (is_long) compute_adjacent_correlations(sample, statistics)
  has_correlation <- function(minimum, k = TRUE) {
    is_long && isTRUE(stats::median(correlations[k], na.rm = TRUE) >= minimum)
  }
  if (!isTRUE(max(ratios) <= 3)) {
    return(has_correlation(0.95))
  }
  # A low-variance part of a curve is signal if it is smooth, and one divisor would erase it.
  is_low_variance <- ratios[-1] < 1 / 4
  if (mean(is_low_variance) >= 0.1 && has_correlation(0.8, is_low_variance)) {
    return(FALSE)
  }
  has_correlation(0.95) || has_overlapping_ranges(sample, statistics)
}

# Returns the correlation of each column of `sample` but the first with the column before it.
compute_adjacent_correlations <- function(sample, statistics) {
  standardized <- update_view(
    sample, center = statistics$mean, multiplier = 1 / get_deviations_or_one(statistics)
  )
  values <- get_values(standardized) * sqrt(get_weights(sample) %||% 1)
  left <- values[, -ncol(values), drop = FALSE]
  right <- values[, -1, drop = FALSE]
  products <- left * right
  if (anyNA(products)) left[is.na(products)] <- right[is.na(products)] <- 0
  colSums(products, na.rm = TRUE) / sqrt(colSums(left^2) * colSums(right^2))
}

# Whether the ranges of 90% of the columns contain the median of all values.
has_overlapping_ranges <- function(sample, statistics) {
  columns <- sample_evenly(count_columns(sample), 100)
  values <- get_values(select_columns(sample, sort(columns)))
  counts <- rep(get_row_frequencies(sample), ncol(values))
  median <- compute_column_quantiles(cbind(as.vector(values)), counts, 0.5)[1]
  isTRUE(mean(statistics$min <= median & statistics$max >= median) >= 0.9)
}

# Gives each heavy-tailed column among `candidates` the transform asinh((x - median) / s), where s
# is its robust standard deviation. A column with only isolated extreme values gets a larger s.
# `chosen` is the result of choose_scaling().
compress_heavy_tails <- function(chosen, candidates, context) {
  if (length(candidates) == 0) {
    return(chosen)
  }
  sample <- sample_for_scaling(select_columns(chosen$view, candidates))
  statistics <- lapply(chosen$statistics, `[`, candidates)
  typical <- exclude_extreme_values(sample, statistics)
  values <- get_values(sample)
  robust <- compute_robust_statistics(values, get_row_frequencies(sample))
  deviations <- typical$statistics$deviation
  is_heavy <- deviations >= min_tail_ratio * robust$deviation
  divisors <- ifelse(is_heavy, robust$deviation, extreme_divisor_factor * deviations)
  is_finite <- (statistics$max - statistics$min) / divisors < 1e300
  # No transform changes the z-scores of a column with two values, and its codes are proportions.
  # Ratings have no tail, but their ties can make the interquartile range small.
  k <- Filter(function(k) {
    is_rating <- statistics$max[k] - statistics$min[k] <= 10 && is_whole_valued(values[, k])
    !is_rating &&
      any(values[, k] > statistics$min[k] & values[, k] < statistics$max[k], na.rm = TRUE)
  }, which((is_heavy | typical$has_extremes) & is_finite))
  if (length(k) == 0) {
    return(chosen)
  }
  sample <- select_columns(typical$sample, k)
  compress_columns(chosen, candidates[k], robust$median[k], divisors[k], sample, context)
}

# Gives the columns `k` of `chosen` the transform asinh((x - origins) / divisors), and takes their
# new moments from their `sample`.
compress_columns <- function(chosen, k, origins, divisors, sample, context) {
  transforms <- new_transforms(rep("compress", length(k)), divisors)
  transforms$origin <- origins
  # Exact moments would take another pass over all partitions. The extremes remain exact.
  compressed_sample <- apply_transforms(transforms, sample)
  moments <- compute_statistics(compressed_sample, context)
  extremes <- as_matrix_view(rbind(chosen$statistics$min[k], chosen$statistics$max[k]))
  extremes <- get_values(apply_transforms(transforms, extremes))
  updates <- c(moments[c("mean", "deviation")], list(min = extremes[1, ], max = extremes[2, ]))
  for (field in names(updates)) chosen$statistics[[field]][k] <- updates[[field]]
  for (field in names(transforms)) chosen$transforms[[field]][k] <- transforms[[field]]
  compressed <- apply_transforms(transforms, select_columns(chosen$view, k))
  for (field in column_fields) chosen$view[[field]][k] <- compressed[[field]]
  chosen
}

# Returns the `median` of each column of `values`, and as its `deviation` the standard deviation of
# a normal distribution with the same quartiles. Wider quantiles replace quartiles that are equal.
compute_robust_statistics <- function(values, counts) {
  tails <- c(0.25, 0.1, 0.05, 0.01)
  quantiles <- compute_column_quantiles(values, counts, c(0.5, tails, 1 - tails))
  lower <- 1 + seq_along(tails)
  widths <- quantiles[lower + length(tails), , drop = FALSE] - quantiles[lower, , drop = FALSE]
  deviations <- widths / (2 * stats::qnorm(1 - tails))
  first_positive <- cbind(max.col(t(widths > 0), "first"), seq_len(ncol(values)))
  list(median = quantiles[1, ], deviation = deviations[first_positive])
}

# Returns a matrix of `probabilities` by columns, as quantile(type = 7) computes it, or NA for a
# column without values. `counts` are the row frequencies, or NULL. One sort serves all columns.
compute_column_quantiles <- function(values, counts, probabilities) {
  order <- check_interrupt(order(col(values), values))
  sorted <- values[order]
  frequencies <- rep_len(counts %||% 1, length(values))[order] * !is.na(sorted)
  cumulative <- cumsum(frequencies)
  ends <- cumulative[seq_len(ncol(values)) * nrow(values)]
  starts <- c(0, utils::head(ends, -1))
  rank <- outer(probabilities, pmax(ends - starts - 1, 0))
  last_indices <- (seq_len(ncol(values)) - 1) * nrow(values) + colSums(!is.na(values))
  get_at <- function(rank) {
    indices <- findInterval(rank + starts[col(rank)], cumulative) + 1
    sorted[pmax(pmin(indices, last_indices[col(rank)]), 1)]
  }
  below <- get_at(floor(rank))
  quantiles <- below + (rank - floor(rank)) * (get_at(ceiling(rank)) - below)
  quantiles[, ends == starts] <- NA
  quantiles
}
