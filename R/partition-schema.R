# The schema pass, the first pass of a fit: column types, levels and row counts.

# Returns new_input_spec() for the executor's data. `arguments` holds the `vars`, `id`, `y` and
# `weights` of som_fit().
scan_schema <- function(executor, arguments) {
  UseMethod("scan_schema")
}

#' @export
scan_schema.memory_executor <- function(executor, arguments) {
  new_input_spec(as_input_columns(executor$partition$data, "x"), arguments)
}

# The `input` of the result is a single placeholder row with the columns of the partitions.
#' @export
scan_schema.partition_executor <- function(executor, arguments) {
  # The checksum does not depend on the search for totals rows.
  checksum_job <- replace(arguments, "skip_totals", FALSE)
  scan <- load_or_run_pass(
    executor, "schema", scan_partition_schema, checksum_job, run_schema_pass(executor, arguments)
  )
  if (is.null(scan)) {
    abort("`x` has no rows in any part.")
  }
  numeric_text <- names(which(scan$numeric_text$votes > 0))
  if (length(numeric_text) > 0) abort(scan$numeric_text$messages[[numeric_text[1]]])
  executor$row_counts <- scan$row_counts
  schema <- scan$schema
  input <- as_input_columns(scan$matrix_row %||% new_data_frame(schema$examples, 1L), "x")
  input$evidence <- get_scanned_evidence(scan)
  input$totals_rows <- get_scanned_totals_rows(scan)
  input$levels <- lapply(scan$levels, get_levels)
  input_spec <- new_input_spec(input, arguments)
  rank_names <- intersect(input_spec$variables$name, names(scan$rank_levels))
  for (name in rank_names) {
    input_spec$variables$rank_levels[[match(name, input_spec$variables$name)]] <-
      scan$rank_levels[[name]]
  }
  if (!is.null(arguments$y)) {
    classes <- sort_classes(scan$classes, scan$class_orders)
    if (length(classes) > 0) input_spec$roles$y$values <- factor(NA, classes)
    input_spec$roles$y$is_empty <- scan$unlabeled
  }
  input_spec
}

# Returns the merged result of scan_partition_schema(). A totals row is recognized only at the ends
# of a partition, so a table with one is scanned again, and from then on read without batches.
run_schema_pass <- function(executor, arguments) {
  scan <- map_reduce(executor, scan_partition_schema, merge_schema_scans, arguments)
  has_totals <- isTRUE(scan$has_batches) &&
    (scan$has_part_totals || length(get_scanned_totals_rows(scan)) > 0)
  if (!has_totals) {
    return(scan)
  }
  executor$is_batched <- FALSE
  run_schema_pass(executor, arguments)
}

# Returns:
#
#   row_counts, checksums   named by the partition's key
#   schema                  from get_schema()
#   matrix_row              for a matrix, its first row
#   selected_names          the columns that a numeric `vars` selects
#   evidence                from collect_evidence()
#   sums, totals_rows       from summarize_column_sums(), and the totals rows of single partitions
#   has_batches             whether a batch was searched for totals rows, and `has_part_totals`
#   numeric_text            from vote_on_numeric_text()
#   levels                  the levels of each candidate text column, up to `max_levels` + 1
#   rank_levels             the levels of each candidate ordered factor
#   classes, class_orders   the outcome's levels, and get_class_order() of them
#   unlabeled               whether the outcome is missing in every row
scan_partition_schema <- function(partition, arguments, context) {
  input <- as_input_columns(partition$data, "x")
  schema <- get_schema(partition$data, partition$label)
  reserved <- unlist(lapply(c("id", "y", "weights"), function(arg) {
    name <- arguments[[arg]]
    if (is.character(name)) find_columns(input, name, paste0("`", arg, "` names"))
  }))
  vars <- if (!is.null(arguments$vars)) unlist(find_layers(input, arguments$vars))
  is_text_column <- schema$kinds == "text"
  positions <- setdiff(intersect(vars %||% seq_along(input$name), which(is_text_column)), reserved)
  texts <- stats::setNames(as.list(input$vectors[positions]), input$name[positions])
  rank_levels <- Filter(length, lapply(texts, get_rank_levels))
  texts <- texts[!names(texts) %in% names(rank_levels)]
  sums <- if (!isFALSE(arguments$skip_totals)) summarize_column_sums(input, partition$label)
  totals_rows <- find_totals_rows(sums)
  is_batch <- length(partition$part_row_counts) > 1 && isTRUE(arguments$skip_totals)
  y <- find_outcome(input, arguments$y)
  levels <- lapply(texts, function(text) limit_levels(get_levels(text)))
  tokens <- c(input$name, schema$kinds, unlist(c(levels, rank_levels)), levels(y$values))
  bytes <- as.integer(charToRaw(toString(enc2utf8(tokens))))
  list(
    row_counts = name_by_key(partition, partition$row_count),
    checksums = name_by_key(partition, compute_checksum(bytes / 1e4)),
    schema = schema,
    matrix_row = if (is.null(input$data)) take_rows(partition$data, 1),
    selected_names = if (is.numeric(unlist(arguments$vars))) input$name[vars],
    evidence = collect_evidence(input, vapply(totals_rows, `[[`, 0, "index")),
    sums = sums,
    totals_rows = totals_rows,
    has_batches = is_batch,
    has_part_totals = is_batch && has_part_totals(input, partition$part_row_counts),
    numeric_text = vote_on_numeric_text(texts, input, partition$label, is.null(vars)),
    levels = levels,
    rank_levels = rank_levels,
    classes = levels(y$values),
    class_orders = get_class_order(y, input),
    unlabeled = isTRUE(y$is_empty)
  )
}

merge_schema_scans <- function(a, b) {
  column_types <- c(a$schema$kinds, b$schema$kinds)
  a$numeric_text <- merge_numeric_text_votes(a$numeric_text, b$numeric_text, column_types)
  a$schema <- merge_schemas(a$schema, b$schema)
  if (!identical(a$selected_names, b$selected_names)) {
    abort(
      "`vars` selects columns by number, but ", b$schema$label, " has its columns in another ",
      "order than ", a$schema$label, ". Select them by name."
    )
  }
  a$row_counts <- c(a$row_counts, b$row_counts)
  a$checksums <- c(a$checksums, b$checksums)
  a["evidence"] <- list(merge_evidence(a$evidence, b$evidence))
  a["sums"] <- list(merge_column_sums(a$sums, b$sums))
  a["totals_rows"] <- list(c(a$totals_rows, b$totals_rows))
  a$has_batches <- a$has_batches || b$has_batches
  a$has_part_totals <- a$has_part_totals || b$has_part_totals
  for (name in names(b$levels)) {
    a$levels[[name]] <- limit_levels(union(a$levels[[name]], b$levels[[name]]))
  }
  for (name in names(b$rank_levels)) {
    a$rank_levels[[name]] <- merge_rank_levels(a$rank_levels[[name]], b$rank_levels[[name]], name)
  }
  a["classes"] <- list(union(a$classes, b$classes))
  a$class_orders <- union(a$class_orders, b$class_orders)
  a$unlabeled <- a$unlabeled && b$unlabeled
  a
}

# Keeps enough levels for check_levels() to reject a column that has too many.
limit_levels <- function(levels) {
  utils::head(levels, max_levels + 1)
}

get_scanned_evidence <- function(scan) {
  if (length(scan$totals_rows) > 0) {
    return(scan$evidence)
  }
  remove_totals_evidence(scan$evidence, find_totals_rows(scan$sums))
}

# Each file can have its own totals row, or the whole table can have one.
get_scanned_totals_rows <- function(scan) {
  as.list(if (length(scan$totals_rows) > 0) scan$totals_rows else find_totals_rows(scan$sums))
}

# Numbers stored as text ---------------------------------------------------------------------------

# A text column may contain only digits in one partition by chance. Each value therefore counts as
# one of the `votes` for or against the error, and the `messages` are kept until the pass ends.
vote_on_numeric_text <- function(texts, input, label, is_default) {
  advice <- if (is_default) suggest_exclusion(input)
  messages <- Map(function(text, name) {
    tryCatch(
      with_partition_label(label, check_not_numeric_text(text, input, name, advice)),
      error = conditionMessage
    )
  }, texts, names(texts))
  votes <- vapply(texts, function(text) sum(text != "", na.rm = TRUE), 0)
  list(votes = votes * ifelse(lengths(messages) > 0, 1, -1), messages = unlist(messages))
}

merge_numeric_text_votes <- function(a, b, column_types) {
  messages <- c(a$messages, b$messages)
  # No vote is needed if the column is numeric in another partition.
  confirmed <- intersect(names(messages), names(column_types)[column_types == "numbers"])
  if (length(confirmed) > 0) abort(messages[[confirmed[1]]])
  votes <- c(a$votes, b$votes)
  list(
    votes = if (length(votes) > 0) vapply(split(votes, names(votes)), sum, 0),
    messages = messages[!duplicated(names(messages))]
  )
}

# The order of classes -----------------------------------------------------------------------------

# Returns "text" if the outcome column is not a factor, "sorted" if its levels are in the order that
# factor() gives, and "custom" otherwise.
get_class_order <- function(y, input) {
  classes <- levels(y$values)
  if (length(classes) > 0 && !is.factor(get_input_column(input, y$positions))) {
    return("text")
  }
  if (identical(sort_classes(classes, "sorted"), classes)) "sorted" else "custom"
}

# `orders` holds get_class_order() of all partitions.
sort_classes <- function(classes, orders) {
  if ("text" %in% orders) {
    return(get_levels(classes))
  }
  if ("custom" %in% orders || length(classes) == 0) {
    return(classes)
  }
  classes[order(utils::type.convert(classes, as.is = TRUE, na.strings = character()))]
}
