# Per-unit estimates of the outcome. Each field of `map$labels` has one column or element per unit:
#
#   sums       the weight of each class, or the weighted sum of a numeric outcome; the last row is
#              the total weight
#   estimates  the probability of each class, or the estimated value
#   label      the most probable class, or the estimated value
#
# With several outcomes, `sums` has a row of weights for each, and `label` is units by outcomes.

# The prediction types that the map's outcome supports, default first. NULL without an outcome.
get_outcome_types <- function(map) {
  if (!is.null(map$labels)) if (is.factor(map$labels$label)) c("class", "prob") else "value"
}

# A matrix of class probabilities, with one row per element of `unit`.
get_unit_probabilities <- function(map, unit) {
  probabilities <- t(map$labels$estimates[, unit, drop = FALSE])
  colnames(probabilities) <- levels(map$labels$label)
  probabilities
}

# Builds `map$labels` by shrinking each unit's mean outcome toward its neighborhood mean. `unit` is
# the BMU of each row of `data`. `sums` comes from compute_outcome_sums(), and may also include rows
# that are not in `data`. Returns NULL without an outcome.
label_units <- function(map, data, unit, sums, context) {
  if (is.null(data$y)) {
    return(NULL)
  }
  if (is.matrix(data$y)) {
    return(label_units_by_outcome(map, data, unit, sums, context))
  }
  weights <- sums[nrow(sums), ]
  if (all(weights == 0)) {
    abort("No row has both a BMU and a non-missing `y`, so the units cannot be labeled.")
  }
  outcome_sums <- sums[-nrow(sums), , drop = FALSE]
  mean_row_weight <- sum(weights) / sum(map$hits)
  prior <- compute_neighborhood_means(sums, map$grid, mean_row_weight, context)
  shrinkage <- if (is.factor(data$y)) {
    min(mean_row_weight, weights[weights > 0]) / 2
  } else {
    candidates <- mean_row_weight * c(0, 2^(-2:5))
    choose_shrinkage(sample_labeled_rows(data, unit), sums, prior, candidates)
  }
  estimates <- (outcome_sums + shrinkage * prior) / rep(weights + shrinkage, each = nrow(prior))
  estimates[, weights == 0] <- prior[, weights == 0]
  new_labels(sums, interpolate_estimates(estimates, weights > 0, map, context), levels(data$y))
}

# As label_units(), for each of several outcomes independently.
label_units_by_outcome <- function(map, data, unit, sums, context) {
  y <- data$y
  estimates <- do.call(rbind, Map(function(column, outcome_sums) {
    data$y <- y[, column]
    label_units(map, data, unit, outcome_sums, context)$estimates
  }, seq_len(ncol(y)), split_outcome_sums(sums)))
  new_labels(sums, estimates, NULL, colnames(y))
}

# Returns a list with the two rows, sum and weight, of each numeric outcome in `sums`.
split_outcome_sums <- function(sums) {
  count <- nrow(sums) / 2
  lapply(seq_len(count), function(column) sums[column + c(0, count), , drop = FALSE])
}

# `levels` is NULL for numeric outcomes. Only several outcomes need their `names`.
new_labels <- function(sums, estimates, levels, names = NULL) {
  label <- as_outcome_values(estimates, list(name = names, levels = levels))
  list(sums = sums, estimates = estimates, label = label)
}

# Returns the `y`, `unit` and `weight` of the rows in `indices` that have an outcome, a BMU and a
# positive weight.
get_labeled_rows <- function(data, unit, indices = seq_along(unit)) {
  weight <- data$training$weights[indices] %||% rep(1, length(indices))
  rows <- list(y = take_rows(data$y, indices), unit = unit[indices], weight = weight)
  lapply(rows, take_rows, which(has_outcome_value(rows$y) & rows$unit & weight))
}

# The labeled rows of the fitting sample, which is also in memory for partitioned data. If that has
# fewer than 2,000, all labeled rows.
sample_labeled_rows <- function(data, unit) {
  rows <- get_labeled_rows(data, unit, sample_for_fitting(data$training)$index)
  if (length(rows$y) >= 2000) rows else get_labeled_rows(data, unit)
}

# Computes `map$labels$sums` from the result of get_labeled_rows().
compute_outcome_sums <- function(rows, grid) {
  if (is.matrix(rows$y)) {
    view <- as_matrix_view(rows$y, weights = as.double(rows$weight))
    return(sum_rows_by_unit(view, rows$unit, count_units(grid), new_context(1)))
  }
  level_count <- max(nlevels(rows$y), 1L)
  unit_count <- count_units(grid)
  check_map_size(unit_count, 1, level_count)
  sums <- matrix(0, level_count, unit_count)
  if (is.factor(rows$y)) {
    sums[] <- sum_by(rows$weight, (rows$unit - 1L) * level_count + as.integer(rows$y), length(sums))
    return(rbind(sums, colSums(sums)))
  }
  sums[] <- sum_by(rows$weight * rows$y, rows$unit, length(sums))
  rbind(sums, sum_by(rows$weight, rows$unit, length(sums)))
}

# For each unit, the mean outcome of the other units, weighted by a Gaussian of the grid distance.
# The overall mean is added with the weight of 0.1 rows, so that every unit has a mean and every
# class a positive probability.
compute_neighborhood_means <- function(sums, grid, mean_row_weight, context) {
  totals <- sum_surrounding_outcomes(sums, grid, mean_row_weight, context)
  totals[-nrow(sums), , drop = FALSE] / rep(totals[nrow(sums), ], each = nrow(sums) - 1)
}

sum_surrounding_outcomes <- function(sums, grid, mean_row_weight, context) {
  overall <- rowSums(sums) / sum(sums[nrow(sums), ])
  smooth_totals(sums, grid, "gaussian", 0.8, context) - sums + overall * mean_row_weight / 10
}

# Returns the one of `candidates` that, as the weight of each unit's `prior` mean, minimizes the
# leave-one-out squared error of a numeric outcome over the labeled `rows`.
choose_shrinkage <- function(rows, sums, prior, candidates) {
  # A row that is alone in its unit has no leave-one-out mean.
  eligible <- which(sums[2, rows$unit] > rows$weight * (1 + 1e-9))
  rows <- lapply(rows, `[`, eligible[sample_evenly(length(eligible), 10000)])
  other_sums <- sums[1, rows$unit] - rows$weight * rows$y
  other_weights <- sums[2, rows$unit] - rows$weight
  errors <- vapply(candidates, function(shrinkage) {
    predicted <- (other_sums + shrinkage * prior[rows$unit]) / (other_weights + shrinkage)
    compute_norm(c(0, (predicted - rows$y) * sqrt(rows$weight)))
  }, 0)
  candidates[which.min(errors)]
}

# Replaces the `estimates` of each unlabeled unit by the inverse-square-distance weighted mean of
# the two labeled units with the nearest codes. Empty units often lie on a class boundary, where
# their codes determine the class better than their grid positions do.
interpolate_estimates <- function(estimates, is_labeled, map, context) {
  if (all(is_labeled) || sum(is_labeled) < 2) {
    return(estimates)
  }
  queries <- as_codebook_view(map$codes[, !is_labeled, drop = FALSE], map$recipe$space)
  codes <- map$codes[, is_labeled, drop = FALSE]
  bmus <- find_bmus(queries, codes, context, k = 2L)
  distances <- compute_distances_to_units(queries, codes, rbind(bmus$unit, bmus$second), context)
  ratio <- ifelse(distances[2, ] > 0, distances[1, ] / distances[2, ], 1)^2
  second_weight <- rep(ratio / (1 + ratio), each = nrow(estimates))
  labeled <- estimates[, is_labeled, drop = FALSE]
  nearest <- labeled[, bmus$unit]
  interpolated <- nearest + second_weight * (labeled[, bmus$second] - nearest)
  # Under an angular metric, a code with zero norm has no nearest unit.
  estimates[, !is_labeled] <- ifelse(is.na(interpolated), estimates[, !is_labeled], interpolated)
  estimates
}

# A factor of each unit's first label from an imported file, or NULL. Unlabeled units stay NA and
# are not interpolated, because a file may label only some units, such as those of machine faults.
get_label_classes <- function(map) {
  if (!is.null(map$unit_labels)) {
    as_token_factor(vapply(map$unit_labels, function(tokens) c(tokens, NA_character_)[1], ""))
  }
}
