# The minimum spanning tree of a map's codes, and its layout in the plane.

# Time and memory are quadratic in the units, and more nodes than this are not legible.
max_tree_units <- 2500

# Returns the tree by Prim's algorithm. `order` lists the units so that each follows its `parent`,
# which is NA for the first. Among equally near units, the lowest index joins first.
find_spanning_tree <- function(map, context) {
  unit_count <- ncol(map$codes)
  distances <- compute_distances(as_codebook_view(map$codes, map$recipe$space), map$codes, context)
  # A code without a direction has no angular distance.
  distances[is.na(distances)] <- max(distances, 0, na.rm = TRUE)
  parent <- rep(NA_integer_, unit_count)
  order <- integer(unit_count)
  costs <- rep(Inf, unit_count)
  for (step in seq_len(unit_count)) {
    unit <- order[step] <- which.min(costs)
    costs[unit] <- NA
    nearer <- which(distances[, unit] < costs)
    costs[nearer] <- distances[nearer, unit]
    parent[nearer] <- unit
  }
  list(order = order, parent = parent)
}

# Returns the number of edges between all pairs of units, as a matrix.
count_tree_steps <- function(tree) {
  steps <- matrix(0, length(tree$order), length(tree$order))
  for (index in seq_along(tree$order)[-1]) {
    unit <- tree$order[index]
    earlier <- tree$order[seq_len(index - 1)]
    steps[earlier, unit] <- steps[unit, earlier] <- steps[earlier, tree$parent[unit]] + 1
  }
  steps
}

# Returns the units' positions, 2 by units, at least 1 apart and with the longer side horizontal.
lay_out_tree <- function(tree, context) {
  steps <- count_tree_steps(tree)
  unit_count <- nrow(steps)
  # An exponent below 1 curls long branches, so that the nodes are larger on a page.
  edges <- list(neighbor = row(steps), distance = 1.25 * steps^0.8)
  sweep_count <- min(300, 1.5e8 %/% unit_count^2)
  positions <- reduce_stress(edges, lay_out_radially(steps), sweep_count, context)
  positions <- separate_units(positions, sweep_count, context)
  positions <- positions - rowMeans(positions)
  moments <- tcrossprod(positions)
  angle <- atan2(2 * moments[1, 2], moments[1, 1] - moments[2, 2]) / 2
  rbind(c(cos(angle), sin(angle)), c(-sin(angle), cos(angle))) %*% positions
}

# Returns a layout without crossings, from count_tree_steps(). Starting at the tree's center, each
# subtree gets an angle in proportion to its units, and its edge points along the middle of that.
lay_out_radially <- function(steps) {
  unit_count <- nrow(steps)
  depth <- steps[, which.min(colSums(steps))]
  descendants <- order(depth)[-1]
  parent <- integer(unit_count)
  for (unit in descendants) parent[unit] <- which(steps[, unit] == 1 & depth < depth[unit])
  sizes <- rep(1, unit_count)
  for (unit in rev(descendants)) sizes[parent[unit]] <- sizes[parent[unit]] + sizes[unit]
  positions <- matrix(0, 2, unit_count)
  next_offset <- numeric(unit_count)
  for (unit in descendants) {
    offset <- next_offset[parent[unit]]
    next_offset[c(unit, parent[unit])] <- offset + c(0.5, sizes[unit])
    half_turns <- (2 * offset + sizes[unit]) / unit_count
    positions[, unit] <- positions[, parent[unit]] + c(cospi(half_turns), sinpi(half_turns))
  }
  positions
}
