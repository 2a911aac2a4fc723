# Selects a view by name, checks its arguments and builds its scene.

#' The data behind a plot
#'
#' Describes a plot of a map as plain lists and vectors. [plot.som_map()] draws this description;
#' use it yourself to draw with another graphics system.
#'
#' @param map A map from [som_fit()].
#' @param type A string naming the view; see [plot.som_map()].
#' @param ... Arguments of the view, listed in [plot.som_map()].
#' @param newdata Rows to show instead of the training rows, in any form that [predict.som_map()]
#'   takes, or `NULL`.
#' @param labels Text for the cells: `TRUE` for the rows' ids (or numbers), `FALSE` for none, or a
#'   variable (a column's name, or a vector with one value per row or per unit). With `NULL`,
#'   `"umatrix"`, `"colors"` and `"clusters"` show the ids of up to 1,000 rows. A label that is
#'   repeated in a cell is shown once. Long labels are truncated, and "+3" means that three more did
#'   not fit. If the cells are too small for a 5-point font, a note on the plot says so.
#' @param points `TRUE` to draw each row as a point in its cell, a variable to color those points
#'   by, or `FALSE`. With over 2,000 rows, or if the map has not stored them all, each unit gets one
#'   disc or pie chart instead. With `NULL`, `"mesh"` has points, and so do `"umatrix"`, `"colors"`,
#'   `"clusters"` and `"planes"` if there is `newdata` without labels.
#' @param borders `TRUE` to outline the clusters, `FALSE` for no borders, or a variable whose groups
#'   to outline. With `NULL`, clusters are outlined if the map has any.
#' @param main,subtitle Strings to put above the plot. `NULL` gives the view's default and `""`
#'   gives none.
#' @param legend String or `NULL`: the title of the legend, with the same conventions.
#'
#' @return A list of class `som_scene` with `title`, `subtitle`, `panels` and `legend`. That of
#'   `"difference"` also has `tests`, a data frame of `unit`, `difference` (in percentage points),
#'   `p` and `p_adjusted`. That of `"fields"` also has the `fields` and their `anomalies`, as
#'   matrices of units by cells in terra's order, and the `column_count` of its panels.
#'
#' A **panel** has a `title`, `xlim`, `ylim`, `layers` in drawing order, and a `legend` of its own
#' or `NULL`. Both axes have the same scale and y grows downward, as in [som_units()]. Widths and
#' radii are in the panel's coordinates.
#'
#' A **chart** is a panel that also has `axes`: `x` and `y`, each with a `title`, `limits`, `breaks`
#' and their `labels`, and whether their scales are `equal`. In a chart y grows upward, and widths
#' and radii are in points.
#'
#' A **layer** has a `kind` and the fields below. `id` is the unit, country or region that a shape
#' represents, and `value` the number or category that its color encodes; either may be `NULL`. The
#' shapes of a world map also have the number of their `row`.
#'
#' | `kind` | fields |
#' |---|---|
#' | `"polygons"` | `x`, `y` (`NA` ends each shape), `fill`, `hatched`, `border`, `width` |
#' | `"points"` | `x`, `y`, `radius`, `fill`, `hatched`, `border`, `width` |
#' | `"paths"` | `x`, `y` (`NA` ends each path), `color` and `width` (one, or one each), `dashed` |
#' | `"raster"` | `fill` (a matrix, top row first, `NA` where transparent), `xlim`, `ylim` |
#' | `"text"` | `x`, `y`, `labels`, `total`, `color`, `room`, `whole` |
#'
#' A text layer has a list of labels at each point, and how many of them fit depends on the device.
#' `labels` holds the first strings of each list and `total` its full length. `room` is the text box
#' around each point: its `width`, its `height`, and the height of its straight `side`s, beyond
#' which it tapers to a point, as a hexagon does. If `whole` is `TRUE`, text is never truncated: it
#' is drawn in full or not at all. `height_fraction`, if present, is the part of the box's height
#' that each list may use. A layer with a `background` color holds captions, such as cluster names:
#' each label is one bold line, and `room` is the box of one line. In a chart, a layer with
#' `scales_with_axes` has its `room` in axis units. A layer with `patches` labels contours: each
#' label lies on a rectangle of its patch's color.
#'
#' A **legend** has a `title` and any of: `ramp` (`colors` from low to high, the `limits` they
#' span, `breaks`, their `labels`, and whether values go `beyond` each limit), `keys` (a data frame
#' of `label`, `fill` and `mark`), and `panels` that serve as a key. A `mark` is `"box"`,
#' `"hatched"`, `"dot"`, `"circle"`, `"line"` or `"dashed"`.
#' @examples
#' map <- som_fit(countries, id = "iso3")
#' scene <- som_scene(map, "hits")
#' cells <- scene$panels[[1]]$layers[[1]]
#' plot(cells$x, -cells$y, type = "n", asp = 1)
#' polygon(cells$x, -cells$y, col = cells$fill)
#' @export
som_scene <- function(map, type = NULL, ..., newdata = NULL, labels = NULL, points = NULL,
                      borders = NULL, main = NULL, subtitle = NULL, legend = NULL) {
  check_map(map)
  builders <- list(
    umatrix = build_umatrix_scene, planes = build_planes_scene, hits = build_hits_scene,
    colors = build_colors_scene, clusters = build_clusters_scene, classes = build_classes_scene,
    values = build_values_scene, error = build_error_scene, codes = build_codes_scene,
    images = build_images_scene, path = build_path_scene, mesh = build_mesh_scene,
    training = build_training_scene, world = build_world_scene, keywords = build_keywords_scene,
    relevance = build_relevance_scene, mosaic = build_mosaic_scene,
    difference = build_difference_scene, tree = build_tree_scene, embedding = build_embedding_scene,
    fields = build_fields_scene
  )
  default <- if (is.null(map$recipe$raster)) get_default_view(get_encoder(map$recipe)) else "fields"
  type <- check_choice(type %||% default, names(builders), "type")
  build_scene <- builders[[type]]
  check_view_arguments(build_scene, ...names() %||% character(...length()))
  if (type %in% partitioned_views) newdata <- split_raster_newdata(newdata, map$recipe)
  check_partition_support(newdata, type)
  check_heading(main, "main")
  check_heading(subtitle, "subtitle")
  check_heading(legend, "legend")
  scene <- build_scene(plot_context = new_plot_context(map, newdata, labels, points, borders), ...)
  scene$title <- main %||% scene$title
  scene$subtitle <- subtitle %||% scene$subtitle
  if (is.null(legend)) scene else set_legend_title(scene, legend, type)
}

set_legend_title <- function(scene, title, type) {
  if (is.null(scene$legend) && is.null(scene$panels[[1]]$legend)) {
    abort_argument("This \"", type, "\" view has no legend. Omit `legend`.")
  }
  scene$legend <- scene$legend %||% new_legend()
  scene$legend$title <- title
  scene
}

# `names` are those of the dots for `build_scene()`, with "" for an unnamed argument. Only the
# parameters before its own dots may be passed by position.
check_view_arguments <- function(build_scene, names) {
  parameters <- names(formals(build_scene))[-1]
  positional <- setdiff(parameters[seq_len(match("...", parameters) - 1)], names)
  unknown <- c(setdiff(names, c(parameters, "")), if (sum(names == "") > length(positional)) "")
  if (length(unknown) > 0) {
    shared <- names(formals(som_scene))[-1]
    abort_unknown_argument(unknown[1], setdiff(c(parameters, shared), "..."))
  }
}

# The views that need only aggregates of the rows.
partitioned_views <- c("hits", "values", "planes", "difference", "tree", "embedding", "fields")

check_partition_support <- function(newdata, type) {
  if (is_partitioned(newdata) && !type %in% partitioned_views) {
    abort_argument(
      "The \"", type, "\" view needs `newdata` in memory. For parts or a Spark table, use type = ",
      format_list(partitioned_views, last = "or"), "."
    )
  }
}

check_heading <- function(text, arg) {
  if (!is.null(text) && !is_string(text)) {
    abort(
      "`", arg, "` must be a single string, not ", format_invalid_value(text),
      ". Use \"\" for none."
    )
  }
}
