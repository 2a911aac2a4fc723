# Reassigns the nodes on the borders between clusters. A node merges early, with a single neighbor,
# and then shares that neighbor's cluster even if most of its rows lie on the other side.

# A node can move to a cluster that has at least this fraction of its affinity.
min_border_affinity <- 0.1

# Returns `partitions`, a list of vectors with one label per node, with the borders refined. Nodes
# move between the intersections of the partitions, so partitions that are nested stay so. `edges`
# is from build_linkage_edges().
refine_borders <- function(partitions, edges, space, iteration_count = 3) {
  cluster <- renumber(do.call(paste, partitions))
  # The heaviest node of each cluster stays, so that no cluster becomes empty.
  by_size <- order(space$sizes, decreasing = TRUE)
  anchors <- by_size[match(seq_len(max(cluster)), cluster[by_size])]
  for (iteration in seq_len(iteration_count)) {
    candidates <- list_border_candidates(cluster, edges)
    candidates <- candidates[!candidates$node %in% anchors, ]
    costs <- compute_membership_costs(candidates, cluster, space) - 2 * log(candidates$fraction)
    best <- order(costs)[!duplicated(candidates$node[order(costs)])]
    updated <- replace(cluster, candidates$node[best], candidates$cluster[best])
    if (identical(updated, cluster)) break
    cluster <- updated
  }
  lapply(partitions, function(labels) labels[anchors][cluster])
}

# Returns a data frame with each `node` that can move, once for its own `cluster` and once for each
# that it can move to, and the `fraction` of its affinity to that cluster.
list_border_candidates <- function(cluster, edges) {
  from <- c(edges$ends[1, ], edges$ends[2, ])
  to <- c(edges$ends[2, ], edges$ends[1, ])
  is_nearest <- rep(edges$is_nearest, 2)
  on_border <- tabulate(from[is_nearest & cluster[from] != cluster[to]], length(cluster)) > 0
  kept <- which(is_nearest & on_border[from])
  node <- from[kept]
  target <- cluster[to[kept]]
  sum_by <- function(values, group) as.vector(rowsum(values, group, reorder = FALSE))
  keys <- node + length(cluster) * as.double(target)
  keys <- as_count(keys, max(keys, 0))
  affinities <- sum_by(exp(rep(edges$affinities, 2)[kept]), keys)
  is_first <- !duplicated(keys)
  pairs <- data.frame(node = node[is_first], cluster = target[is_first])
  pairs$fraction <- affinities / sum_by(affinities, pairs$node)[renumber(pairs$node)]
  is_own <- pairs$cluster == cluster[pairs$node]
  can_move <- !is_own & pairs$fraction >= min_border_affinity
  pairs[can_move | (is_own & pairs$node %in% pairs$node[can_move]), ]
}

# Returns the negative log-likelihood of each of `candidates`, if each cluster is a spherical normal
# distribution with a prior in proportion to its size.
compute_membership_costs <- function(candidates, cluster, space) {
  sizes <- rowsum(space$sizes, cluster)[, 1]
  centers <- t(rowsum(t(space$points) * space$sizes, cluster) / sizes)
  sum_squares <- function(node, target) {
    colSums((space$points[, node, drop = FALSE] - centers[, target, drop = FALSE])^2)
  }
  between <- rowsum(space$sizes * sum_squares(seq_along(cluster), cluster), cluster)[, 1] / sizes
  variances <- pmax((between + space$total_variance) / nrow(centers), 1e-100)
  offsets <- nrow(centers) / 2 * log(variances) - log(sizes)
  target <- candidates$cluster
  sum_squares(candidates$node, target) / (2 * variances[target]) + offsets[target]
}
