# The autoplot() methods.

#' Draw a map with ggplot2
#'
#' Returns any view of [plot.som_map()] as a ggplot, to which you can add themes, scales and layers.
#'
#' * On a view of the grid, x and y are those of [som_units()] and [som_rows()], so a layer such as
#'   `geom_point(aes(.x, .y), som_rows(map))` is drawn in the right cells.
#' * Numeric and categorical values are mapped to `fill`, or for paths to `color`, so adding a scale
#'   such as `scale_fill_viridis_c()` replaces the default. Similarity colors are fixed.
#' * Panels are facets of the column `panel`. A ggplot has one fill scale, so component planes share
#'   a scale from low to high, and each shows its own range under its title.
#' * Labels are fitted to their cells when the plot is drawn, at whatever size that is.
#'
#' @param object A map from [som_fit()], or a comparison from [som_compare()].
#' @param type A string naming the view, or `NULL` for the map's default view.
#' @param ... Arguments of the view, overlays and headings, as in [plot.som_map()].
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' library(ggplot2)
#' map <- som_fit(countries, id = "iso3")
#' autoplot(map, "values", "life_expectancy") +
#'   scale_fill_viridis_c() +
#'   geom_point(aes(.x, .y), subset(som_rows(map), iso3 == "NZL"), color = "red")
#' @exportS3Method ggplot2::autoplot
autoplot.som_map <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  render_ggplot(som_scene(object, type, ...))
}

#' @rdname autoplot.som_map
#' @exportS3Method ggplot2::autoplot
autoplot.som_comparison <- function(object, ...) { # nolint: object_name_linter.
  check_dots(...)
  render_ggplot(build_comparison_scene(object))
}
