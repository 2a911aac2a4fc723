generate_signed_squares <- function(row_count) {
  withr::local_seed(1)
  unname(as.matrix(dist(generate_rows(row_count, 3)))^6)
}

test_that("swap_medoids() ends where no single exchange lowers the weighted error", {
  squares <- generate_signed_squares(40)
  weights <- rep(c(1, 5), 20)
  compute_error <- function(medoids) sum(weights * apply(squares[, medoids], 1, min))
  medoids <- swap_medoids(squares, weights, matrix(TRUE, 5, 5))
  errors <- outer(1:5, 1:40, Vectorize(function(unit, row) {
    compute_error(replace(medoids, unit, row))
  }))
  expect_equal(compute_error(medoids), min(errors))
  expect_lt(compute_error(medoids), compute_error(1:5))
})

test_that("assign_medoids() ends where no single exchange lowers the cost", {
  affinities <- generate_signed_squares(12)
  costs <- unname(as.matrix(dist(expand.grid(1:4, 1:3))))
  compute_cost <- function(medoids) sum(affinities[medoids, medoids] * costs)
  medoids <- assign_medoids(affinities, costs)
  expect_setequal(medoids, 1:12)
  exchanged <- outer(1:12, 1:12, Vectorize(function(a, b) {
    compute_cost(replace(medoids, c(a, b), medoids[c(b, a)]))
  }))
  expect_equal(compute_cost(medoids), min(exchanged))
})

test_that("the exchange lowers the error, unless the radius is wide", {
  distances <- as.dist(sqrt(generate_signed_squares(120)))
  map <- som_fit(distances, c(5, 4))
  smooth <- som_fit(distances, c(5, 4), method = som_batch(radius = c(2, 0.65)))
  expect_lt(map$quality$quantization, 0.8 * smooth$quality$quantization)
  expect_identical(exchange_medoids(smooth, smooth$codes, get_sample_view(smooth)), smooth$codes)
})

test_that("the exchange orders shuffled medoids", {
  distances <- as.dist(sqrt(generate_signed_squares(120)))
  map <- som_fit(distances, c(5, 4))
  withr::local_seed(1)
  map$codes <- map$codes[, sample(20)]
  expect_gt(som_quality(map, distances)$topographic, 0.6)
  map$codes <- exchange_medoids(map, map$codes, get_sample_view(map), new_context())
  expect_lt(som_quality(map, distances)$topographic, 0.45)
})

test_that("a row with a high weight becomes a medoid", {
  distances <- sqrt(generate_signed_squares(40))
  weights <- replace(rep(1, 40), 7, 1e4)
  map <- som_fit(as.dist(distances), c(3, 2), weights = weights)
  expect_lt(predict(map, type = "distance")[7], 1e-4)
})
