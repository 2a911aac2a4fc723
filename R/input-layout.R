# Recognizes tables whose layout is not one variable per column and one observation per row, most
# often because a file was read with the wrong `sep`, `skip` or `header`.

# Whether some text column holds whole lines of a file. `evidence` is from collect_evidence().
is_unsplit_table <- function(input, evidence) {
  pattern <- if (length(input$name) == 1) "[;,|\\t]|\\d \\d" else "([;,|\\t][^;,|\\t ]*){5}"
  holds_lines <- function(values) mean(matches_pattern(values, pattern)) > 0.5
  any(vapply(Filter(is.character, evidence$values), holds_lines, NA))
}

# Whether `row` has no number in any of several text columns that otherwise hold numbers.
is_header_row <- function(input, row) {
  columns <- Filter(is_mostly_numbers, utils::head(Filter(is_text, input$data), 20))
  cells <- vapply(columns, function(x) as.character(x[row]), "")
  length(cells) > 1 && !any(matches_pattern(cells, formatted_number_pattern))
}

# Whether the columns have generated names, and only the first row is an arithmetic sequence, as
# years and wavelengths are. `positions` are the trained columns.
has_numeric_header <- function(input, positions) {
  has_generated_names <- !is.null(input$data) && all(grepl("^[VX]\\d+$", input$name[positions]))
  if (!has_generated_names || length(positions) < 5 || input$row_count < 3) {
    return(FALSE)
  }
  positions <- Filter(function(k) is_number(input$vectors[[k]]), utils::head(positions, 20))
  is_sequence <- function(row) {
    steps <- diff(c(get_numeric_block(input, positions, row)))
    length(steps) > 3 && isTRUE(all(steps == steps[1] & steps != 0))
  }
  is_sequence(1) && !is_sequence(2)
}

# Compares up to 30 columns with the corresponding rows.
is_distance_table <- function(input, positions) {
  size <- input$row_count
  is_square <- size > 2 && length(positions) == size && is.null(input$sparse)
  if (!is_square || !all(vapply(input$vectors[positions], is_number, NA))) {
    return(FALSE)
  }
  indices <- sample_evenly(size, 30)
  block <- get_numeric_block(input, positions[indices], indices)
  # Published tables often leave one triangle blank.
  block[is.na(block)] <- t(block)[is.na(block)]
  isTRUE(all(diag(block) == 0, block >= 0) && any(block > 0)) && isSymmetric(block, tol = 1e-6)
}

# The names of the column that holds the numbers of a long table, and of the one that names them.
value_name_pattern <- paste0(
  "^((obs|data|numeric|result|fact) ?)?(values?|val|wert|messwert|valeur|valore?|waarde|result|",
  "reading|measurement|estimate)$"
)
key_name_pattern <- paste0(
  "(^| )(indi[ck]at(or|eur|ore)|indicador|variable|var|measure|metric|param|parameter|",
  "series (name|code)|analyte|attribute|feature|question|key|merkmal|kennzahl)( name| label)?$"
)

# Returns the names of the `value` and `key` columns if the table has one row per observation and
# variable, and otherwise NULL. `positions` are the trained columns.
find_long_columns <- function(input, positions, evidence) {
  is_varying <- function(x) length(unique(x[!is.na(x)])) > 1
  is_numeric <- vapply(input$vectors[positions], is_number, NA)
  measured <- names(Filter(is_varying, evidence$values[input$name[positions[is_numeric]]]))
  has_repeats <- function(x) is.character(x) && length(unique(x)) <= length(x) / 2
  keys <- names(Filter(has_repeats, evidence$values))
  if (!length(measured) %in% 1:3 || length(keys) == 0) {
    return(NULL)
  }
  values <- measured[grepl(value_name_pattern, split_name_words(measured))]
  named_keys <- keys[grepl(key_name_pattern, split_name_words(keys))]
  if (length(measured) == 1) {
    numbers <- evidence$heads[[measured]]
    is_separating <- function(key) has_disjoint_groups(numbers, evidence$heads[[key]])
    named_keys <- c(named_keys, Filter(is_separating, keys))
    if (length(named_keys) > 0) values <- measured
  }
  # pivot_longer() calls the key "name".
  key <- c(named_keys, if (length(measured) == 1) intersect("name", keys))
  if (length(values) > 0 && length(key) > 0) list(value = values[1], key = key[1])
}

# Whether the `values` of some of the `groups` are over 20 times those of another, as they are for
# variables in different units. Either argument may be NULL.
has_disjoint_groups <- function(values, groups) {
  if (!is.numeric(values) || length(values) != length(groups)) {
    return(FALSE)
  }
  is_used <- !is.na(values) & values != 0
  members <- Filter(function(x) length(x) >= 5, split(abs(values[is_used]), groups[is_used]))
  quartiles <- vapply(members, stats::quantile, numeric(2), c(0.25, 0.75))
  length(members) > 1 && max(quartiles[1, ]) > 20 * min(quartiles[2, ])
}

# Returns the message for a long table, or NULL.
describe_long_table <- function(input, positions, evidence) {
  long <- if (!is.null(input$data)) find_long_columns(input, positions, evidence)
  if (!is.null(long)) {
    paste0(
      "The table looks long: ", quote_text(long$value), " mixes the variables that ",
      quote_text(long$key), " names. Give each its own column with reshape() or ",
      "tidyr::pivot_wider(). To train on it as it is, name it in `vars`."
    )
  }
}

# Returns advice for a table that data.table's fread() may have truncated, or NULL. It reads only
# one run of lines, and can choose another separator to make that run longer.
suggest_blank_lines <- function(input) {
  if (isTRUE(input$is_data_table)) {
    " fread() stops at a blank line; if the file has one, read it with blank.lines.skip = TRUE."
  }
}
