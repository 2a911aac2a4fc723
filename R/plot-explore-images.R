# The explorer's methods for maps of images; see plot-explore-collections.R.

max_listed_images <- 5000

# nolint start: object_name_linter, object_length_linter.

#' @export
build_explorer_extras.images_encoder <- function(encoder, plot_context, row_numbers) {
  rows <- plot_context$rows
  feature_names <- names(rows$contents$units)
  feature_views <- Map(function(name, unit, assignment) {
    view <- build_mosaic_view(plot_context, unit, row_numbers)
    view$name <- paste(sub("^(.)", "\\U\\1", name, perl = TRUE), "map")
    view$title <- paste("The images arranged by", name, "alone")
    view$subtitle <- "One image of each unit of this separate map"
    view$assignment <- assignment
    view
  }, feature_names, rows$contents$units, seq_along(feature_names))
  mosaic <- build_mosaic_view(plot_context, rows$unit, row_numbers)
  list(views = c(list(mosaic = mosaic), feature_views), feature_units = rows$contents$units)
}

#' @export
build_row_content.images_encoder <- function(encoder, plot_context, row_numbers, max_bytes) {
  list(pictures = as_json_array(as_data_uris(plot_context$rows$contents$thumbnails[row_numbers])))
}

# Each unit's nearest image comes first, so that a sample leaves no gap in the mosaic.
#' @export
order_listed_rows.images_encoder <- function(encoder, plot_context) {
  rows <- plot_context$rows
  by_distance <- order(rows$distance, na.last = NA)
  nearest <- by_distance[!duplicated(rows$unit[by_distance])]
  utils::head(union(nearest, NextMethod()), max_listed_images)
}

# An id is taken as a path if it starts like one, or ends in a file extension.
#' @export
remove_private_ids.images_encoder <- function(encoder, plot_context) {
  id <- plot_context$rows$id
  is_path <- grepl("^(~|[.]{0,2}[/\\\\]|[A-Za-z]+:[/\\\\])|[.][[:alnum:]]{2,5}$", id)
  if (any(is_path)) plot_context$rows$id[is_path] <- sub(".*[/\\\\]", "", id[is_path])
  plot_context
}

# nolint end

# Returns a view in which each unit shows its listed image that is nearest to a code of the combined
# map. `unit` is every image's unit on the map to show.
build_mosaic_view <- function(plot_context, unit, row_numbers) {
  unit_count <- length(plot_context$hits)
  is_empty <- tabulate(unit, unit_count) == 0
  by_distance <- order(plot_context$rows$distance[row_numbers])
  nearest <- by_distance[match(seq_len(unit_count), unit[row_numbers[by_distance]])]
  keys <- if (any(is_empty)) new_legend_key("No images", scene_colors$backdrop)
  list(
    name = "Mosaic", group = "Views", assignment = 0L,
    title = paste("A map of", format_count(sum(!is.na(unit)), "image")),
    subtitle = "The most typical image of each unit",
    legend = new_legend(keys = keys),
    fill = ifelse(is_empty, scene_colors$backdrop, scene_colors$background),
    pictureRows = as_json_array(nearest - 1L),
    pictureSize = 0.96 * get_row_pitch(plot_context$map$grid)
  )
}

as_data_uris <- function(thumbnails) {
  check_installed("jpeg", "Exploring a map of images")
  vapply(thumbnails, function(thumbnail) {
    if (is.null(thumbnail)) {
      return(NA_character_)
    }
    bytes <- jpeg::writeJPEG(decode_thumbnail(thumbnail), raw(), quality = 0.9)
    paste0("data:image/jpeg;base64,", encode_base64(bytes))
  }, "")
}
