# Results that are rasters: the predictions for cells, and imputed values.

# GDAL's cache holds the blocks that have been written, up to this many megabytes.
raster_cache_megabytes <- 64

# Validates the output arguments of predict(). Returns them as a list if the result is a raster, and
# otherwise NULL.
check_raster_output <- function(newdata, preprocessor, filename, overwrite, wopt) {
  if (!is_raster(newdata) || !is.null(preprocessor$raster)) {
    if (!is.null(filename) || !is.null(wopt)) {
      abort_argument(
        "`", if (is.null(filename)) "wopt" else "filename", "` applies only if the rows of ",
        "`newdata` are the cells of a raster. Omit it."
      )
    }
    return(NULL)
  }
  if (!is.null(wopt) && !(is.list(wopt) && has_distinct_names(wopt))) {
    abort_argument("`wopt` must be a named list, not ", format_invalid_value(wopt), ".")
  }
  check_flag(overwrite, "overwrite")
  list(filename = check_raster_filename(filename, overwrite), wopt = as.list(wopt))
}

# Returns `filename`, or "" for none.
check_raster_filename <- function(filename, overwrite) {
  filename <- filename %||% ""
  if (!is_string(filename)) {
    abort_argument("`filename` must be one string, not ", format_invalid_value(filename), ".")
  }
  if (dir.exists(filename) || (nzchar(filename) && file.access(dirname(filename), 2) != 0)) {
    abort(
      "`filename` must be a file in a directory that exists and is writable, not ",
      quote_text(filename), ".",
      class = "file"
    )
  }
  if (file.exists(filename) && !overwrite) {
    abort(
      "`filename` ", quote_text(filename), " exists. To replace it, pass overwrite = TRUE.",
      class = "file"
    )
  }
  path.expand(filename)
}

# Returns a raster of predictions for the cells of `newdata`. `predictor` is from
# new_partition_predictor(), and `output` from check_raster_output().
predict_raster <- function(map, newdata, type, predictor, output, threads) {
  raster <- as_spat_raster(newdata, "newdata")
  sources <- normalizePath(setdiff(terra::sources(raster), ""), mustWork = FALSE)
  if (normalizePath(output$filename, mustWork = FALSE) %in% sources) {
    abort("`filename` is a file of `newdata`. Choose another name.", class = "file")
  }
  # No rows are enough to validate the layers, and to find the shape of the result.
  predict_block <- function(partition, context) predictor(partition, NULL, context)[[1]]$values
  empty <- new_partition(take_rows(read_raster_cells(raster, 1), integer()))
  prototype <- predict_block(empty, new_context(threads))
  names <- get_result_layer_names(map, type, prototype)
  result <- terra::rast(raster[[1]], nlyrs = length(names), names = names, keeptime = FALSE)
  categories <- get_result_categories(map, type, prototype)
  output$wopt$datatype <- output$wopt$datatype %||% choose_raster_datatype(map, type, categories)
  compute <- function(partition, context) as.double(predict_block(partition, context))
  result <- set_colors(set_categories(result, categories$labels), categories$colors)
  result <- write_raster(result, raster, map, compute, output, threads)
  # terra writes a color table only for 8-bit values. Otherwise only the returned object has one.
  if (!any(terra::has.colors(result))) result <- set_colors(result, categories$colors)
  restore_raster_class(result, newdata, output$filename)
}

restore_raster_class <- function(result, newdata, filename) {
  if (inherits(newdata, "stars_proxy") && nzchar(filename)) {
    return(stars::read_stars(filename, proxy = TRUE))
  }
  if (inherits(newdata, "stars")) convert_to_stars(result, newdata) else result
}

get_result_layer_names <- function(map, type, prototype) {
  if (!is.matrix(prototype)) {
    return(as.vector(type))
  }
  prefix <- if (type == "neighbors") "neighbor_" else "unit_"
  colnames(prototype) %||% paste0(prefix, seq_len(ncol(prototype)))
}

# Returns the `labels` of the values 1, 2, ... and their `colors`, which are those of plot(map), or
# NULL if this `type` is not categorical.
get_result_categories <- function(map, type, prototype) {
  if (type == "unit") {
    return(list(labels = as.character(seq_along(map$hits)), colors = compute_unit_colors(map)))
  }
  labels <- if (type == "cluster") get_cluster_names(map) else levels(prototype)
  if (!is.null(labels)) list(labels = labels, colors = extend_colors(area_colors, length(labels)))
}

set_categories <- function(raster, labels) {
  if (!is.null(labels)) {
    levels(raster) <- stats::setNames(data.frame(seq_along(labels), labels), c("id", names(raster)))
  }
  raster
}

set_colors <- function(raster, colors) {
  if (!is.null(colors)) terra::coltab(raster) <- data.frame(value = seq_along(colors), colors)
  raster
}

# The largest value of an unsigned type stands for NA.
choose_raster_datatype <- function(map, type, categories) {
  max_value <- if (type == "neighbors") length(map$hits) else length(categories$labels)
  if (max_value == 0) "FLT8S" else c("INT1U", "INT2U", "INT4U")[1 + sum(max_value >= c(255, 65535))]
}

# Writes `compute(partition, context)` for each block of `source` to `result`, which is a raster on
# the same grid without values, and returns it. A failure leaves any previous file intact.
write_raster <- function(result, source, map, compute, output, threads) {
  file <- output$filename
  path <- ""
  if (nzchar(file)) {
    # A format can have several files, so they are written to a directory and then moved.
    directory <- tempfile(".tmp-", dirname(file))
    with_file_errors(file, "write", dir.create(directory))
    on.exit(unlink(directory, recursive = TRUE, expand = FALSE))
    path <- file.path(directory, basename(file))
  }
  result <- write_raster_blocks(result, source, map, compute, path, output, threads)
  if (!nzchar(file)) {
    return(result)
  }
  written <- list.files(directory, all.files = TRUE, no.. = TRUE)
  unlink(paste0(file, c(".aux.xml", ".aux.json", ".ovr", ".vat.dbf")), expand = FALSE)
  with_file_errors(
    file, "write", file.rename(file.path(directory, written), file.path(dirname(file), written))
  )
  terra::rast(file)
}

write_raster_blocks <- function(result, source, map, compute, path, output, threads) {
  cache_size <- terra::gdalCache()
  terra::gdalCache(min(cache_size, raster_cache_megabytes))
  on.exit(terra::gdalCache(cache_size))
  with_write_errors <- function(code) with_gdal_errors(output$filename, code)
  with_write_errors(terra::writeStart(result, path, wopt = c(output$wopt, progress = 0)))
  is_open <- TRUE
  on.exit(if (is_open) suppressWarnings(try(terra::writeStop(result), silent = TRUE)), add = TRUE)

  blocks <- split_raster_rows(source, max(terra::nlyr(source), terra::nlyr(result)))
  parts <- new_raster_parts(blocks, function(rows) read_raster_cells(source, rows), TRUE)
  mapper <- function(partition, job, context) compute(partition, context)
  for_each_partition(map, parts, mapper, threads = threads, function(values, rows) {
    with_write_errors(terra::writeValues(result, values, rows[1], length(rows)))
  })
  is_open <- FALSE
  with_write_errors(terra::writeStop(result))
}

# As with_file_errors(), for terra, which reports both GDAL's errors and its remarks as warnings.
# The remarks stay warnings, except the one about the color table of a wide type.
with_gdal_errors <- function(file, code) {
  remarks <- character()
  record_remark <- function(warning) {
    message <- conditionMessage(warning)
    if (!matches_pattern(message, "error|fail")) {
      if (!matches_pattern(message, "color.table")) remarks <<- union(remarks, message)
      invokeRestart("muffleWarning")
    }
  }
  result <- with_file_errors(file, "write", withCallingHandlers(code, warning = record_remark))
  for (remark in remarks) warn(remark)
  result
}

# Returns the raster `newdata` with its missing values imputed. `impute(table)` imputes a table.
impute_raster <- function(map, newdata, impute, threads) {
  raster <- as_spat_raster(newdata, "newdata")
  field <- map$recipe$raster
  result <- if (is.null(field)) {
    compute <- function(partition, context) encode_raster_cells(impute(partition$data), raster)
    output <- list(filename = "", wopt = list(datatype = "FLT8S"))
    write_raster(terra::rast(raster, props = TRUE), raster, map, compute, output, threads)
  } else {
    table <- impute(convert_raster_newdata(raster, field))
    values <- read_raster_values(raster)
    values[field$cells, ] <- t(table[[length(table)]])
    terra::setValues(raster, values, keeptime = TRUE, keepnames = TRUE, props = TRUE)
  }
  if (inherits(newdata, "stars")) fill_stars_values(newdata, result) else result
}

# The inverse of read_raster_cells(): returns the values of `table`, layer by layer.
encode_raster_cells <- function(table, raster) {
  if (is.matrix(table)) {
    return(c(table))
  }
  unlist(use.names = FALSE, Map(function(column, categories) {
    if (!is.factor(column)) {
      return(column)
    }
    categories[[1]][match(as.character(column), as_text(categories[[2]]))]
  }, table, terra::levels(raster)))
}

# Returns the stars object `x` with its missing values taken from `raster`, a modified
# convert_stars(x).
fill_stars_values <- function(x, raster) {
  x <- stars::st_as_stars(x)
  layout <- get_stars_layout(x, "newdata")
  values <- read_raster_values(raster)[order(layout$list_cells()), , drop = FALSE]
  dim(values) <- c(length(values) / length(x), length(x))
  for (index in seq_along(x)) {
    original <- x[[index]]
    filled <- aperm(array(values[, index], dim(x)[layout$permutation]), order(layout$permutation))
    categories <- levels(if (is.character(original)) factor(original) else original)
    if (!is.null(categories)) filled <- categories[filled]
    x[[index]] <- replace_missing_cells(original, seq_along(filled), c(filled), "double")
  }
  x
}
