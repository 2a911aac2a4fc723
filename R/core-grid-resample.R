# Resamples a codebook from one grid to another by linear interpolation, with the corners aligned.

# `codes` is a matrix of columns by units of the grid `from`. Returns the same for the grid `to`.
resample_codes <- function(codes, from, to) {
  fields <- c("size", "shape", "cells", "offset_first_row")
  if (identical(from[fields], to[fields])) {
    return(codes)
  }
  axis_count <- length(from$size)
  if (length(to$size) != axis_count) {
    abort(
      "`init` is a ", format(from), ", which cannot be resampled to a ", format(to),
      ". Both grids need the same number of axes."
    )
  }
  if (!is.null(from$cells)) codes <- fill_lattice(codes, from)
  # Each new code is a weighted sum of old codes. Its terms are built from the last axis to the
  # first, because the x offset of a hexagonal cell depends on its row.
  terms <- list(list(cell = numeric(count_units(to)), weight = 1))
  steps <- get_unit_steps(to)
  for (axis in rev(seq_len(axis_count))) {
    extent <- get_axis_extent(to, axis)
    fraction <- if (extent == 0) steps[, axis] + 0.5 else steps[, axis] / extent
    position <- fraction * get_axis_extent(from, axis)
    terms <- do.call(c, lapply(terms, split_term, from, axis, position))
  }
  out <- 0
  for (term in terms) {
    out <- out + codes[, term$cell + 1, drop = FALSE] * rep(term$weight, each = nrow(codes))
  }
  out
}

# Returns a code for every lattice cell of a grown grid. An empty cell gets its nearest unit's code.
fill_lattice <- function(codes, grid) {
  unit_coordinates <- t(get_grid_coordinates(grid))
  grid$cells <- NULL
  cells <- as_matrix_view(get_grid_coordinates(grid))
  codes[, find_bmus(cells, unit_coordinates, new_context())$unit, drop = FALSE]
}

# Splits an interpolation `term` (zero-based `cell` and `weight`, one per new unit) between the two
# cells on either side of `position` along `axis`. Beyond the end of an offset row it extrapolates,
# which keeps the new codes distinct.
split_term <- function(term, grid, axis, position) {
  size <- grid$size[axis]
  if (size == 1) {
    return(list(term))
  }
  if (axis == 1) position <- position - get_row_offset(grid, term$cell)
  lower <- if (grid$wrap[axis]) floor(position) else pmin(pmax(floor(position), 0), size - 2)
  list(
    list(cell = term$cell * size + lower %% size, weight = term$weight * (lower + 1 - position)),
    list(cell = term$cell * size + (lower + 1) %% size, weight = term$weight * (position - lower))
  )
}
