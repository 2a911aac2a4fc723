# Ordered factors, which are trained on as the ranks 1, 2, ... of their levels. A map saves the
# levels in `variables$rank_levels`, and has one numeric column for such a variable.

# Returns the levels of an ordered factor, including unused ones, or NULL for any other column.
get_rank_levels <- function(x) {
  levels <- if (is.ordered(x)) enc2utf8(levels(x))
  if (length(levels) > 0) intersect(levels, get_levels(levels))
}

# Converts a column to ranks by the text of its values. Numbers are already ranks, unless the
# `levels` are numbers too.
as_ranks <- function(x, levels, name) {
  if (!holds_ranks(x, levels)) {
    return(match_levels(x, levels, name))
  }
  ranks <- as_bare_numbers(x)
  invalid <- which(ranks < 0.5 | ranks > length(levels) + 0.5)[1]
  if (!is.na(invalid)) {
    abort(
      "Column ", quote_text(name), " must hold the levels ", format_list(levels), ", or their ",
      "ranks from 1 to ", length(levels), ", but has ", as_text(ranks[invalid]), "."
    )
  }
  ranks
}

holds_ranks <- function(x, levels) {
  is.numeric(x) && anyNA(suppressWarnings(as.double(levels)))
}

# The inverse of as_ranks() for the column `original`: returns whole ranks, numbers or text.
restore_rank_values <- function(ranks, levels, original) {
  values <- round_to_levels(ranks, levels)
  if (holds_ranks(original, levels)) {
    return(as.integer(values))
  }
  if (is.numeric(original)) as.double(levels)[values] else as.character(values)
}

# Returns the ordered factor whose levels are nearest to `ranks`.
round_to_levels <- function(ranks, levels) {
  indices <- as.integer(pmin(pmax(round(ranks), 1), length(levels)))
  structure(indices, levels = levels, class = c("ordered", "factor"))
}

# Combines the levels that two partitions declare for the ordered column `name`. Levels that only
# one of them has must fit into a single order.
merge_rank_levels <- function(a, b, name) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  sorted <- union(a, b)
  sorted <- sorted[order(utils::type.convert(sorted, as.is = TRUE, na.strings = character()))]
  is_consistent <- function(levels) {
    identical(intersect(levels, a), a) && identical(intersect(levels, b), b)
  }
  Find(is_consistent, list(a, b, sorted, union(a, b))) %||% abort(
    "The ordered column ", quote_text(name), " has the levels ", format_list(a), " in one part, ",
    "but ", format_list(b), " in another. Make `read` give it the same levels in each."
  )
}
