# som_cluster(), and the methods other than the default, which is in eval-cluster-auto.R.

#' Cluster the units of a map
#'
#' Assigns each unit to a cluster. A row, whether from the training data or new, belongs to the
#' cluster of its BMU. `print()` states whether the clusters are separated groups, with a gap in
#' the density between them, or segments of a continuum, whose borders are a convention.
#'
#' Each non-empty unit is represented by the mean of its rows and weighted by their total weight. An
#' empty unit gets the cluster of the nearest non-empty unit, by shortest path over the
#' [U-matrix][som_umatrix()]. No method uses R's random numbers.
#'
#' @section The default method:
#' 1. Units merge along the edges to their 10 nearest neighbors, in the map's distance. Close, small
#'    and strongly connected clusters merge first.
#' 2. A merge is *separated* if the connection between its two sides is far weaker than those within
#'    them, or if the density of rows has a significant minimum between their means. Undoing these
#'    merges gives the separated groups. A single group is a continuum.
#' 3. For `k` clusters, separated merges are undone first, and then the most costly others. A group
#'    with over 60% of the rows is instead divided by k-means. If the map stores all its rows, the
#'    centers are fitted to those, and each unit joins the nearest. If there are several groups,
#'    costly merges whose sides barely overlap are undone before that.
#' 4. A unit on a border from a merge moves to the side that fits it better, judged by its
#'    connections and by its distance from each side's mean.
#'
#' A group needs at least 3 rows and 1/800 of all rows. Smaller sets are outliers, and join the
#' nearest cluster. The steps between the values of a discrete column, such as a rating, do not
#' count as gaps. Row weights are relative: multiplying them by a constant changes nothing.
#'
#' The density test and k-means use Euclidean coordinates, which are normalized for cosine and
#' correlation distance. The test estimates the spread of rows within units from the sample that
#' the map stores, or else from the quantization error. If the unit means have over 32 columns and
#' 500,000 values, all steps use their first 32 principal components.
#'
#' @section Other methods:
#' These merge units that are nearest neighbors or adjacent on the grid, and do not test for
#' separation.
#' * `"affinity"` merges the clusters with the highest mean affinity between their rows. Two units
#'   at distance d have the affinity `exp(-d^2 / (s1 * s2))`, where `s1` and `s2` are the distances
#'   from each to its second-nearest unit.
#' * `"ward"` merges those with the smallest increase in the within-cluster sum of squares.
#' * `"kmeans"` follows `"ward"` with k-means iterations on the units.
#'
#' After the first two, a minor piece of a cluster on the grid moves to an adjacent cluster, unless
#' its affinity to its own is over 50 times higher. Without `k`, all three choose 2 to 20 clusters,
#' at the first tenfold drop in the affinity of merges, or else at the largest drop.
#'
#' @inheritParams som_codes
#' @param k Whole number or `NULL`: the number of clusters. `NULL` gives one per separated group,
#'   except that a group with over 90% of the rows is divided into three segments.
#' @param method String: `"auto"`, `"affinity"`, `"ward"` or `"kmeans"`.
#' @param order_by String or `NULL`: a numeric, logical or ordered column of the training data,
#'   trained on or not. Clusters are numbered by its decreasing weighted mean. `NULL` numbers them
#'   by decreasing number of rows.
#' @inheritParams som_fit
#' @return The map with clusters. Get them with [som_units()], [som_rows()] or
#'   `predict(type = "cluster")`. [summary()][summary.som_map] shows the columns that distinguish
#'   each cluster. Further training removes the clusters.
#' @seealso [som_relabel()] to name the clusters, and [som_stability()] to check them.
#' @examples
#' som_cluster(som_fit(iris))
#'
#' map <- som_cluster(som_fit(iris), k = 3, order_by = "Petal.Length")
#' table(predict(map, type = "cluster"), iris$Species)
#' summary(map)
#' @export
som_cluster <- function(map, k = NULL, method = c("auto", "affinity", "ward", "kmeans"),
                        order_by = NULL, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  method <- check_choice(method, setdiff(names(cluster_methods), "manual"), "method")
  context <- new_context(threads)
  check_has_hits(map, "clustering")
  totals <- if (!is.null(order_by)) get_column_totals(map, order_by, "order_by")
  nodes <- get_occupied_units(map)
  if (!is.null(k)) k <- check_cluster_count(k, length(nodes$unit))

  clusters <- cluster_units(map, nodes, k, method, context)
  sort_key <- if (is.null(totals)) {
    rowsum(as.double(map$hits), clusters$cluster)
  } else {
    rowsum(totals$sums, clusters$cluster) / rowsum(totals$weights, clusters$cluster)
  }
  clusters$cluster <- match(clusters$cluster, order(sort_key, decreasing = TRUE))
  map$clusters <- c(list(method = method), clusters)
  map$version <- map_version
  map
}

# Returns the `cluster` of each unit and, for the method "auto", its separated `group`.
cluster_units <- function(map, nodes, k, method, context) {
  neighbors <- find_adjacent_units(map$grid, context)
  unit_nodes <- assign_units_to_nodes(map, nodes, neighbors, context)
  if (length(nodes$unit) == 1) {
    return(list(cluster = unit_nodes, group = unit_nodes)[c(TRUE, method == "auto")])
  }
  space <- new_node_space(map, nodes, context)
  if (method == "auto" && space$is_projected) {
    nodes[c("means", "metric")] <- list(space$points, NULL)
    space$convert_distances <- identity
  }
  graph <- build_node_graph(nodes, space, neighbors, unit_nodes, context)
  if (method == "auto") {
    return(lapply(cluster_automatically(nodes, space, graph, k, context), `[`, unit_nodes))
  }
  cluster <- cluster_nodes(nodes, graph, k, method, context)
  if (method != "kmeans") cluster <- reassign_minor_components(cluster, graph, nodes$weights)
  list(cluster = cluster[unit_nodes])
}

# Returns each unit's node. For an empty unit, that is the nearest by shortest path over the grid,
# so only the edges around empty units are measured. `neighbors` is from find_adjacent_units().
assign_units_to_nodes <- function(map, nodes, neighbors, context) {
  empty <- setdiff(seq_len(ncol(neighbors)), nodes$unit)
  measured <- setdiff(c(empty, neighbors[, empty]), NA)
  distance <- array(0, dim(neighbors))
  view <- as_codebook_view(map$codes[, measured, drop = FALSE], nodes$metric)
  distance[, measured] <- compute_distances_to_units(
    view, map$codes, neighbors[, measured, drop = FALSE], context
  )
  find_nearest_sources(list(neighbor = neighbors, distance = distance), nodes$unit, context)
}

check_cluster_count <- function(k, node_count) {
  k <- check_count(k, "k", 1)
  if (k > node_count) {
    abort(
      "`k` must be at most ", format_integer(node_count), ", not ", format_integer(k),
      ": the rows occupy only ", format_count(node_count, "unit"),
      ". Choose a smaller `k`, or fit a larger map."
    )
  }
  k
}

# Returns the nodes to cluster, which are the non-empty units:
#
#   unit     the index of each node's unit
#   means    matrix of the mean of its rows, one column per node. If all of a unit's rows are
#            missing in a column, the code's value is used
#   weights  the total weight of its rows
#   metric   the map's metric
get_occupied_units <- function(map) {
  weights <- get_unit_weights(map)
  unit <- which(weights > 0)
  columns <- seq_len(nrow(map$codes))
  weight_rows <- unique(pmin(count_trained_columns(map) + columns, nrow(map$sums)))
  means <- map$sums[columns, unit, drop = FALSE] /
    rep(map$sums[weight_rows, unit], each = length(columns) / length(weight_rows))
  if (anyNA(means)) means[is.na(means)] <- map$codes[, unit, drop = FALSE][is.na(means)]
  list(unit = unit, means = means, weights = weights[unit], metric = map$recipe$space)
}

# Returns the cluster of each node. If `k` is NULL, the affinity tree chooses it for every `method`.
cluster_nodes <- function(nodes, graph, k, method, context) {
  # Without affinities, the C core merges by Ward's criterion.
  build_tree <- function(log_affinities) {
    edges <- list(
      ends = graph$ends, weights = nodes$weights, affinities = log_affinities, size_exponent = 0
    )
    build_merge_tree(edges, nodes$means, nodes$metric, context)
  }
  if (method == "affinity" || is.null(k)) {
    tree <- build_tree(compute_log_affinities(graph, nodes$weights))
  }
  k <- k %||% choose_cluster_count(tree)
  if (method != "affinity") tree <- build_tree(NULL)
  cluster <- apply_merges(tree, seq_len(length(nodes$unit) - k))
  if (method == "kmeans") refine_by_kmeans(cluster, nodes, context) else cluster
}

# Within a cluster, the affinity decreases slowly from merge to merge. The first tenfold drop marks
# a merge of separate clusters, even if later drops are much larger.
choose_cluster_count <- function(tree) {
  log_drops <- utils::head(-diff(rev(tree$cost)), 19)
  max(which(log_drops > log(10)), which.max(log_drops), 1L) + 1L
}

# Lloyd's algorithm on the weighted nodes. It stops early if a cluster would become empty.
refine_by_kmeans <- function(cluster, nodes, context, max_iterations = 100) {
  view <- as_matrix_view(
    t(nodes$means),
    metric = nodes$metric, complete = !anyNA(nodes$means), weights = nodes$weights
  )
  k <- max(cluster)
  for (iteration in seq_len(max_iterations)) {
    sums <- compute_unit_sums(view, cluster, k, context)
    updated <- find_bmus(view, get_unit_means(sums, nrow(nodes$means))$means, context)$unit
    updated[is.na(updated)] <- cluster[is.na(updated)]
    if (identical(updated, cluster) || any(tabulate(updated, k) == 0)) break
    cluster <- updated
  }
  cluster
}
