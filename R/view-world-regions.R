# Builds the basemap of the "world" view from an sf layer of polygons. See build_basemap().

build_region_basemap <- function(plot_context, regions, by, key) {
  check_installed("sf", "`regions`")
  check_regions(regions)
  joined <- join_regions(plot_context, sf::st_drop_geometry(regions), by, key)
  rings <- extract_region_rings(project_regions(sf::st_geometry(regions)))
  xlim <- range(rings$x, na.rm = TRUE)
  ylim <- range(rings$y, na.rm = TRUE)
  outlines <- new_polygon_layer(
    rings$x, rings$y, NA, joined$names[rings$region], scene_colors$background,
    width = max(diff(xlim), diff(ylim)) / 900
  )
  build_panel <- function(row_colors, is_uncertain) {
    layer <- fill_basemap_layer(outlines, joined$rows[rings$region], row_colors, is_uncertain)
    new_panel(list(layer), xlim, ylim)
  }
  list(panel = build_panel, is_joined = seq_along(plot_context$rows$unit) %in% joined$rows)
}

check_regions <- function(regions) {
  # An empty geometry is not drawn, so it can have any type.
  types <- if (inherits(regions, "sf")) {
    as.character(sf::st_geometry_type(regions))[!sf::st_is_empty(regions)]
  }
  invalid_types <- setdiff(types, c("POLYGON", "MULTIPOLYGON"))
  actual <- if (!inherits(regions, "sf")) {
    format_class(regions)
  } else if (length(types) == 0) {
    "an empty layer"
  } else if (length(invalid_types) > 0) {
    paste("a layer with", format_list(invalid_types), "geometries")
  }
  if (!is.null(actual)) {
    abort(
      "`regions` must be an sf layer of polygons, not ", actual,
      ". Use sf::st_read() to read one from a shapefile."
    )
  }
}

# Joins on the column of the map and the column of `region_table` that have the most values in
# common. Returns the regions' `names` and their `rows` in the map (NA if unmatched).
join_regions <- function(plot_context, region_table, by, key) {
  if (!is.null(key)) region_table <- region_table[check_choice(key, names(region_table), "key")]
  map_columns <- lapply(get_location_columns(plot_context, by), as_text)
  map_keys <- unique(normalize_region_names(unlist(map_columns)))
  is_joinable <- function(column) is_text(column) || is.numeric(column)
  region_columns <- lapply(Filter(is_joinable, as.list(region_table)), as_text)
  match_map_keys <- function(text) intersect(normalize_region_names(text), map_keys)
  region_names <- choose_join_column(c(region_columns, list(NA)), match_map_keys)
  region_keys <- normalize_region_names(region_names)
  match_region_keys <- function(text) {
    region_keys[match(normalize_region_names(text), region_keys, incomparables = NA)]
  }
  text <- choose_join_column(map_columns, match_region_keys)
  row_keys <- match_region_keys(text)
  if (all(is.na(row_keys))) {
    abort(
      "No row of the map names one of the `regions`. Name the map's column with `by` and the ",
      "column of `regions` with `key`, and check that both use the same spelling."
    )
  }
  row_keys <- finalize_location_join(plot_context, text, row_keys, "region")
  list(names = region_names, rows = match(region_keys, row_keys, incomparables = NA))
}

# Removes case, surrounding whitespace and the leading zeros of numbers. Empty strings become NA.
normalize_region_names <- function(text) {
  text <- to_lower_case(trimws(clean_text(as.character(text))))
  sub("^0+(?=[0-9]+$)", "", replace(text, !nzchar(text), NA), perl = TRUE)
}

# Applies an equal-area projection to longitudes and latitudes. Projected layers are unchanged.
project_regions <- function(geometry) {
  if (!isTRUE(sf::st_is_longlat(geometry))) {
    return(geometry)
  }
  bounds <- matrix(sf::st_bbox(geometry), 2)
  # A layer that crosses the antimeridian, as Alaska does, is narrower in longitudes of 0 to 360.
  longitudes <- get_region_vertices(geometry)[, "X"]
  eastward_range <- range(longitudes %% 360)
  if (diff(eastward_range) < diff(bounds[1, ]) - 1) bounds[1, ] <- eastward_range
  center <- rowMeans(bounds)
  local_projection <- sprintf("+proj=laea +lon_0=%f +lat_0=%f", center[1], center[2])
  projection <- if (diff(bounds[1, ]) > 200) "+proj=eqearth" else local_projection
  sf::st_transform(geometry, paste(projection, "+datum=WGS84"))
}

# Returns the `x` and `y` of all rings, with NA after each, and each ring's `region` (NA for a
# hole). Rings are sorted by decreasing size so that none hides another, and a hole precedes the
# enclave that fills it.
extract_region_rings <- function(geometry) {
  nonempty <- which(!sf::st_is_empty(geometry))
  vertices <- get_region_vertices(geometry)
  is_start <- c(TRUE, rowSums(abs(diff(vertices[, c("L1", "L2", "L3")]))) > 0)
  rings <- split(seq_along(is_start), cumsum(is_start))
  is_hole <- vertices[is_start, "L1"] > 1
  get_box_area <- function(ring) diff(range(vertices[ring, 1])) * diff(range(vertices[ring, 2]))
  by_size <- order(-vapply(rings, get_box_area, 0) * (1 + 0.01 * is_hole))
  indices <- unlist(lapply(rings[by_size], c, NA), use.names = FALSE)
  list(
    x = unname(vertices[indices, "X"]), y = -unname(vertices[indices, "Y"]),
    region = replace(nonempty[vertices[is_start, "L3"]], is_hole, NA)[by_size]
  )
}

# Returns st_coordinates() of the geometries that are not empty.
get_region_vertices <- function(geometry) {
  sf::st_coordinates(sf::st_cast(geometry[!sf::st_is_empty(geometry)], "MULTIPOLYGON"))
}
