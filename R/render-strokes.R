# Widths and styles of lines and borders, for any renderer.

# Converts `width` to points, clamped so that lines stay visible and thin at any `scale`.
scale_line_width <- function(width, scale) {
  pmin(pmax(width * scale, 0.2), 4)
}

# Returns the `width` of a layer's borders, and their `color` (NULL for each shape's fill color).
get_shape_border <- function(layer, scale) {
  width <- min(layer$width * scale, 1.5)
  # A very thin border only makes the plot paler. A border in the fill color hides the antialiasing
  # lines that viewers show between adjacent shapes.
  use_fill <- is.na(layer$border) || width < 0.15
  list(width = max(width, 0.2), color = if (!use_fill) layer$border)
}

# Converts points to `lwd`, whose unit is 1/96 inch.
as_lwd <- function(points) {
  points * 96 / 72
}

as_lty <- function(dashed) {
  if (dashed) "22" else "solid"
}
