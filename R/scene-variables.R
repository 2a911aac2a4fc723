# Resolves the arguments of a view that name a column or give a value per row or per unit.

# The columns of som_units() that can be given by name.
unit_columns <- c("cluster", "class", "hits", "umatrix")

# `x`, the value of the argument named `arg`, is a column name or a vector. `per` ("row", "unit" or
# NULL) restricts the length of a vector, and `name` is its legend title.
#
# Returns a variable: its `values`, whether they are `per` "row" or "unit", its `name`, and
# `is_ambiguous`, which is TRUE if the length matches both the rows and the units.
resolve_variable <- function(plot_context, x, arg, per = NULL, name = arg) {
  counts <- c(row = length(plot_context$rows$unit), unit = length(plot_context$hits))
  if (is_string(x) && (all(counts != 1) || x %in% list_plot_variables(plot_context))) {
    variable <- find_named_variable(plot_context, unname(x), arg)
    name <- get_variable_title(plot_context$map, x, get_column_label(variable$values))
    x <- align_levels(plot_context, variable$values, x)
    per <- variable$per
  } else if (!is.na(get_column_label(x))) {
    name <- get_column_label(x)
  }
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  if (!is.null(per)) counts <- counts[check_choice(per, names(counts), "per")]
  if (!isTRUE(counts["unit"] == length(x))) {
    check_stored_rows(plot_context, paste0("`", arg, "` by row"))
  }
  matches <- names(counts)[counts == length(x) & is.atomic(x) & NCOL(x) == 1]
  if (length(matches) == 0) {
    expected <- unlist(Map(format_count, counts, names(counts)))
    abort(
      "`", arg, "` must name a column or be a vector with one value for each of the ",
      format_list(expected, last = "or", quote = FALSE), ", not ", format_class(x), " and length ",
      length(x), "."
    )
  }
  list(values = x, per = matches[1], name = name, is_ambiguous = length(matches) > 1)
}

# Returns the display name of each of `columns`: its name in that vector, or else its variable label
# in the data that is shown (`labels`, with NA for none) or in the training data.
get_variable_title <- function(map, columns, labels = NA) {
  titles <- get_display_names(map, unname(columns))
  titles[!is.na(labels)] <- labels[!is.na(labels)]
  is_named <- !(names(columns) %||% character(length(columns))) %in% c("", NA)
  replace(titles, is_named, names(columns)[is_named])
}

# Gives the categories of the column `name` in `newdata` the levels that it had in training, so that
# they keep their colors.
align_levels <- function(plot_context, values, name) {
  map <- plot_context$map
  reference <- if (name %in% map$recipe$outcome$name) map$rows$y else map$rows$annotations[[name]]
  is_alignable <- has_newdata(plot_context) && is_text(values) && is_text(reference)
  if (is_alignable) merge_reference_levels(values, reference) else values
}

# Returns `values` as a factor that starts with the levels of `reference`. A factor with other
# levels, or with an order that `reference` lacks, keeps its own.
merge_reference_levels <- function(values, reference) {
  category <- as_category(values)
  levels <- levels(as_category(reference))
  if (!all(levels(category) %in% levels) && is.factor(values)) {
    return(values)
  }
  is_ordered <- is.ordered(reference) || is.ordered(values)
  if (is.ordered(values) && !is.ordered(reference)) levels <- NULL
  factor(levels(category), union(levels, levels(category)), ordered = is_ordered)[category]
}

# As resolve_variable(), but values per unit are expanded to one per row.
resolve_row_variable <- function(plot_context, x, arg) {
  variable <- resolve_variable(plot_context, x, arg)
  if (variable$per == "unit") variable$values <- variable$values[plot_context$rows$unit]
  variable
}

# As resolve_variable(), for the views that have a `per` argument.
resolve_unambiguous_variable <- function(plot_context, x, arg, per, name) {
  variable <- resolve_variable(plot_context, x, arg, per, name)
  if (variable$is_ambiguous) {
    abort(
      "`", arg, "` is ambiguous because the map has as many rows as units (",
      format_integer(length(plot_context$hits)), "). Set per = \"row\" or per = \"unit\"."
    )
  }
  variable
}

list_plot_variables <- function(plot_context) {
  preprocessor <- plot_context$map$recipe
  unique(c(
    names(plot_context$rows$annotations), preprocessor$variables$name, preprocessor$columns,
    if (!is.null(plot_context$rows$y)) preprocessor$outcome$name, unit_columns
  ))
}

# Returns the `values` and `per` of the annotation, outcome, training variable or unit column called
# `name`, in that order of precedence.
find_named_variable <- function(plot_context, name, arg) {
  preprocessor <- plot_context$map$recipe
  if (name %in% names(plot_context$rows$annotations)) {
    return(list(values = plot_context$rows$annotations[[name]], per = "row"))
  }
  y <- plot_context$rows$y
  if (name %in% preprocessor$outcome$name && !is.null(y)) {
    return(list(values = if (is.matrix(y)) y[, name] else y, per = "row"))
  }
  if (name %in% c(preprocessor$variables$name, preprocessor$columns)) {
    return(get_training_variable(plot_context, name))
  }
  values <- if (name %in% unit_columns) som_units(plot_context$map)[[name]]
  if (is.null(values)) {
    choices <- setdiff(list_plot_variables(plot_context), unit_columns)
    abort(
      "`", arg, "` names the column ", quote_text(name), ", which the map does not have.",
      if (name == "cluster") " Run som_cluster() first." else suggest_name(name, choices),
      " Use one of ", format_list(choices, 8, "or"), ", or give ",
      if (is.null(plot_context$rows)) "rows that have it as `newdata`." else "one value per row."
    )
  }
  list(values = values, per = "unit")
}

# Uses the values of the rows if they are available, and otherwise the codes.
get_training_variable <- function(plot_context, name) {
  preprocessor <- plot_context$map$recipe
  variable_index <- match(name, preprocessor$variables$name)
  levels <- if (!is.na(variable_index)) preprocessor$variables$levels[[variable_index]]
  is_selected <- if (is.null(levels)) {
    preprocessor$columns == name
  } else {
    get_variable_indices(preprocessor$variables) == variable_index
  }
  row_values <- get_original_row_values(plot_context, which(is_selected))
  values <- row_values %||% get_codes(plot_context$map)[, is_selected, drop = FALSE]
  rank_levels <- if (!is.na(variable_index)) preprocessor$variables$rank_levels[[variable_index]]
  values <- if (is.null(levels)) values[, 1] else factor(levels[max.col(values, "first")], levels)
  list(
    values = if (is.null(rank_levels)) values else round_to_levels(values, rank_levels),
    per = if (is.null(row_values)) "unit" else "row"
  )
}

# Returns a matrix of the unscaled values of all rows in `columns` (indices of training columns), or
# NULL if the map does not store them all.
get_original_row_values <- function(plot_context, columns) {
  if (has_newdata(plot_context)) {
    return(get_values(select_columns(plot_context$data$raw, columns)))
  }
  map <- plot_context$map
  if (stores_all_rows(map)) {
    get_original_sample_values(map, columns, match(seq_along(map$rows$unit), map$sample$rows))
  }
}

# As get_original_row_values(), for `rows` of the map's stored sample.
get_original_sample_values <- function(map, columns, rows = seq_len(nrow(map$sample$values))) {
  preprocessor <- map$recipe
  active_indices <- match(columns, which(preprocessor$status == "active"))
  # A row transform discards the total of each row.
  is_invertible <- !any(is_row_transformed(preprocessor$scaling$transforms))
  if (is.null(preprocessor$reduction) && !anyNA(active_indices) && is_invertible) {
    values <- t(undo_scaling(preprocessor$scaling, t(map$sample$values)))
    # Inverting the scaling leaves rounding error in the last digits.
    signif(values[rows, active_indices, drop = FALSE], 14)
  }
}

# Returns a legend title for a vector argument: its `expression` if that is short, or `default`.
deparse_title <- function(expression, default) {
  text <- sub("^[[:alnum:]._]+\\$", "", deparse(expression, nlines = 1))
  if (is.language(expression) && nchar(text) <= 40) text else default
}
