# The input adapter for rasters. A small raster becomes one table, and a large one becomes
# som_parts() of its blocks.

# Layers are few and wide, and a map keeps per-row results only for a table. They therefore stay in
# one table up to this many blocks.
max_layer_table_blocks <- 50

# Returns the rows of the SpatRaster `raster` as a table or as som_parts(). `field` is as in
# convert_raster_newdata().
split_raster <- function(raster, field = NULL) {
  if (is.null(field)) {
    blocks <- split_raster_rows(raster)
    read <- function(block) read_raster_cells(raster, block)
  } else {
    blocks <- split_raster_layers(raster, max_layer_table_blocks)
    if (length(blocks) > 1) blocks <- split_raster_layers(raster)
    read <- function(block) read_raster_layers(raster, field, block)
  }
  if (length(blocks) == 1) read(blocks[[1]]) else new_raster_parts(blocks, read, is.null(field))
}

# `blocks` is a list of the indices of raster rows, or else of layers.
new_raster_parts <- function(blocks, read, are_rows) {
  ranges <- vapply(blocks, function(indices) paste(range(indices), collapse = " to "), "")
  names(blocks) <- paste(if (are_rows) "raster rows" else "layers", ranges)
  som_parts(blocks, read)
}

# Converts `newdata` with split_raster() if it is a raster, and returns any other unchanged. Parts
# for a map of layers may be rasters too.
split_raster_newdata <- function(newdata, preprocessor) {
  field <- preprocessor$raster
  if (!is.null(field) && inherits(newdata, "som_parts") && !is_spark(newdata$spark)) {
    read <- newdata$read
    newdata$read <- function(element) convert_raster_newdata(read(element), field)
  }
  if (!is_raster(newdata)) {
    return(newdata)
  }
  raster <- as_spat_raster(newdata, "newdata")
  if (!is.null(field)) check_field_raster(raster, field, "newdata")
  split_raster(raster, field)
}

# Validates the `rows` and `cluster` of som_fit(), and returns `rows` if `x` is a raster.
check_raster_rows <- function(rows, x, cluster = NULL) {
  rows <- check_choice(rows, c("cells", "layers"), "rows")
  if (!is_raster(x)) {
    if (rows == "layers") {
      abort_argument("`rows = \"layers\"` needs a SpatRaster or a stars object as `x`. Omit it.")
    }
    return(NULL)
  }
  if (!is.null(cluster)) {
    abort_argument(
      "`cluster` cannot share a raster. Omit it, or pass tiles as som_parts(files, terra::rast)."
    )
  }
  rows
}

# Converts the `data` of a formula with split_raster() if it is a raster. `arguments` are the
# others of som_fit().
split_formula_raster <- function(data, arguments) {
  if (!is_raster(data)) {
    return(data)
  }
  if (check_raster_rows(arguments[["rows"]] %||% "cells", data, arguments$cluster) == "layers") {
    abort_argument("A formula names layers, so `rows` must be \"cells\". Pass the raster as `x`.")
  }
  split_raster(as_spat_raster(data, "data"))
}

#' @export
as_fit_input.SpatRaster <- function(x, arguments, settings, context) { # nolint: object_name_linter.
  converted <- convert_raster_input(x, arguments, settings)
  data <- split_raster(converted$raster, converted$steps$raster)
  new_fit_input(data, converted$arguments, converted$settings, converted$steps)
}

#' @export
as_fit_input.stars <- as_fit_input.SpatRaster # nolint: object_name_linter.

# Returns the raster `x` as one table (`data`), and the `arguments` with which som_fit() treats it
# like the raster.
convert_raster_comparison <- function(x, arguments) {
  arguments$rows <- check_raster_rows(arguments[["rows"]] %||% "cells", x)
  settings <- utils::modifyList(list(distance = "euclidean"), arguments)
  settings$distance <- as_distance(settings$distance)
  converted <- convert_raster_input(x, arguments, settings)
  arguments <- converted$arguments[names(converted$arguments) != "rows"]
  for (arg in c("importance", "scale")) arguments[[arg]] <- converted$settings[[arg]]
  data <- convert_raster_newdata(converted$raster, converted$steps$raster)
  list(data = data, arguments = arguments)
}

# Returns the SpatRaster to read (`raster`), and the `arguments`, `settings` and `steps` of
# new_fit_input().
convert_raster_input <- function(x, arguments, settings) {
  raster <- as_spat_raster(x, "x")
  arguments$skip_totals <- FALSE
  if (identical(arguments$rows, "layers")) {
    return(convert_layer_input(raster, arguments, settings))
  }
  for (arg in c("y", "weights")) {
    if (!is_raster(arguments[[arg]])) next
    layers <- as_matching_raster(arguments[[arg]], raster, arg)
    # A layer that was taken from `x` replaces its original, which must not be trained on.
    is_copy <- names(raster) %in% names(layers)
    if (any(is_copy) && !has_same_layers(raster, layers)) {
      is_copy[] <- FALSE
      names(layers) <- make.unique(c(names(raster), names(layers)))[-seq_along(is_copy)]
    }
    if (!any(is_copy)) raster <- c(raster, layers)
    arguments[[arg]] <- names(layers)
  }
  list(raster = raster, arguments = arguments, settings = settings, steps = list())
}

# Whether `raster` has layers with the names and the values of `layers`.
has_same_layers <- function(raster, layers) {
  is_equal_block <- function(rows) {
    identical(read_raster_values(raster[[names(layers)]], rows), read_raster_values(layers, rows))
  }
  all(names(layers) %in% names(raster)) &&
    all(vapply(split_raster_rows(layers), is_equal_block, NA))
}

convert_layer_input <- function(raster, arguments, settings) {
  if (!is.null(arguments$vars)) {
    abort_argument(
      "`vars` is not possible with `rows = \"layers\"`. Select cells with terra::crop() or ",
      "terra::mask()."
    )
  }
  check_field_raster(raster, NULL, "x")
  cells <- find_unmasked_cells(raster)
  if (length(cells) == 0) abort("`x` has no cell with a value.")
  field <- new_field_spec(raster, cells)
  weights <- choose_cell_weights(raster, field, settings)
  field$is_weighted <- is.null(settings$importance) && !is.null(weights)
  settings["importance"] <- list(weights)
  if (has_value_distance(settings)) settings$scale <- settings$scale %||% "shared"
  names <- get_cell_names(field)
  arguments$vars <- names[cells]
  arguments$id <- arguments$id %||% names(get_layer_annotations(raster))[1]
  steps <- list(raster = field)
  if (length(cells) < length(names)) {
    steps$empty_columns <- stats::setNames(seq_along(names), names)[-cells]
  }
  list(raster = raster, arguments = arguments, settings = settings, steps = steps)
}

# Whether the distance sums over differences of values. The others have their own default `scale`.
has_value_distance <- function(settings) {
  is.character(settings$distance) && !any(settings$distance %in% profile_distances) &&
    !any(unlist(settings$transform) %in% row_transform_methods)
}

# Returns the `importance` of each cell of `field`, or NULL if they are equal.
choose_cell_weights <- function(raster, field, settings) {
  weights <- settings$importance
  if (is_raster(weights)) {
    weights <- c(read_raster_values(as_matching_raster(weights, raster, "importance")))
  }
  if (!is.null(weights)) {
    if (!is.numeric(weights) || !length(weights) %in% c(1, prod(field$size))) {
      abort_argument(
        "With `rows = \"layers\"`, `importance` must be 1, a raster of one layer, or a number for ",
        "each of the ", format_count(prod(field$size), "cell"), ", not ",
        format_invalid_value(weights), "."
      )
    }
    return(if (length(weights) > 1) unname(weights)[field$cells])
  }
  areas <- compute_cell_areas(field)[field$cells]
  if (max(areas) <= 1.001 * min(areas)) {
    return(NULL)
  }
  if (!accepts_importance(settings)) {
    inform(
      "The cells of `x` differ in area, but this `distance` or `reduce` cannot weight them. To ",
      "give equal areas equal weight, convert `x` to an equal-area grid with terra::project()."
    )
    return(NULL)
  }
  areas / mean(areas)
}

accepts_importance <- function(settings) {
  is.character(settings$distance) && !"correlation" %in% settings$distance &&
    !identical(settings$reduce$method, "lda")
}
