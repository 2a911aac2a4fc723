skip_if_not_installed("terra")

scene <- make_scene_raster()
cells <- as.data.frame(get_raster_matrix(scene))
kinds <- factor(rep_len(rep(c(1, 3, 2), each = 5), 126), labels = c("water", "forest", "city"))
map <- som_relabel(som_cluster(fit_raster_map(cells, y = kinds), 3), c("C", "A", "B"))

get_raster_colors <- function(raster, count) {
  table <- terra::coltab(raster)[[1]]
  grDevices::rgb(table[match(seq_len(count), table[[1]]), 2:4], maxColorValue = 255)
}

test_that("every type gives a raster with the values of the table, in memory or in a file", {
  withr::local_options(somatlas.raster_block_size = 170)
  types <- c(
    "unit", "distance", "neighbors", "distances", "position", "embedding", "code", "cluster",
    "class", "prob"
  )
  for (type in types) {
    expected <- as.double(predict(map, cells, type))
    for (filename in list(NULL, withr::local_tempfile(fileext = ".tif"))) {
      result <- predict(map, scene[[3:1]], type, filename = filename)
      expect_true(terra::compareGeom(result, scene))
      expect_identical(c(get_raster_matrix(result)), expected, info = type)
    }
  }
  expect_identical(names(result), levels(kinds))
  expect_identical(which(is.na(expected))[1:2], c(5L, 40L))
  regression <- fit_raster_map(cells, y = "blue")
  expected <- unname(predict(regression, cells))
  expect_identical(c(get_raster_matrix(predict(regression, scene))), expected)
})

test_that("a file has the categories and the colors of the map's plots", {
  expected <- list(
    unit = stats::setNames(som_units(map)$color, 1:6),
    cluster = get_key_colors(som_scene(map, "clusters"))[c("C", "A", "B")],
    class = get_key_colors(som_scene(map, "classes"))[levels(kinds)]
  )
  file <- withr::local_tempfile(fileext = ".tif")
  for (type in names(expected)) {
    predict(map, scene, type, filename = file, overwrite = TRUE)
    for (result in list(terra::rast(file), predict(map, scene, type))) {
      expect_identical(names(result), type)
      expect_identical(terra::levels(result)[[1]][[2]], names(expected[[type]]))
      colors <- unname(expected[[type]])
      expect_identical(get_raster_colors(result, length(colors)), colors)
    }
  }
  expect_false(terra::is.factor(predict(map, scene, "distance", filename = file, overwrite = TRUE)))
})

test_that("unit 255 is not mistaken for a missing value", {
  codes <- as.matrix(cells[c(rep(1, 254), 2), ])
  chain <- som_fit(cells, som_grid(255), init = codes, method = som_batch(0))
  result <- predict(chain, scene, filename = withr::local_tempfile(fileext = ".tif"))
  expect_equal(terra::values(result)[1:2], c(1, 255))
  expect_identical(get_raster_colors(result, 255), som_units(chain)$color)
})

test_that("a failure leaves the previous file intact, and no other file", {
  directory <- withr::local_tempdir()
  file <- file.path(directory, "result.tif")
  expected <- terra::values(predict(map, scene, filename = file))
  files <- list.files(directory, all.files = TRUE)
  cache_size <- terra::gdalCache()
  withr::local_options(somatlas.raster_block_size = 170)
  invalid <- terra::setValues(scene, replace(terra::values(scene), 126, Inf))
  overwrite_file <- function(x) predict(map, x, filename = file, overwrite = TRUE)
  expect_somatlas_error(overwrite_file(invalid), "raster rows 9 to 9")
  expect_somatlas_error(predict(map, scene, filename = file), "overwrite = TRUE")
  expect_somatlas_error(predict(map, scene, filename = paste0(file, ".xyzzy")), "Cannot write")
  expect_somatlas_error(overwrite_file(terra::rast(file)), "file of")
  expect_identical(list.files(directory, all.files = TRUE), files)
  expect_identical(terra::values(terra::rast(file)), expected)
  expect_identical(terra::gdalCache(), cache_size)
})

test_that("a remark of GDAL is a warning, and its error is an error", {
  expect_warning(result <- with_gdal_errors("a.nc", toString(warning("GDAL Message 1"))), "Message")
  expect_identical(result, "GDAL Message 1")
  expect_somatlas_error(with_gdal_errors("a.tif", warning("GDAL Error 3: full")), "Cannot write")
})

test_that("`layers` needs only some layers of the raster", {
  layered <- fit_raster_map(scene, vars = list(visible = 1:2, other = 3))
  expected <- predict(layered, cells, "code", layers = "visible")
  result <- predict(layered, scene[[1:2]], "code", layers = "visible")
  expect_equal(get_raster_matrix(result), expected, ignore_attr = "dimnames")
})

test_that("absent layers and invalid output arguments are refused", {
  expect_somatlas_error(predict(map, scene[[1:2]]), "^`newdata` has no column \"blue\"")
  expect_somatlas_error(predict(map, cells, filename = "a.tif"), "`filename` applies only")
  expect_somatlas_error(predict(map, scene, filename = 1), "one string")
  expect_somatlas_error(predict(map, scene, filename = file.path(tempfile(), "a.tif")), "directory")
  expect_somatlas_error(predict(map, scene, wopt = "FLT4S"), "named list")
  file <- withr::local_tempfile(fileext = ".tif")
  result <- predict(map, scene, "distance", filename = file, wopt = list(datatype = "FLT4S"))
  expect_identical(terra::datatype(result), "FLT4S")
})

test_that("som_impute() fills a raster, and keeps its categories", {
  stack <- c(scene, make_cover_raster())
  table <- read_raster_cells(stack)
  mixed <- fit_raster_map(stack, vars = 1:4)
  withr::local_options(somatlas.raster_block_size = 230)
  imputed <- read_raster_cells(som_impute(mixed, stack))
  expect_equal(imputed, som_impute(mixed, table))
  expect_identical(as.character(imputed$cover[9]), "water")
})
