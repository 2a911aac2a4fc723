# Reading and writing text files, with errors that give the line number.
#
# A `text` is a subset of a file's lines: a list of `file` (the path), `lines` (UTF-8 strings) and
# `line_numbers` (their positions in the file). A `line_index` is an index into `lines`.

# Returns the text of `file` without blank lines and comments. Comments that start with one of
# `kept_prefixes` are kept.
read_text <- function(file, encoding, kept_prefixes) {
  check_path(file)
  if (!utils::file_test("-f", file)) {
    abort("`file` is ", quote_text(file), ", but there is no such file.")
  }
  check_encoding(encoding)
  lines <- check_interrupt(read_all_lines(file, encoding))
  byte_order_mark <- "^\\xEF\\xBB\\xBF"
  lines <- sub(byte_order_mark, "", lines, perl = TRUE, useBytes = TRUE)
  whitespace <- "(?:\\s|\\xC2?\\xA0)"
  kept_pattern <- paste0("(?:", paste(kept_prefixes, collapse = "|"), ")", whitespace)
  skipped_pattern <- paste0("^(?:", whitespace, "*$|(?!", kept_pattern, ")#)")
  line_numbers <- which(!grepl(skipped_pattern, lines, perl = TRUE, useBytes = TRUE))
  lines <- `Encoding<-`(lines[line_numbers], "UTF-8")
  text <- list(file = file, lines = check_interrupt(lines), line_numbers = line_numbers)
  check_lines(
    text, !validUTF8(lines),
    "the line is not ", encoding, " text. Save the file as UTF-8, or specify its `encoding`."
  )
  # Text copied from a web page can contain no-break spaces.
  text$lines <- gsub("\u00a0", " ", lines, fixed = TRUE)
  text
}

check_encoding <- function(encoding) {
  if (!is_string(encoding)) {
    abort("`encoding` must be a single string, such as \"latin1\".")
  }
  tryCatch(iconv("", encoding, "UTF-8"), error = function(error) {
    abort("`encoding` is ", quote_text(encoding), ", which is not listed by iconvlist().")
  })
}

# UTF-8 is read as bytes, so that an invalid line can be reported by its number, or skipped if it is
# a comment. readLines() converts other encodings to UTF-8 if it opens the connection itself.
read_all_lines <- function(file, encoding) {
  with_file_errors(file, "read", {
    check_compressed_length(file)
    connection <- gzfile(file, encoding = if (encoding == "UTF-8") "native.enc" else encoding)
    with_connection(connection, readLines, warn = FALSE, skipNul = TRUE)
  })
}

# R neither reports a truncated gzip or bzip2 file when reading, nor a full disk when writing one.
# This appends a sentinel stream to a copy of the file, which is readable only after a complete one.
check_compressed_length <- function(file) {
  magic_bytes <- with_connection(base::file(file, "rb", raw = TRUE), readBin, "raw", 2)
  open_compressed <- switch(paste(magic_bytes, collapse = ""), `1f8b` = gzfile, `425a` = bzfile)
  if (is.null(open_compressed)) {
    return(invisible())
  }
  copy_path <- tempfile()
  on.exit(unlink(copy_path))
  if (!file.copy(file, copy_path, copy.mode = FALSE)) stop("copying it to tempdir() failed")
  sentinel <- strrep("#", 100)
  with_connection(open_compressed(copy_path, "ab"), writeLines, text = c("", sentinel))
  lines <- with_connection(gzfile(copy_path, "rt"), readLines, warn = FALSE, skipNul = TRUE)
  if (!identical(lines[length(lines)], sentinel)) stop("the compressed data are truncated")
}

write_text <- function(lines, file) {
  is_compressed <- grepl("[.]gz$", file, ignore.case = TRUE)
  write_atomically(file, function(path) {
    connection <- if (is_compressed) gzfile(path, "wb") else base::file(path, "wb", raw = TRUE)
    with_connection(connection, writeLines, text = enc2utf8(lines), useBytes = TRUE)
    if (is_compressed && file.size(path) < 2) stop("no data could be written")
    if (is_compressed) check_compressed_length(path)
  })
}

check_path <- function(file) {
  if (missing(file) || !is_string(file) || !nzchar(file)) {
    abort("`file` must be the path of one file.")
  }
}

# Returns the extension in lower case, ignoring a final ".gz".
get_file_extension <- function(file) {
  sub(".*[.]", "", sub("[.]gz$", "", to_lower_case(basename(file))))
}

# Returns `callback(connection, ...)`, and closes the connection.
with_connection <- function(connection, callback, ...) {
  force(connection)
  on.exit(close(connection))
  callback(connection, ...)
}

select_lines <- function(text, index) {
  text[c("lines", "line_numbers")] <- list(text$lines[index], text$line_numbers[index])
  text
}

abort_at_line <- function(text, line_index, ...) {
  line_number <- text$line_numbers[line_index]
  abort("Line ", line_number, " of ", quote_text(text$file), ": ", ..., class = "file")
}

# Signals the message in `...` at the first line for which the logical vector `is_invalid` is TRUE.
check_lines <- function(text, is_invalid, ...) {
  if (any(is_invalid)) abort_at_line(text, which(is_invalid)[1], ...)
}

# Checks that `text` has the number of lines that the first line of the text `header` declares.
# `noun` is what each line holds, such as "row".
check_line_count <- function(text, expected_count, header, noun) {
  line_count <- length(text$lines)
  if (line_count > expected_count) {
    abort_at_line(
      text, expected_count + 1,
      "the line is past the ", format_count(expected_count, noun), " that the header declares."
    )
  }
  if (line_count < expected_count) {
    abort_at_line(
      header, 1, "the header declares ", format_count(expected_count, noun),
      ", but the file ends after ", format_integer(line_count), ", on line ",
      max(header$line_numbers, text$line_numbers), "."
    )
  }
}
