# Renders a scene with base graphics. It depends only on the scene format, not on maps.

render_base <- function(scene) {
  force(scene)
  old_par <- get_overwritten_par()
  on.exit(graphics::par(old_par))
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  graphics::par(mar = rep(0, 4), pty = "m")
  graphics::plot.new()
  # The device replays this call when it is resized, so that text is fitted again.
  grDevices::recordGraphics(draw_scene(scene), list(scene = scene), topenv())
}

# Returns the par() settings that starting a plot overwrites, in the order in which to restore them.
get_overwritten_par <- function() {
  current <- graphics::par(c("mai", "fin", "plt", "pty"))
  margins <- current$mai[c(2, 4, 1, 3)] / rep(current$fin, each = 2)
  # Setting `plt` detaches it from the margins, so it is restored only if the user had set it.
  detached <- current$pty == "m" && any(abs(abs(current$plt - c(0, 1, 0, 1)) - margins) > 1e-6)
  graphics::par(c("pty", "mar", if (detached) "plt", "xlog", "ylog", "usr", "xaxp", "yaxp"))
}

draw_scene <- function(scene) {
  page <- 72 * graphics::par("pin")
  old_par <- graphics::par(lty = "solid", ljoin = "round", lend = "round", srt = 0, xpd = FALSE)
  on.exit(graphics::par(old_par))
  graphics::par(usr = c(0, page[1], page[2], 0))
  layout <- lay_out_scene(scene, page[1], page[2], measure_text)
  headings <- layout$headings
  title <- headings$title
  draw_text_lines(title$lines, headings$left, headings$top, title$size, bold = TRUE)
  draw_text_lines(
    headings$subtitle$lines, headings$left, headings$top + title$height,
    headings$subtitle$size, color = scene_colors$muted
  )
  hidden <- draw_panels(scene$panels, layout$panels, layout$em)
  if (!is.null(scene$legend)) {
    hidden <- draw_legend(scene$legend, layout$legend, layout$em) || hidden
  }
  if (hidden) {
    size <- max(min_font_size, 0.7 * layout$em)
    right <- page[1] - layout$em
    draw_text(hidden_labels_note, right, page[2] - size, size, scene_colors$muted, align = 1)
  }
}

# `tiles` is from tile_panels() or tile_charts(). Returns whether any labels were hidden.
draw_panels <- function(panels, tiles, em) {
  hidden <- FALSE
  for (i in seq_len(length(panels) * (tiles$scale > 0))) {
    panel <- panels[[i]]
    frame <- tiles$frames[[i]]
    to_page <- new_page_transform(panel, frame, tiles$scale)
    if (is_chart(panel)) draw_axes(panel$axes, frame, to_page, tiles$size)
    for (layer in panel$layers) {
      hidden <- isTRUE(draw_layer(layer, to_page, em)) || hidden
    }
    middle <- frame$top - (if (is_chart(panel)) 1.3 else 0.8) * tiles$size
    left <- frame$left - (frame$margin %||% 0)
    draw_text(tiles$titles[i], left, middle, tiles$title_size, bold = TRUE)
    if (!is.null(panel$legend)) {
      top <- frame$top + frame$height + 0.35 * tiles$size
      box <- new_box(frame$left, top, frame$width, 2 * tiles$size)
      draw_legend(panel$legend, box, tiles$size)
    }
  }
  hidden
}

# Returns the functions `x` and `y` from panel to page coordinates, `scale` (points per unit of
# widths and radii), and the points per unit along each axis (`axis_scales`).
new_page_transform <- function(panel, frame, scale) {
  chart <- is_chart(panel)
  x_scale <- if (chart) frame$width / diff(panel$xlim) else scale
  y_scale <- if (chart) -frame$height / diff(panel$ylim) else scale
  list(
    x = function(x) frame$left + (x - panel$xlim[1]) * x_scale,
    y = function(y) frame$top + (y - panel$ylim[1 + chart]) * y_scale,
    scale = scale, axis_scales = abs(c(x_scale, y_scale))
  )
}

draw_axes <- function(axes, frame, to_page, size) {
  ends <- frame$left + c(0, frame$width)
  bottom <- frame$top + frame$height
  y <- to_page$y(axes$y$breaks)
  if (isTRUE(axes$y$categorical)) {
    draw_category_labels(axes$y$labels, ends[1] - 0.5 * size, y, to_page$axis_scales[2], size)
  } else {
    kept <- thin_labels(-y, rep(size, length(y)), spacing = 0.2 * size)
    muted <- scene_colors$muted
    graphics::segments(ends[1], y, ends[2], y, col = scene_colors$absent, lwd = as_lwd(0.4))
    graphics::segments(ends[1], bottom, ends[2], bottom, col = muted, lwd = as_lwd(0.4))
    draw_text(axes$y$labels[kept], ends[1] - 0.5 * size, y[kept], size, muted, align = 1)
  }
  if (length(axes$x$breaks) == 0) {
    return()
  }
  draw_breaks(axes$x$labels, to_page$x(axes$x$breaks), bottom, ends + c(-1, 1) * size, size)
  title <- shorten_text(clean_text(axes$x$title), frame$width, size, measure_text, min_length = 1)
  draw_text(title, mean(ends), bottom + 2.3 * size, size, align = 0.5)
}

# Draws right-aligned `labels` for rows of `row_height`. They are thinned only at the minimum size.
draw_category_labels <- function(labels, right, y, row_height, max_size) {
  size <- max(min_font_size, min(max_size, floor(row_height / 1.1)))
  kept <- thin_labels(y, rep(size, length(y)), spacing = 0)
  draw_text(labels[kept], right, y[kept], size, align = 1)
}

draw_layer <- function(layer, to_page, em) {
  switch(layer$kind,
    polygons = draw_polygons(layer, to_page$x(layer$x), to_page$y(layer$y), to_page$scale),
    points = {
      radius <- layer$radius * to_page$scale
      circles <- replicate_shape(new_circle(1), to_page$x(layer$x), to_page$y(layer$y), radius)
      draw_polygons(layer, circles$x, circles$y, to_page$scale)
    },
    paths = draw_paths(layer, to_page$x(layer$x), to_page$y(layer$y), to_page$scale),
    raster = graphics::rasterImage(
      layer$fill, to_page$x(layer$xlim[1]), to_page$y(layer$ylim[2]), to_page$x(layer$xlim[2]),
      to_page$y(layer$ylim[1]),
      interpolate = FALSE
    ),
    text = draw_label_lists(layer, to_page, em)
  )
}

# Paths with the same color and width are drawn in one call.
draw_paths <- function(layer, x, y, scale) {
  path <- get_shape_indices(x)
  color <- rep_len(layer$color, max(path))
  width <- rep_len(scale_line_width(layer$width, scale), max(path))
  style <- paste(color, width)
  for (indices in split(seq_along(x), match(style, style)[path])) {
    first <- path[indices[1]]
    graphics::lines(
      x[indices], y[indices],
      col = color[first], lwd = as_lwd(width[first]), lty = as_lty(layer$dashed)
    )
  }
}

draw_polygons <- function(layer, x, y, scale) {
  border <- get_shape_border(layer, scale)
  lwd <- as_lwd(border$width)
  graphics::polygon(x, y, col = layer$fill, border = border$color %||% layer$fill, lwd = lwd)
  if (any(layer$hatched)) {
    hatched <- layer$hatched[get_shape_indices(x)]
    draw_hatching(x[hatched], y[hatched])
    graphics::polygon(x[hatched], y[hatched], border = layer$border, lwd = lwd)
  }
}

draw_hatching <- function(x, y) {
  color <- scene_colors$background
  graphics::polygon(x, y, density = 36, col = color, border = NA, lwd = as_lwd(0.6))
}

# Returns whether any label list was hidden.
draw_label_lists <- function(layer, to_page, em) {
  scale <- if (isTRUE(layer$scales_with_axes)) to_page$axis_scales[c(1, 2, 2)] else to_page$scale
  fit <- fit_label_lists(layer, scale, em, measure_text)
  if (!is.null(fit)) {
    index <- fit$lines$list_index
    lines <- fit$lines
    x <- to_page$x(layer$x[index])
    y <- to_page$y(layer$y[index]) + lines$offset
    is_caption <- !is.null(layer$background)
    fill <- layer$background %||% layer$patches[index]
    if (!is.null(fill)) {
      graphics::rect(
        x - lines$width / 2, y - lines$height / 2, x + lines$width / 2, y + lines$height / 2,
        col = fill, border = NA
      )
    }
    draw_text(lines$text, x, y, fit$size, layer$color[index], bold = is_caption, align = 0.5)
  }
  has_hidden_labels(layer, fit)
}
