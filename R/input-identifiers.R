# Recognizes numeric columns that label rows by both a typical name and typical values, so that
# `years_employed` or a count called `phone` is trained on. See also input-role-values.R.

# Returns a name in `exclusion_reasons` for the numeric column at `position`, or NA if it is a
# measurement. `values` are from collect_evidence().
infer_numeric_role <- function(input, position, values) {
  suggests <- match_role_names(input$name[position])[1, ]
  is_whole <- all(is.finite(values) & values == round(values) & values >= 0)
  is_label <- is_whole & any(values > 1)
  is_row_number <- is_label && is_row_number_column(input, position, values, suggests[["counter"]])
  is_consecutive <- all(min(values) <= 1, diff(sort(unique(values))) == 1)
  words <- split_name_words(input$name[position])
  matches <- c(
    counter = all(is_row_number, is_consecutive, has_blank_header(input)[position]),
    row_number = is_row_number,
    identifier = is_label && has_identifier_values(values, suggests),
    code = is_label & (suggests[["code"]] | (suggests[["postal"]] & are_postal_codes(values))),
    year = is_whole & suggests[["year"]] & is_within(values, 1700, 2110),
    date = (suggests[["date"]] & is_within(values, 1700, Inf)) |
      (suggests[["time"]] & is_encoded_time(values, words))
  )
  names(which(matches))[1]
}

# `suggests` is a row of match_role_names(), and `values` are whole numbers.
has_identifier_values <- function(values, suggests) {
  suggests[["identifier"]] || (suggests[["phone"]] && stats::median(values) >= 1e5) ||
    (suggests[["person"]] && !are_counts(values))
}

# Identifiers have a fixed width, or form runs, or are spread evenly from 0 or 1. Counts do not.
are_counts <- function(values) {
  distinct_count <- length(unique(values))
  has_fixed_width <- min(values) >= 1000 && diff(floor(log10(range(values)))) == 0
  has_runs <- distinct_count < length(values) && length(rle(values)$lengths) == distinct_count
  is_dense <- !anyDuplicated(values) && diff(range(values)) < 2 * length(values)
  frequencies <- tabulate(floor(4 * (values - min(values)) / (diff(range(values)) + 1)) + 1)
  is_even <- min(values) <= max(1, 0.05 * max(values)) &&
    min(frequencies[frequencies > 0]) >= 0.4 * max(frequencies)
  !any(has_fixed_width, has_runs, is_dense, is_even, !is.unsorted(values))
}

# Postal codes have 4 to 9 digits, of which leading zeros may be lost. Unlike amounts, they do not
# span several orders of magnitude.
are_postal_codes <- function(values) {
  largest <- max(values)
  is_long <- largest >= 1e4 || (largest >= 1000 && min(values) >= largest / 10)
  is_long && largest < 1e9 && stats::median(values) >= max(1000, largest / 12)
}

is_within <- function(values, lower, upper) {
  all(values >= lower & values <= upper)
}

# Unix seconds or milliseconds, or, unless the name can mean a duration, yyyymmdd or the serial
# number of a spreadsheet date.
is_encoded_time <- function(values, words) {
  is_day <- is_within(values, 32874, 51136) || is_within(values, 19000101, 21001231)
  is_unix_time(values) || (is_day && !grepl(" |time|zeit", sub(" (at|on)$", "", words)))
}

is_unix_time <- function(values) {
  is_within(values, 9e8, 2.2e9) || is_within(values, 9e11, 2.2e12)
}

# Row numbers count up, possibly anew in each file. Those of a filtered table only increase, and
# those of a sorted table are only distinct.
is_row_number_column <- function(input, position, values, has_counter_name) {
  steps <- diff(values)
  is_step_regular <- steps == 1 | values[-1] == values[1]
  is_counting <- all(values[1] <= 1, is_step_regular, sum(steps == 1) > length(steps) / 2)
  is_dense <- all(
    length(values) >= 10, !anyDuplicated(values),
    max(values) <= 4 * length(values) | length(values) == evidence_size
  )
  if (has_counter_name) {
    # Elsewhere, distinct values of `index` or `number` are more likely a score.
    is_leading_column <- position <= 2 || !is.unsorted(values)
    return(is_counting | (is_dense & min(values) <= max(values) / 2 & is_leading_column))
  }
  # X beside Y is a coordinate, and V1 beside V2 comes from a file without any header.
  sibling <- c(X = "Y", V1 = "V2", Column1 = "Column2")[input$name[position]]
  is_leading <- all(has_blank_header(input)[seq_len(position)])
  if (sibling %in% input$name || !is_leading) {
    is_unnamed <- has_blank_header(input)[position] & (is_leading | is.na(sibling))
    return(all(is_unnamed, values[1] <= 1, steps == 1))
  }
  is_counting | is_dense | all(length(values) >= 5, steps > 0)
}

# nlme orders the levels of a grouping factor by their response, which is no rank of the levels.
is_grouping_factor <- function(x, name, groups) {
  numbers <- suppressWarnings(as.double(levels(x)))
  is_shuffled <- !anyNA(numbers) && is.unsorted(numbers) && is.unsorted(-numbers)
  name %in% groups || is_shuffled ||
    any(match_role_names(name)[1, c("identifier", "person")])
}

# Whether nearly every one of the text `values` is distinct, as names are.
is_unique_per_row <- function(values) {
  length(values) > 2 && mean(duplicated(values)) < 0.1
}
