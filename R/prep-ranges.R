# The range and type of each training column, and the warning for new rows in other units.

# Builds `recipe$ranges` from training `rows` and their unscaled `statistics`, merged with any that
# `preprocessor` already has. Each field has one value per map column, in original units:
#
#   min, max   bounds of the training values. They are rounded outward, so that a shared map does
#              not disclose the extreme rows
#   type       the storage type of the input column: "logical", "integer" or "double"
fit_ranges <- function(preprocessor, rows, statistics) {
  step <- 10^(floor(log10(pmax(statistics$max - statistics$min, 0))) - 1)
  round_up <- function(x) ifelse(is.finite(x / step), ceiling(x / step) * step, x)
  previous <- preprocessor$ranges
  list(
    min = pmin(-round_up(-statistics$min), previous$min %||% max_double, na.rm = TRUE),
    max = pmax(round_up(statistics$max), previous$max %||% -max_double, na.rm = TRUE),
    type = previous$type %||% get_storage_types(rows)[get_variable_indices(preprocessor$variables)]
  )
}

get_storage_types <- function(rows) {
  if (is.null(rows$input$vectors)) {
    return(rep("double", length(rows$positions)))
  }
  types <- vapply(rows$input$vectors[rows$positions], typeof, "", USE.NAMES = FALSE)
  replace(types, !types %in% c("logical", "integer"), "double")
}

validate_ranges <- function(ranges, column_count) {
  validate_list(ranges)
  validate_doubles(ranges$min, column_count)
  validate_doubles(ranges$max, column_count)
  validate_text(ranges$type, column_count, c("logical", "integer", "double"))
}

# Warns if most rows of the unscaled view `raw` are far outside the training range. Only a sample of
# the rows is tested, so the cost does not grow with their number.
check_training_range <- function(preprocessor, raw, arg) {
  ranges <- preprocessor$ranges
  if (is.null(ranges) || count_rows(raw) == 0) {
    return(invisible())
  }
  sample_size <- min(200, max(5, 2e4 %/% count_columns(raw)))
  if (count_rows(raw) > sample_size) raw <- sample_rows(raw, sample_size)
  values <- t(load_values(raw, serial_context))
  is_outside <- is_far_outside(values, ranges)
  if (!any(is_outside) || ignores_row_magnitude(preprocessor)) {
    return(invisible())
  }
  variable_indices <- get_variable_indices(preprocessor$variables)
  is_tested <- preprocessor$status == "active" & ranges$max > ranges$min &
    lengths(preprocessor$variables$levels)[variable_indices] == 0
  columns <- find_rescaled_columns(is_outside & is_tested, replace(values, !is_tested, NA))
  if (length(columns) > 0 && is_first_in_call("range")) {
    first <- columns[1]
    warn(
      "Most rows of `", arg, "` lie far outside the training range in ",
      format_list(preprocessor$columns[columns], 10), ", so their results are unreliable. ",
      quote_text(preprocessor$columns[first]), " has values such as ",
      format_number(values[first, is_outside[first, ]][1]), ", but was trained on ",
      format_number(ranges$min[first]), " to ", format_number(ranges$max[first]),
      ". Convert `", arg, "` to the units of the training data.",
      class = "range"
    )
  }
}

# For a matrix of columns by rows: whether each value is over 5 range widths beyond its range, or is
# nonzero and under 1/20 of the range's smallest magnitude. Infinite values are errors elsewhere.
is_far_outside <- function(values, ranges) {
  margin <- 5 * (ranges$max - ranges$min)
  is_too_small <- values != 0 & (abs(values) < ranges$min / 20 | abs(values) < -ranges$max / 20)
  is.finite(values) & (values > ranges$max + margin | values < ranges$min - margin | is_too_small)
}

# Whether multiplying a row by a constant leaves its BMU unchanged, or the columns are computed.
ignores_row_magnitude <- function(preprocessor) {
  is_angular <- all(get_distance_names(preprocessor$space) %in% c("cosine", "correlation"))
  (is_angular && is_unscaled(preprocessor)) || !is.null(get_encoder(preprocessor)) ||
    any(is_row_transformed(preprocessor$scaling$transforms))
}

# Returns the indices of the columns that appear to be in other units. `is_outside` and `values` are
# matrices of columns by rows.
find_rescaled_columns <- function(is_outside, values) {
  observed_counts <- rowSums(!is.na(values))
  fractions <- rowSums(is_outside) / pmax(observed_counts, 1)
  overall_fraction <- sum(is_outside) / max(sum(values != 0, na.rm = TRUE), 1)
  # In a few rows, one extreme column is more likely an outlier than a change of units.
  if (ncol(values) < 5) {
    return(if (overall_fraction > 0.5 && sum(fractions > 0) > 1) which(fractions > 0))
  }
  has_rescaled_column <- any(fractions > 0.5 & observed_counts >= min(5, max(observed_counts)))
  # In sparse or skewed data, most rows can be outside although no single column mostly is.
  has_rescaled_rows <- mean(colSums(is_outside) > 0) > 0.5 && overall_fraction > 0.1
  if (has_rescaled_column || has_rescaled_rows) which(fractions >= max(fractions) / 4)
}
