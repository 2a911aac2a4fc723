# Finds totals rows in a batch of parts; see input-totals.R and partition-batch.R.

# Whether one of the parts in `input`, which have `row_counts` rows, has a totals row of its own.
# Testing one row is slow, so only those that pass may_hold_sums() are tested.
has_part_totals <- function(input, row_counts) {
  summed <- find_summed_columns(input)
  values <- get_numeric_block(input, summed, seq_len(input$row_count))
  colnames(values) <- input$name[summed]
  part <- rep(seq_along(row_counts), row_counts)
  sums <- rowsum(values, part, na.rm = TRUE)
  nonzero_counts <- rowsum(sign(values)^2, part, na.rm = TRUE)
  is_labeled <- has_total_label(input)
  find_candidates <- function(rows, means = 0) {
    ratios <- (take_rows(sums, part[rows]) - means) / take_rows(values, rows)
    ratios[take_rows(nonzero_counts, part[rows]) <= 3] <- NA
    rows[may_hold_sums(abs(ratios - 2), is_labeled[rows])]
  }
  rows <- which(rowSums(!is.na(values)) > 0)
  # Either of the last two rows can hold means, which add to the sums.
  last <- which(!duplicated(part[rows], fromLast = TRUE) & duplicated(part[rows]))
  means <- take_rows(values, rows[c(last - 1, last)])
  paired <- find_candidates(rows[c(last, last - 1)], replace(means, is.na(means), 0))
  for (row in union(find_candidates(rows), paired)) {
    describe_rows <- function(rows) lapply(rows, describe_edge_row, input, summed, NULL)
    summary <- list(
      sums = stats::setNames(sums[part[row], ], colnames(values)),
      nonzero_counts = nonzero_counts[part[row], ], row_count = row_counts[[part[row]]],
      first = describe_rows(row),
      last = describe_rows(utils::tail(rows[part[rows] == part[row]], 2))
    )
    if (length(find_totals_rows(summary)) > 0) {
      return(TRUE)
    }
  }
  FALSE
}

# A necessary condition of is_sums_row(), for each row of the matrix of relative `errors`.
may_hold_sums <- function(errors, is_labeled) {
  count_below <- function(limit) rowSums(errors < limit, na.rm = TRUE)
  count_below(1e-9) > 0 | count_below(0.001) > 1 | (is_labeled & count_below(max_totals_error) > 0)
}

# For each row of `input`, whether its name or a text value announces totals.
has_total_label <- function(input) {
  texts <- c(Filter(is_text, input$data), if (is.character(input$row_names)) list(input$row_names))
  matches <- lapply(texts, function(text) matches_pattern(as.character(text), total_label_pattern))
  Reduce(`|`, matches, logical(input$row_count))
}
