# Writes imputed values into the user's object, preserving its class, types and attributes.

# Returns `x` with its missing values replaced. `input` is as_input_columns(x). `imputations` has
# one list per variable:
#
#   position   the variable's position in `input`
#   row        the indices of the rows in which it is missing
#   value      the imputed value for each of those rows
#   type       the variable's storage type in training: "logical", "integer" or "double"
write_imputations <- function(x, input, imputations) {
  if (is.list(x)) {
    for (imputation in imputations) {
      column <- match(input$origin[imputation$position], fill_names(names(x), length(x)))
      cells <- input$offset[imputation$position] + imputation$row
      x[[column]] <- replace_missing_cells(x[[column]], cells, imputation$value, imputation$type)
    }
    return(x)
  }
  collect_field <- function(field) {
    check_interrupt(unlist(lapply(imputations, `[[`, field), use.names = FALSE))
  }
  row <- collect_field("row")
  column <- rep(collect_field("position"), lengths(lapply(imputations, `[[`, "row")))
  cells <- if (length(dim(x)) == 2) cbind(row, column) else input$offset[column] + row
  if (!isS4(x)) {
    type <- intersect(c("double", "integer", "logical"), collect_field("type"))[1]
    return(replace_missing_cells(x, cells, collect_field("value"), type))
  }
  x[cells] <- collect_field("value")
  x
}

# `cells` is a vector or a two-column matrix of indices into `x`. Cells that are not NA are skipped.
replace_missing_cells <- function(x, cells, values, type) {
  is_imputed <- check_interrupt(is.na(x[cells]) & !is.na(values))
  cells <- if (is.matrix(cells)) cells[is_imputed, , drop = FALSE] else cells[is_imputed]
  values <- values[is_imputed]
  if (is.character(values)) {
    if (is.factor(x)) levels(x) <- union(levels(x), values)
    x[cells] <- values
    return(x)
  }
  replace_numeric_cells(x, cells, values, type)
}

replace_numeric_cells <- function(x, cells, values, type) {
  if (inherits(x, "integer64")) {
    return(replace(x, cells, round(values)))
  }
  if (inherits(x, "Period")) {
    return(replace(x, cells, lubridate::seconds_to_period(values)))
  }
  if (is.logical(x) && all(is.na(x))) storage.mode(x) <- type
  if (!is.double(x) || inherits(x, "Date")) values <- as.vector(round(values), typeof(x))
  # The `[<-` methods of classes such as Date and units reject a plain number.
  structure(check_interrupt(replace(unclass(x), cells, values)), class = oldClass(x))
}
