# Weather patterns of the North Atlantic, and a large raster from file to file. Needs terra, maps
# and kohonen. Run each step in its own process, so that it has its own peak memory.
# Usage: Rscript bench/rasters.R DATA_DIRECTORY patterns
#        Rscript bench/rasters.R DATA_DIRECTORY create|somatlas|kohonen [CELL_COUNT]

source("bench/timing.R")
suppressMessages(library(terra))
arguments <- commandArgs(trailingOnly = TRUE)
cell_count <- if (length(arguments) > 2) as.numeric(arguments[3]) else 5e7
dir.create("build", showWarnings = FALSE)
input_file <- sprintf("build/raster-%.0f.tif", cell_count)
set.seed(1)

show_patterns <- function() {
  grDevices::pdf("build/patterns.pdf", 7, 5)
  on.exit(grDevices::dev.off())
  pressure <- rast(file.path(data_directory, "fields", "slp_natl_2001_2010.nc"))
  map <- som_fit(pressure, c(4, 3), rows = "layers")
  plot(map)
  seasons <- som_counts(map, by = "season", of = "unit")
  steps <- som_transitions(map, of = "unit")
  temperature <- rast(file.path(data_directory, "fields", "t850_ei.nc"))
  plot(map, "fields", values = temperature, anomaly = "month")

  print(map)
  print(round(stats::xtabs(share ~ season + unit, seasons), 2))
  cat("Persistence:", round(steps$share[steps$from == steps$to], 2), "\n")
}

# Writes six of the scene's dates for random cells of it, with noise, as a tiled GeoTIFF. One cell
# in 50 has no value.
create_raster <- function() {
  scene <- rast(file.path(data_directory, "rasters", "sinop_ndvi.tif"))[[seq(1, 11, 2)]]
  scene_values <- values(scene)
  variants <- scene_values[sample(ncell(scene), 5e5, TRUE), ] + round(stats::rnorm(3e6, 0, 100))
  variants[1:1e4, ] <- NA
  side <- ceiling(sqrt(cell_count))
  raster <- rast(scene, nlyrs = 6, names = names(scene))
  dim(raster) <- c(side, side, 6)
  names(raster) <- names(scene)
  writeStart(raster, input_file, TRUE, datatype = "INT2S", gdal = c("TILED=YES", "COMPRESS=NONE"))
  for (row in seq(1, side, 256)) {
    row_count <- min(256, side - row + 1)
    writeValues(raster, variants[sample(5e5, row_count * side, TRUE), ], row, row_count)
  }
  invisible(writeStop(raster))
}

# Prints the times of `fit(raster)` and `classify(model, raster, file)`, and the peak memory.
measure_workflow <- function(fit, classify) {
  raster <- rast(input_file)
  output_file <- tempfile(fileext = ".tif")
  times <- rbind(
    fit = system.time(model <- fit(raster)),
    classify = system.time(classify(model, raster, output_file))
  )
  print(cbind(cpu = times[, 1] + times[, 2], elapsed = times[, 3]))
  cat(ncell(raster), "cells;", round(read_peak_megabytes()), "MB at the peak\n")
}

# kohonen needs its rows in memory, so it is trained on a sample of 100,000 cells.
fit_kohonen <- function(raster) {
  rows <- as.matrix(stats::na.omit(spatSample(raster, 1e5, "regular")))
  kohonen::som(rows, kohonen::somgrid(10, 10, "hexagonal"), rlen = 10, keep.data = FALSE)
}

classify_kohonen <- function(model, raster, file) {
  # By default terra sizes its blocks to most of the free memory.
  terraOptions(memmax = 0.25, memmin = 0, progress = 0)
  map_cells <- function(model, cells) kohonen::map(model, as.matrix(cells))$unit.classif
  terra::predict(raster, model, map_cells, na.rm = TRUE, filename = file)
}

switch(arguments[2],
  patterns = show_patterns(),
  create = create_raster(),
  somatlas = measure_workflow(
    function(raster) som_fit(raster, c(10, 10)),
    function(map, raster, file) predict(map, raster, filename = file)
  ),
  kohonen = measure_workflow(fit_kohonen, classify_kohonen),
  stop("The step must be patterns, create, somatlas or kohonen.")
)
