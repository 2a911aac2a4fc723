# Renders a scene as a ggplot. It depends only on the scene format, not on maps.

utils::globalVariables(".data")

render_ggplot <- function(scene) {
  check_installed("ggplot2", "autoplot()")
  # A ggplot has no size until it is drawn, so lines and points are sized for a 7 by 5 inch page.
  measure <- function(text, size, ...) 0.55 * size * nchar(text)
  layout <- lay_out_scene(scene, 7 * 72, 5 * 72, measure)
  scene <- merge_panel_legends(embed_key_panels(scene))
  panels <- align_panels(scene$panels)
  mapped <- find_mapped_values(panels)
  column_count <- length(unique(vapply(layout$panels$frames, `[[`, numeric(1), "left")))
  chart <- is_chart(panels[[1]])
  width <- if (chart) 450 / column_count else layout$panels$scale * diff(panels[[1]]$xlim)
  strips <- build_facet_strips(panels, width)
  keys <- scene$legend$keys
  narrow <- layout$panels$box$width < 1.3 * layout$panels$box$height
  has_many_keys <- NROW(keys) > 2 && nrow(keys) > 3 * count_key_columns(keys$label)
  beside <- has_many_keys || (narrow && !is.null(mapped) && length(panels) == 1 && !chart)
  ggplot2::ggplot() +
    build_ggplot_layers(panels, strips$titles, mapped, layout$panels$scale) +
    build_ggplot_scale(mapped, scene$legend, beside) +
    build_ggplot_keys(keys[!keys$label %in% levels(mapped$value), ], beside, is.null(mapped)) +
    build_ggplot_theme(beside, centered = narrow && !beside) +
    build_ggplot_facets(panels, strips, column_count) +
    ggplot2::labs(
      title = wrap_label(scene$title, 48), subtitle = wrap_label(scene$subtitle, 72),
      caption = if (is.null(mapped)) wrap_label(scene$legend$title, 72)
    )
}

# A ggplot has one coordinate system, so a legend's panels are appended below the first panel.
embed_key_panels <- function(scene) {
  keys <- scene$legend$panels
  if (is.null(keys)) {
    return(scene)
  }
  main <- scene$panels[[1]]
  size <- c(diff(main$xlim), diff(main$ylim))
  # Lay them out on a page 500 points wide, then convert to the panel's coordinates.
  unit <- size[1] / 500
  box <- new_box(0, 0, 500, max(140, 0.35 * size[2] / unit))
  tiles <- tile_panels(lapply(keys, replace, "title", ""), box, 8, function(text, ...) 0)
  for (i in seq_along(keys)) {
    frame <- tiles$frames[[i]]
    corner <- c(main$xlim[1], main$ylim[2]) + unit * c(frame$left, frame$top - tiles$box$top + 8)
    main$layers <- c(main$layers, transform_layers(keys[[i]], corner, unit * tiles$scale))
  }
  main$ylim[2] <- main$ylim[2] + unit * (tiles$box$height + 8)
  scene$panels[[1]] <- main
  scene
}

# Returns a panel's layers, scaled by `scale` and with the panel's top left at `corner`.
transform_layers <- function(panel, corner, scale = 1) {
  lapply(panel$layers, function(layer) {
    for (field in intersect(c("x", "xlim"), names(layer))) {
      layer[[field]] <- corner[1] + scale * (layer[[field]] - panel$xlim[1])
    }
    for (field in intersect(c("y", "ylim"), names(layer))) {
      layer[[field]] <- corner[2] + scale * (layer[[field]] - panel$ylim[1])
    }
    for (field in intersect(c("width", "radius", "room"), names(layer))) {
      layer[[field]] <- scale * layer[[field]]
    }
    layer
  })
}

# Facets with a fixed aspect ratio share their limits, so offset panels are moved onto the first.
align_panels <- function(panels) {
  first <- panels[[1]]
  lapply(panels, function(panel) {
    if (!is_chart(panel) && panel$xlim[1] > first$xlim[2] - 1) {
      panel$layers <- transform_layers(panel, c(first$xlim[1], first$ylim[1]))
      panel$xlim <- panel$xlim - panel$xlim[1] + first$xlim[1]
    }
    panel
  })
}

# If the panels have different color ramps, rescales them to one ramp from "Low" to "High". Each
# panel's `range` then states its limits, for its title.
merge_panel_legends <- function(scene) {
  ramps <- Filter(length, lapply(scene$panels, function(panel) panel$legend$ramp))
  if (length(ramps) == 0) {
    return(scene)
  }
  ramp <- ramps[[which.max(lengths(lapply(ramps, `[[`, "colors")))]]
  if (length(unique(lapply(ramps, `[`, c("colors", "limits", "labels")))) > 1) {
    diverging <- Find(length, lapply(ramps, `[[`, "diverging"))
    scene$panels <- lapply(scene$panels, rescale_panel)
    ramp <- list(colors = (diverging %||% ramp)$colors, limits = 0:1, breaks = c(0.08, 0.92))
    is_signed <- all(lengths(lapply(ramps, `[[`, "diverging")) > 0)
    ramp$labels <- if (is_signed) c("Negative", "Positive") else c("Low", "High")
  }
  scene$legend <- new_legend(scene$legend$title %||% "", ramp, scene$legend$keys)
  scene
}

rescale_panel <- function(panel) {
  limits <- panel$legend$ramp$limits
  if (is.null(limits)) {
    return(panel)
  }
  values <- panel$layers[[1]]$value
  span <- diff(limits)
  fractions <- if (span > 0) pmin(pmax((values - limits[1]) / span, 0), 1) else 0 * values
  palette_range <- panel$legend$ramp$diverging$range %||% 0:1
  panel$layers[[1]]$value <- palette_range[1] + diff(palette_range) * fractions
  panel$range <- panel$legend$ramp$range_label %||% format_limits(limits)
  panel
}
