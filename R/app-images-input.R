# Reads files or arrays as RGB images: arrays of (height, width, 3) with values from 0 to 1.

# Returns the images' `count` and `names`, a `label` for each in messages, and `get(i)`, which reads
# one image, so that a large collection is never in memory at full size.
new_image_source <- function(images, arg) {
  if (is_text(images)) {
    return(new_file_source(images))
  }
  if (is.list(images) && !is.object(images) && all(vapply(images, is_pixel_array, NA, 2:3))) {
    get_pixels <- function(i) images[[i]]
    return(new_array_source(images, length(images), names(images), get_pixels, arg))
  }
  if (!is_pixel_array(images, 3:4)) {
    abort(
      "`", arg, "` must be file paths, an array of (image, height, width, channel) or a list of ",
      "arrays. For one image, use list(image); for rows of pixels, array(x, c(nrow(x), 28, 28))."
    )
  }
  shape <- dim(images)
  if (length(shape) == 3 && shape[3] == 3) {
    return(new_image_source(list(images), arg))
  }
  offsets <- (seq_len(prod(shape[-1])) - 1) * shape[1]
  get_pixels <- function(i) array(images[i + offsets], shape[-1])
  new_array_source(list(images), shape[1], dimnames(images)[[1]], get_pixels, arg)
}

is_pixel_array <- function(x, ranks) {
  (is_number(x) || is.raw(x)) && length(dim(x)) %in% ranks && !inherits(x, "nativeRaster")
}

new_array_source <- function(arrays, image_count, names, get_pixels, arg) {
  limits <- range(0, vapply(arrays, function(x) {
    if (is.raw(x)) c(0, 255) else c(min(0, x, na.rm = TRUE), max(0, x, na.rm = TRUE))
  }, numeric(2)))
  # Allow for the slight overshoot of an image filter.
  white <- if (limits[2] < 2) 1 else 255
  if (limits[1] < -0.5 * white || limits[2] > 2 * white) {
    abort(
      "`", arg, "` has values from ", format_number(limits[1]), " to ", format_number(limits[2]),
      ". Rescale them to run from 0 to 1, or from 0 to 255."
    )
  }
  get_image <- function(i) {
    pixels <- get_pixels(i)
    as_rgb_image(array(pmin(pmax(as.double(pixels) / white, 0), 1), dim(pixels)))
  }
  label <- paste("image", seq_len(image_count))
  list(count = image_count, names = names, label = label, get = get_image)
}

new_file_source <- function(paths) {
  if (is_string(paths) && dir.exists(paths)) {
    paths <- sort(list.files(paths, full.names = TRUE, recursive = TRUE), method = "radix")
    paths <- paths[!is.na(get_image_format(paths))]
  }
  names <- names(paths) %||% as.character(paths)
  paths <- as.character(paths)
  format <- get_image_format(paths)
  if ("png" %in% format) check_installed("png", "Reading PNG files")
  if ("jpeg" %in% format) check_installed("magick", "Reading JPEG files")
  get_image <- function(i) as_rgb_image(read_image(paths[i], format[i]))
  list(count = length(paths), names = names, label = quote_text(paths), get = get_image)
}

# Returns each path's format: "png", "jpeg" or NA.
get_image_format <- function(paths) {
  c(png = "png", jpg = "jpeg", jpeg = "jpeg")[to_lower_case(sub(".*\\.", "", paths))]
}

read_image <- function(path, format) {
  if (!file.exists(path)) abort("there is no such file")
  if (is.na(format)) abort("its name does not end in .png, .jpg or .jpeg")
  if (format == "png") png::readPNG(path) else read_upright_jpeg(path)
}

# Cameras store the sensor's pixels, and record in the EXIF data how to rotate them.
read_upright_jpeg <- function(path) {
  bytes <- readBin(path, "raw", file.size(path))
  # ImageMagick would interpret any other format that it recognizes, including scripts.
  if (!identical(bytes[1:3], as.raw(c(0xff, 0xd8, 0xff)))) abort("it is not a JPEG file")
  image <- magick::image_orient(magick::image_read(bytes))
  pixels <- unclass(magick::image_data(image, "rgb"))
  aperm(array(as.integer(pixels), dim(pixels)), 3:1) / 255
}

# Converts grayscale to RGB, and composites an alpha channel over white.
as_rgb_image <- function(pixels) {
  shape <- c(dim(pixels), 1)[1:3]
  if (!shape[3] %in% 1:4) abort("it has ", shape[3], " channels, which must be the last axis")
  if (length(pixels) == 0 || anyNA(pixels)) abort("it has missing pixels")
  dim(pixels) <- shape
  # Subsample to 512 pixels a side: a photograph has far more than its thumbnail needs.
  kept <- lapply(shape[1:2], function(side) round(seq(1, side, length.out = min(side, 512))))
  get_channels <- function(k) pixels[kept[[1]], kept[[2]], k, drop = FALSE]
  color <- get_channels(if (shape[3] < 3) c(1, 1, 1) else 1:3)
  if (shape[3] %% 2 == 0) 1 - (1 - color) * c(get_channels(shape[3])) else color
}

resize_image <- function(image, side) {
  if (all(dim(image)[1:2] == side)) {
    return(image)
  }
  row_weights <- compute_resampling_weights(nrow(image), side)
  column_weights <- t(compute_resampling_weights(ncol(image), side))
  vapply(1:3, function(k) {
    row_weights %*% matrix(image[, , k], nrow(image)) %*% column_weights
  }, matrix(0, side, side))
}

# Returns a `to` by `from` triangular filter, which averages to shrink and interpolates to enlarge.
compute_resampling_weights <- function(from, to) {
  offsets <- outer((seq_len(to) - 0.5) * from / to, seq_len(from) - 0.5, "-")
  proportions(pmax(1 - abs(offsets) / max(1, from / to), 0), 1)
}

# Returns the central square of `image`, at most 64 pixels across, as a raw array.
as_thumbnail <- function(image) {
  side <- min(dim(image)[1:2])
  crop_axis <- function(length) (length - side) %/% 2 + seq_len(side)
  square <- image[crop_axis(nrow(image)), crop_axis(ncol(image)), , drop = FALSE]
  square <- resize_image(square, min(side, 64))
  array(as.raw(round(255 * square)), dim(square))
}
