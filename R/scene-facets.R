# Small multiples: one copy of a view for each group of rows.

max_facets <- 100

# With more copies of the grid than this, only the first has the names of the clusters.
max_named_copies <- 6

# Converts `by`, which is a variable or several column names, to `keys` for aggregate_plot_rows().
as_facet_keys <- function(plot_context, by) {
  is_names <- is.character(by) && length(by) > 1 &&
    (has_partitions(plot_context) || all(by %in% list_plot_variables(plot_context)))
  keys <- if (is_names) as.list(by) else if (!is.null(by)) list(by) else list()
  stats::setNames(keys, rep("by", length(keys)))
}

# `keys` is a list of vectors of length `count`. Returns the `index` of each element's facet, and
# the `titles` of the facets, in the order of the keys. Without keys there is one facet.
list_facets <- function(keys, count) {
  if (length(keys) == 0) {
    return(list(index = rep(1L, count), titles = ""))
  }
  groups <- group_rows(stats::setNames(keys, seq_along(keys)), count)
  if (nrow(groups$keys) > max_facets) {
    abort(
      "`by` gives ", format_count(nrow(groups$keys), "group"), ", past the limit of ", max_facets,
      " panels. Merge groups, or use cut() on numbers.",
      class = "limit"
    )
  }
  sorted <- order_keys(groups$keys)
  texts <- lapply(groups$keys, function(key) ifelse(is.na(key), "Missing", as_text(key))[sorted])
  list(index = order(sorted)[groups$group], titles = do.call(paste, c(unname(texts), sep = ", ")))
}

# Expands `values`, one for each element of the aggregate `groups`, to one per unit of each facet.
expand_facet_values <- function(values, groups, facets, unit_count) {
  indices <- (facets$index - 1) * unit_count + groups$unit
  values[match(seq_len(unit_count * length(facets$titles)), indices)]
}

# Returns a scene with one copy of the grid for each of `facet_titles`, all on one scale.
# `color_mapping` has the units of the first copy, then those of the second, and so on.
build_facet_scene <- function(plot_context, color_mapping, facet_titles, title, subtitle) {
  unit_count <- length(plot_context$hits)
  color_mappings <- lapply(seq_along(facet_titles) - 1, function(offset) {
    lapply(color_mapping[c("fill", "value")], `[`, offset * unit_count + seq_len(unit_count))
  })
  copies <- build_grid_copies(plot_context, color_mappings, facet_titles)
  legend <- color_mapping$legend
  legend$keys <- rbind(legend$keys, copies$keys)
  new_scene(title, subtitle, do.call(c, copies$panels), legend)
}

# Draws the grid once for each of `color_mappings`, with the shared overlays. Returns their legend
# `keys`, and `panels`, which has a list of panels (one per slice) for each copy.
build_grid_copies <- function(plot_context, color_mappings, titles) {
  copy_count <- length(titles)
  build_shared <- function(show_cluster_names) {
    build_overlays(plot_context, show_cluster_names = show_cluster_names, copy_count = copy_count)
  }
  first <- build_shared(has_cluster_borders(plot_context))
  omits_names <- copy_count > max_named_copies && !is.null(plot_context$map$clusters$labels)
  others <- if (omits_names) build_shared(FALSE) else first
  panels <- lapply(seq_len(copy_count), function(i) {
    overlays <- (if (i == 1) first else others)$overlays
    slices <- build_cell_panels(plot_context$map$grid, color_mappings[[i]], overlays, copy_count)
    lapply(slices, prefix_panel_title, titles[[i]])
  })
  list(panels = panels, keys = first$keys)
}

prefix_panel_title <- function(panel, prefix) {
  panel$title <- paste(setdiff(c(prefix, panel$title), ""), collapse = ", ")
  panel
}
