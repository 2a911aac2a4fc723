# Splits the difference between a row's distances to two units into one term per column.

# `units` is a matrix with two units for each row of `view`. Returns their `distances` in the same
# shape, the `margin` (the second distance minus the first), and its `contributions` as a matrix of
# rows by columns.
split_margins <- function(view, codes, units, context) {
  distances <- compute_distances_to_units(view, codes, units, context)
  contributions <- matrix(NA_real_, count_rows(view), count_columns(view))
  for (rows in split_row_chunks(which(!is.na(colSums(distances))), count_columns(view))) {
    contributions[rows, ] <- split_layer_margins(
      select_rows(view, rows), codes, units[, rows, drop = FALSE], context
    )
  }
  list(
    distances = distances, margin = distances[2, ] - distances[1, ], contributions = contributions
  )
}

# Returns the contributions for rows that all have a distance.
#
# With several layers, the squared distance is a weighted sum of the layers' squared distances. By
# b^2 - a^2 = (b - a) (b + a), a layer's margin thus counts with the factor weight^2 (b + a).
split_layer_margins <- function(view, codes, units, context) {
  metric <- view$metric
  distance_names <- get_distance_names(metric)
  layer <- rep(seq_along(metric$widths), metric$widths)
  layers <- lapply(seq_along(distance_names), function(i) {
    columns <- which(layer == i)
    layer_view <- select_columns(view, columns)
    if (length(distance_names) > 1) {
      layer_metric <- new_metric(distance_names[i], length(columns), 1, metric$shares[columns])
      layer_view <- set_metric(layer_view, layer_metric)
    }
    layer_codes <- codes[columns, , drop = FALSE]
    distances <- compute_distances_to_units(layer_view, layer_codes, units, context)
    values <- get_values(layer_view)
    list(
      terms = compute_margin_terms(values, layer_codes, units, distances, distance_names[i]),
      distances = distances,
      is_usable = !is.na(find_bmus(layer_view, layer_codes[, 1, drop = FALSE], context)$unit)
    )
  })
  if (length(layers) == 1) {
    return(layers[[1]]$terms)
  }
  is_usable <- do.call(cbind, lapply(layers, `[[`, "is_usable"))
  total <- colSums(compute_distances_to_units(view, codes, units, context))
  factor <- length(layers) / rowSums(is_usable) / replace(total, total == 0, 1)
  do.call(cbind, lapply(seq_along(layers), function(i) {
    weight <- metric$weights[i] * abs(metric$weights[i])
    terms <- layers[[i]]$terms * (weight * colSums(layers[[i]]$distances) * factor)
    terms[!is_usable[, i], ] <- 0
    terms
  }))
}

# Returns the contributions in one layer, which has the scaled `values` (rows by columns).
compute_margin_terms <- function(values, codes, units, distances, distance_name) {
  shares <- lapply(1:2, function(i) {
    compute_distance_shares(values, t(codes[, units[i, ], drop = FALSE]), distance_name)
  })
  if (distance_name != "euclidean") {
    return(shares[[2]] * distances[2, ] - shares[[1]] * distances[1, ])
  }
  total <- colSums(distances)
  factors <- distances * (distances / rep(replace(total, total == 0, 1), each = 2))
  shares[[2]] * factors[2, ] - shares[[1]] * factors[1, ]
}

# Returns each column's fraction of the distance (for Euclidean distance, of its square) between the
# rows of the matrices `values` and `codes`. It is NA if the distance is not a sum over columns.
compute_distance_shares <- function(values, codes, distance_name) {
  codes[is.na(values)] <- NA
  if (distance_name %in% c("cosine", "correlation")) {
    # One minus the cosine is half the squared distance between the unit vectors.
    as_unit_vectors <- function(x) {
      if (distance_name == "correlation") x <- x - rowMeans(x, na.rm = TRUE)
      x <- normalize_rows(divide_by_row_maxima(x))
      replace(x, is.na(x), 0)
    }
    values <- as_unit_vectors(values)
    codes <- as_unit_vectors(codes)
  }
  deviations <- abs(divide_by_row_maxima(values - codes))
  terms <- switch(distance_name,
    euclidean = ,
    cosine = ,
    correlation = ,
    tanimoto = deviations^2,
    manhattan = deviations,
    chebyshev = deviations == 1,
    NA * deviations
  )
  terms / pmax(rowSums(terms), 1)
}

# Scales each row to a largest magnitude of 1, so that squares cannot overflow. NA becomes 0.
divide_by_row_maxima <- function(x) {
  x[is.na(x)] <- 0
  maxima <- abs(x[cbind(seq_len(nrow(x)), max.col(abs(x), "first"))])
  x / replace(maxima, maxima == 0, 1)
}

# Reductions ---------------------------------------------------------------------------------------

# Whether the map has a reduction under which the difference of two squared distances is linear in
# the scaled columns.
has_linear_margins <- function(preprocessor) {
  is_dense_linear <- function(stage) is.null(stage$landmarks) && is.null(stage$targets)
  stages <- preprocessor$reduction$stages
  length(stages) > 0 && all(vapply(stages, is_dense_linear, NA)) && is_euclidean(preprocessor$space)
}

# Returns contributions for the active columns of the `prepared` rows, before the reduction. `parts`
# is split_margins() of these `units`.
#
# A column contributes the margin's gradient times the row's offset from the midpoint of the two
# codes. The unreduced codes are averages whose midpoint is not exactly on the border, and missing
# values were imputed. The observed columns share that remainder by how well they separate the
# codes.
trace_margins <- function(map, prepared, units, parts) {
  projection <- Reduce(`%*%`, rev(lapply(map$recipe$reduction$stages, `[[`, "weights")))
  unreduced <- get_unreduced_data(map, prepared)
  take_codes <- function(codes, i) t(codes[, units[i, ], drop = FALSE])
  total <- colSums(parts$distances)
  gradient <- (take_codes(map$codes, 1) - take_codes(map$codes, 2)) %*% projection *
    (2 / replace(total, which(total == 0), 1))
  own <- take_codes(unreduced$codes, 1)
  other <- take_codes(unreduced$codes, 2)
  terms <- gradient * (get_values(unreduced$view) - (own + other) / 2)
  separation <- abs(gradient * (own - other)) + .Machine$double.xmin
  separation[is.na(terms)] <- 0
  terms[is.na(terms)] <- 0
  terms + (parts$margin - rowSums(terms)) * proportions(separation, 1)
}
