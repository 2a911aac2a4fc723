# The rows that the explorer lists. Only what this file selects of a row enters the page.

max_listed_rows <- 20000

# Returns the Rows of a page (see types.js), within `max_bytes` of JSON. `columns` is the argument
# of som_explore(), `variables` names the trained variables to include, and `basemap` is from
# build_explorer_basemap().
build_explorer_rows <- function(plot_context, columns, variables, basemap, max_bytes) {
  encoder <- get_encoder(plot_context$map$recipe)
  row_count <- length(plot_context$rows$unit)
  annotations <- select_explorer_annotations(plot_context, columns, basemap$column)
  candidates <- order_listed_rows(encoder, plot_context)
  trained <- get_trained_row_values(plot_context, variables, candidates)
  repeat {
    numbers <- sort(candidates)
    rows <- c(
      list_explorer_rows(plot_context, numbers, annotations, trained, variables),
      lapply(basemap$rows, function(values) I(values[numbers]))
    )
    content <- build_row_content(encoder, plot_context, numbers, max_bytes - measure_json(rows))
    size <- measure_json(rows) + measure_json(content)
    if (size <= max_bytes) break
    candidates <- utils::head(candidates, 0.9 * length(candidates) * max_bytes / size)
    if (length(candidates) == 0) {
      abort(
        "`max_size` (", max_bytes / 1e6, " MB) is too small for any row. Increase it.",
        class = "limit"
      )
    }
  }
  if (length(numbers) < row_count) {
    inform(
      "The widget lists ", format_integer(length(numbers)), " of the ",
      format_count(row_count, "row"), ".",
      if (!has_newdata(plot_context) && length(numbers) == length(plot_context$map$sample$rows)) {
        " To list more, pass the table as `newdata`."
      }
    )
  }
  c(rows, content)
}

measure_json <- function(x) {
  nchar(serialize_widget(x), "bytes")
}

# Returns the numbers of the rows to list. Any prefix of them is a representative sample.
order_listed_rows <- function(encoder, plot_context) {
  UseMethod("order_listed_rows")
}

#' @export
order_listed_rows.default <- function(encoder, plot_context) { # nolint: object_name_linter.
  rows <- plot_context$rows
  # Without ids, rows are informative only with their values, which the map stores for a sample.
  uses_stored_sample <- length(rows$unit) > max_listed_rows && is.null(rows$id) &&
    is.null(encoder) && !has_newdata(plot_context) && length(plot_context$map$sample$rows) > 0
  numbers <- if (uses_stored_sample) plot_context$map$sample$rows else seq_along(rows$unit)
  numbers[permute_evenly(length(numbers), max_listed_rows)]
}

# As sample_evenly(), but in low-discrepancy order even if `size` covers all `count` indices.
permute_evenly <- function(count, size) {
  indices <- if (count > 1) sample_evenly(count, min(size, count - 1))
  if (size >= count) union(indices, seq_len(count)) else indices
}

# Returns the untrained columns that the page may hold, as a named list: the outcomes, the
# `location_column` and `columns`.
select_explorer_annotations <- function(plot_context, columns, location_column) {
  preprocessor <- plot_context$map$recipe
  annotations <- as.list(plot_context$rows$annotations)
  outcomes <- split_outcomes(plot_context$map, plot_context$rows[["y"]]) %||%
    annotations[intersect(preprocessor$outcome$name, names(annotations))]
  if (!is.null(columns) && !is.character(columns)) {
    abort_argument("`columns` must be a character vector, not ", format_class(columns), ".")
  }
  if (length(columns) > 0) check_stored_rows(plot_context, "`columns`")
  always_held <- c(preprocessor$id, preprocessor$outcome$name, preprocessor$variables$name)
  for (name in setdiff(columns, always_held)) {
    if (!name %in% names(annotations)) {
      abort_argument(
        "`columns` names ", quote_text(name), ", which the rows do not have.",
        suggest_name(name, names(annotations))
      )
    }
    if (!is.atomic(annotations[[name]]) || !is.null(dim(annotations[[name]]))) {
      abort_argument("`columns` names ", quote_text(name), ", which is not a vector. Omit it.")
    }
  }
  c(outcomes, annotations[setdiff(c(location_column, columns), always_held)])
}

# Returns a named list with a vector per outcome of `map`. `values` is a vector, a matrix or NULL.
split_outcomes <- function(map, values) {
  if (!is.null(values)) {
    names <- map$recipe$outcome$name %||% if (is.numeric(values)) "Outcome" else "Class"
    stats::setNames(if (is.matrix(values)) lapply(asplit(values, 2), c) else list(values), names)
  }
}

# Returns the row `numbers`, and a named list of the `values` of those rows, for each of `variables`
# that is known for them all.
get_trained_row_values <- function(plot_context, variables, numbers) {
  map <- plot_context$map
  positions <- numbers
  if (!has_newdata(plot_context)) {
    stored <- map$sample$rows
    if (!all(numbers %in% stored | is.na(map$rows$unit[numbers]))) variables <- NULL
    # From here on, the stored sample stands for all rows.
    plot_context$map$rows$unit <- map$rows$unit[stored]
    plot_context$map$sample$rows <- seq_along(stored)
    positions <- match(numbers, stored)
  }
  values <- lapply(stats::setNames(nm = as.character(variables)), function(name) {
    variable <- get_training_variable(plot_context, name)
    if (variable$per == "unit") {
      return(NULL)
    }
    values <- variable$values[positions]
    # Inverting the scaling leaves a zero with rounding error.
    if (is.double(values) && !has_newdata(plot_context)) {
      values[which(abs(values) < 1e-14 * max(0, abs(values), na.rm = TRUE))] <- 0
    }
    switch(
      map$recipe$variables$measure[match(name, map$recipe$variables$name)] %||% "",
      dates = .Date(round(values)),
      `date-times` = format(.POSIXct(round(values), "UTC"), "%Y-%m-%d %H:%M:%S UTC"),
      values
    )
  })
  list(values = Filter(length, values), numbers = numbers)
}

list_explorer_rows <- function(plot_context, numbers, annotations, trained, variables) {
  map <- plot_context$map
  build_columns <- function(columns, indices, role) {
    display_names <- get_display_names(map, as.character(names(columns)))
    unname(Map(function(values, source, name) {
      list(name = name, source = source, role = role, values = as_cell_values(values[indices]))
    }, columns, names(columns), display_names))
  }
  id <- plot_context$rows$id
  lacks_values <- length(numbers) > 0 && length(variables) > 0 && length(trained$values) == 0
  list(
    total = max(length(plot_context$rows$unit), sum(count_listed_hits(plot_context))),
    number = as_json_array(as.integer(numbers)),
    label = as_json_array(id[numbers]),
    labelName = if (is.null(id)) "Row" else get_display_names(map, map$recipe$id %||% "Id"),
    columns = c(
      list(), build_columns(annotations, numbers, "annotation"),
      build_columns(trained$values, match(numbers, trained$numbers), "trained")
    ),
    note = if (lacks_values) {
      "The map does not store these rows' values. To list them, pass the table as newdata."
    }
  )
}

# Plain numbers stay numbers, so that they sort as such, and everything else becomes text.
as_cell_values <- function(values) {
  is_number <- is.numeric(values) && !inherits(values, "integer64")
  if (is_number) values <- as.double(values)
  # JSON has no infinity, and its 15 digits would change a whole number of 16.
  is_exact <- is_number &&
    !any(is.infinite(values) | (abs(values) >= 1e15 & abs(values) < 2^53), na.rm = TRUE)
  as_json_array(if (is_exact) values else as_text(values))
}
