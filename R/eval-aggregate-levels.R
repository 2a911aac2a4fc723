# Categorical columns in aggregate_rows(). Each partition can have other levels, so they are merged
# by name. The attribute `is_sorted` of a matrix of level weights is TRUE if the levels have no
# order of their own.

# For each of `positions`, whether the input column is categorical. A variable that was trained as a
# number never is.
is_categorical_column <- function(map, input, positions) {
  if (is.null(input$data %||% input$annotations)) {
    return(logical(length(positions)))
  }
  names <- input$name[positions]
  has_levels <- lengths(get_trained_levels(map, names)) > 0
  is_trained <- names %in% map$recipe$variables$name
  has_levels | (!is_trained & vapply(input$vectors[positions], is_text, NA))
}

# Returns a list with the levels of each of `names` in training, or NULL where it had none.
get_trained_levels <- function(map, names) {
  variables <- map$recipe$variables
  levels <- variables$levels
  is_ordered <- lengths(variables$rank_levels) > 0
  levels[which(is_ordered)] <- variables$rank_levels[is_ordered]
  levels[match(names, variables$name)]
}

# Returns the `levels` of the column `name` with the values `x`, the `index` of each value in them,
# and `is_sorted`. Blank text is missing.
encode_levels <- function(map, x, name) {
  values <- index_values(x)
  text <- enc2utf8(as_text(x[find_example_rows(values)]))
  trained_levels <- get_trained_levels(map, name)[[1]]
  declared_levels <- if (is.factor(x)) intersect(levels(x), get_levels(levels(x)))
  levels <- unique(c(trained_levels, declared_levels, get_levels(text)))
  check_level_count(levels, name)
  list(
    levels = levels, index = match(text, levels)[values$group],
    is_sorted = is.null(trained_levels) && is.null(declared_levels)
  )
}

check_level_count <- function(levels, name) {
  if (length(levels) > max_levels) {
    abort(
      "Column ", quote_text(name), " in `vars` has ", format_count(length(levels), "level"),
      ", past the limit of ", format_integer(max_levels), ". Merge levels, or omit it.",
      class = "limit"
    )
  }
}

# Returns a matrix of groups by levels, or NULL without levels. `column` is from encode_levels().
sum_level_weights <- function(column, weights, group, group_count) {
  level_count <- length(column$levels)
  if (level_count == 0) {
    return(NULL)
  }
  check_cell_count(group_count, level_count, max_groups)
  sums <- sum_weights(weights, (column$index - 1L) * group_count + group, group_count * level_count)
  sums <- matrix(as.double(sums), group_count, level_count, dimnames = list(NULL, column$levels))
  structure(sums, is_sorted = column$is_sorted)
}

# Stacks two matrices of level weights with `group_counts` rows. Either can be NULL.
bind_level_weights <- function(a, b, group_counts) {
  levels <- union(colnames(a), colnames(b))
  if (length(levels) == 0) {
    return(NULL)
  }
  weights <- matrix(0, sum(group_counts), length(levels), dimnames = list(NULL, levels))
  if (!is.null(a)) weights[seq_len(nrow(a)), colnames(a)] <- a
  if (!is.null(b)) weights[group_counts[1] + seq_len(nrow(b)), colnames(b)] <- b
  structure(weights, is_sorted = all(attr(a, "is_sorted"), attr(b, "is_sorted")))
}

sort_levels <- function(weights) {
  if (!isTRUE(attr(weights, "is_sorted"))) {
    return(weights)
  }
  weights[, order(colnames(weights), method = "radix"), drop = FALSE]
}

# Raises an error if a column of the aggregate `result` is text in some parts and numbers in others.
check_column_types <- function(result) {
  is_mixed <- !vapply(result$categories, is.null, NA) & result$statistics$count > 0
  if (any(is_mixed)) {
    abort(
      "Column ", quote_text(result$vars[is_mixed][1]), " holds text in some parts and numbers in ",
      "others. Make `read` give it the same type in each."
    )
  }
}
