# The `order` of som_transitions(): its values as numbers, and its period.

# Converts `x` to numbers whose differences are intervals. Values that are not finite become NA.
as_time_points <- function(x) {
  if (!is_text(x)) {
    numbers <- as.double(as_bare_numbers(x))
    numbers[!is.finite(numbers)] <- NA
    return(if (is.object(x)) numbers else decode_calendar_numbers(numbers))
  }
  text <- get_levels(x)
  numbers <- parse_time_text(text)
  if (!anyNA(numbers)) {
    return(numbers[match(as.character(x), text)])
  }
  if (!is.factor(x)) {
    abort_argument(
      "`order` has the text ", quote_text(text[is.na(numbers)][1]), ", which is not a number or ",
      "an ISO 8601 date. Convert it to dates, or to a factor with the levels in order."
    )
  }
  as.double(x)
}

# Returns numbers or seconds for the distinct strings `text`, or NA where it cannot read them.
parse_time_text <- function(text) {
  numbers <- suppressWarnings(as.double(text))
  if (!anyNA(numbers)) {
    return(decode_calendar_numbers(numbers))
  }
  pattern <- "^\\d{4}-\\d\\d(-\\d\\d([ T]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?Z?)?)?$"
  text <- sub("Z", "", sub("T", " ", ifelse(matches_pattern(text, pattern), text, NA_character_)))
  completed <- paste0(text, substring("0000-01-01 00:00:00", nchar(text) + 1))
  as.double(as.POSIXct(completed, "UTC", format = "%Y-%m-%d %H:%M:%OS"))
}

# Converts numbers such as 202412 or 20241231 to days, if all of them are valid months or dates.
decode_calendar_numbers <- function(numbers) {
  is_between <- function(x, low, high) all(x > low & x < high & x == round(x), na.rm = TRUE)
  dates <- if (is_between(numbers, 180000, 220000)) 100 * numbers + 1 else numbers
  if (!is_between(dates, 1.8e7, 2.2e7)) {
    return(numbers)
  }
  distinct <- unique(dates[!is.na(dates)])
  days <- as.double(as.Date(as_text(distinct), "%Y%m%d"))
  if (anyNA(days)) numbers else days[match(dates, distinct)]
}

# Returns the period of the positive `intervals`, or Inf if they are irregular; see
# ?som_transitions. The tolerances admit months of 28 to 31 days, and days of 23 to 25 hours.
find_period <- function(intervals) {
  sorted <- sort(intervals)
  last_similar <- findInterval(1.15 * sorted, sorted)
  first <- which(last_similar - seq_along(sorted) + 1 >= length(sorted) / 4)[1]
  if (is.na(first)) {
    return(Inf)
  }
  period <- mean(sorted[first:last_similar[first]])
  # The error of `period` grows with the multiple, so long intervals are not evidence either way.
  ratios <- sorted[sorted < 6.5 * period] / period
  is_multiple <- abs(ratios - pmax(round(ratios), 1)) <= 0.15
  if (mean(is_multiple) >= 0.8) period else Inf
}
