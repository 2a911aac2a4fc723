cars <- transform(mtcars, gearbox = factor(am, 0:1, c("automatic", "manual")))
car_map <- som_fit(cars, c(3, 2), vars = c("mpg", "hp", "wt"))
car_units <- factor(predict(car_map, cars, type = "unit"), 1:6)
car_parts <- som_parts(split(cars, rep(1:2, 16)))

test_that("`by` gives one panel of hits per group, on one scale", {
  expected <- unname(unclass(table(car_units, cars$gearbox)))
  for (newdata in list(NULL, cars, car_parts)) {
    scene <- som_scene(car_map, "hits", by = "gearbox", newdata = newdata)
    expect_identical(get_panel_titles(scene), c("automatic", "manual"))
    expect_equal(get_cell_values(scene), replace(expected, expected == 0, NA))
    expect_equal(scene$legend$ramp$limits, range(expected[expected > 0]))
  }
  shares <- get_cell_values(som_scene(car_map, "hits", by = c("gearbox", "vs"), shares = TRUE))
  expect_equal(colSums(shares, na.rm = TRUE), rep(100, 4))
})

test_that("`by` summarizes values within each group", {
  for (newdata in list(NULL, car_parts)) {
    for (summary in list(NULL, median)) {
      scene <- som_scene(
        car_map, "values", "qsec", by = "cyl", summary = summary, newdata = newdata
      )
      expected <- tapply(cars$qsec, list(car_units, cars$cyl), summary %||% mean)
      expect_equal(get_cell_values(scene), unname(expected))
    }
  }
})

test_that("row weights apply to hits, values and classes without `by`", {
  weighted_map <- som_fit(cars, c(3, 2), vars = c("mpg", "hp", "wt"), weights = "carb")
  repeated <- cars[rep(1:32, cars$carb), ]
  units <- factor(predict(weighted_map, repeated, type = "unit"), 1:6)
  get_values <- function(...) c(get_cell_values(som_scene(weighted_map, ...)))
  for (newdata in list(NULL, cars, car_parts)) {
    expect_equal(get_values("hits", newdata = newdata), as.vector(tapply(units, units, length)))
    for (summary in list(NULL, median)) {
      expected <- as.vector(tapply(repeated$qsec, units, summary %||% mean))
      expect_equal(get_values("values", "qsec", summary = summary, newdata = newdata), expected)
    }
  }
  x <- data.frame(a = 1:3, kind = c("light", "light", "heavy"), weight = c(0.5, 0.5, 4))
  scene <- som_scene(som_fit(x, c(1, 1), weights = "weight"), "classes", "kind")
  expect_identical(as.character(get_first_layer(scene, "polygons")$value), "heavy")
})

test_that("planes show untrained columns, in the order of `vars`", {
  means <- cbind(tapply(cars$qsec, car_units, mean), tapply(cars$am, car_units, mean))
  expected <- unname(cbind(means[, 1], som_codes(car_map)[, "hp"], means[, 2]))
  for (newdata in list(NULL, cars, car_parts)) {
    scene <- som_scene(car_map, "planes", c(Time = "qsec", "hp", "gearbox"), newdata = newdata)
    expect_identical(get_panel_titles(scene), c("Time", "hp", "gearbox: manual"))
    expect_equal(get_cell_values(scene), expected)
  }
})

test_that("requests that groups cannot serve are errors", {
  expect_error(
    som_scene(car_map, "hits", by = "cyl", points = TRUE), "`by`", class = "somatlas_error"
  )
  expect_error(som_scene(car_map, newdata = car_parts), "in memory", class = "somatlas_error")
  expect_error(
    som_scene(som_fit(iris, c(3, 2)), "hits", by = 1:150), class = "somatlas_error_limit"
  )
})

test_that("an ordered factor in parts gets the colors that it has in memory", {
  rated <- transform(cars, size = ordered(cyl, labels = c("small", "medium", "large")))
  get_colors <- function(newdata) {
    get_key_colors(som_scene(car_map, "values", "size", newdata = newdata))
  }
  expect_identical(get_colors(som_parts(split(rated, rep(1:2, 16)))), get_colors(rated))
})
