# The last epochs of a relational map whose dissimilarities are far from Euclidean. A mean code is
# then at a negative squared distance from rows that do not resemble it, so each code is replaced by
# a medoid: the training row with the lowest neighborhood-weighted sum of squared dissimilarities.

medoid_epoch_count <- 10
max_medoid_candidates <- 5000

is_medoid_space <- function(preprocessor) {
  isTRUE(get_relational_space(preprocessor)$needs_medoids)
}

# Returns `codes` with medoids in the searched columns, or NULL if the map keeps its mean codes.
#
#   map       needs `grid`, `recipe` and `training`. With `previous`, its `codes` are candidates too
#   codes     the trained codebook, including any outcome rows
#   training  the view that was trained on
#   previous  the unit sums of previously trained rows, or NULL
train_medoids <- function(map, codes, training, context, previous = NULL) {
  metric <- map$recipe$space
  if (!is_medoid_space(map$recipe) || is_untrained(map$training$plan)) {
    return(NULL)
  }
  searched <- seq_len(sum(metric$widths))
  rows <- get_values(sample_rows(training, max_medoid_candidates))[, searched, drop = FALSE]
  candidates <- rbind(if (!is.null(previous)) t(map$codes), stats::na.omit(rows))
  candidates <- unique(candidates)
  if (nrow(candidates) < ncol(codes)) {
    return(NULL)
  }
  neighborhood <- get_final_neighborhood(map)
  for (epoch in seq_len(medoid_epoch_count)) {
    sums <- add_sums(sum_rows_by_bmu(training, NULL, codes, context), previous)
    means <- smooth_codes(sums, codes, map$grid, neighborhood$kernel, neighborhood$radius, context)
    unit_order <- order(-sums[nrow(codes) + 1, ])
    medoids <- choose_medoids(candidates, take_rows(means, searched), unit_order, metric, context)
    means[searched, ] <- t(candidates[medoids, , drop = FALSE])
    if (identical(means, codes)) break
    codes <- means
  }
  # Previous rows and outcome codes belong to their units.
  is_movable <- is.null(previous) && nrow(codes) == length(searched)
  if (is_movable) exchange_medoids(map, codes, training, context) else codes
}

# Returns for each column of `means` the index of the nearest row of `candidates` that no earlier
# unit in `unit_order` has chosen. Negative squared distances must keep their order, so this does
# not use compute_distances().
choose_medoids <- function(candidates, means, unit_order, metric, context) {
  signs <- rep(metric$weights, metric$widths)
  view <- as_matrix_view(candidates)
  squared_norms <- colSums(t(candidates)^2 * signs)
  medoids <- integer(ncol(means))
  for (units in split_row_chunks(unit_order, nrow(candidates))) {
    products <- multiply_rows(view, means[, units, drop = FALSE] * signs, context)
    for (i in seq_along(units)) {
      medoids[units[i]] <- which.min(squared_norms - 2 * products[, i])
      squared_norms[medoids[units[i]]] <- Inf
    }
  }
  medoids
}
