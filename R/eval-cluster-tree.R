# Merge trees. In a result of build_merge_tree(), step i merges the cluster of node `absorbed[i]`
# into that of node `kept[i]`. These two clusters are the sides of the merge.

# Returns the cluster of each node when only the merges `steps` are applied. Visiting them in
# reverse propagates each root to all its descendants.
apply_merges <- function(tree, steps) {
  root <- seq_len(length(tree$kept) + 1)
  for (step in rev(steps)) root[tree$absorbed[step]] <- root[tree$kept[step]]
  renumber(root)
}

# Numbers the distinct `values` from 1, in order of appearance.
renumber <- function(values) {
  match(values, unique(values))
}

# Adds these fields to `tree`. A matrix has one row per merge and one column per side.
#
#   parent       the next merge that involves each merge's result; 0 for the last
#   children     matrix of the merges that formed the sides; 0 for a single node
#   sizes        matrix of the sides' total `node_sizes`
#   node_counts  matrix of the sides' numbers of nodes
#   leaves       the nodes, ordered so that each side is a run, with the second after the first
#   offset       for each merge, the number of `leaves` before its first side
#   is_valid     whether both sides have at least `min_size`. Other merges only absorb outliers
index_merge_tree <- function(tree, node_sizes, min_size) {
  step_count <- length(tree$kept)
  children <- sizes <- node_counts <- matrix(0, step_count, 2)
  last_step <- numeric(step_count + 1)
  counts <- rep(1, step_count + 1)
  for (step in seq_len(step_count)) {
    sides <- c(tree$kept[step], tree$absorbed[step])
    children[step, ] <- last_step[sides]
    sizes[step, ] <- node_sizes[sides]
    node_counts[step, ] <- counts[sides]
    last_step[sides[1]] <- step
    node_sizes[sides[1]] <- sum(node_sizes[sides])
    counts[sides[1]] <- sum(counts[sides])
  }
  position <- numeric(step_count + 1)
  for (step in rev(seq_len(step_count))) {
    position[tree$absorbed[step]] <- position[tree$kept[step]] + node_counts[step, 1]
  }
  c(tree, list(
    parent = c(row(children)[match(seq_len(step_count - 1), children)], 0L),
    children = children, sizes = sizes, node_counts = node_counts, leaves = order(position),
    offset = position[tree$kept], is_valid = pmin(sizes[, 1], sizes[, 2]) >= min_size * (1 - 1e-9)
  ))
}

# Returns the nodes on `side` (1 or 2) of the merge `step`.
get_side_nodes <- function(tree, step, side) {
  offset <- tree$offset[step] + (side - 1) * tree$node_counts[step, 1]
  tree$leaves[offset + seq_len(tree$node_counts[step, side])]
}

# Returns the merge that joins each pair of distinct nodes `from` and `to`.
find_joining_merges <- function(tree, from, to) {
  position <- order(tree$leaves)
  # The merge that joins each leaf to the next. The latest in a range joins its two ends.
  gap_steps <- order(tree$offset + tree$node_counts[, 1])
  first <- pmin(position[from], position[to])
  last <- pmax(position[from], position[to]) - 1
  vapply(seq_along(first), function(i) max(gap_steps[first[i]:last[i]]), 0L)
}

# `values` has one number per merge. Returns for each merge the lower of its two sides' maxima over
# their own merges, or -Inf if a side is a single node.
get_inner_maxima <- function(tree, values) {
  for (step in seq_len(length(values) - 1)) {
    values[tree$parent[step]] <- max(values[tree$parent[step]], values[step])
  }
  values <- c(-Inf, values)
  pmin(values[tree$children[, 1] + 1], values[tree$children[, 2] + 1])
}

# Lowers the minimum size of a side, if that is needed for `k` - 1 merges to be valid.
allow_cluster_count <- function(tree, k) {
  if (sum(tree$is_valid) < k - 1) {
    smaller_sizes <- pmin(tree$sizes[, 1], tree$sizes[, 2])
    tree$is_valid <- smaller_sizes >= sort(smaller_sizes, decreasing = TRUE)[k - 1]
  }
  tree
}

# Returns the cluster of each node after undoing the valid merges `steps`, which include all their
# valid ancestors. The small side of an invalid ancestor joins the cluster of the nearest node.
undo_merges <- function(tree, steps, space) {
  is_undone <- seq_along(tree$kept) %in% steps
  for (step in seq_len(length(is_undone) - 1)) {
    if (is_undone[step]) is_undone[tree$parent[step]] <- TRUE
  }
  cluster <- apply_merges(tree, which(!is_undone))
  branches <- lapply(which(is_undone & !tree$is_valid), function(step) {
    get_side_nodes(tree, step, which.min(tree$sizes[step, ]))
  })
  if (length(branches) > 0) {
    outliers <- unlist(branches)
    centers <- do.call(rbind, lapply(branches, compute_node_mean, space))
    others <- space$points[, -outliers, drop = FALSE]
    nearest <- find_bmus(as_matrix_view(centers), others, space$context)$unit
    cluster[outliers] <- rep(cluster[-outliers][nearest], lengths(branches))
  }
  renumber(cluster)
}
