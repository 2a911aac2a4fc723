# The file formats of SOM_PAK and the SOM Toolbox: a header, followed by a line of numbers and
# labels for each row or unit. A comment that starts with "#n" names the columns.

som_pak_shapes <- c(hexa = "hex", rect = "rect")
max_labels_per_row <- 100

# SOM_PAK rejects a file with a longer line, even in a comment.
max_som_pak_line_bytes <- 9999

read_som_pak_map <- function(text, comments) {
  header <- to_lower_case(tokenize_lines(text$lines[1])[[1]])
  table <- parse_som_pak_table(text, comments, allow_missing = FALSE)
  check_lines(
    text, !length(header) %in% 4:5,
    "expected a map header such as \"5 hexa 12 8 bubble\". For a data file, use som_read_data()."
  )
  shape <- header[2]
  kernel <- c(header, "bubble")[5]
  check_lines(
    text, !shape %in% names(som_pak_shapes),
    "the shape must be hexa or rect, not ", quote_token(shape), "."
  )
  check_lines(
    text, !kernel %in% c("bubble", "gaussian"),
    "the kernel must be bubble or gaussian, not ", quote_token(kernel), "."
  )
  size <- parse_count_tokens(header[3:4], text, 1)
  check_line_count(table$text, prod(size), select_lines(text, 1), "unit")
  trailing <- table$trailing
  check_lines(
    table$text, tabulate(trailing$row[is_row_qualifier(trailing$token)]) > 0,
    "weight= and fixed= are valid only for rows of data, not for a map's units."
  )
  new_som_pak_record(
    table$numbers, size, som_pak_shapes[[shape]], kernel,
    columns = table$names,
    label_counts = tabulate(trailing$row, prod(size)), labels = trailing$token
  )
}

new_som_pak_record <- function(codes, size, shape, kernel, ...) {
  new_exchange_record(codes, size, shape, "SOM_PAK", kernel = kernel, ...)
}

read_som_pak_data <- function(text, comments) {
  table <- parse_som_pak_table(text, comments, allow_missing = TRUE)
  is_qualifier <- is_row_qualifier(table$trailing$token)
  columns <- c(
    split_matrix_columns(table$numbers, table$names),
    build_label_columns(lapply(table$trailing, `[`, !is_qualifier), table$text),
    build_qualifier_columns(lapply(table$trailing, `[`, is_qualifier), table$text)
  )
  new_data_frame(stats::setNames(columns, make.unique(names(columns))), nrow(table$numbers))
}

# Returns the body as `text`, its matrix of `numbers`, any column `names`, and `trailing`: each
# `token` that follows the numbers of a line, with the index of its `row`.
parse_som_pak_table <- function(text, comments, allow_missing) {
  header <- tokenize_lines(text$lines[1])[[1]]
  column_count <- parse_count_tokens(header[1], text, 1)
  check_lines(
    text, length(header) > 1 && !grepl("^([[:alpha:]]|#)", header[2]),
    "the header must come first, with the number of columns alone or as in \"5 hexa 12 8 bubble\"."
  )
  check_lines(text, length(text$lines) == 1, "the file has no lines after the header.")
  body <- select_lines(text, -1)
  line_tokens <- tokenize_value_lines(body$lines, column_count)
  tokens <- build_token_matrix(line_tokens, body, column_count, allow_extra = TRUE)
  numbers <- parse_number_matrix(tokens, body, allow_missing)
  is_trailing <- sequence(lengths(line_tokens)) > column_count
  trailing <- list(
    token = unlist(line_tokens)[is_trailing],
    row = rep(seq_along(line_tokens), lengths(line_tokens))[is_trailing]
  )
  names <- parse_som_pak_names(comments, column_count)
  list(text = body, numbers = numbers, names = names, trailing = trailing)
}

parse_som_pak_names <- function(comments, column_count) {
  line_index <- which(startsWith(comments$lines, "#n"))[1]
  if (!is.na(line_index)) {
    names <- tokenize_lines(comments$lines[line_index])[[1]][-1]
    check_header_names(names, comments, line_index, column_count)
  }
}

is_row_qualifier <- function(tokens) {
  grepl("^(weight|fixed)=", tokens)
}

# Returns the factors `label`, `label2`, ... from trailing tokens; see parse_som_pak_table().
build_label_columns <- function(labels, text) {
  row_count <- length(text$lines)
  counts <- tabulate(labels$row, row_count)
  check_lines(
    text, counts > max_labels_per_row, "a row can have at most ", max_labels_per_row, " labels."
  )
  index_in_row <- sequence(counts)
  columns <- lapply(seq_len(max(counts)), function(index) {
    selected <- index_in_row == index
    as_token_factor(replace(rep(NA, row_count), labels$row[selected], labels$token[selected]))
  })
  stats::setNames(columns, sub("^label1$", "label", sprintf("label%d", seq_along(columns))))
}

# Returns the columns `weight`, `fixed_x` and `fixed_y`, if the trailing tokens have them.
build_qualifier_columns <- function(qualifiers, text) {
  row_count <- length(text$lines)
  columns <- list()
  is_weight <- startsWith(qualifiers$token, "weight=")
  values <- sub("^[a-z]+=", "", qualifiers$token)
  if (any(is_weight)) {
    row <- qualifiers$row[is_weight]
    weights <- parse_number_tokens(values[is_weight], text, row)
    columns$weight <- replace(rep(1, row_count), row, weights)
    inform(
      "The file has row weights. Fit with weights = \"weight\"; otherwise that column is used as ",
      "a training variable."
    )
  }
  if (!all(is_weight)) {
    row <- qualifiers$row[!is_weight]
    positions <- values[!is_weight]
    check_lines(
      text, tabulate(row[!grepl("^\\d+,\\d+$", positions)]) > 0,
      "expected a fixed position such as fixed=3,4."
    )
    columns$fixed_x <- as_token_factor(replace(rep(NA, row_count), row, sub(",.*", "", positions)))
    columns$fixed_y <- as_token_factor(replace(rep(NA, row_count), row, sub(".*,", "", positions)))
  }
  columns
}

format_som_pak_map <- function(record) {
  size <- c(record$size, 1)[1:2]
  kernel <- if (record$kernel == "bubble") "bubble" else "gaussian"
  shape <- names(which(som_pak_shapes == record$shape))
  header <- c(format_number_tokens(ncol(record$codes)), shape, format_number_tokens(size), kernel)
  labels <- split_runs(escape_tokens(record$labels), record$label_counts %||% integer(prod(size)))
  label_suffixes <- vapply(labels, function(tokens) paste(c("", tokens), collapse = " "), "")
  body <- paste0(format_number_lines(record$codes, " "), label_suffixes)
  is_rounded <- nchar(body, "bytes") > max_som_pak_line_bytes
  if (any(is_rounded)) body <- format_rounded_codes(record$codes, label_suffixes) %||% body
  names_line <- paste(c("#n", escape_tokens(record$columns)), collapse = " ")
  has_names_line <- !is.null(record$columns) && nchar(names_line, "bytes") <= max_som_pak_line_bytes
  list(
    header = c(paste(header, collapse = " "), if (has_names_line) names_line),
    body = body,
    implied_record = new_som_pak_record(
      record$codes, size, record$shape, kernel,
      columns = if (has_names_line) record$columns,
      label_counts = record$label_counts, labels = record$labels
    ),
    is_rounded = any(is_rounded) && all(nchar(body, "bytes") <= max_som_pak_line_bytes)
  )
}

# Returns the code lines with the most digits that fit SOM_PAK's limit, or NULL after a warning.
# SOM_PAK computes in single precision, which needs 9 digits, and itself writes 6.
format_rounded_codes <- function(codes, label_suffixes) {
  for (digits in 9:6) {
    lines <- paste0(format_number_lines(codes, " ", digits), label_suffixes)
    if (all(nchar(lines, "bytes") <= max_som_pak_line_bytes)) {
      return(lines)
    }
  }
  warn(
    "A code of ", format_count(ncol(codes), "column"), " does not fit in SOM_PAK's limit of ",
    format_count(max_som_pak_line_bytes, "character"), " per line. som_read() can read this ",
    "file, but SOM_PAK cannot."
  )
  NULL
}
