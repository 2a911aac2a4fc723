# BMU search for prepared rows, including the columns that were constant in training.

# Returns find_bmus() for the `k` nearest units of prepared `rows`. `quantized_rows` is
# quantize_rows() of `rows$view`, or NULL. Deviations from constant columns are validated and added
# to the distance, unless the rows are being trained on (`is_training`).
search_rows <- function(map, rows, context, distance = TRUE, k = 1L,
                        quantized_rows = NULL, is_training = FALSE) {
  preprocessor <- map$recipe
  bmus <- search_columns(
    preprocessor, rows, "active", rows$view, map$codes, context, distance, k, quantized_rows
  )
  if (!is.null(rows$observed)) bmus$observed <- rows$observed
  if (!is_training && "constant" %in% preprocessor$status) {
    bmus <- add_constant_deviations(bmus, preprocessor, rows, context)
  }
  bmus
}

# Searches `view`, which represents the columns of `rows` that have this `status`. The core marks a
# row with an out-of-range value by a negative `observed`, which becomes an error here.
search_columns <- function(preprocessor, rows, status, view, codes, context, distance = FALSE,
                           k = 1L, quantized_rows = NULL) {
  bmus <- find_bmus(
    view, as.matrix(codes), context, distance, quantized_rows = quantized_rows, k = k
  )
  if (min(bmus$observed, 0) < 0) {
    row <- which.min(bmus$observed)
    columns <- which(preprocessor$status == status)
    if (count_columns(view) != length(columns)) view <- select_columns(rows$raw, columns)
    column <- columns[which.max(abs(get_values(select_rows(view, row))))]
    variable_index <- get_variable_indices(preprocessor$variables)[column]
    abort_too_large(rows$input, row, rows$positions[variable_index])
  }
  bmus
}

# Raises an error for an out-of-range value in `view`. Returns each row's fraction of observed
# columns.
check_row_values <- function(preprocessor, rows, view, context) {
  origin <- numeric(count_columns(view))
  search_columns(preprocessor, rows, "active", view, origin, context)$observed
}

# Whether constant columns count in distances. They never change a BMU, but in unscaled data a
# deviation from the constant is in the same units as the rest of the distance.
includes_constant_columns <- function(preprocessor) {
  "constant" %in% preprocessor$status && all(preprocessor$scale == "none") &&
    is.null(preprocessor$layers) && is.null(preprocessor$reduction)
}

# Returns a view of all columns that count in the distances of new rows.
get_distance_view <- function(preprocessor, rows) {
  if (!includes_constant_columns(preprocessor)) {
    return(rows$view)
  }
  view <- bind_views(rows$view, select_columns(rows$raw, preprocessor$status == "constant"))
  set_metric(view, new_metric(get_distance_names(preprocessor$space), count_columns(view)))
}

add_constant_deviations <- function(bmus, preprocessor, rows, context) {
  view <- select_columns(rows$raw, preprocessor$status == "constant")
  in_distance <- !is.null(bmus$distance) && includes_constant_columns(preprocessor)
  distance_name <- if (in_distance) get_distance_names(preprocessor$space) else "euclidean"
  view <- set_metric(view, new_metric(distance_name, count_columns(view)))
  deviation <- search_columns(
    preprocessor, rows, "constant", view, preprocessor$constant, context, in_distance
  )$distance
  # `bmus$distance` may be a matrix with one column per unit.
  deviation <- rep_len(as.double(deviation), length(bmus$distance))
  deviating <- which(deviation > 0)
  if (length(deviating) > 0) {
    distance <- bmus$distance[deviating]
    bmus$distance[deviating] <- switch(distance_name,
      euclidean = Mod(complex(real = distance, imaginary = deviation[deviating])),
      manhattan = distance + deviation[deviating],
      chebyshev = pmax(distance, deviation[deviating])
    )
  }
  bmus
}

# Returns the indices of the constant columns in which some row of `raw` has another value.
find_deviating_columns <- function(preprocessor, raw, context) {
  columns <- which(preprocessor$status == "constant")
  if (length(columns) == 0 || count_rows(raw) == 0) {
    return(integer())
  }
  statistics <- compute_statistics(select_columns(raw, columns), context)
  deviates <- deviates_from_constant(statistics$min, preprocessor$constant) |
    deviates_from_constant(statistics$max, preprocessor$constant)
  columns[which(statistics$count > 0 & deviates)]
}

# Differences of the size of rounding errors are not deviations.
deviates_from_constant <- function(values, constant) {
  abs(values - constant) > 64 * .Machine$double.eps * abs(constant)
}
