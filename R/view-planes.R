# The "planes" view: one heatmap per column, each with its own scale in original units.
#
# A plane is a list of the `column` that it shows, its `title`, the `values` of the units, whether
# they are shares (`is_share`), and optionally the rows' `observations` and the `levels` of ranks.

build_planes_scene <- function(plot_context, vars = NULL, ..., summary = NULL, palette = "YlGnBu",
                               limits = NULL) {
  map <- plot_context$map
  is_trained <- !is.character(vars) | vars %in% c(map$recipe$columns, map$recipe$variables$name)
  if (all(is_trained)) {
    if (!is.null(summary)) {
      abort_argument("`summary` applies only to untrained columns, but `vars` names none. Omit it.")
    }
    planes <- list_code_planes(map, vars)
  } else {
    planes <- vector("list", length(vars))
    planes[is_trained] <- lapply(which(is_trained), function(i) list_code_planes(map, vars[i]))
    planes[!is_trained] <- list_untrained_planes(plot_context, vars[!is_trained], summary)
    planes <- do.call(c, planes)
  }
  # With untrained columns, `newdata` is the source of the colors and not rows to locate.
  if (is.null(plot_context$labels) && all(is_trained)) {
    plot_context <- enable_newdata_points(plot_context)
  }
  color_mappings <- Map(map_plane_colors, planes, list(palette), get_plane_limits(planes, limits))
  copies <- build_grid_copies(plot_context, color_mappings, vapply(planes, `[[`, "", "title"))
  panels <- Map(function(slices, color_mapping) {
    lapply(slices, replace, "legend", list(new_legend(ramp = color_mapping$legend$ramp)))
  }, copies$panels, color_mappings)
  keys <- rbind(Find(length, lapply(color_mappings, function(x) x$legend$keys)), copies$keys)
  summary_name <- if (is.null(summary)) "mean" else deparse_title(substitute(summary), "summary")
  new_scene(
    title = "How each column varies across the map",
    subtitle = describe_planes(map, is_trained, summary_name),
    panels = do.call(c, panels),
    legend = if (!is.null(keys)) new_legend(keys = keys)
  )
}

describe_planes <- function(map, is_trained, summary_name) {
  if (length(is_trained) > 0 && !any(is_trained)) {
    return(paste("The", summary_name, "of each unit's rows, in the column's own units"))
  }
  is_relative <- any(is_row_transformed(map$recipe$scaling$transforms))
  paste0(
    "Each unit's typical value, ",
    if (is_relative) "for a row with the mean total" else "in the column's own units",
    if (!all(is_trained)) paste("; for untrained columns, the", summary_name, "of its rows")
  )
}

list_code_planes <- function(map, vars) {
  columns <- select_plot_columns(map, vars)
  codes <- get_codes(map)
  observations <- get_sample_observations(map, columns)
  variables <- map$recipe$variables
  Map(function(i, column, variable_index) {
    list(
      column = c(colnames(codes)[column], variables$name[variable_index]),
      title = names(columns)[i], values = codes[, column],
      is_share = !is.null(variables$levels[[variable_index]]),
      observations = observations[, i] %||% codes[map$hits > 0, column],
      levels = variables$rank_levels[[variable_index]]
    )
  }, seq_along(columns), unname(columns), get_variable_indices(variables)[columns])
}

# Returns a list of planes for each of `vars`. A categorical column has one plane per level.
list_untrained_planes <- function(plot_context, vars, summary) {
  columns <- stats::setNames(
    lapply(seq_along(vars), function(i) vars[i]), rep("vars", length(vars))
  )
  groups <- aggregate_plot_rows(plot_context, list(), columns, summary)
  measures <- groups$measures
  rows <- match(seq_along(plot_context$hits), groups$unit)
  lapply(seq_along(vars), function(i) {
    indices <- which(measures$index == i)
    if (length(indices) == 2) indices <- indices[2]
    if (length(indices) > max_default_planes) {
      abort(
        "Column ", quote_text(vars[[i]]), " in `vars` has ", format_count(length(indices), "level"),
        ", past the limit of ", max_default_planes, " planes. Merge levels, or omit it.",
        class = "limit"
      )
    }
    lapply(indices, function(index) {
      level <- measures$level[index]
      list(
        column = vars[[i]],
        title = paste(c(groups$titles[[i]], level[!is.na(level)]), collapse = ": "),
        values = restore_date_class(measures$value[rows, index], groups$prototypes[[i]]),
        is_share = !is.na(level)
      )
    })
  })
}

# Returns a list with the limits of each plane, or NULL where they are automatic. `limits` is one
# pair for all planes, or a list of pairs that is named by column.
get_plane_limits <- function(planes, limits) {
  if (is.list(limits)) {
    columns <- unique(unlist(lapply(planes, `[[`, "column")))
    for (name in names(limits) %||% "") check_choice(name, columns, "names(limits)")
  }
  lapply(planes, function(plane) {
    pair <- if (is.list(limits)) Find(length, limits[plane$column]) else limits
    if (plane$is_share) complete_limits(check_limits(pair), c(0, 1)) else check_limits(pair)
  })
}

map_plane_colors <- function(plane, palette, limits) {
  if (length(plane$levels) > 1) limits <- complete_limits(limits, c(1, length(plane$levels)))
  color_mapping <- map_continuous_colors(
    plane$values, "", palette, "No value", limits,
    observations = plane$observations, integer_breaks = !is.null(plane$levels)
  )
  ramp <- color_mapping$legend$ramp
  if (!is.null(ramp) && !is.null(plane$levels) && all(ramp$breaks %in% seq_along(plane$levels))) {
    ramp$labels <- plane$levels[ramp$breaks]
    if (all(ramp$limits %in% seq_along(plane$levels))) {
      ramp$range_label <- paste(plane$levels[ramp$limits], collapse = " to ")
    }
    color_mapping$legend$ramp <- ramp
  }
  color_mapping
}
