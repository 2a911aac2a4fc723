generate_skewed_rows <- function(row_count = 3000) {
  withr::local_seed(1)
  size <- rgamma(row_count, 4)
  cbind(size, price = 100 * size + rnorm(row_count, sd = 50), depth = rnorm(row_count, 60))
}

get_scaled_values <- function(map, x) {
  get_values(prepare_newdata(map$recipe, x, new_context(1))$view)
}

fit_initial_map <- function(x) som_fit(x, method = som_batch(epochs = 0))

test_that("a few extreme rows leave the scaled values of the others and the grid unchanged", {
  x <- generate_skewed_rows()
  extremes <- matrix(1e6 * sin(1:12), 4)
  expected <- fit_initial_map(x)
  actual <- fit_initial_map(rbind(extremes, x))
  errors <- abs(get_scaled_values(actual, x) - get_scaled_values(expected, x))
  expect_lt(mean(errors), 0.03)
  expect_identical(actual$grid$size, expected$grid$size)
  expect_lt(mean(abs(actual$codes - expected$codes)), 0.05)
  expect_gt(min(predict(actual, type = "distance")[1:4]), 20)
})

test_that("extreme values in one column do not separate columns that have a common unit", {
  withr::local_seed(1)
  x <- matrix(rnorm(3000 * 6), ncol = 6) %*% diag(c(1, 1, 1, 1.5, 2, 2.5))
  expected <- fit_initial_map(x)
  actual <- fit_initial_map(replace(x, 1:3, 9999))
  expect_identical(actual$recipe$scale, "shared")
  errors <- abs(get_scaled_values(actual, x) - get_scaled_values(expected, x))
  expect_lt(mean(errors), 0.03)
})

test_that("one moderate outlier causes no transform", {
  x <- generate_skewed_rows()
  x[1, "depth"] <- 75
  expect_null(fit_initial_map(x)$recipe$scaling$transforms)
})

test_that("extreme values are scaled alike in memory and in parts", {
  x <- as.data.frame(rbind(generate_skewed_rows(), 1e6))
  parts <- som_parts(split(x, ceiling(seq_len(nrow(x)) / 1000)))
  expect_equal(fit_initial_map(parts)$recipe$scaling, fit_initial_map(x)$recipe$scaling)
})
