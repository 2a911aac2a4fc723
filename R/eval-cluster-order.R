# The values of one training column by unit, which order clusters and orient maps.

# Returns the weighted `sums` of the column `name` in each unit's rows, and their total `weights`.
# `name` is the value of the argument `arg`.
get_column_totals <- function(map, name, arg) {
  if (!is_string(name)) {
    abort_argument("`", arg, "` must be one column name, not ", format_invalid_value(name), ".")
  }
  preprocessor <- map$recipe
  values <- map$rows$annotations[[name]]
  if (identical(name, preprocessor$outcome$name)) values <- values %||% map$rows$y
  totals <- if (name %in% preprocessor$columns) {
    get_trained_column_totals(map, match(name, preprocessor$columns))
  } else if (!is.null(values)) {
    sum_stored_values(map, check_ordinal_values(values, name, arg))
  } else if (identical(name, preprocessor$outcome$name) && is.null(preprocessor$outcome$levels)) {
    list(sums = map$labels$sums[1, ], weights = map$labels$sums[2, ])
  } else {
    choices <- c(preprocessor$columns, names(map$rows$annotations))
    hint <- suggest_name(name, choices)
    abort_argument(
      "`", arg, "` names ", quote_text(name), ", which is not a numeric column that the map keeps.",
      if (nzchar(hint)) hint else paste0(" Its columns are ", format_list(choices), ".")
    )
  }
  if (!any(totals$weights > 0)) {
    abort_argument("`", arg, "` names ", quote_text(name), ", which has no value. Choose another.")
  }
  totals$sums[totals$weights == 0] <- 0
  totals
}

check_ordinal_values <- function(values, name, arg) {
  is_ordinal <- if (is.factor(values)) {
    is.ordered(values)
  } else {
    is.null(dim(values)) && (is.numeric(unclass(values)) || is.logical(values))
  }
  if (!is_ordinal) {
    abort_argument(
      "`", arg, "` names ", quote_text(name), ", which is ", format_class(values),
      ". Choose a numeric, logical or ordered column."
    )
  }
  if (is.factor(values)) as.double(values) else as.double(as_bare_numbers(values))
}

# `values` has one number per stored row.
sum_stored_values <- function(map, values) {
  view <- as_matrix_view(cbind(replace(values, !is.finite(values), NA)), weights = map$rows$weights)
  sums <- compute_unit_sums(view, map$rows$unit, length(map$hits), new_context(1))
  list(sums = sums[1, ], weights = sums[2, ])
}

# `column` is an index into the preprocessor's columns.
get_trained_column_totals <- function(map, column) {
  if (map$recipe$status[column] == "constant" || !has_hits(map)) {
    codes <- get_codes(map)[, column]
    return(list(sums = codes, weights = 1 - is.na(codes)))
  }
  totals <- get_unscaled_sums(map)
  list(sums = totals$sums[, column], weights = totals$observed[, column])
}
