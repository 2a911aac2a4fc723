skip_if_not_installed("terra")
skip_if_not_installed("maps")

fields <- make_field_raster()
map <- som_fit(fields, c(2, 1), rows = "layers")

build_plain_scene <- function(map, ...) {
  som_scene(map, ..., coastlines = FALSE, contours = FALSE)
}

get_paths <- function(scene, color) {
  Find(function(layer) identical(layer$color, color), scene$panels[[1]]$layers)
}

# Returns the means of `values` (rows by cells) in each unit.
compute_unit_means <- function(values, unit) {
  unname(rowsum(values, unit) / c(table(unit)))
}

test_that("the default view has a panel for each unit, with its frequency, on a centered scale", {
  scene <- som_scene(map)
  expect_identical(get_panel_titles(scene), sprintf("%d (%.1f%%)", 1:2, map$hits / 0.6))
  expect_equal(scene$fields, unname(som_codes(map)))
  expect_equal(scene$anomalies, sweep(scene$fields, 2, rowMeans(terra::values(fields))))
  expect_equal(sum(scene$legend$ramp$limits), 0)
  expect_match(scene$legend$title, "mean (hPa)", fixed = TRUE)
  bands <- scene$panels[[1]]$layers[[1]]
  redness <- c(c(1, 0, -1) %*% grDevices::col2rgb(bands$fill))
  expect_identical(sign(redness), sign(bands$value))
  expect_identical(get_panel_titles(som_scene(map, newdata = fields[[1]]))[predict(map)[1]], {
    paste(predict(map)[1], "(100.0%)")
  })
  expect_gt(min(build_plain_scene(map, anomaly = FALSE)$legend$ramp$limits), 900)
  expect_equal(build_plain_scene(map, limits = c(-1, 3))$legend$ramp$beyond, c(TRUE, TRUE))
})

test_that("panels keep the rows and columns of the grid on any page", {
  scene <- build_plain_scene(fit_raster_map(fields, rows = "layers"))
  for (inches in list(c(3, 9), c(12, 2))) {
    frames <- lay_out_test_scene(scene, inches)$panels$frames
    expect_equal(as.integer(factor(vapply(frames, `[[`, 0, "left"))), c(1:3, 1:3))
  }
  expect_identical(arrange_field_panels(som_grid(c(20, 10)))$column_count, 10L)
})

test_that("north is up, and a degree of longitude has its true length", {
  panel <- som_scene(map, contours = 1003.5, anomaly = FALSE)$panels[[1]]
  expect_equal(diff(panel$xlim) / diff(panel$ylim), 52.5 * cospi(55 / 180) / 50)
  gradient <- terra::setValues(fields[[1:2]], cbind(rep(1:6, each = 8), rep(1:6, each = 8) + 1e-6))
  scene <- som_scene(som_fit(gradient, c(1, 1), rows = "layers"), contours = 2)
  contour <- get_paths(scene, field_colors$contour)
  expect_equal(range(contour$y, na.rm = TRUE), c(0.2, 0.2), tolerance = 1e-5)
})

test_that("coastlines are in place for any longitudes, and in a projection", {
  get_coast <- function(extent, crs = "EPSG:4326") {
    geometry <- get_raster_geometry(make_field_raster(1, extent, crs))
    frame <- new_field_frame(geometry)
    paths <- compute_coastline_paths(NULL, geometry, frame, 1e-3)
    if (!is.null(paths)) lapply(frame$to_raster(paths), range, na.rm = TRUE)
  }
  # Iceland spans 24.5 to 13.5 degrees west, and 63.4 to 66.5 degrees north.
  iceland <- list(x = c(-24.5, -13.5), y = c(63.4, 66.5))
  expect_equal(get_coast(c(-27, -11, 62.5, 67.5)), iceland, tolerance = 0.005)
  expect_equal(get_coast(c(333, 349, 62.5, 67.5))$x - 360, iceland$x, tolerance = 0.005)
  mercator <- get_coast(c(-3e6, -1.2e6, 8.9e6, 1.03e7), "EPSG:3857")
  expect_equal(mercator$x, iceland$x * pi / 180 * 6378137, tolerance = 0.005)
  expect_null(get_coast(c(-22.3, -21.7, 64, 64.3)))
  expect_null(get_coast(c(-27, -11, 62.5, 67.5), ""))

  line <- terra::vect("LINESTRING (-10 0, -10 89)", crs = "EPSG:4326")
  coast <- get_paths(som_scene(map, coastlines = line), field_colors$coast)
  expect_equal(coast$x, c(1, 1, NA) * 26.25 * cospi(55 / 180) / 50)
})

test_that("a field around a pole is drawn as a disc", {
  frame <- new_field_frame(get_raster_geometry(make_field_raster(1, c(0, 360, 30, 90))))
  expect_equal(frame$to_panel(list(x = c(0, 90), y = 35)), list(x = c(0, 0.5), y = c(0.5, 0)))
  expect_equal(frame$to_raster(frame$to_panel(list(x = 200, y = 50))), list(x = 200, y = 50))
})

test_that("masked cells are covered", {
  values <- terra::values(fields)
  values[10:11, ] <- NA
  scene <- build_plain_scene(som_fit(terra::setValues(fields, values), c(2, 1), rows = "layers"))
  mask <- get_last_layer(scene, "polygons")
  expect_identical(mask$fill, get_key_colors(scene)[["No value"]])
  expect_equal(range(mask$x, na.rm = TRUE) / scene$panels[[1]]$xlim[2], c(0.5, 2.5) / 7)
  expect_equal(range(mask$y, na.rm = TRUE), c(0.5, 1.5) / 5)
})

test_that("composites are means over the matching days, on the grid of `values`", {
  unit <- predict(map)
  other <- terra::aggregate(make_field_raster(70, start = as.Date("2001-02-11")), 2)
  terra::time(other) <- as.POSIXct("2001-02-11 12:00", "UTC") + 86400 * 0:69
  rows <- t(terra::values(other))[1:50, ]
  scene <- build_plain_scene(map, values = other[[70:1]])
  expect_equal(scene$fields, compute_unit_means(rows, unit[11:60]))
  expect_equal(scene$anomalies, sweep(scene$fields, 2, colMeans(rows)))
  expect_match(scene$subtitle, "50 of 60 layers matched by day")

  deviations <- rows - apply(rows, 2, stats::ave, rep(1:3, c(18, 31, 1)))
  monthly <- build_plain_scene(map, values = other, anomaly = "month")
  expect_equal(monthly$anomalies, compute_unit_means(deviations, unit[11:60]))
  withr::local_options(somatlas.raster_block_size = 50)
  expect_equal(build_plain_scene(map, values = other, newdata = fields)$fields, scene$fields)
})

test_that("composites respect row weights and missing values, and match undated layers in order", {
  weights <- rep(1:3, 20)
  weighted <- som_fit(fields, c(2, 1), rows = "layers", weights = weights)
  values <- replace(terra::values(fields), cbind(1, 1:30), NA)
  scene <- build_plain_scene(weighted, values = terra::rast(fields[[1]], nlyrs = 60, vals = values))
  expected <- sapply(1:2, function(unit) {
    apply(values, 1, stats::weighted.mean, weights * (predict(weighted) == unit), na.rm = TRUE)
  })
  expect_equal(scene$fields, t(expected))
})

test_that("times are matched at the coarser of their steps", {
  days <- as.Date("2001-01-01") + 0:89
  hours <- as.POSIXct("2001-01-01", "UTC") + 21600 * 0:359
  months <- as.Date(c("2001-01-15", "2001-02-15", "2001-03-15"))
  get_resolution <- function(a, b) match_times(a, b, length(a), length(b))$resolution
  expect_identical(get_resolution(hours, hours[c(TRUE, FALSE)]), "time")
  expect_identical(get_resolution(hours, days), "day")
  expect_identical(get_resolution(days, months), "month")
  expect_identical(get_resolution(days[1] + 365 * 0:2, days), "day")
  # Three days at uneven intervals are not monthly means.
  expect_identical(get_resolution(days[c(1, 30, 77)], days), "day")
})

test_that("both renderers draw the contour labels that fit, and a saved map needs no raster", {
  saved <- unserialize(serialize(map, NULL))
  labels <- unlist(get_first_layer(som_scene(saved), "text")$labels)
  expect_gt(length(labels), 0)
  expect_true(all(labels %in% get_drawn_text(plot(saved))))
  small <- get_drawn_text(plot(saved), width = 2, height = 2)
  expect_false(any(c(labels, hidden_labels_note) %in% small))
  skip_if_not_installed("ggplot2")
  expect_true(all(labels %in% get_drawn_text(print(ggplot2::autoplot(saved)))))
})

test_that("invalid arguments of the view are refused", {
  expect_somatlas_error(som_scene(fit_iris_map(), "fields"), "rows = \"layers\"")
  expect_somatlas_error(som_scene(map, values = "season"), "`values` must be a SpatRaster")
  expect_somatlas_error(som_scene(map, anomaly = "month"), "Pass a raster as `values`")
  expect_somatlas_error(som_scene(map, contours = "all"), "`contours` must be")
  expect_somatlas_error(som_scene(map, coastlines = "low"), "`coastlines` must be")
  expect_somatlas_error(som_scene(map, points = TRUE), "does not support `points`")
  later <- make_field_raster(3, start = as.Date("2020-01-01"))
  expect_somatlas_error(som_scene(map, values = later), "2020-01-01 to 2020-01-03")
  expect_somatlas_error(som_scene(map, values = make_scene_raster()), "each of the 60 rows, not 3")
})
