# Extends a fitted map to what new rows add: classes, and variation in a constant column.

# Returns the `map` with the classes that occur in `newdata`, and the training rows (`data`) of
# `newdata`. With `activate`, constant columns in which those rows deviate become active.
extend_map <- function(map, newdata, y, weights, activate, context) {
  if (!is.null(map$recipe$outcome$levels)) {
    input <- suppress_package_warnings(prepare_newdata(map$recipe, newdata, context))$input
    name <- map$recipe$outcome$name
    values <- find_outcome(input, y %||% if (isTRUE(name %in% input$name)) name)$values
    classes <- if (is.factor(values)) levels(droplevels(values)) else get_levels(values)
    map <- add_outcome_levels(map, setdiff(as.character(classes), map$recipe$outcome$levels))
  }
  data <- prepare_training_rows(map$recipe, newdata, y, weights, context)
  warn_about_filled_columns(map$recipe, data$input)
  extended <- list(map = map, data = data)
  if (activate) activate_varying_columns(extended, newdata, y, weights, context) else extended
}

# A column without any value in the fit has no type or scaling, so it cannot become active.
warn_about_filled_columns <- function(preprocessor, input) {
  positions <- which(input$name %in% names(preprocessor$empty_columns))
  is_empty <- vapply(positions, function(k) is_empty_column(get_input_column(input, k)), NA)
  if (!all(is_empty)) {
    warn(
      "Column ", format_list(input$name[positions[!is_empty]]), " had no value when `map` was ",
      "fitted, so its new values are ignored. Refit the map to train on them."
    )
  }
}

# Appends the classes `levels` to the map's outcome, with a weight of 0 in every unit.
add_outcome_levels <- function(map, levels) {
  if (length(levels) == 0) {
    return(map)
  }
  outcome <- map$recipe$outcome
  level_count <- length(outcome$levels)
  if (is_supervised(outcome) && level_count + length(levels) > max_levels) {
    abort(
      "`y` would have more than ", format_count(max_levels, "level"), ", too many for `supervise`.",
      class = "limit"
    )
  }
  zeros <- matrix(0, length(levels), ncol(map$codes))
  if (is_supervised(outcome)) {
    column_count <- count_trained_columns(map)
    weights <- get_sum_weights(map$sums, column_count)
    map$sums <- rbind(
      map$sums[seq_len(column_count), , drop = FALSE], zeros,
      weights, weights[rep(column_count, length(levels)), , drop = FALSE]
    )
    map$outcome_codes <- rbind(map$outcome_codes, zeros)
  }
  map$recipe$outcome$levels <- c(outcome$levels, levels)
  sums <- map$labels$sums
  map$labels <- new_labels(
    rbind(sums[seq_len(level_count), , drop = FALSE], zeros, sums[level_count + 1, ]),
    rbind(map$labels$estimates, zeros), map$recipe$outcome$levels
  )
  map
}

# `extended` has the `map` and `data` of extend_map(). Returns both, with the constant columns in
# which the rows deviate made active.
activate_varying_columns <- function(extended, newdata, y, weights, context) {
  map <- extended$map
  raw <- copy_row_selection(extended$data$raw, extended$data$training)
  columns <- find_deviating_columns(map$recipe, raw, context)
  if (length(columns) == 0) {
    return(extended)
  }
  if (!is.null(map$recipe$reduction)) {
    warn(
      "Column ", format_list(map$recipe$columns[columns]), " was constant when `map` was fitted, ",
      "so its `reduce` step ignores the new values. Refit the map to train on them."
    )
    return(extended)
  }
  scaling <- scale_activated_columns(map, columns, select_columns(raw, columns), context)
  map <- activate_constant_columns(map, columns, scaling)
  data <- suppress_package_warnings(prepare_training_rows(map$recipe, newdata, y, weights, context))
  list(map = map, data = data)
}

# Returns the `constant`, `center` and `multiplier` of the constant `columns`, whose new values are
# in `view`. Over the previous and the new rows, each gets the median standard deviation of the
# active columns. If those have a common scale, it gets that scale instead.
scale_activated_columns <- function(map, columns, view, context) {
  preprocessor <- map$recipe
  constants <- preprocessor$constant[match(columns, which(preprocessor$status == "constant"))]
  ones <- rep(1, length(columns))
  if (is_unscaled(preprocessor) && is.null(preprocessor$layers)) {
    return(list(constant = constants, center = 0 * ones, multiplier = ones))
  }
  statistics <- compute_statistics(view, context)
  fraction <- statistics$weight / (statistics$weight + sum(get_unit_weights(map)))
  offsets <- (statistics$mean - constants) * sqrt(1 - fraction)
  deviations <- sqrt(fraction) * Mod(complex(real = statistics$deviation, imaginary = offsets))
  sample <- get_pooled_sample(map)
  if (nrow(sample) < 2) sample <- t(map$codes)
  active_deviations <- compute_statistics(as_matrix_view(sample), context)$deviation
  target <- stats::median(active_deviations, na.rm = TRUE)
  multiplier <- if (identical(preprocessor$scale, "shared")) {
    stats::median(preprocessor$scaling$multiplier) * ones
  } else {
    (if (isTRUE(target > 0)) target else 1) /
      ifelse(deviations > 0, deviations, abs(statistics$mean - constants))
  }
  list(constant = constants, center = constants, multiplier = pmin(multiplier, max_double))
}

# Makes the constant `columns` active. `scaling` is from scale_activated_columns().
activate_constant_columns <- function(map, columns, scaling) {
  active <- seq_len(nrow(map$codes))
  column_order <- order(c(which(map$recipe$status == "active"), columns))
  # `x` has one row per active column, followed by any rows of a supervised outcome.
  insert_rows <- function(x, values) {
    merged <- rbind(x[active, , drop = FALSE], matrix(values, length(columns), ncol(x)))
    rbind(merged[column_order, , drop = FALSE], x[-active, , drop = FALSE])
  }
  weights <- rep(get_unit_weights(map), each = length(columns))
  insert_sums <- function(sums, column_count, values) {
    rbind(
      insert_rows(sums[seq_len(column_count), , drop = FALSE], values * weights),
      insert_rows(get_sum_weights(sums, column_count), weights)
    )
  }
  scaled <- (scaling$constant - scaling$center) * scaling$multiplier
  sample <- get_pooled_sample(map)
  if (nrow(sample) > 0) sample <- t(insert_rows(t(sample), scaled))
  map$sample <- list(rows = integer(), values = matrix(sample, ncol = length(column_order)))
  map$sums <- insert_sums(map$sums, count_trained_columns(map), scaled)
  if (!is.null(map$original_sums)) {
    map$original_sums <- insert_sums(map$original_sums, length(active), scaling$constant)
  }
  map$codes <- insert_rows(map$codes, scaled)
  map$recipe <- activate_preprocessor_columns(map$recipe, columns, scaling, column_order)
  map
}

# `column_order` sorts the active columns followed by `columns` into the order of the map's columns.
activate_preprocessor_columns <- function(preprocessor, columns, added, column_order) {
  insert_values <- function(x, values) c(x, rep_len(values, length(columns)))[column_order]
  scaling <- preprocessor$scaling
  scaling$center <- insert_values(scaling$center, added$center)
  scaling$multiplier <- insert_values(scaling$multiplier, added$multiplier)
  if (!is.null(scaling$knots)) scaling$knots <- insert_values(scaling$knots, list(NULL))
  if (!is.null(scaling$transforms)) {
    scaling$transforms <- Map(insert_values, scaling$transforms, new_transforms("none"))
  }
  preprocessor$scaling <- scaling

  # The columns of a layer are consecutive, so a new column joins the layer of the one before it.
  metric <- preprocessor$space
  preceding <- pmax(findInterval(columns, which(preprocessor$status == "active")), 1)
  layers <- rep(seq_along(metric$widths), metric$widths)[preceding]
  is_activated <- which(preprocessor$status == "constant") %in% columns
  preprocessor$constant <- preprocessor$constant[!is_activated]
  preprocessor$status[columns] <- "active"
  variable_indices <- get_variable_indices(preprocessor$variables)
  names <- preprocessor$variables$name[variable_indices[columns]]
  if (!is.null(preprocessor$column_scales)) {
    preprocessor$column_scales[preprocessor$columns[columns]] <- preprocessor$scale[1]
  }
  preprocessor$left_out <- preprocessor$left_out[!names(preprocessor$left_out) %in% names]
  level_counts <- tabulate(variable_indices)[variable_indices[preprocessor$status == "active"]]
  preprocessor$space <- new_metric(
    get_distance_names(metric), metric$widths + tabulate(layers, length(metric$widths)),
    metric$weights, 1 / level_counts
  )
  preprocessor
}
