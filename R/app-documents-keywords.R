# Keywords for groups of units on a map of documents.

#' Name the regions of a map of documents
#'
#' Finds the keywords of each region, unit or class of a map: the words that have a high weight in
#' its documents, and a higher weight there than in the whole collection. A stemmed word is shown in
#' its most frequent form.
#'
#' @param map A map from [som_documents()].
#' @param n Whole number: the maximum number of keywords per group.
#' @param by String: how to group the units.
#'   * `"region"`: the map's clusters, after [som_cluster()]. Without those, groups of adjacent and
#'     similar units, about as many as the square root of the number of units.
#'   * `"unit"`: each unit.
#'   * `"class"`: the units that are labeled with each class of `y`.
#' @param ... Must be empty.
#' @return A data frame with one row per group: its `region`, `unit` or `class`, its number of
#'   `documents`, and its `keywords`, best first and separated by commas (`NA` if it has no
#'   documents). Regions also have their central `unit`, and units their `region`.
#' @examplesIf requireNamespace("Matrix") && requireNamespace("SnowballC")
#' notes <- c(
#'   "The rocket reached orbit", "A satellite in orbit", "Rockets launch satellites",
#'   "Simmer the onion soup", "Soup with bread and butter", "Fry onions in butter"
#' )
#' som_keywords(som_documents(notes, c(3, 2)), 3)
#' @export
som_keywords <- function(map, n = 5, by = c("region", "unit", "class"), ...) {
  check_dots(...)
  check_encoder_kind(map, "documents", "som_keywords()")
  n <- check_count(n, "n", 1)
  by <- check_choice(by, c("region", "unit", "class"), "by")
  if (by == "class" && !is.factor(map$labels$label)) {
    abort("`by = \"class\"` needs a map fitted with classes in `y`.")
  }
  region <- if (by != "class") find_document_regions(map)
  unit_group <- switch(by, region = region, unit = seq_along(map$hits), class = map$labels$label)
  groups <- sort(unique(unit_group))
  group_index <- match(unit_group, groups)
  result <- stats::setNames(data.frame(groups), by)
  if (by == "region") result$unit <- match(groups, label_group_centers(map$grid, region))
  if (by == "unit") result$region <- region
  result$documents <- tabulate(group_index[map$rows$unit], length(groups))
  result$keywords <- join_words(find_group_keywords(map, group_index, n))
  result
}

join_words <- function(words) {
  replace(vapply(words, paste, "", collapse = ", "), lengths(words) == 0, NA)
}

# Returns each unit's region: its cluster if `map` has clusters. Otherwise Ward's clusters, after a
# majority vote among neighboring units that smooths the borders and removes small components.
find_document_regions <- function(map) {
  if (!is.null(map$clusters)) {
    return(map$clusters$cluster)
  }
  side_length <- sqrt(length(map$hits))
  region_count <- min(round(side_length), sum(map$hits > 0), 24)
  cluster <- som_cluster(map, region_count, "ward")$clusters$cluster
  membership <- 1 * outer(seq_len(region_count), cluster, "==")
  votes <- smooth_totals(membership, map$grid, "gaussian", side_length / 22, new_context())
  region <- max.col(t(votes), "first")
  match(region, sort(unique(region)))
}

# Returns a list with the `n` best keywords of each group. `group` is each unit's group, from 1.
find_group_keywords <- function(map, group, n) {
  check_installed("Matrix", "A map of documents")
  weights <- map$rows$contents$weights
  membership <- new_indicator_matrix(group[map$rows$unit], max(group))
  totals <- Matrix::crossprod(weights, membership)
  term <- totals@i + 1
  term_group <- rep(seq_len(ncol(totals)), diff(totals@p))
  group_mean <- totals@x / Matrix::colSums(membership)[term_group]
  overall_mean <- Matrix::colMeans(weights)[term]
  surface_forms <- map$recipe$encoder$spellings[term]
  # A keyword should occur in many of the group's documents, so IDF counts less than in training.
  idf <- map$recipe$encoder$rarity[term]
  score <- group_mean * log1p(group_mean / overall_mean) / sqrt(idf)
  ranked <- order(term_group, -score, -nchar(surface_forms))
  best <- ranked[sequence(diff(totals@p)) <= n]
  unname(split(surface_forms[best], factor(term_group[best], seq_len(ncol(totals)))))
}
