get_cell_values <- function(...) {
  get_first_layer(som_scene(...), "polygons")$value
}

compute_polygon_area <- function(shape) {
  abs(sum(shape$x * c(shape$y[-1], shape$y[1]) - shape$y * c(shape$x[-1], shape$x[1]))) / 2
}

test_that("values are aggregated by unit, from a column name or a vector", {
  map <- fit_country_map()
  aggregate_urban <- function(summary) {
    as.vector(tapply(countries$urban, factor(predict(map), 1:77), summary, na.rm = TRUE))
  }
  expect_equal(get_cell_values(map, "values", "urban"), aggregate_urban(mean))
  expect_equal(get_cell_values(map, "values", countries$urban, summary = max), aggregate_urban(max))
  expect_equal(get_cell_values(map, "values", values = 77:1), 77:1)
  expect_identical(som_scene(map, "values", countries$urban)$legend$title, "urban")
})

test_that("values are never recycled, and an ambiguous length requires `per`", {
  expect_somatlas_error(som_scene(fit_country_map(), "values", 1:7), "202 rows or 77")
  map <- new_chain_map(c(0, 1, 2), rows = c(2, 1, 0))
  expect_error(som_scene(map, "values", 1:3), "per = ", class = "somatlas_error")
  expect_equal(get_cell_values(map, "values", 1:3, per = "row"), 3:1)
  expect_equal(get_cell_values(map, "values", 1:3, per = "unit"), 1:3)
  expect_error(som_scene(map, "values"), "`values` is missing", class = "somatlas_error")
})

test_that("categories are aggregated by mode, and dates keep their format", {
  map <- new_chain_map(c(0, 10, 20), rows = c(0, 0, 0, 10))
  modes <- get_cell_values(map, "values", c("b", "a", "b", "a"))
  expect_identical(as.character(modes), c("b", "a", NA))
  ramp <- som_scene(map, "values", as.Date("2020-01-01") + c(0, 0, 0, 400))$legend$ramp
  expect_match(ramp$labels, "^202[01]-")
  trained <- som_fit(iris, c(4, 3), vars = names(iris))
  by_name <- get_cell_values(trained, "values", "Species")
  expect_identical(by_name, get_cell_values(trained, "values", iris$Species))
})

test_that("classes and clusters match som_units()", {
  map <- fit_iris_map()
  expect_identical(get_cell_values(map, "classes"), som_units(map)$class)
  expect_identical(as.integer(get_cell_values(map, "clusters")), som_units(map)$cluster)
  expect_error(som_scene(som_fit(iris), "clusters"), "som_cluster", class = "somatlas_error")
})

test_that("the area of a pie sector is proportional to its row count", {
  map <- fit_iris_map(c(3, 2))
  pies <- get_last_layer(som_scene(map, "classes", shares = TRUE), "polygons")
  rows <- table(factor(predict(map, type = "unit"), 1:6), iris$Species)[cbind(pies$id, pies$value)]
  areas <- vapply(get_shapes(pies), compute_polygon_area, numeric(1))
  expect_equal(150 * areas / sum(areas), rows, tolerance = 0.01)
})

test_that("the error is the mean distance of a unit's rows", {
  expect_equal(get_cell_values(new_worked_chain(), "error"), c(0.4, 1, NA))
})
