# Summaries other than the mean, of the `values` that aggregate_rows() keeps.

# The number of quantiles that represent a group whose rows cannot be repeated by their weights.
weighted_quantile_count <- 10000
max_repeated_rows <- 1e7

# Returns a matrix with one column per column of `values$view`. Its rows are the `group_count`
# groups, followed by all rows together. A group without an observed value gets NA.
summarize_groups <- function(values, group_count, summary, context) {
  if (identical(summary, stats::median)) {
    return(compute_group_medians(values, group_count, context))
  }
  group <- structure(values$group, levels = as.character(seq_len(group_count)), class = "factor")
  indices <- split(seq_along(group), group)
  weights <- get_weights(values$view)
  summarize <- new_summarizer(summary, weights)
  results <- vapply(seq_len(count_columns(values$view)), function(k) {
    x <- get_column(values$view, k)
    by_group <- vapply(indices, function(rows) summarize(x[rows], weights[rows]), 0)
    c(by_group, summarize(x, weights))
  }, numeric(group_count + 1))
  unname(results)
}

compute_group_medians <- function(values, group_count, context) {
  view <- values$view
  if (is.null(view$sparse)) {
    return(compute_medians(view, values$group, group_count, context))
  }
  blocks <- split_row_chunks(seq_len(count_columns(view)), count_rows(view))
  do.call(cbind, lapply(blocks, function(columns) {
    dense <- as_matrix_view(get_values(select_columns(view, columns)), weights = get_weights(view))
    compute_medians(dense, values$group, group_count, context)
  }))
}

# Returns a function of values, which can be missing, and their weights or NULL. `all_weights` are
# the weights of all groups.
new_summarizer <- function(summary, all_weights) {
  parameter <- intersect(c("w", "weights", "weight", "wt"), names(formals(args(summary))))[1]
  is_order_statistic <- identical(summary, min) || identical(summary, max)
  are_frequencies <- !is.null(all_weights) && all(all_weights == round(all_weights)) &&
    sum(all_weights) <= max_repeated_rows
  apply_summary <- function(x, weights) {
    if (!is.na(parameter)) {
      call <- as.call(c(quote(summary), quote(x), stats::setNames(list(quote(weights)), parameter)))
      eval(call, list(weights = weights %||% rep(1, length(x))))
    } else if (is.null(weights) || is_order_statistic) {
      summary(x)
    } else if (identical(summary, sum)) {
      sum(x * weights)
    } else if (identical(summary, length)) {
      sum(weights)
    } else {
      summary(if (are_frequencies) rep(x, weights) else compute_even_quantiles(x, weights))
    }
  }
  function(x, weights) {
    observed <- which(!is.na(x))
    if (length(observed) == 0) {
      return(NA_real_)
    }
    check_summary_value(apply_summary(x[observed], weights[observed]))
  }
}

check_summary_value <- function(value) {
  if (!is_number(value) || length(value) != 1) {
    abort_argument("`summary` must return one number, not ", format_invalid_value(value), ".")
  }
  as.double(value)
}

# Returns evenly spaced quantiles of the weighted distribution of `x`.
compute_even_quantiles <- function(x, weights) {
  runs <- encode_sorted_runs(x, weights)
  fractions <- (seq_len(weighted_quantile_count) - 0.5) / weighted_quantile_count
  runs$value[find_run(runs, fractions * max(runs$cumulative))]
}
