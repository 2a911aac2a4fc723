# The views that color units by a property of the map itself: "umatrix", "colors" and "hits".

build_umatrix_scene <- function(plot_context, ..., full = FALSE, palette = "OrRd",
                                limits = NULL) {
  map <- plot_context$map
  title <- if (check_flag(full, "full")) "Distance between units" else "Mean distance to neighbors"
  distances <- as.array(som_umatrix(map, full = full))
  drawn <- which(!full | !is.na(distances) | all(is.na(distances)))
  title <- paste0(title, format_distance_unit(map))
  # One outlying row raises the distances of up to 19 units: its own and two rings of neighbors.
  max_outlier_count <- floor(length(drawn) * max(0.01, min(0.15, 19 / length(map$hits))))
  color_mapping <- map_continuous_colors(
    distances[drawn], title, palette, "No neighbors", check_limits(limits),
    max_outlier_count = max_outlier_count
  )
  if (full) {
    subscripts <- arrayInd(drawn, dim(distances))
    color_mapping <- map_full_umatrix_colors(map$grid, color_mapping, subscripts)
  }
  build_grid_scene(
    plot_context, color_mapping,
    title = "Distances between neighboring units",
    subtitle = "Low distances mark groups of similar rows; high ones divide them",
    show_ids = !full || has_newdata(plot_context), empty_label = "No rows",
    text_scale = if (full) 0.5 else 1
  )
}

# `color_mapping` has one element per row of `subscripts`, which index the full U-matrix. Returns a
# color mapping of the units whose `draw` function draws all those elements as half-size cells,
# except for those between the slices of a block.
map_full_umatrix_colors <- function(grid, color_mapping, subscripts) {
  # The array is indexed by y before x.
  axes <- if (ncol(subscripts) == 1) 1 else c(2, 1, seq_len(ncol(subscripts))[-(1:2)])
  indices <- (subscripts[, axes, drop = FALSE] - 1) / 2
  positions <- convert_indices_to_positions(grid, indices)
  units <- find_units_at(grid, positions)
  units[rowSums(indices %% 1) > 0] <- NA
  unit_positions <- get_grid_positions(grid)
  draw <- function(cells) {
    slice <- unit_positions[cells$units[1], -(1:2)]
    in_panel <- colSums(t(positions[, -(1:2), drop = FALSE]) != slice) == 0 &
      positions[, 1] > cells$xlim[1] & positions[, 1] < cells$xlim[2] + 0.01
    cells[c("x", "y", "units", "fill", "value")] <- list(
      positions[in_panel, 1], positions[in_panel, 2], units[in_panel],
      color_mapping$fill[in_panel], color_mapping$value[in_panel]
    )
    if (sum(in_panel) > 12000) build_half_size_raster(cells) else build_cell_polygons(cells, 0.5)
  }
  fill <- color_mapping$fill[match(seq_len(count_units(grid)), units)]
  list(fill = fill, legend = color_mapping$legend, draw = draw)
}

# Rasterizes half-size cells by doubling their coordinates, which makes them ordinary cells.
build_half_size_raster <- function(cells) {
  # Doubling also doubles the offset of the first row. This shift restores the grid's row offsets.
  shift <- 1 - get_row_offset(cells$grid, 0)
  cells[c("x", "y")] <- list(2 * cells$x - shift, 2 * cells$y - 1)
  layer <- build_cell_raster(set_cell_limits(cells), resolution = 800)
  utils::modifyList(layer, list(xlim = (layer$xlim + shift) / 2, ylim = (layer$ylim + 1) / 2))
}

build_colors_scene <- function(plot_context, ..., rgb = FALSE) {
  if (isFALSE(rgb)) {
    fill <- compute_unit_colors(plot_context$map)
    color_mapping <- new_fixed_color_mapping(fill, "Colors show likeness, not rank")
    title <- "Units colored by similarity"
    subtitle <- "The closer two colors are, the more alike their rows"
  } else {
    color_mapping <- map_rgb_colors(plot_context$map, rgb)
    title <- "Codes as colors"
    subtitle <- "Each unit's three values are its red, green and blue"
  }
  build_grid_scene(
    plot_context, color_mapping, title, subtitle,
    show_ids = TRUE, empty_label = if (isFALSE(rgb)) "No rows"
  )
}

map_rgb_colors <- function(map, rgb) {
  codes <- get_codes(map)
  columns <- select_plot_columns(map, if (isTRUE(rgb)) seq_len(ncol(codes)) else rgb, "rgb")
  if (length(columns) != 3) {
    abort(
      "`rgb` must select three columns, not ", length(columns),
      ". Name the columns for red, green and blue, as in rgb = c(\"r\", \"g\", \"b\")."
    )
  }
  channels <- as_intensities(codes[, columns, drop = FALSE])
  keys <- new_legend_key(names(columns), c("#FF0000", "#00FF00", "#0000FF"))
  list(fill = grDevices::rgb(channels), legend = new_legend(keys = keys))
}

build_hits_scene <- function(plot_context, ..., by = NULL, shares = FALSE, palette = "Teal",
                             limits = NULL) {
  if (check_flag(shares, "shares") || !is.null(by) || has_partitions(plot_context)) {
    return(build_grouped_hits_scene(plot_context, by, shares, palette, check_limits(limits)))
  }
  if (!has_hits(plot_context)) check_stored_rows(plot_context, "the \"hits\" view")
  build_located_hits_scene(plot_context, palette, limits)
}

build_located_hits_scene <- function(plot_context, palette, limits) {
  weights <- get_plot_unit_weights(plot_context)
  totals <- weights %||% plot_context$hits
  hits <- replace(totals, totals == 0, NA)
  is_whole <- is_whole_valued(totals)
  format_total <- if (is_whole || max(totals) >= 100) format_integer else format_number
  labels <- replace(format_total(totals), is.na(hits), NA)
  legend_title <- if (is.null(weights)) "Rows per unit" else "Weighted rows per unit"
  build_grid_scene(
    plot_context,
    map_continuous_colors(
      hits, legend_title, palette, "No rows", check_limits(limits), integer_breaks = is_whole
    ),
    title = if (has_newdata(plot_context)) "Where the new rows fall" else "Where the rows fall",
    subtitle = paste0(
      format_count(sum(plot_context$hits), "row"),
      if (!is.null(weights)) paste(" of total weight", format_total(sum(weights))), " in ",
      format_integer(sum(!is.na(hits))), " of ", format_count(length(hits), "unit")
    ),
    default_labels = if (length(hits) <= max_detailed_cells) new_single_labels(labels)
  )
}
