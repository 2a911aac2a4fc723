# Measures how much the predictions of supervise = "metric" depend on each variable.
#
# A variable's weight in the metric would not do: the local models can give a steep slope to a
# dimension with little variance.

max_measured_variables <- 1000

# Returns `map$relevance`: for each active column, its fraction of the mean squared change in the
# predictions when its variable alone is replaced by that of another row. The columns of a
# categorical variable get equal parts. `sample` is from new_labeled_sample().
measure_relevance <- function(map, sample, context) {
  stage <- map$recipe$reduction$stages[[1]]
  groups <- split_active_columns(map$recipe)
  measured_count <- min(length(groups), max_measured_variables)
  row_count <- min(length(sample$weights), 1000, 3e4 %/% measured_count)
  sample <- subset_labeled_sample(sample, seq_len(row_count))
  values <- get_values(sample$view)
  reduced <- apply_linear(stage, sample$view, context)
  differences <- values[(seq_len(row_count) + row_count %/% 2 - 1) %% row_count + 1, ] - values
  differences[is.na(differences)] <- 0
  get_shift <- function(columns) {
    tcrossprod(differences[, columns, drop = FALSE], stage$weights[, columns, drop = FALSE])
  }
  # Numeric outcomes count equally, whatever their units.
  scales <- sample$scaling$scale %||% 1
  baseline <- apply_local_models(map, reduced, context)
  shift_norms <- vapply(groups, function(columns) compute_norm(get_shift(columns)), 0)
  changes <- numeric(length(groups))
  for (index in order(-shift_norms)[seq_len(measured_count)]) {
    shifted <- apply_local_models(map, reduced + get_shift(groups[[index]]), context)
    changes[index] <- sum(((shifted - baseline) / scales)^2 %*% sample$weights)
  }
  if (sum(changes) < 1e-20) changes[] <- 1
  rep(proportions(changes) / lengths(groups), lengths(groups))
}
