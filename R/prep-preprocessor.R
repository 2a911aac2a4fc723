# The preprocessor: the fitted steps that convert input columns to the space that a map searches.

# Creates the list that a map saves as `recipe`. The field names belong to the saved format.
#
#   variables    the trained input columns; see input-variables.R
#   columns      the column names of the codebook in original units
#   status       for each column: "active" (searched), "constant", or "muted" (importance 0)
#   constant     the value of each constant column
#   scale        the names of the scaling methods in use
#   scaling      the scaling of the active columns, including importance; see prep-scaling.R
#   space        the metric, which applies after scaling and reduction; see core-metric.R
#   layers       the name, distance, importance and optionally the variable count (`size`) of each
#                layer, or NULL for a single layer
#   layout       the input's column count (`width`), and whether it had column names (`named`)
#   id, weights  the names of the columns with those roles, or NULL
#   left_out     for each excluded column, by name, the reason for excluding it
#
# The saved format omits these optional steps when they are not used:
#
#   column_scales  for display, the scaling method of each active column by name, if they differ
#   empty_columns  by name, the index in som_codes() of each column without any value
#   keep_rows    FALSE if the map must store no rows, also after further training
#   embedding    the encoder of a `dist` object; see prep-embedding.R
#   reduction    the dimensionality reduction after scaling; see prep-reduce.R
#   outcome      the outcome's column name, levels and weight in training; see prep-outcome.R
#   ranges       the range and type of each column in training; see prep-ranges.R
#   derived      the calls that compute a formula's columns; see prep-derived.R
#   raster       the grid of a map of raster layers; see input-raster-layers.R
#   encoder      the encoder of any other non-tabular input; see prep-encoder.R
new_preprocessor <- function(variables, columns, status, constant, scale, scaling, metric, layers,
                             layout, id, weights, excluded) {
  list(
    variables = variables, columns = columns, status = status, constant = constant, scale = scale,
    scaling = scaling, space = metric, layers = layers, layout = layout, id = id,
    weights = weights, left_out = excluded
  )
}

# Fits the column selection, the scaling and the metric. `input_spec` is from new_input_spec(),
# `design` from new_column_design() and `raw_rows` from new_raw_rows(). Returns:
#
#   preprocessor    without optional steps
#   raw             unscaled view of the preprocessor's columns, with all rows
#   view            scaled view of the active columns, with the rows that are trained on
#   statistics      scaled column statistics of `view`
#   missing         the fraction of missing values in each column of `view`
#   initial_codes   the active columns of `settings$init_codes`, or NULL
#
# For a sample of partitions, `scan_transformed` computes statistics over all partitions; see
# transform_usable_rows().
fit_preprocessor <- function(input_spec, design, raw_rows, settings, scan_transformed, context) {
  input <- input_spec$input
  roles <- input_spec$roles
  column_names <- get_column_names(input_spec$variables)
  statistics <- raw_rows$statistics
  if (!any(statistics$count > 0 & !design$zero_weight)) {
    abort_no_columns(input)
  }
  initial_codes <- match_initial_codes(settings$init_codes, column_names, statistics$count > 0)
  status <- classify_columns(statistics, initial_codes, design)
  active <- status == "active"
  kept <- status != "empty"

  columns <- lapply(design$columns, `[`, active)
  usable <- select_usable_rows(
    select_columns(raw_rows$view, active), lapply(statistics, `[`, active), context
  )
  transforms <- fit_explicit_transforms(columns, usable$statistics)
  transformed <- transform_usable_rows(
    usable, transforms, active, input_spec, raw_rows, scan_transformed, context
  )
  chosen <- choose_scaling(transformed, columns, transforms, context)
  columns$scale <- chosen$scale
  scaled <- fit_scaling_and_metric(chosen, columns, design$layers, settings$keep_rows, context)
  if (any(chosen$transforms$method != "none")) scaled$scaling$transforms <- chosen$transforms
  limit <- get_value_limit(scaled$metric)
  check_magnitudes(input, columns$position, scaled$view, scaled$statistics, limit)
  preprocessor <- new_preprocessor(
    variables = lapply(input_spec$variables, `[`, unique(design$columns$variable_index[kept])),
    columns = column_names[kept],
    status = status[kept],
    constant = statistics$min[status == "constant"],
    scale = unique(columns$scale),
    scaling = scaled$scaling,
    metric = scaled$metric,
    layers = if (nlevels(roles$layer) > 1) {
      kept_layers <- roles$layer[unique(design$columns$variable_index[kept])]
      c(design$layers, list(size = as.double(table(kept_layers))))
    },
    layout = list(width = length(input$name), named = input$named),
    id = if (!is.null(roles$id)) input$name[roles$id],
    weights = roles$weights$name,
    excluded = list_excluded_columns(
      input, roles$reasons, design$columns$position, status
    )
  )
  if (!all(kept)) preprocessor$empty_columns <- stats::setNames(which(!kept), column_names[!kept])
  if (!settings$keep_rows) preprocessor$keep_rows <- FALSE
  if (length(preprocessor$scale) > 1) {
    preprocessor$column_scales <- stats::setNames(columns$scale, column_names[active])
  }
  list(
    preprocessor = preprocessor,
    raw = select_columns(raw_rows$raw, kept),
    view = scaled$view,
    statistics = scaled$statistics,
    missing = 1 - usable$statistics$count / count_total_rows(usable$view),
    initial_codes = if (!is.null(initial_codes)) initial_codes[, active, drop = FALSE]
  )
}

# Validates the `active` columns of `raw_rows` against `transforms`, and returns `usable` (see
# select_usable_rows()) with its view and statistics transformed.
transform_usable_rows <- function(usable, transforms, active, input_spec, raw_rows,
                                  scan_transformed, context) {
  if (all(transforms$method == "none")) {
    return(usable)
  }
  statistics <- if (!is.null(usable$view$total)) scan_transformed(transforms, active)
  names <- get_column_names(input_spec$variables)[active]
  input <- if (!raw_rows$is_sample) input_spec$input
  raw <- select_columns(raw_rows$raw, active)
  check_transform_domain(transforms, raw, names, "x", input, context)
  view <- apply_transforms(transforms, usable$view)
  statistics <- statistics %||% compute_statistics(view, context)
  complete <- all(statistics$count == count_total_rows(view))
  list(view = set_complete(view, complete), statistics = statistics)
}

# `usable` is from choose_scaling(). Returns the `scaling`, the `metric`, and the scaled `view`
# with its scaled `statistics`.
fit_scaling_and_metric <- function(usable, columns, layers, keep_rows, context) {
  scaling <- fit_scaling(
    columns$scale, usable$view, usable$statistics, columns$variable_index, columns$layer
  )
  if (!keep_rows) scaling <- thin_rank_scaling(scaling, count_total_rows(usable$view))
  # Centering would make the matrix dense, and the metrics that allow scaled sparse input are
  # translation invariant.
  if (!is.null(usable$view$sparse)) scaling$center[] <- 0
  view <- apply_scaling(scaling, usable$view)
  statistics <- if (is.null(scaling$knots)) usable$statistics else compute_statistics(view, context)
  fitted <- fit_metric(view, statistics, columns, layers, context)
  scaling$multiplier <- scaling$multiplier * fitted$factor
  view <- set_metric(update_view(view, multiplier = scaling$multiplier), fitted$metric)
  list(
    scaling = scaling, metric = fitted$metric, view = view,
    statistics = scale_statistics(statistics, view)
  )
}

# Returns the reason for each excluded input column, named by column. `reasons` are from
# choose_roles(); `positions` and `status` have one value per map column.
list_excluded_columns <- function(input, reasons, positions, status) {
  excluded <- status %in% c("constant", "empty") & !positions %in% positions[status == "active"]
  stats::setNames(c(reasons, status[excluded]), c(names(reasons), input$name[positions[excluded]]))
}

# Converts an unscaled view of the active columns to the view that the map searches. See
# apply_transforms() for `are_codes`.
apply_preprocessor <- function(preprocessor, view, context, are_codes = FALSE) {
  view <- apply_scaling(preprocessor$scaling, view, are_codes)
  if (!is.null(preprocessor$reduction)) {
    view <- apply_reduction(preprocessor$reduction, view, context)
  }
  set_metric(view, preprocessor$space)
}

# For each column, whether its codes are smoothed means of the rows, because they cannot be
# recovered from the searched codebook.
is_averaged_column <- function(preprocessor) {
  status <- preprocessor$status
  status == "muted" | (status == "active" & !is.null(preprocessor$reduction))
}

# Raises an error if `statistics` show a value beyond `limit` in `view`, whose columns come from
# `positions` in `input`.
check_magnitudes <- function(input, positions, view, statistics, limit) {
  k <- which(statistics$max > limit | statistics$min < -limit)[1]
  if (is.na(k)) {
    return(invisible())
  }
  # A sample of partitions has no row numbers to report.
  if (input$row_count != view$length) {
    abort(
      "Column ", quote_text(input$name[positions[k]]), " has values too large for this ",
      "`distance`. The limit is ", limit, "."
    )
  }
  row <- which.max(abs(get_column(view, k)))
  abort_too_large(input, view$index[row] %||% row, positions[k])
}

# Deselects the rows without any value, so that they have no effect on the map. Returns the `view`
# and its unscaled `statistics`.
select_usable_rows <- function(view, statistics, context) {
  row_count <- count_total_rows(view)
  if (max(statistics$count) < row_count) view <- drop_empty_rows(view, statistics$count)
  if (count_total_rows(view) < row_count) statistics <- compute_statistics(view, context)
  complete <- all(statistics$count == count_total_rows(view))
  list(view = set_complete(view, complete), statistics = statistics)
}
