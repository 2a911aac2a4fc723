# The views that color units by a summary of their rows: "values", "classes", "clusters", "error".

build_values_scene <- function(plot_context, values = NULL, ..., summary = NULL, per = NULL,
                               by = NULL, palette = NULL, limits = NULL) {
  name <- deparse_title(substitute(values), "Value")
  values <- values %||% get_default_variable(plot_context, "values")
  summary_name <- if (is.null(summary)) "mean" else deparse_title(substitute(summary), "summary")
  if (!is.null(by) || has_partitions(plot_context)) {
    return(build_grouped_values_scene(
      plot_context, values, name, by, summary, summary_name, palette, check_limits(limits)
    ))
  }
  variable <- resolve_unambiguous_variable(plot_context, values, "values", per, name)
  check_summary_function(summary)
  check_summary_values(summary, variable$values)
  if (!is_continuous(variable$values)) summary_name <- "commonest value"
  by_row <- variable$per == "row"
  color_mapping <- map_variable_colors(
    aggregate_by_unit(plot_context, variable, summary), variable$name, palette,
    get_missing_label(plot_context, variable), check_limits(limits),
    observations = if (by_row && is.null(summary)) variable$values
  )
  build_grid_scene(
    plot_context, color_mapping,
    title = paste(variable$name, "across the map"),
    subtitle = if (by_row) {
      paste("The", summary_name, "of each unit's", name_plot_rows(plot_context))
    } else {
      "Each unit's value"
    },
    empty_label = if (!by_row) "No rows"
  )
}

name_plot_rows <- function(plot_context) {
  if (is.null(get_plot_weights(plot_context))) "rows" else "weighted rows"
}

check_summary_values <- function(summary, values) {
  if (!is.null(summary) && !is_continuous(values)) {
    abort("`summary` applies only to numbers, but `values` is ", format_class(values), ".")
  }
}

# Returns the legend label for units without a value of `variable`.
get_missing_label <- function(plot_context, variable) {
  is_complete <- !has_discarded_rows(plot_context) && !anyNA(variable$values)
  if (variable$per == "row" && is_complete) "No rows" else "No value"
}

# Returns the name or values to use when `arg` is NULL: the outcome, or the only categorical
# annotation.
get_default_variable <- function(plot_context, arg) {
  name <- plot_context$map$recipe$outcome$name[1]
  if (isTRUE(name %in% list_plot_variables(plot_context))) {
    return(name)
  }
  has_few_levels <- function(column) is_text(column) && length(unique(column)) <= max_legend_keys
  candidates <- names(Filter(has_few_levels, plot_context$rows$annotations))
  default <- plot_context$rows$y %||% if (length(candidates) == 1) candidates
  if (is.null(default)) {
    abort("`", arg, "` is missing. Name a column, or give a value for each row or unit.")
  }
  default
}

build_classes_scene <- function(plot_context, classes = NULL, ..., shares = FALSE, per = NULL,
                                palette = NULL) {
  name <- deparse_title(substitute(classes), "Class")
  shares <- check_flag(shares, "shares")
  map_classes <- plot_context$map$labels$label %||% get_label_classes(plot_context$map)
  if (is.factor(map_classes) && is.null(classes) && !shares) {
    name <- get_display_names(plot_context$map, plot_context$map$recipe$outcome$name %||% name)
    classes <- map_classes
    per <- "unit"
  }
  classes <- classes %||% get_default_variable(plot_context, "classes")
  variable <- resolve_unambiguous_variable(plot_context, classes, "classes", per, name)
  variable$values <- as_binned_category(variable$values)
  if (shares) {
    return(build_class_pie_scene(plot_context, variable, palette))
  }
  unit_classes <- aggregate_by_unit(plot_context, variable)
  missing_label <- get_missing_label(plot_context, variable)
  build_grid_scene(
    plot_context, map_category_colors(unit_classes, variable$name, palette, missing_label),
    title = "Classes across the map",
    subtitle = paste0("Each unit's ", if (variable$per == "row") "commonest ", "class"),
    default_labels = build_class_labels(unit_classes),
    empty_label = if (variable$per == "unit") "No rows"
  )
}

build_class_pie_scene <- function(plot_context, variable, palette) {
  check_stored_rows(plot_context, "shares")
  if (variable$per == "unit") {
    abort(
      "`shares = TRUE` needs a class for each row, not for each unit. Give `classes` as a column, ",
      "or one value per row."
    )
  }
  unit_count <- length(plot_context$hits)
  title <- "Shares of the classes in each unit"
  if (unit_count > max_detailed_cells) {
    unit_classes <- aggregate_by_unit(plot_context, variable)
    color_mapping <- map_category_colors(unit_classes, variable$name, palette, "No rows")
    subtitle <- "Too many units for slices: each shows its commonest class"
    return(build_grid_scene(plot_context, color_mapping, title, subtitle))
  }
  weights <- get_plot_weights(plot_context)
  counts <- count_categories(variable$values, plot_context$rows$unit, unit_count, weights)
  class_colors <- map_category_colors(counts$category, variable$name, palette)
  row_counts <- sum_weights(as.double(counts$count), as.integer(counts$unit), unit_count)
  radius <- 0.47 * sqrt(row_counts / max(row_counts, .Machine$double.xmin))
  backdrop <- map_backdrop_colors(plot_context)
  backdrop$legend <- class_colors$legend
  build_grid_scene(
    plot_context, backdrop, title,
    subtitle = paste0(
      "Area shows the number of ", name_plot_rows(plot_context), ", up to ",
      format_integer(ceiling(max(row_counts)))
    ),
    overlays = list(new_pie_overlay(counts, radius, class_colors$colors))
  )
}

build_clusters_scene <- function(plot_context, ..., palette = NULL) {
  color_mapping <- map_cluster_colors(plot_context$map, palette)
  clusters <- color_mapping$value
  labels <- label_group_centers(plot_context$map$grid, clusters)
  has_names <- !is.null(plot_context$map$clusters$labels)
  sizes <- as.vector(tapply(plot_context$hits, clusters, sum))
  build_grid_scene(
    plot_context, color_mapping,
    title = paste(format_count(nlevels(clusters), "cluster"), "of similar units"),
    subtitle = if (!has_hits(plot_context)) {
      ""
    } else if (length(sizes) <= 8) {
      paste("Rows in each:", format_list(format_integer(sizes), Inf, quote = FALSE))
    } else {
      paste("Each holds from", format_integer(min(sizes)), "to", format_count(max(sizes), "row"))
    },
    show_ids = TRUE, empty_label = "No rows",
    default_labels = if (!has_names && length(labels) <= 900) new_single_labels(labels),
    show_cluster_names = TRUE
  )
}

map_cluster_colors <- function(map, palette) {
  if (is.null(map$clusters)) {
    abort("`map` has no clusters. Run map <- som_cluster(map) first.")
  }
  map_category_colors(as_category(get_unit_clusters(map)), "Cluster", palette)
}

# Colors units by the mean of their rows' search `scores`. The few high scores are the result of a
# search, so the scale is not clipped at outliers.
map_score_colors <- function(map, scores, title, limits = NULL) {
  means <- aggregate_by_unit(new_plot_context(map), list(values = scores, per = "row"))
  palette <- c("#FFFDF5", "#FEE391", "#FEB24C", "#F4743B")
  map_continuous_colors(means, title, palette, "No rows", limits, max_outlier_count = 0)
}

build_error_scene <- function(plot_context, ..., palette = "RdPu", limits = NULL) {
  check_stored_rows(plot_context, "the \"error\" view")
  distances <- list(values = plot_context$rows$distance, per = "row")
  errors <- aggregate_by_unit(plot_context, distances, weights = NULL)
  legend_title <- paste0("Mean distance to the code", format_distance_unit(plot_context$map))
  missing_label <- if (has_discarded_rows(plot_context)) "No recent rows" else "No rows"
  build_grid_scene(
    plot_context,
    map_continuous_colors(errors, legend_title, palette, missing_label, check_limits(limits)),
    title = "How well each unit fits its rows",
    subtitle = "High values mark rows that the map describes poorly"
  )
}
