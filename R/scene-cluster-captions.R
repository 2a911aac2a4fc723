# Names the clusters in views whose units are not on the grid.

# Returns a layer with a caption for each cluster that has rows, or NULL if the map has no clusters
# or too many. `positions` is 2 by units, `panel` has `xlim` and `ylim`, and `copy_count` is the
# number of panels. A caption stays near its cluster's medoid, and avoids the other captions and
# any `obstacles`, which are boxes as in scene-captions.R.
build_cluster_caption_layer <- function(map, positions, panel, copy_count = 1, obstacles = NULL) {
  clusters <- get_unit_clusters(map)
  if (is.null(clusters) || length(unique(clusters)) > 60) {
    return(NULL)
  }
  weights <- if (has_hits(map)) map$hits else rep(1, length(clusters))
  regions <- split(which(weights > 0), clusters[weights > 0], drop = TRUE)
  regions <- regions[order(lengths(regions))]
  line_height <- get_caption_height(panel, copy_count)
  lines <- lapply(names(regions), wrap_caption, 20)
  offsets <- line_height * expand.grid(x = seq(-4, 4, 0.5), y = seq(-2, 2, 0.5))
  boxes <- NULL
  for (i in seq_along(regions)) {
    members <- positions[, regions[[i]], drop = FALSE]
    mean <- c(members %*% proportions(weights[regions[[i]]]))
    center <- members[, which.min(colSums((members - mean)^2))]
    size <- measure_caption(lines[[i]], line_height)
    candidates <- list_caption_boxes(panel, center[1], center[2], offsets, size)
    cost <- sqrt((candidates$x - center[1])^2 + (candidates$y - center[2])^2) / line_height
    if (!is.null(obstacles)) {
      cost <- cost + 12 * rowSums(compute_box_overlaps(candidates, obstacles)) / prod(size)
    }
    boxes <- rbind(boxes, choose_caption_box(candidates, cost, boxes))
  }
  new_caption_layer(boxes, lines, line_height)
}

# Returns the `xlim` and `ylim` around `positions`, which is 2 by units.
enclose_positions <- function(positions, margin) {
  list(
    xlim = range(positions[1, ]) + c(-1, 1) * margin,
    ylim = range(positions[2, ]) + c(-1, 1) * margin
  )
}

# Validates the overlay arguments for the view `type`. Its only overlay is the clusters' captions,
# which `labels` switches on or off. Returns whether to draw them.
check_caption_overlay <- function(plot_context, type) {
  check_no_overlays(plot_context, type, c("points", "borders"))
  if (has_partitions(plot_context)) {
    return(!plot_context$hides_labels)
  }
  check_flag(plot_context$labels %||% TRUE, "labels")
}
