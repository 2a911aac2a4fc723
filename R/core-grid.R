# Grids: construction, validation, unit coordinates and printing.

max_units <- 1e6
max_axes <- 20
max_codebook_size <- 2.5e8

#' Lay out the units of a map
#'
#' Defines the size and topology of a map. Units are numbered row by row from the top left. Unit 1
#' is at (1, 1), x increases to the right and y increases downward. On a hexagonal grid, even rows
#' are offset by 0.5 to the right and rows are `sqrt(3) / 2` apart, so each unit is at distance 1
#' from its six neighbors. Grid distance is the Euclidean distance between these positions, taking
#' the shorter direction along an axis that wraps. After [som_orient()], the odd rows may be the
#' offset ones.
#'
#' @param size Integer vector: the number of units along each axis, columns first. One number gives
#'   a chain, two give a two-dimensional sheet, and 3 to 20 give a rectangular block. A grid has at
#'   most 1,000,000 units.
#' @param shape String: the cell shape of a two-dimensional grid, `"hex"` or `"rect"`.
#' @param wrap Logical, one value or one per axis: whether the axis is periodic, as on a ring, a
#'   cylinder or a torus. The y axis of a hexagonal grid can wrap only if the row count is even.
#' @param neighbors Integer or `NULL`: on a two-dimensional rectangular grid, 4 if only units that
#'   share a side are adjacent, or 8 (the default) to include diagonals. This affects the U-matrix
#'   and the topographic error, not training. In a block, units that share a face are adjacent.
#' @param ... Must be empty.
#' @return An object of class `som_grid`, for [som_fit()].
#' @examples
#' som_grid(c(12, 8))
#' som_fit(iris, som_grid(c(6, 4), "rect", neighbors = 4))
#' @export
som_grid <- function(size, shape = c("hex", "rect"), wrap = FALSE, neighbors = NULL, ...) {
  check_dots(...)
  size <- check_grid_size(size)
  is_sheet <- length(size) == 2
  if (!is_sheet && identical(shape, "hex")) {
    abort(
      "`shape = \"hex\"` needs a two-dimensional sheet, but `size` has ",
      format_count(length(size), "number"), ". Give `size` two numbers, or omit `shape`."
    )
  }
  shape <- check_choice(shape, c("hex", "rect"), "shape")
  if (!is_sheet) shape <- "rect"
  structure(
    list(
      size = size,
      shape = shape,
      wrap = check_wrap(wrap, size, shape),
      neighbors = check_neighbors(neighbors, size, shape)
    ),
    class = "som_grid"
  )
}

check_grid_size <- function(size) {
  if (missing(size)) {
    abort("`size` is missing. Give the columns and rows, such as c(12, 8).")
  }
  if (is.numeric(size) && isTRUE(prod(pmax(size, 1)) > max_units)) {
    abort(
      "A grid of ", format_size(size), " is past the limit of ", format_count(max_units, "unit"),
      ". Choose a smaller `size`.",
      class = "limit"
    )
  }
  if (length(size) > max_axes) {
    abort("`size` has ", length(size), " numbers, but a grid has at most ", max_axes, " axes.")
  }
  check_whole(size, "size", 1, max_units)
}

check_wrap <- function(wrap, size, shape) {
  if (!is.logical(wrap) || anyNA(wrap) || !length(wrap) %in% c(1, length(size))) {
    abort(
      "`wrap` must be TRUE or FALSE, once or for each of the ", length(size), " axes, not ",
      format_invalid_value(wrap), "."
    )
  }
  wrap <- rep_len(wrap, length(size))
  if (shape == "hex" && wrap[2] && size[2] %% 2 == 1) {
    abort(
      "`wrap` needs an even number of hexagonal rows, not ", size[2], ". Use ",
      format_list(setdiff(size[2] + c(-1, 1), 0), last = "or", quote = FALSE), " rows."
    )
  }
  wrap
}

check_neighbors <- function(neighbors, size, shape) {
  valid <- if (shape == "hex") 6 else if (length(size) == 2) c(8, 4) else 2 * length(size)
  neighbors <- neighbors %||% valid[1]
  if (!is.numeric(neighbors) || length(neighbors) != 1 || !neighbors %in% valid) {
    abort(
      "`neighbors` must be ", format_list(rev(valid), last = "or", quote = FALSE),
      " on this grid, not ", format_invalid_value(neighbors), ".",
      if (length(valid) == 1) " Only a sheet with shape = \"rect\" has a choice, of 4 or 8."
    )
  }
  as.integer(neighbors)
}

# Converts the `grid` argument of som_fit() to a som_grid. NULL, for an automatic grid, stays NULL.
as_grid <- function(grid) {
  if (is.null(grid) || inherits(grid, "som_grid")) {
    return(grid)
  }
  if (inherits(grid, "formula")) {
    abort("`grid` cannot be a formula. A formula comes first, as in som_fit(Species ~ ., iris).")
  }
  if (!is.numeric(grid)) {
    abort(
      "`grid` must be NULL, a size such as c(12, 8), or a som_grid(), not ", format_class(grid),
      "."
    )
  }
  if (length(grid) == 1) {
    abort(
      "`grid = ", grid, "` is ambiguous. Use c(", grid, ", ", grid, ") for a sheet or som_grid(",
      grid, ") for a chain."
    )
  }
  som_grid(grid)
}

# Returns a hexagonal grid of about 5 sqrt(row_count) units, at most 1,600. Its aspect ratio is that
# of the first two `deviations` (of the principal components), at most 2.
choose_grid <- function(row_count, deviations, max_unit_count = 1600) {
  max_unit_count <- max(min(max_unit_count, 1600), 1)
  unit_count <- min(5 * sqrt(row_count), max_unit_count)
  ratio <- if (length(deviations) > 1) min(deviations[1] / deviations[2], 2) else 2
  short_side <- round(sqrt(unit_count / ratio))
  long_side <- min(round(unit_count / short_side), 2 * short_side, max_unit_count %/% short_side)
  som_grid(c(max(short_side, long_side), short_side))
}

# Returns the lattice cell of each unit. Only a grown grid, which has empty cells, stores them.
get_grid_cells <- function(grid) {
  grid$cells %||% seq_len(prod(grid$size))
}

count_units <- function(grid) {
  length(get_grid_cells(grid))
}

# Returns the grid distances between pairs of units, or from one unit to many.
get_grid_distances <- function(grid, from, to = seq_len(count_units(grid))) {
  compute_pair_distances(grid, as.integer(from), as.integer(to))
}

# Returns zero-based coordinates, as a matrix of units by axes.
get_grid_coordinates <- function(grid) {
  t(compute_unit_coordinates(grid))
}

# Returns the steps of all units, as a matrix of units by axes.
get_unit_steps <- function(grid) {
  convert_positions_to_steps(grid, get_grid_positions(grid))[, seq_along(grid$size), drop = FALSE]
}

get_grid_positions <- function(grid) {
  as_positions(get_grid_coordinates(grid))
}

# Converts zero-based coordinates to the one-based, named positions that users see.
as_positions <- function(coordinates) {
  if (ncol(coordinates) == 1) coordinates <- cbind(coordinates, 0 * coordinates)
  colnames(coordinates) <- c("x", "y", "z", paste0("axis", 4:max_axes))[seq_len(ncol(coordinates))]
  coordinates + 1
}

format_size <- function(size) {
  paste(format_integer(size), collapse = " x ")
}

#' @export
format.som_grid <- function(x, ...) {
  wrapped_count <- sum(x$wrap)
  topology <- switch(min(length(x$size), 3),
    c("chain", "ring")[wrapped_count + 1],
    paste(
      if (x$shape == "hex") "hexagonal" else "rectangular",
      c("sheet", "cylinder", "torus")[wrapped_count + 1]
    ),
    if (wrapped_count > 0) "wrapped block" else "block"
  )
  unit_text <- format_count(count_units(x), "unit")
  separator <- if (is.null(x$cells)) " of " else ", grown to "
  paste0(if (length(x$size) > 1) paste0(format_size(x$size), " "), topology, separator, unit_text)
}

#' @export
print.som_grid <- function(x, ...) {
  cat("<som_grid> ", format(x), "\n", sep = "")
  invisible(x)
}

# `group` has one value per unit. Returns each group's name at the unit nearest to the group's
# centroid, and NA at all other units.
label_group_centers <- function(grid, group) {
  position <- get_grid_positions(grid)
  distance <- rowSums((position - apply(position, 2, stats::ave, group))^2)
  by_distance <- order(distance)
  replace(as.character(group), by_distance[duplicated(group[by_distance])], NA)
}
