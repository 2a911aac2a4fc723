# The "tree" view: the minimum spanning tree of the codes, with a star or a pie at each unit.

# By default, stars have at most this many columns.
max_default_star_columns <- 16

build_tree_scene <- function(plot_context, values = NULL, ..., vars = NULL, palette = NULL) {
  map <- plot_context$map
  show_captions <- check_caption_overlay(plot_context, "tree")
  check_tree_arguments(map, values, vars)
  context <- new_context()
  tree <- find_spanning_tree(map, context)
  positions <- lay_out_tree(tree, context)

  name <- if (is_string(values)) get_variable_title(map, values)
  name <- name %||% deparse_title(substitute(values), "Value")
  keys <- if (!is.null(values)) list(values = values) else list()
  groups <- if (length(keys) > 0 || has_partitions(plot_context)) {
    aggregate_plot_rows(plot_context, keys)
  }
  hits <- plot_context$hits
  if (!is.null(groups)) hits <- sum_weights(as.double(groups$weights), groups$unit, length(hits))
  nodes <- list(
    units = seq_along(hits), x = positions[1, ], y = positions[2, ], radius = scale_node_radii(hits)
  )
  glyphs <- if (is.null(values)) {
    build_tree_stars(map, nodes, vars, palette)
  } else {
    build_tree_pies(groups, nodes, name, palette)
  }

  limits <- enclose_positions(positions, 0.6 + 0.015 * diff(range(nodes$x)))
  node_boxes <- data.frame(x = nodes$x, y = nodes$y, width = 1, height = 1)
  captions <- if (show_captions) build_cluster_caption_layer(map, positions, limits, 1, node_boxes)
  layers <- c(build_tree_layers(map, tree, nodes), glyphs$layers, list(captions))
  notes <- c(
    glyphs$note, if (!is.null(map$clusters)) "rims the clusters",
    if (any(hits > 0)) "sizes the rows"
  )
  glyphs$legend$keys <- rbind(glyphs$legend$keys, build_rim_keys(map))
  new_scene(
    title = "Minimum spanning tree of the units",
    subtitle = paste(notes, collapse = ", "),
    panels = list(new_panel(layers, limits$xlim, limits$ylim)), legend = glyphs$legend
  )
}

check_tree_arguments <- function(map, values, vars) {
  if (length(map$hits) > max_tree_units) {
    abort(
      "The \"tree\" view can show up to ", format_count(max_tree_units, "unit"), ", but `map` has ",
      format_integer(length(map$hits)), ". Fit a smaller grid.",
      class = "limit"
    )
  }
  if (!is.null(values) && !is.null(vars)) {
    abort_argument("`values` draws pies and `vars` draws stars. Give only one of them.")
  }
}

# A node's area is linear in its `hits`, from a visible minimum. Radii are at most 0.5, so nodes
# that are 1 apart do not overlap. The largest 2% are equal, or they would shrink all others.
scale_node_radii <- function(hits) {
  if (!any(hits > 0)) {
    return(rep(0.5, length(hits)))
  }
  largest <- stats::quantile(hits[hits > 0], 0.98, names = FALSE)
  0.5 * sqrt(0.25 + 0.75 * pmin(hits / largest, 1))
}

# Returns the layers of the edges and of the discs in their clusters' colors.
build_tree_layers <- function(map, tree, nodes) {
  from <- tree$order[-1]
  to <- tree$parent[from]
  fill <- if (is.null(map$clusters)) scene_colors$absent else map_cluster_colors(map, NULL)$fill
  edge_width <- max(0.06, 0.004 * sqrt(length(nodes$x)))
  glyph_radius <- glyph_radius_fraction * nodes$radius
  x <- nodes$x
  y <- nodes$y
  list(
    new_segment_layer(x[from], y[from], x[to], y[to], scene_colors$foreground, edge_width),
    new_point_layer(x, y, nodes$radius, fill, id = nodes$units),
    # A white center keeps the glyph's colors distinct from the cluster's. In small nodes it would
    # leave too little of that.
    if (length(x) <= 400) new_point_layer(x, y, glyph_radius, scene_colors$background, nodes$units)
  )
}

glyph_radius_fraction <- 0.76

# Returns a legend key for each cluster, unless the captions alone must name them.
build_rim_keys <- function(map) {
  if (!is.null(map$clusters) && max(map$clusters$cluster) <= length(area_colors)) {
    keys <- map_cluster_colors(map, NULL)$legend$keys
    prefix <- if (is.null(map$clusters$labels)) "Cluster " else "Rim: "
    new_legend_key(paste0(prefix, keys$label), keys$fill, "circle")
  }
}

# This function and the next return the glyphs' `layers`, their `legend` and a `note` on them.
build_tree_stars <- function(map, nodes, vars, palette) {
  distinct <- list_distinct_columns(map)
  is_reduced <- is.null(vars) && length(distinct) > max_default_star_columns
  columns <- select_plot_columns(map, vars %||% select_varying_columns(map, distinct))
  if (length(columns) > max_legend_keys) {
    abort_argument(
      "`vars` must select at most ", max_legend_keys, " columns for stars, not ",
      length(columns), "."
    )
  }
  heights <- rescale_columns_robustly(get_scaled_codes(map)[, columns, drop = FALSE])
  heights[is.na(heights)] <- 0
  # The colors for areas are taken by the clusters.
  palette <- palette %||% get_category_colors(length(columns), NULL, symbol_colors)
  column_colors <- map_column_colors(map$recipe$columns[columns], names(columns), palette)
  glyphs <- c(nodes, list(size = nodes$radius * glyph_radius_fraction / 0.47))
  list(
    layers = build_star_glyphs(glyphs, heights, column_colors),
    legend = build_glyph_legend("stars", names(columns), column_colors$legend$keys),
    note = if (is_reduced) {
      paste("Stars show the", length(columns), "most varying of", length(distinct), "columns")
    } else {
      "Stars show the codes"
    }
  )
}

# Returns get_codes() with the active columns as they are trained on, so that a transform such as
# asinh also applies to the stars. After a reduction, all columns stay in original units.
get_scaled_codes <- function(map) {
  codes <- get_codes(map)
  if (is.null(map$recipe$reduction)) codes[, map$recipe$status == "active"] <- t(map$codes)
  codes
}

# Returns those of the `columns` whose scaled codes vary most, in their order.
select_varying_columns <- function(map, columns) {
  deviations <- apply(get_scaled_codes(map)[, columns, drop = FALSE], 2, stats::sd)
  sort(utils::head(columns[order(-deviations)], max_default_star_columns))
}

# `groups` is from aggregate_plot_rows(), with the variable called `name` as its key.
build_tree_pies <- function(groups, nodes, name, palette) {
  category <- as_binned_category(groups$keys[[1]])
  is_observed <- !is.na(category)
  if (!any(is_observed)) abort_argument("`values` must have a value for some row, not only NA.")
  pairs <- list(unit = groups$unit[is_observed], category = category[is_observed])
  sectors <- group_rows(pairs, sum(is_observed))
  counts <- sectors$keys
  counts$count <- sum_weights(as.double(groups$weights[is_observed]), sectors$group, nrow(counts))
  color_mapping <- map_category_colors(counts$category, name, palette, mark = "circle")
  overlay <- new_pie_overlay(
    counts[order(counts$unit, -counts$count), ], glyph_radius_fraction * nodes$radius,
    color_mapping$colors
  )
  list(layers = overlay(nodes), legend = color_mapping$legend, note = paste("Pies show", name))
}
