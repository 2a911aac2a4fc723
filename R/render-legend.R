# Lays out a legend for any renderer, without drawing. Lengths are in points.

# Returns the font `size`, the lines of the `title`, the ramp's `top` and `ramp_width`, the `keys`
# with their `x` and `y`, whether any key is `truncated`, and the overall `width` and `height`.
lay_out_legend <- function(legend, width, em, measure) {
  size <- max(min_font_size, round(0.9 * em))
  title <- wrap_text(clean_text(legend$title), width, size, measure)
  top <- length(title) * 1.35 * size + (length(title) > 0) * 0.25 * em
  ramp_width <- if (is.null(legend$ramp)) 0 else min(width, 22 * em)
  layout <- list(
    size = size, title = title, top = top, ramp_width = ramp_width, truncated = FALSE,
    width = max(measure(title, size), ramp_width), height = top + (ramp_width > 0) * 2 * em
  )
  if (is.null(legend$keys)) {
    return(layout)
  }
  labels <- clean_text(legend$keys$label)
  beside <- ramp_width > 0 &&
    width - ramp_width - 2 * em >= max(measure(labels, size)) + 1.4 * size
  left <- beside * (ramp_width + 2 * em)
  top <- if (beside) top - 0.35 * em else top + (ramp_width > 0) * 2.3 * em
  keys <- legend$keys
  keys$label <- shorten_text(labels, width - left - 1.4 * size, size, measure, min_length = 1)
  widths <- measure(keys$label, size) + 1.4 * size
  positions <- flow_boxes(widths, width - left, spacing = 1.2 * size)
  keys$x <- left + positions$x
  keys$y <- top + (positions$line - 0.5) * 1.45 * size
  layout$keys <- keys
  layout$truncated <- any(keys$label != labels)
  layout$width <- min(width, max(layout$width, keys$x + widths + 1))
  layout$height <- max(layout$height, keys$y + 0.7 * size)
  layout
}

# Returns each box's `x` and `line`: on one line if they fit, and otherwise in column-major order.
flow_boxes <- function(widths, max_width, spacing) {
  box_count <- length(widths)
  for (line_count in seq_len(box_count)) {
    column <- (seq_len(box_count) - 1) %/% line_count + 1
    edges <- cumsum(c(0, tapply(widths, column, max) + spacing))
    if (max(edges) - spacing <= max_width) break
  }
  list(x = unname(edges[column]), line = (seq_len(box_count) - 1) %% line_count + 1)
}

# Returns the width of the text in a legend that has panels.
get_key_text_width <- function(width, em) {
  min(21 * em, width / 2)
}
