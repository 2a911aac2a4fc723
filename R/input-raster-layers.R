# Reads the layers of a SpatRaster as rows, for `rows = "layers"`. Each layer is a field: the values
# of one variable on a grid, usually at one time.

season_names <- c("DJF", "MAM", "JJA", "SON")

# Selecting layers of a file is slow, so their blocks are this many times larger than those of rows.
layer_block_scale <- 5

# Returns the list that a map of layers saves as `recipe$raster`: the fields of
# get_raster_geometry(), and
#
#   cells         the indices of the cells that are columns of the map. The others are masked
#   label, unit   the name and the measurement unit of the variable, or ""
#   is_weighted   whether the cells are weighted by their areas
new_field_spec <- function(raster, cells = seq_len(terra::ncell(raster)), is_weighted = FALSE) {
  get_first <- function(text) c(text[!is.na(text) & nzchar(text)], "")[1]
  c(get_raster_geometry(raster), list(
    cells = cells, label = get_first(c(terra::longnames(raster), terra::varnames(raster))),
    unit = get_first(terra::units(raster)), is_weighted = is_weighted
  ))
}

validate_field_spec <- function(raster, variable_count) {
  validate_list(raster)
  validate_integers(raster$size, 2)
  validate_doubles(raster$extent, 4)
  validate_that(raster$extent, all(diff(raster$extent)[c(1, 3)] > 0))
  validate_text(raster$crs, 1)
  validate_flags(raster$is_lonlat, 1)
  validate_integers(raster$cells, variable_count, 1, prod(raster$size))
  validate_text(raster$label, 1)
  validate_text(raster$unit, 1)
  validate_flags(raster$is_weighted, 1)
}

# Raises an error unless the layers of `raster` are numeric fields of one variable, on the grid of
# `field` if that is not NULL.
check_field_raster <- function(raster, field, arg) {
  if (!is.null(field)) check_same_geometry(get_raster_geometry(raster), field, arg, "the map")
  categorical <- names(raster)[terra::is.factor(raster)]
  if (length(categorical) > 0) {
    abort(
      "`", arg, "` has the categorical layer ", format_list(categorical), ", but fields must be ",
      "numeric. Convert a category to 0 and 1, as in x == \"forest\"."
    )
  }
  # terra names a variable after its file, so only repeated times show that variables differ.
  variables <- unique(terra::varnames(raster))
  if (length(variables) > 1 && anyDuplicated(get_layer_times(raster))) {
    abort(
      "`", arg, "` has several variables at the same times: ", format_list(variables), ". Select ",
      "the layers of one. For replicates of one variable, give them the same varnames()."
    )
  }
}

# Returns the time of each layer as dates, date-times or numbers, or NULL if any is unknown.
get_layer_times <- function(raster) {
  times <- terra::time(raster)
  if (anyNA(times)) {
    return(NULL)
  }
  if (terra::timeInfo(raster)$step[1] == "yearmonths") {
    months <- round(12 * times)
    return(as.Date(ISOdate(months %/% 12, months %% 12 + 1, 1)))
  }
  if (inherits(times, "POSIXt")) as.POSIXct(times) else times
}

# Returns the id and the annotations of each layer as a list of columns: the `time`, with the
# `year`, `month` and `season` of a date, or else the `layer` name.
get_layer_annotations <- function(raster) {
  times <- get_layer_times(raster)
  if (is.null(times)) {
    return(list(layer = names(raster)))
  }
  c(list(time = times), if (is_time(times)) get_calendar_columns(times))
}

get_calendar_columns <- function(times) {
  calendar <- as.POSIXlt(times)
  list(
    year = calendar$year + 1900L, month = factor(month.abb[calendar$mon + 1], month.abb),
    season = factor(season_names[(calendar$mon + 1) %% 12 %/% 3 + 1], season_names)
  )
}

# Returns a list with the layer indices of each block, which has `scale` times the usual size.
split_raster_layers <- function(raster, scale = layer_block_scale) {
  layer_count <- max(1, (scale * get_raster_block_size()) %/% terra::ncell(raster))
  split_into_blocks(seq_len(terra::nlyr(raster)), layer_count)
}

# Returns a matrix of cells by `layers`.
read_layer_values <- function(raster, layers) {
  read_raster_values(if (length(layers) < terra::nlyr(raster)) raster[[layers]] else raster)
}

# Returns the indices of the cells that have a value in some layer.
find_unmasked_cells <- function(raster) {
  is_masked <- rep(TRUE, terra::ncell(raster))
  for (layers in split_raster_layers(raster)) {
    is_masked <- is_masked & rowSums(!is.na(read_layer_values(raster, layers))) == 0
    if (!any(is_masked)) break
  }
  which(!is_masked)
}

# Returns a data frame with a row for each of `layers`: their annotations, and the matrix `cell`
# with a column for each cell of `field`.
read_raster_layers <- function(raster, field, layers = seq_len(terra::nlyr(raster))) {
  values <- matrix(NA_real_, length(layers), length(field$cells))
  for (rows in split_into_blocks(seq_along(layers), length(split_raster_layers(raster)[[1]]))) {
    values[rows, ] <- t(read_layer_values(raster, layers[rows])[field$cells, , drop = FALSE])
  }
  dimnames(values) <- list(NULL, format_cell_locations(field)[field$cells])
  table <- list2DF(lapply(get_layer_annotations(raster), `[`, layers))
  table[[if (ncol(values) == 1) get_cell_names(field)[field$cells] else "cell"]] <- values
  table
}

# Returns the location of every cell as text: "10W_50N" in degrees, or else its index.
format_cell_locations <- function(geometry) {
  if (!geometry$is_lonlat) {
    return(as.character(seq_len(prod(geometry$size))))
  }
  centers <- get_cell_centers(geometry)
  longitudes <- format_degrees(centers$x, c("W", "E"))
  make.unique(c(outer(longitudes, format_degrees(centers$y, c("S", "N")), paste, sep = "_")))
}

# `hemispheres` are the letters for negative and for other `degrees`.
format_degrees <- function(degrees, hemispheres, symbol = "") {
  degrees <- round(degrees, 5)
  paste0(sprintf("%.8g", abs(degrees)), symbol, hemispheres[1 + (degrees >= 0)])
}

# Returns the column name of every cell, masked or not.
get_cell_names <- function(geometry) {
  paste0("cell.", format_cell_locations(geometry))
}

# Names the columns of a matrix of layers by all cells, as t(terra::values(x)) is, and drops the
# masked ones. Returns any other `newdata` unchanged.
name_cell_matrix <- function(newdata, field) {
  if (!is.matrix(newdata) || !is.null(colnames(newdata)) || ncol(newdata) != prod(field$size)) {
    return(newdata)
  }
  `colnames<-`(newdata, get_cell_names(field))[, field$cells, drop = FALSE]
}

# Returns the area of each cell in an arbitrary unit.
compute_cell_areas <- function(geometry) {
  if (!nzchar(geometry$crs)) {
    return(rep(1, prod(geometry$size)))
  }
  if (geometry$is_lonlat) {
    # A row of cells that is centered on a pole extends beyond it.
    edges <- seq(geometry$extent[4], geometry$extent[3], length.out = geometry$size[1] + 1)
    return(rep(-diff(sinpi(pmin(pmax(edges, -90), 90) / 180)), each = geometry$size[2]))
  }
  sizes <- suppressWarnings(terra::cellSize(new_raster_template(geometry), mask = FALSE))
  areas <- c(read_raster_values(sizes))
  # The corners of a projected raster can lie outside the globe.
  is_valid <- is.finite(areas) & areas > 0
  replace(areas, !is_valid, if (any(is_valid)) stats::median(areas[is_valid]) else 1)
}
