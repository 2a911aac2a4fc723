# Returns each row's `k` nearest units. order() is stable, so the lowest unit wins a tie.
rank_reference_units <- function(distances, k) {
  ranks <- lapply(asplit(distances, 1), function(row) order(row)[seq_len(k)])
  matrix(unlist(ranks), ncol = k, byrow = TRUE)
}

new_map_with_metric <- function(codes, rows, distance) {
  som_fit(
    rows, som_grid(nrow(codes)),
    scale = "none", distance = distance, init = codes, method = som_batch(epochs = 0)
  )
}

expect_neighbors <- function(map, rows, expected, ks, strategies = "any") {
  for_each_context(function(context) {
    for (strategy in strategies) {
      withr::local_options(somatlas.route = strategy)
      for (k in ks) {
        actual <- unname(predict(map, rows, "neighbors", k = k))
        info <- paste(context, "with strategy", strategy, "and k =", k)
        expect_identical(actual, expected[, seq_len(k), drop = FALSE], info = info)
      }
    }
  })
}

all_strategies <- c("scan", "tree", "sketch")

test_that("neighbors and distances equal a plain R search for every distance and kernel", {
  withr::local_seed(1)
  codes <- generate_rows(150, 9)
  codes[101:150, ] <- codes[sample(100, 50), ]
  for (distance in names(reference_metrics)) {
    for (na_fraction in c(0, 0.4)) {
      rows <- generate_incomplete_rows(45, 9, na_fraction)
      map <- new_map_with_metric(codes, rows, distance)
      distances <- new_reference_metric(distance)(rows, codes)
      expected <- rank_reference_units(distances, 150)
      expect_neighbors(map, rows, expected, c(1, 2, 3, 20, 150), all_strategies)
      expect_close(predict(map, rows, "distances"), distances, info = distance)
    }
  }
})

test_that("Euclidean neighbors are exact for ties and extreme values", {
  withr::local_seed(2)
  for (modify in edge_cases) {
    for (na_fraction in c(0, 0.2)) {
      case <- generate_edge_case(modify, 40, 270, 7, na_fraction)
      squares <- reference_squared_distances(case$rows * case$rescale, case$codes * case$rescale)
      map <- new_map_with_codes(case$codes, som_grid(270), case$rows)
      expect_neighbors(map, case$rows, rank_reference_units(squares, 30), c(5, 30), all_strategies)
    }
  }
})

test_that("neighbors are exact on a large map with two threads, even if the queue overflows", {
  withr::local_seed(3)
  withr::local_options(somatlas.threads = 2)
  rows <- generate_rows(3100, 3)
  distinct <- generate_rows(600, 3)
  for (codes in list(distinct, distinct[rep(1:3, 200), ])) {
    map <- new_map_with_codes(codes, som_grid(600), rows)
    expected <- rank_reference_units(reference_squared_distances(rows, codes), 40)
    for (k in c(12, 40)) {
      expect_identical(unname(predict(map, rows, "neighbors", k = k)), expected[, seq_len(k)])
    }
  }
})

test_that("neighbors and distances of sparse rows equal a plain R search", {
  skip_if_not_installed("Matrix")
  withr::local_seed(4)
  codes <- abs(generate_rows(40, 12))
  codes[31:40, ] <- codes[1:10, ]
  rows <- abs(generate_incomplete_rows(50, 12, 0.5))
  rows[col(rows) > 2 & runif(length(rows)) < 0.6] <- 0
  sparse <- Matrix::Matrix(rows, sparse = TRUE)
  for (distance in names(reference_metrics)) {
    map <- new_map_with_metric(codes, sparse, distance)
    distances <- new_reference_metric(distance)(rows, codes)
    expect_neighbors(map, sparse, rank_reference_units(distances, 40), c(1, 2, 7, 40))
    expect_close(predict(map, sparse, "distances"), distances, info = distance)
  }
})

test_that("neighbors and distances combine layers as the fit does", {
  withr::local_seed(5)
  rows <- generate_incomplete_rows(60, 8, 0.3)
  colnames(rows) <- letters[1:8]
  layers <- list(first = letters[1:4], second = letters[5:8])
  metrics <- c("euclidean", "manhattan")
  map <- som_fit(rows, c(5, 4), scale = "none", vars = layers, distance = metrics)
  distances <- new_layered_metric(layers, metrics, rows)(rows, som_codes(map))
  expect_neighbors(map, rows, rank_reference_units(distances, 20), c(2, 6, 20))
  expect_close(predict(map, rows, "distances"), distances)
})

test_that("the first neighbor is the BMU, and the smallest distance is the BMU's", {
  withr::local_seed(6)
  maps <- list(som_fit(iris, c(5, 4)), som_fit(iris[1:4], c(5, 4), reduce = som_reduce("pca", 2)))
  for (map in maps) {
    for (newdata in list(NULL, iris[c(3, 80, 140), ])) {
      neighbors <- predict(map, newdata, "neighbors")
      expect_identical(ncol(neighbors), 2L)
      expect_identical(neighbors[, 1], predict(map, newdata))
      distances <- predict(map, newdata, "distances")
      expect_equal(apply(distances, 1, min), predict(map, newdata, "distance"))
    }
  }
})

test_that("distances include the deviation from a constant column of unscaled data", {
  withr::local_seed(7)
  training <- cbind(generate_rows(30, 3), 5)
  rows <- cbind(generate_rows(4, 3), c(5, 7, -20, 5.5))
  for (distance in c("euclidean", "manhattan", "chebyshev")) {
    map <- som_fit(training, c(3, 2), scale = "none", distance = distance)
    distances <- predict(map, rows, "distances")
    expect_close(distances, new_reference_metric(distance)(rows, unname(som_codes(map))))
    expect_identical(apply(distances, 1, min), predict(map, rows, "distance"))
  }
})

test_that("a row with no usable value gets NA, and zero rows give an empty matrix", {
  withr::local_seed(8)
  map <- som_fit(iris[1:4], c(3, 2))
  rows <- iris[1:3, 1:4]
  rows[2, ] <- NA_real_
  neighbors <- predict(map, rows, "neighbors", k = 4)
  expect_identical(unname(is.na(neighbors)), row(neighbors) == 2)
  distances <- predict(map, rows, "distances")
  expect_identical(unname(is.na(distances)), row(distances) == 2)
  expect_identical(dim(predict(map, rows[0, ], "neighbors", k = 4)), c(0L, 4L))
  expect_identical(dim(predict(map, rows[0, ], "distances")), c(0L, 6L))
})

test_that("partitions give the same neighbors and distances as the whole table", {
  withr::local_seed(9)
  map <- som_fit(iris, c(4, 3))
  parts <- som_parts(split(iris, rep(1:3, c(70, 1, 79))))
  expect_identical(
    unname(predict(map, parts, "neighbors", k = 5)), unname(predict(map, iris, "neighbors", k = 5))
  )
  expect_identical(
    unname(predict(map, parts, "distances")), unname(predict(map, iris, "distances"))
  )
})

test_that("predict() rejects an invalid k and values that are too large", {
  withr::local_seed(10)
  map <- som_fit(iris[1:4], c(3, 2))
  expect_somatlas_error(predict(map, iris, "neighbors", k = 0), "`k` must be .* from 1 to 6, not 0")
  expect_somatlas_error(predict(map, iris, "neighbors", k = 7), "`k` must be .* from 1 to 6, not 7")
  expect_somatlas_error(predict(map, iris, "neighbors", k = 1:2), "`k` must be one whole number")
  expect_somatlas_error(predict(map, iris, "unit", k = 3), "`k` applies only to")
  rows <- replace(iris[1:2, 1:4], "Petal.Width", c(1, 1e300))
  expect_somatlas_error(predict(map, rows, "neighbors"), "Petal.Width")
  expect_somatlas_error(predict(map, rows, "distances"), "Petal.Width")
})
