# Selection of a grid by cross-validation.

#' Compare grids by cross-validation
#'
#' Fits a map on each grid and measures its quality on held-out rows. Up to 5,000 rows, this is
#' five-fold cross-validation. With more rows, a single fifth is held out. The split is random, and
#' the same for all grids. A table in parts is represented by about 100,000 evenly spaced rows.
#'
#' A larger map almost always fits slightly better, so the recommended grid is the one with the
#' fewest units that is close to the best: its proportion of variance explained is within 0.03 of
#' the highest or, if there is an outcome, its prediction error is within 5% of the lowest. A
#' grid with more units than `x` has rows is never recommended. A message says when the recommended
#' grid is the largest tried.
#'
#' @param x The data, in any form that [som_fit()] accepts, or a formula with the data in `data`.
#'   For `plot()`, a `som_comparison`.
#' @param grids List or `NULL`: the grids, each a size such as `c(12, 8)` or a [som_grid()]. `NULL`
#'   compares sheets with an aspect ratio of about 1.5, from 1/16 to 4 times the default number of
#'   units, but with no more units than rows.
#' @param ... Named arguments passed to [som_fit()] for every map. Must be empty for `plot()`.
#' @param measures Character vector: the measures of [som_quality()] to report in addition to the
#'   quantization error and the proportion of variance explained.
#' @return A data frame of class `som_comparison` with one row per grid: its name (`grid`), its
#'   number of `units`, the mean of each measure over the folds, and whether it is `recommended`.
#'   `empty` is the proportion of units without a training row. With an outcome, `error` is the
#'   misclassification rate or the root mean squared error. The attribute `"grid"` holds the
#'   recommended [som_grid()], if there is one.
#' @examples
#' sizes <- som_compare(iris, list(c(3, 2), c(6, 4), c(9, 6), c(12, 8)))
#' sizes
#' plot(sizes)
#' som_fit(iris, attr(sizes, "grid"))
#' @export
som_compare <- function(x, grids = NULL, ..., measures = c("topographic", "empty")) {
  check_newdata(x, "compare the grids on", "x")
  measures <- check_quality_measures(c("quantization", "explained", measures))
  spec <- new_comparison_spec(x, list(...))
  grids <- check_grids(grids %||% choose_candidate_grids(spec$row_count))
  row_folds <- sample(rep_len(1:5, spec$row_count))
  fold_scores <- lapply(if (spec$row_count > 5000) 1 else 1:5, function(fold) {
    do.call(rbind, lapply(grids, evaluate_grid, split_fold(spec, row_folds == fold), measures))
  })
  means <- fold_scores[[1]]
  means[] <- rowMeans(do.call(cbind, lapply(fold_scores, as.vector)), na.rm = TRUE)
  unit_counts <- vapply(grids, count_units, 0L)
  best <- recommend_grid(means, unit_counts, spec$row_count)
  inform_size_limit(names(grids), unit_counts, best, spec$row_count)
  comparison <- data.frame(
    grid = names(grids), units = unit_counts, replace(means, is.nan(means), NA),
    recommended = seq_along(grids) %in% best, row.names = NULL
  )
  structure(comparison, class = c("som_comparison", "data.frame"), grid = grids[[best]])
}

choose_candidate_grids <- function(row_count) {
  default_size <- choose_grid(row_count, c(1.5, 1))$size
  sizes <- unique(lapply(2^(-4:2 / 2), function(factor) pmax(round(default_size * factor), 1)))
  Filter(function(size) prod(size) <= row_count, sizes)
}

# Returns a named list of som_grid objects.
check_grids <- function(grids) {
  if (!is.list(grids) || is.object(grids) || any(c(length(grids), lengths(grids)) == 0)) {
    abort("`grids` must be a list of sizes or som_grid() objects, as in list(c(6, 4), c(12, 8)).")
  }
  grids <- lapply(grids, as_grid)
  if (has_distinct_names(grids)) {
    return(grids)
  }
  names <- vapply(grids, function(grid) format_size(grid$size), "")
  is_ambiguous <- names %in% names[duplicated(names)]
  stats::setNames(grids, replace(names, is_ambiguous, vapply(grids[is_ambiguous], format, "")))
}

# Splits the rows of `spec` by the logical vector `is_test`. Returns the `arguments` of som_fit()
# for the training rows, the `test_data`, and `test_y` if the outcome was passed as a vector.
split_fold <- function(spec, is_test) {
  arguments <- spec$arguments
  is_per_row <- names(arguments) %in% c("y", "weights") & lengths(arguments) > 1
  arguments[is_per_row] <- lapply(arguments[is_per_row], take_rows, !is_test)
  x <- spec$data
  select_data <- function(rows) {
    if (!inherits(x, "som_embedded_rows")) {
      return(take_rows(x, rows))
    }
    new_embedded_rows(x$embedding, take_rows(x$coordinates, rows))
  }
  list(
    arguments = c(spec$formula, list(select_data(!is_test)), arguments),
    test_data = select_data(is_test),
    test_y = if (length(spec$arguments$y) > 1) take_rows(spec$arguments$y, is_test)
  )
}

# Returns the index of the recommended grid. `means` is a matrix of grids by measures. Returns NA
# if every grid has more units than `row_count`.
recommend_grid <- function(means, unit_counts, row_count) {
  has_outcome <- "error" %in% colnames(means)
  loss <- if (has_outcome) means[, "error"] else -means[, "explained"]
  loss[is.na(loss)] <- Inf
  is_eligible <- unit_counts <= row_count
  min_loss <- min(loss[is_eligible], Inf)
  acceptable <- which(is_eligible & loss <= if (has_outcome) 1.05 * min_loss else min_loss + 0.03)
  acceptable[order(unit_counts[acceptable], loss[acceptable])[1]]
}

# Says if the recommendation `best` was limited by the candidates or by `row_count`.
inform_size_limit <- function(names, unit_counts, best, row_count) {
  eligible_counts <- unit_counts[unit_counts <= row_count]
  if (is.na(best)) {
    inform(
      "No grid is recommended, because each has more units than the ",
      format_count(row_count, "row"), ". Add smaller ones to `grids`."
    )
  } else if (length(unique(unit_counts)) > 1 && unit_counts[best] == max(eligible_counts)) {
    is_row_limited <- max(unit_counts) > row_count || 2 * unit_counts[best] > row_count
    inform(
      "The recommended grid, ", names[best], ", is the largest tried",
      if (is_row_limited) {
        paste0(" that has no more units than the ", format_count(row_count, "row"), ".")
      } else {
        ". A larger one may be better; add it to `grids`."
      }
    )
  }
}

# Fits a map to the training rows of `fold`, and returns the named measures on its test rows.
evaluate_grid <- function(grid, fold, measures) {
  arguments <- c(fold$arguments, list(grid = grid))
  map <- suppressMessages(do.call(som_fit, arguments), classes = "somatlas_message")
  threads <- fold$arguments$threads
  # A rare level is often absent from the training rows of a fold, which would raise a warning.
  suppress_package_warnings({
    quality <- unlist(som_quality(map, fold$test_data, measures, threads = threads))
    if ("empty" %in% measures) quality["empty"] <- map$quality$empty
    c(quality, error = compute_prediction_error(map, fold, new_context(threads)))
  })
}

# The misclassification rate or the RMSE on the test rows of `fold`. NULL without an outcome.
# Several outcomes are first divided by their standard deviations in the test rows.
compute_prediction_error <- function(map, fold, context) {
  if (is.null(map$labels)) {
    return(NULL)
  }
  rows <- prepare_newdata(map$recipe, fold$test_data, context)
  y <- read_outcome(map$recipe$outcome, rows$input, fold$test_y)
  bmus <- search_rows(map, rows, context, distance = FALSE)
  predicted <- predict_outcome(map, rows, bmus, get_outcome_types(map)[1], context)
  if (is.matrix(y)) {
    deviations <- get_deviations_or_one(compute_statistics(as_matrix_view(y), context))
    return(compute_outcome_error(c(t(predicted) / deviations), c(t(y) / deviations)))
  }
  compute_outcome_error(predicted, y)
}
