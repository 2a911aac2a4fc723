# A local search that follows the epochs of train-medoids.R. Those choose each medoid by its
# neighborhood's mean, in which a few distant rows outweigh the unit's own, and stop in a poor local
# minimum. The search first lowers the quantization error by exchanging medoids for other rows, as
# PAM does, and then restores the order of the map by exchanging the medoids of units.

max_exchange_rows <- 1000
max_exchange_units <- 400

# Returns `codes`, a codebook of medoids without outcome rows, after the search. `map` and
# `training` are as for train_medoids().
exchange_medoids <- function(map, codes, training, context) {
  if (!should_exchange_medoids(map)) {
    return(codes)
  }
  view <- sample_rows(training, max_exchange_rows)
  rows <- get_values(view)
  is_usable <- stats::complete.cases(rows)
  # The current medoids may not be in the sample, so they are its first rows, without any weight.
  weights <- c(numeric(ncol(codes)), (get_weights(view) %||% rep(1, nrow(rows)))[is_usable])
  rows <- rbind(t(codes), rows[is_usable, , drop = FALSE])
  squares <- compute_signed_squares(rows, map$recipe$space, context)
  units <- seq_len(ncol(codes))
  grid_distances <- vapply(units, get_grid_distances, numeric(ncol(codes)), grid = map$grid)
  is_adjacent <- grid_distances == 0
  neighbors <- find_adjacent_units(map$grid, context)
  is_adjacent[stats::na.omit(cbind(c(neighbors), c(col(neighbors))))] <- TRUE

  # Medoids would overfit a small part of the rows that has few rows per unit.
  is_representative <- count_rows(view) >= min(count_total_rows(training) / 2, 10 * ncol(codes))
  medoids <- if (is_representative) swap_medoids(squares, weights, is_adjacent) else units
  affinities <- compute_medoid_affinities(squares, weights, medoids)
  medoids <- medoids[assign_medoids(affinities, grid_distances + !is_adjacent)]
  codes[] <- t(rows[medoids, , drop = FALSE])
  codes
}

# The search ignores the neighborhood function, so it must not override a wide one that the user
# chose. Its time grows with the cube of the unit count.
should_exchange_medoids <- function(map) {
  is_narrow <- is.null(map$training$method$radius) || evaluate_final_neighborhood(map, 1) < 0.25
  is_narrow && count_units(map$grid) %in% 2:max_exchange_units
}

# Returns the matrix of squared distances between the `rows`, which may be negative.
compute_signed_squares <- function(rows, metric, context) {
  signed <- t(rows) * rep(metric$weights, metric$widths)
  products <- multiply_rows(as_matrix_view(rows), signed, context)
  outer(diag(products), diag(products), "+") - 2 * products
}

# Returns for each row of `squares` its two smallest values (`first`, `second`) and their columns
# (`first_unit`, `second_unit`), as the columns of a matrix.
find_two_smallest <- function(squares) {
  rows <- seq_len(nrow(squares))
  first <- cbind(rows, max.col(-squares, "first"))
  second <- cbind(rows, max.col(-replace(squares, first, Inf), "first"))
  cbind(
    first = squares[first], second = squares[second], first_unit = first[, 2],
    second_unit = second[, 2]
  )
}

# Returns each unit's row, once no exchange lowers the weighted sum of the rows' squared distances
# to their nearest medoid. Unit j starts with row j, and may take any row whose BMU `is_adjacent` to
# it or is the unit itself. `squares` is rows by rows.
swap_medoids <- function(squares, weights, is_adjacent) {
  medoids <- seq_len(ncol(is_adjacent))
  nearest <- find_two_smallest(squares[, medoids])
  # Differences within rounding error must not decide between candidates.
  tolerance <- 1e-9 * abs(sum(weights * squares[, 1])) / length(weights)
  for (sweep in seq_len(medoid_epoch_count)) {
    previous <- medoids
    for (unit in seq_along(medoids)) {
      is_near <- is_adjacent[nearest[, "first_unit"], unit]
      candidates <- c(medoids[unit], setdiff(which(is_near), medoids))
      without_unit <- nearest[cbind(seq_along(weights), 1 + (nearest[, "first_unit"] == unit))]
      savings <- without_unit - squares[, candidates, drop = FALSE]
      gains <- colSums(savings * (savings > 0) * weights)
      best <- candidates[which(gains >= max(gains) - tolerance)[1]]
      if (best == medoids[unit]) next
      is_changed <- pmin(squares[, best], squares[, medoids[unit]]) <= nearest[, "second"]
      medoids[unit] <- best
      nearest[is_changed, ] <- find_two_smallest(squares[is_changed, medoids, drop = FALSE])
    }
    if (identical(medoids, previous)) break
  }
  medoids
}

# Returns a symmetric matrix of how close each two medoids should be on the grid. The weight of the
# rows that have them as their two nearest gives the local order, and the rank of their distance
# the global order.
compute_medoid_affinities <- function(squares, weights, medoids) {
  count <- length(medoids)
  pairs <- find_two_smallest(squares[, medoids])[, c("first_unit", "second_unit")]
  links <- matrix(sum_by(weights, pairs[, 1] + count * (pairs[, 2] - 1), count^2), count)
  ranks <- matrix(rank(-signif(squares[medoids, medoids], 6)), count)
  diag(ranks) <- 0
  affinities <- proportions(links) + 5 * proportions(ranks)
  affinities + t(affinities)
}

# Returns each unit's medoid, once no exchange between two units lowers sum(affinities * costs).
# `costs` is a symmetric matrix of units by units. The diagonals of both are 0.
assign_medoids <- function(affinities, costs) {
  medoids <- seq_len(nrow(costs))
  # Element [i, j] is the cost of the medoid of unit i if it alone moved to unit j.
  moves <- affinities %*% costs
  repeat {
    previous <- medoids
    for (a in seq_along(medoids)) {
      gains <- moves[a, a] + diag(moves) - moves[a, ] - moves[, a] -
        2 * affinities[medoids[a], medoids] * costs[a, ]
      if (max(gains) < 1e-9) next
      b <- which(gains > max(gains) - 1e-10)[1]
      change <- affinities[medoids, medoids[b]] - affinities[medoids, medoids[a]]
      moves <- moves + tcrossprod(change, costs[a, ] - costs[b, ])
      moves[c(a, b), ] <- moves[c(b, a), ]
      medoids[c(a, b)] <- medoids[c(b, a)]
    }
    if (identical(medoids, previous)) {
      return(medoids)
    }
  }
}
