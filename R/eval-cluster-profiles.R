# Cluster profiles: how each cluster's column means differ from the overall means. They are computed
# from the unit sums stored in the map.

# Returns `summary(map)$clusters`, or NULL if the map has no clusters or no hits.
compute_cluster_profiles <- function(map) {
  if (is.null(map$clusters) || !has_hits(map)) {
    return(NULL)
  }
  cluster <- map$clusters$cluster
  is_profiled <- map$recipe$status != "constant"
  totals <- get_unscaled_sums(map)
  profiles <- compute_contrasts(
    totals$sums[, is_profiled, drop = FALSE], totals$observed[, is_profiled, drop = FALSE], cluster
  )
  profiles$column <- rep(map$recipe$columns[is_profiled], each = max(cluster))
  profiles$exact <- rep(totals$is_exact[is_profiled], each = max(cluster))
  profiles$rows <- as.vector(rowsum(map$hits, cluster))[profiles$cluster]
  profiles$share <- compute_cluster_shares(map)[profiles$cluster]
  columns <- c("cluster", "rows", "share", "column", "mean", "overall", "contrast", "exact")
  profiles <- profiles[order(profiles$cluster, -abs(profiles$contrast)), columns]
  profiles$cluster <- as_cluster_values(profiles$cluster, map)
  rownames(profiles) <- NULL
  profiles
}

# Returns each cluster's fraction of the total row weight.
compute_cluster_shares <- function(map) {
  as.vector(proportions(rowsum(as.double(estimate_unit_weights(map)), map$clusters$cluster)))
}

# Returns a data frame with one row per cluster within each column. `sums` and `observed` are from
# get_unscaled_sums(), and `cluster` has one value per unit.
compute_contrasts <- function(sums, observed, cluster) {
  overall <- colSums(sums) / colSums(observed)
  means <- rowsum(sums, cluster) / rowsum(observed, cluster)
  deviations <- (sums / observed - overall[col(sums)]) * sqrt(proportions(observed, 2))
  std_deviations <- apply(replace(deviations, is.na(deviations), 0), 2, compute_norm)
  column <- as.vector(col(means))
  data.frame(
    cluster = as.vector(row(means)),
    mean = as.vector(means),
    overall = overall[column],
    contrast = (c(means) - overall[column]) / pmax(std_deviations, .Machine$double.xmin)[column]
  )
}

# One named summary line for each of the first 50 clusters, with its three largest contrasts.
format_cluster_profiles <- function(profiles) {
  clusters <- utils::head(split(profiles, profiles$cluster), 50)
  has_weights <- !isTRUE(all.equal(proportions(profiles$rows), proportions(profiles$share)))
  prefix <- if (!is.factor(profiles$cluster)) "Cluster "
  names(clusters) <- paste0(prefix, encodeString(names(clusters)))
  vapply(clusters, function(profile) {
    top <- utils::head(profile[!is.na(profile$contrast), ], 3)
    contrasts <- paste0(
      encodeString(top$column), ifelse(top$exact, " ", " about "), format_number(top$mean),
      " (overall ", format_number(top$overall), ")"
    )
    size <- paste0(format_count(profile$rows[1], "row"), " (", format_percent(profile$share[1]))
    paste0(size, if (has_weights) " by weight", "); ", paste(contrasts, collapse = ", "))
  }, "")
}

# The summary line of the clusters, or NULL if the map has none.
format_clusters_line <- function(map) {
  clusters <- map$clusters
  if (is.null(clusters)) {
    return(NULL)
  }
  sizes <- format_integer(rowsum(map$hits, clusters$cluster)[, 1])
  if (is_weighted(map)) sizes <- format_percent(compute_cluster_shares(map))
  details <- if (!is.null(clusters$labels)) {
    items <- paste0(encodeString(clusters$labels), if (has_hits(map)) paste0(" (", sizes, ")"))
    paste0(": ", format_list(items, 12, quote = FALSE))
  } else if (has_hits(map)) {
    noun <- if (is_weighted(map)) " of the weight" else " rows"
    paste0(", with ", format_list(sizes, 12, quote = FALSE), noun)
  }
  paste0(format_cluster_kind(clusters), details)
}

# States the number of `clusters` and their relation to the separated groups, or else their method.
format_cluster_kind <- function(clusters) {
  k <- max(clusters$cluster)
  if (is.null(clusters$group)) {
    return(paste0(k, ", by ", cluster_methods[[clusters$method]]))
  }
  group_count <- max(clusters$group)
  # Each group lies within one cluster if it forms only one distinct pair with the clusters.
  pair_count <- length(unique(clusters$group * as.double(k) + clusters$cluster))
  if (group_count == 1) {
    paste(format_count(k, "segment"), "of a continuum")
  } else if (pair_count > group_count) {
    paste(format_count(k, "segment"), "of", group_count, "separated groups")
  } else if (k < group_count) {
    paste(format_count(k, "union"), "of", group_count, "separated groups")
  } else {
    paste(k, "separated groups")
  }
}
