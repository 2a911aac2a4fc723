# The interactive explorer: assembles a map's panels, views and rows into the data of a page.

#' Explore a map in the browser
#'
#' Creates an HTML widget for the viewer, R Markdown, [Shiny][somOutput()] and
#' [htmlwidgets::saveWidget()]. It needs no network, and fits any screen from a phone upward. Choose
#' a view from the menu, and select units or clusters to see their profile and a sortable table of
#' their rows, which you can copy or save as CSV. A table of countries also gets a linked world map.
#'
#' @section Controls:
#' | action | mouse | touch | keyboard |
#' |---|---|---|---|
#' | show values | hover | tap | arrow keys |
#' | select | click | tap | Enter |
#' | add or remove | Shift+click | "Add to selection" | Shift+Enter |
#' | clear | "Clear selection" | "Clear selection" | Escape |
#' | zoom | wheel | pinch | `+`, `-`, `0` |
#' | pan | drag | drag | Shift+arrow keys |
#'
#' In exported rows, text that a spreadsheet would run as a formula starts with an apostrophe.
#'
#' @section What the page holds:
#' Anyone who has the page can read its data. For each listed row, that is its id, its outcome, the
#' column that names its country or region, the `columns` and `labels` that you name, and its values
#' of `vars`. The map stores those values for at most 2,000 rows, so pass a longer table as
#' `newdata`. Images are named by the base names of their files.
#'
#' A page lists up to 20,000 rows (5,000 images), and fewer if they would exceed `max_size`. If it
#' lists a sample, it says so beside every count and export, and gives the R call that returns all
#' rows of the selection. Counts, profiles and Shiny inputs always cover all rows.
#'
#' @section Documents and images:
#' A map from [som_documents()] shows its keywords. The search ranks the documents as [som_search()]
#' does, and marks the query's words in them. If the texts exceed `max_size`, the longest are
#' truncated. For a `stem` other than `"english"` or `"none"`, a query word must occur in the texts
#' or be a stem.
#'
#' A map from [som_images()] shows its mosaic and its color, gradient and texture maps. A click on a
#' thumbnail enlarges it.
#'
#' @inheritParams som_scene
#' @param type String or `NULL`: the initial view. `"umatrix"`, `"clusters"`, `"colors"`, `"hits"`,
#'   `"outcome"`, the name of a trained column, or `"keywords"`, `"mosaic"`, `"color"`, `"gradient"`
#'   or `"texture"` where they apply. The default is the first view in the menu.
#' @param newdata `NULL`, or rows to show instead of the training rows. With a
#'   [crosstalk::SharedData] object, a selection filters the other widgets of its group.
#' @param columns Character vector or `NULL`: further untrained columns that the page may hold.
#' @param vars Character or numeric vector: the names or positions of the trained columns to offer.
#'   The default is the first 60.
#' @param world Logical or `NULL`: whether to add the world map. By default it is added if there are
#'   `regions`, or if at least 70% of the rows are countries, each named once.
#' @param by,regions,key A column's name or a vector, an sf layer and a string, or `NULL`: as for
#'   the `"world"` view of [plot.som_map()].
#' @param title String or `NULL`: the title of a saved page, unless `saveWidget()` is given one.
#' @param max_size Number: the megabytes that the listed rows may take, with their texts, search
#'   index and thumbnails. The grid and its views come on top, usually under 1 MB.
#' @param width,height Numbers of pixels, CSS strings such as `"100%"`, or `NULL` to fit the page.
#' @param ... Must be empty.
#' @return An object of class `htmlwidget`.
#' @examplesIf requireNamespace("htmlwidgets", quietly = TRUE)
#' widget <- som_explore(som_fit(countries, id = "iso3"), columns = "region")
#' if (interactive()) widget
#' @export
som_explore <- function(map, type = NULL, ..., newdata = NULL, columns = NULL, labels = NULL,
                        vars = NULL, world = NULL, by = NULL, regions = NULL, key = NULL,
                        title = NULL, max_size = 20, width = NULL, height = NULL) {
  check_dots(...)
  check_map(map)
  check_installed("htmlwidgets", "som_explore()")
  check_heading(title, "title")
  max_bytes <- 1e6 * check_positive(max_size, "max_size")
  shared_data <- if (inherits(newdata, "SharedData")) newdata
  row_call <- format_row_call(substitute(map), if (!is.null(newdata)) substitute(newdata))
  if (!is.null(shared_data)) newdata <- shared_data$origData()

  encoder <- get_encoder(map$recipe)
  plot_context <- new_plot_context(map, newdata, labels, points = FALSE)
  plot_context <- remove_private_ids(encoder, plot_context)
  basemap <- build_explorer_basemap(plot_context, world, by, regions, key)
  # The columns that an encoder produces mean nothing to a reader.
  planes <- if (!is.null(vars) || is.null(encoder)) {
    unname(select_plot_columns(map, vars))
  }
  variables <- unique(map$recipe$variables$name[get_variable_indices(map$recipe$variables)[planes]])
  rows <- build_explorer_rows(plot_context, columns, variables, basemap, max_bytes)
  extras <- build_explorer_extras(encoder, plot_context, rows$number)
  views <- c(extras$views, build_explorer_views(plot_context, planes, rows$columns))
  type <- check_choice(type %||% names(views)[1], unique(names(views)), "type")
  grid <- build_explorer_grid(plot_context, extras)
  if (!is.null(map$clusters)) views$clusters$captions <- build_cluster_captions(map, grid$panel)
  row_units <- c(list(plot_context$rows$unit), extras$feature_units)

  page <- list(
    title = title %||% describe_explorer_page(plot_context, encoder),
    grid = grid$panel,
    world = if (!is.null(basemap)) as_widget_panel(list(basemap$panel), rows$number),
    views = unname(lapply(views, as_widget_view, rbind(grid$keys, basemap$keys))),
    initialView = match(type, names(views)) - 1L,
    assignments = build_assignments(plot_context, row_units, rows$number, row_call),
    clusters = build_explorer_clusters(map, row_call),
    profile = build_explorer_profile(plot_context, newdata, variables),
    rows = rows,
    crosstalk = if (!is.null(shared_data)) build_crosstalk_group(shared_data, row_units[[1]])
  )
  dependencies <- if (!is.null(shared_data)) crosstalk::crosstalkLibs()
  structure(render_widget(page, width, height, dependencies), row_units = row_units)
}

describe_explorer_page <- function(plot_context, encoder) {
  row_count <- sum(count_listed_hits(plot_context))
  noun <- switch(encoder$kind %||% "table", documents = "document", images = "image", "row")
  subject <- if (row_count > 0) paste(" of", format_count(row_count, noun))
  variables <- if (is.null(encoder)) {
    names <- get_display_names(plot_context$map, plot_context$map$recipe$variables$name)
    paste0(": ", format_list(names, 3, quote = FALSE))
  }
  paste0("Self-organizing map", subject, variables)
}

# Returns the grid's `panel`, with uncolored cells, and the legend `keys` of its overlays.
build_explorer_grid <- function(plot_context, extras) {
  is_table <- is.null(extras)
  shared <- build_overlays(plot_context, show_ids = is_table, empty_label = if (is_table) "No rows")
  cells <- list(
    fill = rep(scene_colors$faint, length(plot_context$hits)),
    draw = extras$draw_cells %||% build_cell_polygons
  )
  panels <- build_cell_panels(plot_context$map$grid, cells, c(extras$overlays, shared$overlays))
  list(panel = as_widget_panel(panels), keys = shared$keys)
}

# Returns R code for the `map` and for the `table` of its rows, given the expressions of `map` and
# `newdata`. Only a symbol is kept, because any other expression may contain data or a path.
format_row_call <- function(map, newdata) {
  format_symbol <- function(code, default) {
    if (is.name(code) && !identical(code, quote(.))) deparse(code, backtick = TRUE) else default
  }
  names <- c(format_symbol(map, "map"), if (!is.null(newdata)) format_symbol(newdata, "newdata"))
  list(map = names[1], table = paste0("som_rows(", toString(names), ")"))
}

# `row_units` has the unit of every row on the map, and then on each named feature map.
build_assignments <- function(plot_context, row_units, row_numbers, row_call) {
  table_code <- row_call$table
  feature_names <- names(row_units)[-1]
  # An image's unit on a feature map is stored only for the training images.
  feature_code <- if (has_newdata(plot_context)) {
    rep("", length(feature_names))
  } else {
    sprintf("%s[%s$rows$contents$units$%s %%in%% %%s, ]", table_code, row_call$map, feature_names)
  }
  counts <- lapply(row_units[-1], tabulate, length(plot_context$hits))
  unname(Map(
    function(unit, counts, code) {
      c(lapply(list(unit = unit[row_numbers] - 1L, counts = counts), as_json_array), code = code)
    },
    row_units, c(list(count_listed_hits(plot_context)), counts),
    c(paste0("subset(", table_code, ", .unit %in% %s)"), feature_code)
  ))
}

build_crosstalk_group <- function(shared_data, unit) {
  list(
    name = shared_data$groupName(), keys = as_json_array(as.character(shared_data$key())),
    unit = as_json_array(unit - 1L)
  )
}
