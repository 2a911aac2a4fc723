# Collects labels into one list per unit. The renderer decides how many of them fit in a cell.

# `labels` has a character vector with the first labels of each unit, and `total` counts all of the
# unit's labels. Unless `truncate` is TRUE, a label is drawn in full or not at all.
new_label_lists <- function(labels, total = lengths(labels), truncate = TRUE) {
  list(labels = unname(labels), total = unname(total), truncate = truncate)
}

# Returns the label lists that the `labels` argument requests, or NULL. `show_ids` is whether the
# view shows row ids by default.
build_row_labels <- function(plot_context, show_ids = TRUE) {
  rows <- plot_context$rows
  if (uses_imported_labels(plot_context, show_ids)) {
    return(new_label_lists(lapply(plot_context$map$unit_labels, as.character)))
  }
  # With thousands of rows, the few ids that fit would not be informative.
  default <- show_ids && !is.null(rows$id) && length(rows$id) <= 1000 && !has_points(plot_context)
  labels <- plot_context$labels %||% default
  if (isFALSE(labels)) {
    return(NULL)
  }
  if (isTRUE(labels)) {
    check_stored_rows(plot_context, "their labels")
    variable <- list(values = rows$id %||% seq_along(rows$unit), per = "row")
  } else {
    variable <- resolve_variable(plot_context, labels, "labels")
  }
  unit_count <- length(plot_context$hits)
  units <- if (variable$per == "row") rows$unit else seq_len(unit_count)
  label_lists <- group_labels(variable$values, units, unit_count)
  is_default <- is.null(plot_context$labels)
  if (is_default) add_column_labels(label_lists, plot_context$map) else label_lists
}

# Starts each unit's list with the columns of a contingency table that are placed there.
add_column_labels <- function(label_lists, map) {
  columns <- lapply(list_unit_columns(map), sprintf, fmt = "[%s]")
  if (length(columns) == 0) {
    return(label_lists)
  }
  new_label_lists(Map(c, columns, label_lists$labels), label_lists$total + lengths(columns))
}

# The unit labels read from a map's file are shown unless there are row ids or new rows.
uses_imported_labels <- function(plot_context, show_ids) {
  !is.null(plot_context$map$unit_labels) && is.null(plot_context$rows$id) &&
    !has_newdata(plot_context) && isTRUE(plot_context$labels %||% show_ids)
}

# Groups `values` by `units`, a vector of the same length. Each unit lists its distinct labels by
# decreasing frequency. Missing values and empty strings are skipped.
group_labels <- function(values, units, unit_count) {
  is_valid <- !is.na(units) & !is.na(values)
  if (is_text(values)) is_valid <- is_valid & values != ""
  values <- values[is_valid]
  units <- units[is_valid]
  pair_keys <- match(unclass(values), unclass(values)) * as.numeric(unit_count) + units
  frequency <- tabulate(match(pair_keys, pair_keys), length(pair_keys))
  distinct <- which(frequency > 0)
  distinct <- distinct[order(units[distinct], -frequency[distinct])]
  total <- tabulate(units[distinct], unit_count)
  # The more cells there are, the fewer labels each can show.
  kept <- distinct[sequence(total) <= max(4, 4000 / unit_count)]
  new_label_lists(split(as_text(values[kept]), factor(units[kept], seq_len(unit_count))), total)
}

# `text` has one string per unit, or NA for none. The strings are never truncated.
new_single_labels <- function(text) {
  new_label_lists(as.list(text), total = as.integer(!is.na(text)), truncate = FALSE)
}

# Labels each unit with its `class` (a factor), or returns NULL if the names would not fit.
build_class_labels <- function(class) {
  if (all(nchar(clean_text(levels(droplevels(class)))) <= 3) && length(class) <= 900) {
    new_single_labels(as.character(class))
  }
}

# `text_scale` is the size of the text box relative to a cell.
new_label_overlay <- function(label_lists, text_scale) {
  function(cells) {
    indices <- which(label_lists$total[cells$units] > 0)
    units <- cells$units[indices]
    list(new_text_layer(
      cells$x[indices], cells$y[indices], label_lists$labels[units], label_lists$total[units],
      color = choose_text_color(cells$fill[indices]), room = text_scale * cells$room,
      whole = !label_lists$truncate, id = units
    ))
  }
}
