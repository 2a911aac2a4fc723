# Conversion between som_grid() and kohonen::somgrid().

# Returns the permutation between our unit numbers and kohonen's; it is its own inverse. kohonen
# numbers units from the bottom left, and offsets the odd hexagonal rows to the right. Reversing
# each row gives our layout, in which the even rows are offset unless the map was mirrored.
get_kohonen_order <- function(grid) {
  units <- matrix(seq_len(count_units(grid)), grid$size[1])
  is_reversed <- grid$shape == "hex" && is.null(grid$offset_first_row)
  as.vector(if (is_reversed) units[rev(seq_len(nrow(units))), ] else units)
}

kohonen_shapes <- c(hex = "hexagonal", rect = "rectangular")

as_kohonen_grid <- function(grid, kernel) {
  unsupported <- c(
    "blocks (grids with three or more axes)" = length(grid$size) > 2,
    "grown grids" = !is.null(grid$cells),
    "cylinders: it wraps both axes or neither" = any(grid$wrap) && !all(grid$wrap)
  )
  if (any(unsupported)) {
    abort(
      "kohonen has no ", names(which(unsupported))[1], ". Use som_codes() to export the codes."
    )
  }
  if (grid$neighbors == 4) {
    warn("kohonen gives a rectangular cell 8 neighbors, not this map's 4.")
  }
  size <- c(grid$size, 1L)
  kernel <- if (kernel == "bubble") "bubble" else "gaussian"
  kohonen::somgrid(size[1], size[2], kohonen_shapes[[grid$shape]], kernel, all(grid$wrap))
}

import_kohonen_grid <- function(grid) {
  shape <- names(which(kohonen_shapes == check_choice(grid$topo, kohonen_shapes, "x$grid$topo")))
  size <- check_grid_size(c(grid$xdim, grid$ydim))
  expected_positions <- kohonen::somgrid(size[1], size[2], grid$topo)$pts
  if (!isTRUE(all.equal(grid$pts, expected_positions, check.attributes = FALSE))) {
    abort("`x$grid$pts` must be the lattice positions that kohonen::somgrid() generates.")
  }
  wrap <- isTRUE(grid$toroidal)
  if (wrap && shape == "hex" && size[2] %% 2 == 1) {
    abort(
      "`x` is a torus of ", size[2], " hexagonal rows, but only an even number can wrap. To ",
      "convert it as a sheet, set x$grid$toroidal <- FALSE."
    )
  }
  som_grid(size, shape, wrap)
}
