# Constructors for scenes, panels, legends and layers. These are the only interface between views
# and renderers. ?som_scene documents every field.

scene_colors <- list(
  foreground = "#1A1A1A", background = "#FFFFFF", muted = "#5C5C5C", absent = "#DEDEDE",
  faint = "#EEEEEE", backdrop = "#F3F3F3", accent = "#0072B2"
)

new_scene <- function(title, subtitle, panels, legend = NULL) {
  structure(
    list(title = title, subtitle = subtitle, panels = panels, legend = legend),
    class = "som_scene"
  )
}

# Drops NULL and empty `layers`.
new_panel <- function(layers, xlim, ylim, title = "", legend = NULL) {
  layers <- Filter(function(layer) length(layer$x %||% layer$fill) > 0, layers)
  list(title = title, xlim = xlim, ylim = ylim, layers = layers, legend = legend)
}

# A panel with the axes `x` and `y` from new_axis(). Its y increases upward, and its widths and
# radii are in points. It fills the available area unless the axes must have an `equal` scale.
new_chart_panel <- function(layers, x, y, equal = FALSE) {
  panel <- new_panel(layers, x$limits, y$limits, title = y$title)
  c(panel, list(axes = list(x = x, y = y, equal = equal)))
}

is_chart <- function(panel) {
  !is.null(panel$axes)
}

# An axis that spans `values` with some padding. With `counts`, its breaks are whole numbers.
new_axis <- function(title, values, breaks = NULL, labels = NULL, counts = FALSE) {
  values <- values[is.finite(values)]
  limits <- if (length(values) > 0) range(values) else c(0, 1)
  padding <- 0.04 * diff(limits)
  if (padding <= 1e-13 * max(abs(limits))) {
    padding <- if (limits[1] == 0) 1 else abs(limits[1]) / 2
  }
  limits <- limits + c(-1, 1) * padding
  breaks <- breaks %||% choose_breaks(limits, counts)
  list(title = title, limits = limits, breaks = breaks, labels = labels %||% format_breaks(breaks))
}

# An axis with one category at each of the consecutive whole numbers `positions`. It has no grid
# lines, and its `labels`, if any, shrink to fit instead of being thinned.
new_category_axis <- function(title, positions, labels = NULL) {
  list(
    title = title, limits = range(positions) + c(-0.5, 0.5),
    breaks = if (is.null(labels)) numeric() else positions, labels = as.character(labels),
    categorical = TRUE
  )
}

new_legend <- function(title = "", ramp = NULL, keys = NULL, panels = NULL) {
  list(title = title, ramp = ramp, keys = keys, panels = panels)
}

# `mark` is "box", "hatched", "dot", "circle", "line" or "dashed".
new_legend_key <- function(label, fill, mark = "box") {
  data.frame(label = label, fill = fill, mark = mark)
}

new_polygon_layer <- function(x, y, fill, id = NULL, border = NA, width = 0, hatched = FALSE,
                              value = NULL) {
  list(
    kind = "polygons", x = x, y = y, fill = fill, hatched = rep_len(hatched, length(fill)),
    id = id, border = border, width = width, value = value
  )
}

# The dots are passed to new_polygon_layer().
new_point_layer <- function(x, y, radius, fill, ...) {
  layer <- new_polygon_layer(x, y, rep_len(fill, length(x)), ...)
  utils::modifyList(layer, list(kind = "points", radius = radius))
}

new_path_layer <- function(x, y, color, width, dashed = FALSE, value = NULL) {
  list(kind = "paths", x = x, y = y, color = color, width = width, dashed = dashed, value = value)
}

# Straight lines from (x0, y0) to (x1, y1). The dots are passed to new_path_layer().
new_segment_layer <- function(x0, y0, x1, y1, ...) {
  separators <- rep(NA, length(x0))
  new_path_layer(c(rbind(x0, x1, separators)), c(rbind(y0, y1, separators)), ...)
}

new_raster_layer <- function(fill, id, xlim, ylim, value = NULL) {
  list(kind = "raster", fill = fill, id = id, xlim = xlim, ylim = ylim, value = value)
}

new_text_layer <- function(x, y, labels, total, color, room, whole = FALSE, id = NULL) {
  list(
    kind = "text", x = x, y = y, labels = labels, total = total, color = color, room = room,
    whole = whole, id = id
  )
}

# Shapes ------------------------------------------------------------------------------------------

new_circle <- function(radius) {
  new_regular_polygon(24, radius)
}

scale_shape <- function(shape, scale) {
  lapply(shape, `*`, scale)
}

# Returns the `x` and `y` of one copy of `shape` at each center, with NA after each copy. `scale` is
# recycled over the copies.
replicate_shape <- function(shape, x, y, scale = 1) {
  scale <- rep_len(scale, length(x))
  translate_vertices <- function(vertices, centers) {
    c(outer(c(vertices, NA), scale)) + rep(centers, each = length(vertices) + 1)
  }
  list(x = translate_vertices(shape$x, x), y = translate_vertices(shape$y, y))
}

# Returns the index of the shape or path for each coordinate in `x`, including the terminating NA.
get_shape_indices <- function(x) {
  is_separator <- is.na(x)
  cumsum(is_separator) - is_separator + 1
}
