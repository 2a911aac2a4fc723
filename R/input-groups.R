# Grouping of rows by the values of key columns. NA is a value like any other.

# A sample usually has every distinct value, which saves hashing or visiting all rows.
group_sample_size <- 10000

# Groups `row_count` rows by `columns`, a named list of atomic vectors. Returns each row's `group`,
# numbered from 1, and the `keys`: a data frame with each group's values, in no particular order.
group_rows <- function(columns, row_count) {
  index <- NULL
  for (column in columns) {
    values <- index_values(column)
    index <- if (is.null(index)) {
      values
    } else {
      # Integer arithmetic, unless it could overflow, avoids the hash table.
      stride <- as_count(as.double(values$count), as.double(index$count) * values$count)
      index_values((index$group - 1L) * stride + values$group)
    }
  }
  index <- index %||% list(group = rep(1L, row_count), count = min(row_count, 1L))
  keys <- lapply(columns, `[`, find_example_rows(index))
  list(group = index$group, keys = new_data_frame(keys, index$count))
}

# Returns one row of each group. `index` is from index_values().
find_example_rows <- function(index) {
  examples <- integer(index$count)
  rows <- sample_evenly(length(index$group), group_sample_size)
  examples[index$group[rows]] <- rows
  if (0 %in% examples) examples[index$group] <- seq_along(index$group)
  examples
}

# Numbers the distinct values of `x` from 1 to `count`, and returns each element's number as
# `group`.
index_values <- function(x) {
  x <- if (inherits(x, "integer64")) as_text(x) else as.vector(unclass(x))
  if (is.integer(x) && length(x) > 0 && isTRUE(min(x) >= 1 && max(x) <= length(x))) {
    is_used <- tabulate(x) > 0
    return(list(group = if (all(is_used)) x else cumsum(is_used)[x], count = sum(is_used)))
  }
  distinct <- unique(x[sample_evenly(length(x), group_sample_size)])
  group <- match(x, distinct)
  if (anyNA(group)) {
    unmatched <- which(is.na(group))
    others <- unique(x[unmatched])
    group[unmatched] <- length(distinct) + match(x[unmatched], others)
    distinct <- c(distinct, others)
  }
  list(group = group, count = length(distinct))
}

# Returns the order of the rows of the data frame `keys`, independent of the locale, with NA last.
order_keys <- function(keys) {
  if (length(keys) == 0) {
    return(seq_len(nrow(keys)))
  }
  do.call(order, c(unname(as.list(keys)), method = "radix"))
}

# Returns the rows `indices` of the data frame `keys`, without row names.
take_keys <- function(keys, indices) {
  new_data_frame(lapply(keys, `[`, indices), length(indices))
}
