# Extraction of the layers of a kohonen object, for as_som_map(). Each layer is a list of:
#
#   data, codes             matrices, or NULL; the codes are in somatlas's unit order
#   distance, weight        kohonen's distance function and the layer's total weight
#   importance              the user's factor in `weight`
#   classes                 class names if the layer is a one-hot encoding, otherwise NULL
#   named                   whether the columns have names
#   scale, center, divisor  the scaling method, and its parameters for each column

extract_kohonen_layers <- function(x, grid) {
  weights <- x$user.weights * x$distance.weights[seq_along(x$codes)]
  check_kohonen_object(x, weights, count_units(grid))
  layers <- lapply(seq_along(x$codes), function(i) {
    codes <- x$codes[[i]][get_kohonen_order(grid), , drop = FALSE]
    values <- x$data[[i]] %||% codes
    has_classes <- is_class_matrix(values, allow_fractions = is.null(x$data))
    list(
      data = x$data[[i]], codes = codes, distance = x$dist.fcts[i], weight = weights[i],
      importance = x$user.weights[i],
      classes = if (has_classes) fill_names(colnames(values), ncol(values)),
      named = !is.null(colnames(values)), scale = "none",
      center = numeric(NCOL(values)), divisor = rep(1, NCOL(values))
    )
  })
  names <- names(x$codes) %||% character(length(layers))
  names[!nzchar(names)] <- paste0("layer", which(!nzchar(names)))
  stats::setNames(layers, make.unique(names))
}

check_kohonen_object <- function(x, weights, unit_count) {
  trained <- x$whatmap
  is_complete <- all(
    is.list(x$codes), length(trained) > 0, trained %in% seq_along(x$codes),
    length(x$dist.fcts) == length(x$codes), weights[trained] > 0
  )
  if (!isTRUE(is_complete)) {
    abort("`x` must have the layers, weights and distances of a map from kohonen 3.0 or later.")
  }
  for (codes in x$codes[trained]) {
    if (!is.matrix(codes) || nrow(codes) != unit_count || !isTRUE(all(abs(codes) <= 1e100))) {
      abort("The codes of `x` must be finite numbers, with a row for each of its units.")
    }
  }
}

# Data rows are one-hot encoded. Codes have class fractions that sum to 1 (`allow_fractions`).
is_class_matrix <- function(values, allow_fractions) {
  NCOL(values) > 1 && all(abs(rowSums(values) - 1) < 1e-6, na.rm = TRUE) &&
    all(if (allow_fractions) values >= 0 else values == 0 | values == 1, na.rm = TRUE)
}

# Returns the index of the outcome layer, or integer() if there is none.
select_outcome_layer <- function(layers, y) {
  if (isFALSE(y)) {
    return(integer())
  }
  if (is.null(y)) {
    return(find_class_layer(layers))
  }
  if (is.character(y)) y <- match(check_choice(y, names(layers), "y"), names(layers))
  layer <- layers[[check_count(y, "y", 1, length(layers))]]
  if (is.null(layer$classes) && !identical(ncol(layer$data %||% layer$codes), 1L)) {
    abort("`y` must be a layer of classes, or of one column of numbers.")
  }
  y
}

find_class_layer <- function(layers) {
  trained <- !vapply(layers, function(layer) is.null(layer$codes), NA)
  classes <- vapply(layers, function(layer) !is.null(layer$classes), NA)
  candidates <- which(trained & classes & vapply(layers, `[[`, "", "distance") == "tanimoto")
  if (length(candidates) == 1 && sum(trained) > 1) unname(candidates) else integer()
}

# Checks the argument `unscale`, and returns whether to adopt the scaling of `layers`.
resolve_unscale <- function(layers, unscale) {
  scaled <- any(vapply(layers, is_scaled_layer, NA))
  if (is.null(unscale)) {
    if (scaled) {
      inform(
        "`x` was trained on the output of scale(), so new rows must be scaled the same way. For ",
        "a map that takes them in their original measurement units, use unscale = TRUE."
      )
    }
    return(FALSE)
  }
  if (check_flag(unscale, "unscale") && !scaled) {
    abort(
      "`unscale` needs the attributes that scale() sets, but the data in `x` have none. ",
      "Subsetting a matrix drops them, as when kohonen removes rows with missing values."
    )
  }
  unscale
}

is_scaled_layer <- function(layer) {
  any(c("scaled:center", "scaled:scale") %in% names(attributes(layer$data)))
}

unscale_layer <- function(layer) {
  if (!is_scaled_layer(layer)) {
    return(layer)
  }
  layer$center <- attr(layer$data, "scaled:center") %||% layer$center
  layer$divisor <- attr(layer$data, "scaled:scale") %||% layer$divisor
  layer$scale <- "sd"
  unscale_values <- function(values) {
    if (!is.null(values)) t(t(values) * layer$divisor + layer$center)
  }
  layer[c("data", "codes")] <- lapply(layer[c("data", "codes")], unscale_values)
  layer
}

# Gives all columns distinct names. If no `trained` layer has column names, their columns are
# numbered consecutively. Other missing or duplicated names are prefixed with the layer's name.
name_layer_columns <- function(layers, trained) {
  column_names <- lapply(layers, function(layer) colnames(layer$data %||% layer$codes))
  column_counts <- vapply(layers, function(layer) length(layer$center), 0L)
  if (all(lengths(column_names[trained]) == 0)) {
    default_names <- fill_names(NULL, sum(column_counts[trained]))
    column_names[trained] <- split_runs(default_names, column_counts[trained])
  }
  duplicate_names <- unlist(column_names)[duplicated(unlist(column_names))]
  for (i in seq_along(layers)) {
    names <- column_names[[i]]
    if (is.null(names) || (length(layers) > 1 && any(names %in% duplicate_names))) {
      template <- matrix(0, 0, column_counts[i], dimnames = list(NULL, names))
      names <- name_matrix_columns(names(layers)[i], template)
    }
    names <- make.unique(fill_names(names, column_counts[i]))
    if (!is.null(layers[[i]]$codes)) colnames(layers[[i]]$codes) <- names
    if (!is.null(layers[[i]]$data)) colnames(layers[[i]]$data) <- names
  }
  layers
}

# Returns a layer's data as a named list of columns. An untrained layer of classes or of one column
# becomes a single column called `name`.
get_layer_columns <- function(layer, name, trained) {
  data <- layer$data
  if (trained || (is.null(layer$classes) && ncol(data) > 1)) {
    return(split_matrix_columns(unname(data), colnames(data)))
  }
  classes <- layer$classes
  column <- if (is.null(classes)) c(data) else factor(classes[max.col(data, "first")], classes)
  stats::setNames(list(column), name)
}
