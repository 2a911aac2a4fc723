# ThreadSanitizer runs this file, so the tests must cover every multithreaded code path.

expect_same_on_threads <- function(job) {
  results <- lapply(c(1, 3), function(threads) {
    withr::with_options(list(somatlas.threads = threads), withr::with_seed(1, job()))
  })
  expect_identical(results[[2]], results[[1]])
}

fit_and_predict <- function(rows, grid = c(7, 5), ...) {
  map <- som_fit(rows, grid, ..., method = som_batch(2))
  list(map, predict(map, rows, "position"), som_umatrix(map))
}

test_that("no search strategy depends on the thread count", {
  withr::local_seed(1)
  rows <- generate_rows(1500, 70) %*% diag(0.9^(1:70))
  for (strategy in search_strategies) {
    withr::local_options(somatlas.route = strategy)
    expect_same_on_threads(function() fit_and_predict(rows, c(20, 15)))
  }
})

test_that("missing values, distances and reductions do not depend on the thread count", {
  withr::local_seed(1)
  rows <- generate_rows(5000, 8, 0.1)
  for (distance in c("euclidean", "manhattan", "cosine")) {
    expect_same_on_threads(function() fit_and_predict(rows, distance = distance))
  }
  expect_same_on_threads(function() fit_and_predict(rows, reduce = som_reduce()))
  expect_same_on_threads(function() som_impute(fit_initial_map(rows, c(7, 5)), rows))
})

test_that("sparse rows do not depend on the thread count", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  rows <- Matrix::rsparsematrix(2000, 200, 0.02)
  expect_same_on_threads(function() fit_and_predict(rows))
})

test_that("online steps do not depend on the thread count", {
  withr::local_seed(1)
  for (column_count in c(8, 150)) {
    rows <- generate_rows(1000, column_count)
    for (size in c(1, 64)) {
      method <- som_online(3000, batch_size = size)
      expect_same_on_threads(function() som_fit(rows, c(12, 9), method = method))
    }
  }
})
