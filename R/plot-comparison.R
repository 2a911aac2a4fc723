# Plots the result of som_compare().

#' @rdname som_compare
#' @param main,subtitle Strings or `NULL`: as in [plot.som_map()].
#' @export
plot.som_comparison <- function(x, ..., main = NULL, subtitle = NULL) {
  check_dots(...)
  render_base(set_headings(build_comparison_scene(x), main, subtitle))
  invisible(x)
}

measure_titles <- c(
  error = "Error in the outcome", quantization = "Quantization error",
  topographic = "Topographic error", explained = "Share of variance explained",
  empty = "Share of units empty", kaski_lagus = "Kaski-Lagus error", distortion = "Distortion",
  trustworthiness = "Trustworthiness", continuity = "Continuity",
  topographic_product = "Topographic product"
)

build_comparison_scene <- function(comparison) {
  measures <- intersect(names(measure_titles), names(comparison))
  if (length(measures) == 0 || !all(c("grid", "units", "recommended") %in% names(comparison))) {
    abort("`x` has lost columns that the plot needs. Pass the whole result of som_compare().")
  }
  comparison <- comparison[order(comparison$units), ]
  best <- comparison$grid[comparison$recommended]
  new_scene(
    "Map quality by size", "Measured on held-out rows",
    lapply(measures, build_comparison_panel, comparison),
    if (length(best) > 0) {
      new_legend(keys = new_legend_key(paste("Recommended:", best), scene_colors$accent, "dot"))
    }
  )
}

build_comparison_panel <- function(measure, comparison) {
  x <- log10(comparison$units)
  ticks <- unique(comparison$units)
  x_axis <- new_axis("Units (log scale)", x, log10(ticks), format_integer(ticks))
  is_finite <- is.finite(comparison[[measure]])
  x <- x[is_finite]
  y <- comparison[[measure]][is_finite]
  best <- comparison$recommended[is_finite]
  layers <- list(
    new_path_layer(c(x, NA), c(y, NA), scene_colors$muted, 1),
    new_point_layer(x[!best], y[!best], 2.5, scene_colors$muted),
    new_point_layer(x[best], y[best], 4.5, scene_colors$accent)
  )
  new_chart_panel(layers, x_axis, new_axis(measure_titles[[measure]], y))
}
