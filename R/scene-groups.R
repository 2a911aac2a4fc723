# Applies the grouped aggregation of eval-aggregate.R to the variables of a plot.

# Aggregates the rows of a plot by group and unit, for training rows, `newdata` and partitions.
#
#   keys     A list of the variables to group by. Its names are those of their arguments.
#   columns  A list of the variables to aggregate, named likewise.
#   summary  A function of a group's numbers, or NULL for their mean.
#
# Returns, with one element or row per nonempty pair of group and unit: the `keys` (a list), the
# `unit` and the total `weights`. `is_weighted` says that those are not row counts. With `columns`,
# there are `measures` from compute_group_measures(), and for each column its display name in
# `titles` and a zero-length vector of its class in `prototypes`.
aggregate_plot_rows <- function(plot_context, keys, columns = list(), summary = NULL) {
  check_summary_function(summary)
  aggregate <- if (has_partitions(plot_context)) aggregate_partitions else aggregate_located_rows
  groups <- aggregate(plot_context, keys, columns, keep_values = !is.null(summary))
  if (length(groups$weights) == 0) {
    abort("There are no rows to show: none has a unit and a positive weight.")
  }
  list(
    keys = stats::setNames(as.list(groups$keys)[groups$key_names], names(keys)),
    unit = groups$keys[[length(groups$keys)]], weights = groups$weights,
    is_weighted = !is.integer(groups$weights), titles = groups$titles,
    prototypes = groups$prototypes,
    measures = if (length(columns) > 0) compute_group_measures(groups, summary, new_context())
  )
}

check_summary_function <- function(summary) {
  if (!is.null(summary) && !is.function(summary)) {
    abort("`summary` must be a function such as median, not ", format_class(summary), ".")
  }
}

check_partition_variables <- function(variables) {
  invalid <- Position(Negate(is_string), variables)
  if (!is.na(invalid)) {
    abort_argument(
      "`", names(variables)[invalid], "` must name a column when `newdata` is in parts, not ",
      format_invalid_value(variables[[invalid]]), "."
    )
  }
}

aggregate_partitions <- function(plot_context, keys, columns, keep_values) {
  check_partition_variables(c(keys, columns))
  key_names <- unlist(keys, use.names = FALSE)
  vars <- unlist(unname(columns))
  of <- c(intersect(key_names, "cluster"), "unit")
  groups <- aggregate_rows(
    plot_context$map, plot_context$partitions, setdiff(key_names, of), of, unname(vars), keep_values
  )
  titles <- if (length(vars) > 0) get_variable_title(plot_context$map, vars, groups$labels)
  prototypes <- Map(function(weights, is_ordered) {
    if (is_ordered) ordered(NULL, colnames(weights))
  }, groups$categories, groups$is_ordered)
  c(groups, list(key_names = key_names, titles = titles, prototypes = prototypes))
}

# The BMUs are known and the variables can be vectors, so this calls the mapper of aggregate_rows().
aggregate_located_rows <- function(plot_context, keys, columns, keep_values) {
  check_stored_rows(plot_context, paste0("`", names(c(keys, columns))[1], "`"))
  map <- plot_context$map
  bmus <- plot_context$rows$unit
  arguments <- c(keys, columns)
  variables <- Map(resolve_stored_variable, list(plot_context), arguments, names(arguments))
  vectors <- lapply(variables, `[[`, "values")
  names(vectors) <- paste0(".variable", seq_along(vectors))
  is_column <- seq_along(vectors) > length(keys)
  prototypes <- lapply(vectors[is_column], function(x) {
    if (is_continuous(x)) x[0] else as_category(x)[0]
  })
  vectors[is_column] <- lapply(vectors[is_column], function(x) {
    if (is_continuous(x)) replace(as.double(x), is.infinite(x), NA) else as_category(x)
  })
  weights <- get_plot_weights(plot_context)
  input <- as_input_columns(new_data_frame(vectors, length(bmus)), "newdata")
  job <- list(
    map = map, by = names(vectors)[!is_column], unit_keys = list(unit = seq_along(map$hits)),
    vars = names(vectors)[is_column], keep_values = keep_values, copies_values = FALSE
  )
  groups <- aggregate_partition(new_mapped_rows(input, bmus, weights, NULL), job, new_context())
  groups <- sort_groups(groups)
  if (keep_values) groups$values <- bind_value_chunks(groups)
  titles <- vapply(variables[is_column], `[[`, "", "name")
  c(groups, list(key_names = job$by, titles = titles, prototypes = unname(prototypes)))
}

# As resolve_row_variable(), but the codes of a trained column do not stand in for its rows' values.
resolve_stored_variable <- function(plot_context, x, arg) {
  variable <- resolve_row_variable(plot_context, x, arg)
  if (variable$per == "unit" && is_string(x) && !x %in% unit_columns) {
    abort(
      "The map does not keep the values of ", quote_text(x), ", which `", arg, "` names. Pass the ",
      "rows as `newdata`."
    )
  }
  variable
}
