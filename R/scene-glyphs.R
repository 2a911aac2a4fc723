# Shared parts of glyphs, the small charts and images that are drawn inside cells.

# Returns the `x` and `y` of circular sectors, with NA after each. All arguments but the last have
# one value per sector. The angles `from` and `to` are in turns, clockwise from the top.
build_sector_shapes <- function(x, y, radius, from, to, segments_per_turn) {
  arc_lengths <- ceiling((to - from) * segments_per_turn) + 1
  sector <- rep(seq_along(from), arc_lengths + 2)
  arc_index <- sequence(arc_lengths + 2) - 2
  angle <- (to - from)[sector]
  half_turns <- 2 * (from[sector] + angle * pmax(arc_index, 0) / (arc_lengths[sector] - 1))
  # A sector starts at the center (index -1) unless it is a full circle.
  distance <- radius[sector] * (arc_index >= 0 | angle > 0.999)
  distance[arc_index == arc_lengths[sector]] <- NA
  list(x = x[sector] + distance * sinpi(half_turns), y = y[sector] - distance * cospi(half_turns))
}

# Returns an overlay with a pie chart in each unit. `counts` comes from count_categories(), `radius`
# has one value per unit and `colors` one per category. A large grid shows only each unit's mode.
new_pie_overlay <- function(counts, radius, colors) {
  is_large <- length(radius) > max_detailed_cells
  if (is_large) counts <- counts[!duplicated(counts$unit), ]
  counts <- counts[order(counts$unit, counts$category), ]
  total <- stats::ave(counts$count, counts$unit, FUN = sum)
  counts$to <- stats::ave(counts$count, counts$unit, FUN = cumsum) / total
  counts$from <- counts$to - counts$count / total
  function(cells) {
    sectors <- counts[counts$unit %in% cells$units, ]
    indices <- match(sectors$unit, cells$units)
    shapes <- build_sector_shapes(
      cells$x[indices], cells$y[indices], radius[sectors$unit], sectors$from, sectors$to,
      segments_per_turn = if (is_large) 8 else 40
    )
    list(new_polygon_layer(
      shapes$x, shapes$y, colors[sectors$category], sectors$unit, scene_colors$background, 0.01,
      value = sectors$category
    ))
  }
}

# Selects about `max_count` evenly spaced units to draw glyphs for. Returns the `stride` between
# them, which is also the width of a glyph in cells, and `is_shown` for each unit.
subsample_units <- function(grid, max_count) {
  positions <- get_grid_positions(grid)
  slice_count <- length(split_grid_slices(grid, split_chain = FALSE))
  units_per_glyph <- if (length(grid$size) > 1) nrow(positions) / max(max_count, slice_count) else 1
  stride <- min(ceiling(sqrt(units_per_glyph)), utils::head(grid$size, 2))
  is_block_center <- function(index, axis_size) {
    covered <- axis_size %/% stride * stride
    first <- (axis_size - covered + stride - 1) %/% 2
    index %% stride == first %% stride & index >= first & index < first + covered
  }
  indices <- convert_positions_to_indices(grid, positions)
  size <- get_plane_axes(grid)$size
  is_shown <- is_block_center(indices[, 1], size[1]) & is_block_center(indices[, 2], size[2])
  # A grown map can be so sparse that subsampling would miss whole groups of units.
  is_sparse_grid <- nrow(positions) < prod(grid$size) / 2
  list(stride = if (is_sparse_grid) 1 else stride, is_shown = is_sparse_grid | is_shown)
}

# Returns the subtitle for a subsampled grid, or `default` if every unit is shown.
describe_subsample <- function(subsample, default) {
  stride <- subsample$stride
  if (stride == 1) default else paste("One unit of each", stride, "by", stride, "block")
}

# Returns the color mapping for the cells under glyphs. Glyphs that span several cells would cross
# the cell borders, so with a `stride` above 1 the cells are replaced by one rectangle.
map_backdrop_colors <- function(plot_context, stride = 1) {
  fill <- scene_colors$backdrop
  color_mapping <- new_fixed_color_mapping(rep(fill, length(plot_context$hits)))
  if (stride > 1) {
    color_mapping$draw <- function(cells) {
      new_polygon_layer(c(cells$xlim[c(1, 2, 2, 1)], NA), c(cells$ylim[c(1, 1, 2, 2)], NA), fill)
    }
  }
  color_mapping
}

# Returns an overlay with one image in each of `units`. All images have the same dimensions.
#
#   side_length    The length of an image's longer side, in panel coordinates.
#   pixel_indices  A height by width matrix with the column of the pixel data for each pixel.
#   color_mapping  The colors of the pixel data, a matrix with one row for each of `units`.
new_image_overlay <- function(units, side_length, pixel_indices, color_mapping) {
  function(cells) {
    indices <- match(cells$units, units)
    is_shown <- !is.na(indices)
    if (any(is_shown)) {
      images <- list(x = cells$x[is_shown], y = cells$y[is_shown], index = indices[is_shown])
      list(build_image_layer(images, side_length, pixel_indices, color_mapping, units))
    }
  }
}

# Composes images into one raster layer, which is NA between them. `images` has the center (`x`,
# `y`) of each image and its `index` in `units`.
build_image_layer <- function(images, side_length, pixel_indices, color_mapping, units) {
  extent <- c(diff(range(images$x)), diff(range(images$y))) + side_length
  # Pixels are repeated or skipped to give a raster that is about 1,000 pixels wide.
  image_size <- max(dim(pixel_indices))
  scale <- sqrt(6e5 / prod(extent)) * side_length / image_size
  if (scale > 0.6) scale <- max(1, min(floor(scale), ceiling(24 / image_size)))
  resample_axis <- function(count) {
    ceiling((seq_len(max(1, count * scale)) - 0.5) / max(scale, 1 / count))
  }
  tile <- pixel_indices[
    resample_axis(nrow(pixel_indices)), resample_axis(ncol(pixel_indices)),
    drop = FALSE
  ]
  density <- max(dim(tile)) / side_length
  left <- round((images$x - min(images$x)) * density)
  top <- round((images$y - min(images$y)) * density)
  source <- matrix(NA_integer_, max(top) + nrow(tile), max(left) + ncol(tile))
  target <- outer(c(row(tile) + (col(tile) - 1) * nrow(source)), top + left * nrow(source), "+")
  source[c(target)] <- outer((c(tile) - 1L) * length(units), images$index, "+")
  as_pixels <- function(values) if (!is.null(values)) matrix(values[source], nrow(source))
  new_raster_layer(
    as_pixels(color_mapping$fill), matrix(units[(source - 1L) %% length(units) + 1L], nrow(source)),
    xlim = min(images$x) + (c(0, ncol(source)) - ncol(tile) / 2) / density,
    ylim = min(images$y) + (c(0, nrow(source)) - nrow(tile) / 2) / density,
    value = as_pixels(color_mapping$value)
  )
}
