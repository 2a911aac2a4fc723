# Aggregates the rows of each unit into one value or into category counts.

# Returns one value per unit for `variable` (see resolve_variable()): the most frequent category of
# the unit's rows, or the `summary` of their numbers (by default the mean). Empty units get NA.
# `weights` has one value per row, or is NULL.
aggregate_by_unit <- function(plot_context, variable, summary = NULL,
                              weights = get_plot_weights(plot_context)) {
  values <- variable$values
  if (variable$per == "unit") {
    return(values)
  }
  unit_count <- length(plot_context$hits)
  bmus <- plot_context$rows$unit
  if (!is_continuous(values)) {
    counts <- count_categories(as_category(values), bmus, unit_count, weights)
    modes <- counts[!duplicated(counts$unit), ]
    return(modes$category[match(seq_len(unit_count), modes$unit)])
  }
  if (!is.null(weights) && any(weights > 0 & !is.na(bmus))) {
    groups <- aggregate_plot_rows(plot_context, list(), list(values = values), summary)
    summaries <- groups$measures$value[match(seq_len(unit_count), groups$unit), 1]
    return(restore_date_class(summaries, values))
  }
  bmus <- structure(bmus, levels = as.character(seq_len(unit_count)), class = "factor")
  groups <- split(as.double(values)[!is.na(values)], bmus[!is.na(values)])
  summaries <- vapply(groups, apply_summary, numeric(1), summary %||% mean, USE.NAMES = FALSE)
  restore_date_class(summaries, values)
}

apply_summary <- function(values, summary) {
  result <- if (length(values) > 0) summary(values) else NA_real_
  if (!is.numeric(result) || length(result) != 1) {
    abort(
      "`summary` must be a function that returns one number, such as median. It returned ",
      format_class(result), " and length ", length(result), "."
    )
  }
  result
}

# Returns the weight of each of the rows to show, or NULL if they have none.
get_plot_weights <- function(plot_context) {
  map <- plot_context$map
  if (!has_newdata(plot_context)) {
    return(map$rows$weights)
  }
  find_row_weights(map, plot_context$data$input, plot_context$rows$unit)
}

# Returns the total weight of each unit's rows, or NULL if the rows have no weights.
get_plot_unit_weights <- function(plot_context) {
  if (!has_newdata(plot_context)) {
    return(if (is_weighted(plot_context$map)) estimate_unit_weights(plot_context$map))
  }
  weights <- get_plot_weights(plot_context)
  if (!is.null(weights)) sum_weights(weights, plot_context$rows$unit, length(plot_context$hits))
}

# `category` (a factor), `bmus` and any `weights` have one value per row. Returns a data frame of
# the `unit` and `category` pairs that occur and their `count`, which is their total weight, sorted
# by unit and then by decreasing count.
count_categories <- function(category, bmus, unit_count, weights = NULL) {
  keys <- (as.integer(category) - 1) * as.double(unit_count) + bmus - 1
  runs <- rle(sort(keys))
  counts <- data.frame(
    unit = runs$values %% unit_count + 1,
    category = get_level_values(category)[runs$values %/% unit_count + 1],
    count = runs$lengths
  )
  if (!is.null(weights)) {
    counts$count <- sum_weights(weights, match(keys, runs$values), nrow(counts))
  }
  counts <- counts[counts$count > 0, ]
  counts[order(counts$unit, -counts$count), ]
}
