# The overlay that draws each row as a point in its cell.

# With more rows than this, each unit gets one disc instead of points.
max_points <- 2000

# Returns the `overlay` and its legend `keys`.
build_point_overlay <- function(plot_context) {
  if (!has_hits(plot_context)) check_stored_rows(plot_context, "`points`")
  color_mapping <- map_point_colors(plot_context)
  positions <- compute_point_positions(plot_context)
  if (is.null(positions)) {
    return(build_disc_overlay(plot_context, color_mapping))
  }
  bmus <- plot_context$rows$unit
  radius <- 0.02 + 0.0045 * get_panel_span(plot_context$map$grid)
  overlay <- function(cells) {
    rows <- which(bmus %in% cells$units)
    list(new_point_layer(
      positions[rows, 1], positions[rows, 2], radius, color_mapping$fill[rows],
      id = bmus[rows], border = scene_colors$background, width = radius / 4,
      value = color_mapping$value[rows]
    ))
  }
  label <- if (has_newdata(plot_context)) "One new row" else "One row"
  keys <- color_mapping$legend$keys %||% new_legend_key(label, scene_colors$foreground, "circle")
  list(overlay = overlay, keys = keys)
}

# Returns a color mapping of the rows, by category if `points` is a variable.
map_point_colors <- function(plot_context) {
  if (!has_points(plot_context) || isTRUE(plot_context$points)) {
    return(new_fixed_color_mapping(rep(scene_colors$foreground, length(plot_context$rows$unit))))
  }
  check_stored_rows(plot_context, "`points` in color")
  variable <- resolve_row_variable(plot_context, plot_context$points, "points")
  map_category_colors(as_binned_category(variable$values), variable$name, mark = "circle")
}

# Returns a matrix with the x and y of each row inside its cell, or NULL if there are too many rows
# or their values are not stored.
compute_point_positions <- function(plot_context) {
  map <- plot_context$map
  bmus <- plot_context$rows$unit
  if (length(bmus) > max_points || !(has_newdata(plot_context) || stores_all_rows(map))) {
    return(NULL)
  }
  view <- plot_context$data$view %||% get_training_view(map, "points")
  positions <- as_positions(interpolate_positions(view, map$codes, bmus, map$grid, new_context()))
  centers <- get_grid_positions(map$grid)[bmus, 1:2, drop = FALSE]
  offsets <- positions[, 1:2, drop = FALSE] - centers
  # A chain has no second axis, so its points get a deterministic vertical jitter.
  if (length(map$grid$size) == 1) offsets[, 2] <- (seq_along(bmus) * 0.618) %% 1 - 0.5
  # The offsets are shrunk so that a point on an edge is visibly inside its own cell.
  unname(centers + 0.82 * wrap_offsets(map$grid, offsets))
}

# Draws one disc per unit with an area proportional to its rows, as a pie if rows have categories.
build_disc_overlay <- function(plot_context, color_mapping) {
  hits <- count_listed_hits(plot_context)
  radius <- 0.42 * sqrt(hits / max(hits, 1))
  if (is.null(color_mapping$value)) {
    overlay <- function(cells) {
      has_rows <- hits[cells$units] > 0
      units <- cells$units[has_rows]
      list(new_point_layer(cells$x[has_rows], cells$y[has_rows], radius[units], "#1A1A1AB3", units))
    }
  } else {
    counts <- count_categories(color_mapping$value, plot_context$rows$unit, length(hits))
    overlay <- new_pie_overlay(counts, radius, color_mapping$colors)
  }
  label <- paste("Area shows rows, up to", format_integer(max(hits)))
  key <- new_legend_key(label, scene_colors$muted, "circle")
  list(overlay = overlay, keys = rbind(color_mapping$legend$keys, key))
}
