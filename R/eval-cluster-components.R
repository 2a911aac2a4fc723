# Reassigns the disconnected components of clusters. Clusters also merge along edges in data space,
# so a cluster may have several connected components on the grid. That is correct where the map has
# torn a manifold. A component that fits an adjacent cluster almost as well only clutters the map,
# and is moved to that cluster.

# `cluster` and `weights` have one value per node of `graph`, which comes from build_node_graph().
# The heaviest component of each cluster is never moved. Returns the updated `cluster`.
reassign_minor_components <- function(cluster, graph, weights, max_iterations = 20) {
  ends <- cbind(graph$ends, graph$ends[2:1, , drop = FALSE])
  edges <- list(
    from = ends[1, ], to = ends[2, ], on_grid = rep(graph$on_grid, 2),
    log_affinity = rep(compute_log_affinities(graph, weights), 2)
  )
  for (iteration in seq_len(max_iterations)) {
    is_internal <- edges$on_grid & cluster[edges$from] == cluster[edges$to]
    component <- find_connected_components(
      length(cluster), edges$from[is_internal], edges$to[is_internal]
    )
    by_weight <- order(rowsum(weights, component)[, 1], decreasing = TRUE)
    minor_components <- by_weight[duplicated(cluster[match(by_weight, component)])]
    origin <- component[edges$from]
    boundary <- which(origin != component[edges$to] & origin %in% minor_components)
    previous <- cluster
    for (outgoing in split(boundary, origin[boundary])) {
      is_member <- component == origin[outgoing[1]]
      cluster[is_member] <- choose_target_cluster(lapply(edges, `[`, outgoing), cluster)
    }
    if (identical(cluster, previous)) break
  }
  cluster
}

# Returns the cluster for the component whose outgoing edges are `edges`: the adjacent cluster with
# the highest affinity, unless the affinity to the current cluster is over `max_ratio` times that.
choose_target_cluster <- function(edges, cluster, max_ratio = 50) {
  current <- cluster[edges$from[1]]
  adjacent <- unique(cluster[edges$to[edges$on_grid]])
  affinities <- exp(edges$log_affinity - max(edges$log_affinity))
  sum_affinities <- function(target) sum(affinities[cluster[edges$to] == target])
  totals <- vapply(adjacent, sum_affinities, 0)
  if (current %in% adjacent || sum_affinities(current) > max_ratio * max(totals)) {
    return(current)
  }
  adjacent[which.max(totals)]
}

# Returns each node's component, numbered from 1. `from` and `to` list each edge in both directions.
find_connected_components <- function(node_count, from, to) {
  root <- seq_len(node_count)
  while (any(root[from] > root[to])) {
    has_lower_root <- root[from] > root[to]
    root[root[from[has_lower_root]]] <- root[to[has_lower_root]]
    while (any(root != root[root])) root <- root[root]
  }
  match(root, unique(root))
}
