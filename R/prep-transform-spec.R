# The arguments `scale` and `transform` of som_fit(), and their expansion to one value per variable.

#' Specify a transform
#'
#' A transform changes the values of numeric columns before they are scaled. It is stored in the map
#' and applied to new rows. Codes, legends and profiles remain in original units.
#'
#' | `method` | a value x becomes | x must be |
#' |---|---|---|
#' | `"none"` | `x`; this also turns off the automatic compression of heavy tails | |
#' | `"log"` | `log(x)` | positive |
#' | `"sqrt"` | `sqrt(x)` | at least 0 |
#' | `"asinh"` | `asinh(x / cofactor)`: linear near 0, and logarithmic far from it | |
#' | `"hellinger"` | `sqrt(x / total)` | at least 0 |
#' | `"chisq"` | `x / total / sqrt(mass)` | at least 0 |
#'
#' A code is a mean of transformed values, converted back. Under `"log"` it is a geometric mean.
#'
#' @section Rows of counts:
#' `"hellinger"` and `"chisq"` compare the composition of rows, whatever their size. Euclidean
#' distances become Hellinger and chi-squared distances, so `scale` defaults to `"none"`. `total` is
#' the row's sum over the columns that have such a transform, and `mass` is the column's share of
#' the sum of all training rows. If a row has missing values, its sum is divided by the mass of its
#' observed columns. A row of zeros counts as missing. Codes are the counts of a row whose total is
#' the mean total of the training rows.
#'
#' @param method String: one of the transforms in the table.
#' @param ... Must be empty.
#' @param cofactor Positive number or `NULL`: for `"asinh"`, the divisor. The default is 5.
#' @return An object of class `som_transform`, for the argument `transform` of [som_fit()]. Combine
#'   several with `c()` or `list()`, named by column.
#' @examples
#' som_fit(state.x77, transform = c(Population = "log", Area = "log"))
#' som_fit(rock, transform = c(perm = som_transform("asinh", cofactor = 150), area = "sqrt"))
#' som_fit(table(mtcars$carb, mtcars$cyl), c(3, 2))
#' @export
som_transform <- function(method, ..., cofactor = NULL) {
  check_dots(...)
  method <- check_choice(if (!missing(method)) method, transform_methods, "method")
  if (!is.null(cofactor) && method != "asinh") {
    abort_argument(
      "`cofactor` applies only to method = \"asinh\", not ", quote_text(method), ". Omit it."
    )
  }
  divisor <- if (method == "asinh") check_positive(cofactor %||% 5, "cofactor") else 1
  # The outer list lets c() combine these objects with each other and with strings.
  structure(list(list(method = method, divisor = as.double(divisor))), class = "som_transform")
}

#' @export
print.som_transform <- function(x, ...) {
  cat("<som_transform> ", format_transform(x[[1]]$method, x[[1]]$divisor), "\n", sep = "")
  invisible(x)
}

row_transform_methods <- c("hellinger", "chisq")
transform_methods <- c("none", "log", "sqrt", "asinh", row_transform_methods)

# Describes each stored transform; see new_transforms().
format_transform <- function(method, divisor) {
  descriptions <- c(
    none = "none", log = "logarithm", sqrt = "square root", asinh = "asinh with cofactor",
    hellinger = "Hellinger", chisq = "chi-squared", compress = "heavy tails compressed by asinh"
  )[method]
  is_asinh <- method == "asinh"
  descriptions[is_asinh] <- paste(descriptions[is_asinh], format_number(divisor[is_asinh]))
  unname(descriptions)
}

# Returns `transform` as a list of elements that have a `method` and a `divisor`, with its names.
check_transform <- function(transform) {
  if (is.null(transform)) {
    return(NULL)
  }
  if (length(transform) == 0 || !(is.character(transform) || is.list(transform))) {
    check_choice(transform, transform_methods, "transform")
  }
  lapply(unclass(transform), function(element) {
    if (inherits(element, "som_transform")) element <- element[[1]]
    if (!is.list(element) || !identical(names(element), c("method", "divisor"))) {
      element <- som_transform(check_choice(element, transform_methods, "transform"))[[1]]
    }
    element
  })
}

# Returns `scale` as a character vector with its names.
check_scale <- function(scale) {
  if (is.null(scale)) {
    return(NULL)
  }
  if (length(scale) == 0 || !(is.character(scale) || is.list(scale))) {
    check_choice(scale, scale_methods, "scale")
  }
  unlist(lapply(scale, check_choice, scale_methods, "scale"))
}

# Returns, for each variable of `input_spec`, the index of the element of `values` that applies to
# it, or NA. `values` is the argument `arg`: one value, one per variable, or values named by column
# or layer, of which one may be unnamed and applies to the other variables.
match_variable_settings <- function(values, arg, input_spec) {
  variables <- input_spec$variables$name
  keys <- names(values) %||% character(length(values))
  if (length(values) > 1 && sum(!nzchar(keys)) == length(variables) && !any(nzchar(keys))) {
    return(seq_along(variables))
  }
  if (sum(!nzchar(keys)) > 1) {
    abort_argument(
      "`", arg, "` has ", sum(!nzchar(keys)), " unnamed values for ",
      format_count(length(variables), "trained column"), ". Name each value by its column."
    )
  }
  if (anyDuplicated(keys)) {
    abort_argument("`", arg, "` names ", format_list(keys[duplicated(keys)]), " twice.")
  }
  origins <- input_spec$input$origin[input_spec$roles$trained]
  layers <- as.character(input_spec$roles$layer)
  check_variable_names(keys[nzchar(keys)], c(variables, origins, layers), arg)
  indices <- rep(NA_integer_, length(variables))
  for (names in list(variables, origins, layers, character(length(variables)))) {
    indices[is.na(indices)] <- match(names, keys)[is.na(indices)]
  }
  indices
}

check_variable_names <- function(names, known, arg) {
  unknown <- setdiff(names, known)
  if (length(unknown) > 0) {
    abort(
      "`", arg, "` names ", format_list(unknown), ", which is not a trained column or a layer.",
      suggest_name(unknown[1], known[nzchar(known)])
    )
  }
}

# Returns the transform `method` and `divisor` of each variable. `transform` is from
# check_transform(). The method is NA where `transform` leaves the choice open.
expand_transform <- function(transform, input_spec) {
  variables <- input_spec$variables
  indices <- match_variable_settings(transform, "transform", input_spec)
  method <- vapply(transform, `[[`, "", "method", USE.NAMES = FALSE)[indices]
  is_categorical <- vapply(seq_along(variables$name), function(i) {
    !is.null(get_variable_levels(variables, i))
  }, NA)
  invalid <- intersect(variables$name[is_categorical & method != "none"], names(transform))
  if (length(invalid) > 0) {
    abort_argument("`transform` names ", format_list(invalid), ", which is not numeric. Omit it.")
  }
  method[is_categorical] <- "none"
  if (sum(method %in% row_transform_methods) == 1) {
    abort_argument(
      "`transform = ", quote_text(intersect(method, row_transform_methods)), "` compares whole ",
      "rows of counts, so it needs at least 2 numeric columns, not 1."
    )
  }
  divisor <- vapply(transform, `[[`, 0, "divisor", USE.NAMES = FALSE)[indices]
  list(method = method, divisor = replace(divisor, is.na(divisor), 1))
}

#' @export
as_fit_input.table <- function(x, arguments, settings, context) { # nolint: object_name_linter.
  is_default <- is.null(settings$scale) && identical(settings$distance, "euclidean")
  has_counts <- is.matrix(x) && is.numeric(x) && ncol(x) > 1 && !any(x < 0, na.rm = TRUE)
  if (is_default && has_counts && is.null(settings$transform)) {
    settings$transform <- check_transform("chisq")
  }
  new_fit_input(x, arguments, settings)
}
