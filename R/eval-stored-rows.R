# Rebuilds the training table from what a map stores: annotations, the outcome and the scaled
# sample.

# Returns the training table as input columns, with every column whose values the map keeps.
restore_input <- function(map) {
  rows <- map$rows
  columns <- as.list(rows$annotations)
  outcome_name <- map$recipe$outcome$name
  for (name in setdiff(outcome_name, names(columns))) {
    columns[[name]] <- if (is.matrix(rows$y)) rows$y[, match(name, outcome_name)] else rows$y
  }
  as_input_columns(new_data_frame(c(columns, restore_variables(map)), length(rows$unit)), "map")
}

# For each of the map's columns, whether its stored sample determines the value of every row.
is_restorable_column <- function(map) {
  preprocessor <- map$recipe
  is_restorable <- preprocessor$status != "muted"
  is_lossy <- is_row_transformed(preprocessor$scaling$transforms)
  is_restorable[which(preprocessor$status == "active")[is_lossy]] <- FALSE
  is_restorable & stores_all_rows(map) & is.null(preprocessor$reduction)
}

# Returns the training rows in original units, as a matrix of rows by the map's columns. The map
# must store all rows and have no reduction. A column that is not restorable is NA.
restore_columns <- function(map) {
  preprocessor <- map$recipe
  scaled <- t(get_values(get_training_view(map, "their values")))
  values <- matrix(NA_real_, ncol(scaled), length(preprocessor$columns))
  values[, preprocessor$status == "active"] <- t(undo_scaling(preprocessor$scaling, scaled))
  values[, preprocessor$status == "constant"] <- rep(preprocessor$constant, each = nrow(values))
  values[, !is_restorable_column(map)] <- NA
  values[] <- apply(values, 2, remove_rounding_error)
  values
}

# Returns the restorable variables as a named list of numbers and factors.
restore_variables <- function(map) {
  is_restorable <- is_restorable_column(map)
  if (!any(is_restorable)) {
    return(list())
  }
  values <- restore_columns(map)
  variables <- map$recipe$variables
  indices <- split(seq_len(ncol(values)), get_variable_indices(variables))
  kept <- which(vapply(indices, function(index) all(is_restorable[index]), NA))
  columns <- lapply(kept, function(i) {
    x <- values[, indices[[i]], drop = FALSE]
    levels <- variables$levels[[i]]
    if (!is.null(levels)) {
      return(factor(levels[max.col(x, "first")], levels))
    }
    rank_levels <- variables$rank_levels[[i]]
    if (is.null(rank_levels)) x[, 1] else round_to_levels(x[, 1], rank_levels)
  })
  stats::setNames(columns, variables$name[kept])
}

# Restores decimal numbers, such as 4 from 3.9999999999999996, after scaling has been undone.
remove_rounding_error <- function(values) {
  magnitude <- max(abs(values), 0, na.rm = TRUE)
  rounded <- round(values, 11 - ceiling(log10(magnitude)))
  is_decimal <- all(abs(rounded - values) <= 64 * .Machine$double.eps * magnitude, na.rm = TRUE)
  if (is_decimal) rounded else values
}
