# Conversion and inspection of single columns, whatever their class.

# Converts to character. Unlike as.character(), writes 100000 in full and does not round 16-digit
# integers.
as_text <- function(values) {
  if (inherits(values, "integer64")) check_installed("bit64", "A column of class integer64")
  if (is.double(values) && !is.object(values)) {
    is_whole <- !is.na(values) & values == round(values) & abs(values) < 2^53
    values <- replace(sprintf(c("%.15g", "%.0f")[is_whole + 1], values), is.na(values), NA)
  }
  as.character(values)
}

# Whether every value is missing or empty text. The first 100 values usually decide it.
is_empty_column <- function(x) {
  is_empty <- function(x) if (is_text(x)) length(get_levels(x)) == 0 else all(is.na(x))
  is.atomic(x) && is_empty(utils::head(x, 100)) && is_empty(x)
}

# The classes that store the numbers that they represent.
transparent_classes <- c(
  "AsIs", "ts", "table", "units", "Date", "POSIXct", "difftime", "haven_labelled",
  "hardhat_case_weights"
)

# Returns the numbers that a vector or matrix represents, without its class. Every numeric input is
# converted here. The result does not depend on which packages are loaded.
as_bare_numbers <- function(x) {
  if (!is.object(x)) {
    return(x)
  }
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  package <- if (inherits(x, "integer64")) "bit64" else attr(class(x), "package")
  if (isTRUE(package != ".GlobalEnv")) {
    check_installed(package, paste("A column of class", class(x)[1]))
  }
  is_transparent <- inherits(x, transparent_classes) && is.null(package)
  values <- if (is_transparent) unclass(x) else convert_with_method(x)
  user_missing <- find_user_missing(x, values)
  if (length(user_missing) > 0) values[user_missing] <- NA
  values
}

# Like as_bare_numbers(), for inspecting a column that may not be trained on. An integer64
# identifier can exceed the precision of a double, which deserves no warning here.
peek_numbers <- function(x) {
  if (is.object(x)) suppressWarnings(as_bare_numbers(x)) else x
}

# A vctrs class inherits an as.double() that fails unless the class defines a conversion.
convert_with_method <- function(x) {
  values <- tryCatch(as.double(x), vctrs_error = function(error) as.double(unclass(x)))
  if (is.matrix(x)) matrix(values, nrow(x), ncol(x)) else values
}

# Returns the indices of the `values` that the class of `x` declares missing, as SPSS files do.
find_user_missing <- function(x, values) {
  if (!inherits(x, "haven_labelled")) {
    return(which(is.na(x) & !is.na(values)))
  }
  range <- attr(x, "na_range", exact = TRUE) %||% c(Inf, -Inf)
  is_in_range <- values >= range[1] & values <= range[2]
  which(values %in% attr(x, "na_values", exact = TRUE) | is_in_range)
}

time_units <- c("dates", "date-times", "secs", "mins", "hours", "days", "weeks")

# Returns the measurement unit that the class of `x` declares, or "".
get_measurement_unit <- function(x) {
  if (!is.object(x)) {
    ""
  } else if (inherits(x, "Date")) {
    "dates"
  } else if (inherits(x, "POSIXt")) {
    "date-times"
  } else if (inherits(x, "difftime")) {
    units(x)
  } else if (inherits(x, "units")) {
    unit <- unclass(attr(x, "units"))
    paste(c(paste(unit$numerator, collapse = "*"), unit$denominator), collapse = "/")
  } else {
    ""
  }
}

# Returns the variable label that haven, Hmisc or labelled attached to `x`, or NA.
get_column_label <- function(x) {
  label <- attr(x, "label", exact = TRUE)
  if (is_string(label) && nzchar(label)) enc2utf8(as.vector(label)) else NA_character_
}

# Matches bytes, ignoring case, so that text in any encoding is safe to test.
matches_pattern <- function(text, pattern) {
  # A Turkish locale does not pair "I" with "i".
  text <- gsub("I", "i", text, fixed = TRUE, useBytes = TRUE)
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)
}

# Returns the distinct values in an order independent of the locale and of factor levels. Blank text
# counts as missing, because file readers return "" for an empty cell.
get_levels <- function(x) {
  values <- enc2utf8(as.character(unique(x)))
  sort(values[!is.na(values) & !matches_pattern(values, "^\\s*$")], method = "radix")
}

# Converts tokens to a factor, because som_fit() rejects character columns that look numeric.
as_token_factor <- function(tokens) {
  factor(tokens, get_levels(tokens))
}
