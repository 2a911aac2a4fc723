# What the explorer shows about units: its views, clusters and profile.

# Returns a named list of the standard views, followed by a component plane for each of `planes`
# (column indices). `row_columns` are the columns of the listed rows.
build_explorer_views <- function(plot_context, planes, row_columns) {
  plot_context[c("labels", "borders")] <- list(FALSE)
  map <- plot_context$map
  unit_count <- length(plot_context$hits)
  scenes <- Filter(length, list(
    umatrix = build_umatrix_scene(plot_context),
    clusters = if (!is.null(map$clusters)) build_clusters_scene(plot_context),
    colors = build_colors_scene(plot_context),
    hits = if (has_hits(plot_context)) build_hits_scene(plot_context)
  ))
  labels <- c(umatrix = "U-matrix", clusters = "Clusters", colors = "Similarity", hits = "Rows")
  views <- Map(as_explorer_view, scenes, labels[names(scenes)], "Views", unit_count)
  sources <- vapply(row_columns, `[[`, "", "source")
  names <- colnames(get_codes(map))[planes]
  plane_views <- Map(function(name, display_name, plane) {
    scene <- build_planes_scene(plot_context, plane)
    scene[c("title", "legend")] <- list(display_name, scene$panels[[1]]$legend)
    view <- as_explorer_view(scene, display_name, "Columns", unit_count)
    if (name %in% sources) view$column <- match(name, sources) - 1L
    view
  }, names, get_display_names(map, as.character(names)), planes)
  c(views, build_outcome_views(plot_context), plane_views)
}

# Returns a view, named "outcome", for each outcome of the map.
build_outcome_views <- function(plot_context) {
  map <- plot_context$map
  outcomes <- split_outcomes(map, map$labels$label)
  views <- Map(function(values, name) {
    scene <- build_grid_scene(
      plot_context, map_variable_colors(values, name, NULL, "No value"),
      paste(name, "across the map"), "The value that each unit predicts"
    )
    as_explorer_view(scene, name, "Views", length(map$hits))
  }, outcomes, get_display_names(map, as.character(names(outcomes))))
  stats::setNames(views, rep("outcome", length(views)))
}

# Returns a scene's headings and legend, and each unit's `fill` and `value`. `name` and `group` are
# the view's entry and section in the menu.
as_explorer_view <- function(scene, name, group, unit_count) {
  cells <- lapply(scene$panels, function(panel) panel$layers[[1]])
  collect_field <- function(field) do.call(c, lapply(cells, function(layer) c(layer[[field]])))
  indices <- match(seq_len(unit_count), collect_field("id"))
  legend <- scene$legend
  legend$keys <- legend$keys[legend$keys$mark == "box", ]
  list(
    name = name, group = group, title = scene$title, subtitle = scene$subtitle, legend = legend,
    fill = collect_field("fill")[indices], value = collect_field("value")[indices], assignment = 0L
  )
}

# `row_call` is from format_row_call().
build_explorer_clusters <- function(map, row_call) {
  if (is.null(map$clusters)) {
    return(NULL)
  }
  names <- get_cluster_names(map)
  cluster <- as.integer(get_unit_clusters(map))
  colors <- map_cluster_colors(map, NULL)$fill[match(seq_along(names), cluster)]
  arrays <- lapply(list(names = names, colors = colors, ofUnit = cluster - 1L), as_json_array)
  c(arrays, code = paste0("subset(", row_call$table, ", as.integer(.cluster) %in% %s)"))
}

# Returns each cluster's name at its central unit. `panel` is from as_widget_panel().
build_cluster_captions <- function(map, panel) {
  names <- label_group_centers(map$grid, get_unit_clusters(map))
  units <- which(!is.na(names))
  data.frame(text = names[units], get_widget_cell_centers(panel, units))
}

# Returns the means by unit of the trained `variables`, from which the page computes the profile of
# any selection. The list is empty if the map has not kept what som_profile() needs.
build_explorer_profile <- function(plot_context, newdata, variables) {
  profile <- if (length(variables) > 0 && has_hits(plot_context)) {
    tryCatch(
      suppressMessages(suppress_package_warnings(
        som_profile(plot_context$map, newdata, variables, by = "unit")
      )),
      somatlas_error = function(error) NULL
    )
  }
  if (is.null(profile)) {
    return(list())
  }
  counts <- count_listed_hits(plot_context)
  measures <- split(as.data.frame(profile), factor(profile$variable, unique(profile$variable)))
  measures <- utils::head(measures, length(variables) + max_default_planes)
  Filter(length, unname(lapply(measures, build_profile_variable, plot_context, counts)))
}

# Returns a ProfileVariable (see types.js), or NULL for a constant. `measure` has the rows of
# som_profile() for one variable, and `counts` is the number of rows in each unit.
build_profile_variable <- function(measure, plot_context, counts) {
  name <- measure$variable[1]
  deviation <- recover_deviation(measure)
  # A map that stores only the means of a long table's units has no deviation, but has a sample.
  if (is.na(deviation) && !has_newdata(plot_context)) {
    columns <- which(plot_context$map$recipe$columns == name)
    values <- get_original_sample_values(plot_context$map, columns)
    deviation <- stats::sd(as.double(values), na.rm = TRUE)
  }
  if (!isTRUE(deviation > 0)) {
    return(NULL)
  }
  indices <- match(seq_along(counts), measure$unit)
  weights <- replace(measure$n[indices], is.na(indices), 0)
  list(
    name = get_display_names(plot_context$map, name),
    means = as_json_array(round(measure$value[indices], max(2, 3 - floor(log10(deviation))))),
    weights = if (any(weights != counts)) as_json_array(signif(weights, 6)),
    overall = measure$overall[1], deviation = deviation
  )
}

# Returns the standard deviation by which som_profile() divided the effects of `measure`, or NA.
recover_deviation <- function(measure) {
  ((measure$value - measure$overall) / measure$effect)[which.max(abs(measure$effect))][1]
}
