# The "mosaic" view of a map of images: the thumbnail nearest to each unit's code.

build_mosaic_scene <- function(plot_context, relevant = NULL, irrelevant = NULL, ...,
                               limits = NULL) {
  map <- plot_context$map
  check_encoder_kind(map, "images", "The \"mosaic\" view")
  subsample <- subsample_units(map$grid, max_count = 900)
  thumbnails <- get_nearest_thumbnails(plot_context)
  is_empty <- lengths(thumbnails) == 0
  units <- which(subsample$is_shown & !is_empty)
  new_overlay <- function(scale) {
    side_length <- scale * subsample$stride * get_row_pitch(map$grid)
    new_thumbnail_overlay(thumbnails[units], units, side_length)
  }
  if (is.null(relevant) && is.null(irrelevant)) {
    check_no_limits(limits, "thumbnails")
    fill <- ifelse(is_empty, scene_colors$backdrop, scene_colors$background)
    color_mapping <- new_fixed_color_mapping(fill)
    keys <- if (any(is_empty)) new_legend_key("No images", scene_colors$backdrop)
    title <- paste("A map of", format_count(sum(plot_context$hits), "image"))
    subtitle <- "The most typical image of each unit"
    overlays <- list(new_overlay(0.96))
  } else {
    relevance <- check_relevance_labels(map, relevant, irrelevant)
    scores <- score_images(map, relevance)
    color_mapping <- map_score_colors(map, scores, "Mean score", check_limits(limits))
    keys <- new_legend_key("Has a relevant image", scene_colors$accent, "line")
    title <- "Where the search leads"
    label_counts <- paste(lengths(relevance), names(relevance))
    subtitle <- paste(format_list(label_counts, quote = FALSE), "so far")
    overlays <- list(new_overlay(0.7), new_outline_overlay(map$rows$unit[relevance$relevant]))
  }
  color_mapping$legend$keys <- rbind(color_mapping$legend$keys, keys)
  subtitle <- describe_subsample(subsample, subtitle)
  build_grid_scene(plot_context, color_mapping, title, subtitle, overlays)
}

# Returns a list with the thumbnail nearest to each unit's code, or NULL for an empty unit.
get_nearest_thumbnails <- function(plot_context) {
  rows <- plot_context$rows
  by_distance <- order(rows$distance, na.last = NA)
  nearest_rows <- by_distance[match(seq_along(plot_context$hits), rows$unit[by_distance])]
  rows$contents$thumbnails[nearest_rows]
}

# Converts an array of bytes to intensities in [0, 1].
decode_thumbnail <- function(thumbnail) {
  array(as.integer(thumbnail) / 255, dim(thumbnail))
}

# `thumbnails` has one element for each of `units`, and `side_length` is in panel coordinates.
new_thumbnail_overlay <- function(thumbnails, units, side_length) {
  resolution <- max(2, vapply(thumbnails, nrow, 0L))
  fill <- vapply(thumbnails, function(thumbnail) {
    grDevices::rgb(matrix(pmin(resize_image(decode_thumbnail(thumbnail), resolution), 1), ncol = 3))
  }, character(resolution^2))
  pixel_indices <- matrix(seq_len(resolution^2), resolution)
  new_image_overlay(units, side_length, pixel_indices, new_fixed_color_mapping(c(t(fill))))
}
