# What the explorer adds for maps of documents and of images. The generics dispatch on the map's
# encoder (see prep-encoder.R), which is NULL for a map of a table. `row_numbers` are the numbers of
# the listed rows.

# Returns the `views` to list first, the `overlays` to draw over all views, the function that builds
# the cells (`draw_cells`) and every row's unit on each feature map (`feature_units`), or NULL.
build_explorer_extras <- function(encoder, plot_context, row_numbers) {
  UseMethod("build_explorer_extras")
}

# Returns further fields of the page's Rows, in at most `max_bytes` if they can be shortened.
build_row_content <- function(encoder, plot_context, row_numbers, max_bytes) {
  UseMethod("build_row_content")
}

# Returns `plot_context` with ids that may be published.
remove_private_ids <- function(encoder, plot_context) {
  UseMethod("remove_private_ids")
}

# nolint start: object_name_linter, object_length_linter.

#' @export
build_explorer_extras.default <- function(encoder, plot_context, row_numbers) {
  NULL
}

#' @export
build_row_content.default <- function(encoder, plot_context, row_numbers, max_bytes) {
  NULL
}

#' @export
remove_private_ids.default <- function(encoder, plot_context) {
  plot_context
}

# nolint end

# Returns the explorer view of `build_scene()` for the rows of `plot_context`, without overlays.
build_unlabeled_view <- function(plot_context, build_scene, name) {
  map <- plot_context$map
  unlabeled <- new_plot_context(map, labels = FALSE)
  unlabeled[c("rows", "hits")] <- plot_context[c("rows", "hits")]
  as_explorer_view(build_scene(unlabeled), name, "Views", length(map$hits))
}
