# Rows that have values but no distance to any code: rows of zeros under cosine distance or a row
# transform, and rows of equal values under correlation distance. Like rows of weight 0, they are
# deselected before anything is fitted.

# Returns NULL if every row with a value has a distance. Otherwise returns the `columns` to examine,
# and the `distance` that is undefined for such rows. `design` is from new_column_design().
new_row_filter <- function(design, is_unsupervised) {
  is_searched <- !design$zero_weight
  transform <- design$columns$transform[is_searched]
  if (all(transform %in% row_transform_methods)) {
    return(list(columns = is_searched, distance = "cosine"))
  }
  distance <- design$layers$distance
  if (!is_unsupervised || length(distance) > 1 || any(design$columns$scale != "none")) {
    return(NULL)
  }
  # The filter reads untransformed values, so the transforms must preserve what it looks for.
  preserving <- switch(distance,
    cosine = c(NA, "none", "sqrt", "asinh"),
    correlation = c(NA, "none")
  )
  if (all(transform %in% preserving) && sum(is_searched) > 1) {
    list(columns = is_searched, distance = distance)
  }
}

apply_row_filter <- function(row_filter, view, context) {
  if (is.null(row_filter) || count_rows(view) == 0) {
    return(view)
  }
  rows <- select_columns(view, row_filter$columns)
  rows$multiplier[] <- choose_scale_factor(rows)
  excluded <- seq_len(count_rows(rows))
  # A row that has a distance in some of its columns has one in all, and most rows do.
  if (count_columns(rows) > 100 && !is_sparse_view(rows)) {
    subset <- select_columns(rows, sample_evenly(count_columns(rows), 32))
    excluded <- find_rows_without_distance(subset, row_filter$distance, context)
    rows <- select_rows(rows, excluded)
  }
  excluded <- excluded[find_rows_without_distance(rows, row_filter$distance, context)]
  if (length(excluded) == 0) view else select_rows(view, seq_len(count_rows(view))[-excluded])
}

find_rows_without_distance <- function(view, distance, context) {
  view <- set_metric(view, new_metric(distance, count_columns(view)))
  bmus <- find_bmus(view, cbind(as.double(seq_len(count_columns(view)))), context)
  # A negative `observed` marks an out-of-range value, which a later check reports.
  which(is.na(bmus$unit) & bmus$observed >= 0)
}
