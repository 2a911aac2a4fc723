# Draws a legend with base graphics: its panels on the left, if any, then its title, ramp and keys.

# Returns whether any labels in the legend's panels were hidden.
draw_legend <- function(legend, box, em) {
  if (!is.null(legend$panels)) {
    box <- draw_key_panels(legend, box, em)
  }
  layout <- lay_out_legend(legend, box$width, em, measure_text)
  draw_text_lines(layout$title, box$left, box$top, layout$size)
  if (!is.null(legend$ramp)) {
    ramp_box <- new_box(box$left, box$top + layout$top, layout$ramp_width, 0.6 * em)
    draw_ramp(legend$ramp, ramp_box, layout$size)
  }
  for (i in seq_len(NROW(layout$keys))) {
    key <- layout$keys[i, ]
    draw_key(key, box$left + key$x, box$top + key$y, layout$size)
  }
  isTRUE(box$hidden)
}

# Returns the box that remains for the rest of the legend, and whether labels were `hidden`.
draw_key_panels <- function(legend, box, em) {
  text_width <- get_key_text_width(box$width, em)
  panel_box <- new_box(box$left, box$top, box$width - text_width - 1.5 * em, box$height)
  tiles <- tile_panels(legend$panels, panel_box, em, measure_text)
  hidden <- draw_panels(legend$panels, tiles, em)
  free_height <- box$height - lay_out_legend(legend, text_width, em, measure_text)$height
  left <- tiles$box$left + tiles$box$width + 1.5 * em
  top <- box$top + max(0, free_height / 2)
  c(new_box(left, top, text_width, box$height), list(hidden = hidden))
}

draw_ramp <- function(ramp, box, size) {
  color_count <- length(ramp$colors)
  bottom <- box$top + box$height
  tips <- c(box$left, box$left + box$width)
  ends <- tips + c(1, -1) * ramp$beyond * box$height
  edges <- seq(ends[1], ends[2], length.out = color_count + 1)
  # Each band extends under the next, to avoid antialiasing lines between them.
  graphics::rect(
    edges[-(color_count + 1)], bottom, pmin(edges[-1] + 1, ends[2]), box$top,
    col = ramp$colors, border = NA
  )
  for (end in which(ramp$beyond)) {
    graphics::polygon(
      c(ends[end], tips[end], ends[end]), c(box$top, box$top + box$height / 2, bottom),
      col = ramp$colors[c(1, color_count)[end]], border = NA
    )
  }
  fraction <- if (color_count == 1) 0.5 else (ramp$breaks - ramp$limits[1]) / diff(ramp$limits)
  draw_breaks(ramp$labels, ends[1] + fraction * diff(ends), bottom, tips, size)
}

# Draws ticks and `labels` at `x`. Labels near the ends are shifted inward to stay within `limits`.
draw_breaks <- function(labels, x, top, limits, size) {
  labels <- clean_text(labels)
  widths <- measure_text(labels, size)
  centers <- pmin(pmax(x, limits[1] + widths / 2), limits[2] - widths / 2)
  kept <- thin_labels(centers, widths, spacing = 0.5 * size)
  graphics::segments(
    x[kept], top, x[kept], top + 0.25 * size,
    col = scene_colors$muted, lwd = as_lwd(0.4)
  )
  draw_text(labels[kept], centers[kept], top + 0.85 * size, size, scene_colors$muted, align = 0.5)
}

draw_key <- function(key, left, middle, size) {
  if (key$mark %in% c("line", "dashed")) {
    graphics::segments(
      left, middle, left + size, middle,
      col = key$fill, lwd = as_lwd(0.14 * size), lty = as_lty(key$mark == "dashed")
    )
  } else {
    radius <- c(dot = 0.14, circle = 0.36)[key$mark]
    shape <- if (is.na(radius)) scale_shape(unit_square, size) else new_circle(radius * size)
    outline <- replicate_shape(shape, left + size / 2, middle)
    graphics::polygon(outline, col = key$fill, border = key$fill, lwd = as_lwd(0.2))
    if (key$mark == "hatched") draw_hatching(outline$x, outline$y)
  }
  draw_text(key$label, left + 1.4 * size, middle, size, scene_colors$muted)
}
