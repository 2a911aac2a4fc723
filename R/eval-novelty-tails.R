# A second novelty test for the columns whose heavy tails the automatic scaling compressed. That
# compression keeps extreme values from dominating the map, but also brings them close to a code.

# Tests how far each of the prepared `rows` lies from the center in its most extreme compressed
# column, against the map's sample. Returns each row's `p` and that column's `variable`, or NULL if
# the test does not apply.
test_compressed_tails <- function(map, rows) {
  preprocessor <- map$recipe
  columns <- which(preprocessor$scaling$transforms$method == "compress")
  is_tested <- isTRUE(map$calibration$tests_tails) && is.null(preprocessor$reduction)
  if (!is_tested || length(columns) == 0) {
    return(NULL)
  }
  sample <- get_pooled_sample(map)
  is_distinct <- !duplicated(sample)
  if (sum(is_distinct) < 20) {
    return(NULL)
  }
  sample <- sample[is_distinct, columns, drop = FALSE]
  weights <- get_sample_weights(map)[is_distinct]
  robust <- compute_robust_statistics(sample, NULL)
  extremes <- find_extreme_columns(sample, robust)
  null_offsets <- sort(compute_equal_weight_quantiles(extremes$offset, weights))
  view <- select_columns(rows$view, columns)
  chunks <- lapply(split_row_chunks(seq_len(count_rows(view)), length(columns)), function(chunk) {
    find_extreme_columns(get_values(select_rows(view, chunk)), robust)
  })
  bind_field <- function(field) as.double(unlist(lapply(chunks, `[[`, field)))
  variables <- get_variable_indices(preprocessor$variables)[preprocessor$status == "active"]
  list(
    p = compute_p_values(bind_field("offset"), trim_gross_outliers(null_offsets)),
    variable = variables[columns][bind_field("column")]
  )
}

# For each row of the matrix `values`, returns the `column` that is farthest from its median, and
# that `offset` in robust standard deviations. `robust` is from compute_robust_statistics().
find_extreme_columns <- function(values, robust) {
  offsets <- abs(values - robust$median[col(values)]) / robust$deviation[col(values)]
  offsets[!is.finite(offsets)] <- 0
  column <- max.col(offsets, "first")
  list(column = column, offset = offsets[cbind(seq_along(column), column)])
}

# Returns the `p` and `variable` of the more significant of two tests, with Sidak's correction.
# `tail_test` may be NULL.
combine_novelty_tests <- function(distance_test, tail_test) {
  if (is.null(tail_test)) {
    return(distance_test)
  }
  rows <- which(tail_test$p < distance_test$p)
  p <- replace(distance_test$p, rows, tail_test$p[rows])
  list(p = p * (2 - p), variable = replace(distance_test$variable, rows, tail_test$variable[rows]))
}
