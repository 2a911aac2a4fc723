for (scale in c("sd", "range", "robust", "rank", "none")) {
  test_that(paste("integer weights equal repeated rows under scale", scale), {
    withr::local_seed(1)
    x <- generate_measurements()
    x$b[c(20, 31)] <- NA
    weights <- sample(0:4, 60, replace = TRUE)
    for (method in c(short_methods, list(som_batch(4)))) {
      fit <- function(...) fit_small_map(..., scale = scale, init = x[1:12, ], method = method)
      expect_close_maps(fit(x, weights = weights), fit(x[rep(1:60, weights), ]))
    }
  })
}

test_that("weights equal repeated rows with categories, layers, an outcome and reductions", {
  withr::local_seed(1)
  weights <- sample(1:3, 150, replace = TRUE)
  for (settings in list(
    list(vars = list(size = 1:4, kind = 5), distance = c("manhattan", "euclidean")),
    list(y = "Species", supervise = 0.4),
    list(reduce = som_reduce("pca", 2)),
    list(y = "Species", reduce = som_reduce("lda"))
  )) {
    fit <- function(...) do.call(fit_small_map, c(list(..., method = som_batch(3)), settings))
    expect_close_maps(fit(iris, weights = weights), fit(iris[rep(1:150, weights), ]))
  }
})

test_that("a weights column is not trained on, and a row of weight 0 still gets a BMU", {
  x <- transform(generate_measurements(), w = c(0, 1, 2))
  map <- fit_small_map(x, weights = "w")
  expect_identical(colnames(som_codes(map)), c("a", "b", "c"))
  expect_same_map(fit_small_map(x, weights = x$w), map)
  expect_false(anyNA(predict(map)))
})

test_that("invalid weights are rejected", {
  expect_somatlas_error(fit_small_map(weights = c(-1, rep(1, 59))), "nearest valid weight is 0")
  expect_somatlas_error(fit_small_map(weights = c(NA, rep(1, 59))), "`weights`.*row 1")
  expect_somatlas_error(fit_small_map(weights = 1:2), "each of the 60 rows")
  expect_somatlas_error(fit_small_map(weights = rep(0, 60)), "all 0")
  expect_somatlas_error(fit_small_map(weights = rep(1e-250, 60)), "Multiply")
})
