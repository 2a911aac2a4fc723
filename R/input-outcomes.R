# Several numeric outcomes at once.

# Whether `y` is a table of several columns, or names several columns of `input`.
is_multiple_outcomes <- function(input, y) {
  if (is.character(y) && is.null(dim(y))) {
    # A text vector with one value per row holds classes, unless it lists distinct columns and
    # leaves some to train on.
    lists_columns <- !anyDuplicated(y) && all(y %in% input$name) && !all(input$name %in% y)
    is_per_row <- length(y) == input$row_count && !lists_columns
    return(!is_per_row && any(y %in% input$origin) && length(find_outcome_columns(input, y)) > 1)
  }
  NCOL(y) > 1
}

find_outcome_columns <- function(input, names) {
  find_columns(input, names, "`y` names")
}

# As find_outcome(), with one `name` for each column of the matrix `values`.
find_multiple_outcomes <- function(input, y) {
  sources <- if (is.null(dim(y))) {
    as.list(stats::setNames(nm = input$name[find_outcome_columns(input, y)]))
  } else {
    columns <- if (is.data.frame(y)) as.list(y) else split_matrix_columns(unname(y), NULL)
    stats::setNames(columns, fill_names(colnames(y), ncol(y)))
  }
  outcomes <- lapply(sources, find_outcome, input = input)
  # An unnamed column takes the name of the input column that has its values.
  names <- unlist(Map(function(outcome, name) outcome$name %||% name, outcomes, names(sources)))
  if (!is.null(colnames(y))) names <- names(sources)
  is_numeric <- vapply(outcomes, function(x) is.double(x$values) || x$is_empty, NA)
  if (!all(is_numeric)) {
    abort_argument(
      "Several outcomes must all be numbers, but ", format_list(names[!is_numeric]),
      " in `y` holds classes. Fit one map for each, or combine classes with interaction()."
    )
  }
  if (anyDuplicated(names)) {
    abort_argument("`y` has the outcome ", format_list(names[duplicated(names)]), " twice.")
  }
  values <- do.call(cbind, lapply(outcomes, function(outcome) as.double(outcome$values)))
  list(
    values = structure(values, dimnames = list(NULL, unname(names))), name = unname(names),
    positions = unlist(lapply(outcomes, `[[`, "positions"), use.names = FALSE),
    is_empty = all(is.na(values))
  )
}
