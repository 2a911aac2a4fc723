# Parsing and formatting the whitespace-separated tokens of a text; see io-text.R.

# Returns a list with a character vector for each line.
tokenize_lines <- function(lines) {
  apply_in_blocks(lines, 500, function(block) strsplit(trimws(block), "[ \t]+", perl = TRUE))
}

# As tokenize_lines(), for lines of `column_count` values that may be followed by labels. An empty
# field before or between tabs, as a spreadsheet saves a missing value, becomes the token "". Tabs
# that only indent or align the values, which every line then has, separate no empty fields.
tokenize_value_lines <- function(lines, column_count) {
  if (length(lines) > 1) {
    if (all(grepl("^ *\t", lines))) lines <- trimws(lines, "left")
    is_aligned <- !any(grepl("\\S *\t *\\S", lines))
    if (is_aligned) lines <- gsub("\t[ \t]*(?=\\S)", "\t", lines, perl = TRUE)
  }
  tokens <- tokenize_lines(lines)
  has_empty_field <- grepl("(^|\t) *(\t|$)", lines)
  fields <- strsplit(paste0(trimws(lines[has_empty_field], whitespace = " "), "\t"), " *\t *| +")
  tokens[has_empty_field] <- lapply(fields[seq_len(sum(has_empty_field))], function(line_fields) {
    line_fields[nzchar(line_fields) | seq_along(line_fields) <= column_count]
  })
  tokens
}

# Quotes a token for an error message, truncated to 30 characters.
quote_token <- function(token) {
  quote_text(if (nchar(token) > 30) paste0(substr(token, 1, 30), "...") else token)
}

is_missing_token <- function(tokens) {
  tokens %in% c("x", "X", "NaN", "nan", "NAN", "-nan", "NA", "?", "")
}

# Converts `tokens` to finite numbers, or to NA if `allow_missing`. `line_index` locates the tokens
# in `text` for errors, and is recycled to their length.
parse_number_tokens <- function(tokens, text, line_index, allow_missing = FALSE) {
  numbers <- suppressWarnings(apply_in_blocks(tokens, 1e5, as.numeric))
  non_finite <- which(!is.finite(numbers))
  invalid <- non_finite[!allow_missing | !is_missing_token(tokens[non_finite])][1]
  if (!is.na(invalid)) {
    abort_at_line(
      text, rep_len(line_index, length(tokens))[invalid],
      "expected a finite number, found ", quote_token(tokens[invalid]), ".",
      if (grepl("[,;]", tokens[invalid])) " Use decimal points, and spaces or tabs between numbers."
    )
  }
  replace(numbers, non_finite, NA)
}

# Converts the `tokens` of one header line to whole numbers of at least `min_count` (recycled).
parse_count_tokens <- function(tokens, text, line_index, min_count = 1) {
  counts <- parse_number_tokens(tokens, text, line_index)
  invalid <- which(counts < min_count | counts != round(counts) | counts > .Machine$integer.max)[1]
  if (!is.na(invalid)) {
    abort_at_line(text, line_index, quote_token(tokens[invalid]), " is not a valid count.")
  }
  counts
}

# Returns a character matrix of the first `column_count` tokens of each line. The token counts are
# checked first, so a corrupt header cannot cause a large allocation.
build_token_matrix <- function(line_tokens, text, column_count, allow_extra = FALSE) {
  counts <- lengths(line_tokens)
  invalid <- which(counts < column_count | (counts > column_count & !allow_extra))[1]
  if (!is.na(invalid)) {
    abort_at_line(
      text, invalid, "found ", format_count(counts[invalid], "value"), ", but the header declares ",
      format_integer(column_count), "."
    )
  }
  tokens <- as.character(unlist(line_tokens))[sequence(counts) <= column_count]
  matrix(tokens, ncol = column_count, byrow = TRUE)
}

# `tokens` is a character matrix with a row for each line of `text`.
parse_number_matrix <- function(tokens, text, allow_missing) {
  transposed <- check_interrupt(t(check_interrupt(tokens)))
  numbers <- parse_number_tokens(transposed, text, col(transposed), allow_missing)
  matrix(numbers, ncol = ncol(tokens), byrow = TRUE)
}

# Uses 15 significant digits, or 17 where 15 do not round-trip.
format_number_tokens <- function(x) {
  tokens <- sprintf("%.15g", x)
  is_inexact <- as.numeric(tokens) != x
  replace(tokens, is_inexact, sprintf("%.17g", x[is_inexact]))
}

# Returns a string for each row of the numeric matrix `x`. `digits` is the number of significant
# digits, or NULL for as many as round-trip.
format_number_lines <- function(x, separator, digits = NULL) {
  format_block <- function(values) {
    if (is.null(digits)) format_number_tokens(values) else sprintf("%.*g", digits, values)
  }
  apply(matrix(apply_in_blocks(x, 2e4, format_block), nrow(x)), 1, paste, collapse = separator)
}

escaped_code_points <- c(utf8ToInt("%="), 1:32, 127, 160)

# Encodes each string as a single token with no special meaning to any reader. Whitespace, control
# characters, "=" and "%" are percent-encoded as in a URL, and the empty string becomes "%".
escape_tokens <- function(strings) {
  tokens <- enc2utf8(as.character(strings))
  for (code_point in escaped_code_points) {
    tokens <- gsub(intToUtf8(code_point), sprintf("%%%02X", code_point), tokens, fixed = TRUE)
  }
  replace(tokens, !nzchar(tokens), "%")
}

unescape_tokens <- function(tokens) {
  tokens[tokens == "%"] <- ""
  for (code_point in rev(escaped_code_points)) {
    tokens <- gsub(sprintf("%%%02X", code_point), intToUtf8(code_point), tokens, fixed = TRUE)
  }
  tokens
}

# Returns `names` if they are `column_count` distinct names.
check_header_names <- function(names, text, line_index, column_count) {
  if (length(names) != column_count) {
    abort_at_line(
      text, line_index, "found ", format_count(length(names), "name"), " for ",
      format_count(column_count, "column"), "."
    )
  }
  if (anyDuplicated(names)) {
    duplicate <- names[anyDuplicated(names)]
    abort_at_line(text, line_index, "two columns are named ", quote_token(duplicate), ".")
  }
  names
}
