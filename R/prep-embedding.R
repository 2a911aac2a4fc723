# Embeds a dist object by landmark multidimensional scaling. A row's coordinates are a linear
# function of its squared distances to the landmarks, so new rows are embedded exactly as training
# rows are. Distances that a few Euclidean axes cannot reproduce get the coordinates of
# prep-relational.R.

# Returns the row count (`size`) and `labels` of `x`, the row indices of the `landmarks`, the
# distance by which all are normalized (`unit`) and the linear `stage`. Unless `needs_euclidean` is
# TRUE or has_euclidean_axes(), it also has the other fields of fit_relational_space().
fit_embedding <- function(x, needs_euclidean) {
  size <- attr(x, "Size")
  if (!is.numeric(x) || !isTRUE(length(x) == size * (size - 1) / 2) || size < 2) {
    abort("`x` must be a dist object with at least two rows.")
  }
  landmarks <- sort(sample_evenly(size, max_embedding_landmarks))
  distances <- get_dist_block(x, landmarks, landmarks)
  check_distances(distances, "x", landmarks, landmarks)
  gram <- decompose_distances(distances)
  embedding <- list(size = size, labels = attr(x, "Labels"), landmarks = landmarks)
  if (!needs_euclidean && !has_euclidean_axes(gram)) {
    if (!is.null(embedding$labels)) embedding$labels <- as.character(embedding$labels)
    return(c(embedding, fit_relational_space(gram, size)))
  }
  # Eigenvalues below the magnitude of the most negative one are non-Euclidean artifacts.
  is_signal <- gram$values > -min(gram$values) | (seq_along(landmarks) <= 2 & gram$values > 0)
  kept <- utils::head(intersect(find_nonzero_axes(gram), which(is_signal)), max_embedding_axes)
  c(embedding, list(unit = gram$unit, stage = new_scaling_stage(gram, kept)))
}

# Whether at most `max_embedding_axes` positive axes reproduce the distances. If each landmark adds
# an axis, other rows are outside the space that the landmarks span.
has_euclidean_axes <- function(gram) {
  values <- gram$values
  axis_count <- sum(values > 1e-10 * values[1])
  min(values) >= -1e-6 * values[1] && axis_count <= min(max_embedding_axes, length(values) - 2)
}

# Returns as.matrix(x)[rows, columns] without building the full matrix.
get_dist_block <- function(x, rows, columns) {
  size <- as.double(attr(x, "Size"))
  matrix(vapply(columns, function(column) {
    lower <- pmin(rows, column)
    index <- size * (lower - 1) - lower * (lower - 1) / 2 + abs(rows - column)
    replace(as.double(x[pmax(index, 1)]), rows == column, 0)
  }, numeric(length(rows))), length(rows))
}

check_distances <- function(values, arg, rows, columns) {
  invalid <- which(values < 0 | values > max_value, arr.ind = TRUE)
  if (nrow(invalid) > 0) {
    abort(
      "`", arg, "` gives the distance between rows ", rows[invalid[1, 1]], " and ",
      columns[invalid[1, 2]], " as ", values[invalid[1, , drop = FALSE]],
      ". Distances must be finite and at least 0, or NA."
    )
  }
}

# Returns the coordinates of `x`: a dist object, or rows of distances to the training rows.
embed_rows <- function(embedding, x, context, arg = "newdata") {
  if (inherits(x, "dist")) {
    check_distance_count(attr(x, "Size"), embedding)
    names <- attr(x, "Labels")
    landmarks <- find_landmark_columns(embedding, names)
    distances <- get_dist_block(x, seq_len(embedding$size), landmarks)
  } else {
    input <- as_input_columns(as_rows(x, character(2)), arg)
    names <- if (is.character(input$row_names)) input$row_names
    check_distance_count(length(input$name), embedding)
    landmarks <- find_landmark_columns(embedding, if (input$named) input$name)
    variables <- fit_variables(input, landmarks)
    distances <- get_values(get_variable_view(variables, input, landmarks))
  }
  check_distances(distances, arg, seq_len(nrow(distances)), landmarks)
  if (is.null(embedding$negative_count)) {
    squares <- (distances / embedding$unit)^2
    out <- embed_squared_distances(embedding$stage, squares, context) * embedding$unit
    colnames(out) <- paste0("MDS", seq_len(ncol(out)))
  } else {
    out <- compute_relational_coordinates(embedding, distances, context)
  }
  rownames(out) <- if (!is.null(names)) as.character(names)
  out
}

# Rows with their `coordinates` under `embedding`. They are an input of som_fit() and of the maps
# that result, so that several fits can share one embedding.
new_embedded_rows <- function(embedding, coordinates) {
  structure(list(embedding = embedding, coordinates = coordinates), class = "som_embedded_rows")
}

embed_dist <- function(x, needs_euclidean, context) {
  embedding <- fit_embedding(x, needs_euclidean)
  new_embedded_rows(embedding, embed_rows(embedding, x, context, "x"))
}

# `squares` is a matrix of rows by landmarks. A row with missing distances is embedded by least
# squares on its observed ones.
embed_squared_distances <- function(stage, squares, context) {
  out <- apply_linear(stage, as_matrix_view(squares), context)
  if (!anyNA(squares)) {
    return(out)
  }
  design <- cbind(1, t(stage$weights / rowSums(stage$weights^2)))
  for (row in which(rowSums(is.na(squares)) > 0 & !is.na(out[, 1]))) {
    observed <- !is.na(squares[row, ])
    fit <- qr.coef(qr(design[observed, , drop = FALSE]), (squares[row, ] - stage$mean)[observed])
    out[row, ] <- replace(fit, is.na(fit), 0)[-1]
  }
  out
}

check_distance_count <- function(count, embedding) {
  if (count != embedding$size) {
    abort(
      "The map was fitted to distances, so each row of `newdata` must hold its distances to the ",
      format_count(embedding$size, "training row"), ", not ", format_count(count, "value"), "."
    )
  }
}

# Returns the columns of new data that hold the distances to the landmarks, by name if possible.
find_landmark_columns <- function(embedding, names) {
  labels <- as.character(embedding$labels)
  by_name <- length(labels) > 0 && !anyDuplicated(labels) && setequal(names, labels)
  misplaced <- which(names != labels & names %in% labels)
  if (!by_name && length(misplaced) > 0) {
    abort(
      "`newdata` has its distances to ", quote_text(names[misplaced[1]]), " in a different column ",
      "than the training data. Name its columns after all the training rows, or use their order."
    )
  }
  if (by_name) match(labels[embedding$landmarks], names) else embedding$landmarks
}

check_dist_settings <- function(arguments, settings) {
  unsupported <- c(
    vars = !is.null(arguments$vars),
    id = !is.null(arguments$id),
    importance = !is.null(settings$importance),
    scale = !identical(settings$scale %||% "none", "none"),
    transform = !is.null(settings$transform),
    distance = !identical(settings$distance, "euclidean")
  )
  if (any(unsupported)) {
    abort("`", names(which(unsupported))[1], "` does not apply to a dist object. Omit it.")
  }
}

# The methods of the encoder; see prep-encoder.R.
# nolint start: object_name_linter, object_length_linter.

#' @export
as_fit_input.dist <- function(x, arguments, settings, context) {
  check_dist_settings(arguments, settings)
  rows <- embed_dist(x, needs_euclidean = !is.null(settings$reduce), context)
  c(as_fit_input(rows, arguments, settings, context), list(distances = x))
}

#' @export
as_fit_input.som_embedded_rows <- function(x, arguments, settings, context) {
  embedding <- x$embedding
  settings$scale <- "none"
  if (!is.null(embedding$negative_count)) settings$metric <- new_relational_metric(embedding)
  if (!settings$keep_rows) embedding["labels"] <- list(NULL)
  new_fit_input(x$coordinates, arguments, settings, list(embedding = embedding))
}

#' @export
encode_input.dist_encoder <- function(encoder, input, arg, context) {
  is_embedded <- inherits(input, "som_embedded_rows")
  list(features = if (is_embedded) input$coordinates else embed_rows(encoder, input, context, arg))
}

#' @export
describe_encoder.dist_encoder <- function(encoder) {
  if (!is.null(encoder$negative_count)) {
    landmarks <- format_count(length(encoder$landmarks), "landmark")
    kind <- if (encoder$negative_count > 0) "non-Euclidean distances" else "distances"
    return(list(noun = "distances", summary = paste(kind, "to", landmarks)))
  }
  dimensions <- format_count(encoder$stage$dims, "dimension")
  list(noun = "distances", summary = paste("distances, laid out in", dimensions))
}

#' @export
validate_encoder.dist_encoder <- function(encoder) {
  validate_nonnegative(encoder$size, 1, 1e8)
  validate_that(encoder$labels, is.null(encoder$labels) || length(encoder$labels) == encoder$size)
  validate_integers(encoder$landmarks, NA, 1, encoder$size)
  validate_doubles(encoder$unit, 1, min_double, max_value)
  validate_stage(encoder$stage, length(encoder$landmarks))
  if (!is.null(encoder$negative_count)) {
    if (!is.null(encoder$labels)) validate_text(encoder$labels, encoder$size, allow_missing = TRUE)
    validate_relational_space(encoder, length(encoder$landmarks))
  }
}

# nolint end
