skip_if_not_installed("terra")
skip_if_not_installed("stars")

scene <- make_scene_raster()
fields <- make_field_raster()

# The values of `fields`, with time first and with latitudes that increase.
make_field_cube <- function() {
  values <- aperm(array(terra::values(fields), c(8, 6, 60))[, 6:1, ], c(3, 1, 2))
  dimensions <- stars::st_dimensions(
    time = terra::time(fields), lon = seq(-40, 12.5, 7.5), lat = seq(25, 75, 10),
    .raster = c("lon", "lat")
  )
  stars::st_as_stars(list(pressure = values), dimensions = dimensions)
}

test_that("a cube gives the map of its SpatRaster, whatever the order of its dimensions", {
  expected <- fit_raster_map(fields, rows = "layers")
  map <- fit_raster_map(make_field_cube(), rows = "layers")
  expect_equal(som_codes(map), som_codes(expected))
  expect_identical(predict(expected, make_field_cube()), predict(expected))
})

test_that("a file gives the same layers through stars, a proxy and terra", {
  file <- withr::local_tempfile(fileext = ".tif")
  terra::writeRaster(scene, file, datatype = "FLT8S")
  map <- som_cluster(fit_raster_map(scene), 3)
  proxy <- stars::read_stars(file, proxy = TRUE)
  for (x in list(stars::read_stars(file), split(stars::read_stars(file)), proxy)) {
    expect_same_map(fit_raster_map(x), map)
    result <- predict(map, x, "cluster")
    expect_s3_class(result, "stars")
    expect_equal(as.integer(result$cluster), predict(map, type = "cluster"))
    expect_equal(sf::st_bbox(result), sf::st_bbox(x))
  }
  expect_identical(attr(result$cluster, "colors"), area_colors[1:3])
  expect_false(any(terra::inMemory(convert_stars(proxy, "x"))))
  expect_equal(terra::values(convert_stars(proxy * 2, "x")), 2 * terra::values(scene))
  expect_equal(terra::values(convert_stars(proxy[, , , 2:3], "x")), terra::values(scene[[2:3]]))
  output <- withr::local_tempfile(fileext = ".tif")
  expect_s3_class(predict(map, proxy, filename = output), "stars_proxy")
})

test_that("results have the orientation of the stars object", {
  cube <- make_field_cube()
  map <- fit_raster_map(cube)
  expect_equal(c(predict(map, cube, "distance")$distance[, 6:1]), predict(map, type = "distance"))
  expected <- cube$pressure
  cube$pressure[7, 2, 5] <- NA
  imputed <- som_impute(fit_raster_map(cube, rows = "layers"), cube)
  expect_identical(stars::st_dimensions(imputed), stars::st_dimensions(cube))
  expect_identical(which(imputed$pressure != expected), which(is.na(cube$pressure)))
  expect_lt(max(abs(imputed$pressure - expected)), 4)
})

test_that("a factor attribute is a categorical layer", {
  x <- stars::st_as_stars(a = matrix(1:6, 3))
  x$kind <- structure(factor(c("b", "a", NA, "a", "b", "b"), c("b", "a")), dim = 3:2)
  raster <- convert_stars(x, "x")
  expect_identical(read_raster_cells(raster)$kind, factor(x$kind[c(4:6, 1:3)]))
  expect_identical(terra::crs(raster), "")
})

test_that("irregular grids and extra dimensions are refused", {
  cube <- make_field_cube()
  expect_somatlas_error(som_fit(c(cube, cube, along = "level")), "\"time\" and \"level\"")
  uneven <- stars::st_set_dimensions(cube, "lat", c(1, 2, 4, 8, 16, 32))
  expect_somatlas_error(som_fit(uneven), "\"lat\" is unevenly spaced")
})
