# The default clustering method. It builds a merge tree, tests which merges join separated groups,
# and undoes those first. A group that holds most of the rows is divided by k-means instead.
# The constants were chosen on the data of bench/clusters.R; see docs/clusters.md.

# A group with over this fraction of the weight is dominant.
dominant_fraction <- 0.6

# Unless it is a separated group, no cluster should have over this fraction of the weight.
max_cluster_fraction <- 0.9

# Returns the `cluster` and the separated `group` of each node. `nodes` is from
# get_occupied_units(), `space` from new_node_space() and `graph` from build_node_graph(). The
# nodes' `local_scale` is added to `space` here.
cluster_automatically <- function(nodes, space, graph, k, context) {
  local_scale <- space$convert_distances(graph$local_scale)
  space$local_scale <- pmax(local_scale, 0.75 * space$min_local_scale, na.rm = TRUE)
  edges <- build_linkage_edges(space, graph)
  tree <- build_merge_tree(edges, nodes$means, nodes$metric, context)
  tree <- index_merge_tree(tree, space$sizes, max(3, sum(space$sizes) / 800))
  tests <- test_separation(tree, space)
  is_separated <- select_separated_merges(tree, tests, space)
  group <- undo_merges(tree, which(is_separated), space)
  largest <- find_largest_cluster(group, space)
  k <- k %||% (max(group) + min(2 * (largest$fraction > max_cluster_fraction), largest$count - 1))

  if (largest$fraction > dominant_fraction && k >= max(group)) {
    cluster <- split_distinct_sides(tree, is_separated, tests$distinct, group, k, space)
    partitions <- refine_borders(list(cluster = cluster, group = group), edges, space)
    largest <- find_largest_cluster(partitions$cluster, space)
    segment_count <- k - max(cluster) + 1
    if (largest$fraction > dominant_fraction && segment_count <= largest$count) {
      segment <- segment_continuum(space, largest$nodes, segment_count, context)
      partitions$cluster <- renumber(replace(partitions$cluster, largest$nodes, -segment))
      return(partitions)
    }
  }
  tree <- allow_cluster_count(tree, k)
  # Far more clusters than groups are requested in order to find small populations.
  size_discount <- min(0.6 * max(k / max(group) - 1, 0), 0.8)
  merges <- utils::head(rank_merges(tree, is_separated, size_discount), k - 1)
  refine_borders(list(cluster = undo_merges(tree, merges, space), group = group), edges, space)
}

# Returns the `nodes` of the heaviest cluster, their `count`, and their `fraction` of the weight.
find_largest_cluster <- function(cluster, space) {
  fractions <- proportions(rowsum(space$sizes, cluster)[, 1])
  nodes <- which(cluster == which.max(fractions))
  list(nodes = nodes, count = length(nodes), fraction = max(fractions))
}

# Returns whether each merge joins separated groups. `tests` is from test_separation().
select_separated_merges <- function(tree, tests, space) {
  is_separated <- select_top_merges(tree, tests$strict)
  group <- undo_merges(tree, which(is_separated), space)
  # Data with several clearly separated groups probably has less distinct ones too.
  max_fraction <- if (max(group) >= 4) max_cluster_fraction else dominant_fraction
  if (find_largest_cluster(group, space)$fraction > max_fraction) {
    return(is_separated)
  }
  is_separated | select_top_merges(tree, tests$lenient)
}

# Returns the nodes' `group`, divided further into at most `k` clusters for as long as the next most
# costly merge `is_distinct`. A group that narrowly fails the tests of separation thus still becomes
# a cluster, before k-means divides a dominant one.
split_distinct_sides <- function(tree, is_separated, is_distinct, group, k, space) {
  if (max(group) == 1 || k == max(group)) {
    return(group)
  }
  merges <- utils::head(rank_merges(tree, is_separated, 0), k - 1)
  cluster <- undo_merges(tree, merges[cumsum(!(is_separated | is_distinct)[merges]) == 0], space)
  if (find_largest_cluster(cluster, space)$fraction > max_cluster_fraction) group else cluster
}

# Returns the `graph` of build_merge_tree(), and whether each edge `is_nearest`. Edges that are only
# on the grid keep the graph connected, and have almost no affinity.
build_linkage_edges <- function(space, graph) {
  graph$distance <- space$convert_distances(graph$distance)
  graph$local_scale <- 1.2 * space$local_scale
  affinities <- pmax(compute_log_affinities(graph, space$sizes^0.75), -500) - 10 * !graph$is_nearest
  list(
    ends = graph$ends, weights = space$sizes, affinities = affinities, size_exponent = 1.45,
    is_nearest = graph$is_nearest
  )
}

# Returns whether each merge is in the ancestor-closed set with the highest score. A merge scores 1
# if it `is_separated`, and otherwise -0.3 if it is valid, so one separated merge justifies undoing
# up to three others above it.
select_top_merges <- function(tree, is_separated) {
  score <- ifelse(is_separated, 1, -0.3) * tree$is_valid
  for (step in seq_len(length(score) - 1)) {
    score[tree$parent[step]] <- score[tree$parent[step]] + max(score[step], 0)
  }
  is_selected <- score > 0
  for (step in rev(seq_len(length(score) - 1))) {
    is_selected[step] <- is_selected[step] && is_selected[tree$parent[step]]
  }
  is_selected & tree$is_valid
}

# Returns the valid merges in the order in which to undo them, each before its descendants. Those
# that are separated come first, by cost. For the others, `size_discount` lowers the exponent of the
# size in the cost, so that a small distinct population is split off before a large one is halved.
rank_merges <- function(tree, is_separated, size_discount) {
  harmonic_size <- 1 / rowSums(1 / tree$sizes)
  priority <- tree$cost - ifelse(is_separated, 0, size_discount * log(harmonic_size))
  priority[!tree$is_valid] <- -Inf
  rank <- order(order(is_separated, priority))
  for (step in seq_len(length(rank) - 1)) {
    rank[tree$parent[step]] <- max(rank[tree$parent[step]], rank[step])
  }
  merges <- order(rank, seq_along(rank), decreasing = TRUE)
  merges[tree$is_valid[merges]]
}
