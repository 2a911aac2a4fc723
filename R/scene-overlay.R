# Adds borders, points and labels to any view of the grid. See scene-cells.R for what an overlay is.

# Returns the scene of a colored grid. The view's own `overlays` are drawn first, and then those of
# build_overlays(), which takes the dots, and then `top_overlays`.
build_grid_scene <- function(plot_context, color_mapping, title, subtitle, overlays = list(), ...,
                             show_cluster_names = has_cluster_borders(plot_context),
                             top_overlays = list()) {
  shared <- build_overlays(plot_context, ..., show_cluster_names = show_cluster_names)
  legend <- color_mapping$legend
  legend$keys <- rbind(legend$keys, shared$keys)
  overlays <- c(overlays, shared$overlays, top_overlays)
  panels <- build_cell_panels(plot_context$map$grid, color_mapping, overlays)
  new_scene(title, subtitle, panels, legend)
}

# Returns the overlays that all views share (`overlays`) and their legend `keys`.
#
#   show_ids            Whether the view shows its rows by default, as ids or as points.
#   default_labels      Label lists to show if neither labels nor points are requested.
#   empty_label         The legend label for the dots in units without rows, or NULL for no dots.
#   text_scale          The size of the text box relative to a cell.
#   show_cluster_names  Whether to draw the names from som_relabel(), if the map has any.
#   copy_count          The number of copies of the grid that share the page.
#   marked_units        The units in which the view draws a symbol that names must not cover.
#   get_obstacles       NULL, or a function of `cells` that returns other boxes for names to avoid.
build_overlays <- function(plot_context, show_ids = FALSE, default_labels = NULL,
                           empty_label = NULL, text_scale = 1, show_cluster_names = FALSE,
                           copy_count = 1, marked_units = NULL, get_obstacles = NULL) {
  label_lists <- build_row_labels(plot_context, show_ids)
  if (show_ids && is.null(label_lists)) plot_context <- enable_newdata_points(plot_context)
  if (is.null(plot_context$labels) && !has_points(plot_context)) {
    label_lists <- label_lists %||% default_labels
  }
  clusters <- if (show_cluster_names) get_unit_clusters(plot_context$map)
  text_overlay <- if (is.factor(clusters)) {
    new_cluster_name_overlay(
      clusters, label_lists, text_scale, copy_count, marked_units, get_obstacles
    )
  } else if (!is.null(label_lists)) {
    new_label_overlay(label_lists, text_scale)
  }
  # Each entry is NULL, or a list of an `overlay` and its legend `keys`.
  entries <- list(
    if (!has_points(plot_context)) build_empty_unit_overlay(plot_context, empty_label, label_lists),
    build_group_border_overlay(plot_context),
    if (has_points(plot_context)) build_point_overlay(plot_context),
    list(overlay = text_overlay),
    list(keys = build_wrap_edge_key(plot_context$map$grid))
  )
  list(
    overlays = Filter(Negate(is.null), lapply(entries, `[[`, "overlay")),
    keys = do.call(rbind, lapply(entries, `[[`, "keys"))
  )
}

build_empty_unit_overlay <- function(plot_context, key_label, label_lists) {
  is_empty <- plot_context$hits == 0 & (label_lists$total %||% 0) == 0 & has_hits(plot_context)
  is_large <- length(is_empty) > max_detailed_cells
  # A few new rows leave almost every unit empty, so the dots would not be informative.
  if (is.null(key_label) || has_newdata(plot_context) || !any(is_empty) || is_large) {
    return(NULL)
  }
  overlay <- function(cells) {
    has_dot <- is_empty[cells$units]
    fill <- choose_text_color(cells$fill[has_dot])
    list(new_point_layer(cells$x[has_dot], cells$y[has_dot], 0.03, fill, id = cells$units[has_dot]))
  }
  list(overlay = overlay, keys = new_legend_key(key_label, scene_colors$foreground, "dot"))
}

has_cluster_borders <- function(plot_context) {
  borders <- plot_context$borders %||% TRUE
  isTRUE(borders) || identical(borders, "cluster")
}

build_group_border_overlay <- function(plot_context) {
  borders <- plot_context$borders %||% !is.null(plot_context$map$clusters)
  if (isFALSE(borders)) {
    return(NULL)
  }
  variable <- resolve_variable(plot_context, if (isTRUE(borders)) "cluster" else borders, "borders")
  if (variable$is_ambiguous) variable$per <- "unit"
  variable$values <- as_category(variable$values)
  grid <- plot_context$map$grid
  edges <- find_border_edges(grid, as.integer(aggregate_by_unit(plot_context, variable)))
  color <- scene_colors$foreground
  label <- if (variable$name == "cluster") "Cluster border" else "Border"
  list(
    overlay = new_edge_overlay(edges, color, 0.015 + 0.003 * get_panel_span(grid)),
    keys = if (nrow(edges) > 0) new_legend_key(label, color, "line")
  )
}

# Returns the rows of get_cell_edges() that separate units of different `group`. Each edge occurs
# once, except that a wrap edge occurs on both sides of the grid.
find_border_edges <- function(grid, group) {
  group[is.na(group)] <- 0L
  edges <- get_cell_edges(grid)
  is_border <- group[edges$unit] != group[edges$neighbor]
  edges[which(is_border & (edges$is_wrapped | edges$unit < edges$neighbor)), ]
}

new_edge_overlay <- function(edges, color, width) {
  function(cells) {
    visible <- edges[edges$unit %in% cells$units, ]
    list(new_segment_layer(visible$x0, visible$y0, visible$x1, visible$y1, color, width))
  }
}

# Highlights the cells of `units` with an outline.
new_outline_overlay <- function(units) {
  function(cells) {
    is_selected <- cells$units %in% units
    closed_shape <- lapply(cells$shape, function(vertices) c(vertices, vertices[1]))
    outlines <- replicate_shape(closed_shape, cells$x[is_selected], cells$y[is_selected])
    width <- 0.03 + 0.004 * get_panel_span(cells$grid)
    list(new_path_layer(outlines$x, outlines$y, scene_colors$accent, width))
  }
}
