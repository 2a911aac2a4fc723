# The "mesh" view: the codes and rows projected onto two columns or two principal components.
#
# A projection has the two-column matrices `codes` and `rows`, the axis `titles`, and whether the
# axes have an `equal` scale.

build_mesh_scene <- function(plot_context, vars = NULL, ...) {
  check_no_overlays(plot_context, "mesh", c("labels", "borders"))
  map <- plot_context$map
  row_indices <- select_mesh_rows(plot_context)
  columns <- seq_along(map$recipe$columns)
  is_planar <- length(columns) <= 2 && !is.null(get_original_sample_values(map, columns))
  projection <- if (is_planar || !is.null(vars)) {
    project_mesh_on_columns(plot_context, row_indices, vars)
  } else {
    project_mesh_on_components(plot_context, row_indices)
  }
  shown_count <- length(row_indices)
  scatter <- if (!isFALSE(plot_context$points) && shown_count > 0) {
    build_row_scatter(plot_context, row_indices, projection$rows)
  }
  layers <- c(list(scatter$layer), build_mesh_layers(projection$codes, get_mesh_edges(map$grid)))
  axes <- lapply(1:2, function(axis) {
    new_axis(projection$titles[axis], c(projection$codes[, axis], projection$rows[, axis]))
  })
  row_count <- sum(as.double(count_listed_hits(plot_context)))
  unit_key <- new_legend_key("Units", scene_colors$foreground, "line")
  new_scene(
    title = "The map as a net over the data",
    subtitle = paste0(
      format_count(nrow(projection$codes), "unit"), " and ",
      if (shown_count < row_count) paste(format_integer(shown_count), "of "),
      format_count(row_count, "row")
    ),
    panels = list(new_chart_panel(layers, axes[[1]], axes[[2]], equal = projection$equal)),
    legend = new_legend(keys = rbind(unit_key, scatter$keys))
  )
}

# Returns the point `layer` and legend `keys` for the rows `row_indices` at `coordinates`.
build_row_scatter <- function(plot_context, row_indices, coordinates) {
  color_mapping <- map_point_colors(plot_context)
  fill <- if (is.null(color_mapping$value)) "#B4B4B4" else color_mapping$fill[row_indices]
  radius <- if (length(row_indices) < 500) 1.8 else 1.2
  value <- color_mapping$value[row_indices]
  list(
    layer = new_point_layer(coordinates[, 1], coordinates[, 2], radius, fill, value = value),
    keys = color_mapping$legend$keys %||% new_legend_key("One row", fill, "circle")
  )
}

# A mesh with more units gets thinner lines, so that the rows stay visible.
build_mesh_layers <- function(codes, edges) {
  scale <- min(1, max(0.25, 14 / sqrt(nrow(codes))))
  color <- if (nrow(codes) > max_detailed_cells) "#1A1A1A80" else scene_colors$foreground
  x <- codes[, 1]
  y <- codes[, 2]
  list(
    new_segment_layer(x[edges$from], y[edges$from], x[edges$to], y[edges$to], color, 0.55 * scale),
    if (length(x) <= 900) new_point_layer(x, y, 1.7 * scale, color, id = seq_along(x))
  )
}

# Returns the indices of the rows to draw: the map's stored sample, or a sample of `newdata`.
select_mesh_rows <- function(plot_context) {
  map <- plot_context$map
  if (!has_newdata(plot_context)) {
    return(map$sample$rows %||% seq_len(nrow(map$sample$values)))
  }
  mapped_rows <- which(!is.na(plot_context$rows$unit))
  mapped_rows[sample_evenly(length(mapped_rows), min(5000, 2e6 %/% nrow(map$codes)))]
}

project_mesh_on_columns <- function(plot_context, row_indices, vars) {
  map <- plot_context$map
  codes <- get_codes(map)
  columns <- select_plot_columns(map, vars %||% seq_len(ncol(codes)))
  if (length(columns) > 2) {
    abort("`vars` must give the two columns to draw the mesh in, not ", length(columns), ".")
  }
  rows <- if (has_newdata(plot_context)) {
    get_original_row_values(plot_context, columns)[row_indices, , drop = FALSE]
  } else {
    get_original_sample_values(map, columns)
  }
  if (is.null(rows)) {
    abort(
      "The map does not store the values of its rows in the columns of `vars` (",
      format_list(colnames(codes)[columns]), "). Pass the rows as `newdata`."
    )
  }
  codes <- codes[, columns, drop = FALSE]
  projection <- list(codes = codes, rows = rows, titles = names(columns))
  finalize_mesh_projection(projection, plot_context, row_indices, is_unscaled(map$recipe))
}

project_mesh_on_components <- function(plot_context, row_indices) {
  context <- new_context()
  codes <- as_matrix_view(t(plot_context$map$codes))
  sample <- plot_context$map$sample$values
  view <- plot_context$data$view
  values <- if (is.null(view)) sample else get_values(select_rows(view, row_indices))
  # The components come from the training rows, so that new rows are shown in the same plane.
  reference <- if (NROW(sample) >= 20) as_matrix_view(sample) else codes
  components <- estimate_components(reference, 2, context)
  if (length(components$deviations) == 0) {
    components$directions <- cbind(replace(0 * components$mean, 1, 1))
    components$deviations <- components$total <- 1
  }
  percentages <- round(100 * (components$deviations / components$total)^2)
  projection <- list(
    codes = compute_component_scores(codes, components, context),
    rows = compute_component_scores(as_matrix_view(values), components, context),
    titles = paste0("Component ", seq_along(percentages), " (", percentages, "% of variance)")
  )
  finalize_mesh_projection(projection, plot_context, row_indices, has_common_unit = TRUE)
}

# Adds the unit index as the second axis of a one-dimensional projection, and sets `equal`. Axes
# with a common measurement unit get equal scales unless the aspect ratio would reach 4.
finalize_mesh_projection <- function(projection, plot_context, row_indices, has_common_unit) {
  if (ncol(projection$codes) == 1) {
    bmus <- plot_context$rows$unit[row_indices] %||% find_sample_bmus(plot_context$map)
    return(list(
      codes = cbind(projection$codes, seq_along(plot_context$hits)),
      rows = cbind(projection$rows, bmus, deparse.level = 0),
      titles = c(projection$titles, "Unit"), equal = FALSE
    ))
  }
  coordinates <- rbind(projection$codes, projection$rows)
  extents <- apply(coordinates, 2, function(values) diff(range(values, finite = TRUE)))
  c(projection, list(equal = has_common_unit && min(extents) > max(extents) / 4))
}

# Returns each pair of units (`from` < `to`) that share a cell edge, including across wrap edges.
get_mesh_edges <- function(grid) {
  if (identical(grid$neighbors, 8L) && length(grid$size) == 2) grid$neighbors <- 4L
  neighbors <- find_adjacent_units(grid, new_context())
  indices <- which(neighbors > col(neighbors))
  list(from = col(neighbors)[indices], to = neighbors[indices])
}
