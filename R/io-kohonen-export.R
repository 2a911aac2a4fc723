# Conversion of a map to an object of the kohonen package.

#' Convert a map for the kohonen package
#'
#' Returns an object that `kohonen::map()`, `predict()` and kohonen's plots accept, with the same
#' BMUs and the same neighbors as the map.
#'
#' @section Scaling:
#' The object's `codes` and `data` are preprocessed: scaled, reduced, and with any layers weighted
#' and joined into one. kohonen does not store a scaling, so the object for a map with preprocessing
#' has its own `map()` method. Like [predict.som_map()], it takes **new rows in their original
#' measurement units**.
#'
#' The method skips preprocessing if the rows are the object's `data`, if [scale()] produced them
#' with the map's own centers and scales, or if you pass `scaled = TRUE`. Any other matrix that is
#' much closer to the codes before scaling than after causes an error, unless you set `scaled` to
#' `TRUE` or `FALSE`. The method requires somatlas to be loaded; otherwise `kohonen::map()` expects
#' scaled rows.
#'
#' @section Unit numbers:
#' On a hexagonal grid, the order of the units in each row is reversed, because kohonen offsets the
#' odd rows and somatlas the even ones. For example, unit 1 of a grid with 9 columns is kohonen's
#' unit 9. On a rectangular grid the numbers are unchanged. kohonen draws the first row at the
#' bottom.
#'
#' Grids with three or more axes, grown grids, cylinders, and distances other than Euclidean and
#' Manhattan cannot be converted. Unit labels, local models and clusters are dropped.
#'
#' @inheritParams som_codes
#' @param newdata Rows to store in the object, in any form that [predict.som_map()] accepts. If
#'   `NULL`, the object stores the BMUs and distances of the training rows, and also their values if
#'   the map stores all of them.
#' @return An object of class `kohonen`. Its `distances` are squared, as in kohonen, and its
#'   `changes` are the mean distances recorded during training.
#' @seealso [as_som_map()], `vignette("kohonen", "somatlas")`
#' @examplesIf requireNamespace("kohonen", quietly = TRUE)
#' converted <- as_kohonen(som_fit(iris, c(6, 4)))
#' plot(converted, "counts", shape = "straight")
#' kohonen::map(converted, iris[1:3, ])$unit.classif
#' @export
as_kohonen <- function(map, newdata = NULL, ...) {
  check_dots(...)
  check_map(map)
  check_installed("kohonen", "as_kohonen()")
  metric <- map$recipe$space
  plan <- map$training$plan
  layer_count <- length(metric$widths)
  distance_functions <- get_kohonen_distances(metric)
  weights <- if (layer_count > 1) metric$weights^2 else 1
  grid <- as_kohonen_grid(map$grid, get_final_neighborhood(map)$kernel)
  object <- c(build_kohonen_rows(map, newdata, distance_functions, sum(weights)), list(
    grid = grid, codes = get_kohonen_codes(map),
    changes = if (length(plan$history$error) > 1) cbind(plan$history$error),
    radius = c(c(plan$radius, map$training$radius)[1], map$training$radius),
    user.weights = rep(1 / layer_count, layer_count), distance.weights = weights,
    whatmap = seq_len(layer_count),
    # Every row with at least one observed value has a BMU.
    maxNA.fraction = 1 - 0.5 / max(metric$widths), dist.fcts = distance_functions
  ))
  if (is_identity_preprocessor(map$recipe)) {
    return(structure(object, class = "kohonen"))
  }
  structure(c(object, list(original = map)), class = c("somatlas_kohonen", "kohonen"))
}

# Returns kohonen's distance function for each layer. kohonen sums the distances of the layers and
# somatlas sums their squares, so Euclidean layers become "sumofsquares".
get_kohonen_distances <- function(metric) {
  distances <- get_distance_names(metric)
  if (is_relational_metric(metric)) {
    abort("kohonen has no equivalent of a map of non-Euclidean dissimilarities. Use saveRDS().")
  }
  if (identical(distances, "manhattan")) {
    return(distances)
  }
  if (any(distances != "euclidean")) {
    abort(
      "kohonen has no equivalent of ", format_list(setdiff(distances, "euclidean"), quote = FALSE),
      " distance", if (length(distances) > 1) " in layers", ", and would find different BMUs."
    )
  }
  rep("sumofsquares", length(distances))
}

is_identity_preprocessor <- function(preprocessor) {
  steps <- preprocessor[c("reduction", "derived", "embedding", "encoder")]
  all(
    lengths(steps) == 0, !is_nonlinear_scaling(preprocessor$scaling),
    lengths(preprocessor$variables$levels) == 0, preprocessor$status == "active",
    preprocessor$scaling$center == 0, preprocessor$scaling$multiplier == 1,
    lengths(preprocessor$variables[c("rank_levels", "totals")]) == 0,
    !is.unsorted(preprocessor$variables$position)
  )
}

get_kohonen_codes <- function(map) {
  split_kohonen_layers(t(map$codes)[get_kohonen_order(map$grid), , drop = FALSE], map$recipe)
}

# Splits a rows x columns matrix of preprocessed values into a list with a matrix for each layer.
split_kohonen_layers <- function(values, preprocessor) {
  colnames(values) <- if (is.null(preprocessor$reduction)) {
    preprocessor$columns[preprocessor$status == "active"]
  } else {
    get_reduced_names(preprocessor$reduction)
  }
  column_counts <- preprocessor$space$widths
  layer_columns <- split_runs(seq_len(sum(column_counts)), column_counts)
  layers <- lapply(layer_columns, function(columns) values[, columns, drop = FALSE])
  if (length(layers) == length(preprocessor$layers$name)) names(layers) <- preprocessor$layers$name
  layers
}

# Returns the per-row fields of a kohonen object, or NULL if there are no rows. kohonen omits rows
# without a BMU, and lists their indices in `na.rows`.
build_kohonen_rows <- function(map, newdata, distance_functions, total_weight) {
  located <- locate_rows(map, newdata)
  rows <- located$rows
  if (is.null(rows)) {
    return(NULL)
  }
  assigned_rows <- which(!is.na(rows$unit))
  view <- located$data$view %||% if (stores_all_rows(map)) get_training_view(map, "kohonen's data")
  power <- if (distance_functions[1] == "sumofsquares") 2 else 1
  data <- if (!is.null(view)) {
    build_kohonen_data(select_rows(view, assigned_rows), rows$id[assigned_rows], map$recipe)
  }
  list(
    data = data,
    unit.classif = get_kohonen_order(map$grid)[rows$unit[assigned_rows]],
    distances = rows$distance[assigned_rows]^power / total_weight,
    na.rows = which(is.na(rows$unit))
  )
}

build_kohonen_data <- function(view, names, preprocessor) {
  values <- structure(get_values(view), dimnames = list(names, NULL))
  layers <- split_kohonen_layers(values, preprocessor)
  if (is_identity_preprocessor(preprocessor)) {
    return(layers)
  }
  scale_attributes <- c(list(prepared = TRUE), get_scale_attributes(preprocessor))
  lapply(layers, function(layer) do.call(structure, c(list(layer), scale_attributes)))
}

# Returns the attributes that scale() would set for the map's scaling, or NULL if scale() cannot
# reproduce it.
get_scale_attributes <- function(preprocessor) {
  scaling <- preprocessor$scaling
  has_one_layer <- length(preprocessor$space$widths) == 1
  if (has_one_layer && is.null(preprocessor$reduction) && !any(is_nonlinear_scaling(scaling))) {
    list(`scaled:center` = scaling$center, `scaled:scale` = 1 / scaling$multiplier)
  }
}

#' @exportS3Method kohonen::map
map.somatlas_kohonen <- function(x, newdata = x$data, ..., # nolint: object_name_linter.
                                 scaled = NULL) {
  check_newdata(newdata, "map")
  layers <- if (is.list(newdata) && !is.object(newdata)) newdata else list(newdata)
  if (!is.null(scaled)) check_flag(scaled, "scaled")
  if (!(scaled %||% is_preprocessed_layer(layers[[1]], x$original$recipe))) {
    joined <- if (all(vapply(layers, is.matrix, NA))) do.call(cbind, unname(layers)) else newdata
    layers <- preprocess_for_kohonen(x$original, joined, detect_scaled = is.null(scaled))
  }
  kohonen::map(structure(x, class = "kohonen"), layers, ...)
}

is_preprocessed_layer <- function(layer, preprocessor) {
  scale_attributes <- get_scale_attributes(preprocessor)
  layer_attributes <- unlist(attributes(layer)[names(scale_attributes)], use.names = FALSE)
  has_same_scaling <- !is.null(layer_attributes) &&
    isTRUE(all.equal(layer_attributes, unlist(scale_attributes, use.names = FALSE)))
  has_same_scaling || isTRUE(attr(layer, "prepared"))
}

# Returns the preprocessed layers of `newdata`. With `detect_scaled`, signals an error if skipping
# the preprocessing would more than halve the typical distance to the BMU.
preprocess_for_kohonen <- function(map, newdata, detect_scaled) {
  located <- locate_rows(map, newdata)
  if (detect_scaled && is.matrix(newdata) && ncol(newdata) == nrow(map$codes)) {
    unprocessed_view <- as_codebook_view(t(newdata), map$recipe$space)
    distance <- find_bmus(unprocessed_view, map$codes, new_context(), distance = TRUE)$distance
    if (isTRUE(stats::median(distance / located$rows$distance, na.rm = TRUE) < 0.5)) {
      abort(
        "`newdata` seems to be scaled already, but this map scales its rows itself. Pass them in ",
        "their original measurement units, or set scaled = TRUE or FALSE."
      )
    }
  }
  split_kohonen_layers(get_values(located$data$view), map$recipe)
}
