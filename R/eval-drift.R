# Drift detection: tests windows of a stream against the training distribution.

#' Detect drift in a stream of rows
#'
#' Divides `newdata` into consecutive windows, and tests whether each window comes from the training
#' distribution. It finds changes that are too small to make any single row
#' [novel][som_novelty()], such as a shift of half a standard deviation in one column.
#'
#' Three kinds of test compare a window with the training rows:
#' * the mean of each trained column, after the map's transform. For a category, this is the
#'   proportion of each level;
#' * the spread of each column, unless the map has a reduction or stores no rows;
#' * the distance of the rows from the map, which grows if the relations between columns change, or
#'   if new levels appear.
#'
#' The tests allow for sampling error in the training rows, and for serial correlation, which is
#' estimated within the windows of `newdata`. A window should be several times longer than the time
#' over which rows stay correlated. The smallest p-value is corrected for the number of tests in the
#' window, but not for the number of windows.
#'
#' @inheritParams som_codes
#' @param newdata The rows in time order, in memory or in [parts][som_parts()]. If it has the column
#'   of weights that the map was fitted with, those weights apply.
#' @param window Whole number, at least 10: the number of rows per window. The last window has the
#'   remaining rows.
#' @inheritParams som_fit
#' @return A data frame of class `som_drift` with one row per window, and these columns:
#'   * `from`, `to`: the indices of the window's first and last row.
#'   * `statistic`: the most significant of the window's tests, as a z-score.
#'   * `p`: the probability of so large a statistic in a window from the training distribution.
#'   * `column`: the name of the column that this test points to. It is `NA` for a map of distances,
#'     documents or images.
#'
#'   A window with no usable value gets `NA`.
#' @seealso [plot.som_drift()]
#' @examples
#' map <- som_fit(quakes[1:500, ])
#' stream <- quakes[501:1000, ]
#' stream$depth[301:500] <- stream$depth[301:500] + 200
#' drift <- som_drift(map, stream, window = 100)
#' drift
#' plot(drift)
#' @export
som_drift <- function(map, newdata, window = 500, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  check_ordered_newdata(newdata)
  window <- check_count(window, "window", 10)
  context <- new_context(threads)
  null_distances <- get_null_distances(map, "drift detection", context)
  reference <- new_drift_reference(map, length(null_distances), context)
  windows <- summarize_stream(map, newdata, window, reference, null_distances, threads)
  sizes <- vapply(windows, `[[`, 0L, "size")
  tests <- test_windows(windows, reference)
  variables <- vapply(seq_along(windows), function(i) {
    c(reference$variables, windows[[i]]$farthest_variable)[tests$feature[i]]
  }, 0L)
  to <- as_count(cumsum(as.double(sizes)), sum(as.double(sizes)))
  result <- new_data_frame(list(
    from = to - sizes + 1L, to = to, statistic = tests$statistic, p = tests$p,
    column = map$recipe$variables$name[variables]
  ))
  structure(result, class = c("som_drift", "data.frame"), test_count = length(reference$mean))
}

# Describes the training distribution of the features that are tested: each column, each column's
# absolute deviation, and the novelty score. These fields have one value per feature:
#
#   mean, variance   the moments; without a stored sample, `variance` is a lower bound
#   error            the variance of `mean`, beyond that of a mean of `row_count` rows
#   variables        the index of its variable; there is no value for the novelty score
#
# Columns are standardized by `center` and `divisor`. `spread_columns` have a deviation feature.
new_drift_reference <- function(map, null_count, context) {
  preprocessor <- map$recipe
  reference <- compute_column_moments(map)
  variables <- get_variable_indices(preprocessor$variables)[preprocessor$status == "active"]
  sample <- get_pooled_sample(map)
  has_sample <- nrow(sample) >= 20 && is.null(preprocessor$reduction)
  is_numeric <- lengths(preprocessor$variables$levels)[variables] == 0
  spread_columns <- which(is_numeric & has_sample)
  reference$spread_columns <- spread_columns
  row_count <- count_effective_rows(map, sample)
  mean <- numeric(length(variables))
  variance <- as.double(reference$varies)
  error <- mean
  if (has_sample) {
    features <- compute_column_features(sample, reference)
    view <- as_matrix_view(features, weights = get_sample_weights(map))
    statistics <- compute_statistics(view, context)
    variance <- statistics$deviation^2
    mean <- c(mean, statistics$mean[-seq_along(variables)])
    # The deviations are known only for the sample, which can be smaller than the training data.
    sampled_fraction <- min(1, nrow(sample) / row_count)
    sampling_error <- variance / statistics$count * (1 - sampled_fraction)
    error <- c(error, sampling_error[-seq_along(variables)])
  }
  if (!is.null(get_encoder(preprocessor))) variables[] <- NA
  # The novelty score is uniform, up to a calibration error of about 0.04 in its mean.
  c(reference, list(
    mean = c(mean, 0.5), variance = c(variance, 1 / 12),
    error = c(error, 0.04^2 + 1 / (12 * null_count)),
    variables = c(variables, variables[spread_columns]), row_count = row_count
  ))
}

# Returns the mean (`center`) of each active column, the standard deviation of its unit means
# (`divisor`), and whether that is positive (`varies`). They are in the units of get_drift_view().
compute_column_moments <- function(map) {
  preprocessor <- map$recipe
  is_active <- preprocessor$status == "active"
  is_reduced <- !is.null(preprocessor$reduction)
  sums <- if (is_reduced) map$averages$sums else map$sums
  is_averaged <- is_averaged_column(preprocessor)
  columns <- if (is_reduced) which(is_active[is_averaged]) else seq_len(sum(is_active))
  column_count <- if (is_reduced) sum(is_averaged) else count_trained_columns(map)
  weights <- get_sum_weights(sums, column_count)[columns, , drop = FALSE]
  sums <- sums[columns, , drop = FALSE]
  center <- rowSums(sums) / rowSums(weights)
  deviations <- (sums / weights - center) * sqrt(weights / rowSums(weights))
  divisor <- apply(replace(deviations, is.na(deviations), 0), 1, compute_norm)
  list(center = center, divisor = ifelse(divisor > 0, divisor, 1), varies = divisor > 0)
}

# The active columns of prepared `rows`: scaled, or in original units if the map has a reduction.
get_drift_view <- function(preprocessor, rows) {
  if (is.null(preprocessor$reduction)) {
    return(rows$view)
  }
  select_columns(rows$raw, preprocessor$status == "active")
}

# Returns the standardized `values` (rows by columns), followed by their absolute deviations.
compute_column_features <- function(values, reference) {
  values <- t((t(values) - reference$center) / reference$divisor)
  # The bound keeps the squares finite.
  values <- pmin(pmax(values, -1e100), 1e100)
  cbind(values, abs(values[, reference$spread_columns, drop = FALSE]))
}

# The number of independent, equally weighted rows that would determine a mean as precisely as the
# training rows do, apart from serial correlation. In discrete data, equal rows are not copies.
count_effective_rows <- function(map, sample) {
  count_distinct <- function(values) length(unique(values))
  is_discrete <- nrow(sample) > 0 && !is_weighted(map) &&
    max(apply(sample, 2, count_distinct)) <= 10
  (if (!is_discrete) map$calibration$effective_count) %||% sum(as.double(map$hits))
}

# Returns summarize_window() for each window. Rows that do not fill a window at the end of a
# partition are carried over to the next one.
summarize_stream <- function(map, newdata, window, reference, null_distances, threads) {
  pending <- NULL
  mapper <- function(partition, job, context) {
    rows <- suppress_package_warnings(get_prepared_rows(partition, map$recipe, context))
    novelty <- score_novelty(map, rows, null_distances, context)
    weight_name <- intersect(map$recipe$weights, rows$input$name)
    weights <- if (length(weight_name) > 0) find_weights(rows$input, weight_name)$values
    view <- get_drift_view(map$recipe, rows)
    row_indices <- seq_len(rows$input$row_count)
    chunks <- split(row_indices, as.integer((row_indices - 1 + NROW(pending)) %/% window))
    summaries <- lapply(unname(chunks), function(chunk) {
      features <- compute_column_features(get_values(select_rows(view, chunk)), reference)
      features <- cbind(features, 1 - novelty$p[chunk])
      pending <<- rbind(pending, cbind(weights[chunk] %||% 1, novelty$variable[chunk], features))
      if (nrow(pending) == window) flush_window()
    })
    do.call(c, summaries) %||% list()
  }
  # The columns of `pending` are the weights, the farthest variables and the features.
  flush_window <- function() {
    on.exit(pending <<- NULL)
    list(summarize_window(unname(pending[, -(1:2), drop = FALSE]), pending[, 1], pending[, 2]))
  }
  windows <- map_reduce_newdata(map, newdata, mapper, c, threads = threads)
  c(windows, if (!is.null(pending)) flush_window())
}
