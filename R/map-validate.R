# The invariants of a map, and check_map(), which exported functions call on their `map` argument.
#
# Parameters are named after the saved fields, because errors name a field by its expression.
# `metadata_keys_by_field` in io-metadata.R looks up those expressions.

# Each version only adds optional fields, so a map of an earlier one is valid as it is. A function
# that adds fields to a map must also update its version.
map_version <- 2L

validate_map <- function(map) {
  validate_that(map$version, map$version %in% seq_len(map_version))
  unit_count <- validate_grid(map$grid)
  column_count <- validate_preprocessor(map$recipe)
  outcome <- map$recipe$outcome
  classes <- grep("^som_", class(map), value = TRUE)
  validate_that(map$recipe$encoder, identical(classes, get_map_class(map$recipe)))
  validate_doubles(map$codes, c(column_count, unit_count), -max_value, max_value)
  outcome_column_count <- is_supervised(outcome) * count_outcome_columns(outcome)
  if (outcome_column_count > 0 || !is.null(map$outcome_codes)) {
    validate_doubles(map$outcome_codes, c(outcome_column_count, unit_count), -max_value, max_value)
  }
  validate_training(map$training)
  validate_averages(map$averages, sum(is_averaged_column(map$recipe)), unit_count)
  if (!is.null(outcome) || !is.null(map$labels)) validate_labels(map$labels, outcome, unit_count)
  if (has_learned_metric(map$recipe) || !is.null(map$local_models)) {
    validate_that(map$local_models, has_learned_metric(map$recipe))
    validate_doubles(map$relevance, sum(map$recipe$status == "active"), 0, 1)
    validate_local_models(map$local_models, outcome, column_count, unit_count)
  }
  if (!is.null(map$clusters)) validate_clusters(map$clusters, unit_count)
  if (!is.null(map$unit_labels)) validate_unit_labels(map$unit_labels, unit_count)
  if (!is.null(map$growth)) validate_growth(map$growth)
  validate_row_summaries(map, column_count, column_count + outcome_column_count, unit_count)
  if (!is.null(map$rows)) validate_rows(map$rows, map$recipe, unit_count)
}

# Returns the number of units.
validate_grid <- function(grid) {
  validate_that(grid, is.list(grid) && inherits(grid, "som_grid"))
  validate_integers(grid$size, NA, 1, max_units)
  axis_count <- length(grid$size)
  validate_that(grid$size, axis_count %in% seq_len(max_axes) && prod(grid$size) <= max_units)
  validate_text(grid$shape, 1, c("rect", if (axis_count == 2) "hex"))
  validate_flags(grid$wrap, axis_count)
  validate_integers(grid$neighbors, 1, 2, 2 * max_axes)
  if (!is.null(grid$offset_first_row)) {
    validate_that(grid$offset_first_row, isTRUE(grid$offset_first_row) && grid$shape == "hex")
  }
  if (!is.null(grid$cells)) validate_integers(grid$cells, NA, 1, prod(grid$size))
  count_units(grid)
}

validate_training <- function(training) {
  validate_list(training)
  validate_text(training$init, 1)
  if (!is.null(training$source)) validate_text(training$source, 1)
  if (!is.null(training$medoids)) validate_flags(training$medoids, 1)
  validate_list(training$method)
  validate_text(training$method$kernel, 1, neighborhood_names)
  if (inherits(training$method, "som_online")) {
    validate_text(training$method$order, 1, c("random", "given"))
    validate_nonnegative(training$method$batch_size, 1)
  }
  validate_doubles(training$radius, 1, 0)
  if (!is.null(training$attraction)) validate_nonnegative(training$attraction, 1, 100)
  if (!is.null(training$tuning)) validate_nonnegative(training$tuning, 1, 2^53)
  if (!is.null(training$plan)) {
    validate_text(training$method$decay, 1, decay_names)
    validate_plan(training$plan)
  }
}

validate_plan <- function(plan) {
  validate_list(plan)
  validate_doubles(plan$radius, NA, 0)
  if (!is.null(plan$steps) || !is.null(plan$rate)) {
    validate_nonnegative(plan$steps, 1, 2^53)
    validate_doubles(plan$rate, NA, 0, 1)
    validate_that(plan, length(plan$rate) %in% 1:2 && length(plan$radius) %in% 1:2)
  } else {
    validate_nonnegative(plan$rows, length(plan$radius), 2^53)
  }
  history <- plan$history
  if (is.null(history)) {
    return(invisible())
  }
  validate_list(history)
  validate_nonnegative(history$rows, 1)
  validate_nonnegative(history$step %||% numeric(), NA, plan$steps %||% length(plan$radius))
  validate_doubles(history$error %||% numeric(), length(history$step), 0, allow_missing = TRUE)
}

# `sums` has a column for each unit. Its rows are the sum of each data column, followed by either
# one total weight or a weight for each data column.
validate_unit_sums <- function(sums, column_count, unit_count) {
  validate_doubles(sums, c(NA, unit_count))
  validate_that(sums, nrow(sums) == column_count + 1 || nrow(sums) == 2 * column_count)
  validate_doubles(sums[column_count + 1, ], unit_count, 0)
}

validate_moments <- function(moments, column_count) {
  validate_list(moments, 3)
  validate_doubles(moments$weight, column_count, 0)
  validate_doubles(moments$mean, column_count, allow_missing = TRUE)
  validate_doubles(moments$deviation, column_count, 0, allow_missing = TRUE)
}

validate_averages <- function(averages, column_count, unit_count) {
  if (column_count > 0 || !is.null(averages)) {
    validate_list(averages)
    validate_unit_sums(averages$sums, column_count, unit_count)
    validate_doubles(averages$means, c(column_count, unit_count), allow_missing = TRUE)
  }
}

validate_labels <- function(labels, outcome, unit_count) {
  validate_list(labels)
  validate_list(outcome)
  column_count <- count_outcome_columns(outcome)
  validate_unit_sums(labels$sums, column_count, unit_count)
  validate_doubles(labels$estimates, c(column_count, unit_count))
  validate_outcome_values(labels$label, get_outcome_size(outcome, unit_count), outcome$levels)
}

validate_unit_labels <- function(unit_labels, unit_count) {
  validate_that(unit_labels, is.list(unit_labels) && length(unit_labels) == unit_count)
  for (labels in unit_labels[lengths(unit_labels) > 0]) validate_text(labels, NA)
}

validate_growth <- function(growth) {
  validate_list(growth)
  validate_nonnegative(growth$threshold, 1, Inf)
  if (!is.null(growth$tail)) {
    validate_list(growth$tail)
    validate_doubles(growth$tail$share, 1, 0, 1)
    validate_doubles(growth$tail$start, 1, 0)
    validate_doubles(growth$tail$scale, 1, 0)
    validate_doubles(growth$tail$largest, 1, 0)
    validate_integers(growth$tail$rows, 1)
  }
}

# The summaries of the training rows are optional in a map without rows, such as one from a file.
# `trained_column_count` includes the outcome columns of a supervised map.
validate_row_summaries <- function(map, column_count, trained_column_count, unit_count) {
  is_expected <- function(field) !is.null(map$rows) || !is.null(field)
  if (is_expected(map$hits)) validate_nonnegative(map$hits, unit_count, 2^53)
  if (is_expected(map$sums)) validate_unit_sums(map$sums, trained_column_count, unit_count)
  if (is_expected(map$missing)) {
    validate_doubles(map$missing, sum(map$recipe$status == "active"), 0, 1)
  }
  if (is_expected(map$quality)) validate_quality(map$quality)
  if (is_expected(map$calibration)) validate_calibration(map$calibration, unit_count)
  if (is_expected(map$sample)) {
    validate_list(map$sample)
    validate_doubles(
      map$sample$values, c(NA, column_count), -max_value, max_value,
      allow_missing = TRUE
    )
    if (!is.null(map$sample$earlier)) {
      validate_doubles(map$sample$earlier, c(NA, column_count), -max_value, max_value, TRUE)
    }
  }
  if (!is.null(map$moments)) validate_moments(map$moments, length(map$recipe$columns))
  if (!is.null(map$original_sums)) validate_unit_sums(map$original_sums, column_count, unit_count)
  if (!is.null(map$rows)) {
    validate_list(map$rows)
    validate_list(map$training$plan)
    validate_integers(map$sample$rows, nrow(map$sample$values), 1, length(map$rows$unit))
  }
}

validate_quality <- function(quality) {
  validate_list(quality)
  validate_doubles(quality$quantization, 1, 0, allow_missing = TRUE)
  validate_doubles(quality$topographic, 1, 0, 1, allow_missing = TRUE)
  validate_doubles(quality$explained, 1, -Inf, 1, allow_missing = TRUE)
  validate_doubles(quality$empty, 1, 0, 1, allow_missing = TRUE)
}

validate_calibration <- function(calibration, unit_count) {
  validate_list(calibration)
  validate_integers(calibration$units, c(NA, 2), 1, unit_count, allow_missing = TRUE)
  row_count <- nrow(calibration$units)
  validate_doubles(calibration$distances, c(row_count, 2), 0, allow_missing = TRUE)
  validate_nonnegative(calibration$weights, row_count)
  validate_doubles(calibration$earlier %||% numeric(), NA, 0)
  validate_doubles(calibration$earlier_share, 1, 0, 1)
  if (!is.null(calibration$frequencies)) {
    validate_doubles(calibration$frequencies, row_count, min_double)
  }
  if (!is.null(calibration$effective_count)) {
    validate_doubles(calibration$effective_count, 1, min_double)
  }
  if (!is.null(calibration$moved_codes)) validate_flags(calibration$moved_codes, 1)
  if (!is.null(calibration$serial)) validate_flags(calibration$serial, 1)
  if (!is.null(calibration$tests_tails)) validate_flags(calibration$tests_tails, 1)
  if (!is.null(calibration$outcome_error)) validate_doubles(calibration$outcome_error, 1, 0)
}

validate_rows <- function(rows, preprocessor, unit_count) {
  validate_integers(rows$unit, NA, 1, unit_count, allow_missing = TRUE)
  row_count <- length(rows$unit)
  validate_doubles(rows$distance, row_count, 0, allow_missing = TRUE)
  validate_doubles(rows$observed, row_count, 0, 1 + 1e-9)
  if (!is.null(rows$id) || !is.null(preprocessor$id)) {
    validate_text(rows$id, row_count, allow_missing = TRUE)
  }
  if (!is.null(rows$names)) validate_integers(rows$names, row_count, -max_double)
  if (!is.null(rows$weights)) validate_doubles(rows$weights, row_count, 0)
  levels <- preprocessor$outcome$levels
  size <- get_outcome_size(preprocessor$outcome, row_count)
  if (!is.null(rows$y)) validate_outcome_values(rows$y, size, levels, allow_missing = TRUE)
  if (has_learned_metric(preprocessor) || !is.null(rows$predicted)) {
    validate_outcome_values(rows$predicted, size, levels, allow_missing = TRUE)
  }
  if (!is.null(rows$probabilities)) {
    validate_doubles(rows$probabilities, c(length(levels), row_count), 0, 2, allow_missing = TRUE)
  }
  annotations <- rows$annotations
  validate_that(rows$annotations, is.data.frame(annotations))
  validate_that(rows$annotations, .row_names_info(annotations, 2L) == row_count)
  for (annotation in annotations) validate_that(annotation, NROW(annotation) == row_count)
  validate_contents(get_encoder(preprocessor), rows$contents, row_count)
}

check_map <- function(map, arg = "map") {
  if (missing(map)) {
    abort("`", arg, "` is missing. Pass a map from som_fit().")
  }
  if (!inherits(map, "som_map") || !is.list(map)) {
    abort("`", arg, "` must be a map from som_fit(), not ", format_class(map), ".")
  }
  validate_nonnegative(map$version, 1)
  if (map$version > map_version) {
    abort(
      "`", arg, "` has format ", map$version, ", from a later version of somatlas. This version ",
      "reads format ", map_version, ". Update the package to open it."
    )
  }
  if (!identical(map, validation_cache$map)) validate_map(map)
  if (is.null(validation_cache$map)) {
    reg.finalizer(new.env(parent = emptyenv()), clear_validation_cache)
  }
  validation_cache$map <- map
  invisible(map)
}

# Holds the last valid map. Validation takes longer than predicting one row, so a loop over rows
# validates only once. A finalizer clears the cache at the next garbage collection.
validation_cache <- new.env(parent = emptyenv())

clear_validation_cache <- function(...) {
  validation_cache$map <- NULL
}
