# aggregate_rows() from the per-unit sums that a map stores, for a map that does not keep the values
# of its training rows.

# Whether the unit sums must and can stand in for the trained `vars`. After som_continue(), they
# cover more rows than the annotations, so the two cannot be combined.
needs_unit_sums <- function(map, vars) {
  variables <- map$recipe$variables
  is_trained <- vars %in% variables$name
  if (is.null(map$rows)) {
    return(all(is_trained))
  }
  summed <- variables$name[get_variable_indices(variables)[!is_restorable_column(map)]]
  any(vars %in% summed) && (all(is_trained) || sum(!is.na(map$rows$unit)) == sum(map$hits))
}

# Returns the result of aggregate_rows() with one group per nonempty unit. `unit_keys` is a named
# list of results of get_unit_keys(). Of the `statistics`, only `deviation` is set.
aggregate_unit_sums <- function(map, unit_keys, vars) {
  totals <- get_unscaled_sums(map)
  weights <- get_exact_unit_weights(map)
  variables <- map$recipe$variables
  variable_index <- match(vars, variables$name)
  columns <- split(seq_along(map$recipe$columns), get_variable_indices(variables))[variable_index]
  is_unknown <- vapply(columns, function(index) !all(totals$is_exact[index]), NA) |
    variable_index %in% which(lengths(variables$rank_levels) > 0)
  if (!has_hits(map) || any(is_unknown) || (length(vars) == 0 && anyNA(weights))) {
    subject <- if (any(is_unknown)) paste("the values of", format_list(vars[is_unknown]))
    abort("The map does not keep ", subject %||% "its rows", ". Pass the rows as `newdata`.")
  }
  units <- which(if (anyNA(weights)) rowSums(totals$observed) > 0 else weights > 0)
  keys <- new_data_frame(lapply(unit_keys, `[`, units), length(units))
  result <- new_aggregate(keys, weights[units], as.character(vars))
  result$is_fractional <- any(totals$observed != round(totals$observed))

  levels <- variables$levels[variable_index]
  for (k in which(lengths(levels) > 0)) {
    sums <- pmax(totals$sums[units, columns[[k]], drop = FALSE], 0)
    result$categories[[k]] <- `colnames<-`(sums, levels[[k]])
  }
  numeric_vars <- which(lengths(levels) == 0)
  index <- as.integer(unlist(columns[numeric_vars]))
  result$sums[, numeric_vars] <- totals$sums[units, index]
  result$observed[, numeric_vars] <- totals$observed[units, index]
  result$statistics$deviation[numeric_vars] <- map$moments$deviation[index] %||% NA
  result
}

# Returns the total weight of each unit's rows, or NA if the map does not determine it. The sums
# have only the weights of observed values, so they need a column without missing values.
get_exact_unit_weights <- function(map) {
  rows <- map$rows
  if (nrow(map$sums) == count_trained_columns(map) + 1 || any(map$missing == 0)) {
    weights <- get_unit_weights(map)
    if (all(weights == map$hits)) map$hits else weights
  } else if (!is_weighted(map)) {
    map$hits
  } else if (!is.null(rows) && sum(!is.na(rows$unit)) == sum(map$hits)) {
    sum_weights(rows$weights, rows$unit, length(map$hits))
  } else {
    rep(NA_real_, length(map$hits))
  }
}

# Like get_exact_unit_weights(), but falls back to each unit's most complete column.
estimate_unit_weights <- function(map) {
  weights <- get_exact_unit_weights(map)
  if (anyNA(weights)) get_unit_weights(map) else weights
}

# Returns `sums` in original units and their `observed` weights, as matrices of units by the map's
# columns. A column `is_exact` unless the map has only the sums of its ranks, as in version 1.
get_unscaled_sums <- function(map) {
  preprocessor <- map$recipe
  sums <- observed <- matrix(0, length(preprocessor$columns), length(map$hits))
  is_exact <- rep(TRUE, nrow(sums))
  if (is.null(preprocessor$reduction)) {
    active <- which(preprocessor$status == "active")
    weights <- get_sum_weights(map$sums, count_trained_columns(map))
    weights <- observed[active, ] <- weights[seq_along(active), , drop = FALSE]
    original_sums <- get_original_sums(map)
    if (is.null(original_sums)) {
      scaled_means <- map$sums[seq_along(active), , drop = FALSE] / weights
      means <- undo_scaling(preprocessor$scaling, scaled_means)
      original_sums <- replace(means * weights, weights == 0, 0)
      is_exact[active] <- !is_nonlinear_scaling(preprocessor$scaling)
    }
    sums[active, ] <- original_sums[seq_along(active), ]
  }
  is_averaged <- is_averaged_column(preprocessor)
  if (any(is_averaged)) {
    observed[is_averaged, ] <- get_sum_weights(map$averages$sums, sum(is_averaged))
    sums[is_averaged, ] <- map$averages$sums[seq_len(sum(is_averaged)), ]
  }
  is_constant <- preprocessor$status == "constant"
  observed[is_constant, ] <- rep(estimate_unit_weights(map), each = sum(is_constant))
  sums[is_constant, ] <- preprocessor$constant * observed[is_constant, ]
  list(sums = t(sums), observed = t(observed), is_exact = is_exact)
}
