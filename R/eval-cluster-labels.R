# som_relabel(): names and merges the clusters of a map.

#' Name or merge clusters
#'
#' Gives the clusters of a map names. Clusters with equal names are merged. The clusters are then a
#' factor in [predict()][predict.som_map], [som_rows()], [som_units()], summaries and plots, and
#' [som_write()] stores their names.
#'
#' @inheritParams som_codes
#' @param labels Character vector, factor or numeric vector, in one of three forms:
#'   * Named by cluster, as in `c("1" = "High", "3" = "Low")`. The names are the current labels, or
#'     the cluster numbers. Other clusters keep their label or number.
#'   * One value per cluster, in order.
#'   * One value per unit. This defines new clusters, so the map needs none.
#' @return The map with named clusters. The levels follow those of a factor. Otherwise they follow
#'   the order of the clusters or, for one value per unit, the sorted values.
#' @seealso [som_cluster()], whose `order_by` fixes the order of the clusters.
#' @examples
#' map <- som_cluster(som_fit(iris), 3, order_by = "Petal.Length")
#' map <- som_relabel(map, c("Large", "Medium", "Small"))
#' table(predict(map, type = "cluster"), iris$Species)
#'
#' merged <- som_relabel(map, c(Medium = "Large"))
#' table(predict(merged, type = "cluster"))
#' @export
som_relabel <- function(map, labels, ...) {
  check_dots(...)
  check_map(map)
  check_cluster_labels(labels)
  text <- enc2utf8(as_text(labels))
  cluster_count <- max(map$clusters$cluster, 0L)
  unit_count <- count_units(map$grid)
  is_per_unit <- length(labels) == unit_count && unit_count != cluster_count
  if (is_per_unit) {
    map$clusters$method <- "manual"
    map$clusters$unmerged_count <- NULL
    unit_labels <- text
    levels <- unique(text[order(labels, method = "radix")])
  } else {
    check_label_count(labels, cluster_count, unit_count)
    cluster_labels <- get_cluster_names(map)
    cluster_labels[find_labeled_clusters(labels, cluster_labels)] <- text
    unit_labels <- cluster_labels[map$clusters$cluster]
    levels <- union(intersect(levels(labels), text), cluster_labels)
    if (length(levels) < cluster_count) {
      map$clusters$unmerged_count <- max(map$clusters$unmerged_count, as.double(cluster_count))
    }
  }
  map$clusters$cluster <- match(unit_labels, levels)
  map$clusters$labels <- levels
  map$version <- map_version
  map
}

check_cluster_labels <- function(labels) {
  if (missing(labels)) {
    abort_argument("`labels` is missing. Give one name per cluster, as in c(\"High\", \"Low\").")
  }
  if (!is.atomic(labels) || is.raw(labels) || is.complex(labels) || length(labels) == 0) {
    abort_argument(
      "`labels` must be a character vector, a factor or a numeric vector, not ",
      format_invalid_value(labels), "."
    )
  }
  invalid <- which(is.na(labels) | !nzchar(as_text(labels)))[1]
  if (!is.na(invalid)) {
    abort_argument("`labels` is missing or empty at position ", invalid, ". Give it a name.")
  }
}

# Checks `labels` that are not per unit. `cluster_count` is 0 for a map without clusters.
check_label_count <- function(labels, cluster_count, unit_count) {
  if (cluster_count == 0) {
    abort_argument(
      "`map` has no clusters. Call som_cluster() first, or give `labels` one value per unit (",
      format_integer(unit_count), "), not ", format_integer(length(labels)), "."
    )
  }
  if (is.null(names(labels)) && length(labels) != cluster_count) {
    abort_argument(
      "`labels` must have one value per cluster (", format_integer(cluster_count),
      ") or per unit (", format_integer(unit_count), "), not ", format_integer(length(labels)),
      ". To rename only some clusters, name the values, as in c(\"1\" = \"High\")."
    )
  }
}

# Returns the cluster number for each of `labels`. A current name takes precedence over a number.
find_labeled_clusters <- function(labels, cluster_names) {
  keys <- names(labels)
  if (is.null(keys)) {
    return(seq_along(labels))
  }
  numbers <- match(keys, cluster_names)
  numbers[is.na(numbers)] <- match(keys[is.na(numbers)], seq_along(cluster_names))
  if (anyNA(numbers)) {
    unknown <- keys[is.na(numbers)][1]
    abort_argument(
      "`labels` names the unknown cluster ", quote_text(unknown), ". The clusters are ",
      format_list(cluster_names), ". Write each element as current = new."
    )
  }
  if (anyDuplicated(numbers)) {
    abort_argument(
      "`labels` names the cluster ", quote_text(keys[anyDuplicated(numbers)]),
      " twice. Give each cluster one label."
    )
  }
  numbers
}
