# Predictions of the outcome. A row with few observed values fits many units about equally well, so
# its prediction is an average over them.

# Returns the predictions of `type` "class", "prob" or "value". `rows` are prepared rows, or NULL
# for the training rows, and `bmus` has their `unit` and `observed` fraction.
predict_outcome <- function(map, rows, bmus, type, context) {
  if (!is.null(map$local_models)) {
    return(predict_from_local_models(map, rows, bmus$unit, type, context))
  }
  values <- if (type == "prob") {
    get_unit_probabilities(map, bmus$unit)
  } else {
    take_rows(map$labels$label %||% get_label_classes(map), bmus$unit)
  }
  indices <- find_underdetermined_rows(map, rows, bmus)
  if (length(indices) == 0) {
    return(values)
  }
  estimates <- average_estimates(map, rows, indices, bmus$observed[indices], context)
  if (is.matrix(values)) {
    values[indices, ] <- t(estimates)
  } else {
    values[indices] <- new_labels(NULL, estimates, levels(values))$label
  }
  values
}

# The indices of the rows that have a BMU but at most half of their values. Version 1 maps, and maps
# that do not store these rows, predict from the BMU alone.
find_underdetermined_rows <- function(map, rows, bmus) {
  is_supported <- !is.null(map$labels) && !is.null(map$calibration$frequencies)
  if (!is_supported || min(bmus$observed, 1) > 0.5) {
    return(integer())
  }
  if (is.null(rows) && !(stores_all_rows(map) && is.null(map$recipe$reduction))) {
    return(integer())
  }
  which(bmus$observed <= 0.5 & !is.na(bmus$unit))
}

# Returns the posterior mean of `map$labels$estimates`, with one column per element of `indices`.
# Each unit is a spherical Gaussian around its code, and its prior is its training weight.
average_estimates <- function(map, rows, indices, observed, context) {
  data <- if (is.null(rows)) {
    list(codes = map$codes, view = get_training_view(map, "the outcome"))
  } else {
    get_unreduced_data(map, rows)
  }
  radius <- estimate_unit_radius(map, data$codes, context)
  power <- if (is_quadratic_metric(data$view$metric %||% map$recipe$space)) 1 else 2
  observed_counts <- observed * sum(data$view$metric$shares %||% rep(1, nrow(data$codes)))
  weights <- get_unit_weights(map)
  priors <- weights / mean(weights) + 0.01
  do.call(cbind, lapply(split_row_chunks(seq_along(indices), length(priors)), function(chunk) {
    distances <- compute_distances(select_rows(data$view, indices[chunk]), data$codes, context)
    distances[is.na(distances)] <- max_double
    nearest <- distances[cbind(seq_along(chunk), max.col(-distances, "first"))]
    # A row that is far from every code gets a wider Gaussian, so that no unit takes all the weight.
    bandwidths <- pmax(radius, nearest, .Machine$double.xmin)
    excess <- (distances / bandwidths)^power - (nearest / bandwidths)^power
    posteriors <- exp(-excess * observed_counts[chunk] / 2) * rep(priors, each = length(chunk))
    tcrossprod(map$labels$estimates, posteriors / rowSums(posteriors))
  }))
}

# The typical distance from a new, complete row to its code in `codes`. With a reduction, `codes`
# are not in the searched space, so it is estimated from their spread.
estimate_unit_radius <- function(map, codes, context) {
  if (is.null(map$recipe$reduction)) {
    return(max(stats::median(estimate_null_distances(map, context)), 0, na.rm = TRUE))
  }
  compute_norm(c(codes - rowMeans(codes))) / sqrt(ncol(codes)) / 2
}

count_mostly_missing_rows <- function(observed) {
  if (min(observed, 1) >= 0.25) 0 else sum(observed > 0 & observed < 0.25)
}

# `row_count` is from count_mostly_missing_rows().
inform_mostly_missing_rows <- function(row_count) {
  if (row_count > 0) {
    inform(
      format_count(row_count, "row"), " of `newdata` ", if (row_count == 1) "has" else "have",
      " under a quarter of the trained columns observed. The unit and distance of such a row are ",
      "uncertain; `.observed` in som_rows() gives each row's fraction."
    )
  }
}
