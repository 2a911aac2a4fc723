# Maps a scene's values to ggplot2 aesthetics, and converts its legend to scales. The flag `beside`
# says that the legend is to the right of the panels, and not below them.

# A plot has one color scale, for the first layer that has values and all layers with the same
# levels. Returns their `value`s, `color`s and `aesthetic`, or NULL if no layer has values.
find_mapped_values <- function(panels) {
  layers <- do.call(c, lapply(panels, `[[`, "layers"))
  layers <- Filter(function(layer) !is.null(layer$value), layers)
  if (length(layers) == 0) {
    return(NULL)
  }
  first <- layers[[1]]
  mapped <- list(value = first$value, aesthetic = if (first$kind == "paths") "colour" else "fill")
  layers <- Filter(function(layer) is_mapped(layer, mapped), layers)
  get_colors <- function(layer) layer$fill %||% layer$color
  # A continuous scale needs only the color of NA.
  find_distinct <- function(layer) {
    is_needed <- if (is.factor(first$value)) TRUE else is.na(layer$value)
    indices <- which(is_needed & !is.na(get_colors(layer)))
    indices[!duplicated(layer$value[indices])]
  }
  if (is.factor(first$value) || any(vapply(layers, function(layer) anyNA(layer$value), NA))) {
    mapped$value <- do.call(c, lapply(layers, function(layer) layer$value[find_distinct(layer)]))
    mapped$color <- unlist(lapply(layers, function(layer) get_colors(layer)[find_distinct(layer)]))
  }
  mapped
}

is_mapped <- function(layer, mapped) {
  !is.null(layer$value) && identical(levels(layer$value), levels(mapped$value))
}

# Calls `geom` on `data`, with `data$value` mapped to the aesthetic named by `mapped`. If that is
# NULL, the aesthetic `target` is set to `data$color`. The dots are further fixed settings.
call_geom <- function(geom, data, mapped, target, ..., mapping = list()) {
  settings <- list(...)
  mapping <- c(list(x = quote(.data$x), y = quote(.data$y)), mapping)
  if (is.null(mapped)) settings[[target]] <- data$color else mapping[[mapped]] <- quote(.data$value)
  settings <- lapply(settings, function(x) if (is.atomic(x) && all(x %in% x[1])) x[1] else x)
  mapping <- do.call(ggplot2::aes, mapping, envir = topenv())
  do.call(geom, c(list(mapping, data, inherit.aes = FALSE, na.rm = TRUE), settings))
}

# Returns a function like geom_point() for the ggproto object `geom`.
as_geom_function <- function(geom) {
  function(mapping, data, inherit.aes, ...) { # nolint: object_name_linter.
    ggplot2::layer(geom, "identity", data, mapping, "identity", list(...), inherit.aes)
  }
}

# Concatenates lists of the same columns into a data frame, several times faster than rbind().
bind_layer_data <- function(tables) {
  list2DF(do.call(Map, c(list(c), unname(tables))))
}

build_ggplot_scale <- function(mapped, legend, beside) {
  if (is.null(mapped)) {
    return(NULL)
  }
  na_color <- c(mapped$color[is.na(mapped$value)], scene_colors$faint)[1]
  title <- list(wrap_label(legend$title, if (beside) 22 else 56))
  names(title) <- mapped$aesthetic
  ramp <- legend$ramp
  scale <- if (is.factor(mapped$value)) {
    levels <- levels(droplevels(mapped$value))
    ggplot2::scale_discrete_manual(
      mapped$aesthetic,
      values = stats::setNames(mapped$color[match(levels, mapped$value)], levels),
      breaks = intersect(legend$keys$label, levels), labels = clean_text, na.value = na_color,
      guide = ggplot2::guide_legend(
        order = 1, title.position = "top", keywidth = 0.7, keyheight = 0.7,
        ncol = if (beside) 1 else count_key_columns(levels)
      )
    )
  } else {
    ggplot2::scale_fill_gradientn(
      colours = rep(ramp$colors %||% na_color, each = 2), limits = ramp$limits,
      breaks = ramp$breaks %||% numeric(), labels = ramp$labels, na.value = na_color,
      aesthetics = mapped$aesthetic, oob = function(x, range) pmin(pmax(x, range[1]), range[2]),
      guide = ggplot2::guide_colourbar(order = 1, title.position = "top")
    )
  }
  list(scale, do.call(ggplot2::labs, title))
}

# Returns the number of legend columns that fit across a small page.
count_key_columns <- function(labels) {
  min(length(labels), max(1, 64 %/% (max(nchar(labels), 0) + 6)))
}

# Adds the legend keys that the color scale does not cover, through invisible layers that map rarely
# used aesthetics. `is_only_legend` says that the plot has no color scale.
build_ggplot_keys <- function(keys, beside, is_only_legend) {
  if (NROW(keys) == 0) {
    return(NULL)
  }
  keys <- data.frame(keys, x = NA_real_, key = make.unique(clean_text(keys$label), " "))
  column_count <- if (beside) {
    1
  } else if (is_only_legend) {
    count_key_columns(keys$key)
  } else {
    ceiling(nrow(keys) / 5)
  }
  is_line <- keys$mark %in% c("line", "dashed")
  c(
    if (!all(is_line)) build_point_keys(keys[!is_line, ], column_count),
    if (any(is_line)) build_line_keys(keys[is_line, ])
  )
}

build_point_keys <- function(keys, column_count) {
  shape <- unname(c(box = 15, hatched = 7, dot = 16, circle = 16)[keys$mark])
  size <- unname(c(box = 3.5, hatched = 3, dot = 0.8, circle = 2)[keys$mark])
  mapping <- ggplot2::aes(.data$x, .data$x, stroke = .data$key)
  list(
    ggplot2::geom_point(mapping, keys, na.rm = TRUE, inherit.aes = FALSE),
    build_key_scale(
      "stroke", keys, rep(0.4, nrow(keys)), 2, column_count, shape = shape, size = size
    )
  )
}

build_line_keys <- function(keys) {
  mapping <- ggplot2::aes(.data$x, .data$x, xend = .data$x, yend = .data$x, linetype = .data$key)
  list(
    ggplot2::geom_segment(mapping, keys, na.rm = TRUE, inherit.aes = FALSE),
    build_key_scale("linetype", keys, vapply(keys$mark == "dashed", as_lty, character(1)), 3, 1)
  )
}

build_key_scale <- function(aesthetic, keys, values, order, column_count, ...) {
  guide <- ggplot2::guide_legend(
    order = order, keywidth = 0.8, keyheight = 0.7, ncol = min(column_count, nrow(keys)),
    override.aes = list(colour = keys$fill, ...)
  )
  ggplot2::scale_discrete_manual(
    aesthetic,
    name = NULL, values = stats::setNames(values, keys$key), breaks = keys$key, guide = guide
  )
}
