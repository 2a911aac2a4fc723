# Per-row estimates of the outcome on a map with local models; see map-local-models.R.

draw_count <- 16
max_stored_probabilities <- 3e5

# Returns a matrix of outputs by rows: the class probabilities or the numeric outcomes of prepared
# `rows`. A row whose BMU in `unit` is NA gets NA.
estimate_outcomes <- function(map, rows, unit, context) {
  estimates <- matrix(NA_real_, nrow(map$labels$estimates), length(unit))
  for (block in split_into_blocks(which(!is.na(unit)), 8192)) {
    values <- get_values(select_rows(rows$view, block))
    estimates[, block] <- apply_local_models(map, values, context)
  }
  incomplete <- which(!is.na(unit) & rows$observed < 1)
  if (length(incomplete) == 0) {
    return(estimates)
  }
  scaled <- get_scaled_view(map$recipe, rows)
  for (block in split_row_chunks(incomplete, draw_count * count_columns(scaled))) {
    values <- get_values(select_rows(scaled, block))
    estimates[, block] <- add_uncertainty(estimates[, block, drop = FALSE], map, values, context)
  }
  estimates
}

# A view of the active columns of prepared `rows`, scaled but not reduced.
get_scaled_view <- function(preprocessor, rows) {
  apply_scaling(preprocessor$scaling, select_columns(rows$raw, preprocessor$status == "active"))
}

# The reduction replaces a missing value by one estimate, which would make a row with few relevant
# values look certain. Returns `estimates`, corrected for the scaled `values` (rows by columns).
add_uncertainty <- function(estimates, map, values, context) {
  reduction <- map$recipe$reduction
  missing_relevance <- pmin(drop(is.na(values) %*% map$relevance), 1)
  priors <- map$local_models[[1]]$priors
  if (is.null(reduction$filling)) {
    prior_weights <- rep(missing_relevance^2, each = nrow(estimates))
    return(estimates + if (is.null(priors)) 0 else prior_weights * (priors - estimates))
  }
  uncertain <- which(missing_relevance > 0.1)
  if (length(uncertain) > 0) {
    completed <- draw_missing_values(values[uncertain, , drop = FALSE], reduction$filling, context)
    reduced <- apply_linear(reduction$stages[[1]], as_matrix_view(completed), context)
    draws <- apply_local_models(map, reduced, context)
    estimates[, uncertain] <- rowMeans(matrix(draws, ncol = draw_count))
  }
  estimates
}

# Returns `draw_count` copies of the matrix `values`, stacked, with the missing values drawn from
# the Gaussian conditional distribution under `imputer`. The draws are fixed, not random.
draw_missing_values <- function(values, imputer, context) {
  quantiles <- stats::qnorm(stats::ppoints(draw_count))
  orders <- apply(matrix(sin(seq_len(draw_count * ncol(values))^2), draw_count), 2, order)
  decomposition <- eigen(imputer$precision, symmetric = TRUE)
  root <- decomposition$vectors %*% (t(decomposition$vectors) / sqrt(abs(decomposition$values)))
  noise <- matrix(quantiles[orders], draw_count) %*% root
  noise <- noise[rep(seq_len(draw_count), each = nrow(values)), , drop = FALSE]
  copies <- take_rows(standardize_values(imputer, values), rep(seq_len(nrow(values)), draw_count))
  # Adding the regression on a joint draw's errors in the observed columns makes it conditional.
  completed <- impute_conditional_means(copies - noise, imputer$precision, context) + noise
  t(t(completed) * imputer$size + imputer$mean)
}

# Returns the fields that `map$rows` has in addition on a map with local models, or NULL:
#
#   predicted       the class or value of each of the prepared `rows`
#   probabilities   a matrix of classes by rows, unless it would have over `max_size` values
estimate_row_results <- function(map, rows, unit, context, max_size = max_stored_probabilities) {
  if (is.null(map$local_models)) {
    return(NULL)
  }
  estimates <- estimate_outcomes(map, rows, unit, context)
  results <- list(predicted = as_outcome_values(estimates, map$recipe$outcome))
  if (is.factor(results$predicted) && length(estimates) <= max_size) {
    results$probabilities <- estimates
  }
  results
}

# The predict() types "class", "value" and "prob" on a map with local models. `rows` are prepared
# rows with the BMUs `unit`, or NULL for the training rows.
predict_from_local_models <- function(map, rows, unit, type, context) {
  results <- if (is.null(rows)) map$rows else estimate_row_results(map, rows, unit, context, Inf)
  if (type != "prob") {
    return(results$predicted)
  }
  if (is.null(results$probabilities)) {
    abort("The map has too many rows to store their probabilities. Pass the rows as `newdata`.")
  }
  structure(t(results$probabilities), dimnames = list(NULL, levels(results$predicted)))
}

# `verb` is the name of a function that changes the codes without the original rows.
check_no_local_models <- function(map, verb) {
  if (!is.null(map$local_models)) {
    abort(
      verb, " cannot update a map fitted with supervise = \"metric\", because its metric and its ",
      "local models depend on all training rows. Call som_fit() on the old and new rows together.",
      class = "argument"
    )
  }
}
