# Builds panels of colored cells from a grid and a color mapping.
#
# `cells` describes the cells of one panel. It has the `grid`; the vectors `units`, `x`, `y`, `fill`
# and `value` with one element per cell; the fields of get_cell_shape(); and the bounding box `xlim`
# and `ylim`. An overlay is a function that takes `cells` and returns a list of layers. It finds
# those of earlier overlays in `cells$layers`.

# With more cells than this, borders and symbols are too small to see.
max_detailed_cells <- 2500

# The distance between a wrap edge and the dashed line that marks it.
wrap_line_margin <- 0.32

# Returns one panel for a sheet, and one per slice for a block or a long chain. `color_mapping` has
# one fill per unit. `copy_count` is the number of copies of the grid that share the page.
build_cell_panels <- function(grid, color_mapping, overlays = list(), copy_count = 1) {
  positions <- unname(get_grid_positions(grid))
  slices <- split_grid_slices(grid, split_chain = copy_count == 1)
  rasterize <- function(cells) build_cell_raster(cells, 900 / sqrt(copy_count * length(slices)))
  draw_cells <- color_mapping$draw %||%
    if (copy_count * nrow(positions) > 20000) rasterize else build_cell_layer
  padding <- c(-1, 1) %o% (get_plane_axes(grid)$wrap * (wrap_line_margin + 0.05))
  lapply(seq_along(slices), function(slice_index) {
    units <- slices[[slice_index]]
    cells <- set_cell_limits(c(
      list(units = units, x = positions[units, 1], y = positions[units, 2], grid = grid),
      list(fill = color_mapping$fill[units], value = color_mapping$value[units]),
      get_cell_shape(grid)
    ))
    for (overlay in overlays) cells$layers <- c(cells$layers, overlay(cells))
    new_panel(
      c(list(draw_cells(cells), build_wrap_edge_layer(cells)), cells$layers),
      cells$xlim + padding[, 1], cells$ylim + padding[, 2], title = names(slices)[slice_index]
    )
  })
}

set_cell_limits <- function(cells) {
  cells$xlim <- range(cells$x) + range(cells$shape$x)
  cells$ylim <- range(cells$y) + range(cells$shape$y)
  cells
}

# Returns a list with the units of each slice, named by its position on the axes after y, such as
# "z = 2". With `split_chain`, a long chain is split into segments, each drawn on its own line.
split_grid_slices <- function(grid, split_chain) {
  positions <- get_grid_positions(grid)
  units <- seq_len(nrow(positions))
  if (split_chain && length(grid$size) == 1 && grid$size > get_panel_span(grid)) {
    segments <- split(units, (positions[, 1] - 1) %/% get_panel_span(grid))
    format_range <- function(segment) paste(range(positions[segment, 1]), collapse = " to ")
    return(stats::setNames(segments, paste("x =", vapply(segments, format_range, ""))))
  }
  labels <- lapply(colnames(positions)[-(1:2)], function(axis) paste(axis, "=", positions[, axis]))
  slice <- if (length(labels) > 0) do.call(paste, c(labels, sep = ", ")) else ""
  split(units, factor(slice, unique(slice)))
}

# Returns the number of cells along a panel's longer side. Line widths and point radii are scaled by
# it so that they stay visible.
get_panel_span <- function(grid) {
  size <- grid$size
  if (length(size) == 1 && size > 30) ceiling(sqrt(3 * size) + 3) else max(utils::head(size, 2))
}

# Returns a cell's vertices (`shape`), its text box (`room`, see ?som_scene) and the row `pitch`.
get_cell_shape <- function(grid) {
  side <- get_cell_side_length(grid)
  text_box <- c(width = 1, height = if (is_hexagonal(grid)) 2 * side else side, side = side)
  list(shape = get_cell_vertices(grid), room = text_box, pitch = get_row_pitch(grid))
}

build_cell_layer <- function(cells) {
  use_raster <- length(cells$x) > max_detailed_cells && !is_hexagonal(cells$grid)
  if (use_raster) build_cell_raster(cells) else build_cell_polygons(cells)
}

build_cell_polygons <- function(cells, scale = 1) {
  vertices <- replicate_shape(cells$shape, cells$x, cells$y, scale)
  border <- if (length(cells$x) > max_detailed_cells) NA else scene_colors$background
  new_polygon_layer(
    vertices$x, vertices$y, cells$fill, cells$units, border, 0.025 * scale,
    value = cells$value
  )
}

# Returns a raster layer, for cells that are too numerous to draw as polygons. A square cell is one
# pixel. Hexagonal cells are sampled at about `resolution` pixels along the panel's longer side.
build_cell_raster <- function(cells, resolution = 0) {
  extent <- c(diff(cells$xlim), diff(cells$ylim))
  density <- if (is_hexagonal(cells$grid)) 2 * ceiling(resolution / 2 / (max(extent) + 1)) else 1
  pixel_counts <- round(extent * density)
  x <- cells$xlim[1] + (seq_len(pixel_counts[1]) - 0.5) * extent[1] / pixel_counts[1]
  y <- cells$ylim[1] + (seq_len(pixel_counts[2]) - 0.5) * extent[2] / pixel_counts[2]
  cell_indices <- match_pixels_to_cells(cells, x, y)
  as_pixels <- function(values) {
    if (!is.null(values)) matrix(as.vector(values)[cell_indices], nrow(cell_indices))
  }
  value <- if (is.numeric(cells$value)) as_pixels(cells$value) else cells$value[cell_indices]
  new_raster_layer(as_pixels(cells$fill), as_pixels(cells$units), cells$xlim, cells$ylim, value)
}

# Returns a length(y) by length(x) matrix of indices into `cells`, with NA for pixels in no cell.
match_pixels_to_cells <- function(cells, x, y) {
  indices <- convert_positions_to_indices(cells$grid, cbind(cells$x, cells$y))
  # The lookup table has a margin of NA for pixels outside the lattice.
  lookup <- matrix(NA_integer_, max(indices[, 2]) + 3, max(indices[, 1]) + 4)
  lookup[indices[, 2:1, drop = FALSE] + 2] <- seq_along(cells$x)
  pixels <- locate_pixels(cells$grid, x, y)
  matrix(lookup[c((pixels$column + 1) * nrow(lookup) + pixels$row + 2)], length(y))
}

# Returns the dashed lines beside the panel's wrap edges.
build_wrap_edge_layer <- function(cells) {
  axes <- get_plane_axes(cells$grid)
  # A segment of a chain may contain neither end.
  contains_end <- c(min(cells$x) < 2, max(cells$x) >= axes$size[1])
  x <- (cells$xlim + c(-1, 1) * wrap_line_margin)[axes$wrap[1] & contains_end]
  y <- (cells$ylim + c(-1, 1) * wrap_line_margin)[axes$wrap[2]]
  new_segment_layer(
    c(x, 0 * y + cells$xlim[1]), c(0 * x + cells$ylim[1], y),
    c(x, 0 * y + cells$xlim[2]), c(0 * x + cells$ylim[2], y),
    color = scene_colors$muted, width = 0.0025 * max(get_panel_span(cells$grid), 6), dashed = TRUE
  )
}

build_wrap_edge_key <- function(grid) {
  if (any(grid$wrap)) {
    label <- if (any(grid$wrap[-(1:2)])) "Opposite faces join" else "Opposite edges join"
    new_legend_key(label, scene_colors$muted, "dashed")
  }
}
