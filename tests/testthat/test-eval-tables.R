test_that("som_units() has a row for each unit", {
  map <- som_fit(iris, c(11, 7))
  units <- som_units(map)
  expect_named(units, c("unit", "x", "y", "hits", "umatrix", "color"))
  expect_identical(units$unit, 1:77)
  expect_identical(units$hits, tabulate(predict(map), 77))
  expect_identical(units$umatrix, som_umatrix(map))
})

test_that("som_rows() gives the id, the annotations and then each row's results", {
  x <- cbind(iris, name = paste("flower", 1:150))
  map <- fit_small_map(x, id = "name")
  rows <- som_rows(map)
  expect_named(rows, c("name", "Species", ".unit", ".x", ".y", ".distance", ".color", ".observed"))
  expect_identical(rows[1:2], x[c("name", "Species")])
  expect_identical(rows$.distance, unname(predict(map, type = "distance")))
  expect_identical(
    unname(as.list(rows[c(".unit", ".x", ".y", ".color")])),
    unname(as.list(som_units(map)[predict(map), c("unit", "x", "y", "color")]))
  )
  expect_identical(som_rows(map, x), rows)
})

test_that("row names appear as .id", {
  expect_identical(som_rows(fit_small_map(mtcars))$.id, rownames(mtcars))
})

test_that("som_rows() keeps rows with missing values and reports the observed fraction", {
  x <- generate_measurements()
  x[1, ] <- NA
  x$b[2] <- NA
  rows <- som_rows(fit_small_map(x))
  expect_equal(rows$.observed[1:3], c(0, 2 / 3, 1))
  expect_true(all(is.na(rows[1, c(".unit", ".x", ".y", ".distance", ".color")])))
  expect_identical(som_rows(fit_small_map(x), x), rows)
})

test_that("som_rows() of no rows has the columns of many", {
  map <- fit_small_map(iris)
  expect_identical(som_rows(map, iris[0, ]), som_rows(map)[0, ])
})

test_that("a column named like a result is kept, unless it repeats that result", {
  map <- fit_small_map()
  x <- generate_measurements()
  expect_identical(som_rows(map, cbind(x, .unit = 0L)), cbind(.unit.1 = 0L, som_rows(map)))
  expect_identical(som_rows(map, cbind(x, som_rows(map))), som_rows(map))
})
