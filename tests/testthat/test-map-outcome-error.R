test_that("the leave-one-out error of random classes is that of guessing", {
  withr::local_seed(1)
  x <- generate_rows(400, 10)
  y <- gl(2, 1, 400)
  for (supervise in c(0, 0.5)) {
    for (rows in list(1:400, rep(1:400, 3))) {
      map <- som_fit(x[rows, ], y = y[rows], supervise = supervise)
      expect_lt(mean(predict(map) != y[rows]), 0.36)
      expect_close(summary(map)$error, 0.5, 0.09)
    }
  }
  expect_match(capture_printed(summary(map)), "misclassified \\(leave-one-out")
})

test_that("the leave-one-out RMSE is close to that of new rows", {
  withr::local_seed(1)
  x <- generate_rows(3000, 3)
  y <- x[, 1] + stats::rnorm(3000)
  map <- som_fit(x[1:600, ], y = y[1:600])
  expected <- sqrt(mean((predict(map, x[-(1:600), ]) - y[-(1:600)])^2))
  expect_close(summary(map)$error, expected, 0.1)
  expect_close(summary(som_continue(map, x[601, ], y = y[601]))$error, summary(map)$error, 0.02)
  expect_null(summary(som_fit(x))$error)
})

test_that("summary() treats integer weights as repeated rows", {
  weights <- rep(c(1, 6), 16)
  x <- mtcars[c("mpg", "hp", "wt")]
  weighted <- summary(som_fit(x, c(3, 2), weights = weights, scale = "sd"))
  repeated <- summary(som_fit(x[rep(1:32, weights), ], c(3, 2), scale = "sd"))
  expect_equal(weighted$columns, repeated$columns, tolerance = 0.02)
  expect_match(weighted$facts[["Weights"]], "of the total weight per unit")
})

test_that("a map of ranks stores the sums of the original values", {
  map <- som_fit(rock[1:24, ], c(3, 2), scale = "rank")
  sums <- get_original_sums(som_continue(map, rock[25:48, ]))
  expect_equal(rowSums(sums)[1:4], unname(colSums(rock)))
  for (name in names(rock)) {
    oriented <- som_orient(map, name)
    expect_equal(get_original_sums(oriented)[5, ], as.double(oriented$hits))
  }
})
