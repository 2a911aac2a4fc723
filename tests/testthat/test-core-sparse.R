skip_if_not_installed("Matrix")

generate_sparse_rows <- function(na_fraction = 0) {
  rows <- generate_incomplete_rows(70, 12, na_fraction) + 1
  replace(rows, runif(840) < 0.6 & col(rows) != 1 & col(rows) != 7, 0)
}

as_sparse <- function(x) {
  Matrix::Matrix(x, sparse = TRUE)
}

expect_sparse_as_dense <- function(rows, scale = "none", ..., tolerance = 1e-8) {
  for (method in short_methods) {
    fit <- function(x) withr::with_seed(1, fit_small_map(x, scale = scale, method = method, ...))
    dense <- fit(rows)
    sparse <- fit(as_sparse(rows))
    expect_close_maps(sparse, dense, tolerance)
    expected <- predict(dense, rows, "distance")
    expect_close(predict(sparse, type = "distance"), expected, 100 * tolerance)
    expect_close(predict(sparse, rows, "distance"), expected, 100 * tolerance)
    expect_close(predict(dense, as_sparse(rows), "distance"), expected, 100 * tolerance)
  }
}

for (distance in names(reference_metrics)) {
  test_that(paste("sparse equals dense under", distance, "distance"), {
    withr::local_seed(1)
    initial_codes <- generate_rows(12, 12)
    expect_equivalent_fit <- function(rows, ...) {
      expect_sparse_as_dense(rows, init = initial_codes, ...)
    }
    expect_equivalent_fit(generate_sparse_rows(), distance = distance)
    expect_equivalent_fit(
      rbind(NA, generate_sparse_rows(0.2)), distance = distance, weights = runif(71)
    )
    expect_equivalent_fit(
      generate_sparse_rows(0.2), distance = c(distance, "manhattan"), vars = list(a = 1:6, b = 7:12)
    )
    expect_equivalent_fit(
      generate_sparse_rows(), distance = distance, y = gl(2, 35), supervise = 0.3
    )
  })

  test_that(paste("very wide sparse rows find their", distance, "BMUs, ties included"), {
    withr::local_seed(1)
    x <- Matrix::rsparsematrix(30, 12000, nnz = 300, rand.x = function(n) sample(3, n, TRUE))
    codes <- rbind(as.matrix(x[c(1:4, 2), ]), runif(12000) / 100)
    map <- fit_initial_map(x, c(3, 2), distance = distance, init = codes)
    expected <- apply(new_reference_metric(distance)(as.matrix(x), codes), 1, min)
    expect_close(predict(map, x, "distance"), expected)
    expect_false(5 %in% predict(map))
  })
}

test_that("sparse equals dense under every scale that preserves zeros", {
  withr::local_seed(1)
  rows <- cbind(generate_sparse_rows(0.1), c(1:5, numeric(65)))
  for (scale in c("sd", "range", "robust")) {
    expect_sparse_as_dense(rows, scale, importance = c(V2 = 3, V3 = 0), weights = rep(1:2, 35))
  }
})

test_that("sparse equals dense under every reduction", {
  withr::local_seed(1)
  wide <- add_missing_values(do.call(cbind, replicate(9, generate_sparse_rows(), FALSE)), 0.02)
  for (method in c("pca", "lda", "kernel", "random")) {
    for (rows in list(generate_sparse_rows(0.1), wide)) {
      reduce <- som_reduce(method, 2)
      expect_sparse_as_dense(rbind(rows, NA), "sd", y = gl(3, 1, 71), reduce = reduce)
    }
  }
})

test_that("a sparse column offset by 1e9 gets exact BMUs", {
  withr::local_seed(1)
  rows <- generate_sparse_rows()
  rows[, 1] <- rows[, 1] + 1e9
  for (method in short_methods) {
    map <- fit_small_map(as_sparse(rows), method = method)
    expect_measured_by(map, rows, new_reference_metric("euclidean"))
  }
})

test_that("every Matrix class gives the map of its values", {
  withr::local_seed(1)
  x <- as_sparse(generate_sparse_rows()[1:12, ])
  matrices <- list(
    methods::as(x, "TsparseMatrix"), methods::as(x, "RsparseMatrix"), methods::as(x, "nMatrix"),
    methods::as(x, "denseMatrix"), x > 0, Matrix::forceSymmetric(x), Matrix::triu(x),
    Matrix::Diagonal(12), methods::as(12:1, "pMatrix")
  )
  initial_codes <- generate_rows(12, 12)
  fit <- function(x) {
    fit_small_map(x, scale = "none", init = initial_codes, method = som_batch(1, 1))
  }
  for (converted in matrices) {
    expect_close_maps(fit(converted), fit(as.matrix(converted) + 0), info = class(converted))
  }
})

test_that("a matrix too large to be dense is fitted and mapped", {
  withr::local_seed(1)
  x <- Matrix::rsparsematrix(50000, 50000, nnz = 1e5, rand.x = runif)
  for (settings in list(list(distance = "manhattan"), list(scale = "robust"))) {
    map <- do.call(som_fit, c(list(x, c(2, 2), method = som_batch(4)), settings))
    expect_identical(sum(som_units(map)$hits), 50000L)
  }
})

test_that("scaling that would densify the matrix is rejected", {
  x <- Matrix::Diagonal(5)
  expect_somatlas_error(som_fit(x, scale = "rank"), "\"rank\".*zeros")
  expect_somatlas_error(som_fit(x, scale = "sd", distance = "cosine"), "cosine.*zeros")
  expect_somatlas_error(
    som_fit(x, scale = "sd", distance = "cosine", reduce = som_reduce("random")), "cosine.*zeros"
  )
})

test_that("sparse and dense rows get the same interpolated positions", {
  withr::local_seed(9)
  dense <- add_missing_values(generate_rows(80, 12) * (generate_rows(80, 12) > 0.3), 0.02)
  for (distance in c("euclidean", "manhattan", "cosine")) {
    map <- som_fit(dense, c(5, 4), scale = "none", distance = distance)
    expect_equal(
      predict(map, Matrix::Matrix(dense, sparse = TRUE), "position"),
      predict(map, dense, "position"),
      tolerance = 1e-6
    )
  }
})
