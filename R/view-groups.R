# The "hits" and "values" views from aggregates: with `by`, or of `newdata` in parts.

build_grouped_hits_scene <- function(plot_context, by, shares, palette, limits) {
  unit_count <- length(plot_context$hits)
  if (!is.null(by)) plot_context <- disable_row_overlays(plot_context, "`by`")
  groups <- aggregate_plot_rows(plot_context, as_facet_keys(plot_context, by))
  facets <- list_facets(groups$keys, length(groups$unit))
  totals <- as.vector(rowsum(as.double(groups$weights), facets$index))
  hits <- if (shares) 100 * groups$weights / totals[facets$index] else groups$weights
  noun <- if (groups$is_weighted) "weighted rows" else "rows"
  legend_title <- if (shares) {
    paste0("Percent of ", if (is.null(by)) "all " else "the panel's ", noun)
  } else {
    paste(if (groups$is_weighted) "Weighted rows" else "Rows", "per unit")
  }
  color_mapping <- map_continuous_colors(
    expand_facet_values(hits, groups, facets, unit_count), legend_title, palette, "No rows", limits,
    integer_breaks = !shares && !groups$is_weighted, max_outlier_count = length(hits) %/% 100
  )
  sizes <- paste(unique(format_integer(round(range(totals)))), collapse = " to ")
  build_facet_scene(
    plot_context, color_mapping, facets$titles,
    title = if (has_newdata(plot_context)) "Where the new rows fall" else "Where the rows fall",
    subtitle = paste0(sizes, " ", noun, if (!is.null(by)) " in each panel")
  )
}

# `name` and `summary_name` are the titles of a vector `values` and of the function `summary`.
build_grouped_values_scene <- function(plot_context, values, name, by, summary, summary_name,
                                       palette, limits) {
  if (!is.null(by)) plot_context <- disable_row_overlays(plot_context, "`by`")
  keys <- as_facet_keys(plot_context, by)
  groups <- aggregate_plot_rows(plot_context, keys, list(values = values), summary)
  if (is_string(values) || !is.na(get_column_label(values))) name <- groups$titles[[1]]
  summaries <- get_group_summaries(groups$measures, groups$prototypes[[1]])
  check_summary_values(summary, summaries)
  if (is.factor(summaries)) summary_name <- "commonest value"
  facets <- list_facets(groups$keys, length(groups$unit))
  color_mapping <- map_variable_colors(
    expand_facet_values(summaries, groups, facets, length(plot_context$hits)), name, palette,
    if (anyNA(summaries)) "No value" else "No rows", limits
  )
  build_facet_scene(
    plot_context, color_mapping, facets$titles,
    title = paste(name, "across the map"),
    subtitle = paste0(
      "The ", summary_name, " of each unit's ", if (groups$is_weighted) "weighted ", "rows"
    )
  )
}

# Returns each group's number or most frequent category, in the class of `prototype` (or NULL).
# `measures` are those of one column.
get_group_summaries <- function(measures, prototype) {
  if (anyNA(measures$level)) {
    return(restore_date_class(measures$value[, 1], prototype))
  }
  modes <- measures$level[max.col(measures$value, "first")]
  factor(modes, union(levels(prototype), measures$level), ordered = is.ordered(prototype))
}
