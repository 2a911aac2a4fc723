# som_profile(): summaries of columns by cluster, unit or any other group.

#' Profile clusters or other groups of rows
#'
#' Summarizes columns by cluster, by unit or by any columns, and compares each group with all rows.
#' [plot()][plot.som_profile] draws the result as a heatmap.
#'
#' @section Rows:
#' Missing values are skipped, and so are rows without a BMU. Rows count with the weights of the
#' fit: `newdata` must have the weights column, or be the training table itself. Otherwise each row
#' counts once.
#'
#' With `newdata = NULL`, the map supplies its training rows. A map fitted in memory keeps the
#' untrained columns. It keeps the values of the trained columns for up to 2,000 rows and 100,000
#' values, and otherwise only their means by unit. A call that needs more is an error.
#'
#' @section Summaries:
#' Means take one pass and no memory per row. Any other `summary` holds the `vars` of all rows in
#' memory, also for parts and Spark tables, where it peaks at 16 bytes per value.
#'
#' `mean`, `median`, `sum`, `min`, `max` and `length` use row weights exactly, and so does a
#' function with a parameter `w`, `weight`, `weights` or `wt`. Any other function receives each
#' value as often as its weight. If the weights are not whole numbers or add up to over 10 million,
#' it receives 10,000 evenly spaced quantiles of the weighted values instead.
#'
#' @inheritParams som_codes
#' @inheritParams predict.som_map
#' @param newdata `NULL` for the training rows, or rows in any form that [predict.som_map()]
#'   accepts, including [parts][som_parts()] and Spark tables.
#' @param vars Character vector or `NULL`: the columns to summarize, trained or not. `NULL` means
#'   the trained columns. Names on the vector are display names for the heatmap.
#' @param by Character vector: `"cluster"`, `"unit"`, or any columns. For [parts][som_parts()],
#'   `"part"` is the name of each part, or its file name. `NA` in a column is a group of its own.
#' @param summary A function that reduces a numeric vector to one number, such as [median()].
#' @return A data frame of class `som_profile`, with one row per nonempty group and variable. It has
#'   the `by` columns and:
#'   * `variable`: the name of the column. A categorical column has one row per level, named as in
#'     `"Species.setosa"`.
#'   * `value`: the group's summary in original units. For a level, its proportion in the group.
#'   * `overall`: the same for all rows.
#'   * `effect`: `value - overall`, in standard deviations of the variable over all rows.
#'   * `n`: the number of rows in the group that have a value, or their total weight.
#'
#'   The attribute `display_names` is a data frame with each `variable`, its `name` in the heatmap,
#'   and whether it `is_level` of a categorical column.
#' @seealso [som_counts()], [som_explain()]
#' @examples
#' map <- som_cluster(som_fit(iris, c(6, 4)), 3)
#' som_profile(map)
#' som_profile(map, vars = c("Petal.Length", "Species"), summary = median)
#' som_profile(map, vars = "Petal.Length", by = c("Species", "cluster"))
#' @export
som_profile <- function(map, newdata = NULL, vars = NULL, by = "cluster", summary = mean, ...,
                        threads = NULL) {
  check_dots(...)
  check_map(map)
  by <- check_column_names(by, "by")
  check_result_names(by, c("variable", "value", "overall", "effect", "n"), "by")
  if (!is.function(summary)) {
    abort_argument(
      "`summary` must be a function, such as median, not ", format_invalid_value(summary), "."
    )
  }
  display_names <- stats::setNames(as.character(vars), names(vars))
  vars <- check_column_names(vars, "vars") %||% setdiff(map$recipe$variables$name, by)
  if (length(vars) == 0) abort_argument("`vars` must name at least one column.")
  of <- intersect(by, c("cluster", "unit"))
  for (level in of) get_unit_keys(map, level, "by")

  is_mean <- identical(summary, mean)
  groups <- aggregate_rows(map, newdata, setdiff(by, of), of, vars, !is_mean, threads)
  measures <- compute_group_measures(groups, summary, new_context(threads))
  profile <- build_profile_table(groups$keys[by], measures)
  attr(profile, "display_names") <- get_profile_names(map, groups, measures, display_names)
  attr(profile, "summary_name") <- get_summary_name(summary)
  profile
}

# Returns the plural name of a common `summary` for the heatmap, or NULL.
get_summary_name <- function(summary) {
  known <- list(Means = mean, Medians = stats::median, Sums = sum, Minima = min, Maxima = max)
  unlist(lapply(names(known), function(name) if (identical(summary, known[[name]])) name))
}

# Keeps the attributes that the heatmap needs, which `[` drops when it selects columns.
#' @export
`[.som_profile` <- function(x, ...) {
  result <- NextMethod()
  if (!is.data.frame(result)) {
    return(result)
  }
  for (name in c("display_names", "summary_name")) attr(result, name) <- attr(x, name)
  result
}

# Rejects key columns whose names the result uses for other columns.
check_result_names <- function(names, reserved, arg) {
  conflicts <- intersect(names, reserved)
  if (length(conflicts) > 0) {
    abort_argument(
      "`", arg, "` names ", quote_text(conflicts[1]), ", which is also a column of the result. ",
      "Rename that column in `newdata`."
    )
  }
}

# Summarizes the result of aggregate_rows(). A measure is a numeric variable, or one level of a
# categorical one. Returns `value` and `n` as matrices of groups by measures, and for each measure
# its `name`, its `index` in `groups$vars`, its `level` (or NA), and its `overall` value and
# standard `deviation`.
compute_group_measures <- function(groups, summary, context) {
  levels <- lapply(groups$categories, colnames)
  variables <- list(name = groups$vars, levels = levels)
  index <- get_variable_indices(variables)
  level <- unlist(lapply(levels, `%||%`, NA_character_))
  sums <- groups$sums[, index, drop = FALSE]
  observed <- groups$observed[, index, drop = FALSE]
  for (k in which(lengths(levels) > 0)) {
    sums[, index == k] <- groups$categories[[k]]
    observed[, index == k] <- rowSums(groups$categories[[k]])
  }
  value <- sums / observed
  overall <- colSums(sums) / colSums(observed)
  deviation <- groups$statistics$deviation[index]
  is_level <- !is.na(level)
  deviation[is_level] <- sqrt(pmax(overall * (1 - overall), 0)[is_level])
  # Bessel's correction applies only if the weights are frequencies.
  total <- colSums(observed)
  if (!groups$is_fractional) deviation <- deviation * sqrt(total / pmax(total - 1, 1))
  if (!is.null(groups$values)) {
    summaries <- summarize_groups(groups$values, nrow(value), summary, context)
    value[, !is_level] <- summaries[-nrow(summaries), ]
    overall[!is_level] <- summaries[nrow(summaries), ]
  }
  if (is.integer(groups$weights)) {
    observed <- array(as_count(round(observed), max(total)), dim(observed))
  }
  list(
    name = get_column_names(variables), index = index, level = level, n = observed,
    value = replace(value, is.nan(value), NA), overall = replace(overall, is.nan(overall), NA),
    deviation = deviation
  )
}

# `keys` has one row per group, and `measures` is from compute_group_measures().
build_profile_table <- function(keys, measures) {
  sorted <- order_keys(keys)
  flatten <- function(x) as.vector(t(x[sorted, , drop = FALSE]))
  repeat_by_group <- function(x) rep(x, length(sorted))
  value <- flatten(measures$value)
  overall <- repeat_by_group(measures$overall)
  deviation <- repeat_by_group(measures$deviation)
  effect <- (value - overall) / deviation
  effect[which(deviation == 0 & !is.na(value))] <- 0
  columns <- c(
    take_keys(keys, rep(sorted, each = length(measures$name))),
    list(
      variable = repeat_by_group(measures$name), value = value, overall = overall,
      effect = replace(effect, is.nan(effect), NA), n = flatten(measures$n)
    )
  )
  structure(new_data_frame(columns, length(value)), class = c("som_profile", "data.frame"))
}

# Returns a data frame with the display `name` of each `variable` of a profile, and whether it
# `is_level`. `named_vars` is the argument `vars`.
get_profile_names <- function(map, groups, measures, named_vars) {
  names <- ifelse(is.na(groups$labels), get_display_names(map, groups$vars), groups$labels)
  given <- (names(named_vars) %||% character())[match(groups$vars, named_vars)]
  names <- ifelse(given %in% c("", NA), names, given)[measures$index]
  is_level <- !is.na(measures$level)
  names[is_level] <- paste0(names, ": ", measures$level)[is_level]
  data.frame(variable = measures$name, name = names, is_level)
}
