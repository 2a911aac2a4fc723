# The "keywords" view of a map of documents: regions labeled by keywords, or the scores of a query.

build_keywords_scene <- function(plot_context, query = NULL, ..., limits = NULL) {
  map <- plot_context$map
  check_encoder_kind(map, "documents", "The \"keywords\" view")
  regions <- find_document_regions(map)
  overlays <- build_region_overlays(plot_context, regions)
  plot_context$borders <- plot_context$borders %||% FALSE
  result <- if (!is.null(query)) score_query(map, query)
  if (is.null(result)) {
    check_no_limits(limits, "regions")
    color_mapping <- map_region_colors(map, regions)
    title <- paste("A map of", format_count(sum(plot_context$hits), "document"))
    subtitle <- "Each region is named by the words that set it apart"
  } else {
    color_mapping <- map_score_colors(
      map, pmax(result$score, 0), "Mean match with the query", check_limits(limits)
    )
    title <- paste0("Where \u201c", paste(query, collapse = " "), "\u201d lands")
    subtitle <- "Units are colored by how well their documents match"
    if (!is.na(result$unit)) {
      key <- new_legend_key("The query's unit", scene_colors$accent, "line")
      color_mapping$legend$keys <- rbind(color_mapping$legend$keys, key)
      overlays <- append(overlays, new_outline_overlay(result$unit), 1)
    }
  }
  build_grid_scene(enable_newdata_points(plot_context), color_mapping, title, subtitle, overlays)
}

# Fills each region with a light shade of its central unit's similarity color. `regions` has the
# region index of each unit.
map_region_colors <- function(map, regions) {
  central_units <- match(regions, label_group_centers(map$grid, regions))
  fill <- lighten_colors(compute_unit_colors(map)[central_units])
  color_mapping <- new_fixed_color_mapping(fill, "Like colors mark like subjects")
  c(color_mapping, draw = build_low_contrast_cells)
}

# Opaque cell borders would make the keywords hard to read.
build_low_contrast_cells <- function(cells) {
  utils::modifyList(build_cell_polygons(cells), list(border = "#FFFFFF40"))
}

# Returns overlays for the borders of `regions` and, unless `labels` is set, for their keywords.
build_region_overlays <- function(plot_context, regions) {
  map <- plot_context$map
  keywords <- find_group_keywords(map, regions, 3)
  width <- 0.015 + 0.0015 * get_panel_span(map$grid)
  border_overlay <- new_edge_overlay(find_border_edges(map$grid, regions), "#7A7A7A", width)
  keyword_overlay <- function(cells) {
    cell_regions <- regions[cells$units]
    lapply(intersect(cell_regions, which(lengths(keywords) > 0)), function(region) {
      build_keyword_layer(cells, cell_regions == region, keywords[[region]])
    })
  }
  c(border_overlay, if (is.null(plot_context$labels)) keyword_overlay)
}

# Draws `keywords` in the largest box inside a region, so that the text of two regions cannot
# overlap. `is_inside` has one value per cell.
build_keyword_layer <- function(cells, is_inside, keywords) {
  span <- get_panel_span(cells$grid)
  line_height <- span / 26
  max_row_count <- ceiling(length(keywords) * line_height / cells$pitch)
  boxes <- find_inscribed_boxes(cells, is_inside, max_row_count)
  line_counts <- pmin(pmax(floor(boxes$height / line_height), 1), length(keywords))
  center_distances <- (boxes$x - mean(cells$x[is_inside]))^2 +
    (boxes$y - mean(cells$y[is_inside]))^2
  best <- order(-pmin(boxes$width, span / 5)^2 * line_counts, center_distances)[1]
  box <- boxes[best, ]
  line_count <- line_counts[best]
  new_text_layer(
    box$x, box$y, list(keywords[seq_len(line_count)]), line_count, scene_colors$foreground,
    room = c(width = box$width, height = box$height, side = box$height), id = box$unit
  )
}

# For each cell of a region and each height of up to `max_row_count` rows from that cell downward,
# finds the widest box inside the region. Returns a data frame of the starting `unit` and the box's
# `width`, `height` and center (`x`, `y`).
find_inscribed_boxes <- function(cells, is_inside, max_row_count) {
  indices <- convert_positions_to_indices(cells$grid, cbind(cells$x, cells$y))
  runs <- cumsum(c(TRUE, diff(indices[, 2]) != 0 | diff(indices[, 1]) != 1 | diff(is_inside) != 0))
  run_left <- stats::ave(cells$x, runs, FUN = min) - 0.5
  run_right <- stats::ave(cells$x, runs, FUN = max) + 0.5
  members <- which(is_inside)
  row_length <- cells$grid$size[1]
  cell_keys <- indices[members, 2] * row_length + indices[members, 1]
  left <- -Inf
  right <- Inf
  boxes <- NULL
  for (row_count in seq_len(max_row_count)) {
    below <- members[match(cell_keys + (row_count - 1) * row_length, cell_keys)]
    left <- pmax(left, run_left[below])
    right <- pmin(right, run_right[below])
    boxes <- rbind(boxes, data.frame(
      unit = cells$units[members], width = right - left, height = row_count * cells$pitch,
      x = (left + right) / 2, y = cells$y[members] + (row_count - 1) * cells$pitch / 2
    ))
  }
  boxes[which(boxes$width > 0), ]
}
