# Captions: short texts on a background of their own, which name a region or a point of the grid.
#
# A set of `boxes` is a data frame with the center (`x`, `y`), `width` and `height` of each.

# The width of a bold character relative to the height of a caption's line.
caption_character_width <- 0.5

# Returns an overlay with the name of each cluster on its region, and any `label_lists`. `clusters`
# is a factor with one value per unit. See build_overlays() for the other arguments.
new_cluster_name_overlay <- function(clusters, label_lists, text_scale, copy_count, marked_units,
                                     get_obstacles = NULL) {
  function(cells) {
    obstacles <- if (!is.null(get_obstacles)) get_obstacles(cells)
    label_counts <- label_lists$total[cells$units] %||% numeric(length(cells$units))
    line_height <- get_caption_height(cells, copy_count)
    # Between two rows of labeled cells there is space for one low line.
    is_labeled <- any(label_counts > 0) && get_panel_span(cells$grid) <= 40
    if (is_labeled) line_height <- min(line_height, 0.42)
    label_counts <- pmax(label_counts, cells$units %in% marked_units)
    max_length <- diff(cells$xlim) / line_height / caption_character_width - 1
    regions <- split(seq_along(cells$units), clusters[cells$units], drop = TRUE)
    regions <- regions[order(lengths(regions))]
    lines <- lapply(names(regions), wrap_caption, min(max_length, if (is_labeled) 44 else 20))
    boxes <- NULL
    for (i in seq_along(regions)) {
      size <- measure_caption(lines[[i]], line_height)
      box <- place_region_caption(cells, regions[[i]], size, label_counts, boxes, obstacles)
      boxes <- rbind(boxes, box)
    }
    layers <- if (!is.null(label_lists)) new_label_overlay(label_lists, text_scale)(cells)
    layers <- lapply(layers, avoid_captions, boxes)
    c(layers, list(new_caption_layer(boxes, lines, line_height)))
  }
}

# Returns the line height, in cells, that gives about 9 points on a page of 7 by 5 inches.
get_caption_height <- function(cells, copy_count = 1) {
  extent <- max(diff(cells$xlim), 1.5 * diff(cells$ylim))
  0.026 * extent * copy_count^0.35
}

# Returns at most three lines of about `max_length` characters.
wrap_caption <- function(text, max_length) {
  lines <- strwrap(clean_text(text), max(max_length, 8) + 1)
  if (length(lines) > 3) lines <- c(lines[1:2], paste(lines[-(1:2)], collapse = " "))
  is_long <- nchar(lines, "width") > max(1.5 * max_length, 12)
  lines[is_long] <- paste0(strtrim(lines[is_long], max(1.5 * max_length, 12) - 1), "\u2026")
  lines
}

measure_caption <- function(lines, line_height) {
  width <- caption_character_width * max(nchar(lines, "width")) + 0.4
  line_height * c(width = width, height = length(lines))
}

# Returns the box of `size` that lies best within the cells at `indices`. It avoids the `occupied`
# boxes and, less strictly, any `obstacles` and cells with many labels (`label_counts`, one per
# cell). It prefers the region's center.
place_region_caption <- function(cells, indices, size, label_counts, occupied, obstacles) {
  anchors <- indices[sample_evenly(length(indices), max(8, min(150, 2e5 %/% length(cells$x))))]
  inset <- max(0, cells$pitch - size[["height"]]) / 2
  offsets <- expand.grid(x = c(0, 0.5), y = c(0, c(-1, 1) %o% c(cells$pitch / 2, inset)))
  boxes <- list_caption_boxes(cells, cells$x[anchors], cells$y[anchors], offsets, size)
  cell_boxes <- data.frame(x = cells$x, y = cells$y, width = 1, height = cells$pitch)
  coverage <- rowSums(compute_box_overlaps(boxes, cell_boxes[indices, ])) / prod(size)
  # Labels extend further from a cell's center the more there are.
  label_boxes <- cell_boxes[label_counts > 0, ]
  label_boxes$height <- pmin(0.15 + 0.2 * label_counts[label_counts > 0], 1)
  hidden <- rowSums(compute_box_overlaps(boxes, rbind(label_boxes, obstacles))) / prod(size)
  distances <- sqrt((boxes$x - mean(cells$x[indices]))^2 + (boxes$y - mean(cells$y[indices]))^2)
  cost <- 4 * hidden - 3 * coverage + 0.4 * distances / sqrt(length(indices))
  choose_caption_box(boxes, cost, occupied)
}

# Returns a box of `size` at each of the `offsets` from each point, moved inside the panel.
list_caption_boxes <- function(cells, x, y, offsets, size) {
  clamp <- function(centers, limits, extent) {
    pmin(pmax(c(centers), limits[1] + extent / 2), max(limits[2] - extent / 2, mean(limits)))
  }
  data.frame(
    x = clamp(outer(x, offsets$x, "+"), cells$xlim, size[["width"]]),
    y = clamp(outer(y, offsets$y, "+"), cells$ylim, size[["height"]]),
    width = size[["width"]], height = size[["height"]]
  )
}

# Returns the box of least `cost` among those that overlap the `occupied` boxes least.
choose_caption_box <- function(boxes, cost, occupied) {
  overlaps <- if (is.null(occupied)) 0 * cost else rowSums(compute_box_overlaps(boxes, occupied))
  boxes[order(round(overlaps, 9), cost)[1], ]
}

# Returns the area of the intersection of each box of `a` (rows) with each of `b` (columns).
compute_box_overlaps <- function(a, b) {
  intersect_axis <- function(center, extent) {
    ends <- outer(a[[center]] + a[[extent]] / 2, b[[center]] + b[[extent]] / 2, pmin)
    pmax(ends - outer(a[[center]] - a[[extent]] / 2, b[[center]] - b[[extent]] / 2, pmax), 0)
  }
  intersect_axis("x", "width") * intersect_axis("y", "height")
}

# Limits the height of each list of the text `layer`, so that it stays clear of `boxes`.
avoid_captions <- function(layer, boxes) {
  fractions <- rep(1, length(layer$x))
  for (i in seq_len(nrow(boxes))) {
    is_in_column <- abs(layer$x - boxes$x[i]) < (0.9 * layer$room[["width"]] + boxes$width[i]) / 2
    free_height <- pmax(2 * abs(layer$y - boxes$y[i]) - boxes$height[i], 0)
    fractions <- pmin(fractions, ifelse(is_in_column, free_height / layer$room[["height"]], 1))
  }
  layer$height_fraction <- fractions
  layer
}

# `lines` is a list with the lines of each of the `boxes`.
new_caption_layer <- function(boxes, lines, line_height, color = scene_colors$foreground) {
  layer <- new_text_layer(
    boxes$x, boxes$y, lines, lengths(lines), rep_len(color, length(lines)),
    room = c(width = max(boxes$width), height = line_height, side = line_height), whole = TRUE
  )
  layer$background <- "#FFFFFFE0"
  layer
}

# Returns the boxes of the captions among `layers`.
get_caption_boxes <- function(layers) {
  captions <- Filter(function(layer) !is.null(layer$background), layers)
  do.call(rbind, lapply(captions, function(layer) {
    sizes <- vapply(layer$labels, measure_caption, c(width = 0, height = 0), layer$room[["height"]])
    data.frame(x = layer$x, y = layer$y, t(sizes), row.names = NULL)
  }))
}
