# Chunk options that every vignette and article sources first.

# Quantizes the PNG at `path` to at most 160 colors with a SOM. R then writes an indexed PNG, which
# is a third of the size and helps to keep the installed package within CRAN's limit.
quantize_png <- function(path) {
  if (!endsWith(path, ".png") || !requireNamespace("png", quietly = TRUE)) {
    return(path)
  }
  pixels <- as.matrix(grDevices::as.raster(png::readPNG(path)))
  counts <- sort(table(pixels), decreasing = TRUE)
  colors <- t(grDevices::col2rgb(names(counts)))
  unit <- predict(somatlas::som_fit(
    colors, c(16, 10),
    weights = sqrt(as.vector(counts)), scale = "none", method = somatlas::som_batch(30, c(1, 0))
  ))
  # Use each unit's most frequent color, so that large uniform areas are unchanged.
  pixels[] <- names(counts)[match(unit, unit)][match(pixels, names(counts))]
  grDevices::png(path, ncol(pixels), nrow(pixels))
  on.exit(grDevices::dev.off())
  grid::grid.raster(pixels, interpolate = FALSE)
  path
}

knitr::opts_chunk$set(
  collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 4.8, dpi = 96,
  out.extra = 'style="border: 0"', fig.process = quantize_png
)
