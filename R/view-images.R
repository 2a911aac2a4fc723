# The "images" view: each code as an image, for maps with one column per pixel.

build_images_scene <- function(plot_context, dim = NULL, ..., byrow = TRUE,
                               palette = c("white", "black"), limits = NULL) {
  map <- plot_context$map
  # The codes of a map that defaults to a mosaic are image features, not pixels.
  if (get_default_view(get_encoder(map$recipe)) == "mosaic") {
    check_no_limits(limits, "thumbnails")
    return(build_mosaic_scene(plot_context))
  }
  codes <- get_codes(map)
  dim <- resolve_image_dim(dim, ncol(codes))
  pixel_indices <- matrix(seq_len(dim[1] * dim[2]), dim[1], byrow = check_flag(byrow, "byrow"))
  subsample <- subsample_units(map$grid, max_count = 900)
  units <- which(subsample$is_shown)
  codes <- codes[units, , drop = FALSE]
  pixel_colors <- if (dim[3] == 3) {
    check_no_limits(limits, "color images")
    new_fixed_color_mapping(grDevices::rgb(as_intensities(matrix(codes, ncol = 3))))
  } else {
    limits <- check_limits(limits)
    map_continuous_colors(c(codes), "Pixel value", palette, limits = limits, max_outlier_count = 0)
  }
  backdrop <- map_backdrop_colors(plot_context, subsample$stride)
  backdrop$legend <- pixel_colors$legend
  side_length <- get_image_side_length(map$grid, subsample$stride, dim)
  build_grid_scene(
    plot_context, backdrop,
    title = "The image that each unit stands for",
    subtitle = describe_subsample(
      subsample, "Each is a blend of the images in and around its unit"
    ),
    overlays = list(new_image_overlay(units, side_length, pixel_indices, pixel_colors))
  )
}

# Returns c(height, width, channels). If `dim` is NULL, images are assumed to be square, and
# grayscale if `column_count` allows it.
resolve_image_dim <- function(dim, column_count) {
  if (is.null(dim)) {
    sides <- sqrt(column_count / c(1, 3))
    index <- which(sides == round(sides))[1]
    dim <- if (!is.na(index)) c(sides[index], sides[index], c(1, 3)[index])
  } else {
    dim <- check_whole(dim, "dim", 1)
    if (length(dim) == 2) dim <- c(dim, column_count / prod(dim))
  }
  if (length(dim) != 3 || prod(dim) != column_count || !dim[3] %in% c(1, 3)) {
    abort(
      "The map's ", format_count(column_count, "column"), " must be the pixels of an image. Set ",
      "`dim` to c(height, width), or c(height, width, 3) for color, with a product of ",
      format_integer(column_count), "."
    )
  }
  dim
}

# Returns the length of an image's longer side. In a hexagon, the image's corners almost touch the
# slanted edges.
get_image_side_length <- function(grid, stride, dim) {
  if (!is_hexagonal(grid) || stride > 1) {
    return(0.92 * stride * get_row_pitch(grid))
  }
  aspect <- dim[2:1] / max(dim[1:2])
  0.97 * min(0.95 / aspect[1], 2 / (aspect[1] + 2 * get_row_pitch(grid) * aspect[2]))
}
