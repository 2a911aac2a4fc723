# Color, gradient and texture features of images. Images are resized to `feature_side` pixels square
# and processed in blocks. A channel of a block is a matrix of pixels by images.

feature_side <- 32

# Returns `features`, a list with a matrix (images by features) per feature set, and `thumbnails`.
# An image that cannot be read has a row of NA and the thumbnail NULL.
extract_image_features <- function(images, arg) {
  source <- new_image_source(images, arg)
  blocks <- if (source$count > 0) split_into_blocks(seq_len(source$count), 256) else list(integer())
  results <- lapply(blocks, extract_block_features, source)
  concatenate <- function(field) do.call(c, lapply(results, `[[`, field))
  errors <- concatenate("errors")
  features <- lapply(do.call(Map, c(rbind, lapply(results, `[[`, "features"))), function(values) {
    values[!is.na(errors), ] <- NA
    rownames(values) <- source$names
    values
  })
  report_read_errors(errors, source$label, fatal = arg == "images")
  list(features = features, thumbnails = concatenate("thumbnails"))
}

extract_block_features <- function(rows, source) {
  # An extra blank image keeps the dimensions of every array, even if `rows` is empty.
  pixels <- array(0, c(feature_side^2, length(rows) + 1, 3))
  thumbnails <- vector("list", length(rows))
  errors <- rep(NA_character_, length(rows))
  for (i in seq_along(rows)) {
    image <- tryCatch(source$get(rows[i]), error = conditionMessage)
    if (is.character(image)) {
      errors[i] <- image
    } else {
      pixels[, i, ] <- resize_image(image, feature_side)
      thumbnails[[i]] <- as_thumbnail(image)
    }
  }
  get_channel <- function(k) check_interrupt(matrix(pixels[, , k], feature_side^2))
  features <- compute_pixel_features(get_channel)
  features <- lapply(features, function(values) t(values[, seq_along(rows), drop = FALSE]))
  list(features = features, thumbnails = thumbnails, errors = errors)
}

# `errors` has a message per image, or NA if it was read. With `fatal`, one must be readable.
report_read_errors <- function(errors, labels, fatal) {
  failed <- which(!is.na(errors))
  reasons <- format_list(paste0(labels[failed], " (", errors[failed], ")"), 3, quote = FALSE)
  if (fatal && length(errors) == 0) {
    abort("`images` contains no image. Pass PNG or JPEG files, or an array.")
  }
  if (fatal && length(failed) == length(errors)) {
    abort("None of `images` could be read: ", reasons, ".")
  }
  if (length(failed) > 0) {
    warn(
      "Could not read ", format_count(length(failed), "image"), ", left without a unit: ", reasons,
      "."
    )
  }
}

compute_pixel_features <- function(get_channel) {
  red <- get_channel(1)
  green <- get_channel(2)
  blue <- get_channel(3)
  luminance <- 0.299 * red + 0.587 * green + 0.114 * blue
  list(
    color = compute_color_features(luminance, red - green, (red + green) / 2 - blue),
    gradient = compute_gradient_features(luminance),
    texture = compute_texture_features(luminance)
  )
}

# Returns each pixel's zone, in a grid of `zones_per_side` by `zones_per_side` zones.
get_pixel_zones <- function(zones_per_side) {
  band <- ceiling((seq_len(feature_side) - 0.5) * zones_per_side / feature_side)
  c(outer(band, (band - 1) * zones_per_side, "+"))
}

compute_zone_means <- function(values, zones_per_side) {
  zone <- get_pixel_zones(zones_per_side)
  unname(rowsum(values, zone) / tabulate(zone))
}

# Returns the value of each pixel's neighbor at an offset, clamped to the image's border.
shift_pixels <- function(values, row_offset, column_offset) {
  shift_axis <- function(offset) pmin(pmax(seq_len(feature_side) + offset, 1), feature_side)
  indices <- outer(shift_axis(row_offset), (shift_axis(column_offset) - 1) * feature_side, "+")
  values[c(indices), , drop = FALSE]
}

# The mean and standard deviation, in 3 by 3 zones, of luminance and of two opponent color channels.
# Those are scaled up, because they vary far less than luminance and are more informative.
compute_color_features <- function(luminance, red_green, yellow_blue) {
  moments <- lapply(list(luminance, 3 * red_green, 3 * yellow_blue), function(values) {
    mean <- compute_zone_means(values, 3)
    rbind(mean, 2 * sqrt(pmax(compute_zone_means(values^2, 3) - mean^2, 0)))
  })
  do.call(rbind, moments)
}

# A histogram of gradients in 8 orientations and 4 by 4 zones, normalized for contrast.
compute_gradient_features <- function(luminance) {
  dy <- shift_pixels(luminance, 1, 0) - shift_pixels(luminance, -1, 0)
  dx <- shift_pixels(luminance, 0, 1) - shift_pixels(luminance, 0, -1)
  magnitude <- sqrt(dy^2 + dx^2)
  orientation <- (8 * atan2(dy, dx) / pi) %% 8
  histogram <- do.call(rbind, lapply(0:7, function(bin) {
    offset <- abs(abs(orientation - bin) - 4)
    compute_zone_means(magnitude * (offset > 3) * (offset - 3), 4)
  }))
  sqrt(histogram / rep(colSums(histogram) + 0.01, each = nrow(histogram)))
}

# Histograms of local binary patterns (which of a pixel's 8 neighbors are brighter), at two radii.
# Each of the 58 uniform patterns (at most one bright arc) has a bin, and the others share one.
compute_texture_features <- function(luminance) {
  bits <- outer(0:255, 2^(0:7), function(pattern, bit) pattern %/% bit %% 2)
  is_uniform <- rowSums(bits != bits[, c(2:8, 1)]) <= 2
  bin <- ifelse(is_uniform, cumsum(is_uniform), 59)
  dy <- c(-1, -1, -1, 0, 1, 1, 1, 0)
  dx <- c(-1, 0, 1, 1, 1, 0, -1, -1)
  histograms <- lapply(1:2, function(radius) {
    # The margin keeps noise in flat areas from counting as texture.
    threshold <- luminance + 0.01
    pattern <- 1
    for (k in 1:8) {
      neighbor <- shift_pixels(luminance, radius * dy[k], radius * dx[k])
      pattern <- pattern + 2^(k - 1) * (neighbor > threshold)
    }
    counts <- tabulate(bin[pattern] + 59 * (col(luminance) - 1), 59 * ncol(luminance))
    matrix(counts, 59) / nrow(luminance)
  })
  sqrt(do.call(rbind, histograms))
}
