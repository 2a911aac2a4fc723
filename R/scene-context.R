# The plot context, which every view takes as its first argument.

# Returns the `map`, the `rows` to show, their `hits` per unit and the prepared `data` (NULL without
# `newdata`), followed by the overlay arguments of som_scene().
new_plot_context <- function(map, newdata = NULL, labels = NULL, points = NULL, borders = NULL) {
  overlay_arguments <- list(labels = labels, points = points, borders = borders)
  if (!is_partitioned(newdata)) {
    return(c(locate_rows(map, newdata), overlay_arguments))
  }
  # Partitions are read once, by aggregate_plot_rows(), so there are no rows or hits yet.
  located <- list(map = map, rows = NULL, hits = integer(length(map$hits)), data = list())
  plot_context <- c(located, overlay_arguments, list(partitions = newdata))
  plot_context$hides_labels <- isFALSE(labels)
  disable_row_overlays(plot_context, "`newdata` in parts")
}

has_partitions <- function(plot_context) {
  !is.null(plot_context$partitions)
}

# For plots of aggregates, which cannot show single rows. `cause` names the responsible argument.
disable_row_overlays <- function(plot_context, cause) {
  requested <- names(Filter(is_requested, plot_context[c("labels", "points")]))
  if (length(requested) > 0) {
    abort_argument("`", requested[1], "` cannot be combined with ", cause, ". Omit one of them.")
  }
  replace(plot_context, c("labels", "points"), list(FALSE))
}

has_newdata <- function(plot_context) {
  !is.null(plot_context$data)
}

has_points <- function(plot_context) {
  is_requested(plot_context$points)
}

is_requested <- function(argument) {
  !is.null(argument) && !isFALSE(argument)
}

# Defaults `points` to TRUE if there is `newdata`, for views that would not otherwise show it.
enable_newdata_points <- function(plot_context) {
  plot_context$points <- plot_context$points %||% has_newdata(plot_context)
  plot_context
}

# Raises an error if any of the overlay `arguments` was requested for the view `type`.
check_no_overlays <- function(plot_context, type, arguments) {
  requested <- names(Filter(is_requested, plot_context[arguments]))
  if (length(requested) > 0) {
    abort("The \"", type, "\" view does not support `", requested[1], "`. Omit the argument.")
  }
}

# Whether the map has counted more hits than it stores rows for.
has_discarded_rows <- function(plot_context) {
  sum(plot_context$hits) > length(plot_context$rows$unit)
}

# Returns the measurement unit of the map's distances, as a suffix for titles.
format_distance_unit <- function(map) {
  scale_units <- c(
    sd = "standard deviations", range = "column ranges", robust = "robust deviations",
    rank = "scaled ranks", none = "data units", shared = "pooled standard deviations"
  )
  preprocessor <- map$recipe
  if (is_relational_metric(preprocessor$space)) {
    return(" (dissimilarity)")
  }
  if (!is.null(preprocessor$scaling$transforms)) scale_units[["none"]] <- "transformed units"
  if (!is.null(preprocessor$layers %||% preprocessor$reduction) || length(preprocessor$scale) > 1) {
    return(" (scaled units)")
  }
  distance <- get_distance_names(preprocessor$space)
  label <- if (distance %in% profile_distances) distance else scale_units[[preprocessor$scale]]
  if (any(preprocessor$scaling$transforms$method != "none") && label != scale_units[["none"]]) {
    label <- paste0(label, ", after transforms")
  }
  paste0(" (", label, ")")
}
