fit_mixed_column_map <- function() {
  x <- data.frame(
    X = 1:5, name = letters[1:5], kind = "some", height = c(0.4, 9, 2, NA, 8),
    weight = c(1, 7, NA, NA, 9), fixed = 3, blank = NA
  )
  codes <- cbind(height = c(0, 10, 1), weight = c(0, 8, 2), fixed = 3)
  fit_initial_map(x, som_grid(3), id = "name", scale = "none", init = codes)
}

test_that("print() shows the trained columns, the excluded columns and the quality", {
  expect_snapshot(fit_mixed_column_map())
})

test_that("summary() adds the training, the units and the columns", {
  expect_snapshot(summary(fit_mixed_column_map()))
  map <- fit_small_map(method = som_batch(7, c(3, 1), "bubble"))
  expect_match(capture_printed(summary(map)), "7 batch epochs.*bubble kernel of radius 3 to 1")
})

test_that("summary() gives each column's missing fraction and explained variance", {
  map <- fit_small_map(airquality)
  sum_squares <- function(x) unname(colSums(x^2, na.rm = TRUE))
  errors <- sum_squares(airquality - predict(map, type = "code"))
  columns <- summary(map)$columns
  expect_equal(columns$missing, unname(colMeans(is.na(airquality))))
  expect_equal(columns$explained, 1 - errors / sum_squares(scale(airquality, scale = FALSE)))
})

test_that("print() stays short and within the console width with many columns", {
  withr::local_options(width = 60)
  lines <- capture.output(print(fit_small_map(t(as.matrix(generate_measurements(500))))))
  expect_lte(max(nchar(lines)), 60)
  expect_lte(length(lines), 10)
})

test_that("print() returns the map invisibly", {
  map <- fit_small_map()
  expect_output(expect_identical(expect_invisible(print(map)), map))
})
