# The "path" view: the trajectory of ordered rows across the map. A move is a change of BMU between
# consecutive rows. view-path-layers.R has the geometry.

# More distinct moves than this are not legible, so they are drawn in gray under a summary path.
max_arrow_moves <- 120
max_background_moves <- 1500

path_time_palette <- c("#E6A800", "#E0542F", "#9C1F7A", "#1B0C5A")

build_path_scene <- function(plot_context, group = NULL, ..., order = NULL, palette = NULL,
                             limits = NULL) {
  check_stored_rows(plot_context, "a path")
  map <- plot_context$map
  visits <- get_ordered_visits(plot_context, group, order)
  group_title <- if (is_string(group)) get_variable_title(map, group) else ""
  is_chain <- length(map$grid$size) == 1
  is_single_color <- length(palette) == 1 && !is_palette_name(palette)
  colors_time <- is.null(group) && !is_chain && !is_single_color
  if (!colors_time) check_no_limits(limits, "paths in one color each")
  group_colors <- if (!colors_time) {
    map_category_colors(visits$group, group_title, palette, mark = "line")
  }
  visits$group <- droplevels(visits$group)
  if (is_chain) {
    check_no_overlays(plot_context, "path", c("labels", "points", "borders"))
    return(build_chain_path_scene(visits, group_colors, length(plot_context$hits)))
  }
  all_moves <- count_moves(visits)
  path <- build_path(visits, all_moves, map$codes, !is.null(group), !is.null(order))
  if (colors_time) {
    time_title <- if (is_string(order)) get_variable_title(map, order) else "Order"
    if (is.null(order)) time_title <- "Row"
    colors <- map_time_colors(path$moves, visits, time_title, palette, check_limits(limits))
    path$group_colors <- scene_colors$muted
  } else {
    path$group_colors <- group_colors$fill[match(levels(visits$group), visits$group)]
    colors <- list(
      fill = path$group_colors[path$moves$group], value = path$moves$group,
      legend = group_colors$legend
    )
  }
  path$moves[c("color", "value")] <- colors[c("fill", "value")]
  background <- build_path_background(map, by_class = is.null(group))
  legend <- colors$legend
  legend$keys <- rbind(
    legend$keys, new_legend_key("Start", scene_colors$muted, "circle"),
    if (nrow(path$uncertain) > 0) {
      new_legend_key(uncertain_step_label, scene_colors$muted, "dashed")
    },
    background$keys
  )
  build_grid_scene(
    plot_context, list(fill = background$fill, legend = legend),
    title = "The path across the map",
    subtitle = describe_moves(all_moves, path$moves, path$window_size, map$grid),
    overlays = list(function(cells) build_path_layers(cells, path)),
    default_labels = background$labels,
    get_obstacles = function(cells) list_path_obstacles(cells, path),
    top_overlays = list(function(cells) list(build_path_end_layer(cells, path)))
  )
}

# Returns the `path` of build_path_layers() without its colors, and the rows per window.
build_path <- function(visits, all_moves, codes, has_groups, has_order) {
  window_size <- if (nrow(all_moves) > max_arrow_moves) choose_window_size(visits) else 1
  shown <- if (window_size > 1) summarize_visits(visits, window_size, codes) else visits
  list(
    moves = take_frequent_moves(if (window_size > 1) count_moves(shown) else all_moves),
    background = if (window_size > 1) take_frequent_moves(all_moves),
    starts = shown[!duplicated(shown$group), ],
    uncertain = unique(shown[shown$is_uncertain, c("unit", "group")]),
    ends = list_path_ends(visits, shown, has_groups, has_order),
    window_size = window_size
  )
}

uncertain_step_label <- "Uncertain: most values missing"

# Colors `moves` by their mean time, on a scale that spans all `visits`.
map_time_colors <- function(moves, visits, title, palette, limits) {
  times <- restore_date_class(c(moves$time, range(visits$time)), attr(visits, "order"))
  mapping <- map_continuous_colors(
    times, title, palette %||% path_time_palette,
    limits = limits, max_outlier_count = 0, integer_breaks = all(visits$time %% 1 == 0)
  )
  categories <- levels(attr(visits, "order"))
  if (!is.null(categories) && all(mapping$legend$ramp$breaks %in% seq_along(categories))) {
    mapping$legend$ramp$labels <- categories[mapping$legend$ramp$breaks]
  }
  c(lapply(mapping[c("fill", "value")], utils::head, nrow(moves)), mapping["legend"])
}

# Returns the `fill`, legend `keys` and `labels` of the cells. A single path is drawn over the map's
# classes. Grouped paths need the colors themselves, so they are drawn over a gray U-matrix.
build_path_background <- function(map, by_class) {
  class <- map$labels$label
  if (!by_class || !is.factor(class)) {
    fill <- map_continuous_colors(som_umatrix(map), "", c("#F7F7F7", "#CFCFCF"))$fill
    return(list(fill = fill, keys = new_legend_key("Far from its neighbors", "#CFCFCF")))
  }
  class <- as_category(class)
  is_used <- tabulate(class, nlevels(class)) > 0
  colors <- get_level_colors(class, is_used, NULL, "box")[is_used]
  palette <- stats::setNames(lighten_colors(colors), levels(class)[is_used])
  mapping <- map_category_colors(class, "", palette)
  list(fill = mapping$fill, keys = mapping$legend$keys, labels = build_class_labels(class))
}

describe_moves <- function(moves, drawn_moves, window_size, grid) {
  paste0(
    format_count(sum(moves$count), "move"), " between units",
    if (window_size > 1) {
      paste0("; arrows join the typical unit of each ", format_integer(window_size), " rows")
    } else if (nrow(drawn_moves) < nrow(moves)) {
      paste0("; the ", format_integer(nrow(drawn_moves)), " commonest are drawn")
    },
    if (any(drawn_moves$count > 1)) "; thicker lines recur more",
    if (length(grid$size) > 2) "\nA dot marks each end of a move between slices"
  )
}

# On a chain all paths would overlap, so this plots the unit against the step number instead.
build_chain_path_scene <- function(visits, group_colors, unit_count) {
  visits$step <- sequence(tabulate(visits$group))
  colors <- group_colors$fill[match(levels(visits$group), visits$group)]
  uncertain <- utils::head(visits[visits$is_uncertain, ], max_points)
  stride <- ceiling(nrow(visits) / 5000)
  paths <- split(visits[(visits$step - 1) %% stride == 0, ], ~group, drop = TRUE)
  join_paths <- function(column) unname(unlist(lapply(paths, function(path) c(path[[column]], NA))))
  group <- factor(names(paths), levels(visits$group))
  layer <- new_path_layer(
    join_paths("step"), join_paths("unit"), colors[group], width = 1, value = group
  )
  rings <- new_point_layer(
    uncertain$step, uncertain$unit, 2.5, scene_colors$muted,
    border = scene_colors$background, width = 0.8
  )
  legend <- group_colors$legend
  if (nrow(uncertain) > 0) {
    legend$keys <- rbind(
      legend$keys, new_legend_key(uncertain_step_label, scene_colors$muted, "circle")
    )
  }
  panel <- new_chart_panel(
    list(layer, rings), new_axis("Step", visits$step, counts = TRUE),
    new_axis("Unit", c(1, unit_count), counts = TRUE)
  )
  subtitle <- if (stride > 1) paste("One step in", format_integer(stride)) else "Each row's unit"
  new_scene("The path along the chain", subtitle, list(panel), legend)
}
