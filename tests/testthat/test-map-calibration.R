measure_false_positive_rate <- function(fit_map, new_rows, level = 0.01, times = 4) {
  mean(replicate(times, mean(som_novelty(fit_map(), new_rows, level)$novel)))
}

test_that("repeated rows are left out together", {
  withr::local_seed(1)
  new_rows <- generate_rows(2000, 5)
  repetitions <- list(rep(1:200, 10), rep(1:200, each = 10), sample(100, 2500, TRUE))
  for (rows in repetitions) {
    fit_map <- function() som_fit(generate_rows(200, 5)[rows, ])
    expect_lt(measure_false_positive_rate(fit_map, new_rows), 0.03)
    expect_close(measure_false_positive_rate(fit_map, new_rows, 0.1), 0.1, 0.05)
  }
})

test_that("the frequent values of discrete data are not novel, and an unseen value is", {
  x <- cbind(a = rep(c(0, 4, 8), 200), b = rep(c(0, 8, 0), 200))
  novelty <- som_novelty(som_fit(x), rbind(x[1:3, ], c(8, 8)))
  expect_identical(novelty$novel, c(FALSE, FALSE, FALSE, TRUE))
})

test_that("weights count as frequencies in the null distribution", {
  withr::local_seed(1)
  # The wide half of the rows has 1% of the weight.
  x <- rbind(generate_rows(400, 4), 4 * generate_rows(400, 4))
  map <- som_fit(x, c(8, 6), weights = rep(c(99, 1), each = 400), scale = "none")
  expect_close(mean(som_novelty(map, generate_rows(3000, 4), 0.1)$novel), 0.1, 0.04)
})

test_that("serially correlated rows are calibrated on held-out blocks", {
  withr::local_seed(1)
  for (coefficient in c(0.98, 0.8)) {
    new_rows <- generate_series(10000, coefficient)
    fit_map <- function() som_fit(generate_series(2000, coefficient))
    expect_lt(measure_false_positive_rate(fit_map, new_rows), 0.03)
    expect_gt(mean(som_novelty(fit_map(), new_rows + 4)$novel), 0.95)
  }
})

test_that("partitions get the calibration of the whole table", {
  withr::local_seed(1)
  series <- as.data.frame(generate_series(1000, 0.98))
  new_rows <- generate_series(200, 0.98)
  for (x in list(series, series[rep(sample(100), 5), ])) {
    expected <- som_novelty(som_fit(x, c(8, 6)), new_rows)
    expect_equal(som_novelty(som_fit(as_test_parts(x), c(8, 6)), new_rows), expected)
  }
})

test_that("a table that is sorted by class or by a column is not treated as a series", {
  withr::local_seed(1)
  expect_null(som_fit(iris)$calibration$serial)
  expect_null(som_fit(sort(stats::rnorm(1000)))$calibration$serial)
  expect_true(som_fit(generate_series(1000, 0.98, 1))$calibration$serial)
})

test_that("a map that forgets all but a few rows stays calibrated", {
  withr::local_seed(1)
  map <- som_fit(generate_rows(1000, 5))
  new_rows <- generate_rows(1000, 5)
  for (row_count in c(10, 50)) {
    fit_map <- function() som_continue(map, generate_rows(row_count, 5), forget = TRUE)
    expect_close(measure_false_positive_rate(fit_map, new_rows, 0.2, 8), 0.2, 0.1)
    expect_lt(measure_false_positive_rate(fit_map, new_rows), 0.04)
    expect_gt(mean(som_novelty(fit_map(), new_rows + 5)$novel), 0.95)
  }
})

test_that("a corrupt training row is novel and ranked first", {
  x <- iris
  x$Sepal.Length[1] <- 51
  maps <- list(som_fit(x), som_fit(x, scale = "sd"), som_fit(as_test_parts(x), scale = "sd"))
  for (map in maps) {
    novelty <- som_novelty(map, x)
    expect_identical(which(novelty$novel), 1L)
    expect_identical(c(which.min(novelty$p), which.max(novelty$distance)), c(1L, 1L))
    expect_identical(novelty$column[1], "Sepal.Length")
    expect_true(som_novelty(map, x[1, ])$novel)
  }
})

test_that("two corrupt training rows do not hide each other", {
  x <- USArrests
  x$UrbanPop[7] <- 770
  x$Murder[30] <- 174
  expect_identical(which(som_novelty(som_fit(x, scale = "sd"), x)$novel), c(7L, 30L))
})

test_that("clean training rows are flagged at about `level`", {
  withr::local_seed(1)
  x <- generate_rows(1000, 5)
  expect_close(mean(som_novelty(som_fit(x), x, 0.05)$novel), 0.05, 0.01)
})

test_that("a map that forgets all but five rows is refused as too few", {
  withr::local_seed(1)
  map <- som_continue(som_fit(generate_rows(200)), generate_rows(5), forget = TRUE)
  expect_somatlas_error(som_novelty(map, generate_rows(3)), "too few rows.*at least 10")
})

test_that("a training row is recognized in a sparse copy and after rounding to 15 digits", {
  skip_if_not_installed("Matrix")
  x <- withr::with_seed(1, Matrix::rsparsematrix(100, 20, 0.3))
  map <- som_fit(x)
  expected <- som_novelty(map, x)$distance
  expect_gt(mean(expected > predict(map, type = "distance")), 0.9)
  for (copy in list(as.matrix(x), signif(as.matrix(x) * (1 + 1e-15), 15))) {
    expect_close(som_novelty(map, copy)$distance, expected)
  }
})
