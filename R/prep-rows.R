# The three forms in which rows move through the package: raw, prepared and training rows.

# Rows from which a preprocessor is fitted.
#
#   raw                  unscaled view of all variables and all rows
#   view                 `raw` with the row weights, and without rows of weight 0
#   statistics           unscaled column statistics
#   y                    the outcome of each row of `raw`, or NULL
#   outcome_statistics   statistics of the outcome's columns, or NULL if `y` determines them
#   is_sample            whether the rows are a sample of partitions. The statistics then describe
#                        all partitions
#   all_complete         for a sample, whether no partition has a missing value
new_raw_rows <- function(raw, view, statistics, y = NULL, outcome_statistics = NULL,
                         is_sample = FALSE, all_complete = FALSE) {
  list(
    raw = raw, view = view, statistics = statistics, y = y, outcome_statistics = outcome_statistics,
    is_sample = is_sample, all_complete = all_complete
  )
}

# Rows to which a preprocessor has been applied.
#
#   input       the input columns; see input-columns.R
#   positions   the position of each of the map's variables in `input`
#   raw         unscaled view of the map's columns
#   view        the view to search, with all rows
#   observed    with a reduction, which imputes missing values, each row's fraction of observed
#               columns. NULL otherwise
#   contents    what an encoder retains of each item, or NULL; see prep-encoder.R
new_prepared_rows <- function(input = NULL, positions = NULL, raw = NULL, view = NULL,
                              observed = NULL, contents = NULL) {
  list(
    input = input, positions = positions, raw = raw, view = view, observed = observed,
    contents = contents
  )
}

# Prepared `rows` with the additional fields that training needs.
#
#   training     the view to train on: the usable rows of `view` with their weights, and the
#                outcome's columns if training is supervised
#   y            the outcome of each row of `view`, or NULL
#   missing      the fraction of missing values in each active column, or NULL if not computed
#   statistics   scaled column statistics of `training`, or NULL if not computed
#   is_sample, all_complete   as in new_raw_rows()
#
# A fit in memory may add `raw_statistics`: those of `raw` in the rows of `training`.
new_training_rows <- function(rows, training, y = NULL, missing = NULL, statistics = NULL,
                              is_sample = FALSE, all_complete = FALSE) {
  training <- mask_residual_columns(training, rows$view$metric)
  c(rows, list(
    training = training, y = y, missing = missing, statistics = statistics, is_sample = is_sample,
    all_complete = all_complete
  ))
}

# Returns new_raw_rows() for `variables` in `input`. `weights` and `y` have one value per row, or
# are NULL. `row_filter` is from new_row_filter().
read_raw_rows <- function(input, variables, weights, y, row_filter, context) {
  positions <- match(variables$name, input$name)
  raw <- get_variable_view(variables, input, positions)
  view <- apply_row_filter(row_filter, apply_row_weights(raw, weights, input, context), context)
  statistics <- compute_statistics(view, context)
  check_magnitudes(input, positions[get_variable_indices(variables)], view, statistics, max_value)
  new_raw_rows(raw, view, statistics, y)
}

# Applies `preprocessor` to `newdata`, in any form that predict() accepts in memory. Returns
# new_prepared_rows(). `arg` names `newdata` in messages.
prepare_newdata <- function(preprocessor, newdata, context, arg = "newdata") {
  newdata <- convert_experiment_newdata(newdata, preprocessor, arg)
  newdata <- convert_raster_newdata(newdata, preprocessor$raster, arg)
  encoder <- get_encoder(preprocessor)
  encoded <- if (!is.null(encoder)) encode_input(encoder, newdata, "newdata", context)
  newdata <- encoded$features %||% newdata
  if (!is.null(preprocessor$derived)) {
    newdata <- derive_columns(preprocessor$derived, newdata, "newdata")
  }
  selected <- drop_unselected_variables(preprocessor)
  input <- as_input_columns(as_rows(newdata, selected$variables$name), arg)
  positions <- match_variables(selected, input)
  check_measurement_units(selected$variables, input, positions)
  raw <- get_variable_view(selected$variables, input, positions)
  columns <- restore_unselected_variables(preprocessor, positions, raw)
  check_training_range(preprocessor, columns$raw, arg)
  prepare_rows(preprocessor, input, columns$positions, columns$raw, encoded$contents, context)
}

# Computes the `view` and `observed` of new_prepared_rows() from its other fields.
prepare_rows <- function(preprocessor, input, positions, raw, contents, context) {
  check_input_domain(preprocessor, raw, input, context)
  active <- select_columns(raw, preprocessor$status == "active")
  observed <- if (!is.null(preprocessor$reduction)) {
    scaled <- set_metric(apply_scaling(preprocessor$scaling, active), preprocessor$reduction$space)
    check_row_values(preprocessor, new_prepared_rows(input, positions, raw), scaled, context)
  }
  view <- apply_preprocessor(preprocessor, active, context)
  new_prepared_rows(input, positions, raw, view, observed, contents)
}

# Returns the prepared `rows` of `newdata`, their `view` with row weights, and their outcome `y`.
# `y` and `weights` default to the columns that had those roles in the fit. All rows may be empty
# or have weight 0.
prepare_weighted_rows <- function(preprocessor, newdata, y, weights, context, arg) {
  rows <- prepare_newdata(preprocessor, newdata, context, arg)
  input <- rows$input
  check_has_rows(input)
  if (is.null(weights) && isTRUE(preprocessor$weights %in% input$name)) {
    weights <- preprocessor$weights
  }
  list(
    rows = rows,
    view = apply_row_weights(rows$view, find_weights(input, weights)$values, input, context),
    y = read_outcome(preprocessor$outcome, input, y)
  )
}

# Validates `newdata` and returns new_training_rows() for an existing `preprocessor`. At least one
# row must be usable.
prepare_training_rows <- function(preprocessor, newdata, y, weights, context, arg = "newdata") {
  if (is.data.frame(newdata) || (is.matrix(newdata) && is_number(newdata))) {
    preprocessor$variables <- add_new_totals(preprocessor$variables, as_input_columns(newdata, arg))
  }
  weighted <- prepare_weighted_rows(preprocessor, newdata, y, weights, context, arg)
  rows <- weighted$rows
  check_row_values(preprocessor, rows, rows$view, context)
  check_max_weight(weighted$view$weights)
  statistics <- compute_statistics(weighted$view, context)
  if (all(statistics$count == 0)) {
    abort("`", arg, "` has no row with a usable value.")
  }
  view <- select_usable_rows(weighted$view, statistics, context)$view
  active <- copy_row_selection(select_columns(rows$raw, preprocessor$status == "active"), view)
  missing <- 1 - compute_statistics(active, context)$count / count_rows(active)
  training <- append_outcome(preprocessor$outcome, view, weighted$y)
  new_training_rows(rows, training, weighted$y, missing)
}
