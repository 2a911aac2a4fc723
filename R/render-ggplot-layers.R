# Converts a scene's layers to ggplot2 layers with standard geoms. Text is in render-ggplot-text.R.

# Corresponding layers of all `panels` are merged into one, which faceting splits again. `titles`
# identifies each panel's facet, `mapped` is from find_mapped_values(), and `scale` is the number of
# points per panel unit that is assumed for widths and radii.
build_ggplot_layers <- function(panels, titles, mapped, scale) {
  layers <- do.call(c, lapply(seq_along(panels), function(i) {
    kinds <- vapply(panels[[i]]$layers, function(layer) {
      paste(
        layer$kind, is_mapped(layer, mapped), is.na(layer$border), layer$dashed, layer$background
      )
    }, character(1))
    Map(function(layer, key, depth) {
      c(layer, list(panel = titles[i], key = key, depth = depth, chart = is_chart(panels[[i]])))
    }, panels[[i]]$layers, make.unique(kinds), seq_along(kinds))
  }))
  groups <- split(layers, vapply(layers, `[[`, character(1), "key"))
  depths <- vapply(groups, function(group) max(vapply(group, `[[`, 0, "depth")), numeric(1))
  geoms <- list(
    polygons = build_ggplot_polygons, points = build_ggplot_points, paths = build_ggplot_paths,
    raster = build_ggplot_raster, text = build_ggplot_labels
  )
  lapply(unname(groups[order(depths)]), function(group) {
    first <- group[[1]]
    aesthetic <- if (is_mapped(first, mapped)) mapped$aesthetic
    if (is_large_raster_group(group)) {
      return(build_ggplot_images(group, aesthetic))
    }
    geoms[[first$kind]](bind_layer_data(lapply(group, build_layer_data)), first, aesthetic, scale)
  })
}

# Returns a row per vertex, point, pixel or label list, with its `color` and any `value` and `id`.
build_layer_data <- function(layer) {
  data <- switch(layer$kind,
    raster = build_pixel_data(layer),
    polygons = ,
    paths = {
      vertices <- data.frame(x = layer$x, y = layer$y, shape = get_shape_indices(layer$x))
      vertices[!is.na(layer$x), ]
    },
    data.frame(x = layer$x, y = layer$y, shape = seq_along(layer$x))
  )
  fields <- list(
    color = layer$fill %||% layer$color, value = layer$value, id = layer$id, total = layer$total,
    radius = layer$radius, width = layer$width, hatched = layer$hatched, patch = layer$patches,
    height_fraction = if (layer$kind == "text") layer$height_fraction %||% 1,
    label = unlist(lapply(layer$labels, function(text) paste(clean_text(text), collapse = "\n")))
  )
  for (name in names(Filter(length, fields))) {
    data[[name]] <- fields[[name]][pmin(data$shape, length(fields[[name]]))]
  }
  data$panel <- layer$panel
  rownames(data) <- NULL
  data
}

build_pixel_data <- function(layer) {
  get_centers <- function(limits, index) limits[1] + (c(index) - 0.5) * diff(limits) / max(index)
  data.frame(
    x = get_centers(layer$xlim, col(layer$fill)), y = get_centers(layer$ylim, row(layer$fill)),
    shape = seq_along(layer$fill)
  )
}

# Converts points to ggplot2's unit of line width.
as_linewidth <- function(points) {
  as_lwd(points) / ggplot2::.pt
}

build_ggplot_polygons <- function(data, layer, mapped, scale) {
  border <- get_shape_border(layer, scale)
  mapping <- list(group = quote(.data$shape))
  settings <- list(linewidth = as_linewidth(border$width))
  if (is.null(border$color) && !is.null(mapped)) {
    mapping$colour <- quote(ggplot2::after_scale(.data$fill))
  } else {
    settings$colour <- border$color %||% data$color
  }
  arguments <- list(ggplot2::geom_polygon, data, mapped, "fill", mapping = mapping)
  list(
    do.call(call_geom, c(arguments, settings), quote = TRUE),
    build_ggplot_hatching(data, 2.5 / scale)
  )
}

# Fills each hatched shape with horizontal lines, `spacing` apart, clipped to its outline.
build_ggplot_hatching <- function(data, spacing) {
  hatched <- data[data$hatched, ]
  lines <- lapply(split(hatched, hatched$shape), function(shape) {
    ends <- shape[c(seq_len(nrow(shape))[-1], 1), ]
    levels <- spacing * seq(floor(min(shape$y) / spacing), ceiling(max(shape$y) / spacing))
    crossing <- which(outer(shape$y, levels, ">") != outer(ends$y, levels, ">"), arr.ind = TRUE)
    edge <- crossing[, 1]
    y <- levels[crossing[, 2]]
    x <- shape$x[edge] + (y - shape$y[edge]) * ((ends$x - shape$x) / (ends$y - shape$y))[edge]
    data.frame(x, y, panel = shape$panel[edge])[order(y, x), ]
  })
  lines <- do.call(rbind, lines)
  if (NROW(lines) > 0) {
    lines$shape <- (seq_len(nrow(lines)) + 1) %/% 2
    lines[c("color", "width")] <- list(scene_colors$background, 0.7)
    build_ggplot_paths(lines, list(dashed = FALSE), NULL, 1)
  }
}

build_ggplot_points <- function(data, layer, mapped, scale) {
  # A disc that fills its cell must scale with it, so it is drawn as a polygon and not as a point.
  if (!layer$chart && length(unique(data$radius)) > 1) {
    circle <- new_regular_polygon(if (nrow(data) > 2500) 8 else 24, 1)
    vertices <- replicate_shape(circle, data$x, data$y, data$radius)
    data <- data[get_shape_indices(vertices$x), ]
    data[c("x", "y")] <- vertices
    return(build_ggplot_polygons(data[!is.na(data$x), ], layer, mapped, scale))
  }
  # A plotting symbol's radius is 3/8 of its font size.
  size <- data$radius * scale / 0.375 / ggplot2::.pt
  border <- get_shape_border(layer, scale)
  if (is.null(border$color) && !identical(mapped, "fill")) {
    return(call_geom(
      ggplot2::geom_point, data, mapped, "colour",
      size = size, shape = 16, stroke = 0
    ))
  }
  call_geom(
    ggplot2::geom_point, data, mapped, "fill",
    size = size, shape = 21, colour = border$color %||% "transparent", stroke = 0.7 * border$width,
    alpha = ifelse(data$hatched, 0.5, 1)
  )
}

build_ggplot_paths <- function(data, layer, mapped, scale) {
  geom <- ggplot2::geom_path
  mapping <- list(group = quote(.data$shape))
  # geom_path() is slow on thousands of paths. Those all have two vertices, so use geom_segment().
  if (all(rle(data$shape * nlevels(data$panel) + as.integer(data$panel))$lengths == 2)) {
    ends <- data[c(FALSE, TRUE), ]
    data <- cbind(data[c(TRUE, FALSE), ], xend = ends$x, yend = ends$y)
    geom <- ggplot2::geom_segment
    mapping <- list(xend = quote(.data$xend), yend = quote(.data$yend))
  }
  call_geom(
    geom, data, mapped, "colour",
    linewidth = as_linewidth(scale_line_width(data$width, scale)), linetype = as_lty(layer$dashed),
    lineend = "round", mapping = mapping
  )
}

build_ggplot_raster <- function(data, layer, mapped, scale) {
  # geom_raster() needs evenly spaced rows and columns, so each keeps a pixel, even if transparent.
  data <- data[!is.na(data$color) | !duplicated(data$x) | !duplicated(data$y), ]
  call_geom(ggplot2::geom_raster, data, mapped, "fill", alpha = as.numeric(!is.na(data$color)))
}
