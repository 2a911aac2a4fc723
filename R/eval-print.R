# The print() and summary() methods of a map.

#' Print or summarize a map
#'
#' `print()` shows the data that the map was trained on, the columns that were excluded, and the
#' quality of the fit. `summary()` adds the training settings, the distribution of rows over the
#' units, and a table of the columns.
#'
#' @param x,object A `som_map`, as returned by [som_fit()].
#' @param ... Ignored by `print()`; must be empty for `summary()`.
#' @return `print()` returns the map invisibly. `summary()` returns a list of class
#'   `summary.som_map` that includes:
#'   * `quality`: see [som_quality()].
#'   * `error`, for a map with an outcome: the leave-one-out misclassification rate or root mean
#'     squared error, with row weights. It is estimated from up to 2,000 rows, by removing each
#'     row's influence on the codes and labels. With `supervise` and at most 5,000 rows, it is
#'     estimated by retraining without each fifth of the rows. With `supervise = "metric"`, it is
#'     the cross-validated error of the local models, for each outcome.
#'   * `columns`: one row per trained column, with its proportion of `missing` values, its `lowest`
#'     and `highest` value in the codebook, and the proportion of its variance `explained` by the
#'     codes. The last is computed on the sample of rows stored in the map, and is `NA` with
#'     dimension reduction.
#'   * `relevance`, with `supervise = "metric"`: one row per trained `variable`, with its learned
#'     `relevance`, highest first. The relevances sum to 1.
#'   * `clusters`, after [som_cluster()]: one row per `cluster` and `column`, with the number of
#'     `rows` in the cluster, their `share` of the total weight, their `mean` and the `overall` mean
#'     in original units, and the `contrast`: the difference between the two, in standard
#'     deviations of the unit means. Each cluster's largest contrasts come first, and are printed.
#'     The means are `exact`, except for ranked columns in a map saved by somatlas 0.1.0. See
#'     [som_profile()] for other columns, groups and summaries.
#' @examples
#' map <- som_fit(airquality, vars = c("Ozone", "Solar.R", "Wind", "Temp"))
#' map
#' summary(map)
#' @export
print.som_map <- function(x, ...) {
  check_map(x, "x")
  print_summary_lines(build_summary_lines(x, 8), paste("<som_map>", format(x$grid)))
  invisible(x)
}

#' @rdname print.som_map
#' @export
summary.som_map <- function(object, ...) {
  check_dots(...)
  check_map(object, "object")
  lines <- c(
    build_summary_lines(object, 50),
    Error = format_outcome_error_line(object),
    Training = format_training_line(object),
    Units = format_hits_line(object),
    Weights = format_weights_line(object),
    Novelty = if (isTRUE(object$calibration$serial)) "calibrated for serially correlated rows"
  )
  structure(
    list(
      grid = object$grid,
      facts = lines,
      quality = new_data_frame(object$quality),
      error = get_local_model_errors(object) %||% object$calibration$outcome_error,
      columns = summarize_map_columns(object),
      relevance = get_variable_relevance(object),
      clusters = compute_cluster_profiles(object)
    ),
    class = "summary.som_map"
  )
}

#' @export
print.summary.som_map <- function(x, ...) {
  print_summary_lines(x$facts, paste("<som_map>", format(x$grid)))
  columns <- utils::head(x$columns, 50)
  for (name in c("missing", "explained")) columns[[name]] <- format_percent(columns[[name]])
  for (name in c("lowest", "highest")) columns[[name]] <- format_number(columns[[name]])
  cat("\n")
  print(columns, row.names = FALSE)
  omitted_count <- nrow(x$columns) - nrow(columns)
  if (omitted_count > 0) cat("... and", format_count(omitted_count, "more column"), "in $columns\n")
  if (!is.null(x$clusters)) {
    print_summary_lines(format_cluster_profiles(x$clusters), "\nWhat sets the clusters apart")
  }
  invisible(x)
}

# Prints each element of `lines` after its name, aligned and wrapped to the console width.
print_summary_lines <- function(lines, heading) {
  cat(heading, "\n", sep = "")
  labels <- format(paste0(names(lines), ": "))
  indent <- strrep(" ", nchar(labels[1]))
  for (i in seq_along(lines)) {
    wrapped <- strwrap(lines[[i]], max(getOption("width") - nchar(indent), 30))
    cat(paste0(c(labels[i], rep(indent, length(wrapped) - 1)), wrapped), sep = "\n")
  }
}

format_outcome_error_line <- function(map) {
  error <- map$calibration$outcome_error
  if (is.null(error)) {
    return(NULL)
  }
  if (is.factor(map$labels$label)) {
    paste(format_percent(error), "misclassified (leave-one-out estimate)")
  } else {
    paste("RMSE", format_number(error), "(leave-one-out estimate)")
  }
}

format_weights_line <- function(map) {
  if (is_weighted(map)) {
    shares <- format_percent(stats::quantile(proportions(get_unit_weights(map)), c(0, 1, 0.5)))
    paste0(shares[1], " to ", shares[2], " of the total weight per unit, median ", shares[3])
  }
}

summarize_map_columns <- function(map) {
  codes <- get_codes(map)[, map$recipe$status == "active", drop = FALSE]
  ranges <- apply(codes, 2, range)
  data.frame(
    column = colnames(codes),
    missing = map$missing %||% NA_real_,
    lowest = ranges[1, ],
    highest = ranges[2, ],
    explained = if (is.null(map$recipe$reduction)) compute_explained_by_column(map) else NA_real_,
    row.names = NULL
  )
}

# The proportion of each active column's variance that the BMUs' codes explain, in the map's sample.
compute_explained_by_column <- function(map) {
  values <- t(get_pooled_sample(map))
  weights <- proportions(get_sample_weights(map) %||% rep(1, ncol(values)))
  weights <- rep(weights, each = nrow(values))
  means <- rowSums(values * weights, na.rm = TRUE) / rowSums(weights * !is.na(values))
  deviations <- (values - means) * sqrt(weights)
  unit <- find_bmus(as_codebook_view(values, map$recipe$space), map$codes, new_context())$unit
  errors <- (values - map$codes[, unit, drop = FALSE]) * sqrt(weights)
  # Dividing by the L1 norm keeps the squares from overflowing or underflowing.
  norms <- rowSums(abs(deviations), na.rm = TRUE)
  sum_squares <- function(x) rowSums((x / norms)^2, na.rm = TRUE)
  ifelse(norms > 0, 1 - sum_squares(errors) / sum_squares(deviations), NA_real_)
}
