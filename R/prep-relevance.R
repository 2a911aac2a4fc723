# The metric of supervise = "metric". It is a linear reduction, fitted in three steps:
#
# 1. Ridge regression scores of the outcome are appended to the columns.
# 2. Neighborhood components analysis (NCA) learns one weight for each column and score.
# 3. The weighted features are rotated to their principal components, and the last are dropped.

max_metric_dims <- 32
max_score_count <- 16
max_weighted_columns <- 100

# Completes `reduction`, which has an imputer, for the imputed `view`. `column_groups` is from
# split_active_columns().
fit_metric_reduction <- function(reduction, view, y, column_groups, context) {
  stage <- fit_metric_stage(new_labeled_sample(view, y, column_groups, context), context)
  c(reduction, list(stages = list(stage), dims = stage$dims))
}

# Returns a linear stage (see prep-reduce-stages.R) for the columns of `sample`, which is from
# new_labeled_sample().
fit_metric_stage <- function(sample, context) {
  feature_count <- min(count_columns(sample$view), max_weighted_columns)
  row_count <- min(length(sample$weights), max(4000, min(20000, 4e7 %/% feature_count^2)))
  sample <- subset_labeled_sample(sample, seq_len(row_count))
  view <- get_weighted_view(sample)
  weights <- proportions(sample$weights)
  targets <- normalize_targets(sample$targets, weights)
  statistics <- compute_scaled_statistics(view, context)
  mean <- get_means_or_zero(statistics)

  basis <- choose_feature_basis(view, statistics, targets, context)
  features <- project_rows(view, mean, list(weights = t(basis)), context)
  # The features get a mean variance of 1, whatever the unit of unscaled columns.
  magnitude <- compute_norm(features * sqrt(weights)) / sqrt(ncol(features))
  if (magnitude == 0 || all(targets == 0)) {
    kept <- seq_len(min(ncol(basis), max_metric_dims))
    return(new_linear_stage(mean, basis[, kept, drop = FALSE]))
  }
  features <- features / magnitude
  scores <- fit_ridge_scores(features, targets, weights)
  initial <- c(rep(min(1, sqrt(6 / ncol(features))), ncol(features)), scores$correlations)
  feature_weights <- fit_feature_weights(
    cbind(features, scores$held_out), targets, weights, initial, context
  )
  weighted <- cbind(diag(ncol(features)), scores$directions) *
    rep(feature_weights, each = ncol(features))
  directions <- weighted %*% find_leading_axes(features, weighted, weights)
  new_linear_stage(mean, basis %*% directions / magnitude)
}

# Returns `targets` as rows by outputs, centered and with a total variance of 1. A missing value
# becomes the mean.
normalize_targets <- function(targets, weights) {
  targets[is.na(targets)] <- 0
  centered <- t(targets - drop(targets %*% weights))
  norm <- compute_norm(centered * sqrt(weights))
  if (norm > 1e-9) centered / norm else 0 * centered
}

# Returns the features to weight, as a matrix of columns by features. They are the columns
# themselves, or for wide data the columns that correlate most with `targets` and the leading
# principal components.
choose_feature_basis <- function(view, statistics, targets, context) {
  column_count <- count_columns(view)
  if (column_count <= max_weighted_columns) {
    return(diag(column_count))
  }
  operator <- new_centered_operator(view, context)
  covariances <- operator$multiply_transposed(operator$weights * targets)
  correlations <- sqrt(rowSums(covariances^2)) / get_deviations_or_one(statistics)
  basis <- matrix(0, column_count, 70)
  basis[cbind(order(-correlations)[1:70], 1:70)] <- 1
  cbind(basis, compute_components(view, 40, context, iterations = 2)$directions / 2)
}

# Regresses `targets` on the centered `features`, with the ridge penalty that has the least
# leave-one-out error, and rotates the fitted values to uncorrelated scores of variance 1. Returns:
#
#   directions     features by scores
#   held_out       rows by scores: each row's scores from the regression without that row
#   correlations   the correlation of each held-out score with its target, at least 0.05
fit_ridge_scores <- function(features, targets, weights) {
  decomposition <- eigen(crossprod(features * sqrt(weights)), symmetric = TRUE)
  variances <- pmax(decomposition$values, 0)
  rotated <- features %*% decomposition$vectors
  covariances <- crossprod(rotated, targets * weights)
  squares <- rotated^2 * weights
  fit_ridge <- function(penalty) {
    coefficients <- covariances / (variances + penalty)
    leverages <- pmin(drop(squares %*% (1 / (variances + penalty))), 0.999)
    held_out <- (rotated %*% coefficients - leverages * targets) / (1 - leverages)
    error <- sum(weights * ((held_out - targets) / (1 - pmin(weights, 0.5)))^2)
    list(coefficients = coefficients, held_out = held_out, error = error)
  }
  penalties <- 10^c(1, 0.5, 0, -0.5, -1:-7)
  fit <- fit_ridge(penalties[which.min(vapply(penalties, function(x) fit_ridge(x)$error, 0))])

  axes <- svd(fit$coefficients * sqrt(variances), nu = 0)
  kept <- utils::head(which(axes$d > max(1e-4 * axes$d[1], 1e-12)), max_score_count)
  rotation <- axes$v[, kept, drop = FALSE] / rep(axes$d[kept], each = nrow(axes$v))
  held_out <- fit$held_out %*% rotation
  rotated_targets <- targets %*% rotation
  correlations <- colSums(weights * held_out * rotated_targets) /
    sqrt(colSums(weights * held_out^2) * colSums(weights * rotated_targets^2))
  list(
    directions = decomposition$vectors %*% fit$coefficients %*% rotation, held_out = held_out,
    correlations = pmax(correlations, 0.05, na.rm = TRUE)
  )
}

# Returns the eigenvectors of the covariance of `features %*% weighted` that explain 99.9% of its
# variance, up to `max_metric_dims`.
find_leading_axes <- function(features, weighted, weights) {
  covariance <- crossprod(weighted, crossprod(features * sqrt(weights)) %*% weighted)
  decomposition <- eigen(covariance, symmetric = TRUE)
  explained <- cumsum(decomposition$values) / sum(decomposition$values)
  dims <- min(max(sum(explained < 0.999) + 1, 2), ncol(features), max_metric_dims)
  axes <- decomposition$vectors[, seq_len(dims), drop = FALSE]
  axes * rep(get_canonical_signs(weighted %*% axes), each = nrow(axes))
}

# Neighborhood components analysis -----------------------------------------------------------------

# Returns one factor per column of `features` (rows by features), starting from `initial`. The
# factors minimize the loss of src/core/analysis/relevance.h plus a penalty on their squares. The
# neighbors depend on the factors, so they are searched again in each round.
fit_feature_weights <- function(features, targets, weights, initial, context) {
  query_count <- min(nrow(features), 2000, max(600, 4e4 %/% ncol(features)))
  query_weights <- proportions(weights[seq_len(query_count)])
  penalty <- 0.25 * sum(query_weights^2)
  factors <- initial
  for (round in seq_len(3)) {
    problem <- c(
      list(points = t(features), targets = t(targets)),
      find_query_neighbors(t(features) * factors, weights, query_count, context)
    )
    evaluate <- remember_last_result(function(factors) {
      drop(compute_relevance_loss(problem, factors^2, context) %*% query_weights)
    })
    factors <- abs(stats::optim(
      factors,
      function(factors) evaluate(factors)[1] + penalty * sum(factors^2),
      function(factors) 2 * factors * (evaluate(factors)[-1] + penalty),
      method = "L-BFGS-B", control = list(maxit = 6, fnscale = 0.1)
    )$par)
  }
  # A floor keeps some weight on every column, which lowers the variance of the metric.
  sqrt(factors^2 / max(sum(factors^2), 1e-12) + 0.2 * initial^2 / sum(initial^2))
}

# optim() requests the value and the gradient at the same point in separate calls.
remember_last_result <- function(fun) {
  last <- NULL
  function(x) {
    if (!identical(x, last$x)) last <<- list(x = x, result = fun(x))
    last$result
  }
}

# Returns the `neighbors` and `neighbor_weights` of the first `query_count` columns of `points`: the
# 32 nearest other points, and 12 arbitrary points that are weighted to represent all the rest.
find_query_neighbors <- function(points, weights, query_count, context) {
  point_count <- ncol(points)
  queries <- seq_len(query_count)
  near_count <- min(33, point_count)
  view <- as_codebook_view(points[, queries, drop = FALSE], NULL)
  near <- do.call(rbind, find_bmus(view, points, context, k = near_count)$neighbors)
  far_count <- min(12, point_count - near_count)
  far <- outer(seq_len(far_count), queries - 1L, "+") %% point_count + 1L
  get_keys <- function(neighbors) neighbors + point_count * col(neighbors)
  far[get_keys(far) %in% get_keys(near)] <- NA
  neighbors <- rbind(near, far)
  neighbors[which(neighbors == col(neighbors))] <- NA
  represented_counts <- rep(c(1, (point_count - 1) / far_count), c(near_count, far_count))
  list(neighbors = neighbors, neighbor_weights = weights[neighbors] * represented_counts)
}
