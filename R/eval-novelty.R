# Novelty detection. The null distribution of BMU distances comes from map-calibration.R.

#' Detect rows that are unlike the training data
#'
#' Compares each row's distance to its BMU with the distances expected for new rows from the
#' training distribution. Training rows are closer to their BMUs than new rows, because they moved
#' the codes toward themselves. The expected distances therefore come from up to 2,000 training rows
#' with a leave-one-out correction, which removes the influence of each row and of its copies. If
#' consecutive training rows are correlated, as in a time series, the distances come from five
#' held-out blocks of rows instead. Row weights count as frequencies.
#'
#' A row of `newdata` that the map was trained on is also judged with itself left out, so the
#' training data can be screened for errors.
#'
#' Columns whose heavy tails were compressed by the automatic scaling get a second test, of a row's
#' most extreme value against the map's sample of rows. `p` is then the smaller p-value of the two
#' tests, corrected for their number. This needs stored rows that are not serially correlated.
#'
#' Novelty is measured with the map's distance. It cannot detect a change that the map's scaling,
#' `importance` or dimension reduction removes, such as an extreme value with `scale = "rank"`. Two
#' changes are always novel, with a `p` of 0: a level that was not in the training data, and a
#' different value in a column that was constant.
#'
#' @inheritParams som_codes
#' @param newdata The rows to test, in memory or in [parts][som_parts()].
#' @param level Number between 0 and 1: the significance level, which is the expected proportion of
#'   rows from the training distribution that are flagged.
#' @inheritParams som_fit
#' @return A data frame of class `som_novelty`, with one row per row of `newdata` and these columns:
#'   * `distance`: the distance to the BMU; for a training row, with that row left out.
#'   * `p`: the probability that a row from the training distribution is at least this far from its
#'     BMU.
#'   * `novel`: whether `p <= level`.
#'   * `column`: the name of the column that differs most from the BMU's code. It is `NA` for a map
#'     fitted to a distance matrix.
#'
#'   A row with no usable value gets `NA`.
#' @seealso [plot.som_novelty()], and [som_drift()] for changes that affect many rows slightly.
#' @examples
#' map <- som_fit(iris[-(1:3), ])
#' new_rows <- iris[1:3, ]
#' new_rows$Sepal.Width[2] <- 8
#' som_novelty(map, new_rows)
#' @export
som_novelty <- function(map, newdata, level = 0.01, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  check_ordered_newdata(newdata)
  check_significance_level(level)
  null_distances <- get_null_distances(map, "novelty detection", new_context(threads))
  mapper <- function(partition, job, context) {
    rows <- suppress_package_warnings(get_prepared_rows(partition, map$recipe, context))
    names <- get_row_ids(map$recipe, rows$input) %||% rows$input$row_names
    list(c(score_novelty(map, rows, null_distances, context), list(names = names)))
  }
  parts <- map_reduce_newdata(map, newdata, mapper, c, threads = threads)
  bind_field <- function(field) unlist(lapply(parts, `[[`, field), use.names = FALSE)
  inform_mostly_missing_rows(sum(bind_field("mostly_missing_count")))
  p <- bind_field("p")
  result <- new_data_frame(list(
    distance = bind_field("distance"), p = p, novel = p <= level,
    column = map$recipe$variables$name[bind_field("variable")]
  ))
  names <- bind_field("names")
  are_valid <- length(names) == length(p) && !anyNA(names) && !anyDuplicated(names)
  if (are_valid && length(names) > 0) rownames(result) <- names
  structure(result, class = c("som_novelty", "data.frame"))
}

check_ordered_newdata <- function(newdata) {
  check_newdata(newdata, "test")
  if (is_spark(newdata)) {
    abort("`newdata` must have ordered rows, which a Spark table lacks. Use som_parts().")
  }
}

# Returns estimate_null_distances(), or raises an error if `purpose` cannot use them.
get_null_distances <- function(map, purpose, context) {
  check_has_hits(map, purpose)
  null_distances <- estimate_null_distances(map, context)
  # A few rows on a large grid each get a code of their own, as after som_continue(forget = TRUE).
  is_sparse_grid <- !is.null(map$calibration$frequencies) && length(map$hits) > 4 * sum(map$hits)
  min_count <- if (is_sparse_grid) 10 else 2
  if (length(null_distances) < min_count) {
    abort(
      "`map` was trained on too few rows: it must have at least ", min_count, " calibration ",
      "distances, not ", length(null_distances), ". Refit it with more rows."
    )
  }
  null_distances
}

# Returns the `distance`, the `p` value and the farthest `variable` of each of the prepared `rows`.
score_novelty <- function(map, rows, null_distances, context) {
  bmus <- leave_out_training_rows(map, rows, search_rows(map, rows, context), context)
  unseen_variable <- find_unseen_values(map$recipe, rows, context)
  has_unseen_value <- !is.na(unseen_variable)
  distance_test <- list(
    p = compute_novelty_p_values(map, bmus, null_distances),
    variable = find_farthest_variables(map, rows, bmus$unit, context)
  )
  test <- combine_novelty_tests(distance_test, test_compressed_tails(map, rows))
  list(
    distance = bmus$distance,
    p = replace(test$p, has_unseen_value, 0),
    variable = replace(test$variable, has_unseen_value, unseen_variable[has_unseen_value]),
    mostly_missing_count = count_mostly_missing_rows(bmus$observed)
  )
}

# `bmus` is from leave_out_training_rows().
compute_novelty_p_values <- function(map, bmus, null_distances) {
  if (is.null(map$calibration$frequencies)) {
    return(compute_p_values(bmus$distance, null_distances))
  }
  trimmed <- trim_gross_outliers(null_distances)
  p <- compute_p_values(bmus$distance, trimmed)
  # A training row must not count its own distance, which is the same as dropping the largest one.
  if (length(trimmed) == length(null_distances) && length(trimmed) > 2) {
    rows <- bmus$training_rows
    p[rows] <- compute_p_values(bmus$distance[rows], trimmed[-length(trimmed)])
  }
  p
}

# Drops up to 2% of `sorted_distances` from the top, if a gap of over 10 tail scales separates them
# from the rest. A few corrupt training rows would otherwise hide each other and later outliers.
trim_gross_outliers <- function(sorted_distances) {
  count <- length(sorted_distances)
  for (kept_count in if (count >= 20) (count - max(2, ceiling(0.02 * count))):(count - 1)) {
    kept <- sorted_distances[seq_len(kept_count)]
    tail <- fit_exponential_tail(kept)
    if (tail$scale > 0 && sorted_distances[kept_count + 1] - tail$largest > 10 * tail$scale) {
      return(kept)
    }
  }
  sorted_distances
}

check_significance_level <- function(level) {
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) {
    abort(
      "`level` must be one number between 0 and 1, such as 0.01",
      if (is.numeric(level) && length(level) == 1) paste0(", not ", level), "."
    )
  }
}

# For each of the prepared `rows`, the index of a variable that has an unseen level or that deviates
# from its constant training value. NA if there is none.
find_unseen_values <- function(preprocessor, rows, context) {
  variables <- rep(NA_integer_, rows$input$row_count)
  variable_indices <- get_variable_indices(preprocessor$variables)
  for (column in find_deviating_columns(preprocessor, rows$raw, context)) {
    constant <- preprocessor$constant[sum(preprocessor$status[seq_len(column)] == "constant")]
    deviating_rows <- which(deviates_from_constant(get_column(rows$raw, column), constant))
    variables[deviating_rows] <- variable_indices[column]
  }
  for (variable in which(has_levels(preprocessor$variables))) {
    values <- get_input_column(rows$input, rows$positions[variable])
    unseen_levels <- find_unseen_levels(values, preprocessor$variables, variable)
    if (length(unseen_levels) > 0) variables[as.character(values) %in% unseen_levels] <- variable
  }
  variables
}

# Whether each variable is categorical or ordered.
has_levels <- function(variables) {
  lengths(variables$levels) > 0 | lengths(variables$rank_levels %||% variables$levels) > 0
}

# For each of the prepared `rows`, the index of the variable that differs most from the code of its
# `unit`. NA for encoded input and for rows without a BMU.
find_farthest_variables <- function(map, rows, unit, context) {
  preprocessor <- map$recipe
  if (!is.null(get_encoder(preprocessor))) {
    return(rep(NA_integer_, length(unit)))
  }
  unreduced <- get_unreduced_data(map, rows)
  variable_indices <- get_variable_indices(preprocessor$variables)[preprocessor$status == "active"]
  columns <- find_farthest_columns(unreduced$view, unreduced$codes, as.integer(unit), context)
  variable_indices[columns]
}
