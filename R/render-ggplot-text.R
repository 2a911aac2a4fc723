# Converts a scene's text layers to a ggplot2 layer.

# The fields of a text layer that have one value for all of its lists.
text_layer_options <- c("room", "whole", "chart", "scales_with_axes", "background")

# How many labels fit is known only at drawing time, so the geom defers fitting to its grob.
build_ggplot_labels <- function(data, layer, mapped, scale) {
  label_geom <- ggplot2::ggproto(
    "GeomSomLabels", ggplot2::GeomText,
    optional_aes = c("total", "height_fraction", "patch"),
    draw_panel = draw_label_panel
  )
  call_geom(
    as_geom_function(label_geom), data, NULL, "colour",
    layer_options = layer[intersect(names(layer), text_layer_options)],
    mapping = c(
      label = quote(.data$label), total = quote(.data$total),
      height_fraction = quote(.data$height_fraction),
      patch = if (!is.null(layer$patches)) quote(.data$patch)
    )
  )
}

draw_label_panel <- function(data, panel_params, coord, layer_options) {
  position <- coord$transform(data, panel_params)
  unit_width <- abs(diff(coord$transform(data.frame(x = 0:1, y = 0), panel_params)$x))
  labels <- strsplit(data$label, "\n", fixed = TRUE)
  layer <- new_text_layer(
    position$x, position$y, labels, data$total, data$colour, layer_options$room, layer_options$whole
  )
  layer$height_fraction <- data$height_fraction
  layer$background <- layer_options$background
  layer$patches <- data[["patch"]]
  scales_with_axes <- isTRUE(layer_options$scales_with_axes)
  unit_height <- abs(diff(coord$transform(data.frame(x = 0, y = 0:1), panel_params)$y))
  grid::gTree(
    layer = layer, unit_width = if (!layer_options$chart || scales_with_axes) unit_width,
    unit_height = if (scales_with_axes) unit_height, cl = "somatlas_labels"
  )
}

#' @exportS3Method grid::makeContent
makeContent.somatlas_labels <- function(x) { # nolint: object_name_linter.
  layer <- x$layer
  as_points <- function(size) grid::unit(size, "bigpts")
  scale <- 1
  if (!is.null(x$unit_width)) {
    scale <- grid::convertWidth(grid::unit(x$unit_width, "npc"), "bigpts", TRUE)
  }
  if (!is.null(x$unit_height)) {
    scale[2:3] <- grid::convertHeight(grid::unit(x$unit_height, "npc"), "bigpts", TRUE)
  }
  fit <- fit_label_lists(layer, scale, 10, measure_text)
  index <- fit$lines$list_index
  is_caption <- !is.null(layer$background)
  fill <- layer$background %||% layer$patches[index]
  grid::setChildren(x, grid::gList(
    if (length(index) > 0 && !is.null(fill)) {
      grid::rectGrob(
        layer$x[index], grid::unit(layer$y[index], "npc") - as_points(fit$lines$offset),
        as_points(fit$lines$width), as_points(fit$lines$height),
        gp = grid::gpar(fill = fill, col = NA)
      )
    },
    if (length(index) > 0) {
      grid::textGrob(
        replace_missing_glyphs(fit$lines$text), layer$x[index],
        grid::unit(layer$y[index], "npc") - as_points(fit$lines$offset + 0.35 * fit$size),
        vjust = 0,
        gp = grid::gpar(fontsize = fit$size, col = layer$color[index], fontface = 1 + is_caption)
      )
    },
    if (has_hidden_labels(layer, fit)) {
      grid::textGrob(
        hidden_labels_note, 1, as_points(-2), hjust = 1, vjust = 1,
        gp = grid::gpar(fontsize = min_font_size + 1, col = scene_colors$muted)
      )
    }
  ))
}
