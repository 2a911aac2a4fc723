# Joins the rows of a map to countries by name or ISO code.

# Normalizes country names by removing case, accents, punctuation, spaces and the word "the".
normalize_country_names <- function(text) {
  accented <- c(
    a = "[\u00c0-\u00c5\u00e0-\u00e5]", c = "[\u00c7\u00e7]", e = "[\u00c8-\u00cb\u00e8-\u00eb]",
    i = "[\u00cc-\u00cf\u00ec-\u00ef]", n = "[\u00d1\u00f1]", o = "[\u00d2-\u00d6\u00f2-\u00f6]",
    u = "[\u00d9-\u00dc\u00f9-\u00fc]", and = "&"
  )
  text <- enc2utf8(as.character(text))
  text[!validUTF8(text)] <- NA
  for (replacement in names(accented)) {
    text <- gsub(accented[[replacement]], replacement, text, perl = TRUE)
  }
  text <- to_lower_case(text)
  text <- gsub("\\bsaint\\b", "st", text, perl = TRUE)
  gsub("\\bthe\\b|[^a-z0-9]", "", text, perl = TRUE)
}

# Returns the ISO3 code for each ISO code or country name in `text`, or NA if there is no match.
find_country_codes <- function(text) {
  text <- as.character(text)
  distinct <- unique(text)
  iso_codes <- unname(world$names[normalize_country_names(distinct)])[match(text, distinct)]
  # read.csv() parses Namibia's two-letter code as NA. A single missing value among two-letter codes
  # is taken as Namibia, and several as blank rows.
  has_two_letters <- nchar(normalize_country_names(distinct[!is.na(distinct)])) == 2
  if (sum(is.na(text)) == 1 && isTRUE(mean(has_two_letters) > 0.9) && !"NAM" %in% iso_codes) {
    iso_codes[is.na(text)] <- "NAM"
  }
  iso_codes
}

# Returns the ISO3 code of each row. Unmatched rows get NA. One message reports them and any fuzzy
# matches.
join_countries <- function(plot_context, by) {
  text <- choose_join_column(get_location_columns(plot_context, by), find_country_codes)
  iso_codes <- find_country_codes(text)
  has_countrycode <- requireNamespace("countrycode", quietly = TRUE)
  fuzzy_codes <- if (has_countrycode) match_countries_fuzzily(text, iso_codes) else NA
  fuzzy_rows <- which(!is.na(fuzzy_codes))
  iso_codes[fuzzy_rows] <- fuzzy_codes[fuzzy_rows]
  if (all(is.na(iso_codes))) {
    abort(
      "No row of the map names a country. Fit it on a table with a column of country names or ",
      "ISO codes, or give one per row as `by`."
    )
  }
  notes <- c(
    if (length(fuzzy_rows) > 0) {
      matches <- paste(quote_text(text[fuzzy_rows]), "as", iso_codes[fuzzy_rows])
      paste0("Read ", format_list(matches, 20, quote = FALSE), ".")
    },
    if (!has_countrycode && anyNA(iso_codes)) {
      "Install the package countrycode to match more spellings."
    }
  )
  finalize_location_join(plot_context, text, iso_codes, "country", notes)
}

# Returns ISO3 codes for the elements of `text` whose exact match in `iso_codes` is NA, and NA for
# the others. Aggregates such as "South Asia excluding India" are skipped, and so are matches to a
# country that already has a row.
match_countries_fuzzily <- function(text, iso_codes) {
  aggregates <- "\\b(excl\\w*|incl\\w*|income|area|union|members|total|region|world|without)\\b"
  rows <- which(is.na(iso_codes) & !is.na(text) & validUTF8(text))
  rows <- rows[!matches_pattern(text[rows], aggregates)]
  matches <- rep(NA_character_, length(text))
  if (length(rows) > 0) {
    matches[rows] <- countrycode::countrycode(text[rows], "country.name", "iso3c", warn = FALSE)
  }
  replace(matches, matches %in% iso_codes | !matches %in% world$places$iso3, NA)
}

# `keys` has the location that matched each row's `text`, or NA, and `noun` is the kind of location.
# Raises an error if a key is duplicated, and reports unmatched rows followed by any `notes`.
# Returns `keys`, with NA for blank rows.
finalize_location_join <- function(plot_context, text, keys, noun, notes = NULL) {
  is_blank <- is.na(plot_context$rows$unit) & (is.na(text) | !nzchar(text))
  keys[is_blank] <- NA
  duplicates <- unique(keys[duplicated(keys, incomparables = NA)])
  if (length(duplicates) > 0) {
    abort(
      "A world map needs one row per ", noun, ", but there are several for ",
      format_list(text[match(duplicates, keys)]), ". Keep one row each, such as the latest year, ",
      "or reshape a long table to give each indicator a column."
    )
  }
  unmatched <- which(is.na(keys) & !is_blank)
  if (length(unmatched) > 0) {
    labels <- unique(ifelse(is.na(text[unmatched]), paste("row", unmatched), text[unmatched]))
    were_trained <- !has_newdata(plot_context) && !all(is.na(plot_context$rows$unit[unmatched]))
    unmatched_note <- paste0(
      "Left off the world map, because no ", noun, " has the name or code: ",
      format_list(labels, 50), ".",
      if (were_trained) " These rows still affect the codes, so drop any totals and fit again."
    )
    notes <- c(unmatched_note, notes)
  }
  if (length(notes) > 0) inform(paste(notes, collapse = "\n"))
  keys
}

# Returns a list of the columns that may identify each row's location: `by`, or by default the ids
# and the text annotations.
get_location_columns <- function(plot_context, by) {
  rows <- plot_context$rows
  if (!is.null(by)) {
    return(list(as_text(resolve_variable(plot_context, by, "by", "row")$values)))
  }
  columns <- Filter(is_text, c(list(rows$id), as.list(rows$annotations)))
  if (length(columns) == 0) list(rep(NA, length(rows$unit))) else columns
}

# Returns the element of `columns` for which `match_keys` returns the most distinct keys.
choose_join_column <- function(columns, match_keys) {
  match_counts <- vapply(columns, function(text) length(setdiff(match_keys(text), NA)), integer(1))
  as.character(columns[[which.max(match_counts)]])
}
