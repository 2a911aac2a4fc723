#' Maps of rasters
#'
#' [som_fit()] and every function that takes `newdata` accept a `SpatRaster` from terra, or a
#' regular `stars` object. Either the cells or the layers are the rows. The map is a plain list, and
#' does not refer to the raster or its files.
#'
#' @section Cells as rows:
#' With `rows = "cells"`, a raster is a table with a row for each cell, in terra's order, and a
#' column for each layer. Layers are matched by name, so a map that was fitted to a table of samples
#' also classifies a raster. A categorical layer is a factor: it is trained on if `vars` or a
#' formula names it, and it can be the outcome. `y` and `weights` are names of layers, or rasters on
#' the same grid. A cell without any value gets `NA`.
#'
#' [predict()][predict.som_map()] returns a raster of the same class and grid, for every `type`.
#' `"unit"`, `"cluster"` and `"class"` have a category table, and a color table with the colors of
#' `plot(map)`. A file keeps the colors of up to 254 categories. A matrix result has a layer for
#' each column. With `filename`, the result is written block by block, and a failure leaves any
#' previous file intact. [som_impute()] also returns a raster.
#'
#' A raster of over 2,000,000 values is read in blocks, as a table in [parts][som_parts()] is, so
#' memory does not grow with its size. The map then stores no per-row results. To use a cluster,
#' pass tiles as `som_parts(files, terra::rast)`. Functions that need their rows in memory, such as
#' [som_continue()], read the whole raster.
#'
#' @section Layers as rows:
#' With `rows = "layers"`, each layer is a row and each cell a column, as in a classification of
#' weather patterns. The layers must hold one variable.
#'
#' * The cells have `scale = "shared"`, so that regions which vary more count more.
#' * Each cell's `importance` is its area, which in longitude and latitude is proportional to the
#'   cosine of its latitude. `importance = 1` gives equal weights, and a raster gives any others.
#' * A cell without a value in any layer is masked. It is `NA` in [som_codes()], which has a column
#'   for each cell in terra's order.
#' * The `time` of each layer is its id, and the default `order` of [som_transitions()]. Dates add
#'   the annotations `year`, `month` and `season` (`"DJF"`, `"MAM"`, `"JJA"`, `"SON"`), for `by` in
#'   [som_counts()]. Without times, the id is the `layer` name.
#'
#' `newdata` must be on the same grid. The default view of [plot()][plot.som_map()] is `"fields"`.
#' Over 100,000,000 values are read in blocks, and functions that need rows then ask for `newdata`.
#'
#' @section stars objects:
#' Each attribute is a layer, or one layer for each value of a third dimension. A `stars_proxy`
#' of whole files is read in blocks; any other is loaded first.
#'
#' @seealso The option `somatlas.raster_block_size` in [somatlas-package].
#' @examplesIf length(find.package(c("maps", "stars", "terra"), quiet = TRUE)) == 3
#' logo <- terra::rast(system.file("ex/logo.tif", package = "terra"))
#' map <- som_cluster(som_fit(logo, c(6, 4)), 3)
#' terra::plot(predict(map, logo, "cluster"))
#'
#' file <- system.file("nc/bcsd_obs_1999.nc", package = "stars")
#' rainfall <- som_fit(terra::rast(file, "pr"), c(2, 2), rows = "layers")
#' som_counts(rainfall, by = "season", of = "unit")
#' plot(rainfall, "fields", values = terra::rast(file, "tas"))
#' @name rasters
NULL
