# som_stability(): the agreement of a map's clusters with those of refits on subsamples.

#' Measure the stability of clusters
#'
#' Refits the map on random 90% subsamples of the rows, clusters each refit, and compares the result
#' with the map's clusters. Call [set.seed()] first for a reproducible result.
#'
#' A refit keeps the map's columns, scaling, reduction, distance, grid, row weights and clustering
#' method, and is trained from a new start with the map's training method. If that method only
#' continued from given codes, refits use the default schedule. Clusters that [som_relabel()] has
#' merged are refitted unmerged, and then merged by majority.
#'
#' With over 100,000 rows or 20,000,000 values, the subsamples come from an evenly spaced sample of
#' that size, which can understate the stability. `rows` always lists all rows.
#'
#' @inheritParams som_codes
#' @inheritParams som_fit
#' @param newdata The training data, in any form that [predict()][predict.som_map] accepts. `NULL`
#'   works if the map stores all of its rows.
#' @param k Integer vector or `NULL`: the numbers of clusters to compare. `NULL` means that of the
#'   map, or the automatic choice of [som_cluster()] if the map has no clusters.
#' @param times Whole number: the number of subsamples.
#' @param x,object A `som_stability`.
#' @param ... Must be empty.
#' @return A list of class `som_stability` with these data frames. Each has the column `k`.
#'   * `overall`: the median over the subsamples of the adjusted Rand index (`ari`), which is 1 for
#'     identical clusters and about 0 for unrelated ones.
#'   * `clusters`: for each `cluster`, the mean Jaccard similarity (`jaccard`) to the most similar
#'     cluster of a refit. `print()` lists those below 0.75.
#'   * `rows`: for each row, its id (named like the map's id column, or `id`), the proportion of
#'     refits that put it in the counterpart of its cluster (`agreement`), its `cluster`, and the
#'     other cluster in which refits put it most often (`alternative`), if any.
#'   * `subsamples`: the `ari` of each `subsample`.
#' @examples
#' map <- som_cluster(som_fit(countries, id = "iso3"), k = 3)
#' set.seed(1)
#' stability <- som_stability(map, countries, k = 2:4, times = 5)
#' stability
#' plot(stability)
#' @export
som_stability <- function(map, newdata = NULL, k = NULL, times = 50, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  times <- check_count(times, "times", 1, 10000)
  if (!is.null(k)) k <- unique(check_whole(k, "k", 1, count_units(map$grid)))
  context <- new_context(threads)
  references <- lapply(k %||% list(NULL), cluster_reference_map, map, threads)
  sample <- sample_refit_rows(map, newdata, threads)

  refits <- lapply(seq_len(times), function(subsample) {
    row_count <- length(sample$unit)
    rows <- sort(sample.int(row_count, min(round(0.9 * row_count), row_count - 1)))
    refit <- refit_rows(map, sample, rows, context)
    list(
      codes = refit$map$codes,
      comparisons = lapply(references, compare_refit, refit, sample, rows, context)
    )
  })
  job <- list(refits = refits, references = lapply(references, `[`, "clusters"), needs_id = TRUE)
  votes <- map_reduce_rows(map, newdata, count_partition_votes, c, job, "refits", threads)
  build_stability_tables(references, refits, votes, map$recipe$id)
}

# Returns `map` with `k` clusters, which are its own if it has that many or if `k` is NULL.
cluster_reference_map <- function(k, map, threads) {
  if (!is.null(map$clusters) && (is.null(k) || k == max(map$clusters$cluster))) {
    return(map)
  }
  som_cluster(map, k, get_refit_cluster_method(map), threads = threads)
}

get_refit_cluster_method <- function(map) {
  c(setdiff(map$clusters$method, "manual"), "auto")[1]
}

# Clusters a result of refit_rows() like the map `reference`, and compares the two on the `rows` of
# `sample`. Returns the `ari`, each reference cluster's `jaccard`, and for each unit of the refit
# the `counterpart` of its cluster, which is the most similar reference cluster.
compare_refit <- function(reference, refit, sample, rows, context) {
  k <- max(reference$clusters$cluster)
  nodes <- get_occupied_units(refit$map)
  refit_count <- min(reference$clusters$unmerged_count %||% k, length(nodes$unit))
  method <- get_refit_cluster_method(reference)
  cluster <- cluster_units(refit$map, nodes, refit_count, method, context)$cluster
  expected <- factor(reference$clusters$cluster[sample$unit[rows]], seq_len(k))
  weights <- sample$weights[rows] %||% rep(1, length(rows))
  weights <- length(rows) * proportions(weights / max(weights))
  cross_tabulate <- function(cluster) {
    actual <- factor(cluster[refit$unit], seq_len(max(cluster)))
    tapply(weights, list(actual, expected), sum, default = 0)
  }
  counts <- cross_tabulate(cluster)
  if (refit_count > k) {
    cluster <- max.col(counts, "first")[cluster]
    counts <- cross_tabulate(cluster)
  }
  jaccard <- counts / pmax(outer(rowSums(counts), colSums(counts), "+") - counts, min_double)
  list(
    ari = compute_adjusted_rand_index(counts),
    jaccard = ifelse(colSums(counts) > 0, apply(jaccard, 2, max), NA),
    counterpart = max.col(jaccard, "first")[cluster]
  )
}

# `counts` is the contingency table of two partitions.
compute_adjusted_rand_index <- function(counts) {
  count_pairs <- function(sizes) sum(sizes * (sizes - 1)) / 2
  marginal_pairs <- c(count_pairs(rowSums(counts)), count_pairs(colSums(counts)))
  expected <- prod(marginal_pairs) / count_pairs(sum(counts))
  index <- (count_pairs(counts) - expected) / (mean(marginal_pairs) - expected)
  is_identical <- all(rowSums(counts > 0) <= 1, colSums(counts > 0) <= 1)
  if (is_identical) 1 else index
}

# The mapper of the pass over all rows. Returns a list of one element, which has the rows' `id`, and
# in `tables` a data frame of their `agreement`, `cluster` and `alternative` for each reference.
count_partition_votes <- function(rows, job, context) {
  view <- get_mapped_view(rows, job$map)
  quantized_rows <- if (!is_too_large_to_expand(view)) quantize_rows(view, context)
  clusters <- lapply(job$references, function(reference) reference$clusters$cluster)
  votes <- lapply(clusters, function(cluster) matrix(0L, length(rows$unit), max(cluster)))
  for (refit in job$refits) {
    unit <- find_bmus(view, refit$codes, context, quantized_rows = quantized_rows)$unit
    mapped <- which(!is.na(unit))
    for (i in seq_along(votes)) {
      cells <- cbind(mapped, refit$comparisons[[i]]$counterpart[unit[mapped]])
      votes[[i]][cells] <- votes[[i]][cells] + 1L
    }
  }
  tables <- Map(function(votes, cluster) {
    cells <- cbind(seq_along(rows$unit), cluster[rows$unit])
    agreement <- votes[cells] / length(job$refits)
    votes[cells] <- 0L
    alternative <- ifelse(agreement < 1, max.col(votes, "first"), NA_integer_)
    data.frame(agreement, cluster = cells[, 2], alternative)
  }, votes, clusters)
  list(list(id = rows$id, tables = tables))
}

# Returns the result of som_stability(). `votes` has count_partition_votes() for each partition.
build_stability_tables <- function(references, refits, votes, id_name) {
  ids <- unlist(lapply(votes, `[[`, "id"))
  # A column that holds the clusters of several k is a factor if any of them has labels.
  has_labels <- any(vapply(references, function(map) !is.null(map$clusters$labels), NA))
  tables <- lapply(seq_along(references), function(i) {
    names <- get_cluster_names(references[[i]])
    k <- length(names)
    values <- if (has_labels) factor(names, names) else seq_len(k)
    comparisons <- lapply(refits, function(refit) refit$comparisons[[i]])
    ari <- vapply(comparisons, `[[`, 0, "ari")
    jaccard <- rowMeans(matrix(unlist(lapply(comparisons, `[[`, "jaccard")), k), na.rm = TRUE)
    rows <- do.call(rbind, lapply(votes, function(partition) partition$tables[[i]]))
    id <- if (length(ids) == nrow(rows)) ids else seq_len(nrow(rows))
    list(
      overall = data.frame(k, ari = stats::median(ari)),
      clusters = data.frame(k, cluster = values, jaccard = replace(jaccard, is.nan(jaccard), NA)),
      rows = data.frame(
        k, id = unname(id), agreement = rows$agreement, cluster = values[rows$cluster],
        alternative = values[as.integer(rows$alternative)]
      ),
      subsamples = data.frame(k, subsample = seq_along(ari), ari)
    )
  })
  result <- do.call(Map, c(list(rbind), tables))
  names(result$rows)[2] <- c(setdiff(id_name, names(result$rows)), "id")[1]
  structure(result, class = "som_stability")
}

# The Jaccard similarity below which a cluster is reported as unstable.
min_stable_jaccard <- 0.75

#' @rdname som_stability
#' @export
print.som_stability <- function(x, ...) {
  lines <- vapply(x$overall$k, function(k) {
    clusters <- x$clusters[x$clusters$k == k, ]
    unstable <- encodeString(as.character(clusters$cluster))
    unstable <- paste0(unstable, " (", format_number(clusters$jaccard), ")")
    unstable <- unstable[which(clusters$jaccard < min_stable_jaccard)]
    agreement <- x$rows$agreement[x$rows$k == k]
    paste0(
      "adjusted Rand index ", format_number(x$overall$ari[x$overall$k == k]), "; ",
      format_percent(mean(agreement >= 0.9, na.rm = TRUE)),
      " of rows keep their cluster in at least 90% of refits; ",
      if (length(unstable) == 0) "no cluster is unstable" else "unstable by Jaccard similarity: ",
      if (length(unstable) > 0) format_list(unstable, 12, quote = FALSE)
    )
  }, "")
  names(lines) <- paste("k =", x$overall$k)
  refit_text <- format_count(max(x$subsamples$subsample), "refit")
  print_summary_lines(lines, paste("<som_stability>", refit_text, "on 90% subsamples"))
  invisible(x)
}
