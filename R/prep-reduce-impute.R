# Imputation before a reduction. A reduction combines columns, so each missing value is replaced by
# its regression estimate from the observed values of its row.

max_imputed_columns <- 100

# Returns the column means (`mean`), standard deviations (`size`) and the `precision` matrix of the
# standardized columns, or NULL if there are more than `max_imputed_columns` columns.
fit_reduction_imputer <- function(view, context) {
  if (count_columns(view) > max_imputed_columns) {
    return(NULL)
  }
  view <- sample_for_fitting(view)
  statistics <- compute_scaled_statistics(view, context)
  imputer <- list(mean = get_means_or_zero(statistics), size = get_deviations_or_one(statistics))
  observed <- standardize_values(imputer, get_values(view))
  values <- observed
  # Mean imputation attenuates the correlations. Each iteration reduces that bias.
  for (iteration in seq_len(if (anyNA(observed)) 3 else 1)) {
    if (iteration > 1) values <- impute_conditional_means(observed, imputer$precision, context)
    imputer$precision <- solve(compute_second_moments(values, view) + diag(0.02, ncol(values)))
  }
  imputer
}

standardize_values <- function(imputer, values) {
  pmin(pmax(t((t(values) - imputer$mean) / imputer$size), -1e50), 1e50)
}

# Returns `view` with missing values imputed. Rows in which every value is missing are unchanged.
apply_reduction_imputer <- function(imputer, view, context) {
  if (is.null(imputer) || all(compute_statistics(view, context)$count == count_rows(view))) {
    return(view)
  }
  values <- get_values(copy_row_selection(view, NULL))
  incomplete <- which(rowSums(is.na(values)) %in% seq_len(ncol(values) - 1))
  for (rows in split_into_blocks(incomplete)) {
    block <- values[rows, , drop = FALSE]
    standardized <- standardize_values(imputer, block)
    expected <- impute_conditional_means(standardized, imputer$precision, context)
    values[rows, ] <- ifelse(is.na(block), t(t(expected) * imputer$size + imputer$mean), block)
  }
  copy_row_selection(as_matrix_view(values), view)
}

# Replaces the missing values in the standardized matrix `values` by their conditional means, using
# conjugate gradients on all rows at once. A row with k missing values converges in k iterations;
# with more than 8, its estimates remain slightly shrunk toward the mean.
impute_conditional_means <- function(values, precision, context) {
  is_missing <- is.na(values)
  values[is_missing] <- 0
  multiply <- function(x) multiply_rows(as_matrix_view(x), precision, context) * is_missing
  divide <- function(a, b) ifelse(b > 1e-20, a / b, 0)
  direction <- residual <- -multiply(values)
  for (iteration in seq_len(min(8, max(rowSums(is_missing))))) {
    product <- multiply(direction)
    squares <- rowSums(residual^2)
    step_size <- divide(squares, rowSums(direction * product))
    values <- values + step_size * direction
    residual <- residual - step_size * product
    direction <- residual + divide(rowSums(residual^2), squares) * direction
  }
  values
}
