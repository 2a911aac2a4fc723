test_that("column statistics equal R's for any length, weights and missing values", {
  withr::local_seed(1)
  for (row_count in c(2, 7, 8, 1031, 70001)) {
    rows <- cbind(rnorm(row_count, 1e6), replace(rexp(row_count), 1, NA))
    weights <- runif(row_count)
    expected <- apply(rows, 2, function(x) {
      mean <- weighted.mean(x, weights, na.rm = TRUE)
      deviation <- sqrt(weighted.mean((x - mean)^2, weights, na.rm = TRUE))
      c(sum(!is.na(x)), sum(weights[!is.na(x)]), range(x, na.rm = TRUE), mean, deviation)
    })
    view <- as_matrix_view(rows, weights = weights)
    actual <- compute_raw_statistics(view, new_context())
    expect_equal(actual[-6, ], expected[-6, ], tolerance = 1e-12)
    expect_equal(actual[6, ], expected[6, ], tolerance = 1e-8)
    for_each_context(threads = 1:2, function(info) {
      expect_identical(compute_raw_statistics(view, new_context()), actual, info = info)
    })
  }
})

test_that("find_possible_matches() returns every match and few other indices", {
  withr::local_seed(1)
  x <- c(runif(50000), 0, -0)
  table <- c(x[1:500], 0)
  indices <- find_possible_matches(x, table, new_context(2))
  expect_true(all(which(x %in% table) %in% indices))
  expect_lt(length(indices), 1500)
})
