# The sparse graph along which clusters merge. Its nodes are the non-empty units.

# Connects each node to its grid neighbors and to its 10 nearest neighbors in data space.
# `nodes` comes from get_occupied_units(), `space` from new_node_space() and `neighbors` from
# find_adjacent_units(). `unit_nodes` assigns every unit to a node, so that nodes with only empty
# units between them are grid neighbors too, and the graph is connected. Returns:
#
#   ends         matrix of the two nodes of each edge, one column per edge
#   distance     the length of each edge in data space
#   on_grid      whether each edge joins grid neighbors
#   is_nearest   whether each edge joins nearest neighbors
#   local_scale  each node's distance to its second-nearest node
build_node_graph <- function(nodes, space, neighbors, unit_nodes, context) {
  view <- as_codebook_view(nodes$means, nodes$metric)
  candidates <- find_nearest_nodes(view, nodes, space, context)
  candidate_distances <- compute_distances_to_units(view, nodes$means, candidates, context)
  by_distance <- matrix(order(col(candidates), candidate_distances), nrow(candidates))
  local_scale <- candidate_distances[by_distance[min(2, length(nodes$unit) - 1), ]]
  nearest <- as.vector(by_distance[seq_len(min(10, nrow(by_distance))), ])

  from <- c(col(candidates)[nearest], unit_nodes[col(neighbors)])
  to <- c(candidates[nearest], unit_nodes[neighbors])
  ends <- rbind(pmin(from, to), pmax(from, to))
  keys <- ends[1, ] * as.double(length(unit_nodes)) + ends[2, ]
  distinct <- which(from != to & !duplicated(keys))
  on_grid <- keys[distinct] %in% keys[-seq_along(nearest)]
  ends <- ends[, distinct, drop = FALSE]
  distance <- candidate_distances[nearest][distinct]
  unknown <- which(is.na(distance))
  distance[unknown] <- compute_distances_to_units(
    select_rows(view, ends[1, unknown]), nodes$means, ends[2, unknown, drop = FALSE], context
  )
  list(
    ends = ends, distance = distance, on_grid = on_grid, is_nearest = distinct <= length(nearest),
    local_scale = local_scale
  )
}

# Returns the 11 nearest nodes to each node, one column per node, with NA for the node itself.
# `view` has the nodes as rows. On a map where the search in its metric would take seconds, the
# search uses the coordinates in `space`, which are Euclidean and at most 32.
find_nearest_nodes <- function(view, nodes, space, context) {
  means <- nodes$means
  cycles <- as.double(length(means)) * ncol(means) * if (is_euclidean(nodes$metric)) 1 else 10
  if (cycles > 5e9) {
    means <- space$points
    view <- as_codebook_view(means, NULL)
  }
  nearest <- do.call(rbind, find_bmus(view, means, context, k = min(11L, ncol(means)))$neighbors)
  replace(nearest, which(nearest == col(nearest)), NA)
}

# The affinity of each edge of `graph`, multiplied by the `weights` of its two nodes. It is returned
# as a logarithm, because the affinity between distant clusters underflows a double.
compute_log_affinities <- function(graph, weights) {
  scales <- graph$local_scale
  min_scale <- min(scales[which(scales > 0)], max(graph$distance, .Machine$double.xmin))
  scales <- pmax(scales, min_scale, na.rm = TRUE)
  from <- graph$ends[1, ]
  to <- graph$ends[2, ]
  scaled_squares <- (graph$distance / scales[from]) * (graph$distance / scales[to])
  log(weights[from]) + log(weights[to]) - pmin(scaled_squares, 1e100)
}
