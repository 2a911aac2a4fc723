# Derived columns: the expressions in a formula, evaluated on training data and on new data.

as_formula_data <- function(data) {
  if (!(is.data.frame(data) || (is.matrix(data) && !is.null(colnames(data))))) {
    abort("A formula needs a data frame in `data`, as in som_fit(Species ~ ., iris).")
  }
  if (is.matrix(data)) as.data.frame(data) else data
}

# Returns a list with the value of each of `calls` in the named list `columns`. A map stores no
# environment, so a call can use only those and the global search path.
evaluate_columns <- function(calls, columns) {
  columns <- .subset(columns, nzchar(names(columns)) & !duplicated(names(columns)))
  scope <- list2env(columns, parent = globalenv())
  # factor() and cut() write numbers into levels, which must be the same in every session.
  previous_options <- options(OutDec = ".")
  on.exit(options(previous_options))
  current <- NULL
  tryCatch(
    lapply(calls, function(call) eval(current <<- call, list(), scope)),
    error = function(error) {
      abort("`", deparse1(current), "` could not be computed: ", conditionMessage(error))
    }
  )
}

# Returns the data frame `data` with the named list `values` as further or replaced columns.
add_derived_columns <- function(data, values) {
  if (length(values) == 0) {
    return(data)
  }
  is_invalid <- vapply(values, NROW, 0) != nrow(data)
  if (any(is_invalid)) {
    abort("`", names(values)[is_invalid][1], "` must give one value for each row.")
  }
  columns <- unclass(data)
  columns[names(values)] <- values
  `class<-`(columns, oldClass(data))
}

# Adds the columns in `derived`, a named list of calls, to `data`. Those named in its attribute
# "optional" are skipped if their inputs are absent.
derive_columns <- function(derived, data, arg) {
  if (length(derived) == 0) {
    return(data)
  }
  data <- as_rows(data, character(2))
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.data.frame(data)) {
    abort("`", arg, "` must be a data frame, since the map's formula computes columns.")
  }
  for (name in intersect(attr(derived, "optional"), names(derived))) {
    if (!all(all.vars(derived[[name]]) %in% names(data))) derived[[name]] <- NULL
  }
  inputs <- unlist(lapply(derived, all.vars), use.names = FALSE)
  find_columns(as_input_columns(data, arg), unique(inputs), "the formula names")
  add_derived_columns(data, evaluate_columns(derived, data))
}
