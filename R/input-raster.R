# Reads a SpatRaster as rows, through terra. Cells are numbered as terra does: row by row from the
# top left. input-raster-layers.R reads layers as rows, and input-stars.R converts stars objects.

is_raster <- function(x) {
  inherits(x, "stars") || (isS4(x) && "SpatRaster" %in% class(x))
}

# Returns the raster `x` as a SpatRaster that has values.
as_spat_raster <- function(x, arg) {
  check_installed("terra", paste0("A raster in `", arg, "`"))
  if (inherits(x, "stars")) x <- convert_stars(x, arg)
  if (!terra::hasValues(x)) {
    abort("`", arg, "` is a raster without values. Read it from a file, or set its values.")
  }
  x
}

# The maximum number of values in one block of a raster.
get_raster_block_size <- function() {
  size <- getOption("somatlas.raster_block_size", 2e6)
  check_count(size, "options(somatlas.raster_block_size)", 1, 2^53)
}

# Splits the rows of `raster` into blocks, and returns a list of their row indices. `width` is the
# number of values that each cell needs.
split_raster_rows <- function(raster, width = terra::nlyr(raster)) {
  row_count <- max(1, get_raster_block_size() %/% (terra::ncol(raster) * width))
  # A file's tile is decompressed once for each block that overlaps it.
  tile_height <- max(1, terra::fileBlocksize(raster)[, "rows"])
  if (tile_height < terra::nrow(raster)) {
    row_count <- if (row_count >= tile_height) {
      row_count %/% tile_height * tile_height
    } else {
      ceiling(tile_height / 2^floor(log2(tile_height / row_count)))
    }
  }
  split_into_blocks(seq_len(terra::nrow(raster)), row_count)
}

# Returns a matrix of cells by layers for the consecutive `rows` of `raster`. Closing the file after
# each block releases GDAL's cache, which would otherwise grow to 5% of the machine's memory.
read_raster_values <- function(raster, rows = seq_len(terra::nrow(raster))) {
  terra::readStart(raster)
  on.exit(terra::readStop(raster))
  values <- terra::readValues(raster, rows[1], length(rows))
  dim(values) <- c(length(rows) * terra::ncol(raster), terra::nlyr(raster))
  values
}

# Returns a table with a row for each cell in `rows` and a column for each layer: a matrix, or a
# data frame with factors if a layer is categorical.
read_raster_cells <- function(raster, rows = seq_len(terra::nrow(raster))) {
  values <- read_raster_values(raster, rows)
  dimnames(values) <- list(NULL, names(raster))
  categorical <- which(terra::is.factor(raster))
  if (length(categorical) == 0) {
    return(values)
  }
  columns <- split_matrix_columns(values, names(raster))
  columns[categorical] <- Map(function(ids, categories) {
    labels <- as_text(categories[[2]])
    factor(labels, unique(labels))[match(ids, categories[[1]])]
  }, columns[categorical], terra::levels(raster)[categorical])
  list2DF(columns)
}

# Returns the grid of `raster` as a plain list: its `size` (rows and columns), its `extent` (xmin,
# xmax, ymin, ymax), its `crs` as WKT or "", and whether that `is_lonlat`.
get_raster_geometry <- function(raster) {
  crs <- terra::crs(raster)
  # The coordinates of a rotated pole are degrees too, but not longitudes and latitudes.
  is_rotated <- grepl("ob_tran", terra::crs(raster, proj = TRUE), fixed = TRUE)
  list(
    size = as.integer(dim(raster)[1:2]), extent = unname(as.vector(terra::ext(raster))), crs = crs,
    is_lonlat = nzchar(crs) && !is_rotated && isTRUE(terra::is.lonlat(raster, warn = FALSE))
  )
}

# Returns a SpatRaster of one layer without values.
new_raster_template <- function(geometry) {
  terra::rast(
    nrows = geometry$size[1], ncols = geometry$size[2], extent = terra::ext(geometry$extent),
    crs = geometry$crs
  )
}

# Returns the `x` of each column's center and the `y` of each row's, top row first.
get_cell_centers <- function(geometry) {
  get_centers <- function(from, to, count) from + (seq_len(count) - 0.5) * (to - from) / count
  extent <- geometry$extent
  list(
    x = get_centers(extent[1], extent[2], geometry$size[2]),
    y = get_centers(extent[4], extent[3], geometry$size[1])
  )
}

# Raises an error unless the geometry `actual` of the argument `arg` equals `expected`, which is
# that of `owner`. A missing coordinate reference system matches any.
check_same_geometry <- function(actual, expected, arg, owner) {
  cell_size <- rep(diff(expected$extent)[c(1, 3)] / rev(expected$size), each = 2)
  difference <- if (any(actual$size != expected$size)) {
    sprintf(
      "it has %s cells (rows by columns), not %s", format_size(actual$size),
      format_size(expected$size)
    )
  } else if (any(abs(actual$extent - expected$extent) > 0.01 * cell_size)) {
    format_extent <- function(geometry) toString(sprintf("%.8g", geometry$extent))
    paste0("its extent is (", format_extent(actual), "), not (", format_extent(expected), ")")
  } else if (!has_same_crs(actual, expected)) {
    "it has another coordinate reference system"
  }
  if (!is.null(difference)) {
    abort(
      "`", arg, "` is on another grid than ", owner, ": ", difference, ". Convert it with ",
      "terra::project() or terra::resample()."
    )
  }
}

has_same_crs <- function(a, b) {
  a$crs == b$crs || !nzchar(a$crs) || !nzchar(b$crs) || (a$is_lonlat && b$is_lonlat) ||
    terra::compareGeom(
      new_raster_template(a), new_raster_template(b),
      ext = FALSE, stopOnError = FALSE
    )
}

# Returns the raster `value` of the argument `arg`, after checking that it is on the grid of `x`.
as_matching_raster <- function(value, x, arg) {
  value <- as_spat_raster(value, arg)
  check_same_geometry(get_raster_geometry(value), get_raster_geometry(x), arg, "`x`")
  value
}

# Converts `newdata` to a table if it is a raster, and returns any other unchanged. `field` is the
# preprocessor's `raster`: NULL if cells are rows, or else the result of new_field_spec().
convert_raster_newdata <- function(newdata, field, arg = "newdata") {
  if (!is_raster(newdata)) {
    return(if (is.null(field)) newdata else name_cell_matrix(newdata, field))
  }
  raster <- as_spat_raster(newdata, arg)
  # terra holds two more copies while it reads.
  check_memory(
    3 * 8 * terra::size(raster), paste0("Reading all of the raster `", arg, "` at once"),
    "Pass a part of it, or a sample from terra::spatSample()."
  )
  if (is.null(field)) {
    return(read_raster_cells(raster))
  }
  check_field_raster(raster, field, arg)
  read_raster_layers(raster, field)
}
