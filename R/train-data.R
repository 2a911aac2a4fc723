# Fits the whole preprocessor to the data of an executor and prepares the rows for training.

# `fit_input` is from as_fit_input(), and `executor` holds its data. Returns the `preprocessor`, the
# `rows` (see new_training_rows()), and the active columns of any `initial_codes` in original units.
fit_training_data <- function(executor, fit_input, context) {
  settings <- fit_input$settings
  input_spec <- scan_schema(executor, fit_input$arguments)
  inform_input_decisions(input_spec)
  outcome <- new_outcome_spec(input_spec$roles$y, settings$supervise)
  design <- new_column_design(input_spec, settings)
  raw_rows <- scan_rows(executor, input_spec, outcome, design, settings, context)
  check_max_weight(raw_rows$view$weights)

  scan_transformed <- function(transforms, active) {
    job <- new_scan_job(input_spec, outcome, design)
    scan_transformed_statistics(executor, job, transforms, active)
  }
  scaled <- fit_preprocessor(input_spec, design, raw_rows, settings, scan_transformed, context)
  scaled$preprocessor <- c(scaled$preprocessor, fit_input$steps)
  stage <- if (is.null(settings$reduce)) {
    prepare_unreduced_rows(scaled, input_spec$input, settings$metric)
  } else {
    fit_reduced_rows(scaled, input_spec, raw_rows$y, settings, executor$checkpoint, context)
  }
  stage <- fit_outcome_stage(stage, outcome, raw_rows, context)
  rows <- new_training_rows(
    stage$rows, stage$training, raw_rows$y, scaled$missing, stage$statistics, raw_rows$is_sample,
    raw_rows$all_complete
  )
  is_unchanged <- identical(rows$raw, raw_rows$raw) &&
    identical(rows$training$index, raw_rows$view$index)
  if (is_unchanged && !rows$is_sample) rows$raw_statistics <- raw_rows$statistics
  list(preprocessor = stage$preprocessor, rows = rows, initial_codes = scaled$initial_codes)
}

# The state after a preprocessing step: the `preprocessor` so far, the prepared `rows`, and the
# `training` view with its scaled `statistics`.
new_fit_stage <- function(preprocessor, rows, training, statistics) {
  list(preprocessor = preprocessor, rows = rows, training = training, statistics = statistics)
}

# `scaled` is from fit_preprocessor(). An encoder may give a `metric` to replace the fitted one.
prepare_unreduced_rows <- function(scaled, input, metric) {
  if (!is.null(metric)) {
    scaled$preprocessor$space <- metric
    scaled$view <- set_metric(scaled$view, metric)
  }
  training <- scaled$view
  # The searched view has all rows, including those that are not trained on.
  view <- copy_row_selection(training, NULL)
  view <- set_complete(view, training$complete && is.null(training$index))
  rows <- new_prepared_rows(input, scaled$preprocessor$variables$position, scaled$raw, view)
  new_fit_stage(scaled$preprocessor, rows, training, scaled$statistics)
}

fit_reduced_rows <- function(scaled, input_spec, y, settings, checkpoint, context) {
  reduce <- settings$reduce
  if (reduce$method == "metric") reduce$column_groups <- split_active_columns(scaled$preprocessor)
  reduce$column_names <- scaled$preprocessor$columns[scaled$preprocessor$status == "active"]
  reduction <- load_or_compute(
    checkpoint, "reduction", fit_reduction(reduce, scaled$view, y, context)
  )
  distance <- check_distance(settings$distance, levels(input_spec$roles$layer))[1]
  check_correlation_layers(distance, list(importance = 1), distance, reduction$dims)
  preprocessor <- scaled$preprocessor
  preprocessor$reduction <- reduction
  preprocessor$space <- if (is.null(reduction$relational)) {
    new_metric(distance, reduction$dims)
  } else {
    new_relational_metric(reduction$relational)
  }
  positions <- preprocessor$variables$position
  rows <- prepare_rows(preprocessor, input_spec$input, positions, scaled$raw, NULL, context)
  training <- set_complete(copy_row_selection(rows$view, scaled$view), TRUE)
  new_fit_stage(preprocessor, rows, training, compute_scaled_statistics(training, context))
}

# Records `outcome` in the preprocessor. If training is supervised, also scales the outcome and
# appends it to the training view and its statistics.
fit_outcome_stage <- function(stage, outcome, raw_rows, context) {
  if (is_supervised(outcome)) {
    y <- raw_rows$y
    statistics <- raw_rows$outcome_statistics %||%
      compute_outcome_statistics(y, stage$training, context)
    outcome$multiplier <- fit_outcome_multiplier(
      outcome$supervise, stage$training, stage$statistics, y, statistics, context
    )
    stage$training <- append_outcome(outcome, stage$training, y)
    statistics <- scale_statistics(statistics, scale_outcome(outcome, y))
    stage$statistics <- Map(c, stage$statistics, statistics)
  }
  stage$preprocessor$outcome <- outcome
  stage
}
