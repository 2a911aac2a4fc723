# Growth of a map: insertion of a unit for each row that is far from all codes.

#' Add units for rows that a map does not cover
#'
#' Processes the rows in order. If a row is farther than `threshold` from every code, including
#' those added so far, a new unit is inserted with that row as its code. The unit goes in the free
#' cell nearest to the row's BMU. Existing units keep their indices and codes. Starting from a map
#' with one unit, this finds the number of clusters in the data.
#'
#' The grid is extended as needed, which may shift the positions of all existing units by the same
#' offset. A wrapped axis cannot be extended, so a ring or a torus cannot grow. Missing values in a
#' new code are taken from the code of the row's BMU. New classes, and constant columns that start
#' to vary, are added as in [som_continue()].
#'
#' @inheritParams som_continue
#' @param threshold Number or `NULL`: a distance, on the scale that [predict.som_map()] reports.
#'   `NULL` chooses a distance that the same number of rows from the training distribution would be
#'   very unlikely to exceed, estimated from the tail of the distances that [som_novelty()] uses. It
#'   is raised if a few rows of `newdata` extend that tail without a break.
#' @param limit Whole number: the maximum number of units to add. Exceeding it is an error.
#' @return The map with its new units, which are numbered after the existing ones. As with
#'   [som_continue()], its hits count both the previous and the new rows, [som_rows()] describes the
#'   new rows, and clusters are removed. `$growth$threshold` holds the threshold that was used.
#' @examples
#' map <- som_fit(iris[51:150, ], c(5, 4))
#' grown <- som_grow(map, iris[1:50, ])
#' tail(som_units(grown))
#'
#' seed <- som_fit(iris[1, ], c(1, 1), scale = "none")
#' table(predict(som_grow(seed, iris, threshold = 2)), iris$Species)
#' @export
som_grow <- function(map, newdata, threshold = NULL, ..., y = NULL, weights = NULL, limit = 1000,
                     threads = NULL) {
  check_dots(...)
  check_map(map)
  check_no_local_models(map, "som_grow()")
  check_newdata(newdata, "grow from")
  if (!is.null(threshold)) check_positive(threshold, "threshold")
  limit <- check_count(limit, "limit", 1, max_units)
  if (all(map$grid$wrap)) {
    abort(
      "`map` is a ", format(map$grid), ", which has no free cell to grow into. ",
      "Refit it with an axis that does not wrap."
    )
  }
  context <- new_context(threads)
  # In an unscaled map, deviations from a constant already count in the distance.
  counts_constants <- includes_constant_columns(map$recipe)
  extended <- extend_map(map, newdata, y, weights, activate = !counts_constants, context)
  candidates <- find_growth_candidates(extended$map, extended$data, context)
  tail <- map$growth$tail %||% fit_null_tail(map, context)
  threshold <- threshold %||% choose_growth_threshold(tail, candidates$distance)
  if (counts_constants && any(candidates$distance > threshold)) {
    extended <- activate_varying_columns(extended, newdata, y, weights, context)
    candidates <- find_growth_candidates(extended$map, extended$data, context)
  }
  candidates <- lapply(candidates, `[`, candidates$distance > threshold)
  new_units <- create_units(extended$map, extended$data, candidates, threshold, limit, context)
  grown <- append_units(extended$map, new_units, extended$data, context)
  grown$growth <- list(threshold = threshold, tail = tail)
  grown
}

# Returns the `row` index, the BMU (`unit`) and the `distance` of each row of `data` that has a BMU
# and a positive weight. The distance includes deviations in constant columns.
find_growth_candidates <- function(map, data, context) {
  bmus <- search_rows(map, data, context)
  row <- data$training$index %||% seq_along(bmus$unit)
  row <- row[!is.na(bmus$unit[row])]
  list(row = row, unit = bmus$unit[row], distance = bmus$distance[row])
}

min_tail_sample_size <- 10

# The exponential tail of the map's null distances, or NULL if there are too few to fit it.
fit_null_tail <- function(map, context) {
  null_distances <- estimate_null_distances(map, context)
  if (length(null_distances) >= min_tail_sample_size) fit_exponential_tail(null_distances)
}

# The default `threshold` for new rows whose BMU distances are `distances`.
choose_growth_threshold <- function(tail, distances) {
  if (is.null(tail)) {
    abort(
      "`map` was trained on too few rows to choose a default threshold, which needs ",
      min_tail_sample_size, " calibration distances. Give a `threshold`."
    )
  }
  initial <- max(
    estimate_max_distance(tail, length(distances)), 1.25 * tail$largest, .Machine$double.xmin
  )
  # A large `newdata` reveals more of a heavy tail than the calibration rows did. The threshold is
  # raised while that tail continues without a break, unless this admits more rows than the tail
  # beyond the calibration sample can plausibly hold.
  tail_distances <- sort(distances[distances > tail$start])
  threshold <- initial
  while (any(tail_distances > threshold) && sum(tail_distances <= threshold) > 20) {
    admitted <- tail_distances[tail_distances <= threshold]
    raised <- estimate_max_distance(fit_exponential_tail(admitted, 5), length(admitted))
    if (sum(tail_distances <= raised) <= length(admitted)) break
    threshold <- raised
    added_count <- sum(tail_distances > initial & tail_distances <= threshold)
    if (added_count > length(distances) / tail$rows) {
      return(initial)
    }
  }
  threshold
}

# The distance that the maximum of `row_count` draws from `tail` exceeds with probability 0.001.
estimate_max_distance <- function(tail, row_count) {
  tail$start + tail$scale * log(1000 * tail$share * max(row_count, 100))
}

# Creates a unit for each of `candidates` that is still farther than `threshold` from every code
# when it is processed. Returns the new units' source `rows`, the BMUs of those rows (`parents`) and
# the new `codes` (columns by units).
create_units <- function(map, data, candidates, threshold, limit, context) {
  limit <- min(limit, max_codebook_size %/% nrow(map$codes) - ncol(map$codes))
  capacity <- max(1, min(length(candidates$row), limit + 1))
  view <- select_rows(data$view, candidates$row)
  inserted <- insert_units(view, map$codes, candidates, threshold, capacity, context)
  indices <- seq_len(inserted$count)
  rows <- candidates$row[inserted$rows[indices]]
  if (inserted$count > limit) {
    abort(
      "Growth exceeded the `limit` of ", format_count(limit, "new unit"), ": by ",
      format_row(data$input, rows[inserted$count]), ", ", format_count(inserted$count, "row"),
      " had each added a unit. Choose a `threshold` larger than ", format_number(threshold),
      ", raise `limit`, or fit a new map."
    )
  }
  codes <- inserted$codes[, indices, drop = FALSE]
  list(rows = rows, parents = inserted$parents[indices], codes = codes)
}

# Returns `map` with the `new_units` of create_units(), and with the rows of `data` counted in.
append_units <- function(map, new_units, data, context) {
  new_count <- length(new_units$rows)
  pad_sums <- function(sums) if (!is.null(sums)) cbind(sums, matrix(0, nrow(sums), new_count))
  previous <- get_previous_state(map, context)
  previous$hits <- c(map$hits, integer(new_count))
  previous$sums <- pad_sums(map$sums)
  previous$keeps_codes <- TRUE
  previous$original_sums <- pad_sums(map$original_sums)
  previous$averages$sums <- pad_sums(map$averages$sums)
  previous$labels$sums <- pad_sums(map$labels$sums)
  outcome_codes <- if (!is.null(map$outcome_codes)) {
    view <- select_columns(copy_row_selection(data$training, NULL), -seq_len(nrow(map$codes)))
    extend_codes(map$outcome_codes, view, new_units)
  }
  grown <- strip_map(map)
  grown$grid <- grow_grid(map$grid, new_units$parents)
  codes <- rbind(cbind(map$codes, new_units$codes), outcome_codes)
  grown <- finalize_map(grown, codes, data, NULL, context, previous)
  if (!is.null(map$averages)) {
    view <- select_columns(data$raw, is_averaged_column(map$recipe))
    grown$averages$means <- extend_codes(map$averages$means, view, new_units)
  }
  grown
}

# For columns that are not searched: appends to `codes` (columns by units) each new unit's source
# row of `view`. Missing values are taken from the parent unit.
extend_codes <- function(codes, view, new_units) {
  existing_count <- ncol(codes)
  codes <- cbind(codes, t(get_values(select_rows(view, new_units$rows))))
  for (i in seq_along(new_units$rows)) {
    is_missing <- is.na(codes[, existing_count + i])
    codes[is_missing, existing_count + i] <- codes[is_missing, new_units$parents[i]]
  }
  codes
}
