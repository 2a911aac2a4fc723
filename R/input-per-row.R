# The outcome and the row weights: one value per row, passed as a vector or as a column name.

max_weight <- 1e15

# Resolves the argument `arg`. Returns its `values`, the `name` of their column, and the `positions`
# of the input columns that contain them, which must be excluded from training.
resolve_row_argument <- function(input, value, arg) {
  if (is_string(value) && (input$row_count > 1 || value %in% input$name)) {
    position <- find_columns(input, value, paste0("`", arg, "` names"))
    if (length(position) > 1) {
      abort("`", arg, "` must name a single column, but ", quote_text(value), " is a matrix.")
    }
    return(list(values = get_input_column(input, position), name = value, positions = position))
  }
  find_row_vector(input, value, arg)
}

# Like resolve_row_argument(), for a vector. Input columns with identical values count as its
# source.
find_row_vector <- function(input, value, arg) {
  if (is.data.frame(value) && length(value) == 1) value <- value[[1]]
  if (!is.atomic(value) || length(value) != input$row_count) {
    abort(
      "`", arg, "` must name a column or have one value for each of the ",
      format_count(input$row_count, "row"), ", but has ", format_integer(length(value)), "."
    )
  }
  positions <- if (!is.null(input$data)) which(vapply(input$vectors, has_same_values, NA, value))
  name <- if (length(positions) > 0) input$name[positions[1]]
  list(values = value, name = name, positions = positions)
}

has_same_values <- function(a, b) {
  if (!is.atomic(a) || length(a) != length(b)) {
    return(FALSE)
  }
  if (is_number(a)) a <- peek_numbers(a)
  if (is_number(b)) b <- as_bare_numbers(b)
  convert <- if (is_number(a) && is_number(b)) as.double else as.character
  first <- seq_len(min(length(a), 20))
  identical(convert(a[first]), convert(b[first])) && identical(convert(a), convert(b))
}

# Like resolve_row_argument(), with `values` as a factor or a double vector. `blank` is TRUE if all
# are missing.
find_outcome <- function(input, y) {
  if (is.null(y)) {
    return(NULL)
  }
  if (is_multiple_outcomes(input, y)) {
    return(find_multiple_outcomes(input, y))
  }
  resolved <- resolve_row_argument(input, y, "y")
  values <- resolved$values
  if (is.character(values) || is.logical(values)) {
    values <- factor(as.vector(values), get_levels(values))
    if (nlevels(values) > 50) check_not_numeric_text(values, input, resolved$name %||% "y")
  } else if (is.factor(values)) {
    values <- factor(unname(values), intersect(levels(values), get_levels(levels(values))))
  } else if (is.numeric(values)) {
    values <- as.double(as_bare_numbers(values))
    advice <- "Replace it, with NA if it is unknown."
    check_per_row_values(input, values, "y", abs(values) > max_value, advice)
  } else {
    abort("`y` must be a factor, text or numbers, not ", format_class(values), ".")
  }
  resolved$values <- values
  resolved$is_empty <- is_empty_column(values)
  resolved
}

find_weights <- function(input, weights) {
  if (is.null(weights)) {
    return(NULL)
  }
  resolved <- resolve_row_argument(input, weights, "weights")
  if (!is_number(resolved$values)) {
    abort("`weights` must be numbers, not ", format_class(resolved$values), ".")
  }
  values <- as.double(as_bare_numbers(resolved$values))
  check_per_row_values(input, values, "weights", values < 0, "The nearest valid weight is 0.")
  too_large <- values > max_weight
  check_per_row_values(input, values, "weights", too_large, "Divide all weights by a constant.")
  resolved$values <- values
  resolved
}

# Raises an error that names the first row for which `is_invalid` is TRUE.
check_per_row_values <- function(input, values, arg, is_invalid, advice) {
  row <- which(is_invalid)[1]
  if (!is.na(row)) {
    abort("`", arg, "` has ", format(values[row]), " in ", format_row(input, row), ". ", advice)
  }
}

# Sets the row weights of `view` and deselects the rows of weight 0. A missing weight is allowed
# only for a row in which every value is missing.
apply_row_weights <- function(view, weights, input, context) {
  if (is.null(weights)) {
    return(view)
  }
  if (anyNA(weights)) {
    unweighted <- which(is.na(weights))
    rows <- select_rows(view, unweighted)
    empty_rows <- unweighted[find_empty_rows(rows, compute_statistics(rows, context)$count)]
    weights[empty_rows] <- 0
    advice <- "Use 0 to exclude a row from training."
    check_per_row_values(input, weights, "weights", is.na(weights), advice)
  }
  view$weights <- weights
  if (min(weights) == 0) select_rows(view, which(weights > 0)) else view
}

check_max_weight <- function(weights) {
  largest <- if (is.null(weights)) 1 else max(weights)
  if (largest == 0) {
    abort("`weights` are all 0. At least one weight must be positive.")
  }
  if (largest < 1e-100) {
    abort("`weights` are all below 1e-100. Multiply them by a constant.")
  }
}
