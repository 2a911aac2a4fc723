# Plots the result of som_profile().

#' Draw a profile as a heatmap
#'
#' Draws one row per variable and one column per group. A cell shows the group's value in original
#' units, and its color shows the `effect`. The last column has the overall values. With over 20
#' groups, only the colors are drawn.
#'
#' Variables are in the order of the profile's rows, which you can sort or filter first. They are
#' shown under their names in `vars`, or else their variable labels (`attr(x, "label")`).
#'
#' @param x,object A result of [som_profile()].
#' @param ... Must be empty.
#' @param max_variables Whole number or `Inf`: how many variables to show. Those with the largest
#'   effects are kept.
#' @param palette A diverging palette from [grDevices::hcl.pals()] as a string, a character vector
#'   of colors from low to high, or `NULL`.
#' @param main,subtitle Strings or `NULL`: as in [plot.som_map()].
#' @return `plot()` returns `x` invisibly, and `autoplot()` returns a ggplot.
#' @examples
#' map <- som_cluster(som_fit(iris, c(6, 4)), 3)
#' plot(som_profile(map, vars = c("Petal length (cm)" = "Petal.Length", "Species")))
#' @export
plot.som_profile <- function(x, ..., max_variables = 30, palette = NULL, main = NULL,
                             subtitle = NULL) {
  check_dots(...)
  render_base(get_profile_scene(x, max_variables, palette, main, subtitle))
  invisible(x)
}

#' @rdname plot.som_profile
#' @exportS3Method ggplot2::autoplot
autoplot.som_profile <- function(object, ..., max_variables = 30, # nolint: object_name_linter.
                                 palette = NULL, main = NULL, subtitle = NULL) {
  check_dots(...)
  render_ggplot(get_profile_scene(object, max_variables, palette, main, subtitle))
}

get_profile_scene <- function(profile, max_variables, palette, main, subtitle) {
  if (!identical(max_variables, Inf)) check_count(max_variables, "max_variables", 1)
  check_heading(main, "main")
  check_heading(subtitle, "subtitle")
  scene <- build_profile_scene(profile, max_variables, palette)
  scene$title <- main %||% scene$title
  scene$subtitle <- subtitle %||% scene$subtitle
  scene
}
