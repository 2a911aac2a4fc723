# Leave-one-out results for training rows. A code is a weighted mean of the rows, so a row's
# influence on it can be removed without training again.

# A value that recurs in more than this fraction of the rows, and more than 20 times, is a discrete
# state of the data rather than one repeated observation. Only that much weight is left out.
max_left_out_fraction <- 0.05

# A code with less of its weight from other rows would not exist without the row.
min_remaining_fraction <- 0.01

# The weight of a row in the code of its second unit, per unit of `training$attraction`. It is tuned
# to the false positive rates of bench/analysis.R.
mean_attraction_weight <- 0.25

limit_left_out_weights <- function(weights, map) {
  pmin(weights, sum(get_unit_weights(map)) * max(max_left_out_fraction, 20 / sum(map$hits)))
}

# A key for each of the `rows` in `bmus`. Equal rows have equal keys; other rows almost never do.
get_row_keys <- function(bmus, rows) {
  distance <- bmus$distance[rows]
  unit <- bmus$unit[rows]
  distance * (1 + unit * 2^-30) - unit * (distance == 0)
}

# Finds the copies of the `rows` of `bmus` among the `reference` rows. Both are lists of `unit` and
# `distance`. `weights` are those of `reference`, or NULL. Returns for each of `rows` the index of
# its `first` copy in `rows`, and the total `weights` of its copies in `reference`.
group_copies <- function(bmus, rows, reference, weights, context = serial_context) {
  keys <- get_row_keys(bmus, rows)
  candidates <- find_possible_matches(reference$distance, bmus$distance[rows], context)
  groups <- match(get_row_keys(reference, candidates), keys, incomparables = NA)
  copies <- which(!is.na(groups))
  totals <- if (is.null(weights)) {
    tabulate(groups, length(keys))
  } else {
    sum_by(weights[candidates[copies]], groups[copies], length(keys))
  }
  first <- match(keys, keys)
  list(first = first, weights = totals[first])
}

# Gives the rows of `bmus` the distance of a `reference` row that has the same unit and differs only
# by rounding, as a sparse copy of a dense row does, or a row that was read from a text file.
snap_distances <- function(bmus, reference) {
  keys <- get_row_keys(bmus, TRUE)
  reference_keys <- get_row_keys(reference, seq_along(reference$unit))
  order <- order(reference_keys, na.last = NA)
  nearest <- c(NA, order)[findInterval(keys * (1 + 1e-11), reference_keys[order]) + 1]
  is_close <- reference_keys[nearest] >= keys * (1 - 1e-11)
  rows <- which(is_close & reference$unit[nearest] == bmus$unit)
  bmus$distance[rows] <- reference$distance[nearest[rows]]
  bmus
}

# For each row of `view`, returns its BMU and the unit that replaces it if the row is left out: the
# matrices `units` and `distances`, with two columns each, and the rows' `weights`. The second unit
# is the second nearest, unless the row determines most of either code.
find_left_out_units <- function(map, view, weights, context) {
  measure_units <- function(view, units) {
    distances <- t(compute_distances_to_units(view, map$codes, t(units), context))
    list(units = units, distances = distances)
  }
  bmus <- find_bmus(view, map$codes, context, k = 2L)
  result <- measure_units(view, cbind(bmus$unit, bmus$second, deparse.level = 0))
  result$weights <- weights
  remaining <- compute_remaining_fractions(map, result, context)
  rows <- which(pmin(remaining[, 1], remaining[, 2]) < 0.5)
  occupied <- which(map$hits > 0)
  if (length(rows) == 0 || length(occupied) < 2) {
    return(result)
  }
  view <- select_rows(view, rows)
  nearest <- find_bmus(view, map$codes, context, k = min(24L, ncol(map$codes)))$neighbors
  other <- occupied[find_bmus(view, map$codes[, occupied, drop = FALSE], context, k = 2L)$second]
  candidates <- measure_units(view, matrix(c(unlist(nearest), other), length(rows)))
  candidates$weights <- weights[rows]
  remaining <- compute_remaining_fractions(map, candidates, context)
  scores <- (candidates$distances / remaining^1.25)[, -1, drop = FALSE]
  scores[remaining[, -1] <= min_remaining_fraction] <- NA
  best <- cbind(seq_along(rows), 1L + max.col(-replace(scores, is.na(scores), max_double), "first"))
  result$units[rows, 2] <- candidates$units[best]
  result$distances[rows, 2] <- candidates$distances[best]
  result
}

# Returns, in the shape of `rows$units`, the fraction of each code's weight that remains if the row
# is left out. The first column of `rows$units` is the BMU.
compute_remaining_fractions <- function(map, rows, context) {
  if (has_medoids(map)) {
    # A medoid is one row, and does not move if another is left out.
    tolerance <- 1e-6 * (get_relational_space(map$recipe)$unit %||% 0)
    return(1 - (!is.na(rows$distances) & rows$distances <= tolerance & rows$weights > 0))
  }
  neighborhood <- get_final_neighborhood(map)
  code_weights <- smooth_totals(
    t(get_unit_weights(map)), map$grid, neighborhood$kernel, neighborhood$radius, context
  )
  bmu <- rep_len(rows$units[, 1], length(rows$units))
  units <- ifelse(is.na(c(rows$units)), bmu, c(rows$units))
  grid_distances <- get_grid_distances(map$grid, bmu, units)
  row_weights <- rows$weights * evaluate_final_neighborhood(map, grid_distances)
  # In the default schedule a row also attracts a second unit; see train-refine.R.
  is_second <- c(col(rows$units)) == 2
  attraction <- mean_attraction_weight * sum(map$training$attraction) * rows$weights * is_second
  total_weights <- pmax(code_weights[units] + attraction, .Machine$double.xmin)
  array(1 - (row_weights + attraction) / total_weights, dim(rows$units))
}

# Returns the leave-one-out BMU (`unit`) and `distance` of `rows` from find_left_out_units().
# Removing a row that contributes the fraction s of a code's weight moves the code 1 / (1 - s) times
# as far from that row.
correct_distances <- function(map, rows, context) {
  remaining <- compute_remaining_fractions(map, rows, context)
  exponent <- if (is_quadratic_metric(map$recipe$space)) 2 else 1
  exponent <- exponent * estimate_indirect_influence(map, map$calibration %||% rows)
  corrected <- ifelse(remaining > min_remaining_fraction, rows$distances / remaining^exponent, NA)
  distance <- pmin(corrected[, 1], corrected[, 2], na.rm = TRUE)
  keeps_bmu <- !is.na(corrected[, 1]) & distance == corrected[, 1]
  list(
    unit = ifelse(keeps_bmu, rows$units[, 1], rows$units[, 2]),
    distance = ifelse(is.na(distance), rows$distances[, 2], distance)
  )
}

# Returns a factor from 1 to 1.55 for the exponent of the leave-one-out correction. A row also
# attracts similar rows to its unit, and those keep the code near it. This has no closed form. In
# simulations it adds about 50%, and nothing in high dimensions, where distances concentrate.
# bench/analysis.R measures the resulting false positive rates on a range of distributions.
estimate_indirect_influence <- function(map, calibration) {
  distances <- calibration$distances[, 1]
  variation_coefficient <- stats::sd(distances / mean(distances))
  influence <- min(0.55, max(0, 3.5 * (variation_coefficient - 0.05), na.rm = TRUE))
  if (is.null(calibration$frequencies)) {
    return(1 + influence)
  }
  # A row that is alone in its unit attracts no others.
  rows_per_unit <- mean(get_unit_weights(map)) / mean(calibration$weights)
  1 + influence * min(1, max(0, rows_per_unit - 0.3) / 1.5, na.rm = TRUE)
}

# Returns `bmus` of the prepared `rows`, with the leave-one-out `unit` and `distance` for those that
# the map was trained on. Their indices are in `training_rows`.
leave_out_training_rows <- function(map, rows, bmus, context) {
  if (!isTRUE(map$calibration$moved_codes)) {
    return(bmus)
  }
  weights <- get_training_weights(map, rows$view, bmus, context)
  indices <- which(weights > 0 & !is.na(bmus$unit))
  # In a unit with many rows, the correction is under 1% and not worth another search.
  is_influential <- weights[indices] > 0.005 * get_unit_weights(map)[bmus$unit[indices]]
  for (block in split_into_blocks(indices[is_influential], 1e5)) {
    view <- select_rows(rows$view, block)
    left_out <- find_left_out_units(map, view, limit_left_out_weights(weights[block], map), context)
    corrected <- correct_distances(map, left_out, context)
    is_usable <- !is.na(corrected$distance)
    bmus$unit[block[is_usable]] <- corrected$unit[is_usable]
    bmus$distance[block[is_usable]] <- corrected$distance[is_usable]
  }
  c(bmus, list(training_rows = indices))
}

# The total training weight of the copies of each row of `view`; 0 for a new row. A map without
# per-row results recognizes its calibration rows, and the rows that are alone in their unit.
get_training_weights <- function(map, view, bmus, context) {
  if (length(bmus$unit) == 0) {
    return(numeric())
  }
  calibration <- map$calibration
  reference <- map$rows %||% list(
    unit = calibration$units[, 1], distance = calibration$distances[, 1],
    weights = calibration$weights
  )
  snapped <- snap_distances(bmus, reference)
  weights <- group_copies(snapped, TRUE, reference, reference$weights)$weights
  single <- which(map$hits[bmus$unit] == 1 & weights == 0)
  if (length(single) > 0) {
    unit_means <- get_unit_means(map$sums, count_trained_columns(map))
    means <- unit_means$means[seq_len(nrow(map$codes)), , drop = FALSE]
    offsets <- compute_distances_to_units(
      select_rows(view, single), replace(means, is.na(means), 0), t(bmus$unit[single]), context
    )
    single <- single[which(offsets <= 1e-9 * max(calibration$distances, 0, na.rm = TRUE))]
    weights[single] <- unit_means$weights[bmus$unit[single]]
  }
  weights
}
