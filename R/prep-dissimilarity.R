# Dissimilarities between the rows of a table. They are applied as a reduction, whose outputs are
# the coordinates of prep-relational.R, so that the map still has the table's columns.

#' Train on dissimilarities between rows
#'
#' Dynamic time warping, Bray-Curtis dissimilarity and distance functions give a relational map, as
#' does a [dist] object that is not Euclidean. Each unit is a weighted mean of the training rows,
#' defined by their dissimilarities alone. Distances, quality measures, the U-matrix and novelty are
#' in the units of the dissimilarity. [som_codes()] and the component planes show the
#' neighborhood-weighted means of the original columns.
#'
#' The `distance` of [som_fit()] can also be a function of two matrices that returns the matrix of
#' distances between their rows, as `proxy::dist()` does. It must be symmetric, and 0 between equal
#' rows. The map stores the function with its environment. By default, columns are not scaled.
#'
#' @section Landmarks:
#' Each row is compared with up to 500 evenly spaced training rows, which the map stores. Up to 500
#' rows, the map is exact. With more, it approximates the dissimilarities by 100 axes and each row's
#' distance from them, and time and memory are linear in the number of rows. The dissimilarities
#' between rows that are added by [som_continue()] are also inferred from the landmarks.
#'
#' The variance explained of the training rows is capped at the proportion of the squared
#' dissimilarities that lies between the units. For a table of over 500 rows, the cap is a lower
#' confidence bound from a sample of the pairs.
#'
#' @section Medoids:
#' The squared distance to a mean can be negative. The lowest value still decides the BMU, and the
#' distance is reported as 0. If even the square roots of the dissimilarities are not Euclidean, as
#' is usual for dynamic time warping, such values would misplace rows. Training then ends with up to
#' ten epochs that make each code a medoid: a different training row for each unit, chosen from up
#' to 5,000. `print()` states this. A map with more units than such rows keeps its means.
#'
#' A local search on up to 1,000 rows then exchanges medoids for other rows, to lower the
#' quantization error, and between units, to order the map. It is omitted with over 400 units, with
#' a final `radius` of your own above about 0.6, in supervised training and in [som_continue()].
#'
#' @param method String: the dissimilarity.
#'   * `"dtw"`: dynamic time warping of rows that are time series. It is the lowest sum of absolute
#'     differences along a warping path, on which a diagonal step counts twice, as in the default of
#'     the dtw package. Missing values are interpolated linearly, and at either end repeat the
#'     nearest value.
#'   * `"bray"`: Bray-Curtis dissimilarity, `sum(abs(x - y)) / sum(x + y)`, for abundances of at
#'     least 0. It uses the columns that both rows have, and is 0 between two rows of zeros.
#' @param ... Must be empty.
#' @param window Number from 0 to 1, or `NULL` for 0.1: for `"dtw"`, the largest shift in time, as a
#'   fraction of the number of columns. It is rounded to whole columns.
#' @return An object of class `som_distance`, for the `distance` of [som_fit()].
#' @examples
#' years <- matrix(nottem, ncol = 12, byrow = TRUE, dimnames = list(1920:1939, month.abb))
#' map <- som_fit(years[1:18, ], c(3, 2), distance = som_distance("dtw", window = 0.2))
#' predict(map, years[19:20, ])
#' @export
som_distance <- function(method, ..., window = NULL) {
  check_dots(...)
  method <- check_choice(if (!missing(method)) method, dissimilarity_methods, "method")
  if (!is.null(window) && method != "dtw") {
    abort_argument(
      "`window` applies only to method = \"dtw\", not ", quote_text(method), ". Omit it."
    )
  }
  window <- window %||% if (method == "dtw") 0.1 else 0
  if (!is.numeric(window) || !isTRUE(window >= 0 & window <= 1)) {
    abort_argument(
      "`window` must be one number from 0 to 1, not ", format_invalid_value(window), "."
    )
  }
  structure(list(method = method, window = as.double(window)), class = "som_distance")
}

#' @export
print.som_distance <- function(x, ...) {
  cat("<som_distance> ", format_dissimilarity(x), "\n", sep = "")
  invisible(x)
}

# In the order of som_dissimilarity_kind in src/core/distance/dissimilarity.h.
dissimilarity_methods <- c("dtw", "bray")

format_dissimilarity <- function(dissimilarity) {
  switch(dissimilarity$method,
    dtw = paste0("dynamic time warping with a window of ", 100 * dissimilarity$window, "%"),
    bray = "Bray-Curtis",
    "a user-defined function"
  )
}

# Converts each form of a dissimilarity to a som_distance. Any other `distance` is unchanged.
as_distance <- function(distance) {
  if (is.function(distance)) {
    return(structure(list(method = "function", compute = distance), class = "som_distance"))
  }
  is_builtin <- is_string(distance) && distance %in% dissimilarity_methods
  if (is_builtin) som_distance(unname(distance)) else distance
}

# Replaces a dissimilarity in the settings of `fit_input` by the reduction that applies it.
resolve_dissimilarity <- function(fit_input) {
  settings <- fit_input$settings
  if (!inherits(settings$distance, "som_distance")) {
    return(fit_input)
  }
  conflicts <- c(reduce = !is.null(settings$reduce), `keep_rows = FALSE` = !settings$keep_rows)
  if (any(conflicts)) {
    abort_argument(
      "`", names(which(conflicts))[1], "` is not possible if `distance` is ",
      format_dissimilarity(settings$distance), ", which compares each row with stored training ",
      "rows. Omit it."
    )
  }
  settings$reduce <- list(method = "dissimilarity", dissimilarity = unclass(settings$distance))
  settings$distance <- "euclidean"
  settings$scale <- settings$scale %||% "none"
  replace(fit_input, "settings", list(settings))
}

# Returns a reduction (see fit_reduction()) that has, instead of stages, the `dissimilarity`, the
# `landmarks` as a matrix of rows by columns, and the `relational` space.
fit_dissimilarity_reduction <- function(reduce, view, context) {
  landmarks <- get_values(sample_rows(view, max_embedding_landmarks))
  colnames(landmarks) <- reduce$column_names
  distances <- compute_dissimilarities(reduce$dissimilarity, landmarks, landmarks, context)
  errors <- c(diag(distances), abs(distances - t(distances)))
  if (any(errors > 1e-6 * max(distances, 0, na.rm = TRUE), na.rm = TRUE)) {
    abort_argument(
      "`distance` must be symmetric and 0 between equal rows, but deviates from that by ",
      format(max(errors, na.rm = TRUE)), ". Correct the function."
    )
  }
  diag(distances) <- 0
  relational <- fit_relational_space(decompose_distances(distances), count_total_rows(view))
  list(
    method = reduce$method, space = view$metric, dissimilarity = reduce$dissimilarity,
    landmarks = landmarks, relational = relational, dims = relational$stage$dims + 2L
  )
}

# As apply_stages(), for the result of fit_dissimilarity_reduction().
apply_dissimilarity_reduction <- function(reduction, view, context) {
  all_rows <- copy_row_selection(view, NULL)
  landmarks <- reduction$landmarks
  out <- matrix(NA_real_, all_rows$length, reduction$dims)
  for (rows in split_row_chunks(seq_len(all_rows$length), max(dim(landmarks)))) {
    values <- get_values(select_rows(all_rows, rows))
    colnames(values) <- colnames(landmarks)
    is_usable <- rowSums(!is.na(values)) > 0
    if (!any(is_usable)) next
    values <- values[is_usable, , drop = FALSE]
    distances <- compute_dissimilarities(reduction$dissimilarity, values, landmarks, context)
    out[rows[is_usable], ] <-
      compute_relational_coordinates(reduction$relational, distances, context)
  }
  copy_row_selection(as_matrix_view(out), view)
}

# Returns the matrix of dissimilarities from the rows of `values` to those of `landmarks`.
compute_dissimilarities <- function(dissimilarity, values, landmarks, context) {
  method <- dissimilarity$method
  if (method == "function") {
    return(call_distance_function(dissimilarity$compute, values, landmarks))
  }
  if (method == "bray" && any(values < 0, na.rm = TRUE)) {
    abort(
      "distance = \"bray\" needs values of at least 0 after any `transform` and `scale`, but ",
      "column ", quote_text(colnames(values)[which(values < 0, arr.ind = TRUE)[1, 2]]),
      " has a negative one. Choose another `distance`."
    )
  }
  prepare <- if (method == "dtw") function(x) t(interpolate_series(x)) else t
  problem <- list(
    kind = match(method, dissimilarity_methods), rows = prepare(values),
    landmarks = prepare(landmarks), max_lag = as.integer(round(dissimilarity$window * ncol(values)))
  )
  compute_landmark_distances(problem, context)
}

# Fills the missing values in each row of `values`, which has at least one observed value.
interpolate_series <- function(values) {
  for (row in which(rowSums(is.na(values)) > 0)) {
    times <- which(!is.na(values[row, ]))
    method <- if (length(times) > 1) "linear" else "constant"
    values[row, ] <-
      stats::approx(times, values[row, times], seq_len(ncol(values)), method, rule = 2)$y
  }
  values
}

call_distance_function <- function(compute, values, landmarks) {
  distances <- unclass(compute(values, landmarks))
  shape <- c(nrow(values), nrow(landmarks))
  if (!is.numeric(distances) || !identical(dim(distances), shape)) {
    abort_argument(
      "`distance` must return a numeric matrix with a row for each row of its first argument and ",
      "a column for each row of its second (", format_size(shape), "), not ",
      format_class(distances), " and length ", length(distances), "."
    )
  }
  invalid <- distances[which(distances < 0 | distances > max_value)]
  if (length(invalid) > 0) {
    abort_argument("`distance` must return finite numbers of at least 0, not ", invalid[1], ".")
  }
  matrix(as.double(distances), shape[1])
}

# As validate_reduction(), for the result of fit_dissimilarity_reduction().
validate_landmark_reduction <- function(reduction, column_count) {
  dissimilarity <- reduction$dissimilarity
  validate_list(dissimilarity)
  validate_text(dissimilarity$method, 1, c(dissimilarity_methods, "function"))
  if (dissimilarity$method == "function") {
    validate_that(dissimilarity$compute, is.function(dissimilarity$compute))
  } else {
    validate_doubles(dissimilarity$window, 1, 0, 1)
  }
  validate_doubles(reduction$landmarks, c(NA, column_count), -max_value, max_value, TRUE)
  validate_that(reduction$landmarks, all(rowSums(!is.na(reduction$landmarks)) > 0))
  dims <- validate_relational_space(reduction$relational, nrow(reduction$landmarks))
  validate_integers(reduction$dims, 1, dims, dims)
  dims
}
