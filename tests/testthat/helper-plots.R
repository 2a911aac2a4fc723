# Fixtures and accessors for tests of scenes and plots.

grid_views <- c("umatrix", "planes", "hits", "colors")

# The arguments for every view and style of a map of four columns with classes and clusters.
test_views <- list(
  "umatrix", list("umatrix", full = TRUE), "planes", "hits", "colors", list("colors", rgb = 1:3),
  "clusters", "classes", list("classes", shares = TRUE), list("values", "Species"), "error",
  "codes", list("codes", "stars"), list("codes", "lines"), "images", "mesh", "training",
  list("path", "Species"), list("hits", points = "Species")
)

fit_iris_map <- function(grid = c(11, 7), ...) {
  map <- som_fit(iris, grid, y = "Species", ..., method = som_batch(epochs = 3))
  som_cluster(map, min(3, sum(map$hits > 0)))
}

# Returns the shapes of a layer as data frames of x and y.
get_shapes <- function(layer) {
  vertices <- data.frame(x = layer$x, y = layer$y)
  unname(split(vertices[!is.na(layer$x), ], get_shape_indices(layer$x)[!is.na(layer$x)]))
}

get_last_layer <- function(scene, kind) {
  Find(function(layer) layer$kind == kind, scene$panels[[1]]$layers, right = TRUE)
}

fit_country_map <- function(grid = c(11, 7), data = countries, id = "iso3") {
  som_fit(data, grid, id = id)
}

get_layer <- function(panel, kind) {
  Find(function(layer) layer$kind == kind, panel$layers)
}

get_first_layer <- function(scene, kind) {
  get_layer(scene$panels[[1]], kind)
}

# Evaluates `code` with a PDF page of this size as the current device.
with_test_device <- function(code, width = 7, height = 5, file = NULL, ...) {
  grDevices::pdf(file, width, height, ...)
  on.exit(grDevices::dev.off())
  code
}

# Returns the strings that `code` draws, parsed from an uncompressed PDF.
get_drawn_text <- function(code, ...) {
  file <- tempfile(fileext = ".pdf")
  on.exit(unlink(file))
  with_test_device(code, ..., file = file, compress = FALSE, useKerning = FALSE)
  lines <- grep("\\) Tj$", iconv(readLines(file), "latin1", "UTF-8"), value = TRUE)
  gsub("\\\\([()])", "\\1", sub("^[^(]*\\((.*)\\) Tj$", "\\1", lines))
}

# Measures `text` in a monospace font whose characters are 0.6 times `size` wide.
measure_monospace_text <- function(text, size, bold = FALSE) {
  0.6 * size * nchar(text)
}

lay_out_test_scene <- function(scene, inches = c(7, 5)) {
  lay_out_scene(scene, 72 * inches[1], 72 * inches[2], measure_monospace_text)
}

fit_labels <- function(labels, scale, shape = "rect", whole = FALSE) {
  room <- get_cell_shape(som_grid(c(2, 2), shape))$room
  layer <- new_text_layer(seq_along(labels), 1, labels, lengths(labels), "black", room, whole)
  fit_label_lists(layer, scale, max_font_size = 9, measure_monospace_text)
}

# Returns the colors of a scene's legend keys, named by their labels.
get_key_colors <- function(scene) {
  stats::setNames(scene$legend$keys$fill, scene$legend$keys$label)
}

get_panel_titles <- function(scene) {
  vapply(scene$panels, `[[`, character(1), "title")
}

# Returns the values of the cells as a matrix of units by panels.
get_cell_values <- function(scene) {
  do.call(cbind, lapply(scene$panels, function(panel) panel$layers[[1]]$value))
}

get_caption_layer <- function(panel) {
  Find(function(layer) !is.null(layer$background), panel$layers)
}
