# The "relevance" view: a bar for each variable's effect on the predictions.

max_relevance_bars <- 20

build_relevance_scene <- function(plot_context, ...) {
  check_no_overlays(plot_context, "relevance", c("labels", "points", "borders"))
  if (has_newdata(plot_context)) {
    abort("The \"relevance\" view describes the fit, so it does not support `newdata`.")
  }
  map <- plot_context$map
  relevance <- get_variable_relevance(map)
  if (is.null(relevance)) {
    abort("The \"relevance\" view needs a map fitted with supervise = \"metric\".")
  }
  shown <- utils::head(relevance, max_relevance_bars)
  y <- rev(seq_len(nrow(shown)))
  bars <- new_polygon_layer(
    x = c(rbind(0, shown$relevance, shown$relevance, 0, NA)),
    y = c(rbind(y - 0.35, y - 0.35, y + 0.35, y + 0.35, NA)),
    fill = rep(scene_colors$accent, nrow(shown)), id = shown$variable
  )
  x_axis <- new_axis("Relevance", c(0, shown$relevance))
  x_axis$limits[1] <- 0
  x_axis$labels <- paste0(format_breaks(100 * x_axis$breaks), "%")
  names <- get_display_names(map, shown$variable)
  is_long <- nchar(names) > 32
  names[is_long] <- paste0(substr(names[is_long], 1, 29), "...")
  y_axis <- new_axis("", c(0.5, max(y) + 0.5), rev(y), rev(names))
  outcome <- format_list(map$recipe$outcome$name %||% "the outcome", 3, quote = FALSE)
  new_scene(
    title = paste("Which columns predict", outcome),
    subtitle = paste0(
      "Each column's share of the variation in the predictions",
      if (nrow(shown) < nrow(relevance)) {
        paste0(": the top ", nrow(shown), " of ", format_count(nrow(relevance), "column"))
      }
    ),
    panels = list(new_chart_panel(list(bars), x_axis, y_axis))
  )
}
