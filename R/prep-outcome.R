# The outcome in supervised training. It is appended to the rows as extra columns, which are removed
# from the codebook after training, so rows are always mapped without it.

check_supervise <- function(supervise, y) {
  is_metric <- identical(supervise, "metric")
  if (!is_metric && (!is.numeric(supervise) || !isTRUE(supervise >= 0 & supervise < 1))) {
    abort_argument(
      "`supervise` must be \"metric\", or one number of at least 0 and below 1, not ",
      format_invalid_value(supervise), "."
    )
  }
  if ((is_metric || supervise > 0) && is.null(y)) {
    abort("`supervise` needs an outcome. Supply `y`, or a formula with a left-hand side.")
  }
  supervise
}

# Expresses supervise = "metric" in the `settings` of new_fit_settings(): the learned metric is a
# reduction, and the outcome is not appended to the rows.
resolve_supervision <- function(settings) {
  if (!identical(settings$supervise, "metric")) {
    return(settings)
  }
  if (!is.null(settings$reduce) || !identical(unique(unname(settings$distance)), "euclidean")) {
    abort_argument(
      "supervise = \"metric\" learns its own reduction and Euclidean distance. Omit `",
      if (is.null(settings$reduce)) "distance" else "reduce", "`, or set `supervise` to a number."
    )
  }
  settings[c("supervise", "reduce")] <- list(0, list(method = "metric"))
  settings
}

has_learned_metric <- function(preprocessor) {
  identical(preprocessor$reduction$method, "metric")
}

# An outcome has one column per class, or one per numeric outcome.
count_outcome_columns <- function(outcome) {
  max(length(outcome$levels), length(outcome$name), 1)
}

# The length or dimensions of `count` values of `outcome`. Several outcomes form a matrix.
get_outcome_size <- function(outcome, count) {
  c(count, if (length(outcome$name) > 1) length(outcome$name))
}

# For each row of `y`, whether any outcome is observed.
has_outcome_value <- function(y) {
  if (is.matrix(y)) rowSums(!is.na(y)) > 0 else !is.na(y)
}

# Converts `estimates`, a matrix of outcome columns by rows, to the type of the outcome.
as_outcome_values <- function(estimates, outcome) {
  if (!is.null(outcome$levels)) {
    return(structure(max.col(t(estimates), "first"), levels = outcome$levels, class = "factor"))
  }
  if (nrow(estimates) == 1) {
    return(estimates[1, ])
  }
  structure(t(estimates), dimnames = list(NULL, outcome$name))
}

# Returns outcome `values` as a list of table columns: `name`, or for several outcomes `name` with
# each one's name as a suffix. NULL gives an empty list.
as_outcome_columns <- function(values, name) {
  if (is.matrix(values)) {
    return(split_matrix_columns(unname(values), paste0(name, "_", colnames(values))))
  }
  if (is.null(values)) list() else stats::setNames(list(values), name)
}

# A factor becomes one indicator column per level, and each numeric outcome one column.
as_outcome_view <- function(y) {
  if (is.matrix(y)) {
    return(as_matrix_view(y))
  }
  column_count <- max(nlevels(y), 1)
  level <- seq_len(column_count) * is.factor(y)
  values <- if (is.factor(y)) as.integer(y) else y
  new_dense_view(rep(list(values), column_count), numeric(column_count), length(y), level)
}

# Returns the `outcome` field of a preprocessor. `y` is from find_outcome(). If `supervise` is
# positive, the saved field also has the `multiplier` of fit_outcome_multiplier().
new_outcome_spec <- function(y, supervise) {
  if (is.null(y)) {
    return(NULL)
  }
  if (y$is_empty) {
    abort("`y` is missing in every row.")
  }
  if (nlevels(y$values) > max_class_count) {
    abort(
      "`y` has ", format_count(nlevels(y$values), "level"), ", past the limit of ",
      format_integer(max_class_count), ". If it identifies the rows, pass it as `id`. If it is a ",
      "quantity, convert it to numbers.",
      class = "limit"
    )
  }
  if (supervise > 0 && nlevels(y$values) > max_levels) {
    abort("`y` has more than ", format_count(max_levels, "level"), ", too many for `supervise`.")
  }
  list(name = y$name, levels = levels(y$values), supervise = supervise)
}

is_supervised <- function(outcome) {
  isTRUE(outcome$supervise > 0)
}

# The statistics of the outcome's columns, with the row selection and weights of `view`.
compute_outcome_statistics <- function(y, view, context) {
  compute_statistics(copy_row_selection(as_outcome_view(y), view), context)
}

# Returns the factor on the outcome's columns that makes them the fraction `supervise` of the mean
# squared distance. `statistics` are the scaled statistics of `view`. Several outcomes get one
# factor each, and equal fractions.
fit_outcome_multiplier <- function(supervise, view, statistics, y, outcome_statistics, context) {
  deviation <- if (is.matrix(y)) {
    get_deviations_or_one(outcome_statistics) * sqrt(ncol(y))
  } else {
    compute_rms_distance(as_outcome_view(y), outcome_statistics, context)
  }
  sqrt(supervise / (1 - supervise)) * compute_rms_distance(view, statistics, context) / deviation
}

scale_outcome <- function(outcome, y) {
  view <- as_outcome_view(y)
  view$multiplier[] <- outcome$multiplier
  view
}

# If training is supervised, appends the scaled columns of `y` to `view` and extends its metric.
append_outcome <- function(outcome, view, y) {
  if (!is_supervised(outcome)) {
    return(view)
  }
  outcome_view <- scale_outcome(outcome, y)
  added_count <- count_columns(outcome_view)
  metric <- view$metric
  fractions <- c(metric$shares %||% rep(1, count_columns(view)), rep(1 / added_count, added_count))
  view <- set_complete(bind_views(view, outcome_view), view$complete && !anyNA(y))
  if (is_euclidean(metric)) {
    return(set_metric(view, new_metric("euclidean", count_columns(view), 1, fractions)))
  }
  # The weight of a single layer is ignored by the search, so it must not take effect now.
  weights <- if (length(metric$weights) > 1) metric$weights else 1
  distances <- c(get_distance_names(metric), "euclidean")
  set_metric(view, new_metric(distances, c(metric$widths, added_count), c(weights, 1), fractions))
}

# Returns the outcome of the rows in `input`, with the type and levels that the map was fitted
# with. It is all NA if `y` is NULL and `input` lacks the outcome's column.
read_outcome <- function(outcome, input, y) {
  if (is.null(outcome)) {
    if (!is.null(y)) abort("`y` was given, but the map was fitted without an outcome.")
    return(NULL)
  }
  if (length(outcome$name) > 1) {
    return(read_outcome_matrix(outcome$name, input, y))
  }
  if (is.null(y) && isTRUE(outcome$name %in% input$name)) y <- outcome$name
  values <- find_outcome(input, y)$values %||% rep(NA_real_, input$row_count)
  if (is.matrix(values)) {
    abort("`y` has ", ncol(values), " columns, but the map was fitted with one outcome.")
  }
  if (!is.null(outcome$levels)) {
    level_indices <- match_levels(values, outcome$levels, outcome$name %||% "y")
    return(structure(level_indices, levels = outcome$levels, class = "factor"))
  }
  if (is.factor(values) && !all(is.na(values))) {
    abort("`y` must be numbers, as it was when the map was fitted.")
  }
  as.double(values)
}

# As read_outcome(), for the several outcomes in `names`.
read_outcome_matrix <- function(names, input, y) {
  if (is.null(y)) {
    y <- vapply(names, FUN.VALUE = numeric(input$row_count), function(name) {
      read_outcome(list(name = name), input, NULL)
    })
    return(matrix(y, ncol = length(names), dimnames = list(NULL, names)))
  }
  values <- find_outcome(input, y)$values
  if (NCOL(values) != length(names)) {
    abort("`y` must have one column for each of the outcomes ", format_list(names), ".")
  }
  if (setequal(colnames(values), names)) values <- values[, names, drop = FALSE]
  structure(values, dimnames = list(NULL, names))
}
