# Access to the clusters of a map. `map$clusters` is optional, and has these fields:
#
#   method   a name of `cluster_methods`
#   cluster  each unit's cluster, numbered from 1
#   labels   optional: one distinct name per cluster, from som_relabel()
#   group    optional: each unit's separated group, numbered from 1. The data has a density gap
#            between any two groups, so a single group is a continuum
#   unmerged_count  optional: the number of clusters before som_relabel() merged some

cluster_methods <- c(
  auto = "graph linkage", affinity = "affinity", ward = "Ward's method", kmeans = "k-means",
  manual = "unit labels"
)

# Returns each unit's cluster: an integer vector, or a factor if the clusters have labels. Returns
# NULL if the map has no clusters.
get_unit_clusters <- function(map) {
  as_cluster_values(map$clusters$cluster, map)
}

# Converts cluster `numbers` of `map` to the values that users see; see get_unit_clusters().
as_cluster_values <- function(numbers, map) {
  labels <- map$clusters$labels
  if (is.null(labels)) numbers else structure(numbers, levels = labels, class = "factor")
}

# Returns one string per cluster: its label, or else its number.
get_cluster_names <- function(map) {
  map$clusters$labels %||% as.character(seq_len(max(map$clusters$cluster)))
}

validate_clusters <- function(clusters, unit_count) {
  validate_list(clusters)
  validate_text(clusters$method, 1, names(cluster_methods))
  validate_integers(clusters$cluster, unit_count, 1, unit_count)
  validate_that(clusters$cluster, has_consecutive_values(clusters$cluster))
  if (!is.null(clusters$labels)) {
    validate_text(clusters$labels, max(clusters$cluster))
    validate_that(clusters$labels, !anyDuplicated(clusters$labels))
  }
  if (!is.null(clusters$unmerged_count)) {
    validate_nonnegative(clusters$unmerged_count, 1, unit_count)
    validate_that(clusters$unmerged_count, clusters$unmerged_count %in% seq_len(unit_count))
  }
  if (!is.null(clusters$group)) {
    validate_integers(clusters$group, unit_count, 1, unit_count)
    validate_that(clusters$group, has_consecutive_values(clusters$group))
  }
}

# Whether the distinct values of `numbers` are 1, 2, ..., without a gap.
has_consecutive_values <- function(numbers) {
  distinct <- unique(numbers)
  setequal(distinct, seq_along(distinct))
}
