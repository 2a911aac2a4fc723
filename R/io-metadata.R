# Metadata comments, which store the fields of an exchange record (see io-record.R) that a file
# format cannot represent. Other programs ignore them.
#
# Each comment is a key followed by its values, which are parsed as numbers or strings and never
# evaluated. The first comment gives the metadata version and the number of comments that follow:
#
#   #somatlas notes 2 2
#   #somatlas wrap 1 0
#   #somatlas distance manhattan
#
# From version 2, a long list of values continues in further comments with the same key, and the
# last line of the file is `end_marker`.

metadata_prefix <- "#somatlas"
metadata_version <- 2
end_marker <- "#somatlas end"
metadata_line_bytes <- 1000

numeric_metadata_keys <- c(
  "exact_codes",
  "rank_counts",
  "size", "wrap", "neighbors", "radius", "level_counts", "center", "multiplier", "knot_counts",
  "knots", "ranks", "widths", "weights", "importance", "estimates", "label_counts", "clusters",
  "transform_origins", "transform_divisors", "transform_means", "empty_indices",
  "cluster_groups", "unmerged_clusters", "mirrored", "layer_sizes"
)
string_metadata_keys <- c(
  "columns",
  "rank_levels", "totals",
  "shape", "kernel", "variables", "levels", "measures", "status", "scale", "distance", "layers",
  "layer_distances", "id", "row_weights", "outcome", "classes", "labels", "cluster_method",
  "empty_names", "transforms",
  "cluster_labels", "assay"
)
metadata_keys <- c(numeric_metadata_keys, string_metadata_keys)

# For the `field` of a validation error, the keys that can cause it, most likely first.
metadata_keys_by_field <- list(
  `record$columns` = "columns",
  `record$exact_codes` = "exact_codes",
  `record$size` = "size",
  `record$shape` = "shape",
  `record$wrap` = c("wrap", "size"),
  `record$variables` = c("variables", "level_counts"),
  `record$level_counts` = c("level_counts", "levels"),
  `record$rank_counts` = c("rank_counts", "rank_levels"),
  `record$totals` = "totals",
  `record$status` = "status",
  `record$knot_counts` = c("knot_counts", "knots"),
  `record$ranks` = c("ranks", "knots"),
  `record$estimates` = c("estimates", "classes"),
  `record$label_counts` = c("label_counts", "labels"),
  `map$codes` = "size",
  `training$radius` = "radius",
  `variables$name` = "variables",
  `variables$measure` = "measures",
  `recipe$status` = "status",
  `recipe$scale` = "scale",
  `recipe$id` = "id",
  `recipe$assay` = "assay",
  `recipe$weights` = "row_weights",
  `scaling$center` = c("center", "status"),
  `scaling$multiplier` = c("multiplier", "status"),
  `scaling$knots` = c("knot_counts", "scale"),
  `transforms$method` = c("transforms", "transform_origins"),
  `transforms$origin` = c("transform_origins", "transforms"),
  `transforms$divisor` = c("transform_divisors", "transforms"),
  `transforms$mean` = c("transform_means", "transforms"),
  `record$empty_names` = c("empty_names", "empty_indices"),
  `recipe$empty_columns` = "empty_indices",
  `knots$value` = "knots",
  `knots$rank` = "ranks",
  `space$formulas` = "distance",
  `space$widths` = c("widths", "distance", "status"),
  `space$weights` = c("weights", "distance"),
  `layers$name` = c("layer_distances", "importance"),
  `layers$distance` = c("layer_distances", "layers"),
  `layers$importance` = c("importance", "layers"),
  `layers$size` = c("layer_sizes", "layers"),
  `outcome$name` = "outcome",
  `outcome$levels` = "classes",
  `clusters$cluster` = "clusters",
  `clusters$labels` = c("cluster_labels", "clusters"),
  `clusters$unmerged_count` = "unmerged_clusters",
  `record$mirrored` = "mirrored",
  `clusters$group` = "cluster_groups",
  `clusters$method` = c("cluster_method", "clusters")
)

# Returns the fields of `record` that differ from `implied_record`, which is the record that the
# file would give without metadata.
select_metadata <- function(record, implied_record) {
  is_different <- function(key) {
    value <- record[[key]]
    implied_value <- implied_record[[key]]
    !is.null(value) && !(length(value) == length(implied_value) && all(value == implied_value))
  }
  record[Filter(is_different, intersect(names(record), metadata_keys))]
}

format_metadata <- function(metadata) {
  lines <- unlist(Map(format_metadata_entry, names(metadata), metadata), use.names = FALSE)
  c(format_metadata_entry("notes", c(metadata_version, length(lines))), lines)
}

format_metadata_entry <- function(key, values) {
  tokens <- if (is.numeric(values)) {
    apply_in_blocks(values, 2e4, format_number_tokens)
  } else {
    escape_tokens(values)
  }
  line_index <- as.integer(cumsum(nchar(tokens, "bytes") + 1) %/% metadata_line_bytes)
  paste(metadata_prefix, key, vapply(split(tokens, line_index), paste, "", collapse = " "))
}

# Parses the metadata among `comments` (a text). Returns NULL if there is none. Otherwise returns
# `values`, a list named by key, and `text`, which has the first line of each value.
parse_metadata <- function(comments) {
  text <- select_lines(comments, startsWith(comments$lines, metadata_prefix))
  if (length(text$lines) == 0) {
    return(NULL)
  }
  is_end <- trimws(text$lines) == end_marker
  has_end <- any(is_end)
  text <- select_lines(text, !is_end | all(is_end))
  line_tokens <- lapply(tokenize_lines(text$lines), `[`, -1)
  is_version_1 <- identical(line_tokens[[1]][2], "1")
  check_lines(
    text, !has_end && identical(line_tokens[[1]][1:2], c("notes", "2")),
    "the file is truncated: it does not end with the line ", quote_text(end_marker), "."
  )
  check_lines(text, lengths(line_tokens) < 2, "a metadata comment must have a key and a value.")
  keys <- vapply(line_tokens, `[`, "", 1)
  check_lines(
    text, keys[1] != "notes" || length(line_tokens[[1]]) != 3,
    "the first metadata comment must be \"#somatlas notes <version> <count>\"."
  )
  header <- parse_count_tokens(line_tokens[[1]][-1], text, 1, min_count = 0)
  check_lines(
    text, !header[1] %in% seq_len(metadata_version),
    "metadata version ", header[1], " needs a later somatlas. Update the package."
  )
  body <- select_lines(text, -1)
  check_line_count(body, header[2], select_lines(text, 1), "metadata comment")
  is_continued <- !is_version_1 & keys != "notes" & keys == c("", utils::head(keys, -1))
  is_invalid <- !keys %in% c("notes", metadata_keys) | (duplicated(keys) & !is_continued)
  check_lines(
    text, is_invalid,
    "the metadata key ", quote_token(keys[is_invalid][1]), " is unknown or duplicated."
  )
  values <- lapply(seq_along(keys)[-1], function(line_index) {
    tokens <- line_tokens[[line_index]][-1]
    if (keys[line_index] %in% string_metadata_keys) {
      unescape_tokens(tokens)
    } else {
      parse_number_tokens(tokens, text, line_index)
    }
  })
  values <- lapply(split(values, factor(keys[-1], unique(keys[-1]))), unlist)
  list(values = values, text = select_lines(body, !is_continued[-1]))
}

# Adds the result of parse_metadata() to `record`. A file with metadata was written by som_write(),
# so its column names and labels are escaped.
apply_metadata <- function(record, metadata) {
  for (field in intersect(c("columns", "labels"), names(record))) {
    record[[field]] <- unescape_tokens(record[[field]])
  }
  record[names(metadata$values)] <- metadata$values
  record
}

# Restores the digits of codes that were rounded to fit a line, unless they were edited since.
restore_exact_codes <- function(record) {
  exact <- record$exact_codes
  if (!is.null(exact)) {
    validate_that(record$exact_codes, length(exact) == length(record$codes))
    is_unedited <- abs(record$codes - exact) <= 1e-5 * abs(exact)
    record$codes[is_unedited] <- exact[is_unedited]
  }
  record
}

# Signals `error`, from building or validating the map of a file, at the metadata comment that
# caused it. If no comment did, uses the first line of the file's `text`. An error from a
# constructor such as som_grid() has the key itself as its `field`, and its message is kept.
abort_invalid_file <- function(error, metadata, text) {
  field <- error$field %||% ""
  keys <- metadata_keys_by_field[[field]]
  reason <- if (is.null(keys)) paste0(" ", conditionMessage(error))
  key <- intersect(keys %||% field, names(metadata$values))[1]
  if (is.na(key)) {
    abort_at_line(text, 1, "the map in this file is invalid.", reason)
  }
  abort_at_line(
    metadata$text, match(key, names(metadata$values)),
    "the metadata for ", quote_text(key), " is invalid or inconsistent with the map.", reason
  )
}
