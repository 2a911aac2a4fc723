# Conversion of an object of the kohonen package to a map.

#' Convert a map from the kohonen package
#'
#' Converts the result of `kohonen::som()`, `xyf()` or `supersom()` to a map with the same codes,
#' BMUs and neighbors. Units are renumbered as in [as_kohonen()]. Rows that kohonen removed for
#' having missing values keep their row numbers, and their BMU is `NA`. An object that does not
#' store its data becomes a map without rows; see [som_read()].
#'
#' @section Layers:
#' The trained layers keep their weights, and `newdata` must have their columns side by side. Layers
#' that were not used in training become annotations. A layer of classes with kohonen's Tanimoto
#' distance, which `xyf()` creates from a factor, becomes the outcome. BMUs are then found without
#' that layer, as by `kohonen::map()` with the other layers in `whatmap`.
#'
#' The BMUs equal kohonen's for a single `"euclidean"` layer, and for any number of layers that are
#' all `"sumofsquares"` or all `"manhattan"`. However, Manhattan layers are corrected for missing
#' values over the whole row, not within each layer. Any other combination is an error unless you
#' specify `distance`.
#'
#' @param x An object of class `kohonen`. A somatlas map is returned unchanged.
#' @param ... Must be empty.
#' @param y String or whole number: the layer to use as the outcome. It must contain classes or one
#'   numeric column. Use `FALSE` for no outcome, or `NULL` to detect it as described under Layers.
#' @param distance `NULL`, or a character vector of distances as in [som_fit()], to replace
#'   kohonen's.
#' @param unscale Logical or `NULL`: whether the map adopts the centers and scales that [scale()]
#'   stored in kohonen's data. If `TRUE`, the map takes new rows and reports codes in their original
#'   measurement units. By default it takes rows as kohonen does, with a message if they were
#'   scaled.
#' @return A map.
#' @seealso `vignette("kohonen", "somatlas")`
#' @examplesIf requireNamespace("kohonen", quietly = TRUE)
#' fitted <- kohonen::som(scale(iris[1:4]), kohonen::somgrid(6, 4, "hexagonal"))
#' map <- as_som_map(fitted, unscale = TRUE)
#' plot(map, "planes")
#' predict(map, iris[1:3, ])
#' @export
as_som_map <- function(x, ...) {
  UseMethod("as_som_map")
}

#' @export
as_som_map.default <- function(x, ...) {
  if (!inherits(x, "som_map")) {
    abort(
      "`x` must be from the kohonen package, not ", format_class(x), ". For files, see som_read()."
    )
  }
  check_dots(...)
  x
}

#' @rdname as_som_map
#' @export
as_som_map.kohonen <- function(x, ..., y = NULL, distance = NULL, unscale = NULL) {
  check_dots(...)
  check_installed("kohonen", "as_som_map()")
  if (!is.null(x$original)) {
    return(get_original_map(x, list(y, distance, unscale)))
  }
  grid <- import_kohonen_grid(x$grid)
  layers <- extract_kohonen_layers(x, grid)
  outcome_layer <- select_outcome_layer(layers, y)
  trained_layers <- setdiff(x$whatmap, outcome_layer)
  if (length(trained_layers) == 0) {
    abort("`y` is the only layer that `x` was trained on. Choose another, or use y = FALSE.")
  }
  if (resolve_unscale(layers[trained_layers], unscale)) layers <- lapply(layers, unscale_layer)
  layers <- name_layer_columns(layers, trained_layers)
  record <- build_layer_record(layers[trained_layers], grid, distance)
  record$kernel <- as.character(x$grid$neighbourhood.fct %||% "bubble")
  record$radius <- unname(c(rev(x$radius), 1)[1])
  map <- build_map_from_record(c(record, get_outcome_record_fields(layers[outcome_layer])))
  if (is.null(x$data)) {
    return(map)
  }
  add_kohonen_rows(map, layers, trained_layers, outcome_layer, x$na.rows)
}

# Returns the map from which as_kohonen() created `x`. `arguments` must all be NULL.
get_original_map <- function(x, arguments) {
  if (!identical(x$codes, get_kohonen_codes(x$original)) || any(lengths(arguments) > 0)) {
    abort(
      "`x` came from as_kohonen(), and converts back only unmodified and without `y`, `distance` ",
      "or `unscale`. To convert it to a new map that takes scaled rows, set x$original <- NULL."
    )
  }
  x$original
}

# Returns the exchange record of the trained `layers`. `distance` is NULL or replaces kohonen's.
build_layer_record <- function(layers, grid, distance) {
  get_field <- function(name) unlist(lapply(layers, `[[`, name), use.names = FALSE)
  codes <- do.call(cbind, lapply(unname(layers), `[[`, "codes"))
  column_counts <- vapply(layers, function(layer) ncol(layer$codes), 0L, USE.NAMES = FALSE)
  distance_functions <- get_field("distance")
  weights <- get_field("weight") / sum(get_field("weight"))
  record <- new_exchange_record(
    unname(codes), grid$size, grid$shape, "kohonen",
    wrap = grid$wrap, columns = if (any(get_field("named"))) colnames(codes),
    scale = unique(get_field("scale")), center = get_field("center"),
    multiplier = 1 / get_field("divisor"),
    distance = check_distance(
      distance %||% find_equivalent_distance(distance_functions), names(layers)
    ),
    widths = column_counts,
    weights = ifelse(distance_functions == "sumofsquares", sqrt(weights), weights)
  )
  check_correlation_layers(record$distance, list(importance = 1), record$distance, column_counts)
  if (length(layers) > 1) {
    record <- c(record, list(layers = names(layers), layer_distances = record$distance))
    record$layer_sizes <- as.double(column_counts)
    record$importance <- get_field("importance") / mean(get_field("importance"))
  }
  # A weighted sum of Manhattan distances is one Manhattan distance over weighted columns.
  if (all(distance_functions == "manhattan") && is.null(distance)) {
    record$multiplier <- record$multiplier * rep(weights, column_counts)
    record[c("distance", "widths", "weights")] <- list("manhattan", sum(column_counts), 1)
  }
  record
}

find_equivalent_distance <- function(distance_functions) {
  if (all(distance_functions == "sumofsquares") || identical(distance_functions, "euclidean")) {
    return("euclidean")
  }
  if (!all(distance_functions == "manhattan")) {
    abort(
      "somatlas has no equivalent of kohonen's ", format_list(unique(distance_functions)),
      if (length(distance_functions) > 1) " added up over layers",
      ". To convert `x` with different BMUs, specify a `distance`, such as \"euclidean\"."
    )
  }
  "manhattan"
}

get_outcome_record_fields <- function(layers) {
  if (length(layers) == 0) {
    return(NULL)
  }
  layer <- layers[[1]]
  estimates <- if (!is.null(layer$codes)) c(t(layer$codes))
  list(outcome = names(layers), classes = layer$classes, estimates = estimates)
}

# Adds kohonen's data to `map` as its training rows, with a row of NA at each of `removed_rows`.
# `trained_layers` and `outcome_layer` are indices into `layers`.
add_kohonen_rows <- function(map, layers, trained_layers, outcome_layer, removed_rows) {
  columns <- Map(get_layer_columns, layers, names(layers), seq_along(layers) %in% trained_layers)
  columns <- do.call(c, unname(columns))
  names <- rownames(layers[[trained_layers[1]]]$data)
  row_count <- length(columns[[1]]) + length(removed_rows)
  data_index <- match(seq_len(row_count), setdiff(seq_len(row_count), removed_rows))
  rows <- new_data_frame(lapply(columns, `[`, data_index), row_count)
  if (!is.null(names)) {
    names <- names[data_index]
    rownames(rows) <- make.unique(ifelse(is.na(names), seq_len(row_count), names))
  }
  if (length(outcome_layer) > 0) {
    levels <- layers[[outcome_layer]]$classes
    map$recipe$outcome <- list(name = names(layers)[outcome_layer], levels = levels, supervise = 0)
  }
  context <- new_context()
  data <- prepare_training_rows(map$recipe, rows, NULL, NULL, context)
  finalize_map(strip_map(map), map$codes, data, NULL, context)
}
