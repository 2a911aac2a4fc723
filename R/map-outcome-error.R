# The leave-one-out error of a map's predictions, which summary() reports.

# Returns the weighted misclassification rate or RMSE of some training rows, each predicted without
# its own influence on the codes and the labels. `y` and `weights` have one value per row, and
# `left_out` is from find_left_out_units(). Returns NULL if no row has a single outcome.
estimate_outcome_error <- function(map, y, weights, left_out, context) {
  if (!has_unit_estimates(map, y)) {
    return(NULL)
  }
  bmu <- left_out$units[, 1]
  unit <- correct_distances(map, left_out, context)$unit
  # Tuning or training without epochs can leave `left_out$weights` at 0.
  removed <- pmax(left_out$weights, weights)
  sums <- map$labels$sums
  total_row <- nrow(sums)
  # Without the row, its BMU may have no labeled row.
  is_emptied <- unit == bmu & sums[total_row, bmu] <= removed * (1 + 1e-9)
  unit <- ifelse(is_emptied & !is.na(left_out$units[, 2]), left_out$units[, 2], unit)
  rows <- which(!is.na(y) & !is.na(unit))
  rows <- rows[sample_evenly(length(rows), max(100, 1e6 %/% total_row))]
  if (length(rows) == 0) {
    return(NULL)
  }
  y <- y[rows]
  unit <- unit[rows]
  own <- rbind(if (is.factor(y)) outer(seq_len(nlevels(y)), as.integer(y), "==") else y, 1)
  own <- own * rep(removed[rows], each = total_row)
  mean_row_weight <- sum(sums[total_row, ]) / sum(map$hits)
  predicted <- estimate_without_rows(map, own, bmu[rows], unit, mean_row_weight, context)
  compute_outcome_error(new_labels(NULL, predicted, levels(y))$label, y, weights[rows])
}

# Whether the map predicts the single outcome `y` from its unit labels.
has_unit_estimates <- function(map, y) {
  !is.matrix(y) && is.null(map$local_models) && !all(is.na(y))
}

# The misclassification rate or the RMSE, over the rows that have both values.
compute_outcome_error <- function(predicted, y, weights = NULL) {
  errors <- if (is.factor(y)) as.character(predicted) != as.character(y) else predicted - y
  fractions <- proportions((weights %||% rep(1, length(y)))[!is.na(errors)])
  errors <- errors[!is.na(errors)]
  if (length(errors) == 0) {
    return(NA_real_)
  }
  if (is.factor(y)) sum(fractions * errors) else compute_norm(errors * sqrt(fractions))
}

# With `supervise`, a row's outcome also decides which codes it moves, and no closed form removes
# that. Returns the error of retraining without each fifth of the rows, or NULL for other maps and
# for over 5,000 rows, where a single row has little influence.
cross_validate_outcome <- function(map, data, bmus, context) {
  training <- data$training
  rows <- training$index %||% seq_len(count_rows(training))
  is_eligible <- !is.null(map$outcome_codes) && map$calibration$moved_codes &&
    count_total_rows(training) <= 5000 && has_unit_estimates(map, data$y)
  if (!is_eligible) {
    return(NULL)
  }
  keys <- get_row_keys(bmus, rows)
  folds <- match(keys, unique(keys)) %% block_count
  if (length(unique(folds[!is.na(data$y[rows]) & !is.na(keys)])) < block_count) {
    return(NULL)
  }
  codes <- rbind(map$codes, map$outcome_codes)
  predicted <- data$y[rows]
  for (fold in split(seq_along(rows), folds)) {
    retrained <- retrain_codes(map, codes, select_rows(training, seq_along(rows)[-fold]), context)
    map$codes[] <- retrained[seq_len(nrow(map$codes)), ]
    unit <- find_bmus(data$view, map$codes, context)$unit
    training_unit <- replace(unit, rows[fold], NA)
    sums <- compute_outcome_sums(get_labeled_rows(data, training_unit), map$grid)
    predicted[fold] <- label_units(map, data, training_unit, sums, context)$label[unit[rows[fold]]]
  }
  compute_outcome_error(predicted, data$y[rows], get_weights(training))
}

# Returns the estimate of each `unit`, as label_units() computes it, after subtracting the matching
# column of `own` from the outcome sums of `bmu`.
estimate_without_rows <- function(map, own, bmu, unit, mean_row_weight, context) {
  sums <- map$labels$sums
  total_row <- nrow(sums)
  scale_columns <- function(x, factors) x * rep(factors, each = nrow(x))
  get_means <- function(x) {
    scale_columns(x[-total_row, , drop = FALSE], 1 / pmax(x[total_row, ], .Machine$double.xmin))
  }
  kernel_index <- match("gaussian", neighborhood_names)
  proximity <- evaluate_neighborhood(get_grid_distances(map$grid, bmu, unit), kernel_index, 0.8)
  surrounding <- sum_surrounding_outcomes(sums, map$grid, mean_row_weight, context)
  own_surrounding <- scale_columns(own, proximity * (unit != bmu))
  prior <- get_means(surrounding[, unit, drop = FALSE] - own_surrounding)
  remaining <- sums[, unit, drop = FALSE] - scale_columns(own, unit == bmu)
  shrinkage <- mean_row_weight * if (total_row > 2) 0.5 else 2
  get_means(remaining + shrinkage * rbind(prior, 1))
}

# Combines the errors of the `previous` and the `current` rows. Either can be NULL.
pool_errors <- function(map, previous, current, earlier_share) {
  if (is.null(previous) || is.null(current)) {
    return(previous %||% current)
  }
  shares <- c(earlier_share, 1 - earlier_share)
  errors <- c(previous, current)
  if (is.factor(map$labels$label)) sum(shares * errors) else compute_norm(sqrt(shares) * errors)
}
