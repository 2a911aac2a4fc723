# Divides a continuum into segments by weighted k-means.

# Returns the segment of each of the nodes `members` of `space`. On a small table, the borders of
# the units would decide between nearly equal optima, so the centers are fitted to the rows instead.
segment_continuum <- function(space, members, segment_count, context) {
  if (segment_count %in% c(1, length(members))) {
    return(rep_len(seq_len(segment_count), length(members)))
  }
  center <- compute_node_mean(members, space)
  sizes <- space$sizes[members]
  points <- space$points[, members, drop = FALSE] - center
  rows <- which(space$rows$node %in% members)
  if (length(rows) >= segment_count) {
    row_points <- space$rows$points[, rows, drop = FALSE] - center
    radius <- get_clip_radius(row_points, space$rows$weights[rows])
    row_points <- clip_points(row_points, radius)
    centers <- fit_centers(row_points, space$rows$weights[rows], segment_count, context)
    observed <- space$rows$observed[, members, drop = FALSE]
    costs <- crossprod(observed, centers^2) -
      2 * crossprod(clip_points(points, radius) * observed, centers)
    segment <- max.col(-costs, "first")
    if (all(tabulate(segment, segment_count) > 0)) {
      return(segment)
    }
  }
  points <- clip_points(points, get_clip_radius(points, sizes))
  partition_points(points, sizes, segment_count, context)
}

# Runs k-means on the columns of `points`, from as many starts as a fixed budget allows.
partition_points <- function(points, weights, k, context) {
  start_count <- min(max(5e6 %/% (as.double(length(points)) * k), 1), 100)
  run_kmeans(points, weights, k, start_count, context)
}

# Returns the centers of partition_points(), one per column.
fit_centers <- function(points, weights, k, context) {
  cluster <- partition_points(points, weights, k, context)
  t(rowsum(t(points) * weights, cluster) / rowsum(weights, cluster)[, 1])
}

# Returns twice the median norm of centered `points`, weighted or not, whichever is larger. Points
# are clipped to this radius, so that no segment is spent on outliers.
get_clip_radius <- function(points, weights) {
  norms <- sqrt(colSums(points^2))
  by_norm <- order(norms)
  weighted_median <- norms[by_norm][which.max(cumsum(weights[by_norm]) >= sum(weights) / 2)]
  2 * max(weighted_median, stats::median(norms))
}

clip_points <- function(points, radius) {
  norms <- sqrt(colSums(points^2))
  points * rep(ifelse(norms > radius, radius / norms, 1), each = nrow(points))
}
