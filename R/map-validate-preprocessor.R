# The invariants of a map's preprocessor, `map$recipe`.
#
# Parameters are named after the saved fields (`recipe`, `space`, `filling`), because errors name a
# field by its expression. `metadata_keys_by_field` in io-metadata.R looks up those expressions.

# Returns the number of columns that the BMU search compares.
validate_preprocessor <- function(recipe) {
  validate_list(recipe)
  validate_list(recipe$layout)
  validate_integers(recipe$layout$width, 1)
  validate_flags(recipe$layout$named, 1)
  column_count <- validate_variables(recipe$variables, recipe$layout$width)
  validate_text(recipe$columns, column_count, allow_missing = TRUE)
  validate_text(recipe$status, column_count, c("active", "constant", "muted"))
  active_count <- sum(recipe$status == "active")
  validate_that(recipe$status, active_count > 0)
  validate_doubles(recipe$constant, sum(recipe$status == "constant"), -max_value, max_value)
  if (!is.null(recipe$layers)) validate_layers(recipe$layers, length(recipe$variables$name))
  layer_count <- max(length(recipe$layers$name), 1)
  validate_text(recipe$scale, NA, scale_methods)
  validate_that(recipe$scale, length(recipe$scale) > 0 && !anyDuplicated(recipe$scale))
  if (!is.null(recipe$column_scales)) validate_text(recipe$column_scales, NA, recipe$scale)
  validate_scaling(recipe$scaling, active_count, any(recipe$scale == "rank"))
  search_column_count <- if (is.null(recipe$reduction)) {
    active_count
  } else {
    validate_reduction(recipe$reduction, active_count)
  }
  validate_column_roles(recipe)
  if (!is.null(recipe$ranges)) validate_ranges(recipe$ranges, column_count)
  if (!is.null(recipe$raster)) validate_field_spec(recipe$raster, length(recipe$variables$name))
  if (!is.null(recipe$assay)) validate_text(recipe$assay, 1)
  if (!is.null(recipe$keep_rows)) validate_flags(recipe$keep_rows, 1)
  empty_count <- length(recipe$empty_columns)
  if (!is.null(recipe$empty_columns)) {
    validate_integers(recipe$empty_columns, max(empty_count, 1), 1, column_count + empty_count)
    validate_that(recipe$empty_columns, !anyDuplicated(recipe$empty_columns))
    validate_that(recipe$empty_columns, length(names(recipe$empty_columns)) == empty_count)
  }
  if (!is.null(recipe$outcome)) validate_outcome(recipe$outcome)
  if (!is.null(recipe$embedding)) validate_list(recipe$embedding)
  if (!is.null(recipe$encoder)) {
    validate_list(recipe$encoder)
    validate_text(recipe$encoder$kind, 1)
  }
  if (!is.null(get_encoder(recipe))) validate_encoder(get_encoder(recipe))
  relational <- get_relational_space(recipe)
  if (is.null(relational)) {
    validate_metric(recipe$space, search_column_count, layer_count)
  } else {
    validate_that(recipe$space, identical(recipe$space, new_relational_metric(relational)))
    validate_that(recipe$space, sum(recipe$space$widths) == search_column_count)
  }
  search_column_count
}

# Returns the number of columns after one-hot encoding.
validate_variables <- function(variables, input_column_count) {
  validate_list(variables)
  validate_text(variables$name, NA, allow_missing = TRUE)
  validate_that(variables$name, !anyDuplicated(variables$name))
  variable_count <- length(variables$name)
  validate_integers(variables$position, variable_count, 1, input_column_count)
  validate_text(variables$measure, variable_count)
  if (!is.null(variables$label)) {
    validate_text(variables$label, variable_count, allow_missing = TRUE)
  }
  validate_list(variables$levels, variable_count)
  level_counts <- lengths(variables$levels)
  for (levels in variables$levels[level_counts > 0]) validate_text(levels, NA)
  if (!is.null(variables$rank_levels)) validate_list(variables$rank_levels, variable_count)
  for (rank_levels in Filter(length, variables$rank_levels)) validate_text(rank_levels, NA)
  if (!is.null(variables$totals)) validate_list(variables$totals, variable_count)
  for (totals in variables$totals) {
    validate_doubles(totals, count_totals_rows(variables), -Inf, Inf, allow_missing = TRUE)
  }
  sum(level_counts, level_counts == 0)
}

validate_scaling <- function(scaling, column_count, uses_ranks) {
  validate_list(scaling)
  validate_doubles(scaling$center, column_count, -max_value, max_value)
  validate_doubles(scaling$multiplier, column_count, min_double)
  if (!is.null(scaling$transforms)) validate_transforms(scaling$transforms, column_count)
  if (uses_ranks || !is.null(scaling$knots)) validate_list(scaling$knots, column_count)
  for (knots in scaling$knots[lengths(scaling$knots) > 0]) {
    validate_list(knots)
    validate_that(knots$value, is_increasing(knots$value, strictly = TRUE))
    # Ranks can tie by rounding, when some rows have negligible weights.
    validate_that(knots$rank, is_increasing(knots$rank, strictly = FALSE))
    validate_that(knots$rank, length(knots$rank) == length(knots$value))
  }
}

validate_transforms <- function(transforms, column_count) {
  validate_list(transforms)
  validate_text(transforms$method, column_count, names(transform_function_names))
  validate_doubles(transforms$origin, column_count, -max_value, max_value)
  validate_doubles(transforms$divisor, column_count, min_double)
  validate_doubles(transforms$mean, column_count, 0, max_value)
  validate_that(transforms$mean, any(transforms$mean > 0) == any(is_row_transformed(transforms)))
}

# Also requires at least 2 values and a finite range, as interpolation does.
is_increasing <- function(x, strictly) {
  is.numeric(x) && length(x) > 1 && is.finite(x[length(x)] - x[1]) &&
    isFALSE(is.unsorted(x, strictly = strictly))
}

validate_metric <- function(space, column_count, max_layer_count = Inf) {
  validate_list(space)
  validate_integers(space$formulas, NA, 1, length(distance_names))
  layer_count <- length(space$formulas)
  validate_that(space$formulas, layer_count >= 1 && layer_count <= max_layer_count)
  validate_doubles(space$widths, layer_count, 1, column_count)
  validate_that(space$widths, sum(space$widths) == column_count && all(space$widths %% 1 == 0))
  validate_doubles(space$weights, layer_count, min_double, 1e200)
  if (!is.null(space$shares)) validate_doubles(space$shares, column_count, min_double, 1)
}

validate_column_roles <- function(recipe) {
  if (!is.null(recipe$id)) validate_text(recipe$id, 1)
  if (!is.null(recipe$weights)) validate_text(recipe$weights, 1)
  validate_text(recipe$left_out, length(names(recipe$left_out)), names(exclusion_reasons))
  if (!is.null(recipe$derived)) {
    validate_list(recipe$derived, length(names(recipe$derived)))
    validate_that(recipe$derived, all(vapply(recipe$derived, is.call, NA)))
  }
}

validate_layers <- function(layers, variable_count) {
  validate_list(layers)
  validate_text(layers$name, NA)
  validate_text(layers$distance, length(layers$name), distance_names)
  validate_nonnegative(layers$importance, length(layers$name))
  if (!is.null(layers$size)) {
    validate_nonnegative(layers$size, length(layers$name))
    validate_that(layers$size, sum(layers$size) == variable_count && all(layers$size %% 1 == 0))
  }
}

validate_outcome <- function(outcome) {
  validate_list(outcome)
  name_count <- if (is.null(outcome$levels)) count_outcome_columns(outcome) else 1
  if (!is.null(outcome$name)) validate_text(outcome$name, name_count)
  if (!is.null(outcome$levels)) {
    validate_text(outcome$levels, NA, allow_missing = TRUE)
    validate_that(outcome$levels, !anyDuplicated(outcome$levels))
  }
  validate_nonnegative(outcome$supervise, 1, 1)
  if (outcome$supervise > 0) validate_doubles(outcome$multiplier, name_count, 0)
}

# Returns the number of columns that the reduction makes from `column_count` input columns.
validate_reduction <- function(reduction, column_count) {
  validate_list(reduction)
  validate_text(reduction$method, 1, names(reduction_methods))
  validate_metric(reduction$space, column_count)
  if (reduction$method == "dissimilarity") {
    return(validate_landmark_reduction(reduction, column_count))
  }
  validate_that(reduction$relational, is.null(reduction$relational))
  filling <- reduction$filling
  if (column_count <= max_imputed_columns || !is.null(filling)) {
    validate_list(filling)
    validate_doubles(filling$mean, column_count, -max_value, max_value)
    validate_doubles(filling$size, column_count, min_double)
    validate_doubles(filling$precision, c(column_count, column_count), -1e3, 1e3)
  }
  validate_list(reduction$stages, max(length(reduction$stages), 1))
  for (stage in reduction$stages) column_count <- validate_stage(stage, column_count)
  validate_integers(reduction$dims, 1, column_count, column_count)
  column_count
}
