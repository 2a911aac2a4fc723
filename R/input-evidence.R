# The evidence from which column roles are inferred. It is small and can be merged, so a table gives
# the same roles in memory and in partitions.

evidence_size <- 1000

# Returns:
#
#   values   by column name: the first `evidence_size` observed values of each text column and of
#            each numeric column whose name suggests a role. Of other numeric columns, two distinct
#            values, if the table has text columns
#   heads    by column name: the first `evidence_size` rows of the numeric and text columns near
#            either edge of the table, with their missing values
#   groups   the names of the grouping columns that the table declares
#
# `skipped_rows` are indices of rows to ignore. Partitioned data supplies `input$evidence`.
collect_evidence <- function(input, skipped_rows = NULL) {
  if (!is.null(input$evidence) || !is.null(input$sparse)) {
    return(input$evidence)
  }
  is_text_column <- if (is.null(input$data)) FALSE else vapply(input$vectors, is_text, NA)
  is_sampled <- is_text_column | has_role_name(input)
  is_numeric_column <- if (any(is_text_column)) vapply(input$vectors, is_number, NA) else FALSE
  positions <- which(is_sampled | is_numeric_column)
  values <- lapply(positions, function(position) {
    x <- get_input_column(input, position)
    if (length(skipped_rows) > 0) x <- x[-skipped_rows]
    if (is_sampled[position]) get_first_observed(x) else get_distinct_pair(x)
  })
  list(
    values = stats::setNames(values, input$name[positions]),
    heads = collect_column_heads(input, skipped_rows), groups = input$groups
  )
}

collect_column_heads <- function(input, skipped_rows) {
  positions <- find_edge_columns(input, 25)
  row_count <- min(input$row_count, evidence_size + length(skipped_rows))
  rows <- utils::head(setdiff(seq_len(row_count), skipped_rows), evidence_size)
  heads <- lapply(stats::setNames(positions, input$name[positions]), function(position) {
    x <- input$vectors[[position]]
    if (is_text(x)) {
      as.character(x[rows])
    } else if (is_number(x) && !nzchar(get_measurement_unit(x))) {
      c(get_numeric_block(input, position, rows))
    }
  })
  Filter(length, heads)
}

merge_evidence <- function(a, b) {
  for (name in names(b$values)) {
    a$values[name] <- list(utils::head(c(a$values[[name]], b$values[[name]]), evidence_size))
    if (is.numeric(b$values[[name]]) && isTRUE(attr(b$values[[name]], "is_pair"))) {
      a$values[[name]] <- get_distinct_pair(a$values[[name]])
    }
  }
  for (name in names(b$heads)) {
    a$heads[[name]] <- utils::head(c(a$heads[[name]], b$heads[[name]]), evidence_size)
  }
  a
}

# Returns text as character and numbers as double. Any other class gives NULL.
get_first_observed <- function(x) {
  drop_missing <- function(x) {
    if (is_text(x)) {
      x <- as.character(x)
      x[!is.na(x) & nzchar(x)]
    } else if (is_number(x)) {
      x <- as.double(peek_numbers(x))
      x[!is.na(x)]
    }
  }
  values <- drop_missing(utils::head(x, 4 * evidence_size))
  if (length(values) < evidence_size) values <- drop_missing(x)
  if (length(values) > 0) utils::head(values, evidence_size)
}

get_distinct_pair <- function(x) {
  x <- peek_numbers(x)
  find_distinct <- function(x) unique(as.double(x[!is.na(x)]))
  values <- find_distinct(utils::head(x, 100))
  if (length(values) < 2) values <- find_distinct(x)
  if (length(values) > 0) structure(utils::head(values, 2), is_pair = TRUE)
}

# Removes the values of `totals_rows`, from find_totals_rows(), from merged `evidence`. A partition
# cannot skip a row that holds the totals of all partitions.
remove_totals_evidence <- function(evidence, totals_rows) {
  for (row in totals_rows) {
    for (name in intersect(names(row$values), names(evidence$heads))) {
      is_total <- evidence$heads[[name]] %in% row$values[[name]]
      evidence$heads[[name]][is_total] <- NA
    }
    for (name in intersect(names(row$values), names(evidence$values))) {
      values <- evidence$values[[name]]
      evidence$values[name] <- list(values[!values %in% row$values[[name]]])
    }
  }
  evidence
}
