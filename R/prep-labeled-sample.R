# The labeled rows on which supervise = "metric" fits its metric and cross-validates its models.
#
# Identical rows are merged into one weighted row, so that a copy is never a row's nearest neighbor
# or its training data, and so that integer weights are equivalent to repeated rows.

fold_count <- 5

# Returns the `center`, `scale` and `limits` (2 by outcomes) of a numeric `y`, or NULL for classes.
fit_target_scaling <- function(y, weights) {
  if (is.factor(y)) {
    return(NULL)
  }
  view <- as_matrix_view(as.matrix(y), weights = weights)
  statistics <- compute_statistics(view, new_context(1))
  list(
    center = get_means_or_zero(statistics), scale = get_deviations_or_one(statistics),
    limits = rbind(statistics$min, statistics$max)
  )
}

# Returns a matrix with one column per row: class indicators, or standardized numbers.
as_targets <- function(y, scaling) {
  if (is.factor(y)) {
    return(outer(seq_len(nlevels(y)), as.integer(y), "==") + 0)
  }
  unname((t(y) - scaling$center) / scaling$scale)
}

# Selects the rows of `view` that have an outcome. `y` has one value, or matrix row, per stored row.
select_labeled_rows <- function(view, y) {
  select_rows(view, which(has_outcome_value(y)[view$index %||% TRUE]))
}

# Returns a list with the indices, among the active columns, of each variable that has any.
split_active_columns <- function(preprocessor) {
  variable_indices <- get_variable_indices(preprocessor$variables)[preprocessor$status == "active"]
  unname(split(seq_along(variable_indices), variable_indices))
}

# Samples the labeled rows of `view`, which has the scaled active columns. `column_groups` is from
# split_active_columns(). Returns:
#
#   view      the distinct rows, in an order that depends only on their values
#   weights   their weights, with a mean of 1: the row weights divided by `weight_scale`
#   targets   see as_targets(); NA where one of several outcomes is missing
#   fold      the cross-validation fold of each row, stratified by the outcome
#   scaling   see fit_target_scaling()
new_labeled_sample <- function(view, y, column_groups, context) {
  if (nlevels(y) > max_levels) {
    abort(
      "`y` has more than ", format_count(max_levels, "level"), ", too many for `supervise`.",
      class = "limit"
    )
  }
  size <- choose_labeled_sample_size(view, nlevels(y))
  frequency_scale <- if (has_fractional_weights(view)) mean(get_weights(view)) else 1
  sample <- select_labeled_rows(sample_rows(view, size), y)
  if (count_rows(sample) < size / 2) sample <- sample_rows(select_labeled_rows(view, y), size)
  if (count_rows(sample) == 0) {
    abort("supervise = \"metric\" found no row with `y`, a usable value and a positive weight.")
  }
  y <- take_rows(y, sample$index)
  weights <- (get_weights(sample) %||% rep(1, NROW(y))) / frequency_scale
  scaling <- fit_target_scaling(y, weights)
  targets <- as_targets(y, scaling)

  sample <- update_view(sample, weights = NULL, fractional = NULL, metric = NULL)
  row_hash <- hash_rows(sample, context)
  target_hash <- colSums(targets * (2 + sin(seq_len(nrow(targets))^2)), na.rm = TRUE)
  distinct <- merge_identical_rows(row_hash, target_hash, weights)
  if (expects_duplicates(select_rows(sample, distinct$rows), column_groups, context)) {
    copy_counts <- pmin(pmax(round(distinct$weights), 1), fold_count)
    distinct$weights <- distinct$weights / copy_counts
    distinct <- lapply(distinct, rep, copy_counts)
  }
  rows <- distinct$rows
  fold <- integer(length(rows))
  fold[order(target_hash[rows])] <- seq_along(rows) %% fold_count + 1L
  list(
    view = select_rows(sample, rows), weights = distinct$weights / mean(distinct$weights),
    targets = targets[, rows, drop = FALSE], fold = fold, scaling = scaling,
    weight_scale = frequency_scale * mean(distinct$weights)
  )
}

# At most the sample that a fit to partitions holds in memory.
choose_labeled_sample_size <- function(view, class_count) {
  stored_count <- count_columns(view)
  if (is_sparse_view(view)) stored_count <- length(view$sparse@x) / view$length
  max(4096, min(1e5, 1.6e7 %/% max(stored_count, 4 * class_count, 1)))
}

# Returns the index of one of the `rows` for each distinct pair of hashes, and their total
# `weights`. The order is pseudorandom, so that every prefix is a sample.
merge_identical_rows <- function(row_hash, target_hash, weights) {
  sorted <- order(row_hash, target_hash)
  is_first <- c(TRUE, diff(row_hash[sorted]) != 0 | diff(target_hash[sorted]) != 0)
  totals <- sum_by(weights[sorted], cumsum(is_first), sum(is_first))
  shuffled <- order(sin(seq_along(totals)^2))
  list(rows = sorted[is_first][shuffled], weights = totals[shuffled])
}

# Whether the distinct rows in `view` include much of the possible combinations of their values, as
# in a contingency table. A new row then has equal training rows, and validation must not hide them.
expects_duplicates <- function(view, column_groups, context) {
  probability <- 1
  rows <- sample_rows(view, 1000)
  for (columns in column_groups) {
    values <- hash_rows(select_columns(rows, columns), context)
    probability <- probability * sum(proportions(tabulate(match(values, values)))^2)
    if (probability * count_rows(view) < 0.3) {
      return(FALSE)
    }
  }
  TRUE
}

# `rows` are indices into the labeled `sample`.
subset_labeled_sample <- function(sample, rows) {
  list(
    view = select_rows(sample$view, rows), weights = sample$weights[rows],
    targets = sample$targets[, rows, drop = FALSE], fold = sample$fold[rows],
    scaling = sample$scaling
  )
}

# Returns a view of a copy of the rows of `sample`, with their weights.
get_weighted_view <- function(sample) {
  as_matrix_view(get_matrix(sample$view), weights = sample$weights)
}
