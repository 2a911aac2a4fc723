# The variance explained by the codes of a map of dissimilarities can exceed what its partition
# explains of them, because of negative axes and of axes that the coordinates omit. These functions
# cap it.

pair_block_size <- 50

# Returns the capped variance explained of `map` for its `rows`, from new_training_rows(), whose
# BMUs are `unit`.
limit_explained <- function(map, rows, unit, context) {
  explained <- map$quality$explained
  if (!is_relational_metric(rows$view$metric) || is.na(explained)) {
    return(explained)
  }
  # The coordinates are exact only between a landmark and another row.
  is_approximate <- !is.null(map$recipe$reduction$dissimilarity) &&
    sum(as.double(map$hits)) > nrow(map$recipe$reduction$landmarks)
  limit <- if (is_approximate) {
    bound_partition_explained(map, rows, unit, context)
  } else {
    compute_partition_explained(rows$view, unit)
  }
  min(explained, limit, na.rm = TRUE)
}

# Returns a lower confidence bound, of three standard errors, on compute_partition_explained() of
# the map's own dissimilarity. It takes time in proportion to the rows.
bound_partition_explained <- function(map, rows, unit, context) {
  reduction <- map$recipe$reduction
  view <- copy_row_selection(scale_active_columns(map$recipe, rows$raw), NULL)
  compute_squares <- function(indices) {
    values <- get_values(select_rows(view, indices))
    colnames(values) <- colnames(reduction$landmarks)
    distances <- compute_dissimilarities(reduction$dissimilarity, values, values, context)
    impute_distances(distances / reduction$relational$unit)^2
  }
  mapped <- which(!is.na(unit))
  mapped <- mapped[order(sin(mapped^2))]
  total <- estimate_sum_of_squares(mapped, compute_squares)
  within <- rowSums(
    vapply(split(mapped, unit[mapped]), estimate_sum_of_squares, total, compute_squares)
  )
  ratio <- within[["sum"]] / total[["sum"]]
  1 - ratio - 3 * sqrt(within[["variance"]] + ratio^2 * total[["variance"]]) / total[["sum"]]
}

# Estimates the `sum` of the squared distances from the shuffled rows `indices` to their mean, and
# the `variance` of that estimate. `compute_squares` returns the squared distances within a block of
# rows. Each row is in one block, so its own mean distance adds no variance.
estimate_sum_of_squares <- function(indices, compute_squares) {
  count <- length(indices)
  blocks <- split(indices, seq_len(count) %% ceiling(count / pair_block_size))
  rowSums(vapply(blocks, function(block) {
    size <- length(block)
    squares <- compute_squares(block)
    factor <- (count - 1) / (2 * count * max(size - 1, 1))
    means <- rowSums(squares) / max(size - 1, 1)
    residuals <- squares - outer(means, means, "+") + mean(means)
    diag(residuals) <- 0
    c(sum = factor * sum(squares), variance = 2 * factor^2 * sum(residuals^2) * (1 - size / count))
  }, c(sum = 0, variance = 0)))
}

# Returns the fraction of the squared dissimilarities between the rows of `view` that lies between
# their units.
compute_partition_explained <- function(view, unit) {
  metric <- view$metric
  values <- get_values(view)[!is.na(unit), , drop = FALSE]
  unit <- unit[!is.na(unit)]
  axes <- -get_residual_columns(metric)
  values[, axes] <- scale(values[, axes, drop = FALSE], scale = FALSE)
  signs <- rep(metric$weights, metric$widths)
  between <- colSums(rowsum(values, unit)^2 / c(table(unit))) * signs
  min(sum(between[axes]) / sum(colSums(values^2) * signs), 1)
}

# Caps the variance explained of a new `map` by the dist object `distances` that it was fitted to.
# Does nothing if that is NULL or has missing values.
limit_explained_by_dist <- function(map, distances, context) {
  if (is.null(distances) || anyNA(distances) || is.na(map$quality$explained)) {
    return(map)
  }
  unit <- map$rows$unit %||% {
    search_rows(map, prepare_newdata(map$recipe, distances, context), context)$unit
  }
  limit <- compute_dist_explained(distances, unit, map$recipe$embedding$unit)
  map$quality$explained <- min(map$quality$explained, limit, na.rm = TRUE)
  map
}

# As compute_partition_explained(), for a dist object. Its values are divided by `scale`, and read
# one column at a time.
compute_dist_explained <- function(distances, unit, scale) {
  row_count <- length(unit)
  hits <- tabulate(unit)
  within <- total <- offset <- 0
  for (row in seq_len(row_count - 1)) {
    squares <- (.subset(distances, (offset + 1):(offset + row_count - row)) / scale)^2
    within <- within + sum(squares[unit[(row + 1):row_count] == unit[row]]) / hits[unit[row]]
    total <- total + sum(squares) / row_count
    offset <- offset + row_count - row
  }
  1 - within / total
}

# Gives the basic `quality` of new data the cap of the training rows, if it is those rows. `hits`
# are those of the new data. For other rows, the distances between them are unknown.
limit_newdata_explained <- function(quality, hits, map) {
  has_dissimilarities <- !is.null(map$recipe$embedding %||% get_relational_space(map$recipe))
  is_training_data <- has_dissimilarities && identical(as.double(hits), as.double(map$hits)) &&
    isTRUE(all.equal(quality$quantization, map$quality$quantization))
  if (is_training_data) quality$explained <- min(quality$explained, map$quality$explained)
  quality
}
