# Totals rows: a row that holds the sums of the other rows, and a row of means beside it. A map
# saves their values in `variables$totals` and treats them as empty rows, so they keep their index
# and get no unit.

# Blank lines and footnotes can follow a totals row, so this many last rows are searched.
max_trailing_rows <- 20

# The largest relative error of a value in a totals row.
max_totals_error <- 0.01

# In a longer table, only the first and the last two rows can hold totals.
max_searched_rows <- 10000

total_label_pattern <- "total|^\\W*(sum|summe|gesamt|all|overall|world)\\b"

get_edge_rows <- function(row_count) {
  unique(c(seq_len(min(row_count, 1)), utils::tail(seq_len(row_count), max_trailing_rows)))
}

# Returns a summary that merge_column_sums() can combine, or NULL if no row can hold totals:
#
#   sums, nonzero_counts   for the first 20 measured columns; the counts are from a sample
#   first, last            lists of describe_edge_row() of the first and the last two rows that
#                          have a number
#   largest                the same for the row with the largest value in the first measured column
#   row_count              the number of rows
#
# `label` names a partition. A whole table is summed only if one of those rows is extreme.
summarize_column_sums <- function(input, label = NULL) {
  positions <- find_dense_numbers(input)
  summed <- find_summed_columns(input, positions)
  rows <- get_edge_rows(input$row_count)
  rows <- rows[rowSums(!is.na(get_numeric_block(input, summed, rows))) > 0]
  last_rows <- utils::tail(rows, 2)
  is_whole_table <- is.null(label)
  if (length(rows) == 0 || (is_whole_table && !has_extreme_row(input, summed, c(1, last_rows)))) {
    return(NULL)
  }
  sum_column <- function(position) {
    sum(as.double(peek_numbers(get_input_column(input, position))), na.rm = TRUE)
  }
  sample <- get_numeric_block(input, summed, sample_evenly(input$row_count, evidence_size))
  describe_rows <- function(rows) lapply(rows, describe_edge_row, input, positions, label)
  searched_rows <- if (input$row_count <= max_searched_rows) seq_len(input$row_count)
  list(
    sums = stats::setNames(vapply(summed, sum_column, 0), input$name[summed]),
    nonzero_counts = stats::setNames(colSums(sample != 0, na.rm = TRUE), input$name[summed]),
    first = describe_rows(rows[1]), last = describe_rows(last_rows),
    largest = describe_rows(which.max(get_numeric_block(input, summed[1], searched_rows))),
    row_count = as.double(input$row_count)
  )
}

# Returns the positions of the numeric columns, or NULL for a sparse matrix.
find_dense_numbers <- function(input) {
  if (!is.null(input$data)) {
    which(vapply(input$vectors, is_number, NA))
  } else if (is.null(input$sparse)) {
    seq_along(input$name)
  }
}

find_summed_columns <- function(input, positions = find_dense_numbers(input)) {
  utils::head(positions[!has_role_name(input)[positions]], 20)
}

# Whether `rows` have a value of larger magnitude than a sample of the other rows. A short table
# always passes, because values of both signs can have a small sum.
has_extreme_row <- function(input, positions, rows) {
  if (input$row_count <= max_searched_rows) {
    return(TRUE)
  }
  find_maximums <- function(rows) {
    apply(abs(get_numeric_block(input, positions, rows)), 2, max, 0, na.rm = TRUE)
  }
  other_rows <- setdiff(sample_evenly(input$row_count, evidence_size), rows)
  any(find_maximums(rows) > 2 * find_maximums(other_rows))
}

# Returns the row's `index`, its `label` in messages, its `values` in the numeric columns at
# `positions`, and the `words` in it that announce totals.
describe_edge_row <- function(row, input, positions, label) {
  text <- lapply(Filter(is_text, input$data), function(x) as.character(x[row]))
  text <- as.character(c(unlist(text), if (is.character(input$row_names)) input$row_names[row]))
  list(
    index = row, label = paste(c(format_row(input, row), label), collapse = " of "),
    values = stats::setNames(c(get_numeric_block(input, positions, row)), input$name[positions]),
    words = text[matches_pattern(text, total_label_pattern)]
  )
}

# Returns a double matrix of `rows` by the numeric columns at `positions`.
get_numeric_block <- function(input, positions, rows) {
  indices <- outer(as.double(rows), input$offset[positions], `+`)
  values <- if (is.null(input$data) && length(positions) > 0) {
    input$vectors[[1]][c(indices)]
  } else {
    lapply(seq_along(positions), function(k) {
      peek_numbers(input$vectors[[positions[k]]])[indices[, k]]
    })
  }
  matrix(as.double(unlist(values)), length(rows), length(positions))
}

merge_column_sums <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  for (field in c("sums", "nonzero_counts")) {
    a[[field]] <- a[[field]] + b[[field]][names(a[[field]])]
  }
  a$last <- utils::tail(c(a$last, b$last), 2)
  candidates <- c(a$largest, b$largest)
  values <- vapply(candidates, function(row) row$values[names(a$sums)[1]], 0)
  a$largest <- candidates[which.max(values)]
  a$row_count <- a$row_count + b$row_count
  a
}

# Returns a list of the totals rows in the result of summarize_column_sums(): none, a row of sums,
# or that and a row of means.
find_totals_rows <- function(summary) {
  if (is.null(summary)) {
    return(NULL)
  }
  pair <- find_sums_and_means(summary)
  if (!is.null(pair)) {
    return(pair)
  }
  # Among a few small counts, some row can equal the sum of the others by chance.
  is_searched <- summary$row_count <= max_searched_rows && min(summary$nonzero_counts) > 8
  largest <- if (isTRUE(is_searched)) summary$largest
  candidates <- c(rev(summary$last), summary$first, largest)
  utils::head(Filter(function(row) is_sums_row(row, summary), candidates), 1)
}

# Other columns of a row of sums can hold means or rates, so half of the columns suffice.
is_sums_row <- function(row, summary) {
  values <- row$values[names(summary$sums)]
  is_tested <- is.finite(values) & values != 0 & summary$nonzero_counts > 3
  errors <- abs(summary$sums / values - 2)[which(is_tested)]
  has_label <- length(row$words) > 0
  # Small whole numbers of both signs cancel, and one of them often equals the sum by chance.
  is_cancelled <- values == round(values) & abs(values) < summary$nonzero_counts - 1
  is_evidence <- has_label | !is_cancelled[which(is_tested)]
  max_error <- if (has_label) max_totals_error else 0.001
  match_count <- sum(is_evidence & errors < max_error, na.rm = TRUE)
  is_exact <- isTRUE(all(errors < 1e-9)) && all(summary$nonzero_counts > 8, na.rm = TRUE)
  match_count >= if (has_label || is_exact) 1 else max(2, length(errors) / 2)
}

# Returns the last two rows of `summary` if they hold the sums and the means of the others, in
# either order.
find_sums_and_means <- function(summary) {
  for (rows in if (length(summary$last) == 2) list(summary$last, rev(summary$last))) {
    sums <- rows[[1]]$values[names(summary$sums)]
    means <- rows[[2]]$values[names(summary$sums)]
    errors <- abs(sums / means / (summary$row_count - 2) - 1)
    without_means <- replace(summary, "sums", list(summary$sums - replace(means, is.na(means), 0)))
    # Rounding and missing values make the ratio inexact.
    are_means <- sum(errors < 0.05, na.rm = TRUE) >= max(2, length(errors) / 2)
    if (are_means && is_sums_row(rows[[1]], without_means)) {
      return(summary$last)
    }
  }
}

# Returns the fields of describe_edge_row() for the totals rows of `input`, with `values` as a list.
# Partitioned data supplies `input$totals_rows`.
find_totals <- function(input, skip_totals) {
  rows <- if (!isFALSE(skip_totals)) {
    input$totals_rows %||% find_totals_rows(summarize_column_sums(input))
  }
  list(
    indices = if (is.null(input$totals_rows)) vapply(rows, `[[`, 0, "index"),
    labels = vapply(rows, `[[`, "", "label"),
    values = lapply(rows, `[[`, "values"),
    words = unlist(lapply(rows, `[[`, "words"))
  )
}

# Returns, for each of the variables `names`, its value in each totals row, or NULL if there is
# nothing to match. Variables that are not numeric get NA.
get_variable_totals <- function(totals, names) {
  values <- unlist(lapply(totals$values, `[`, names), use.names = FALSE)
  if (!all(is.na(values))) unname(split(values, seq_along(names)))
}

# Returns `variables` with the totals row of `input`, new rows for further training, if it has one.
add_new_totals <- function(variables, input) {
  totals <- find_totals(input, TRUE)
  values <- get_variable_totals(totals, variables$name)
  if (!is.null(values) && !identical(values, variables$totals)) {
    labels <- format_list(totals$labels, quote = FALSE)
    inform("Not trained on: ", labels, ", with the totals of the other rows.")
    variables$totals <- values
  }
  variables
}

count_totals_rows <- function(variables) {
  length(variables$totals[[1]])
}

# Returns the indices of the rows of `input` that equal a totals row of `variables`, which are at
# `positions`.
match_totals_rows <- function(variables, input, positions) {
  if (is.null(variables$totals) || !is.null(input$sparse)) {
    return(NULL)
  }
  is_numeric <- vapply(input$vectors[positions], is_number, NA)
  totals <- do.call(cbind, variables$totals)
  rows <- get_edge_rows(input$row_count)
  if (input$row_count <= max_searched_rows) {
    key <- which(is_numeric & !is.na(totals[1, ]))[1]
    values <- if (!is.na(key)) peek_numbers(get_input_column(input, positions[key]))
    rows <- union(rows, which(values %in% totals[, key]))
  }
  edges <- matrix(NA_real_, length(positions), length(rows))
  edges[is_numeric, ] <- t(get_numeric_block(input, positions[is_numeric], rows))
  matches <- lapply(which(rowSums(!is.na(totals)) > 0), function(k) {
    rows[colSums(edges == totals[k, ], na.rm = TRUE) == sum(!is.na(totals[k, ]))]
  })
  unique(unlist(matches))
}

# Returns `input` with missing values in `rows` of the columns at `positions`.
mask_input_rows <- function(input, positions, rows) {
  for (position in positions) {
    x <- get_input_column(input, position)
    input$vectors[[position]] <- replace(if (is_number(x)) as_bare_numbers(x) else x, rows, NA)
  }
  input$offset[positions] <- 0
  input
}

# Returns the data frame, matrix or vector `x` with missing values in `rows`.
mask_table_rows <- function(x, rows) {
  take_rows(x, replace(seq_len(NROW(x)), rows, NA))
}
