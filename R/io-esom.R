# The file formats of Databionic ESOM and somoclu: header lines that start with "%", followed by
# lines of numbers. Grid sizes are given as rows, then columns.

# The other digits mark classes, labels and ignored columns, which are all read as factors.
esom_column_types <- c(key = 9, data = 1)

is_esom <- function(text) {
  startsWith(trimws(text$lines[1]), "%")
}

# Returns the sections of a file: the texts `header` (without its "%" signs) and `body`, and
# `header_tokens`, a list with the tokens of each header line.
split_esom_sections <- function(text, min_header_lines) {
  lines <- trimws(text$lines)
  is_header <- cumsum(!startsWith(lines, "%")) == 0
  header <- select_lines(text, is_header)
  header$lines <- trimws(substring(lines[is_header], 2))
  check_lines(header, !nzchar(header$lines), "the header line is empty.")
  if (sum(is_header) < min_header_lines) {
    abort_at_line(
      header, sum(is_header),
      "the header ends here, but needs ", min_header_lines, " lines that start with \"%\"."
    )
  }
  body <- select_lines(text, !is_header)
  list(header = header, header_tokens = tokenize_lines(header$lines), body = body)
}

# Parses a header line of counts. `description` says in an error what the line must contain.
parse_esom_counts <- function(sections, line_index, allowed_lengths, description) {
  tokens <- sections$header_tokens[[line_index]]
  if (!length(tokens) %in% allowed_lengths) {
    abort_at_line(sections$header, line_index, "expected ", description, ".")
  }
  min_count <- c(1, 1, 0)[seq_along(tokens)]
  parse_count_tokens(tokens, sections$header, line_index, min_count)
}

check_esom_body_length <- function(sections, expected_count, noun) {
  check_line_count(sections$body, expected_count, select_lines(sections$header, 1), noun)
}

read_esom_map <- function(text, comments) {
  sections <- split_esom_sections(text, 2)
  counts <- parse_esom_counts(
    sections, 1, 2:3, "the map's row and column counts. For a data file, use som_read_data()"
  )
  torus_flag <- c(counts, 0)[3]
  check_lines(sections$header, torus_flag > 1, "the third number must be 1 for a torus, or 0.")
  check_esom_body_length(sections, prod(counts[1:2]), "unit")
  table <- parse_esom_table(drop_position_types(sections), allow_missing = FALSE)
  new_esom_record(table$numbers, counts[2:1], torus_flag, columns = table$names[table$types == 1])
}

# Some writers of .wts files declare two more columns in the header than the codes have. Returns the
# sections with a type of 1 for each actual column, and without the first two of any surplus names.
drop_position_types <- function(sections) {
  column_count <- length(tokenize_lines(sections$body$lines[1])[[1]])
  token_counts <- lengths(sections$header_tokens)
  if (isTRUE(token_counts[3] == column_count + 2)) {
    sections$header_tokens[[3]] <- rep("1", column_count)
    if (isTRUE(token_counts[4] == column_count + 2)) {
      sections$header_tokens[[4]] <- sections$header_tokens[[4]][-(1:2)]
    }
  }
  sections
}

new_esom_record <- function(codes, size, torus_flag, ...) {
  new_exchange_record(codes, size, "rect", "ESOM", wrap = c(torus_flag, torus_flag), ...)
}

read_esom_data <- function(text, comments) {
  extension <- get_file_extension(text$file)
  table <- if (extension %in% c("cls", "bm", "umx")) {
    parse_esom_results(text, extension)
  } else {
    parse_esom_rows(text)
  }
  is_data <- table$types == esom_column_types[["data"]]
  names <- fill_names(table$names, length(table$types))
  if (is.null(table$names)) names[is_data] <- fill_names(NULL, ncol(table$numbers))
  tokens <- replace(table$tokens, is_missing_token(table$tokens), NA)
  key_index <- match(esom_column_types[["key"]], table$types, 0)
  label_indices <- setdiff(which(!is_data), key_index)
  labels <- split_matrix_columns(tokens[, label_indices, drop = FALSE], names[label_indices])
  columns <- c(split_matrix_columns(table$numbers, names[is_data]), lapply(labels, as_token_factor))
  data <- new_data_frame(stats::setNames(columns, make.unique(names(columns))), nrow(tokens))
  if (key_index > 0) rownames(data) <- parse_esom_keys(table$tokens[, key_index], table$text)
  data
}

parse_esom_rows <- function(text) {
  sections <- split_esom_sections(text, 2)
  row_count <- parse_esom_counts(sections, 1, 1, "the number of rows. For a map, use som_read()")
  check_esom_body_length(sections, row_count, "row")
  parse_esom_table(sections, allow_missing = TRUE)
}

# Parses a file of classes (.cls), BMUs (.bm) or U-matrix heights (.umx). These have no header line
# of column types or names.
parse_esom_results <- function(text, extension) {
  sections <- split_esom_sections(text, if (extension == "bm") 2 else 1)
  size <- switch(extension,
    cls = parse_esom_counts(sections, 1, 1, "the number of rows"),
    bm = parse_esom_counts(sections, 2, 1, "the number of rows"),
    umx = parse_esom_counts(sections, 1, 2:3, "the map's row and column counts")
  )
  check_esom_body_length(sections, size[1], "row")
  types <- switch(extension, cls = c(key = 9, class = 3), bm = c(key = 9, row = 1, column = 1))
  table <- parse_esom_body(sections$body, size[2], types, allow_missing = TRUE)
  c(table, list(names = names(types)))
}

# Returns the result of parse_esom_body(), with any column `names`. The line of types takes
# precedence over the column count, which may exclude the key.
parse_esom_table <- function(sections, allow_missing) {
  header <- sections$header
  column_count <- parse_esom_counts(sections, 2, 1, "the number of columns")
  check_lines(header, seq_along(header$lines) > 4, "the header must have at most 4 lines.")
  types <- if (length(header$lines) > 2) parse_number_tokens(sections$header_tokens[[3]], header, 3)
  if (!is.null(types) && !(all(types %in% 0:9) && any(types == 1))) {
    abort_at_line(
      header, 3, "the valid column types are 0 to 9, and at least one must be 1 (data)."
    )
  }
  table <- parse_esom_body(sections$body, column_count, types, allow_missing)
  if (length(header$lines) == 4) {
    # Tab-separated names can contain spaces.
    names <- trimws(strsplit(header$lines[4], "\t+")[[1]])
    if (length(names) != length(types)) names <- sections$header_tokens[[4]]
    table$names <- check_header_names(names, header, 4, length(types))
  }
  table
}

# Returns `text`, the matrix `tokens` of all columns, their `types`, and the matrix `numbers` of the
# data columns. If `types` is NULL, there are `column_count` data columns.
parse_esom_body <- function(text, column_count, types, allow_missing) {
  if (!is.null(types)) column_count <- length(types)
  tokens <- build_token_matrix(tokenize_value_lines(text$lines, column_count), text, column_count)
  types <- types %||% rep(1, column_count)
  numbers <- parse_number_matrix(tokens[, types == 1, drop = FALSE], text, allow_missing)
  list(text = text, tokens = tokens, types = types, numbers = numbers)
}

parse_esom_keys <- function(tokens, text) {
  keys <- if (all(grepl("^\\d{1,9}$", tokens))) as.integer(tokens) else tokens
  check_lines(text, duplicated(keys), "an earlier row has the same key.")
  keys
}

format_esom_map <- function(record) {
  size <- c(record$size, 1)[1:2]
  torus_flag <- as.numeric(length(record$size) == 2 && all(record$wrap == 1))
  column_count <- ncol(record$codes)
  header <- lapply(list(c(rev(size), if (torus_flag == 1) 1), column_count), format_number_tokens)
  if (!is.null(record$columns)) {
    header <- c(header, list(rep("1", column_count), escape_tokens(record$columns)))
  }
  list(
    header = paste0("% ", vapply(header, paste, "", collapse = "\t")),
    body = format_number_lines(record$codes, "\t"),
    implied_record = new_esom_record(record$codes, size, torus_flag, columns = record$columns),
    is_rounded = FALSE
  )
}
