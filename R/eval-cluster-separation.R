# Tests of whether the two sides of a merge are separated by a region of low density.

max_tested_merges <- 80

# Returns three logical vectors with one value per merge of `tree`: whether it passes the `strict`
# test, whether it passes the `lenient` one, and whether its sides are at least `distinct`, so that
# they overlap less than the halves of one group. Only the last valid merges are tested.
test_separation <- function(tree, space) {
  level <- numeric(length(tree$kept))
  is_distinct <- logical(length(level))
  affinity_ratio <- exp(tree$affinity - get_inner_maxima(tree, tree$affinity))
  is_uncrossed <- has_few_crossings(tree, space)
  for (step in utils::tail(which(tree$is_valid), max_tested_merges)) {
    sides <- lapply(1:2, function(side) get_side_nodes(tree, step, side))
    valley <- check_interrupt(measure_valley(sides, space))
    level[step] <- test_merge(sides, valley, affinity_ratio[step], is_uncrossed[step], space)
    is_distinct[step] <- valley$gap * sqrt(valley$signal) > 2
  }
  list(strict = level == 2, lenient = level >= 1, distinct = is_distinct | level >= 1)
}

# Returns 2 if the merge of `sides` passes the strict test, 1 if it passes only the lenient one, and
# otherwise 0. `valley` is from measure_valley(), and `affinity_ratio` compares the merge's affinity
# with the highest within either side.
test_merge <- function(sides, valley, affinity_ratio, is_uncrossed, space) {
  is_wide <- valley$gap > 2.2
  is_shallow <- valley$ratio <= 0.85 & valley$z > 1.5 & is_wide
  # The projection of a bent sheet has a valley too, but its sides are close and well connected.
  is_deep <- valley$ratio <= 0.75 & valley$z > 3.5 & (is_wide | affinity_ratio <= 1.2)
  # The tail of a large group can hide the valley next to a small one.
  is_distant <- valley$gap * sqrt(valley$signal) > 3.5 & valley$min_count >= 20
  level <- max(2 * (is_deep | is_distant), is_shallow) * (valley$signal > 0.6)

  # A bottleneck separates groups of any shape. Along a line, mild ones also occur by chance.
  is_bottleneck <- is_uncrossed & affinity_ratio <= 0.2
  if (level == 0 && !is_bottleneck) {
    return(0)
  }
  if (any(vapply(sides, is_curved, NA, space))) {
    return(2 * is_bottleneck)
  }
  is_confirmed <- (valley$ratio <= 0.85 & valley$z > 0.8) | affinity_ratio <= 0.001
  max(level, 2 * (is_bottleneck & is_confirmed)) * !is_bridged(sides, space)
}

# Whether a node of neither of `sides` is the nearest to the midpoint of their means, and within a
# quarter of their distance from it. Its rows then fill the gap between them.
is_bridged <- function(sides, space) {
  means <- vapply(sides, compute_node_mean, numeric(nrow(space$points)), space)
  means <- matrix(means, ncol = 2)
  squares <- colSums((space$points - rowMeans(means))^2)
  !which.min(squares) %in% unlist(sides) && 16 * min(squares) < sum((means[, 1] - means[, 2])^2)
}

# Returns whether each merge has far fewer crossings than the maximum within either side. A crossing
# is a sampled row whose two nearest nodes the merge joins. A fold of the map lowers the affinity
# as a gap in the data does, but it has many crossings.
has_few_crossings <- function(tree, space) {
  steps <- find_joining_merges(tree, space$sample$node, space$sample$second)
  crossings <- tabulate(steps, length(tree$kept))
  crossings <= 0.3 * get_inner_maxima(tree, crossings)
}

# Whether the mean of the nodes `members` lies far from all of them, as the center of a ring does.
# The density along a line through that mean says nothing about separation.
is_curved <- function(members, space) {
  offsets <- space$points[, members, drop = FALSE] - compute_node_mean(members, space)
  distances <- sqrt(colSums(offsets^2))
  min(distances) > 2 * space$local_scale[members[which.min(distances)]]
}

# Estimates the density of the rows of two `sides` (vectors of nodes) along the line from the mean
# of the first, at 0, to that of the second, at 1. Returns:
#
#   ratio      the lowest ratio of the density at a point to the lower of the peaks around it
#   z          the difference between those two, in standard errors
#   gap        the distance between the means, over the sum of the sides' standard deviations
#   signal     the fraction of that squared distance that exceeds the sampling error of the means,
#              which is large in data with more columns than rows
#   min_count  the effective number of rows of the smaller side
measure_valley <- function(sides, space) {
  means <- lapply(sides, compute_node_mean, space)
  direction <- (means[[2]] - means[[1]]) / sum((means[[2]] - means[[1]])^2)
  if (!all(is.finite(direction^2))) {
    return(list(ratio = 1, z = 0, gap = 0, signal = 0, min_count = 0))
  }
  variances <- estimate_residual_variances(sides, direction, space)
  counts <- deviation_sum <- 0
  for (side in 1:2) {
    sizes <- space$sizes[sides[[side]]]
    positions <- colSums((space$points[, sides[[side]], drop = FALSE] - means[[1]]) * direction)
    counts <- counts + count_rows_along_line(positions, sizes, 1.5 * sqrt(variances[side]) + 1e-9)
    between_variance <- stats::weighted.mean((positions - (side - 1))^2, sizes)
    deviation_sum <- deviation_sum + sqrt(between_variance + variances[side])
  }
  counts <- counts / space$design_effect + 1e-9
  peaks <- pmin(cummax(counts), rev(cummax(rev(counts))))
  lowest <- which.min(counts / peaks)
  row_counts <- vapply(sides, function(side) sum(space$sizes[side]), 0) / space$design_effect
  noise <- space$total_variance * sum(1 / row_counts) * sum(direction^2)
  list(
    ratio = counts[lowest] / peaks[lowest],
    z = (peaks[lowest] - counts[lowest]) / sqrt(peaks[lowest] + counts[lowest]),
    gap = 1 / deviation_sum, signal = max(1 - noise, 0), min_count = min(row_counts)
  )
}

# Returns for each of `sides` the variance of its rows around their nodes, along `direction`. It is
# shrunk toward that of all rows, and includes the rounding error of discrete columns.
estimate_residual_variances <- function(sides, direction, space) {
  sample <- space$sample
  rounding_variance <- sum((direction * space$resolution)^2) / 12
  if (length(sample$node) == 0) {
    return(rep(rounding_variance + space$total_variance * mean(direction^2), 2))
  }
  squares <- drop(sample$residuals %*% direction)^2
  pooled <- sum(squares) / max(sum(sample$freedom), 1)
  rounding_variance + vapply(sides, function(members) {
    is_member <- sample$node %in% members
    (sum(squares[is_member]) + 2 * pooled) / (sum(sample$freedom[is_member]) + 2)
  }, 0)
}

# Returns the expected number of rows within 0.2 of 0, 1/8, ..., 1, if each node's rows are normal
# around its position with standard deviation `bandwidth`. Binning the positions bounds the cost.
count_rows_along_line <- function(positions, sizes, bandwidth) {
  bins <- round(positions * 64)
  offsets <- outer(unique(bins) / 64, 0:8 / 8, "-")
  fractions <- stats::pnorm(0.2, offsets, bandwidth) - stats::pnorm(-0.2, offsets, bandwidth)
  colSums(rowsum(sizes, bins, reorder = FALSE)[, 1] * fractions)
}
