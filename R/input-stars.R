# Converts stars objects to and from SpatRaster. terra's own conversion loses times and changes the
# names of attributes.

# Each attribute gives one layer, or one for each value of a third dimension.
convert_stars <- function(x, arg) {
  check_installed("stars", paste0("A stars object in `", arg, "`"))
  layout <- get_stars_layout(x, arg)
  raster <- if (inherits(x, "stars_proxy")) open_stars_proxy(x, layout)
  raster <- raster %||% do.call(c, unname(Map(
    convert_stars_attribute, unclass(stars::st_as_stars(x)), names(x), list(layout)
  )))
  names(raster) <- get_stars_layer_names(names(x), layout$bands)
  if (is_time(layout$bands)) terra::time(raster) <- rep(layout$bands, length(x))
  raster
}

# Returns the `geometry` of `x` (see get_raster_geometry()), the values of its third dimension
# (`bands`, or NULL), the `permutation` that moves x and y to the front of its arrays, and
# `list_cells()` that returns the index of each of terra's cells in those two dimensions.
get_stars_layout <- function(x, arg) {
  dimensions <- stars::st_dimensions(x)
  grid <- attr(dimensions, "raster")
  axes <- match(grid$dimensions, names(dimensions))
  if (length(axes) != 2 || anyNA(axes) || isTRUE(grid$curvilinear) || any(grid$affine != 0)) {
    abort("`", arg, "` must be a regular raster. Convert it with stars::st_warp().")
  }
  others <- setdiff(seq_along(dimensions), axes)
  varying <- others[dim(x)[others] > 1]
  if (length(varying) > 1) {
    abort(
      "`", arg, "` has the dimensions ", format_list(names(dimensions)[varying]), " besides x and ",
      "y, but can have only one. Select a value of the others, or split() them into attributes."
    )
  }
  values <- lapply(c(varying, setdiff(others, varying)), function(dimension) {
    stars::st_get_dimension_values(x, dimension, center = FALSE)
  })
  horizontal <- get_stars_axis(x, axes[1], arg)
  vertical <- get_stars_axis(x, axes[2], arg)
  size <- unname(dim(x)[rev(axes)])
  extent <- c(horizontal$limits, vertical$limits)
  list(
    geometry = list(size = size, extent = extent, crs = get_stars_crs(x, extent, size)),
    bands = if (length(varying) > 0) values[[1]] else Find(is_time, values),
    permutation = c(axes, others),
    list_cells = function() c(outer(horizontal$order, (rev(vertical$order) - 1) * size[2], "+"))
  )
}

# Returns the `limits` of a dimension, and the `order` that sorts its coordinates.
get_stars_axis <- function(x, dimension, arg) {
  centers <- as.double(stars::st_get_dimension_values(x, dimension, center = TRUE))
  delta <- as.double(stars::st_dimensions(x)[[dimension]]$delta)
  step <- if (is.na(delta)) mean(diff(centers)) else delta
  if (!isTRUE(all(abs(diff(centers) / step - 1) < 0.05)) || is.na(step)) {
    abort(
      "`", arg, "` must be a regular raster, but its dimension ",
      quote_text(names(dim(x))[dimension]), " is unevenly spaced. Convert it with stars::st_warp()."
    )
  }
  list(limits = range(centers) + c(-1, 1) * abs(step) / 2, order = order(centers))
}

# stars finds no reference system in many NetCDF files. Like terra's reader, this assumes degrees if
# the coordinates could be, unless they only count the cells.
get_stars_crs <- function(x, extent, size) {
  crs <- sf::st_crs(x)
  if (!is.na(crs)) {
    return(crs$wkt)
  }
  is_index <- all(diff(extent)[c(1, 3)] == rev(size)) && all(extent[c(1, 3)] %in% c(0, 0.5))
  if (!is_index && all(abs(extent) <= c(365, 365, 95, 95))) "OGC:CRS84" else ""
}

# Returns the files of the proxy `x` as a SpatRaster, or NULL if it has operations or a selection
# that only stars can apply.
open_stars_proxy <- function(x, layout) {
  files <- unlist(unclass(x), use.names = FALSE)
  is_reordered <- is.numeric(layout$bands) && is.unsorted(layout$bands, strictly = TRUE)
  if (!is.character(files) || length(attr(x, "call_list")) > 0 || is_reordered) {
    return(NULL)
  }
  raster <- terra::rast(files)
  layer_count <- length(x) * max(length(layout$bands), 1)
  if (all(dim(raster) == c(layout$geometry$size, layer_count))) raster
}

convert_stars_attribute <- function(values, name, layout) {
  numbers <- if (is.character(values)) factor(values) else values
  categories <- levels(numbers)
  numbers <- aperm(array(as.double(unclass(numbers)), dim(values)), layout$permutation)
  numbers <- matrix(numbers, prod(layout$geometry$size))[layout$list_cells(), , drop = FALSE]
  raster <- terra::rast(new_raster_template(layout$geometry), nlyrs = ncol(numbers), vals = numbers)
  if (!is.null(categories)) {
    table <- data.frame(value = seq_along(categories), label = categories)
    levels(raster) <- rep(list(table), ncol(numbers))
  }
  terra::varnames(raster) <- name
  terra::units(raster) <- get_measurement_unit(values)
  raster
}

# Bands without names are named as terra names those of a file, so that a map that was fitted with
# one package accepts the same file from the other.
get_stars_layer_names <- function(attributes, bands) {
  if (length(bands) <= 1) {
    return(attributes)
  }
  if (is.character(bands) && length(attributes) == 1) {
    return(bands)
  }
  stems <- sub("\\.(tiff?|nc|jp2|img|vrt)$", "", attributes, ignore.case = TRUE)
  suffixes <- if (is_time(bands)) seq_along(bands) else as_text(bands)
  paste(rep(stems, each = length(bands)), suffixes, sep = "_")
}

# Converts `raster`, which is on the grid of the stars object `template`, to a stars object with the
# same x and y dimensions and an attribute for each layer.
convert_to_stars <- function(raster, template) {
  layout <- get_stars_layout(template, "newdata")
  dimensions <- stars::st_dimensions(template)[layout$permutation[1:2]]
  table <- read_raster_cells(raster)
  columns <- if (is.matrix(table)) split_matrix_columns(table, colnames(table)) else as.list(table)
  indices <- order(layout$list_cells())
  arrays <- Map(function(column, colors) {
    values <- structure(column[indices], dim = dim(dimensions))
    if (NROW(colors) > 0) {
      colors <- colors[match(seq_along(levels(column)), colors[[1]]), c("red", "green", "blue")]
      attr(values, "colors") <- grDevices::rgb(colors, maxColorValue = 255)
    }
    values
  }, columns, terra::coltab(raster))
  stars::st_as_stars(arrays, dimensions = dimensions)
}
