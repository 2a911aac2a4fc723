# `y` depends on the product of the first two of `column_count` columns, with label noise.
simulate_product <- function(row_count, column_count = 8) {
  rows <- as.data.frame(matrix(stats::rnorm(row_count * column_count), row_count))
  rows$y <- factor(stats::runif(row_count) < stats::plogis(4 * rows$V1 * rows$V2))
  rows
}

fit_metric_map <- function(...) som_fit(..., supervise = "metric")

compute_log_loss <- function(map, rows) {
  -mean(log(predict(map, rows, "prob")[cbind(seq_along(rows$y), as.integer(rows$y))]))
}

iris_map <- fit_metric_map(Species ~ ., iris, c(6, 4))

test_that("the metric finds an interaction, and the probabilities are calibrated", {
  withr::local_seed(1)
  map <- fit_metric_map(y ~ ., simulate_product(1000))
  relevance <- summary(map)$relevance
  expect_setequal(relevance$variable[1:2], c("V1", "V2"))
  expect_gt(sum(relevance$relevance[1:2]), 0.7)
  expect_equal(sum(relevance$relevance), 1)

  rows <- simulate_product(4000)
  actual <- predict(map, rows, "prob")[, "TRUE"]
  expected <- stats::plogis(4 * rows$V1 * rows$V2)
  expect_lt(mean(abs(actual - expected)), 0.08)
  bins <- cut(actual, 0:5 / 5)
  calibration_error <- sum(abs(tapply(actual - expected, bins, sum))) / nrow(rows)
  expect_lt(calibration_error, 0.035)
  expect_identical(unname(predict(map, rows)), factor(unname(actual) > 0.5))
})

test_that("the relevance of additive effects is their share of the variance", {
  withr::local_seed(1)
  rows <- data.frame(matrix(rnorm(2400), 600), group = gl(4, 1, 600))
  rows$y <- 2 * rows$X1 + rows$X2 + 2 * (rows$group %in% 1:2) + rnorm(600)
  relevance <- summary(fit_metric_map(y ~ ., rows, c(6, 5)))$relevance
  actual <- relevance$relevance[match(names(rows)[1:5], relevance$variable)]
  expect_close(actual, c(4, 1, 0, 0, 1) / 6, 0.06)
})

test_that("noise gives no confident probabilities, with many columns or repeated rows", {
  withr::local_seed(1)
  for (column_count in c(20, 300)) {
    rows <- simulate_product(600, column_count)
    rows$y <- sample(rows$y)
    map <- fit_metric_map(y ~ ., rows[rep(1:80, 3), ], c(5, 4))
    expect_lt(compute_log_loss(map, rows[-(1:80), ]), log(2) + 0.06)
  }
})

test_that("a table of a few repeated combinations is predicted from equal rows", {
  rows <- expand.grid(a = c("x", "y"), b = c("x", "y"))[rep(1:4, 25), ]
  rows$y <- factor(rows$a == rows$b)
  expect_lt(compute_log_loss(fit_metric_map(y ~ ., rows), rows), 0.1)

  counts <- as.data.frame(Titanic)
  map <- fit_metric_map(Survived ~ ., counts, weights = "Freq")
  adults <- data.frame(Class = c("1st", "2nd"), Sex = c("Female", "Male"), Age = "Adult")
  expect_close(unname(predict(map, adults, "prob")[, "Yes"]), c(140 / 144, 14 / 168), 0.08)
})

test_that("a number is predicted from categories and incomplete columns", {
  withr::local_seed(1)
  rows <- data.frame(a = runif(900, -3, 3), noise = rnorm(900), group = gl(3, 1, 900))
  expected <- 1e6 + 1000 * (sin(rows$a) + (rows$group == 2))
  rows$y <- replace(expected + rnorm(900, sd = 100), 1:50, NA)
  rows$noise[seq(1, 900, 5)] <- NA
  map <- fit_metric_map(y ~ ., rows[1:600, ])
  expect_lt(sqrt(mean((predict(map, rows[601:900, ]) - expected[601:900])^2)), 80)
  expect_identical(summary(map)$relevance$variable[3], "noise")
  expect_close(map$local_models[[1]]$error, 110, 0.3, 110)
  far <- predict(map, data.frame(a = c(-1e9, 1e9), noise = 0, group = "1")[1, ]) |>
    suppressWarnings()
  expect_true(far >= min(rows$y, na.rm = TRUE) && far <= max(rows$y, na.rm = TRUE))
})

test_that("a row without its relevant values gets uncertain probabilities, and an empty row NA", {
  rows <- iris[c(60, 60, 60), ]
  rows[2, c(1, 3, 4)] <- NA
  rows[2, 2] <- 3
  rows[3, 1:4] <- NA
  probabilities <- suppressMessages(predict(iris_map, rows, "prob"))
  expect_gt(probabilities[1, "versicolor"], 0.9)
  expect_lt(max(probabilities[2, ]), 0.7)
  expect_equal(rowSums(probabilities), c(1, 1, NA), ignore_attr = TRUE)
  expect_identical(dim(predict(iris_map, iris[0, ], "prob")), c(0L, 3L))
})

test_that("every way to predict a row gives the same result", {
  expected <- predict(iris_map, iris, "prob")
  expect_identical(predict(iris_map, type = "prob"), expected)
  expect_identical(predict(iris_map, as_test_parts(iris), "prob"), expected)
  expect_identical(predict(iris_map, iris[71, ], "prob")[1, ], expected[71, ])
  expect_identical(som_rows(iris_map)$.pred, unname(predict(iris_map, iris)))
  expect_identical(som_rows(iris_map, iris)$.pred, unname(predict(iris_map)))
})

test_that("threads, partitions, sparse input and repeated rows give the same predictions", {
  skip_if_not_installed("Matrix")
  expected <- predict(iris_map, iris, "prob")
  parts <- fit_metric_map(Species ~ ., as_test_parts(iris), c(6, 4))
  expect_close(predict(parts, iris, "prob"), expected, 1e-6)
  sparse <- Matrix::Matrix(as.matrix(iris[1:4]), sparse = TRUE)
  map <- fit_metric_map(sparse, c(6, 4), iris$Species, scale = "sd")
  expect_close(predict(map, sparse, "prob"), unname(expected), 0.1)

  counts <- rep(0:2, 50)
  weighted <- fit_metric_map(Species ~ ., iris, c(6, 4), weights = counts)
  repeated <- fit_metric_map(Species ~ ., iris[rep(1:150, counts), ], c(6, 4))
  expect_close(predict(weighted, iris, "prob"), predict(repeated, iris, "prob"), 1e-4)

  scaled <- fit_metric_map(Species ~ ., iris, c(6, 4), weights = counts * 1e6)
  expect_close(predict(scaled, iris, "prob"), predict(weighted, iris, "prob"), 0.05)

  rows <- withr::with_seed(1, simulate_product(1500, 12))
  maps <- lapply(1:2, function(threads) fit_metric_map(y ~ ., rows, c(8, 6), threads = threads))
  expect_identical(maps[[1]], maps[[2]])
})

test_that("degenerate tables and grids give valid predictions", {
  for (rows in list(1, c(1, 51), 1:50, c(1:50, 51))) {
    probabilities <- predict(fit_metric_map(Species ~ ., iris[rows, ]), iris[rows, ], "prob")
    expect_equal(rowSums(probabilities), rep(1, length(rows)), ignore_attr = TRUE)
  }
  single_unit <- fit_metric_map(Petal.Width ~ Petal.Length, iris, c(1, 1))
  linear <- fitted(lm(Petal.Width ~ Petal.Length, iris))
  expect_close(predict(single_unit)[51:60], linear[51:60], 0.02)
  expect_equal(unname(predict(fit_metric_map(iris[1:4], y = rep(7, 150)))), rep(7, 150))
  expect_equal(unname(predict(fit_metric_map(cbind(rep(1, 4)), y = c(1, 2, 3, 6)))), rep(3, 4))
  for (factor in c(1e-200, 1e200)) {
    map <- fit_metric_map(iris[1:4] * factor, y = iris$Species, scale = "none")
    expect_gt(mean(predict(map) == iris$Species), 0.95)
  }
})

test_that("the gradient of the relevance loss equals its finite differences", {
  withr::local_seed(1)
  context <- new_context(1)
  points <- matrix(rnorm(180), 3)
  problem <- c(
    list(points = points, targets = matrix(rnorm(120), 2)),
    find_query_neighbors(points, runif(60), 10, context)
  )
  evaluate <- function(weights) compute_relevance_loss(problem, weights, context)
  weights <- c(0.5, 1, 2)
  differences <- sapply(1:3, function(k) {
    step <- 1e-6 * (1:3 == k)
    (evaluate(weights + step)[1, ] - evaluate(weights - step)[1, ]) / 2e-6
  })
  expect_close(t(evaluate(weights)[-1, ]), differences, 1e-6)
})

test_that("the local models equal weighted ridge regressions", {
  withr::local_seed(1)
  context <- new_context(1)
  values <- matrix(rnorm(120), 40)
  codes <- matrix(rnorm(15), 3)
  targets <- matrix(rnorm(80), 2)
  prior <- matrix(rnorm(30), 6)
  penalties <- c(0.5, 2, 3)
  rows <- weight_units(find_memberships(values, codes, 2, context), 2)
  moments <- sum_local_moments(rows, targets, context)
  coefficients <- solve_local_models(moments, penalties, prior, context)
  expected <- 0
  for (unit in 1:5) {
    weights <- colSums(rows$weights * (rows$units == unit))
    terms <- cbind(1, sweep(values, 2, codes[, unit])[, 1:2])
    solution <- solve(
      crossprod(terms, terms * weights) + diag(penalties),
      crossprod(terms, t(targets) * weights) + penalties * prior[, unit]
    )
    expect_close(coefficients[, unit], c(solution))
    expected <- expected + weights * terms %*% solution
  }
  expect_close(t(evaluate_local_models(rows, coefficients, context)), expected)
})

test_that("print() and the relevance view show the relevance of each variable", {
  relevance <- summary(iris_map)$relevance
  expect_output(print(iris_map), "Relevance: +Petal.*cross-validation")
  panel <- som_scene(iris_map, "relevance")$panels[[1]]
  expect_identical(matrix(panel$layers[[1]]$x, 5)[2, ], relevance$relevance)
  expect_identical(rev(panel$axes$y$labels), relevance$variable)
  expect_somatlas_error(som_scene(som_fit(iris, c(2, 2)), "relevance"), "needs a map fitted with")
})

test_that("calls that would invalidate the metric or the local models are rejected", {
  for (verb in list(som_continue, som_grow, som_lvq)) {
    expect_somatlas_error(verb(iris_map, iris), "cannot update a map fitted with")
  }
  expect_somatlas_error(get_written_lines(iris_map), "local models")
  expect_somatlas_error(fit_metric_map(iris), "needs an outcome")
  expect_somatlas_error(fit_metric_map(Species ~ ., iris, distance = "cosine"), "Omit `distance`")
  expect_somatlas_error(fit_metric_map(Species ~ ., iris, reduce = som_reduce()), "Omit `reduce`")
  expect_somatlas_error(som_fit(Species ~ ., iris, supervise = "metrik"), "not \"metrik\"")
})

test_that("keep_rows = FALSE stores no row and changes no prediction", {
  map <- fit_metric_map(Species ~ ., iris, c(6, 4), keep_rows = FALSE)
  expect_null(map$rows)
  expect_identical(nrow(map$sample$values), 0L)
  expect_identical(predict(map, iris, "prob"), predict(iris_map, iris, "prob"))
  expect_identical(summary(map)$relevance, summary(iris_map)$relevance)
})
