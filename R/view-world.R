# The "world" view: each country or region in its unit's color, with the colored grid as the legend.
# The outlines are `world` in R/sysdata.rda, which data-raw/world.R builds and describes.

build_world_scene <- function(plot_context, fill = NULL, ..., by = NULL, regions = NULL, key = NULL,
                              per = NULL, palette = NULL, limits = NULL) {
  check_stored_rows(plot_context, "a world map")
  nouns <- if (is.null(regions)) c("country", "countries") else c("region", "regions")
  name <- deparse_title(substitute(fill), "Value")
  coloring <- map_world_colors(plot_context, fill, name, per, palette, check_limits(limits), nouns)
  basemap <- build_basemap(plot_context, by, regions, key)
  panel <- basemap$panel(coloring$rows, is_mostly_missing(plot_context))
  unit_count <- length(plot_context$hits)
  is_small <- unit_count <= 150
  plot_context$hits <- tabulate(plot_context$rows$unit[basemap$is_joined], unit_count)
  # The legend's grid has space for cluster names or country codes, but not for both.
  has_cluster_keys <- all(plot_context$map$clusters$labels %in% coloring$legend$keys$label)
  show_cluster_names <- !has_cluster_keys && has_cluster_borders(plot_context)
  shared <- build_overlays(
    plot_context,
    default_labels = if (is_small && !show_cluster_names) basemap$labels,
    show_cluster_names = show_cluster_names, copy_count = 6,
    empty_label = if (is_small && !anyNA(coloring$units$value)) paste("Cell with no", nouns[1])
  )
  has_hatching <- any(unlist(lapply(panel$layers, `[[`, "hatched")))
  hatching_key <- new_legend_key("Uncertain: most values missing", scene_colors$muted, "hatched")
  legend <- coloring$legend
  legend$keys <- rbind(
    legend$keys, shared$keys, new_legend_key("No data", scene_colors$absent),
    if (has_hatching) hatching_key
  )
  legend$panels <- build_cell_panels(plot_context$map$grid, coloring$units, shared$overlays)
  new_scene(coloring$title, coloring$subtitle, list(panel), legend)
}

# Returns color mappings of the `rows` and the `units` on a common scale, their `legend`, and the
# scene's `title` and `subtitle`. `nouns` is the singular and plural of what a row represents.
map_world_colors <- function(plot_context, fill, name, per, palette, limits, nouns) {
  subtitle <- paste("Each", nouns[1], "takes the color of its cell on the self-organizing map")
  by_row <- FALSE
  cluster_keywords <- setdiff(c("cluster", "clusters"), names(plot_context$rows$annotations))
  if (is.null(fill) || identical(fill, "similarity")) {
    mapping <- new_fixed_color_mapping(compute_unit_colors(plot_context$map), paste0(subtitle, "."))
    name <- "similarity"
    check_no_limits(limits, name)
    subtitle <- paste("The closer two colors are, the more alike the", nouns[2])
  } else if (is_string(fill) && fill %in% cluster_keywords) {
    mapping <- map_cluster_colors(plot_context$map, palette)
    name <- "cluster"
    check_no_limits(limits, name)
  } else {
    variable <- resolve_unambiguous_variable(plot_context, fill, "fill", per, name)
    name <- variable$name
    by_row <- variable$per == "row"
    mapping <- map_unit_and_row_colors(plot_context, variable, palette, limits)
    if (by_row) subtitle <- paste0("Each ", nouns[1], "'s own value; a cell sums up its ", nouns[2])
  }
  select_colors <- function(indices) {
    list(fill = mapping$fill[indices], value = mapping$value[indices])
  }
  bmus <- plot_context$rows$unit
  units <- seq_along(plot_context$hits)
  row_colors <- select_colors(if (by_row) length(units) + seq_along(bmus) else bmus)
  if (!is.null(row_colors$value)) row_colors$fill[is.na(row_colors$value)] <- NA
  list(
    rows = row_colors, units = select_colors(units), legend = mapping$legend,
    title = paste0(
      chartr("a-z", "A-Z", substr(nouns[2], 1, 1)), substring(nouns[2], 2), " colored by ", name
    ),
    subtitle = subtitle
  )
}

# Returns one color mapping of the units followed by the rows, if `variable` has a value per row.
map_unit_and_row_colors <- function(plot_context, variable, palette, limits) {
  if (!is_continuous(variable$values)) variable$values <- as_category(variable$values)
  if (is.numeric(variable$values)) variable$values <- as.double(variable$values)
  values <- c(aggregate_by_unit(plot_context, variable), if (variable$per == "row") variable$values)
  map_variable_colors(values, variable$name, palette, "Cell with no value", limits)
}

# Joins the rows to countries or to `regions`. Returns a basemap:
#
#   panel      A function of the rows' color mapping and `is_uncertain` (logical, one per row) that
#              returns the panel.
#   is_joined  Whether each row has an outline.
#   labels     Label lists for the cells of the legend, or NULL.
build_basemap <- function(plot_context, by, regions, key) {
  if (!is.null(regions)) {
    return(build_region_basemap(plot_context, regions, by, key))
  }
  if (!is.null(key)) {
    abort("`key` names a column of `regions`. To name the map's column of countries, use `by`.")
  }
  build_country_basemap(plot_context, by)
}

is_mostly_missing <- function(plot_context) {
  plot_context$rows$observed < 0.5
}

build_country_basemap <- function(plot_context, by) {
  iso_codes <- join_countries(plot_context, by)
  territories <- world$places
  exact_rows <- match(territories$iso3, iso_codes)
  # A territory without a row takes the row of the country that it is part of.
  parent_rows <- match(territories$part_of, iso_codes, incomparables = NA)
  rows <- ifelse(is.na(exact_rows), parent_rows, exact_rows)
  ring_rows <- rows[match(world$rings, territories$iso3)]
  has_dot <- territories$small & !is.na(exact_rows)
  border <- scene_colors$background
  graticule <- new_path_layer(world$graticule$x, world$graticule$y, scene_colors$faint, width = 35)
  outlines <- new_polygon_layer(world$outlines$x, world$outlines$y, NA, world$rings, border, 20)
  dots <- new_point_layer(
    territories$x[has_dot], territories$y[has_dot], world$dot_radius, NA,
    id = territories$iso3[has_dot], border = border, width = 25
  )
  build_panel <- function(row_colors, is_uncertain) {
    layers <- list(
      graticule, fill_basemap_layer(outlines, ring_rows, row_colors, is_uncertain),
      fill_basemap_layer(dots, rows[has_dot], row_colors, is_uncertain)
    )
    new_panel(layers, range(graticule$x, na.rm = TRUE), range(graticule$y, na.rm = TRUE))
  }
  labels <- build_country_labels(iso_codes, plot_context$rows$unit, length(plot_context$hits))
  list(panel = build_panel, is_joined = !is.na(iso_codes), labels = labels)
}

# Gives each shape of `layer` the color of its row. `rows` has one row index, or NA, per shape.
fill_basemap_layer <- function(layer, rows, row_colors, is_uncertain) {
  fill <- row_colors$fill[rows]
  layer$fill <- replace(fill, is.na(fill), scene_colors$absent)
  layer$hatched <- !is.na(fill) & is_uncertain[rows]
  layer$value <- row_colors$value[rows]
  layer$row <- rows
  layer
}

# The legend's cells are small, so each is labeled with only its most populous country.
build_country_labels <- function(iso_codes, bmus, unit_count) {
  population <- world$places$population[match(iso_codes, world$places$iso3)]
  by_population <- order(-population, na.last = NA)
  new_single_labels(iso_codes[by_population][match(seq_len(unit_count), bmus[by_population])])
}
