# Variables: the input columns that a map is trained on. A numeric variable becomes one map column.
# A categorical variable becomes one indicator column per level (one-hot encoding).

max_levels <- 1000

# Returns the `name`, `position`, `levels` (NULL if numeric) and measurement unit (`measure`) of the
# variables at `positions` in `input`. These fields are present only if some variable has a value:
#
#   label         the variable label, or NA
#   rank_levels   the levels of an ordered factor, or NULL; see input-ranks.R
#   totals        the variable's value in each totals row; see input-totals.R
fit_variables <- function(input, positions, totals = NULL) {
  columns <- if (!is.null(input$data)) input$vectors[positions]
  names <- input$name[positions]
  variable_totals <- get_variable_totals(totals, names)
  levels <- vector("list", length(positions))
  for (i in which(vapply(columns, function(x) is_text(x) && !is.ordered(x), NA))) {
    levels[i] <- list(fit_levels(columns[[i]], input, names[i]))
    if (!is.null(variable_totals)) levels[i] <- list(setdiff(levels[[i]], totals$words))
  }
  variables <- list(
    name = names,
    position = positions,
    levels = levels,
    measure = get_measurement_units(input, positions)
  )
  labels <- vapply(columns, get_column_label, "")
  if (!all(is.na(labels))) variables$label <- labels
  rank_levels <- lapply(columns, get_rank_levels)
  if (any(lengths(rank_levels) > 0)) variables$rank_levels <- rank_levels
  variables$totals <- variable_totals
  variables
}

fit_levels <- function(x, input, name) {
  check_not_numeric_text(x, input, name)
  check_levels(input$levels[[name]] %||% get_levels(x), name)
}

check_levels <- function(levels, name) {
  if (length(levels) > max_levels) {
    abort(
      "Column ", quote_text(name), " has at least ", format_count(length(levels), "level"),
      ", past the limit of ", format_integer(max_levels), " for a category. If it identifies the ",
      "rows, use id = ", quote_text(name), ".",
      class = "limit"
    )
  }
  levels
}

# Returns the index of each value in `levels`. Unknown values become NA, with a warning.
match_levels <- function(x, levels, name) {
  if (!is.atomic(x) || !is.null(dim(x))) {
    abort("Column ", quote_text(name), " must hold categories, but is ", format_class(x), ".")
  }
  indices <- if (is.factor(x)) match_text(levels(x), levels)[x] else match_text(as_text(x), levels)
  unseen <- if (anyNA(indices)) get_levels(x[is.na(indices)])
  if (length(unseen) > 0) {
    warn(
      "Column ", quote_text(name), " has ", format_count(length(unseen), "level"),
      " that the map has not seen, treated as missing: ", format_list(unseen), "."
    )
  }
  indices
}

# Like match(), but ignores the decimal mark of numbers, which depends on options(OutDec).
match_text <- function(text, levels) {
  indices <- match(text, levels)
  unmatched <- which(is.na(indices) & !is.na(text))
  normalize <- function(x) sub("^(-?\\d+),(\\d+)$", "\\1.\\2", x, useBytes = TRUE)
  replace(indices, unmatched, match(normalize(text[unmatched]), normalize(levels)))
}

# Returns the levels of the categorical or ordered variable at `index`, or NULL if it is numeric.
get_variable_levels <- function(variables, index) {
  variables$levels[[index]] %||% variables$rank_levels[[index]]
}

find_unseen_levels <- function(x, variables, index) {
  levels <- get_variable_levels(variables, index)
  is_rank <- is.null(variables$levels[[index]]) && holds_ranks(x, levels)
  values <- if (!is_rank) get_levels(x) else character()
  values[is.na(match_text(values, levels))]
}

get_measurement_units <- function(input, positions) {
  if (is.null(input$data)) {
    return(character(length(positions)))
  }
  vapply(input$vectors[positions], get_measurement_unit, "")
}

# Returns the index of the variable that each map column belongs to.
get_variable_indices <- function(variables) {
  rep(seq_along(variables$name), pmax(lengths(variables$levels), 1))
}

get_column_names <- function(variables) {
  variable_index <- get_variable_indices(variables)
  names <- variables$name[variable_index]
  is_indicator <- lengths(variables$levels)[variable_index] > 0
  if (!any(is_indicator)) {
    return(names)
  }
  names[is_indicator] <- paste0(names[is_indicator], ".", unlist(variables$levels))
  # If an indicator column's name collides with a numeric variable's, the variable keeps it.
  names[order(is_indicator)] <- make.unique(names[order(is_indicator)])
  names
}

# Converts `vectors`, one per variable, to level indices, ranks or plain numbers.
convert_variable_vectors <- function(vectors, variables, input) {
  level_counts <- lengths(variables$levels)
  is_rank <- lengths(variables$rank_levels %||% vector("list", length(vectors))) > 0
  is_bare_number <- vapply(vectors, function(x) !is.object(x) && is_number(x), NA)
  for (i in which(level_counts > 0 | is_rank | !is_bare_number)) {
    vectors[[i]] <- if (level_counts[i] > 0) {
      match_levels(vectors[[i]], variables$levels[[i]], variables$name[i])
    } else if (is_rank[i]) {
      as_ranks(vectors[[i]], variables$rank_levels[[i]], variables$name[i])
    } else {
      as_numbers(vectors[[i]], input, variables$name[i])
    }
  }
  vectors
}

# Returns an unscaled matrix view of `variables`, which are at `positions` in `input`.
get_variable_view <- function(variables, input, positions) {
  if (!is.null(input$annotations) && !all(is_sparse_column(input, positions))) {
    columns <- lapply(positions, get_input_column, input = input)
    dense <- as_input_columns(list2DF(stats::setNames(columns, input$name[positions])), input$arg)
    return(get_variable_view(variables, dense, seq_along(positions)))
  }
  level_counts <- lengths(variables$levels)
  if (is.null(input$data) && any(level_counts > 0)) {
    abort(
      "`", input$arg, "` must be a data frame, since ",
      format_list(variables$name[level_counts > 0]), " holds categories."
    )
  }
  if (!is.null(input$sparse)) {
    return(select_columns(new_sparse_view(input$sparse), positions))
  }
  totals_rows <- match_totals_rows(variables, input, positions)
  if (length(totals_rows) > 0) input <- mask_input_rows(input, positions, totals_rows)
  vectors <- input$vectors[positions]
  if (!is.null(input$data)) vectors <- convert_variable_vectors(vectors, variables, input)
  variable_index <- get_variable_indices(variables)
  level <- sequence(pmax(level_counts, 1)) * (level_counts[variable_index] > 0)
  offset <- input$offset[positions][variable_index]
  new_dense_view(vectors[variable_index], offset, input$row_count, level)
}
