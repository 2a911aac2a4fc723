test_that("bar heights are linear in the codes", {
  map <- new_chain_map(cbind(a = c(0, 5, 10), b = c(3, 2, 1)))
  bars <- get_last_layer(som_scene(map, "codes"), "polygons")
  heights <- vapply(get_shapes(bars), function(bar) diff(range(bar$y)), numeric(1))
  expect_equal((heights - min(heights)) / diff(range(heights)), c(0, 0.5, 1, 1, 0.5, 0))
  expect_identical(as.character(bars$value), rep(c("a", "b"), each = 3))
})

test_that("bars, stars and lines stay inside their hexagons", {
  map <- fit_country_map()
  for (style in c("bars", "stars", "lines")) {
    kind <- if (style == "lines") "paths" else "polygons"
    layer <- get_last_layer(som_scene(map, "codes", style), kind)
    center <- get_grid_positions(map$grid)[(layer$id %||% 1:77)[get_shape_indices(layer$x)], ]
    x <- abs(layer$x - center[, 1])
    expect_lte(max(x, x / 2 + abs(layer$y - center[, 2]) * sqrt(3) / 2, na.rm = TRUE), 0.5)
  }
})

test_that("a large grid is subsampled evenly, and the subtitle reports the stride", {
  scene <- som_scene(fit_initial_map(iris, c(100, 100)), "codes")
  expect_length(unique(get_last_layer(scene, "polygons")$id), 400)
  expect_match(scene$subtitle, "5 by 5")
})

test_that("a style that cannot show the columns is an error", {
  wide <- som_fit(matrix(sin(1:300), 10), c(2, 2))
  expect_error(som_scene(wide, "codes", "stars"), "`vars`", class = "somatlas_error")
  expect_error(som_scene(wide, "images"), "`dim`", class = "somatlas_error")
})

test_that("images are upright, by row or by column", {
  map <- new_chain_map(rbind(1:6, 7:12))
  get_image <- function(...) {
    raster <- get_first_layer(som_scene(map, "images", ...), "raster")
    in_unit <- raster$id == 2
    unique(t(unique(t(raster$value[, colSums(in_unit, na.rm = TRUE) > 0]))))
  }
  expect_equal(get_image(c(2, 3)), matrix(7:12, 2, byrow = TRUE))
  expect_equal(get_image(c(2, 3), byrow = FALSE), matrix(7:12, 2))
})

test_that("color images are read in planar channel order", {
  map <- new_chain_map(rbind(c(1, 0, 0, 0, 0, 1), 1))
  raster <- get_first_layer(som_scene(map, "images", c(1, 2, 3)), "raster")
  expect_identical(unique(raster$fill[which(raster$id == 1)]), c("#FF0000", "#0000FF"))
})

test_that("curves keep their shape, whatever the scaling", {
  load <- outer(1 + 1:40 / 40, 2 + sin(1:24 / 4)) + sin(1:960) / 20
  temperature <- outer(sin(1:40) / 4, 10 * cos(1:12 / 2), "+") + sin(1:480) / 20
  for (rows in list(load, temperature)) {
    map <- som_fit(rows, c(3, 2), scale = "sd")
    curves <- get_shapes(get_last_layer(som_scene(map, "codes", "lines"), "paths"))
    heights <- unlist(
      Map(function(curve, y) y - curve$y, curves, get_grid_positions(map$grid)[, 2])
    )
    expect_equal(cor(heights, c(t(som_codes(map)))), 1)
  }
  expect_match(som_scene(som_fit(state.x77, c(3, 2)), "codes", "lines")$subtitle, "own scale")
})

test_that("a band covers the middle 80% of each unit's rows", {
  map <- som_fit(iris[1:4], som_grid(c(2, 2), "rect"))
  rows <- iris[predict(map, iris, type = "unit") == 1, 1:4]
  expected <- vapply(rows, quantile, numeric(2), c(0.1, 0.9))
  for (newdata in list(NULL, iris)) {
    scene <- som_scene(map, "codes", "lines", limits = c(0, 8), newdata = newdata)
    y <- get_shapes(get_last_layer(scene, "polygons"))[[1]]$y
    expect_equal(4 * (1 - (y - 1) / 0.38), unname(c(expected[1, ], rev(expected[2, ]))))
  }
})

test_that("bands respect row weights, and exist for a map of a dissimilarity", {
  rows <- outer(1:12, 1:8) + 3 * sin(1:96)
  get_band <- function(map, ...) {
    scene <- som_scene(map, "codes", "lines", limits = c(-10, 110), ...)
    60 * (1 - (get_shapes(get_last_layer(scene, "polygons"))[[1]]$y - 1) / 0.38) - 10
  }
  get_quantiles <- function(rows) {
    c(apply(rows, 2, quantile, 0.1), rev(apply(rows, 2, quantile, 0.9)))
  }
  grid <- som_grid(c(1, 1), "rect")
  weights <- rep(0:3, 3)
  weighted <- som_fit(rows, grid, weights = weights)
  expect_equal(get_band(weighted), get_quantiles(rows[rep(1:12, weights), ]))
  expect_equal(get_band(weighted, newdata = rows), get_band(weighted))
  warped <- som_fit(rows, som_grid(c(2, 1), "rect"), distance = "dtw")
  expect_equal(get_band(warped), get_quantiles(rows[predict(warped) == 1, ]))
})

test_that("a short series is drawn as curves by default, and other columns as stars", {
  rows <- outer(sin(1:40), cos(1:12 / 2)) + sin(1:480) / 20
  get_legend_title <- function(names) {
    som_scene(som_fit(`colnames<-`(rows, names), c(2, 2)), "codes")$legend$title
  }
  expect_match(get_legend_title(month.abb), "^From left to right: Jan, Feb")
  expect_match(get_legend_title(sprintf("ndvi%02d", 1:12)), "ndvi03, ..., ndvi12", fixed = TRUE)
  expect_match(get_legend_title(letters[1:12]), "Clockwise")
  expect_match(get_legend_title(NULL), "Clockwise")
})
