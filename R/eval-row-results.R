# Predictions and result columns for rows in memory, which predict(), som_rows() and Spark share.

# Returns the prediction `values` of this `type` for `newdata`, or for the training rows if it is
# NULL, and the `names` of the rows.
predict_rows <- function(map, newdata, type, context) {
  if (is.null(newdata)) {
    rows <- NULL
    check_stored_rows(map, "each row's results")
    bmus <- map$rows
    names <- bmus$id %||% bmus$names
    view <- if (type %in% c("position", "embedding")) {
      get_training_view(map, paste("type =", quote_text(type)))
    }
  } else {
    rows <- prepare_newdata(map$recipe, newdata, context)
    bmus <- if (type != "neighbors") search_rows(map, rows, context, distance = type == "distance")
    names <- get_row_ids(map$recipe, rows$input) %||% rows$input$row_names
    view <- rows$view
  }
  values <- switch(type,
    unit = bmus$unit,
    distance = bmus$distance,
    neighbors = find_nearest_units(map, rows, attr(type, "k"), context),
    distances = compute_unit_distances(map, rows, context),
    position = as_positions(interpolate_positions(view, map$codes, bmus$unit, map$grid, context)),
    embedding = compute_row_embedding(map, view, attr(type, "layout"), context),
    code = som_codes(map)[bmus$unit, , drop = FALSE],
    cluster = get_unit_clusters(map)[bmus$unit],
    predict_outcome(map, rows, bmus, type, context)
  )
  mostly_missing_count <- if (!is.null(rows)) count_mostly_missing_rows(bmus$observed) else 0
  list(values = values, names = names, mostly_missing_count = mostly_missing_count)
}

# Returns new_row_results() for `newdata`, or for the training rows if it is NULL, with the
# `predicted` outcome, if the map has one.
get_row_results <- function(map, newdata, context = new_context()) {
  if (is.null(newdata)) check_stored_rows(map, "each row's results")
  located <- locate_rows(map, newdata, context)
  rows <- located$rows
  if (!is.null(map$labels) && is.null(rows$predicted)) {
    rows$predicted <- predict_outcome(map, located$data, rows, get_outcome_types(map)[1], context)
  }
  rows
}

# The `positions` and `colors` of the units, which are costly enough to compute once per call.
compute_unit_attributes <- function(map) {
  positions <- as.data.frame(get_grid_positions(map$grid))
  names(positions) <- paste0(".", names(positions))
  list(positions = positions, colors = compute_unit_colors(map))
}

# Returns the result columns of som_rows() as a list. `rows` is from get_row_results().
build_result_columns <- function(map, rows, unit_attributes = compute_unit_attributes(map)) {
  unit <- rows$unit
  columns <- c(
    list(.unit = unit),
    lapply(unit_attributes$positions, `[`, unit),
    list(.distance = rows$distance, .color = unit_attributes$colors[unit]),
    list(.observed = rows$observed)
  )
  columns$.cluster <- get_unit_clusters(map)[unit]
  c(columns, as_outcome_columns(rows$predicted, ".pred"))
}
