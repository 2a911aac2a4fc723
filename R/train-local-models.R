# Fits the local models of supervise = "metric"; see map-local-models.R.
#
# Each unit has a ridge regression on the rows near it. Cross-validation on a sample chooses how
# fast the row weights decay with distance, and a mixture of penalties. One pass over all rows then
# sums the normal equations.

max_model_features <- 20
max_coefficient_count <- 1e6
max_validation_rows <- 3000

# A candidate shrinks each unit's model toward the global linear model, or toward its mean.
list_model_candidates <- function() {
  expand.grid(penalty = c(0.1, 1, 8, 60, 1000), is_global = c(FALSE, TRUE))
}

# Returns `map` with its `local_models` and `relevance`. `rows` is from new_training_rows(), and
# `unit` has their BMUs.
add_local_models <- function(map, rows, unit, executor, context) {
  reduction <- map$recipe$reduction
  scaled <- copy_row_selection(get_scaled_view(map$recipe, rows), rows$training)
  scaled <- update_view(scaled, fractional = rows$training$fractional)
  view <- apply_reduction_imputer(reduction$filling, scaled, context)
  sample <- new_labeled_sample(view, rows$y, split_active_columns(map$recipe), context)
  output_count <- nrow(sample$targets)
  max_term_count <- max(max_coefficient_count %/% (output_count * ncol(map$codes)), 2)
  feature_count <- min(reduction$dims, max_model_features, max_term_count - 1)
  folds <- prepare_folds(map, sample, unit[sample$view$index], feature_count, context)
  groups <- if (is.factor(rows$y)) list(seq_len(output_count)) else seq_len(output_count)
  models <- lapply(groups, tune_local_model, folds, sample, context)

  job <- list(
    recipe = map$recipe, all_complete = rows$all_complete, codes = map$codes,
    feature_count = feature_count, models = models, weight_scale = sample$weight_scale
  )
  moments <- load_or_compute(
    executor$checkpoint, "local_moments",
    map_reduce(executor, sum_partition_moments, add_moments, job)
  )
  centers <- map$codes[seq_len(feature_count), , drop = FALSE]
  map$local_models <- Map(finish_local_model, models, moments, list(centers), list(context))
  map$relevance <- measure_relevance(map, sample, context)
  map
}

add_moments <- function(a, b) {
  if (is.null(a) || is.null(b)) a %||% b else Map(`+`, a, b)
}

# Returns the moments of each of `job$models` over the partition's labeled rows, or NULL if it has
# none.
sum_partition_moments <- function(partition, job, context) {
  rows <- get_training_rows(partition, job, context)
  view <- select_labeled_rows(rows$training, rows$y)
  total <- NULL
  for (block in split_into_blocks(seq_len(count_rows(view)), 16384)) {
    block_view <- select_rows(view, block)
    memberships <- find_memberships(get_values(block_view), job$codes, job$feature_count, context)
    y <- take_rows(rows$y, block_view$index)
    weights <- (get_weights(block_view) %||% 1) / job$weight_scale
    total <- add_moments(total, lapply(job$models, function(model) {
      targets <- as_targets(if (is.matrix(y)) y[, model$outputs] else y, model$scaling)
      sum_weighted_moments(memberships, model$decay, targets, weights, context)
    }))
  }
  total
}

# Rows with a missing target are skipped.
sum_weighted_moments <- function(memberships, decay, targets, weights, context) {
  rows <- weight_units(memberships, decay, weights * !is.na(targets[1, ]))
  sum_local_moments(rows, targets, context)
}

# Replaces the tuning results in `model` by the coefficients.
finish_local_model <- function(model, moments, centers, context) {
  used <- which(model$mixture > 0)
  solutions <- solve_candidates(moments, centers, list_model_candidates()[used, ], context)
  model$coefficients <- Reduce(`+`, Map(`*`, solutions, model$mixture[used]))
  model[setdiff(names(model), c("mixture", "outputs"))]
}

# Returns a list with the coefficients of each row of `candidates`. A penalty is in rows: it equals
# the information about a slope in that many rows of a typical unit.
solve_candidates <- function(moments, centers, candidates, context) {
  term_count <- nrow(centers) + 1
  totals <- rowSums(moments)
  diagonal <- totals[seq(1, term_count^2, term_count + 1)]
  variance <- max(mean(diagonal[-1]) / diagonal[1], 1e-8 * mean(centers^2), 1e-200, na.rm = TRUE)
  priors <- fit_global_priors(moments, centers, variance)
  # The floor keeps the systems positive definite in floating point under very large weights.
  min_penalty <- 1e-10 * diagonal[1]
  Map(function(penalty, is_global) {
    intercept_penalty <- max(if (is_global) penalty / 10 else 0.05, min_penalty)
    penalties <- c(intercept_penalty, rep(max(penalty, min_penalty) * variance, term_count - 1))
    solve_local_models(moments, penalties, priors[[1 + is_global]], context)
  }, candidates$penalty, candidates$is_global)
}

# Returns two priors in the layout of the coefficients: the mean of the targets, and their ridge
# regression on all rows. Both follow from the units' `moments`, moved to a common origin.
fit_global_priors <- function(moments, centers, variance) {
  term_count <- nrow(centers) + 1
  unit_count <- ncol(centers)
  offsets <- rbind(0, centers)
  sums <- moments[seq(1, term_count^2, term_count), , drop = FALSE]
  totals <- matrix(rowSums(moments), term_count)
  gram <- totals[, seq_len(term_count)]
  gram <- gram + t(gram) - diag(diag(gram))
  cross <- tcrossprod(sums, offsets)
  gram <- gram + cross + t(cross) + tcrossprod(offsets * rep(sums[1, ], each = term_count), offsets)
  target_sums <- moments[seq(term_count^2 + 1, nrow(moments), term_count), , drop = FALSE]
  right_sides <- totals[, -seq_len(term_count), drop = FALSE] + tcrossprod(offsets, target_sums)

  penalties <- c(0, rep(variance, term_count - 1)) + 1e-9 * diag(gram) + 1e-200
  linear <- chol2inv(chol(gram + diag(penalties))) %*% right_sides
  constant <- linear * 0
  constant[1, ] <- right_sides[1, ] / (gram[1, 1] + 1e-200)
  lapply(list(constant, linear), function(model) {
    prior <- matrix(model, length(model), unit_count)
    prior[seq(1, length(model), term_count), ] <- model[1, ] + crossprod(model, offsets)
    prior
  })
}

# Cross-validation ---------------------------------------------------------------------------------

# Returns, for as many folds as give `max_validation_rows`, the indices into `sample` and the
# find_memberships() of the `training` and `validation` rows. `unit` has the BMUs of `sample`.
#
# With few rows per column the metric overfits, which would make the probabilities overconfident.
# Each fold then fits its own, and moves the codes to the means of their rows in it.
prepare_folds <- function(map, sample, unit, feature_count, context) {
  row_count <- length(sample$weights)
  refits_metric <- row_count < 30 * min(count_columns(sample$view), max_weighted_columns)
  used_count <- min(fold_count, ceiling(fold_count * max_validation_rows / row_count))
  view <- get_weighted_view(sample)
  lapply(utils::head(sort(unique(sample$fold)), used_count), function(fold) {
    training <- which(sample$fold != fold | row_count == 1)
    validation <- utils::head(which(sample$fold == fold), 2 * max_validation_rows)
    stage <- map$recipe$reduction$stages[[1]]
    if (refits_metric) stage <- fit_metric_stage(subset_labeled_sample(sample, training), context)
    values <- apply_linear(stage, view, context)
    codes <- if (refits_metric) {
      move_codes(map, as_matrix_view(values, NULL, TRUE, sample$weights), unit, context)
    } else {
      map$codes
    }
    lapply(list(training = training, validation = validation), function(rows) {
      count <- min(feature_count, stage$dims)
      c(list(rows = rows), find_memberships(values[rows, , drop = FALSE], codes, count, context))
    })
  })
}

# Returns the codes that one batch epoch gives for the rows of `view` with the BMUs `unit`.
move_codes <- function(map, view, unit, context) {
  sums <- sum_rows_by_unit(view, unit, ncol(map$codes), context)
  origin <- matrix(0, count_columns(view), ncol(map$codes))
  smooth_codes(sums, origin, map$grid, "gaussian", max(map$training$radius, 0.3), context)
}

# Tunes the model of the rows `outputs` of `sample$targets`. Returns the fields of a local model,
# with the weight of each candidate (`mixture`) and the `outputs` instead of coefficients.
tune_local_model <- function(outputs, folds, sample, context) {
  targets <- sample$targets[outputs, , drop = FALSE]
  rows <- unlist(lapply(folds, function(fold) fold$validation$rows))
  is_observed <- !is.na(targets[1, rows])
  expected <- targets[, rows[is_observed], drop = FALSE]
  weights <- sample$weights[rows[is_observed]]
  limits <- range(targets, na.rm = TRUE)
  decays <- c(1, 4, 10)
  mixtures <- lapply(decays, function(decay) {
    scores <- lapply(folds, predict_fold, decay, targets, sample$weights, context)
    scores <- do.call(rbind, scores)[rep(is_observed, each = length(outputs)), , drop = FALSE]
    choose_mixture(scores, c(expected), rep(proportions(weights), each = length(outputs)), limits)
  })
  best <- which.min(vapply(mixtures, `[[`, 0, "error"))
  model <- list(outputs = outputs, decay = decays[best], mixture = mixtures[[best]]$weights)
  if (is.null(sample$scaling)) {
    priors <- proportions(drop(targets %*% sample$weights))
    return(c(model, fit_calibration(mixtures[[best]]$scores, expected, weights, priors)))
  }
  scaling <- lapply(sample$scaling, function(x) if (is.matrix(x)) x[, outputs] else x[outputs])
  c(model, list(scaling = scaling, error = sqrt(mixtures[[best]]$error) * scaling$scale))
}

# Returns the predictions for the fold's validation rows, with one column per candidate.
predict_fold <- function(fold, decay, targets, weights, context) {
  rows <- fold$training$rows
  moments <- sum_weighted_moments(
    fold$training, decay, targets[, rows, drop = FALSE], weights[rows], context
  )
  validation <- weight_units(fold$validation, decay)
  solutions <- solve_candidates(moments, validation$centers, list_model_candidates(), context)
  do.call(cbind, lapply(solutions, function(x) c(evaluate_local_models(validation, x, context))))
}

# Greedily averages columns of `scores`, with replacement, to minimize the squared error of the
# average clipped to `limits`. Returns the `weights` of the columns, their `scores` and the `error`.
choose_mixture <- function(scores, expected, weights, limits, step_count = 4) {
  chosen <- integer()
  total <- 0
  for (step in seq_len(step_count)) {
    averages <- pmin(pmax((scores + total) / step, limits[1]), limits[2])
    errors <- drop(crossprod((averages - expected)^2, weights))
    chosen[step] <- which.min(errors)
    total <- total + scores[, chosen[step]]
  }
  list(
    weights = tabulate(chosen, ncol(scores)) / step_count, scores = total / step_count,
    error = min(errors)
  )
}

# Fits compute_class_probabilities() to cross-validated `scores` by maximum likelihood. `expected`
# has the class indicators. They are mixed with one row's worth of `priors`, so that perfect scores
# do not give probabilities of 0. Returns the `calibration`, the `priors` and the `error`.
fit_calibration <- function(scores, expected, weights, priors) {
  features <- get_calibration_features(scores, priors)
  weights <- proportions(weights)
  smoothing <- sum(weights^2) / (1 + sum(weights^2))
  row_weights <- rep(weights, each = length(priors))
  targets <- (1 - smoothing) * expected + smoothing * priors
  get_probabilities <- remember_last_result(function(calibration) {
    compute_class_probabilities(features, calibration, priors)
  })
  calibration <- stats::optim(
    c(2, 2, 0),
    function(x) -sum(row_weights * targets * log(get_probabilities(x) + 1e-300)),
    function(x) drop(crossprod(features, c(get_probabilities(x) - targets) * row_weights)),
    method = "L-BFGS-B", lower = c(0.01, 0, -0.5), upper = c(40, 40, 1),
    control = list(factr = 1e10)
  )$par
  predicted <- max.col(t(get_probabilities(calibration)), "first")
  error <- sum(weights * (1 - expected[cbind(predicted, seq_along(predicted))]))
  list(calibration = calibration, priors = priors, error = error)
}
