# Euclidean coordinates for the nodes to cluster and for the map's sample of rows. Projections and
# k-means need them under every metric.

max_space_dimensions <- 32

# `nodes` is from get_occupied_units(). Returns:
#
#   points             the coordinates of the nodes, one column per node, of magnitude up to about 1
#   sizes              each node's weight, rescaled so that the total is the number of rows
#   design_effect      the factor by which unequal weights raise the variance of a sum of `sizes`
#   sample             see locate_sample_rows()
#   total_variance     the mean squared distance from a row to its node
#   rows               see embed_all_rows()
#   resolution         for each coordinate, the step between its values if it is discrete, or else 0
#   min_local_scale    the largest such step of a coordinate with over two values
#   is_projected       see fit_node_embedding()
#   convert_distances  a function from the map's distances to about the scale of `points`
#   context            the execution context
new_node_space <- function(map, nodes, context) {
  values <- map$sample$values %||% matrix(0, 0, nrow(nodes$means))
  embedding <- fit_node_embedding(nodes, context)
  neighbors <- find_sample_nodes(map, values, nodes, embedding, context)
  values <- t(values[neighbors$row, , drop = FALSE])
  points <- embedding$points
  node_means <- nodes$means[, neighbors$node, drop = FALSE]
  row_points <- embedding$apply(ifelse(is.na(values), node_means, values))

  hits <- pmax(as.double(map$hits[nodes$unit]), 1)
  sizes <- nodes$weights / max(nodes$weights)
  sizes <- pmax(sizes * (sum(hits) / sum(sizes)), 1e-100)
  if (all(nodes$weights == hits)) sizes <- hits
  steps <- measure_value_steps(row_points)
  convert_distances <- function(distances) {
    if (is_quadratic_metric(nodes$metric)) distances <- sqrt(2 * pmax(distances, 0))
    distances / embedding$scale
  }
  sample <- locate_sample_rows(row_points, neighbors, points, hits)
  total_variance <- if (length(sample$node) > 0) {
    sum(sample$residuals^2) / max(sum(sample$freedom), 1)
  } else {
    convert_distances(map$quality$quantization)^2
  }
  list(
    points = points, sizes = sizes, design_effect = sum(sizes^2 / hits) / sum(sizes),
    sample = sample, total_variance = total_variance,
    rows = embed_all_rows(map, nodes, values, neighbors, embedding),
    resolution = steps$step, min_local_scale = max(steps$step * (steps$count > 2)),
    is_projected = embedding$is_projected, convert_distances = convert_distances,
    context = context
  )
}

# Returns the coordinates of the nodes (`points`), a function to `apply` the same transform to other
# columns of values, the `scale` by which it divides, and whether it `is_projected` on principal
# components, as it is for many nodes with many columns.
fit_node_embedding <- function(nodes, context) {
  points <- linearize_metric(nodes$means, nodes$metric)
  center <- points[, which.max(nodes$weights)]
  directions <- NULL
  if (nrow(points) > max_space_dimensions && length(points) > 5e5) {
    view <- as_matrix_view(t(points), complete = TRUE)
    directions <- estimate_components(view, max_space_dimensions, context)$directions
  }
  is_projected <- length(directions) > 0
  points <- if (is_projected) {
    t(project_rows(view, center, list(weights = t(directions)), context))
  } else {
    points - center
  }
  scale <- max(abs(range(points)), .Machine$double.xmin)
  embed <- function(values) {
    values <- pmin(pmax((linearize_metric(values, nodes$metric) - center) / scale, -1e6), 1e6)
    if (is_projected) crossprod(directions, values) else values
  }
  list(points = points / scale, scale = scale, is_projected = is_projected, apply = embed)
}

# Returns NULL unless the sample `values` (one column per row) holds all rows, with known weights.
# Otherwise returns the rows' `node`, `weights` and `points`, and each node's fraction of
# `observed` values in each coordinate. A missing value gets its column's mean, which unlike a
# node's does not depend on the map.
embed_all_rows <- function(map, nodes, values, neighbors, embedding) {
  weights <- map$rows$weights[map$sample$rows][neighbors$row] %||% rep(1, ncol(values))
  is_complete <- NROW(map$sample$values) == sum(as.double(map$hits))
  if (!is_complete || embedding$is_projected || (is.null(map$rows) && is_weighted(map))) {
    return(NULL)
  }
  column_means <- drop(nodes$means %*% proportions(nodes$weights))
  observed <- get_sum_weights(map$sums, count_trained_columns(map))
  observed <- observed[seq_along(column_means), nodes$unit, drop = FALSE]
  kept <- weights > 0
  list(
    node = neighbors$node[kept], weights = pmax(weights[kept] / max(weights, 0), 1e-100),
    points = embedding$apply(ifelse(is.na(values), column_means, values))[, kept, drop = FALSE],
    observed = observed / rep(nodes$weights, each = nrow(observed))
  )
}

# Returns for the usable rows of `values` their `row` index, the `node` of their BMU, and the
# nearest other node (`second`), which is searched in the `embedding` if that is a projection.
find_sample_nodes <- function(map, values, nodes, embedding, context) {
  view <- as_codebook_view(t(values), nodes$metric)
  unit <- map$rows$unit[map$sample$rows]
  if (length(unit) == 0) unit <- find_bmus(view, map$codes, context)$unit
  node <- match(unit, nodes$unit)
  means <- nodes$means
  if (embedding$is_projected) {
    values <- ifelse(is.na(t(values)), means[, node, drop = FALSE], t(values))
    view <- as_codebook_view(embedding$apply(values), NULL)
    means <- embedding$points
  }
  nearest <- find_bmus(view, means, context, k = 2L)
  second <- ifelse(nearest$unit == node, nearest$second, nearest$unit)
  row <- which(!is.na(second))
  list(row = row, node = node[row], second = second[row])
}

# Transforms `points` (one per column) so that Euclidean distance approximates `metric`: layers are
# weighted, and normalized if their distance is angular. Subtracted layers are dropped.
linearize_metric <- function(points, metric) {
  distances <- get_distance_names(metric)
  layer_rows <- split(seq_len(nrow(points)), rep(seq_along(distances), metric$widths))
  for (layer in seq_along(layer_rows)) {
    is_angular <- distances[layer] %in% c("cosine", "correlation")
    if (!is_angular && length(distances) == 1) next
    block <- points[layer_rows[[layer]], , drop = FALSE]
    if (distances[layer] == "correlation") block <- block - rep(colMeans(block), each = nrow(block))
    if (is_angular) {
      block <- block / rep(pmax(colSums(abs(block)), .Machine$double.xmin), each = nrow(block))
      block <- block / rep(pmax(sqrt(colSums(block^2)), 1e-100), each = nrow(block))
    }
    weight <- if (length(distances) > 1) max(metric$weights[layer], 0) else 1
    points[layer_rows[[layer]], ] <- block * weight
  }
  points
}

# Adds to `neighbors`, from find_sample_nodes(), each row's `residuals` from its node (a matrix of
# rows by coordinates) and its degrees of `freedom`, given that the node is the mean of `hits` rows.
locate_sample_rows <- function(values, neighbors, points, hits) {
  residuals <- t(values - points[, neighbors$node, drop = FALSE])
  norms <- sqrt(rowSums(residuals^2))
  # A few extreme rows would otherwise determine every variance. Units in a tail are wider.
  offsets <- points[, neighbors$node, drop = FALSE] - points[, neighbors$second, drop = FALSE]
  limit <- pmax(3 * stats::quantile(norms, 0.95, names = FALSE), sqrt(colSums(offsets^2)))
  residuals <- residuals * ifelse(norms > limit, limit / norms, 1)
  c(neighbors, list(residuals = residuals, freedom = 1 - 1 / hits[neighbors$node]))
}

# `values` has one row per coordinate. Returns each coordinate's `count` of distinct values, and the
# median `step` between them. The step is 0 unless each value occurs four times on average.
measure_value_steps <- function(values) {
  step <- count <- numeric(nrow(values))
  for (coordinate in seq_len(nrow(values) * (ncol(values) >= 8))) {
    distinct <- unique(values[coordinate, ])
    count[coordinate] <- length(distinct)
    if (length(distinct) > 1 && length(distinct) <= ncol(values) / 4) {
      step[coordinate] <- sort(diff(sort(distinct)))[length(distinct) %/% 2]
    }
  }
  list(step = step, count = count)
}

# The weighted mean of the coordinates of the nodes `members`.
compute_node_mean <- function(members, space) {
  drop(space$points[, members, drop = FALSE] %*% proportions(space$sizes[members]))
}
