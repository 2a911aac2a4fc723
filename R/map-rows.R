# Per-row results, and access to the rows that a map stores.
#
# A map fitted to partitions has hits and sums but no per-row results, so its `rows` is NULL. A map
# imported without data also has hits and sums of 0 and an empty sample.

# `map` may also be a plot context. `purpose` completes "For ..." in the message.
check_stored_rows <- function(map, purpose) {
  if (is.null(map$rows)) {
    abort("The map keeps no rows. For ", purpose, ", supply them as `newdata`.")
  }
}

has_hits <- function(map) {
  any(map$hits > 0)
}

# The total weight of the training rows of each unit.
get_unit_weights <- function(map) {
  column_count <- count_trained_columns(map)
  weights <- map$sums[-seq_len(column_count), , drop = FALSE]
  weights[cbind(max.col(t(weights), "first"), seq_len(ncol(weights)))]
}

# Whether the training rows have weights.
is_weighted <- function(map) {
  if (!is.null(map$rows)) {
    return(!is.null(map$rows$weights))
  }
  has_hits(map) && (!is.null(map$recipe$weights) || any(get_unit_weights(map) > map$hits))
}

# For functions that use the unit sums, which `newdata` cannot replace.
check_has_hits <- function(map, purpose) {
  if (!has_hits(map)) {
    abort(
      "The map has seen no rows, which ", purpose, " needs. To add rows without changing the ",
      "codes, call map <- som_continue(map, rows, som_batch(epochs = 0))."
    )
  }
}

stores_all_rows <- function(map) {
  length(map$rows$unit) > 0 && length(map$sample$rows) == sum(!is.na(map$rows$unit))
}

# Returns the scaled training rows. It is an error if the map's sample does not include them all.
get_training_view <- function(map, purpose) {
  check_stored_rows(map, purpose)
  if (!stores_all_rows(map)) {
    abort("The map keeps only a sample of its rows. For ", purpose, ", pass them as `newdata`.")
  }
  indices <- match(seq_along(map$rows$unit), map$sample$rows)
  as_matrix_view(map$sample$values[indices, , drop = FALSE], map$recipe$space)
}

# Returns a sample of all rows that the map was trained on, as a matrix in the searched space. After
# further training, the previous and the latest rows occur in proportion to their weights.
get_pooled_sample <- function(map) {
  current <- map$sample$values
  previous <- map$sample$earlier
  if (is.null(previous)) {
    return(current)
  }
  max_count <- get_stored_sample_size(ncol(current))
  fraction <- map$calibration$earlier_share
  counts <- split_pooled_count(nrow(previous), nrow(current), fraction, max_count)
  take_sample <- function(values, count) take_rows(values, sample_evenly(nrow(values), count))
  rbind(take_sample(previous, counts[1]), take_sample(current, counts[2]))
}

# The weights of the rows of get_pooled_sample(), or NULL if they are equal or unknown.
get_sample_weights <- function(map) {
  if (is.null(map$sample$earlier)) map$rows$weights[map$sample$rows]
}

# Returns how many of `previous_count` and of `current_count` items form the largest sample, up to
# `max_count`, in which the previous items have the share `fraction`.
split_pooled_count <- function(previous_count, current_count, fraction, max_count) {
  count <- min(
    if (current_count > 0) current_count / (1 - fraction),
    if (previous_count > 0) previous_count / fraction, max_count
  )
  round(count * c(fraction, 1 - fraction)) * (c(previous_count, current_count) > 0)
}

get_stored_sample_size <- function(column_count) {
  min(2000, 1e5 %/% column_count)
}

get_sample_view <- function(map) {
  as_codebook_view(t(map$sample$values), map$recipe$space)
}

find_sample_bmus <- function(map) {
  find_bmus(get_sample_view(map), map$codes, new_context())$unit
}

# Returns the per-row results of prepared `rows` and their `bmus`, as saved in `map$rows`. `id`
# holds labels for display. If there are none, `names` holds the row numbers of a data frame.
new_row_results <- function(preprocessor, rows, bmus) {
  input <- rows$input
  id <- get_row_ids(preprocessor, input)
  id_position <- match(preprocessor$id, input$name, 0)
  untrained <- setdiff(seq_along(input$name), c(rows$positions, id_position))
  results <- list(
    unit = bmus$unit,
    distance = bmus$distance,
    observed = bmus$observed,
    id = id,
    names = if (is.null(id)) input$row_names,
    annotations = get_annotations(input, c(id_position[id_position > 0], untrained))
  )
  results$contents <- rows$contents
  results
}

# Returns the id column as text, or else character row names, or else NULL.
get_row_ids <- function(preprocessor, input) {
  position <- match(preprocessor$id, input$name)[1]
  if (is.na(position)) {
    return(if (is.character(input$row_names)) input$row_names)
  }
  as_text(get_input_column(input, position))
}

# The hits of the rows in `located$rows`. After som_continue(), `hits` also counts earlier rows.
count_listed_hits <- function(located) {
  if (is.null(located$rows)) located$hits else tabulate(located$rows$unit, length(located$hits))
}

# Returns the `map` with the per-row results (`rows`) and the `hits` of `newdata`, or of the
# training rows if it is NULL. `data` holds the prepared rows of `newdata`.
locate_rows <- function(map, newdata = NULL, context = new_context()) {
  if (is.null(newdata)) {
    return(list(map = map, rows = map$rows, hits = map$hits, data = NULL))
  }
  prepared <- prepare_newdata(map$recipe, newdata, context)
  rows <- new_row_results(map$recipe, prepared, search_rows(map, prepared, context))
  rows <- c(rows, estimate_row_results(map, prepared, rows$unit, context))
  list(map = map, rows = rows, hits = tabulate(rows$unit, length(map$hits)), data = prepared)
}
