# Converts every input of som_compare() to rows in memory that can be split into folds.

max_comparison_rows <- 1e5

# Returns the `data`, its `row_count`, the `formula` or NULL, and the other `arguments` of
# som_fit(), in which `y` and `weights` are column names or validated vectors.
new_comparison_spec <- function(x, arguments) {
  check_comparison_arguments(arguments)
  formula <- if (inherits(x, "formula")) x
  if (!is.null(formula)) {
    x <- arguments$data %||% abort("`x` is a formula, which needs a data frame in `data`.")
    arguments$data <- NULL
  }
  converted <- convert_comparison_input(x, arguments, has_formula = !is.null(formula))
  x <- converted$data
  arguments <- converted$arguments
  input <- if (inherits(x, "dist")) list(row_count = attr(x, "Size")) else as_input_columns(x, "x")
  if (input$row_count < 5) {
    abort("`x` must have at least 5 rows for cross-validation, not ", input$row_count, ".")
  }
  for (arg in intersect(c("y", "weights"), names(arguments))) {
    arguments[arg] <- list(check_row_argument(input, arguments[[arg]], arg))
  }
  if (!inherits(x, "dist")) {
    # The whole table decides the roles, because a fold has other row numbers and other sums.
    totals_rows <- find_totals(input, arguments$skip_totals)$indices
    if (is.null(formula)) {
      input_spec <- new_input_spec(input, arguments)
      inform_input_decisions(input_spec)
      arguments$vars <- arguments$vars %||% input_spec$variables$name
    }
    if (length(totals_rows) > 0) x <- mask_table_rows(x, totals_rows)
  }
  embed_comparison_rows(
    list(data = x, row_count = input$row_count, formula = formula, arguments = arguments)
  )
}

# Returns `x` as a table or a dist object (`data`), and the `arguments` of som_fit() for that.
convert_comparison_input <- function(x, arguments, has_formula) {
  if (is_raster(x)) {
    return(convert_raster_comparison(x, arguments))
  }
  if (is_experiment(x)) {
    return(convert_experiment_comparison(x, arguments, has_formula))
  }
  if (is_partitioned(x)) {
    x <- sample_partitions(x, arguments[["threads"]])
    arguments[c("cluster", "checkpoint")] <- NULL
  }
  list(data = x, arguments = arguments)
}

convert_experiment_comparison <- function(x, arguments, has_formula) {
  if (has_formula) {
    data <- convert_experiment(x, choose_assay(x, arguments$assay, "data"), keep_sparse = FALSE)
  } else {
    fit_input <- as_fit_input(x, arguments, NULL, NULL)
    data <- fit_input$data
    arguments <- fit_input$arguments
    # The rows of a sparse matrix lose their annotations when they are selected.
    for (arg in intersect(c("y", "weights"), names(Filter(is_string, arguments)))) {
      arguments[[arg]] <- attr(data, "annotations")[[arguments[[arg]]]] %||% arguments[[arg]]
    }
    if (is_sparse(data)) arguments$id <- NULL
  }
  list(data = data, arguments = arguments[names(arguments) != "assay"])
}

# Returns about `max_comparison_rows` evenly spaced rows of the partitions `x`, or all of them.
sample_partitions <- function(x, threads) {
  row_count <- map_reduce_newdata(NULL, x, get_partition_size, `+`, threads = threads)
  collect_tables(NULL, x, new_partition_sampler(min(max_comparison_rows / row_count, 1)), threads)
}

get_partition_size <- function(partition, job, context) {
  as.double(partition$row_count)
}

new_partition_sampler <- function(fraction) {
  force(fraction)
  function(partition, job, context) {
    row_count <- partition$row_count
    take_rows(partition$data, sort(sample_evenly(row_count, ceiling(fraction * row_count))))
  }
}

# Replaces the data of `spec` by new_embedded_rows(), if its maps are trained on dissimilarities.
embed_comparison_rows <- function(spec) {
  if (inherits(spec$data, "dist")) {
    return(embed_comparison_dist(spec))
  }
  has_dissimilarity <- inherits(as_distance(spec$arguments[["distance"]]), "som_distance")
  # An initial codebook refers to the table's columns.
  has_named_init <- is.character(spec$arguments[["init"]] %||% "pca")
  if (has_dissimilarity && has_named_init) embed_comparison_table(spec) else spec
}

# The coordinates reproduce the given distances, so all folds can share them.
embed_comparison_dist <- function(spec) {
  arguments <- spec$arguments
  check_dist_settings(arguments, c(arguments, list(distance = "euclidean")))
  needs_euclidean <- !is.null(arguments$reduce) || identical(arguments$supervise, "metric")
  spec$data <- embed_dist(spec$data, needs_euclidean, new_context(arguments$threads))
  spec
}

# The same for a table with a dissimilarity. An untrained map supplies its preprocessor.
embed_comparison_table <- function(spec) {
  arguments <- spec$arguments
  fit_arguments <- arguments
  fit_arguments[c("grid", "init", "method")] <- list(som_grid(1), "pca", som_batch(0))
  map <- suppressMessages(
    do.call(som_fit, c(spec$formula, list(spec$data), fit_arguments)), classes = "somatlas_message"
  )
  view <- prepare_newdata(map$recipe, spec$data, new_context(arguments$threads))$view
  space <- get_relational_space(map$recipe)
  embedding <- c(list(size = spec$row_count, landmarks = seq_len(nrow(space$distances))), space)
  coordinates <- structure(get_values(view), dimnames = list(NULL, get_relational_names(space)))
  kept <- intersect(names(arguments), c("supervise", "init", "method", "threads", "progress"))
  list(
    data = new_embedded_rows(embedding, coordinates), row_count = spec$row_count,
    arguments = c(arguments[kept], list(y = map$rows[["y"]], weights = map$rows$weights))
  )
}

# Returns `value` if it is NULL or one column name, and otherwise its validated values for each row.
check_row_argument <- function(input, value, arg) {
  if (is.null(value) || is_string(value)) {
    return(value)
  }
  if (arg == "y" && is_multiple_outcomes(input, value)) {
    return(find_outcome(input, value)$values)
  }
  find_row_vector(input, value, arg)$values
}

check_comparison_arguments <- function(arguments) {
  if (length(arguments) > 0 && !has_distinct_names(arguments)) {
    abort("The arguments after `grids` need names, as in scale = \"none\" or data = iris.")
  }
  if ("grid" %in% names(arguments)) {
    abort("`grid` cannot be passed to som_compare(). List the grids to compare in `grids`.")
  }
}
