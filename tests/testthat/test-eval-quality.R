test_that("quality matches a worked example", {
  expected <- data.frame(quantization = 0.7, topographic = 0.5, explained = 0.96863, empty = 1 / 3)
  expect_equal(som_quality(new_worked_chain()), expected, tolerance = 1e-5)
})

test_that("quality equals the reference on every grid, for training rows and new ones", {
  withr::local_seed(1)
  for (grid in test_grids) {
    for (na_rate in c(0, 0.3)) {
      codes <- generate_codes(grid)
      rows <- generate_rows(200, 3, na_rate)
      new <- generate_rows(200, 3, na_rate) + 1
      map <- new_map_with_codes(codes, grid, rows)
      expect_equal(som_quality(map), reference_quality(rows, codes, grid), info = format(grid))
      expect_equal(som_quality(map, new), reference_quality(new, codes, grid), info = format(grid))
    }
  }
})

test_that("the training rows have the same quality when passed as new data", {
  for (scale in c("sd", "range", "robust", "rank", "none")) {
    map <- fit_small_map(airquality, scale = scale)
    expect_equal(som_quality(map, airquality), som_quality(map), info = scale)
  }
})

test_that("explained variance includes new variation in a column that was constant", {
  codes <- cbind(c(0, 10), 5)
  new <- cbind(c(0, 10), c(1, 9))
  expect_equal(som_quality(new_chain_map(codes), new), reference_quality(new, codes, som_grid(2)))
})

test_that("measures that no row defines are NA", {
  expect_identical(
    som_quality(fit_small_map(), generate_measurements()[0, ])$quantization, NA_real_
  )
  expect_identical(som_quality(fit_small_map(), generate_measurements()[1, ])$explained, NA_real_)
})

test_that("measures are chosen by name", {
  map <- fit_small_map()
  measures <- c("empty", "quantization")
  expect_identical(som_quality(map, measures = measures), som_quality(map)[measures])
  expect_somatlas_error(
    som_quality(map, measures = "quantisation"), "Did you mean \"quantization\""
  )
})
