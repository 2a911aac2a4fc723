# Converts a scene's large raster layers to a ggplot2 layer. ggplot2 spends about 10 microseconds on
# each row of data, so these are indexed images: the data has one row per palette entry.

# With more pixels than this in all panels, geom_raster() is too slow.
max_geom_raster_pixels <- 1e5

# Values this close, as a fraction of their range, share a palette entry if they have one color.
palette_resolution <- 1 / 512

is_large_raster_group <- function(layers) {
  pixel_count <- sum(lengths(lapply(layers, `[[`, "fill")))
  layers[[1]]$kind == "raster" && pixel_count > max_geom_raster_pixels
}

# Returns the `pixels` of a raster `layer` as a matrix of palette indices, with NA where it is
# transparent, and the `data` of the palette. `image` is the index of the layer in its group.
build_indexed_image <- function(layer, image) {
  visible <- which(!is.na(layer$fill))
  colors <- layer$fill[visible]
  palette <- unique(colors)
  keys <- match(colors, palette) + length(palette) * bin_pixel_values(layer$value[visible])
  is_first <- !duplicated(keys)
  pixels <- array(NA_integer_, dim(layer$fill))
  pixels[visible] <- match(keys, keys[is_first])
  count <- sum(is_first)
  data <- lapply(
    list(
      x = layer$xlim[1], xend = layer$xlim[2], y = layer$ylim[1], yend = layer$ylim[2],
      image = image, panel = layer$panel
    ),
    rep, count
  )
  data[c("entry", "color")] <- list(seq_len(count), colors[is_first])
  data$value <- layer$value[visible[is_first]]
  list(pixels = pixels, data = data)
}

# Returns an integer for each of `values`, which can be NULL, a factor or numbers.
bin_pixel_values <- function(values) {
  bins <- as.double(unclass(values %||% 0))
  is_finite <- is.finite(bins)
  if (!is.factor(values) && any(is_finite)) {
    limits <- range(bins, finite = TRUE)
    bins <- round((bins - limits[1]) / max(diff(limits) * palette_resolution, .Machine$double.xmin))
  }
  as.integer(replace(bins, !is_finite, -1))
}

# `layers` are the raster layers of different panels.
build_ggplot_images <- function(layers, mapped) {
  images <- Map(build_indexed_image, layers, seq_along(layers))
  image_geom <- ggplot2::ggproto(
    "GeomSomImage", ggplot2::Geom,
    required_aes = c("x", "y", "xend", "yend", "image", "entry"),
    default_aes = ggplot2::GeomTile$default_aes,
    draw_key = ggplot2::draw_key_rect,
    draw_panel = draw_image_panel
  )
  call_geom(
    as_geom_function(image_geom), bind_layer_data(lapply(images, `[[`, "data")), mapped, "fill",
    pixels = lapply(images, `[[`, "pixels"),
    mapping = list(
      xend = quote(.data$xend), yend = quote(.data$yend), image = quote(.data$image),
      entry = quote(.data$entry)
    )
  )
}

draw_image_panel <- function(data, panel_params, coord, pixels) {
  pixels <- pixels[[data$image[1]]]
  colors <- array(data$fill[match(seq_len(max(data$entry)), data$entry)][pixels], dim(pixels))
  corners <- data.frame(x = c(data$x[1], data$xend[1]), y = c(data$y[1], data$yend[1]))
  corners <- coord$transform(corners, panel_params)
  if (inherits(coord, "CoordFlip")) colors <- t(colors)
  rows <- sort(seq_len(nrow(colors)), decreasing = diff(corners$y) > 0)
  columns <- sort(seq_len(ncol(colors)), decreasing = diff(corners$x) < 0)
  grid::rasterGrob(
    colors[rows, columns, drop = FALSE], mean(corners$x), mean(corners$y), abs(diff(corners$x)),
    abs(diff(corners$y)),
    default.units = "native", interpolate = FALSE
  )
}
