# Validation of user-supplied arguments. `arg` is the name of the argument in error messages.

abort_argument <- function(...) {
  abort(..., class = "argument")
}

# Raises an error for any argument in the caller's dots whose name is not in `.allowed`.
check_dots <- function(..., .allowed = NULL) {
  if (...length() == 0) {
    return(invisible())
  }
  unknown <- setdiff(...names() %||% "", .allowed)
  if (length(unknown) > 0) {
    parameters <- setdiff(names(formals(sys.function(sys.parent()))), "...")
    abort_unknown_argument(unknown[1], c(parameters, .allowed))
  }
}

abort_unknown_argument <- function(name, parameters) {
  hint <- if (nzchar(name)) suggest_name(name, parameters) else ""
  if (!nzchar(hint)) {
    hint <- paste0(" The arguments are ", format_list(parameters, Inf, quote = FALSE), ".")
  }
  abort_argument(
    if (nzchar(name)) paste0("Unknown argument `", name, "`.") else "An argument has no name.",
    hint
  )
}

# Returns `value` if it is one of `choices`. As in match.arg(), a `value` identical to `choices`
# selects the first.
check_choice <- function(value, choices, arg) {
  if (identical(value, choices)) {
    return(choices[1])
  }
  if (is_string(value) && value %in% choices) {
    return(value)
  }
  abort_argument(
    "`", arg, "` must be ", format_list(choices, Inf, "or"),
    if (!is.null(value)) paste0(", not ", format_invalid_value(value)), ".",
    if (is_string(value)) suggest_name(value, choices)
  )
}

check_flag <- function(value, arg) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort_argument("`", arg, "` must be TRUE or FALSE, not ", format_invalid_value(value), ".")
  }
  isTRUE(value)
}

# Checks a vector of whole numbers in [minimum, maximum]. Returns it as integers, or as doubles if
# `maximum` exceeds the integer range.
check_whole <- function(value, arg, minimum, maximum = .Machine$integer.max) {
  if (!is.numeric(value) || length(value) == 0 || anyNA(value)) {
    abort_argument(
      "`", arg, "` must be a whole number of at least ", minimum, ", not ",
      format_invalid_value(value), "."
    )
  }
  nearest <- pmin(pmax(round(value), minimum), maximum)
  invalid <- which(value != nearest)[1]
  if (!is.na(invalid)) {
    abort_argument(
      "`", arg, "` must be a whole number from ", minimum, " to ", format_integer(maximum),
      ", not ", format(value[invalid], digits = 15), ". The nearest valid value is ",
      format_integer(nearest[invalid]), "."
    )
  }
  as.vector(value, if (maximum > .Machine$integer.max) "double" else "integer")
}

# Like check_whole(), for a single number.
check_count <- function(value, arg, minimum, maximum = .Machine$integer.max) {
  if (length(value) != 1) {
    abort_argument(
      "`", arg, "` must be one whole number, not ", format_count(length(value), "value"), "."
    )
  }
  check_whole(value, arg, minimum, maximum)
}

check_positive <- function(value, arg) {
  if (!is.numeric(value) || length(value) != 1 || !isTRUE(value > 0 && is.finite(value))) {
    abort_argument(
      "`", arg, "` must be one positive number, not ", format_invalid_value(value), "."
    )
  }
  value
}

# `verb` completes the advice "Give the rows to ...".
check_newdata <- function(newdata, verb, arg = "newdata") {
  if (missing(newdata) || is.null(newdata)) {
    abort_argument("`", arg, "` is missing. Give the rows to ", verb, ".")
  }
}
