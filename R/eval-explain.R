# som_explain(): each row's margin over the nearest other cluster, split into variables.

#' Explain why rows are in their clusters
#'
#' Compares each row's BMU with its nearest unit in any other cluster. The *margin* is the distance
#' to that other unit minus the distance to the BMU, so rows with a small margin are near a border.
#' Each variable's contribution is its part of the margin. It is positive if the variable favors the
#' row's own cluster, and negative if it favors the other. On a map without clusters, or with only
#' one, the other unit is the second nearest.
#'
#' @section Contributions:
#' A row's contributions add up to its margin, and a missing value contributes 0.
#'
#' | distance | a variable's contribution |
#' |---|---|
#' | Euclidean | the difference of its two squared deviations, over the sum of the two distances |
#' | Manhattan | the difference of its two absolute deviations |
#' | cosine, correlation, Tanimoto | the difference of its shares of the two distances |
#' | Chebyshev | the same; the variable with the largest deviation has the whole distance |
#'
#' Layers combine these with their weights. Any other distance is not a sum over variables, so it
#' gets the margin, values and codes, but `NA` contributions.
#'
#' With Euclidean distance after PCA, LDA or `supervise = "metric"`, the contributions are traced
#' back to the original variables, which needs `newdata`. After any other [som_reduce()], and for a
#' [dist] object, the variables are the components that the map was trained on.
#'
#' @inheritParams som_profile
#' @param newdata The rows to explain, in any form that [predict.som_map()] accepts. `NULL` means
#'   the training rows, which a map keeps for up to 2,000 rows and 100,000 values. The results for
#'   parts and Spark tables are collected in memory.
#' @return A data frame with one row per row and variable, in their order:
#'   * `row`, `id`: the row's number, and its id or else its number as text.
#'   * `unit`, `other_unit`: its BMU and the unit that this is compared with.
#'   * `cluster`, `other_cluster`: their clusters, if the map has any.
#'   * `margin`: in the units of `predict(type = "distance")`.
#'   * `variable`: a column of [som_codes()], so a categorical variable has one row per level.
#'   * `value`, `code`, `other_code`: of the row and of the two units, in original units.
#'   * `contribution`: the variable's part of the margin.
#'
#'   A row without a BMU gets `NA` results.
#' @seealso [som_profile()]
#' @examples
#' map <- som_cluster(som_fit(countries, id = "iso3"), 4)
#' reasons <- som_explain(map, countries)
#'
#' # The countries that are nearest to another cluster, and why the first is not in it.
#' margins <- unique(reasons[c("id", "cluster", "other_cluster", "margin")])
#' (borderline <- head(margins[order(margins$margin), ]))
#' first <- reasons[reasons$id == borderline$id[1], ]
#' head(first[order(-first$contribution), c("variable", "value", "code", "other_code")], 3)
#' @export
som_explain <- function(map, newdata = NULL, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  reports_components <- !is.null(map$recipe$reduction) && !has_linear_margins(map$recipe)
  if (is.null(newdata) && !reports_components && !all(is_restorable_column(map))) {
    abort("The map does not keep all values of its rows. Pass the rows as `newdata`.")
  }
  codes <- if (reports_components) som_codes(map, scaled = TRUE) else get_codes(map)
  job <- list(needs_id = TRUE, codes = codes, reports_components = reports_components)
  chunks <- map_reduce_rows(
    map, newdata, explain_partition, merge_row_table_chunks, job, "an explanation", threads
  )
  new_data_frame(fill_row_ids(bind_row_table_chunks(chunks)))
}

# The mapper. `job$codes` is a matrix of units by the reported variables.
explain_partition <- function(rows, job, context) {
  map <- job$map
  codes <- job$codes
  row_count <- length(rows$unit)
  if (as.double(row_count) * ncol(codes) > max_table_rows) {
    abort(
      "`newdata` has ", format_count(row_count, "row"), " of ", format_count(ncol(codes), "column"),
      ", past the limit of ", format_integer(max_table_rows), " values. Explain fewer rows.",
      class = "limit"
    )
  }
  view <- get_scaled_rows(map, rows, "an explanation")
  other_unit <- find_other_units(map, view, rows$unit, context)
  parts <- split_margins(view, map$codes, rbind(rows$unit, other_unit), context)
  if (!is.null(rows$prepared) && includes_constant_columns(map$recipe)) {
    parts <- add_constant_margins(parts, map, rows$prepared, context)
  }
  if (has_linear_margins(map$recipe)) {
    parts$contributions <- trace_margins(map, rows$prepared, rbind(rows$unit, other_unit), parts)
  }
  if (!job$reports_components) {
    values <- if (is.null(rows$prepared)) restore_columns(map) else get_values(rows$prepared$raw)
    contributions <- matrix(0 * parts$margin, row_count, ncol(codes))
    contributions[, map$recipe$status == "active"] <- parts$contributions
  } else {
    values <- get_values(view)
    contributions <- parts$contributions
  }

  clusters <- get_unit_clusters(map)
  per_row <- list(
    row = seq_len(row_count), id = take_row_ids(rows, seq_len(row_count)), unit = rows$unit,
    other_unit = other_unit, cluster = clusters[rows$unit], other_cluster = clusters[other_unit],
    margin = parts$margin
  )
  per_value <- list(
    value = values, code = codes[rows$unit, , drop = FALSE],
    other_code = codes[other_unit, , drop = FALSE], contribution = contributions
  )
  new_row_table_chunk(row_count = row_count, c(
    lapply(Filter(Negate(is.null), per_row), rep, each = ncol(codes)),
    list(variable = rep(colnames(codes), row_count)),
    lapply(per_value, function(x) as.vector(t(replace(x, is.nan(x), NA))))
  ))
}

# Returns each row's nearest unit outside the cluster of its BMU `unit`. With fewer than two
# clusters, returns its second nearest unit.
find_other_units <- function(map, view, unit, context) {
  cluster <- map$clusters$cluster
  if (max(cluster, 1) == 1) {
    if (ncol(map$codes) == 1) abort_argument("`map` has only 1 unit, so rows have no margin.")
    return(find_bmus(view, map$codes, context, k = 2L)$second)
  }
  other_unit <- rep(NA_integer_, length(unit))
  for (rows in split(seq_along(unit), cluster[unit])) {
    others <- which(cluster != cluster[unit[rows[1]]])
    nearest <- find_bmus(select_rows(view, rows), map$codes[, others, drop = FALSE], context)$unit
    other_unit[rows] <- others[nearest]
  }
  other_unit
}

# A deviation from a constant column lengthens both distances. That favors neither unit, but it can
# shrink the margin, so the contributions shrink in proportion.
add_constant_margins <- function(parts, map, prepared, context) {
  result <- list(distance = t(parts$distances))
  distance <- add_constant_deviations(result, map$recipe, prepared, context)$distance
  margin <- distance[, 2] - distance[, 1]
  factor <- ifelse(parts$margin > 0, margin / parts$margin, 1)
  list(margin = margin, contributions = parts$contributions * factor)
}
