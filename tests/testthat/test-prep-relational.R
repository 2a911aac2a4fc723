generate_dissimilarities <- function(row_count) {
  withr::local_seed(1)
  unname(as.matrix(dist(generate_rows(row_count, 4), "manhattan")))
}

# The fraction of the squared `distances` that is not within the groups of `unit`.
compute_expected_explained <- function(distances, unit) {
  sum_squares <- function(rows) sum(distances[rows, rows]^2) / length(rows)
  1 - sum(vapply(split(seq_along(unit), unit), sum_squares, 0)) / sum_squares(seq_along(unit))
}

test_that("distances to codes and between codes follow the relational formula", {
  distances <- generate_dissimilarities(60)
  squares <- distances[1:40, 1:40]^2
  method <- som_batch(50, radius = 0.7)
  map <- som_fit(as.dist(distances[1:40, 1:40]), c(3, 2), method = method)
  grid_distances <- unname(as.matrix(dist(som_units(map)[c("x", "y")])))
  weights <- proportions(exp(-grid_distances^2 / (2 * 0.7^2))[predict(map), ], 2)
  products <- t(weights) %*% squares %*% weights
  expected <- distances[, 1:40]^2 %*% weights - rep(diag(products) / 2, each = 60)
  expect_close(unname(predict(map, distances[, 1:40], "distances")), sqrt(pmax(expected, 0)), 1e-6)
  expect_identical(unname(predict(map, distances[, 1:40])), max.col(-expected, "first"))
  between <- sqrt(pmax(products - outer(diag(products), diag(products), "+") / 2, 0))
  is_adjacent <- abs(grid_distances - 1) < 1e-9
  expect_close(som_umatrix(map), rowSums(between * is_adjacent) / rowSums(is_adjacent), 1e-6)
})

test_that("the lowest negative squared distance decides the BMU", {
  view <- as_matrix_view(cbind(0, 0), new_metric(rep("euclidean", 2), c(1, 1), c(1, -1)))
  bmus <- find_bmus(view, cbind(c(0, 0), c(1, 2), c(1, 3), c(2, 1)), new_context(), TRUE)
  expect_identical(bmus[c("unit", "distance")], list(unit = 3L, distance = 0))
})

test_that("the variance explained is at most that of the partition, also with landmarks", {
  for (row_count in c(40, 560)) {
    distances <- generate_dissimilarities(row_count)
    map <- som_fit(as.dist(distances), c(4, 3), method = som_batch(8))
    limit <- compute_expected_explained(distances, predict(map))
    expect_lte(som_quality(map)$explained, limit)
    expect_gt(som_quality(map)$explained, limit - 0.15)
  }
  expect_identical(dim(map$codes), c(102L, 12L))
  expect_true(all(map$codes[101:102, ] == 0))
})

test_that("compute_partition_explained() equals the formula on the given distances", {
  distances <- generate_dissimilarities(40)
  map <- fit_small_map(as.dist(distances))
  expect_close(
    compute_partition_explained(get_training_view(map, "a test"), predict(map)),
    compute_expected_explained(distances, predict(map)), 1e-8
  )
})

test_that("a Euclidean dist object keeps its distances beyond 100 dimensions", {
  withr::local_seed(1)
  rows <- generate_rows(140, 300)
  distances <- unname(as.matrix(dist(rows)))[, 1:120]
  method <- som_batch(3, radius = c(2, 0.5))
  map <- som_fit(as.dist(distances[1:120, ]), c(3, 2), init = "sample", method = method)
  expect_output(print(map), " distances to 120 landmarks")
  # The weights of the training rows in each code give the code in the original columns.
  coordinates <- embed_rows(map$recipe$embedding, distances[1:120, ], new_context())[, 1:119]
  weights <- solve(rbind(t(coordinates), 1), rbind(map$codes[1:119, ], 1))
  expected <- new_reference_metric("euclidean")(rows, t(weights) %*% rows[1:120, ])
  expect_close(unname(predict(map, distances, "distances")), expected, 1e-6)
})

test_that("the variance explained of a dist object is capped by its own distances", {
  withr::local_seed(1)
  distances <- dist(generate_rows(60, 12))
  limit <- function(map) compute_expected_explained(as.matrix(distances), predict(map, distances))
  for (keep_rows in c(TRUE, FALSE)) {
    map <- fit_small_map(distances, reduce = som_reduce(dims = 2), keep_rows = keep_rows)
    expect_close(som_quality(map)$explained, limit(map), 1e-10)
    expect_close(som_quality(map, distances)$explained, limit(map), 1e-10)
  }
})

test_that("novelty counts a row's distance from the space of the training rows", {
  distances <- generate_dissimilarities(160)
  map <- fit_small_map(as.dist(distances[1:80, 1:80]))
  expect_lt(mean(som_novelty(map, distances[81:160, 1:80])$novel), 0.1)
  expect_true(all(som_novelty(map, sqrt(distances[81:160, 1:80]^2 + 400))$novel))
})

test_that("missing distances are imputed, and a row without any has no unit", {
  distances <- as.matrix(eurodist)
  map <- fit_small_map(eurodist)
  distances[1, ] <- NA
  distances[-1, 2:3] <- NA
  expect_identical(unname(is.na(predict(map, distances))), 1:21 == 1)
  expect_identical(predict(map, distances)[4:21], predict(map)[4:21])
})

test_that("only a dist object that is not Euclidean gives a relational map", {
  expect_true(is_euclidean(fit_small_map(dist(iris[1:30, 1:4]))$recipe$space))
  expect_output(print(fit_small_map(eurodist)), "non-Euclidean distances to 21 landmarks")
  expect_somatlas_error(som_fit(eurodist * 1e100), "from 1e-80 to 1e80")
})
