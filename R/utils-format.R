# Formatting of names, lists and numbers for messages and printed output.

quote_text <- function(x) {
  encodeString(as.character(x), quote = "\"")
}

# Formats `x` as "a, b and c", with the conjunction `last`. Elements after the first `max_items` are
# counted instead of listed.
format_list <- function(x, max_items = 5, last = "and", quote = TRUE) {
  listed <- utils::head(x, max_items)
  items <- c(
    if (quote) quote_text(listed) else listed,
    if (length(x) > max_items) paste(format_integer(length(x) - max_items), "more")
  )
  if (length(items) < 2) {
    return(paste(items, collapse = ""))
  }
  paste(paste(utils::head(items, -1), collapse = ", "), last, items[length(items)])
}

format_integer <- function(n) {
  formatC(n, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

format_count <- function(n, noun) {
  paste(format_integer(n), if (n == 1) noun else paste0(noun, "s"))
}

# Returns " Did you mean ...?" with the choice closest to `name`, or "" if none is close.
suggest_name <- function(name, choices) {
  if (length(choices) == 0 || !all(validEnc(c(name, choices)))) {
    return("")
  }
  edit_distances <- utils::adist(to_lower_case(name), to_lower_case(choices))[1, ]
  edit_distances[nzchar(name) & (startsWith(choices, name) | startsWith(name, choices))] <- 1
  if (!isTRUE(min(edit_distances) <= max(1, nchar(name) / 3))) {
    return("")
  }
  paste0(" Did you mean ", quote_text(choices[which.min(edit_distances)]), "?")
}

format_number <- function(x) {
  vapply(x, format, "", digits = 3)
}

format_percent <- function(fraction) {
  is_tiny <- fraction > 0 & fraction < 0.0005
  text <- paste0(sub("\\.0$", "", sprintf("%.1f", 100 * fraction)), "%")
  ifelse(is.na(fraction), "NA", ifelse(is_tiny, "<0.1%", text))
}

format_class <- function(x) {
  if (is.null(x)) "NULL" else paste("an object of class", quote_text(class(x)[1]))
}

# Describes a rejected argument: a short atomic vector by its value, anything else by its class.
format_invalid_value <- function(x) {
  if (is_string(x)) {
    return(quote_text(x))
  }
  if (is.null(x) || !is.atomic(x) || is.object(x)) {
    return(format_class(x))
  }
  if (length(x) > 5) format_count(length(x), "value") else deparse1(as.vector(x), control = NULL)
}

# Like tolower(), which converts "I" to a dotless letter in a Turkish locale.
to_lower_case <- function(text) {
  tolower(chartr("I\u0130", "ii", text))
}

# Returns valid UTF-8 without control characters, which graphics devices cannot measure.
clean_text <- function(text, keep_breaks = FALSE) {
  text <- iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "?")
  control <- if (keep_breaks) "[\\x01-\\x09\\x0b-\\x1f\\x7f]" else "[\\x01-\\x1f\\x7f]"
  gsub(control, " ", text, perl = TRUE)
}
