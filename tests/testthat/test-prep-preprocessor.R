test_that("a constant column changes no BMU, is listed and keeps its value", {
  for (scale in c("sd", "range", "robust", "rank", "none")) {
    for (init in c("pca", "sample", "random")) {
      fit <- function(x) withr::with_seed(1, fit_small_map(x, scale = scale, init = init))
      map <- fit(cbind(fixed = c(100, NA), generate_measurements()))
      expect_identical(predict(map), predict(fit(generate_measurements())))
      expect_identical(som_codes(map)[, "fixed"], rep(100, 12))
    }
  }
  expect_match(capture_printed(map), "fixed (constant)", fixed = TRUE)
})

test_that("a column that varies only by rounding is constant", {
  x <- cbind(generate_measurements(), total = c(0.3, 0.1 + 0.2))
  expect_identical(predict(fit_small_map(x)), predict(fit_small_map()))
})

test_that("the empty column of a trailing comma changes nothing and is listed", {
  x <- read_lines_as_csv(paste0(get_csv_lines(generate_measurements(), row.names = FALSE), ","))
  map <- fit_small_map(x)
  expect_identical(som_codes(map), cbind(som_codes(fit_small_map(x[1:3])), X = NA))
  expect_match(capture_printed(map), "X (all missing)", fixed = TRUE)
  expect_identical(predict(map, x[1:3]), predict(map))
})

test_that("a row with no value changes nothing and has no unit", {
  rows <- c(NA, 1:30, NA, 31:60)
  for (scale in c("sd", "rank")) {
    for (init in c("pca", "sample", "random")) {
      fit <- function(x) withr::with_seed(1, som_fit(x, scale = scale, init = init))
      map <- fit(generate_measurements()[rows, ])
      expected <- fit(generate_measurements())
      expect_identical(som_codes(map), som_codes(expected))
      expect_identical(unname(predict(map)), unname(predict(expected))[rows])
      expect_identical(som_quality(map), som_quality(expected))
    }
  }
})

test_that("rows that sum to 1 are ordinary numbers", {
  fractions <- prop.table(as.matrix(generate_measurements()), 1)
  expect_identical(
    som_codes(fit_small_map(fractions), TRUE), som_codes(fit_small_map(fractions * 4), TRUE)
  )
})
