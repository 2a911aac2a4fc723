# Column scaling: fitting it, applying it, and converting codes back to original units.

scale_methods <- c("sd", "shared", "range", "robust", "rank", "none")
max_knots <- 2048
max_sorted_rows <- 20000

# Returns a scaling, which converts a value v to (f(v) - center) * multiplier. For rank scaling, f
# interpolates linearly between `knots`; otherwise it is the identity. A saved scaling may also have
# `transforms`, which precede f; see prep-transform.R. `methods`, `variable_index` and `layer` have
# one value per column of `view`, and `statistics` are unscaled.
fit_scaling <- function(methods, view, statistics, variable_index, layer) {
  column_count <- count_columns(view)
  center <- ifelse(methods == "none" | statistics$count == 0, 0, statistics$min)
  divisor <- rep(1, column_count)
  knots <- if ("rank" %in% methods) vector("list", column_count)
  counts <- get_row_frequencies(view)
  total <- if (has_fractional_weights(view)) statistics$count else statistics$weight
  deviation <- statistics$deviation * sqrt(total / pmax(total - 1, 1))
  is_indicator <- variable_index %in% variable_index[duplicated(variable_index)]
  is_scalable <- statistics$max > statistics$min & !is_indicator
  find_scaled_by <- function(method) which(methods == method & is_scalable)

  k <- find_scaled_by("sd")
  center[k] <- statistics$mean[k]
  divisor[k] <- deviation[k]
  shared <- find_scaled_by("shared")
  for (k in split(shared, layer[shared])) {
    center[k] <- statistics$mean[k]
    # The mean variance becomes 1, so a category has the influence of an average column.
    divisor[k] <- compute_norm(deviation[k]) / sqrt(length(k))
  }
  k <- find_scaled_by("range")
  divisor[k] <- statistics$max[k] - statistics$min[k]
  k <- find_scaled_by("robust")
  quartiles <- compute_quartiles(view, k, counts, statistics)
  center[k] <- quartiles[2, ]
  normalized_iqr <- (quartiles[3, ] - quartiles[1, ]) / (2 * stats::qnorm(0.75))
  divisor[k] <- ifelse(normalized_iqr > 0, normalized_iqr, deviation[k])
  for (k in find_scaled_by("rank")) {
    runs <- check_interrupt(get_column_runs(view, k, counts, statistics))
    knots[[k]] <- check_interrupt(compute_rank_knots(runs))
    center[k] <- 0
  }
  for (k in split(which(is_indicator), variable_index[is_indicator])) {
    divisor[k] <- get_category_divisor(methods[k[1]], deviation[k])
  }
  list(center = center, multiplier = 1 / pmax(divisor, .Machine$double.xmin), knots = knots)
}

# Returns the common divisor of the indicator columns of a categorical variable, chosen so that
# together they have the influence of one numeric variable.
get_category_divisor <- function(method, deviations) {
  norm <- compute_norm(deviations)
  if (method == "none" || norm == 0) {
    return(1)
  }
  switch(method, range = sqrt(2), rank = norm * sqrt(12), norm)
}

# Returns the frequency of each row, or NULL without weights. Integer weights are frequencies; other
# weights are normalized to a mean of 1.
get_row_frequencies <- function(view) {
  weights <- get_weights(view)
  if (has_fractional_weights(view)) weights / mean(weights) else weights
}

# Returns a matrix of 3 quartiles by `columns`. `counts` are the row frequencies, or NULL.
compute_quartiles <- function(view, columns, counts, statistics) {
  quartiles <- matrix(0, 3, length(columns))
  if (length(columns) == 0) {
    return(quartiles)
  }
  nonzero <- which(!has_zero_quartiles(view, counts)[columns])
  view <- select_columns(view, columns[nonzero])
  statistics <- lapply(statistics, `[`, columns[nonzero])
  for (k in seq_along(nonzero)) {
    runs <- get_column_runs(view, k, counts, statistics)
    quartiles[, nonzero[k]] <- compute_run_quantiles(runs, 1:3 / 4)
  }
  quartiles
}

# Returns encode_sorted_runs() of a column. Sorting a long column would take much longer than
# training, so an unweighted column is replaced by an even sample plus its minimum and maximum.
get_column_runs <- function(view, column, counts, statistics) {
  if (is.null(view$total) && (!is.null(counts) || statistics$count[column] <= max_sorted_rows)) {
    return(encode_sorted_runs(get_column(view, column), counts))
  }
  size <- ceiling(max_sorted_rows * (count_total_rows(view) / statistics$count[column]))
  sample <- get_column(if (is.null(counts)) sample_rows(view, size) else view, column)
  extremes <- c(statistics$min[column], statistics$max[column])
  encode_sorted_runs(c(sample, extremes), if (!is.null(counts)) c(counts, 1, 1))
}

# Returns the sorted distinct values of `x` (`value`) and their cumulative frequencies
# (`cumulative`).
encode_sorted_runs <- function(x, counts) {
  order <- check_interrupt(order(x, na.last = NA))
  x <- x[order]
  last <- check_interrupt(c(which(x[-1] != x[-length(x)]), length(x)))
  cumulative <- if (is.null(counts)) last else cumsum(counts[order])[last]
  list(value = x[last], cumulative = cumulative)
}

# Returns the index of the run that contains each of the zero-based `ranks`.
find_run <- function(runs, ranks) {
  pmin(findInterval(ranks, runs$cumulative) + 1, length(runs$value))
}

# Computes quantiles as quantile(type = 7) does.
compute_run_quantiles <- function(runs, probabilities) {
  rank <- max(max(runs$cumulative) - 1, 0) * probabilities
  below <- runs$value[find_run(runs, floor(rank))]
  above <- runs$value[find_run(runs, ceiling(rank))]
  below + (rank - floor(rank)) * (above - below)
}

# Returns the distinct values and their midranks in [0, 1], thinned to at most `max_knots` evenly
# spaced ranks.
compute_rank_knots <- function(runs) {
  count <- max(runs$cumulative)
  midrank <- (runs$cumulative + c(0, utils::head(runs$cumulative, -1))) / 2
  kept <- seq_along(midrank)
  if (length(kept) > max_knots) {
    kept <- unique(find_run(runs, seq(0, count, length.out = max_knots)))
  }
  margin <- min(0.5, midrank[1], count - max(midrank))
  list(value = runs$value[kept], rank = (midrank[kept] - margin) / (count - 2 * margin))
}

# Returns the unscaled `view` transformed and scaled. See apply_transforms() for `are_codes`.
apply_scaling <- function(scaling, view, are_codes = FALSE) {
  if (!is.null(view$sparse) && !is.null(scaling$knots)) check_sparse_scale("rank")
  view <- apply_transforms(scaling$transforms, view, are_codes)
  for (k in which(lengths(scaling$knots) > 0)) {
    values <- get_stored_column(view, k)
    knots <- scaling$knots[[k]]
    # Infinite values are kept, so that the later range check reports them.
    finite <- is.finite(values)
    values[finite] <- check_interrupt(interpolate(values[finite], knots$value, knots$rank))
    view <- replace_view_column(view, k, values)
  }
  view$center <- scaling$center
  view$multiplier <- scaling$multiplier
  view
}

# Converts `codes`, a matrix of columns by units, to original units. `columns` has the active
# column that each of its rows belongs to.
undo_scaling <- function(scaling, codes, columns = seq_len(nrow(codes))) {
  codes <- codes / scaling$multiplier[columns] + scaling$center[columns]
  ranked <- which(lengths(scaling$knots)[columns] > 0)
  for (rows in split(ranked, columns[ranked])) {
    knots <- scaling$knots[[columns[rows[1]]]]
    codes[rows, ] <- interpolate(codes[rows, ], knots$rank, knots$value)
  }
  undo_transforms(lapply(scaling$transforms, `[`, columns), codes)
}

# For each active column, whether undo_scaling() is nonlinear, so that it does not convert a mean of
# scaled values to the mean of the original ones.
is_nonlinear_scaling <- function(scaling) {
  nonlinear <- c(which(lengths(scaling$knots) > 0), which(scaling$transforms$method != "none"))
  seq_along(scaling$center) %in% nonlinear
}

# Whether the searched columns are in their original units, apart from `importance`.
is_unscaled <- function(preprocessor) {
  all(preprocessor$scale == "none") && is.null(preprocessor$scaling$transforms)
}

# Rejects scaling that would densify a sparse matrix. `distances` are the distances in use.
check_sparse_scale <- function(scale, distances) {
  if (scale == "rank") {
    abort("`scale = \"rank\"` would fill in a sparse matrix's zeros. Use another `scale`.")
  }
  shift_sensitive <- intersect(distances, profile_distances)
  if (scale != "none" && length(shift_sensitive) > 0) {
    abort(
      "`scale = ", quote_text(scale), "` with ", shift_sensitive[1], " distance would fill in a ",
      "sparse matrix's zeros. Use scale = \"none\"."
    )
  }
}
