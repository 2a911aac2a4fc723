test_that("an all-missing column is NA in som_codes() and changes nothing else", {
  map <- som_fit(cbind(iris[1:2], blank = NA_real_, iris[3:4]), c(4, 3))
  codes <- som_codes(map)
  expect_identical(colnames(codes), append(names(iris)[1:4], "blank", 2))
  expect_identical(codes[, 3], rep(NA_real_, 12))
  expect_identical(codes[, -3], som_codes(som_fit(iris, c(4, 3))))
  expect_identical(predict(map, iris), predict(map))
  expect_close(som_codes(round_trip_map(map)), codes)
  unnamed <- som_fit(unname(cbind(NA, as.matrix(trees), NA)), c(3, 2))
  expect_identical(unname(is.na(som_codes(unnamed, scaled = TRUE)[1, ])), 1:5 %in% c(1, 5))
})

test_that("rows without an angular distance have no effect on the map", {
  x <- as.matrix(iris[1:4])
  for (distance in c("cosine", "correlation")) {
    padded <- rbind(matrix(if (distance == "cosine") 0 else 3, 60, 4), x)
    for (init in c("pca", "sample")) {
      fit <- function(x) withr::with_seed(1, som_fit(x, distance = distance, init = init))
      expect_identical(som_codes(fit(padded)), som_codes(fit(x)))
      expect_close_maps(fit(as_test_parts(padded)), fit(x))
    }
  }
})

test_that("a projected angular fit does not depend on the magnitude of the data", {
  withr::local_seed(1)
  x <- matrix(runif(20000 * 3), ncol = 3) %*% matrix(rnorm(3 * 300), 3) +
    rep(rnorm(300), each = 20000)
  for (distance in c("cosine", "correlation")) {
    map <- som_fit(x, c(8, 6), distance = distance)
    larger <- som_fit(x * 100, c(8, 6), distance = distance)
    expect_gt(mean(predict(larger) == predict(map)), 0.99)
    errors <- larger$training$plan$history$error
    expect_close(errors, map$training$plan$history$error, 0.01, size = 0)
    expect_close(errors[length(errors)], som_quality(larger)$quantization, 0.25, size = 0)
  }
})

test_that("a random projection never has more columns than its input", {
  random <- som_reduce("random")
  map <- som_fit(volcano[, 1:16], c(4, 3), reduce = random)
  unreduced <- som_fit(volcano[, 1:16], c(4, 3))
  expect_close(som_codes(map, scaled = TRUE), som_codes(unreduced, scaled = TRUE))
  map <- som_fit(iris, reduce = som_reduce("random", 5))
  expect_identical(ncol(som_codes(map, scaled = TRUE)), 4L)
})
