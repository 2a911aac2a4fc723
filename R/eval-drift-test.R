# The tests of som_drift(). Each compares the mean of a feature in a window with its training mean.

# Serial correlation is measured between the means of consecutive batches of these sizes. Larger
# batches reveal a slow component that noise hides between single rows.
drift_batch_sizes <- c(1, 4, 16, 64)

# Summarizes the `features` (rows by features) of one window, whose last column is the novelty
# score. Returns its `size`, the most frequent `farthest_variable` among its most novel rows, and:
#
#   mean, variance, count   for each feature, its weighted moments and its effective row count
#   batches                 for each of `drift_batch_sizes`, the result of summarize_batches()
summarize_window <- function(features, weights, farthest_variables) {
  observed_weights <- (!is.na(features)) * weights / max(weights, .Machine$double.xmin)
  totals <- colSums(observed_weights)
  mean <- colSums(features * observed_weights, na.rm = TRUE) / totals
  deviations <- features - rep(mean, each = nrow(features))
  most_novel <- utils::head(order(-features[, ncol(features)]), ceiling(nrow(features) / 4))
  variable_counts <- tabulate(farthest_variables[most_novel])
  list(
    size = nrow(features),
    farthest_variable = if (any(variable_counts > 0)) which.max(variable_counts) else NA_integer_,
    mean = mean,
    variance = colSums(deviations^2 * observed_weights, na.rm = TRUE) / totals,
    count = totals^2 / colSums(observed_weights^2),
    batches = lapply(drift_batch_sizes, summarize_batches, deviations)
  )
}

# Returns a matrix of features by three values for the batch means of `deviations`: their count,
# their variance and their autocovariance at lag 1. All are 0 with too few batches.
summarize_batches <- function(batch_size, deviations) {
  batch_count <- nrow(deviations) %/% batch_size
  if (batch_count < 7) {
    return(matrix(0, ncol(deviations), 3))
  }
  batched <- deviations[seq_len(batch_count * batch_size), , drop = FALSE]
  dim(batched) <- c(batch_size, batch_count, ncol(deviations))
  means <- colMeans(batched, na.rm = TRUE)
  variance <- colMeans(means^2, na.rm = TRUE)
  # Differences are less biased by the window's mean than products are.
  covariance <- variance - colMeans(diff(means)^2, na.rm = TRUE) / 2
  summary <- cbind(colSums(!is.na(means)), variance, covariance, deparse.level = 0)
  replace(summary, is.na(covariance), 0)
}

# Returns each feature's long-run variance, which is n times the variance of a mean of n rows. It is
# the largest estimate from an AR(1) model of the batch means, among the batch sizes that show
# significant autocorrelation; 0 if none does.
estimate_long_run_variances <- function(windows, training_variances) {
  window_variances <- rowMeans(do.call(cbind, lapply(windows, `[[`, "variance")), na.rm = TRUE)
  max_variances <- 1.3 * pmax(training_variances, window_variances, na.rm = TRUE)
  estimates <- lapply(seq_along(drift_batch_sizes), function(i) {
    get_values_by_window <- function(k) {
      do.call(cbind, lapply(windows, function(window) window$batches[[i]][, k]))
    }
    counts <- get_values_by_window(1)
    variances <- get_values_by_window(2)
    # A level shift inside a window looks like correlation, so such a window gets less weight.
    limits <- 3 * apply(replace(variances, counts == 0, NA), 1, stats::median, na.rm = TRUE)
    weights <- counts * ifelse(variances > limits & limits > 0, limits / variances, 1)
    total_count <- rowSums(counts)
    variance <- rowSums(weights * variances) / total_count
    correlation <- rowSums(weights * get_values_by_window(3)) / total_count / variance
    is_significant <- correlation > 2.5 / sqrt(total_count)
    # Subtracting the window's mean biases both estimates toward 0.
    batch_count <- total_count / rowSums(counts > 0)
    corrected <- correlation + 2 * (1 + correlation) / batch_count
    corrected <- corrected + sqrt(pmax(1 - corrected^2, 0) / total_count)
    # The model's variance, step_variance / (1 - corrected), cannot be far above that of the rows.
    step_variance <- variance * (1 - correlation)
    corrected <- pmin(corrected, pmax(1 - step_variance / max_variances, 0), 1 - 1e-9)
    long_run <- drift_batch_sizes[i] * step_variance * (1 + corrected) / (1 - corrected)^2
    ifelse(is_significant %in% TRUE, long_run, 0)
  })
  do.call(pmax, estimates)
}

# Returns for each window its `statistic`, its `p` value and the index of its most significant
# `feature`. `reference` is from new_drift_reference().
test_windows <- function(windows, reference) {
  if (length(windows) == 0) {
    return(list(statistic = numeric(), p = numeric(), feature = integer()))
  }
  long_run_variances <- estimate_long_run_variances(windows, reference$variance)
  results <- vapply(windows, test_window, numeric(3), reference, long_run_variances)
  list(statistic = results[1, ], p = results[2, ], feature = as.integer(results[3, ]))
}

test_window <- function(window, reference, long_run_variances) {
  # The larger variance protects against skewed features, whose variance grows with their mean.
  variance <- pmax(reference$variance, window$variance, na.rm = TRUE)
  serial_variance <- pmax(long_run_variances - variance, 0)
  # However slowly rows decorrelate, their mean varies no more than one row does.
  get_mean_variance <- function(count, size) {
    pmin(variance / count + serial_variance / size, variance)
  }
  training_variance <- get_mean_variance(reference$row_count, max(reference$row_count, window$size))
  window_variance <- get_mean_variance(window$count, window$size)
  errors <- sqrt(window_variance + training_variance + reference$error)
  differences <- window$mean - reference$mean
  z <- ifelse(abs(differences) < 1e-9, 0, differences / errors)
  # Only an increase of the novelty score, which is the last feature, is a sign of drift.
  z[length(z)] <- max(z[length(z)], 0)
  if (all(is.na(z))) {
    return(rep(NA_real_, 3))
  }
  # The variance is itself estimated from the training rows.
  degrees <- pmax(reference$row_count * variance / (variance + serial_variance), 10, na.rm = TRUE)
  log_p <- stats::pt(-abs(z), degrees, log.p = TRUE)
  feature <- which.min(log_p)
  p <- -expm1(sum(!is.na(z)) * log1p(-min(2 * exp(log_p[feature]), 1)))
  c(-stats::qnorm(log_p[feature], log.p = TRUE), p, feature)
}
