# Recognizes numeric columns that label rows by their values alone, in any language. The patterns
# are ones that measurements hardly ever have, such as consecutive numbers or valid yyyymmdd dates.

min_role_values <- 10

# Returns a name in `exclusion_reasons`, or NA, for each of the numeric columns at `positions` that
# have no role by name. `evidence` is from collect_evidence().
infer_roles_from_values <- function(input, positions, evidence) {
  roles <- rep(NA_character_, length(positions))
  heads <- evidence$heads[input$name[positions]]
  is_whole <- vapply(heads, function(x) is.numeric(x) && is_whole_valued(x), NA)
  candidates <- which(is_whole)
  for (k in candidates[!is_measurement_name(input$name[positions[candidates]])]) {
    values <- heads[[k]][is.finite(heads[[k]])]
    if (length(values) >= min_role_values && max(values) > min(values)) {
      roles[k] <- match_role_values(values, is_first = positions[k] == 1)
    }
  }
  # Several channels of one instrument can all lie in the range of years.
  roles[roles %in% names(which(table(roles) > 3))] <- NA
  if (sum(is.na(roles)) < 2) roles[] <- NA
  roles
}

# `values` are whole numbers. `is_first` says whether they are the first column of the table.
match_role_values <- function(values, is_first) {
  if (is_within(values, 1900, 2035)) {
    "year"
  } else if (are_calendar_digits(values) || are_timestamps(values)) {
    "date"
  } else if (are_serial_numbers(values, is_first) || are_long_identifiers(values)) {
    "identifier"
  } else {
    NA_character_
  }
}

# Whether all `values` read as yyyymm or yyyymmdd, optionally followed by hh, mm and ss.
are_calendar_digits <- function(values) {
  time <- "(([01]\\d|2[0-3])([0-5]\\d){0,2})?"
  pattern <- paste0("^(19|20)\\d\\d(0[1-9]|1[0-2])((0[1-9]|[12]\\d|3[01])", time, ")?$")
  min(values) >= 190001 && length(unique(values)) > 2 &&
    all(grepl(pattern, sprintf("%.0f", values)))
}

# Unix times within a few years, or spreadsheet dates of successive days, weeks or months.
are_timestamps <- function(values) {
  if (is_within(values, 32874, 51136)) {
    steps <- diff(sort(unique(values)))
    shares <- c(mean(steps == 1), mean(steps == 7), mean(steps %in% 28:31))
    return(length(steps) >= 5 && max(shares) >= 0.7)
  }
  is_unix_time(values) && diff(range(values)) < 0.1 * max(values)
}

# Each number of an interval once, in any order. Below 1,000 such numbers can be the design of an
# experiment, so only a first column that starts at 0 or 1 counts.
are_serial_numbers <- function(values, is_first) {
  is_interval <- !anyDuplicated(values) && diff(range(values)) < 1.1 * length(values)
  is_counter <- is_first && length(values) >= 20 && min(values) %in% 0:1
  is_interval && (min(values) >= 1000 || is_counter)
}

# Distinct numbers with the same count of at least 8 digits, such as account numbers. A series of
# large amounts changes smoothly, and is often rounded.
are_long_identifiers <- function(values) {
  has_fixed_width <- min(values) >= 1e7 && diff(floor(log10(range(values)))) == 0
  if (!has_fixed_width || length(values) < 20 || anyDuplicated(values)) {
    return(FALSE)
  }
  has_common_prefix <- diff(range(values)) < 0.01 * max(values)
  is_erratic <- max(values) > 5 * min(values) && stats::sd(diff(values)) > stats::sd(values)
  mean(values %% 10 == 0) < 0.5 && (has_common_prefix || is_erratic)
}
