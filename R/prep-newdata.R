# Matches the columns of new data to the variables of a map.

# Converts a named list to a data frame, and a vector to one row. If the map has a single variable
# in `names`, a vector is that column instead.
as_rows <- function(newdata, names) {
  if (is.list(newdata) && !is.object(newdata) && has_distinct_names(newdata)) {
    if (length(unique(lengths(newdata))) == 1) newdata <- list2DF(newdata)
  }
  if (!is_number(newdata) || !is.null(dim(newdata))) {
    return(newdata)
  }
  is_one_row <- length(names) > 1 || isTRUE(names %in% names(newdata))
  if (is_one_row) matrix(newdata, 1, dimnames = list(NULL, names(newdata))) else newdata
}

# Returns the position of each variable in `input`, by name if both sides have names.
match_variables <- function(preprocessor, input) {
  names <- preprocessor$variables$name
  absent <- !names %in% input$name
  unnamed <- if (preprocessor$layout$named) all(absent) && has_default_names(input) else any(absent)
  if (unnamed || !input$named) {
    columns <- find_positional_columns(preprocessor, input)
    return(columns[match_by_position(preprocessor, length(columns))])
  }
  positions <- find_columns(input, names, "the map needs")
  if (length(positions) > length(names)) {
    abort("Column ", format_list(setdiff(names, input$name)), " must not be a matrix.")
  }
  positions
}

# Whether the numeric columns have the generated names V1, V2 and so on.
has_default_names <- function(input) {
  names <- input$name[vapply(input$vectors, is_number, NA)]
  length(names) > 0 && identical(names, fill_names(NULL, length(names)))
}

# Returns the columns to match by position. If the other columns are exactly as many
# as the map needs, text columns are annotations and are skipped.
find_positional_columns <- function(preprocessor, input) {
  non_text <- which(!vapply(input$vectors, is_text, NA))
  variable_count <- length(preprocessor$variables$name)
  has_training_layout <- length(input$name) == preprocessor$layout$width
  if (length(non_text) == variable_count && !has_training_layout) {
    return(non_text)
  }
  seq_along(input$name)
}

# The input must have either all columns of the training data or only the map's variables.
match_by_position <- function(preprocessor, column_count) {
  positions <- preprocessor$variables$position
  if (!column_count %in% c(preprocessor$layout$width, length(positions))) {
    abort(
      "`newdata` has ", format_count(column_count, "column"), ", but the map needs ",
      length(positions), ". Without names on both sides, columns are matched by position."
    )
  }
  if (column_count != preprocessor$layout$width) {
    return(seq_len(column_count))
  }
  if (column_count == length(positions) && is.unsorted(positions)) {
    abort("`newdata` needs column names, because `vars` reordered the map's columns.")
  }
  positions
}

check_measurement_units <- function(variables, input, positions) {
  expected <- variables$measure
  actual <- get_measurement_units(input, positions)
  # A plain number does not say whether it counts days or seconds, or from which origin.
  needs_class <- expected %in% time_units | actual %in% c("dates", "date-times")
  for (k in which(actual != expected & (needs_class | (nzchar(actual) & nzchar(expected))))) {
    x <- get_input_column(input, positions[k])
    if (is_empty_column(x) || is_text(x) || length(variables$levels[[k]]) > 0) next
    describe <- function(unit) if (nzchar(unit)) paste("is in", unit) else "holds plain numbers"
    abort(
      "Column ", quote_text(variables$name[k]), " of `newdata` ", describe(actual[k]),
      ", but the map's ", describe(expected[k]), ". Convert it."
    )
  }
}
