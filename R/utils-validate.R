# Assertions on the fields of a map, which is a plain list that users can modify.
#
# Each `validate_*()` function signals an error that names the field by the expression passed as
# `x`. They share these parameters:
#
#   size           the expected length, or the dimensions of an array; NA matches any extent
#   lower, upper   inclusive bounds on the values
#   allow_missing  whether NA and NaN are valid values
#
# Only a sample of a long field's values is checked. This is memory-safe, because the FFI layer
# checks every number that it uses as a size or an index.

max_double <- .Machine$double.xmax
min_double <- .Machine$double.xmin * .Machine$double.eps
max_validated_values <- 2000

# Evaluates `code`, and stores the string `field` in any somatlas_error that it signals.
with_error_field <- function(field, code) {
  tryCatch(code, somatlas_error = function(error) {
    error$field <- field
    stop(error)
  })
}

# `field` is a string or an expression. The FFI layer calls this function by name.
abort_damaged <- function(field) {
  if (!is.character(field)) field <- deparse1(field)
  with_error_field(field, abort(
    "The map is damaged at `", field, "`: this field has an invalid type, size or value. ",
    "Refit the map, or read it from its file again.",
    class = "map"
  ))
}

# The bounds apply only if `x` is stored as integer or double.
has_size_and_range <- function(x, size, lower = 0, upper = max_double, allow_missing = FALSE) {
  count <- length(x)
  extents <- attr(x, "dim") %||% count
  if (!is.atomic(x) || length(extents) != length(size) || any(extents != size, na.rm = TRUE)) {
    return(FALSE)
  }
  step <- 1 + count %/% max_validated_values
  values <- if (step == 1) unclass(x) else .subset(x, seq.int(1, count, step))
  (allow_missing || !anyNA(values)) &&
    !(is.numeric(values) && any(values < lower, values > upper, na.rm = TRUE))
}

validate_that <- function(x, condition) {
  if (!condition) abort_damaged(substitute(x))
}

validate_list <- function(x, size = NULL) {
  if (!is.list(x) || (!is.null(size) && length(x) != size)) abort_damaged(substitute(x))
}

validate_flags <- function(x, size) {
  if (!is.logical(x) || !has_size_and_range(x, size)) abort_damaged(substitute(x))
}

validate_text <- function(x, size, choices = NULL, allow_missing = FALSE) {
  valid <- is.character(x) && has_size_and_range(x, size, allow_missing = allow_missing)
  if (!valid || (!is.null(choices) && anyNA(match(x, choices)))) abort_damaged(substitute(x))
}

validate_doubles <- function(x, size, lower = -max_double, upper = max_double,
                             allow_missing = FALSE) {
  valid <- is.double(x) && has_size_and_range(x, size, lower, upper, allow_missing)
  if (!valid) abort_damaged(substitute(x))
}

validate_integers <- function(x, size, lower = 1, upper = max_double, allow_missing = FALSE) {
  valid <- is.integer(x) && !is.object(x) &&
    has_size_and_range(x, size, lower, upper, allow_missing)
  if (!valid) abort_damaged(substitute(x))
}

# Accepts integers and doubles.
validate_nonnegative <- function(x, size, upper = max_double) {
  if (!is.numeric(x) || !has_size_and_range(x, size, 0, upper)) abort_damaged(substitute(x))
}

# `x` must be a factor with exactly these `levels`, or a double vector if `levels` is NULL.
validate_outcome_values <- function(x, size, levels, allow_missing = FALSE) {
  valid <- if (is.null(levels)) {
    is.double(x) && has_size_and_range(x, size, -max_double, max_double, allow_missing)
  } else {
    is.factor(x) && identical(attr(x, "levels"), levels) &&
      has_size_and_range(x, size, 1, length(levels), allow_missing)
  }
  if (!valid) abort_damaged(substitute(x))
}
