# The "training" view: the recorded quantization error beside the radius and learning rate.

build_training_scene <- function(plot_context, ...) {
  check_no_overlays(plot_context, "training", c("labels", "points", "borders"))
  if (has_newdata(plot_context)) {
    abort("The \"training\" view does not support `newdata`. Use som_quality() for new rows.")
  }
  training <- plot_context$map$training
  plan <- training$plan
  history <- plan$history
  if (length(history$step) < 2) {
    abort(
      "`map` has no record of training, because it ran no epochs or steps or was made elsewhere."
    )
  }
  is_online <- !is.null(plan$steps)
  x_axis <- new_axis(if (is_online) "Step" else "Epoch", history$step, counts = TRUE)
  steps <- unique(round(seq(1, max(history$step), length.out = 200)))
  sample_schedule <- function(endpoints, ...) {
    get_schedule_values(endpoints, training$method$decay, plan$steps, steps, ...)
  }
  radius <- if (is_online) sample_schedule(plan$radius) else plan$radius[steps]
  panels <- list(
    build_curve_panel(x_axis, history$step, history$error, "Mean distance to the code", TRUE),
    build_curve_panel(x_axis, steps, radius, "Radius, in grid steps"),
    if (is_online) {
      rate <- sample_schedule(plan$rate, min_value = min_rate)
      build_curve_panel(x_axis, steps, rate, "Learning rate")
    }
  )
  new_scene(
    title = "How training went",
    subtitle = paste0(
      "Distances", format_distance_unit(plot_context$map), " measured on ",
      format_count(history$rows, "row")
    ),
    panels = Filter(Negate(is.null), panels)
  )
}

build_curve_panel <- function(x_axis, x, y, title, show_points = length(x) == 1) {
  # A solid line between only two measurements would suggest a trend that was not observed.
  dashed <- show_points && length(x) == 2
  layers <- list(
    new_path_layer(c(x, NA), c(y, NA), scene_colors$accent, 1.4, dashed),
    if (show_points) new_point_layer(x, y, radius = 2.2, fill = scene_colors$accent)
  )
  new_chart_panel(layers, x_axis, new_axis(title, c(0, y)))
}
