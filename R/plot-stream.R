# Plots the results of som_drift() and som_novelty() against the row index.

#' Plot drift or novelty along a stream
#'
#' For [som_drift()], draws each window's statistic across its rows, with a dashed line at the
#' threshold of `level`. For [som_novelty()], draws each row's distance. Flagged windows and rows
#' are colored by the column that they name. In a long stream, the other rows are summarized by
#' their range.
#'
#' @param x,object A result of [som_drift()] or [som_novelty()].
#' @param level Number between 0 and 1: a window is flagged if its `p` is at most this.
#' @param ... Must be empty.
#' @param main,subtitle Strings or `NULL`: as in [plot.som_map()].
#' @return `plot()` returns `x` invisibly, and `autoplot()` returns a ggplot.
#' @examples
#' map <- som_fit(quakes[1:500, ])
#' stream <- quakes[501:1000, ]
#' stream$mag[301:500] <- stream$mag[301:500] + 0.8
#' plot(som_drift(map, stream, window = 50))
#' plot(som_novelty(map, stream))
#' @export
plot.som_drift <- function(x, ..., level = 0.01, main = NULL, subtitle = NULL) {
  check_dots(...)
  render_base(set_headings(build_drift_scene(x, level), main, subtitle))
  invisible(x)
}

#' @rdname plot.som_drift
#' @export
plot.som_novelty <- function(x, ..., main = NULL, subtitle = NULL) {
  check_dots(...)
  render_base(set_headings(build_novelty_scene(x), main, subtitle))
  invisible(x)
}

#' @rdname plot.som_drift
#' @exportS3Method ggplot2::autoplot
autoplot.som_drift <- function(object, ..., level = 0.01, # nolint: object_name_linter.
                               main = NULL, subtitle = NULL) {
  check_dots(...)
  render_ggplot(set_headings(build_drift_scene(object, level), main, subtitle))
}

#' @rdname plot.som_drift
#' @exportS3Method ggplot2::autoplot
autoplot.som_novelty <- function(object, ..., # nolint: object_name_linter.
                                 main = NULL, subtitle = NULL) {
  check_dots(...)
  render_ggplot(set_headings(build_novelty_scene(object), main, subtitle))
}

set_headings <- function(scene, main, subtitle) {
  check_heading(main, "main")
  check_heading(subtitle, "subtitle")
  scene$title <- main %||% scene$title
  scene$subtitle <- subtitle %||% scene$subtitle
  scene
}

check_result_columns <- function(x, columns, producer) {
  if (!all(columns %in% names(x))) {
    abort("`x` has lost columns that the plot needs. Pass the whole result of ", producer, "().")
  }
}

build_drift_scene <- function(drift, level) {
  check_result_columns(drift, c("from", "to", "statistic", "p", "column"), "som_drift")
  check_significance_level(level)
  threshold <- -stats::qnorm(-expm1(log1p(-level) / attr(drift, "test_count")) / 2)
  x_axis <- new_axis("Row", c(drift$from - 1, drift$to), counts = TRUE)
  drift <- drift[!is.na(drift$statistic), ]
  # A change in a column without variance has an infinite statistic.
  y <- pmin(drift$statistic, max(drift$statistic[is.finite(drift$statistic)], 2 * threshold, 1))
  is_flagged <- drift$p <= level
  flags <- color_flagged_items(drift$column, is_flagged, "Drift", "No drift", "box")
  margin <- if (nrow(drift) <= 100) 0.06 * (drift$to - drift$from + 1) else 0
  left <- drift$from - 1 + margin
  right <- drift$to - margin
  bars <- new_polygon_layer(
    as.double(rbind(left, right, right, left, y * NA)),
    as.double(rbind(0 * y, 0 * y, y, y, y * NA)), flags$fill
  )
  limit <- if (length(threshold) > 0) {
    new_path_layer(c(x_axis$limits, NA), c(threshold, threshold, NA), scene_colors$muted, 1, TRUE)
  }
  limit_key <- if (!is.null(limit)) {
    new_legend_key(paste("p =", format_number(level)), scene_colors$muted, "dashed")
  }
  y_axis <- new_axis("Largest change, as a z-score", c(0, y, threshold))
  new_scene(
    "Drift from the training data",
    paste(format_integer(sum(is_flagged)), "of", format_count(nrow(drift), "window"), "flagged"),
    list(new_chart_panel(list(bars, limit), x_axis, y_axis)),
    new_legend(keys = rbind(flags$keys, limit_key))
  )
}

build_novelty_scene <- function(novelty) {
  check_result_columns(novelty, c("distance", "novel", "column"), "som_novelty")
  x_axis <- new_axis("Row", seq_len(nrow(novelty)), counts = TRUE)
  x <- which(is.finite(novelty$distance))
  y <- novelty$distance[x]
  is_novel <- novelty$novel[x] %in% TRUE
  flags <- color_flagged_items(novelty$column[x], is_novel, "Novel", "Not novel", "dot")
  ordinary <- if (length(x) <= 5000) {
    new_point_layer(x[!is_novel], y[!is_novel], if (length(x) > 500) 1.2 else 2.2, unflagged_color)
  } else {
    build_range_layer(x[!is_novel], y[!is_novel], nrow(novelty))
  }
  # Points that would cover each other are drawn once.
  novel <- which(is_novel)
  cells <- paste(round(500 * x[novel] / nrow(novelty)), round(300 * y[novel] / max(y, 1e-300)))
  novel <- novel[!duplicated(paste(cells, flags$fill[novel]))]
  layers <- list(ordinary, new_point_layer(x[novel], y[novel], 2.2, flags$fill[novel]))
  new_scene(
    "Rows unlike the training data",
    paste(format_integer(sum(is_novel)), "of", format_count(length(x), "row"), "flagged as novel"),
    list(new_chart_panel(layers, x_axis, new_axis("Distance to the nearest code", c(0, y)))),
    new_legend(keys = flags$keys)
  )
}

# One rectangle for each 500th of `row_count` rows, which spans the range of `y` there.
build_range_layer <- function(x, y, row_count) {
  bins <- split(y, as.integer(ceiling(500 * x / row_count)))
  right <- as.double(names(bins)) * row_count / 500
  left <- right - row_count / 500
  low <- vapply(bins, min, 0)
  high <- vapply(bins, max, 0)
  new_polygon_layer(
    c(rbind(left, right, right, left, NA * low)), c(rbind(low, low, high, high, NA * low)),
    rep(unflagged_color, length(bins))
  )
}

unflagged_color <- "#C4C4C4"

# Returns the `fill` of each item, and the legend `keys`. The six most frequent `columns` of the
# flagged items get a color each. `flagged_label` is for an item that names no column.
color_flagged_items <- function(columns, is_flagged, flagged_label, unflagged_label, mark) {
  names <- replace(columns[is_flagged], is.na(columns[is_flagged]), flagged_label)
  distinct <- unique(names)
  counts <- tabulate(match(names, distinct), length(distinct))
  listed <- utils::head(distinct[order(-counts)], 6)
  colors <- symbol_colors[seq_along(listed)]
  fill <- rep(unflagged_color, length(columns))
  fill[is_flagged] <- c(colors, scene_colors$muted)[match(names, listed, length(listed) + 1L)]
  is_shown <- c(rep(TRUE, length(listed)), length(distinct) > length(listed), TRUE)
  labels <- c(clean_text(listed), "Other columns", unflagged_label)
  fills <- c(colors, scene_colors$muted, unflagged_color)
  list(fill = fill, keys = new_legend_key(labels[is_shown], fills[is_shown], mark))
}
