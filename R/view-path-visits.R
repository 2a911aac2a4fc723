# The data of the "path" view. `visits` is a data frame with one row per step: its `unit`, `group`,
# numeric `time`, and whether most of its values are missing (`is_uncertain`).

# Returns the visits of the rows, sorted by group and then by `order`. Rows with a missing unit,
# group or order are dropped. The attribute "order" is a zero-length vector of the class of `order`.
get_ordered_visits <- function(plot_context, group, order) {
  bmus <- plot_context$rows$unit
  group <- group %||% factor("Rows in order")[rep(1L, length(bmus))]
  group <- as_category(resolve_row_variable(plot_context, group, "group")$values)
  time <- seq_along(bmus)
  if (!is.null(order)) time <- resolve_row_variable(plot_context, order, "order")$values
  if (!is_continuous(time)) time <- as_category(time)
  rows <- which(!is.na(bmus) & !is.na(group) & is.finite(as.double(time)))
  if (length(rows) == 0) {
    abort("There is no path to draw: every row has a missing unit, `group` or `order`.")
  }
  rows <- rows[base::order(group[rows], time[rows], method = "radix")]
  visits <- data.frame(
    unit = bmus[rows], group = group[rows], time = as.double(time)[rows],
    is_uncertain = is_mostly_missing(plot_context)[rows] %in% TRUE
  )
  structure(visits, order = time[0])
}

# Returns the distinct moves `from` one unit `to` another within a `group`, with their `count` and
# mean `time`. A move `is_uncertain` if either of its visits is.
count_moves <- function(visits) {
  rows <- which(diff(visits$unit) != 0 & diff(as.integer(visits$group)) == 0)
  moves <- group_rows(list(
    from = visits$unit[rows], to = visits$unit[rows + 1], group = visits$group[rows],
    is_uncertain = visits$is_uncertain[rows] | visits$is_uncertain[rows + 1]
  ), length(rows))
  count <- tabulate(moves$group, nrow(moves$keys))
  time <- as.vector(rowsum(visits$time[rows + 1], moves$group)) / count
  cbind(moves$keys, count, time)[order(time), ]
}

take_frequent_moves <- function(moves) {
  moves[rank(-moves$count, ties.method = "first") <= max_background_moves, ]
}

# Returns the number of consecutive rows to merge, so that all paths have few moves in total.
choose_window_size <- function(visits) {
  window_count <- max(5, min(30, 60 %/% nlevels(visits$group)))
  ceiling(max(tabulate(visits$group)) / window_count)
}

# Replaces each window of `window_size` visits by one: that whose code is nearest to the mean code
# of the window. Uncertain visits count only if the window has no others.
summarize_visits <- function(visits, window_size, codes) {
  windows <- cumsum((sequence(tabulate(visits$group)) - 1) %% window_size == 0)
  rows <- vapply(split(seq_along(windows), windows), function(rows) {
    if (!all(visits$is_uncertain[rows])) rows <- rows[!visits$is_uncertain[rows]]
    units <- unique(visits$unit[rows])
    visited <- codes[, units, drop = FALSE]
    center <- visited %*% proportions(tabulate(match(visits$unit[rows], units)))
    rows[match(units[order(colSums((visited - c(center))^2))[1]], visits$unit[rows])]
  }, integer(1))
  summary <- visits[rows, ]
  summary$time <- as.vector(rowsum(visits$time, windows)) / tabulate(windows)
  summary
}

# Returns the `unit`, `group` and `label` of the ends of each path. `shown` are the visits that are
# drawn. The more paths there are, the shorter and fewer the labels.
list_path_ends <- function(visits, shown, has_groups, has_order) {
  path_count <- nlevels(visits$group)
  describe_end <- function(is_last) {
    time <- visits$time[!duplicated(visits$group, fromLast = is_last)]
    prototype <- attr(visits, "order")
    text <- levels(prototype)[time] %||% as_text(restore_date_class(signif(time, 12), prototype))
    if (!has_order) text <- if (is_last) "End" else "Start"
    if (has_groups && is_last) {
      suffix <- if (has_order && path_count <= 6) paste0(" (", text, ")")
      text <- paste0(levels(visits$group), suffix)
    }
    cbind(shown[!duplicated(shown$group, fromLast = is_last), c("unit", "group")], label = text)
  }
  rbind(
    if (path_count <= max_legend_keys) describe_end(TRUE),
    if (path_count == 1 || (has_order && path_count <= 6)) describe_end(FALSE)
  )
}
