# Plots the result of som_stability().

#' @rdname som_stability
#' @param main,subtitle Strings or `NULL`: as in [plot.som_map()].
#' @export
plot.som_stability <- function(x, ..., main = NULL, subtitle = NULL) {
  check_dots(...)
  render_base(build_stability_scene(x, main, subtitle))
  invisible(x)
}

#' @rdname som_stability
#' @exportS3Method ggplot2::autoplot
autoplot.som_stability <- function(object, ..., main = NULL, # nolint: object_name_linter.
                                   subtitle = NULL) {
  check_dots(...)
  render_ggplot(build_stability_scene(object, main, subtitle))
}

# For several k, the panels compare them. For one k, they show its clusters and their rows.
build_stability_scene <- function(stability, main, subtitle) {
  check_heading(main, "main")
  check_heading(subtitle, "subtitle")
  clusters <- stability$clusters
  counts <- sort(stability$overall$k)
  if (length(counts) > 1) {
    build_panel <- function(table, column, title) {
      labels <- paste("k =", counts)
      build_strip_panel(match(table$k, counts), table[[column]], labels, title, stats::median)
    }
    panels <- list(
      build_panel(stability$subsamples, "ari", "Adjusted Rand index of each refit"),
      build_panel(clusters, "jaccard", "Jaccard similarity of each cluster")
    )
    summary_name <- "Median"
  } else {
    rows <- stability$rows
    labels <- as.character(clusters$cluster)
    row_cluster <- match(rows$cluster, clusters$cluster)
    panels <- list(
      build_strip_panel(seq_along(labels), clusters$jaccard, labels, "Jaccard similarity", mean),
      build_strip_panel(row_cluster, rows$agreement, labels, "Agreement of each row", mean)
    )
    summary_name <- "Mean"
  }
  refit_text <- format_count(max(stability$subsamples$subsample), "refit")
  new_scene(
    main %||% "Stability of the clusters",
    subtitle %||% paste(refit_text, "on 90% of the rows; 1 means no change"),
    panels, new_legend(keys = new_legend_key(summary_name, scene_colors$accent, "dot"))
  )
}

# A strip chart of at most 1,000 of `values`, with their summary by `summarize`. It has a line for
# each of `labels`, and `index` is each value's line. The jitter uses no random numbers.
build_strip_panel <- function(index, values, labels, title, summarize) {
  index <- index[!is.na(values)]
  values <- values[!is.na(values)]
  summaries <- tapply(values, index, summarize)
  shown <- sample_evenly(length(values), 1000)
  shown <- shown[tabulate(index)[index[shown]] > 1]
  jitter <- 0.4 * (shown * sqrt(2)) %% 1 - 0.2
  layers <- list(
    new_point_layer(values[shown], jitter - index[shown], 1.5, "#9A9A9A"),
    new_point_layer(as.vector(summaries), -as.numeric(names(summaries)), 4.5, scene_colors$accent)
  )
  y_axis <- new_axis(title, -c(0.5, length(labels) + 0.5), -rev(seq_along(labels)), rev(labels))
  new_chart_panel(layers, new_axis("", c(0, 1, values)), y_axis)
}
