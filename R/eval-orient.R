# som_orient(), and the mirroring of a map.

#' Mirror a map so that a column is highest at the top left
#'
#' The orientation of a fitted map is arbitrary. `som_orient()` mirrors it horizontally, vertically,
#' both or not at all, so that the corner in which a column is highest is at the top left. A
#' corner's value is the mean of all units, with weights that fall steeply with distance from it.
#'
#' The units are renumbered. Codes, distances, adjacency and clusters are unchanged. On a hexagonal
#' grid a mirror can change which rows are offset, and the grid records that.
#'
#' @inheritParams som_codes
#' @param top_left String: a numeric, logical or ordered column of the training data, trained on or
#'   not.
#' @return The mirrored map.
#' @examples
#' map <- som_orient(som_fit(iris), top_left = "Petal.Length")
#' plot(map, "planes")
#' @export
som_orient <- function(map, top_left, ...) {
  check_dots(...)
  check_map(map)
  if (missing(top_left)) {
    abort_argument("`top_left` is missing. Name the column that should be highest there.")
  }
  totals <- get_column_totals(map, top_left, "top_left")
  values <- if (top_left %in% map$recipe$columns) {
    get_codes(map)[, top_left]
  } else {
    totals$sums / totals$weights
  }
  is_known <- is.finite(values)
  values <- values[is_known] / max(abs(values[is_known]), min_double)
  positions <- get_grid_positions(map$grid)
  mirrors <- list(integer(), 1L, 2L, 1:2)
  corner_means <- vapply(mirrors, function(axes) {
    stats::weighted.mean(values, compute_corner_weights(positions, axes)[is_known])
  }, 0)
  # The tolerance keeps rounding errors from mirroring a map again on every call.
  axes <- mirrors[[which.max(corner_means >= max(corner_means) - 1e-12)]]
  if (length(axes) == 0) map else mirror_map(map, axes)
}

# Returns each unit's weight for the corner that mirroring along `axes` moves to the top left.
# `positions` is from get_grid_positions().
compute_corner_weights <- function(positions, axes) {
  weigh_axis <- function(axis) {
    x <- positions[, axis] * if (axis %in% axes) -1 else 1
    (1 - (x - min(x)) / (diff(range(x)) + 1))^3
  }
  weigh_axis(1) * weigh_axis(2)
}

# Returns `map` mirrored along `axes`. Every field with one value per unit is reordered here.
mirror_map <- function(map, axes) {
  mirrored <- mirror_grid(map$grid, axes)
  sources <- mirrored$sources
  reorder <- function(x) if (is.matrix(x)) x[, sources, drop = FALSE] else x[sources]
  reorder_fields <- function(x, fields) {
    fields <- intersect(fields, names(x))
    replace(x, fields, lapply(x[fields], reorder))
  }
  convert_units <- function(units) replace(units, TRUE, order(sources)[units])

  map <- reorder_fields(
    map, c("codes", "outcome_codes", "sums", "original_sums", "hits", "unit_labels")
  )
  if (!is.null(map$averages)) map$averages <- reorder_fields(map$averages, c("sums", "means"))
  if (!is.null(map$clusters)) map$clusters <- reorder_fields(map$clusters, c("cluster", "group"))
  if (!is.null(map$labels)) {
    map$labels <- reorder_fields(map$labels, c("sums", "estimates"))
    map$labels$label <- take_rows(map$labels$label, sources)
  }
  if (!is.null(map$local_models)) {
    map$local_models <- lapply(map$local_models, reorder_fields, "coefficients")
  }
  if (!is.null(map$calibration)) map$calibration$units <- convert_units(map$calibration$units)
  if (!is.null(map$rows)) map$rows$unit <- convert_units(map$rows$unit)
  map$grid <- mirrored$grid
  map$version <- map_version
  map
}
