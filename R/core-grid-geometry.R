# Lattice geometry: hexagonal row offsets, cell lookup, cell edges and wrapping.
#
# A point on a grid has three representations. Each is a matrix with one row per point and one
# column per axis.
#
#   positions  Euclidean coordinates, as in som_units(). They start at 1, and a chain has y = 1.
#   steps      Start at 0 and count cells along each axis, so consecutive hexagonal rows are 1
#              apart. The first column includes the row offset of 0 or 0.5.
#   indices    Steps without the row offset: the zero-based subscripts of a lattice cell.
#
# Steps and indices may lie outside the lattice.

is_hexagonal <- function(grid) {
  grid$shape == "hex" && length(grid$size) == 2
}

# Returns the vertical distance between the centers of consecutive rows.
get_row_pitch <- function(grid) {
  if (is_hexagonal(grid)) sqrt(3) / 2 else 1
}

# Returns the horizontal offset, 0 or 0.5, of each zero-based `row`. Fractional rows are
# interpolated linearly. No other R function may assume which rows are offset: after
# mirror_grid(), the optional field `offset_first_row` can be TRUE.
get_row_offset <- function(grid, row) {
  if (isTRUE(grid$offset_first_row)) row <- row + 1
  if (is_hexagonal(grid)) (1 - abs(row %% 2 - 1)) / 2 else 0 * row
}

# Returns the `size` and `wrap` of the x and y axes. A chain has a single row that does not wrap.
get_plane_axes <- function(grid) {
  list(size = c(grid$size, 1)[1:2], wrap = c(grid$wrap, FALSE)[1:2])
}

# Returns the extent of `axis` in steps: the period if it wraps, and otherwise the distance between
# the outermost cell centers.
get_axis_extent <- function(grid, axis) {
  if (grid$wrap[axis]) {
    return(grid$size[axis])
  }
  has_offset_rows <- is_hexagonal(grid) && axis == 1 && grid$size[2] > 1
  grid$size[axis] - 1 + has_offset_rows / 2
}

# Conversions -------------------------------------------------------------------------------------

# `positions` must be cell centers. The result has the same columns, so two for a chain.
convert_positions_to_steps <- function(grid, positions) {
  steps <- unname(positions) - 1
  steps[, 2] <- round(steps[, 2] / get_row_pitch(grid))
  steps
}

convert_steps_to_indices <- function(grid, steps) {
  if (is_hexagonal(grid)) steps[, 1] <- steps[, 1] - get_row_offset(grid, steps[, 2])
  round(steps)
}

convert_positions_to_indices <- function(grid, positions) {
  convert_steps_to_indices(grid, convert_positions_to_steps(grid, positions))
}

# Fractional `indices` give points between cell centers. The result has at least two columns.
convert_indices_to_positions <- function(grid, indices) {
  if (ncol(indices) == 1) indices <- cbind(indices, 0)
  positions <- 1 + indices
  positions[, 1] <- positions[, 1] + get_row_offset(grid, indices[, 2])
  positions[, 2] <- 1 + get_row_pitch(grid) * indices[, 2]
  positions
}

# Converts zero-based `indices` to one-based linear indices into an array of dimensions `size`.
flatten_indices <- function(indices, size) {
  as.integer(indices %*% cumprod(c(1, utils::head(size, -1))) + 1)
}

# Wrapping ----------------------------------------------------------------------------------------

# Reduces `steps` or indices modulo the size of each axis that wraps.
wrap_steps <- function(grid, steps) {
  for (axis in which(grid$wrap)) steps[, axis] <- steps[, axis] %% grid$size[axis]
  steps
}

# Replaces `offsets`, a matrix of differences in x and y between positions, by the shortest
# equivalent offsets, which may cross a wrap edge.
wrap_offsets <- function(grid, offsets) {
  axes <- get_plane_axes(grid)
  periods <- axes$size * c(1, get_row_pitch(grid))
  for (axis in which(axes$wrap)) {
    offsets[, axis] <- offsets[, axis] - periods[axis] * round(offsets[, axis] / periods[axis])
  }
  offsets
}

# Returns the squared grid distance from each row of `steps` to the point `to`, a vector of steps.
# Both have one value per axis and lie inside the lattice on axes that wrap. Distances between cells
# are exact, so ties can be tested with `==`.
compute_squared_step_distances <- function(grid, steps, to) {
  differences <- abs(t(steps) - to)
  differences <- pmin(differences, ifelse(grid$wrap, grid$size, Inf) - differences)
  colSums(differences^2 * if (is_hexagonal(grid)) c(1, 0.75) else 1)
}

# Cell lookup -------------------------------------------------------------------------------------

# Returns the steps from a cell to each cell that shares an edge or face with it, one per row.
get_neighbor_steps <- function(grid) {
  steps <- if (is_hexagonal(grid)) {
    rbind(c(1, 0), c(0.5, 1), c(-0.5, 1))
  } else {
    diag(length(grid$size))
  }
  rbind(steps, -steps)
}

# Returns the linear index of the lattice cell centered at each row of `positions`, or NA past an
# edge that does not wrap.
find_lattice_cells <- function(grid, positions) {
  indices <- wrap_steps(grid, convert_positions_to_indices(grid, positions))
  size <- c(grid$size, 1)[seq_len(ncol(indices))]
  indices[indices < 0 | indices >= size[col(indices)]] <- NA
  flatten_indices(indices, size)
}

# Returns the unit centered at each row of `positions`, or NA if there is none.
find_units_at <- function(grid, positions) {
  match(find_lattice_cells(grid, positions), get_grid_cells(grid))
}

# Finds the cell of the unbounded lattice that contains each pixel of a raster with column centers
# `x` and row centers `y`. Returns the zero-based `column` and `row` of those cells, as matrices of
# length(y) by length(x).
locate_pixels <- function(grid, x, y) {
  pitch <- get_row_pitch(grid)
  find_in_row <- function(row) {
    aligned_x <- outer(-get_row_offset(grid, row), x, "+")
    column <- round(aligned_x)
    list(column = column - 1, distance = (aligned_x - column)^2 + (y - 1 - row * pitch)^2)
  }
  # The nearest center is in the row above or the row below the pixel.
  row <- floor((y - 1) / pitch)
  above <- find_in_row(row)
  below <- find_in_row(row + 1)
  is_below <- below$distance < above$distance
  list(column = replace(above$column, is_below, below$column[is_below]), row = row + is_below)
}

# Cell outlines -----------------------------------------------------------------------------------

# A shape is a list of the `x` and `y` coordinates of its vertices, relative to its center.
unit_square <- list(x = c(-1, 1, 1, -1) / 2, y = c(-1, -1, 1, 1) / 2)

new_regular_polygon <- function(vertex_count, radius) {
  half_turns <- 2 * seq_len(vertex_count) / vertex_count
  list(x = radius * sinpi(half_turns), y = radius * cospi(half_turns))
}

get_cell_side_length <- function(grid) {
  if (is_hexagonal(grid)) 1 / sqrt(3) else 1
}

get_cell_vertices <- function(grid) {
  if (is_hexagonal(grid)) new_regular_polygon(6, get_cell_side_length(grid)) else unit_square
}

# Returns a data frame with one row for each edge of each unit's cell in the x-y plane: the `unit`,
# the `neighbor` across the edge (NA if there is none), `is_wrapped` (whether the neighbor is
# reached by wrapping), and the endpoints `x0`, `y0`, `x1` and `y1`.
get_cell_edges <- function(grid) {
  positions <- get_grid_positions(grid)
  vertices <- do.call(cbind, get_cell_vertices(grid))
  vertex_count <- nrow(vertices)
  unit <- rep(seq_len(nrow(positions)), each = vertex_count)
  from <- vertices[rep(seq_len(vertex_count), nrow(positions)), ]
  to <- vertices[rep(c(2:vertex_count, 1), nrow(positions)), ]
  centers <- positions[unit, , drop = FALSE]
  mirrored <- centers
  mirrored[, 1:2] <- centers[, 1:2] + from + to
  neighbor <- find_units_at(grid, mirrored)
  data.frame(
    unit, neighbor,
    is_wrapped = rowSums(abs(positions[neighbor, , drop = FALSE] - mirrored)) > 0.1,
    x0 = centers[, 1] + from[, 1], y0 = centers[, 2] + from[, 2],
    x1 = centers[, 1] + to[, 1], y1 = centers[, 2] + to[, 2]
  )
}

# Subdivision -------------------------------------------------------------------------------------

# Makes the diagonal units of a rectangular sheet adjacent. Other grids are returned unchanged.
include_diagonal_neighbors <- function(grid) {
  if (identical(grid$neighbors, 4L)) grid$neighbors <- 8L
  grid
}

# Doubles the resolution of the lattice, so that each edge between the adjacent units `from` and
# `to` has a cell. Returns:
#
#   size             the number of cells along each axis
#   unit_cells       the cell index of each unit
#   edge_cells       the cell index of each edge
#   duplicated_axes  the wrapped axes of two units, on which the wrap edge (cell 4) joins the same
#                    pair as the inner edge (cell 2)
subdivide_lattice <- function(grid, from, to) {
  indices <- arrayInd(get_grid_cells(grid), grid$size) - 1
  from <- indices[from, , drop = FALSE]
  to <- indices[to, , drop = FALSE]
  size <- 2 * grid$size - !grid$wrap
  # An edge's cell is at the sum of its units' indices. A wrap edge has the last cell of its axis.
  midpoints <- from + to
  is_wrap_edge <- abs(from - to) > 1
  midpoints[is_wrap_edge] <- (size - 1)[col(midpoints)[is_wrap_edge]]
  list(
    size = size,
    unit_cells = flatten_indices(2 * indices, size),
    edge_cells = flatten_indices(midpoints, size),
    duplicated_axes = which(grid$wrap & grid$size == 2)
  )
}

# Mirroring ---------------------------------------------------------------------------------------

# Returns the `grid` mirrored along `axes`, and for each of its units the former index (`sources`).
mirror_grid <- function(grid, axes) {
  indices <- arrayInd(get_grid_cells(grid), grid$size) - 1
  for (axis in axes) indices[, axis] <- grid$size[axis] - 1 - indices[, axis]
  cells <- flatten_indices(indices, grid$size)
  if (!is.null(grid$cells)) grid$cells <- sort(cells)
  if (is_hexagonal(grid) && grid$size[2] > 1) {
    # Reversing the rows exchanges odd and even ones only if their count is even.
    swaps_offset <- xor(1 %in% axes, 2 %in% axes && grid$size[2] %% 2 == 0)
    grid$offset_first_row <- if (xor(swaps_offset, isTRUE(grid$offset_first_row))) TRUE
  }
  list(grid = grid, sources = order(cells))
}
