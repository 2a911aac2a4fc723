# Numeric columns: conversion for the C core, and detection of numbers stored as text.

as_numbers <- function(x, input, name) {
  if (is_number(x) || is_time(x)) {
    return(as_bare_numbers(x))
  }
  if (is_text(x) && length(get_levels(x)) == 0) {
    return(rep(NA, length(x)))
  }
  if (is_text(x)) check_not_numeric_text(x, input, name)
  abort(
    "Column ", quote_text(name), " of `", input$arg, "` must hold numbers, but is ",
    format_class(x), ". Convert it, or fit the map without it."
  )
}

# Matches formatted numbers such as 12,5 and 1,234.5 and 45% and $3 and <0.1 and (12).
formatted_number_pattern <- local({
  sign <- "(?:[-+(<>~=]|\\xE2\\x88\\x92|\\xE2\\x80\\x93|\\xE2\\x89[\\xA4\\xA5])"
  space <- "(?:\\s|\\xC2?\\xA0|\\xE2\\x80[\\x89\\xAF])"
  currency <- "(?:[$]|\\xC2?[\\xA3\\xA5]|\\xE2\\x82\\xAC)"
  digits <- paste0(
    "(?:\\d{1,3}(?:(?:[,.']|\\xE2\\x80\\x99|", space, ")\\d{3})+|",
    "\\d{1,2}(?:,\\d\\d)+,\\d{3}|\\d+)"
  )
  paste0(
    "^(?:", sign, "|", currency, "|", space, ")*(?:", digits, "(?:[.,]\\d*)?|[.,]\\d+)",
    "(?:[eE][-+]?\\d+)?(?:[-%)*]|", currency, "|", space, ")*$"
  )
})

# Matches common placeholders for a missing value, which count as neither numbers nor text.
missing_value_pattern <- paste0(
  "^\\s*(?:[-.?:*_x]*|n[./]?[ad]\\.?|nan|null|none|missing|no data|#.*[!?a]|",
  "\\xE2\\x80[\\x93\\x94\\xA6])\\s*$"
)

remove_unit_suffix <- function(text) {
  units <- "[mck]?m|[mk]?g|m?l|k?Wh?|lbs?|ft|mph|km/h|[MG]B|hp|cc|sec|min|kcal|USD|EUR"
  pattern <- paste0("(?<=\\d) ?(", units, "|\\xC2?\\xB0[CF])$")
  sub(pattern, "", text, perl = TRUE, useBytes = TRUE)
}

is_mostly_numbers <- function(x) {
  x <- x[!is.na(x)]
  text <- as.character(x[sample_evenly(length(x), 2000)])
  text <- text[!matches_pattern(text, missing_value_pattern)]
  # A few repeated amounts, such as doses, are categories.
  if (length(unique(text)) > 20) text <- remove_unit_suffix(text)
  length(text) > 0 && mean(matches_pattern(text, formatted_number_pattern)) > 0.5
}

plain_number_pattern <- "^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?\\s*$"

# Matches the labels of intervals, such as 3+, >= 5, 5-10 and "5 or more".
band_pattern <- paste0(
  "^\\s*(\\d+\\s*\\+|([<>]=?|\\xE2\\x89[\\xA4\\xA5])\\s*[\\d.]+|",
  "[\\d.]+\\s*(-|\\xE2\\x80\\x93|to)\\s*[\\d.]+)\\s*$|more|less|fewer|over|under|above|below|plus"
)

# Returns what a text column called `name` holds, judging by `values`, a sample without NA:
#
#   "text"      words, or the levels of a factor that was made from numbers
#   "code"      digits that label rows, such as "00601"
#   "band"      a few repeated numbers and intervals, such as "1", "2" and "3+"
#   "mixed"     a few repeated integers and words, such as "4", "6" and "rotary"
#   "numbers"   measurements that a file reader failed to parse
classify_numeric_text <- function(values, name, is_factor) {
  if (!is_mostly_numbers(values)) {
    return("text")
  }
  distinct <- get_levels(values)
  non_numeric <- distinct[!matches_pattern(distinct, plain_number_pattern)]
  # File readers never convert valid numbers to a factor, so this one is an intended category.
  if (is_factor && length(non_numeric) == 0) {
    return("text")
  }
  # factor() writes the levels of numbers with options(OutDec).
  local_numbers <- sub(getOption("OutDec"), ".", non_numeric, fixed = TRUE, useBytes = TRUE)
  is_local_factor <- is_factor & all(matches_pattern(local_numbers, plain_number_pattern))
  if (is_local_factor || has_code_name(name, distinct)) {
    return("code")
  }
  classify_few_levels(values, distinct, non_numeric, is_factor) %||%
    if (are_codes(distinct)) "code" else "numbers"
}

# Returns "band" or "mixed" if `values` repeat a few integers, and otherwise NULL.
classify_few_levels <- function(values, distinct, non_numeric, is_factor) {
  is_placeholder <- matches_pattern(non_numeric, missing_value_pattern)
  is_missing <- values %in% non_numeric[is_placeholder]
  if (length(distinct) > min(20, sum(!is_missing) / 2) || has_decimals(distinct)) {
    return(NULL)
  }
  if (all(matches_pattern(non_numeric, band_pattern))) {
    return(if (!any(matches_pattern(distinct, "^0\\d"))) "band")
  }
  # Rare placeholders in a character column mark missing measurements. A frequent one is a level.
  has_missing_values <- all(!is_factor, any(is_missing), mean(is_missing) < 1 / 3)
  if (!any(has_missing_values, matches_pattern(non_numeric, "\\d"))) "mixed"
}

has_decimals <- function(text) {
  any(matches_pattern(text, "^\\s*-?\\d*\\.\\d+\\s*$"))
}

has_code_name <- function(name, distinct) {
  suggests <- match_role_names(name)[1, ]
  is_weak_name <- any(suggests[c("person", "phone", "postal")]) &&
    !any(matches_pattern(distinct, "^\\s*-?\\d*[.,]\\d+\\s*$"))
  (is_weak_name || any(suggests[c("identifier", "code", "year", "date")])) &&
    !any(matches_pattern(distinct, "[%$]"))
}

# Codes have leading zeros, a fixed width, or letters before some values.
are_codes <- function(distinct) {
  is_digits <- matches_pattern(distinct, "^\\s*\\d+\\s*$")
  is_lettered <- matches_pattern(distinct, "^[a-z]+[-_]?\\d+$")
  widths <- nchar(distinct, "bytes")
  has_fixed_width <- all(is_digits, widths == widths[1], widths > 4)
  has_fixed_width || any(matches_pattern(distinct, "^0\\d+$")) ||
    (sum(is_lettered) > 1 && !has_decimals(distinct))
}

# Ends an error about a column of `input` that was selected by default or by a formula's dot.
suggest_exclusion <- function(input) {
  if (input$arg == "data") {
    " To exclude it, drop it or subtract it in the formula."
  } else {
    " To exclude it, drop it or name the other columns in `vars`."
  }
}

# One malformed cell makes a file reader return a numeric column as text. Raises an error for such a
# column, which would otherwise be silently excluded from training. `advice` ends the message.
check_not_numeric_text <- function(x, input, name, advice = NULL) {
  if (!is_mostly_numbers(x)) {
    return(invisible())
  }
  values <- as.character(x[!is.na(x)])
  if (classify_numeric_text(values, name, is.factor(x)) != "numbers") {
    return(invisible())
  }
  values <- unique(values)
  values <- values[!matches_pattern(values, "^\\s*$")]
  non_numeric <- values[!matches_pattern(values, plain_number_pattern)]
  value <- c(non_numeric, values)[1]
  row <- match(value, x)
  conversion <- if (is_header_row(input, row)) {
    paste(
      "That row has no number in other columns either. If it is a title, a header or a row of",
      "units, read the file again with `skip`, or remove the row and call type.convert()."
    )
  } else {
    paste0(suggest_conversion(value, non_numeric), advice)
  }
  abort(
    "Column ", quote_text(name), " of `", input$arg, "` holds numbers as text, such as ",
    quote_text(value), " in ", format_row(input, row), ". ", conversion
  )
}

# Matches (12), 12- and 12 after a typographic minus or dash.
negative_number_pattern <- "^\\s*(\\(|\\xE2\\x88\\x92|\\xE2\\x80\\x93).*\\d|\\d\\s*-\\s*$"

# Returns a sentence on how to convert `value`, one of the `non_numeric` values of a column.
suggest_conversion <- function(value, non_numeric) {
  has_comma <- grepl(",", value, fixed = TRUE, useBytes = TRUE)
  with_commas <- non_numeric[grepl(",", non_numeric, fixed = TRUE, useBytes = TRUE)]
  grouped_pattern <- "^\\D*[1-9]\\d{0,2}(,\\d\\d)*(,\\d{3})+(\\.\\d+)?\\D*$"
  if (length(non_numeric) == 0) {
    "Convert it with as.numeric()."
  } else if (matches_pattern(value, missing_value_pattern)) {
    paste0(
      "If that marks a missing value, convert the column with as.numeric(), or read the file ",
      "again with na.strings = ", quote_text(value), "."
    )
  } else if (matches_pattern(value, negative_number_pattern)) {
    "If that is a negative number, write it with a leading \"-\" before as.numeric()."
  } else if (has_comma && all(matches_pattern(with_commas, grouped_pattern))) {
    "If the comma separates thousands, remove it, as in as.numeric(gsub(\"[^-0-9.]\", \"\", x))."
  } else if (has_comma && any(matches_pattern(non_numeric, "\\d\\.\\d{3},"))) {
    "For a decimal comma, remove the points and then replace the comma with a point."
  } else if (has_comma) {
    paste(
      "For a decimal comma, read the file again with dec = \",\", or replace the comma with a",
      "point before as.numeric()."
    )
  } else {
    "Correct such values or remove their symbols, then convert the column with as.numeric()."
  }
}

abort_too_large <- function(input, row, position) {
  value <- get_input_column(input, position)[row]
  abort(
    "`", input$arg, "` has ", format(value), " in ", format_row(input, row), " of column ",
    quote_text(input$name[position]),
    if (is.finite(value)) ", which is too large to compute with",
    ". Replace it, with NA if it is unknown."
  )
}
