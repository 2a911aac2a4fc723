# The cubes of Euclidean distances violate the triangle inequality.
generate_cubed_distances <- function(row_count) {
  withr::local_seed(1)
  unname(as.matrix(dist(generate_rows(row_count, 3)))^3)
}

test_that("distances to medoids are the given distances", {
  distances <- generate_cubed_distances(70)[, 1:50]
  map <- som_fit(as.dist(distances[1:50, ]), c(3, 3))
  expect_output(print(map), "medoids")
  actual <- unname(predict(map, distances, "distances"))
  medoids <- max.col(-t(actual[1:50, ]), "first")
  expect_identical(anyDuplicated(medoids), 0L)
  expect_close(actual, distances[, medoids], 1e-5)

  continued <- som_continue(map, distances[51:70, ])
  expect_true(has_medoids(continued))
  expect_identical(sum(continued$hits), 70L)
})

test_that("a medoid minimizes the sum of squared distances in its neighborhood", {
  distances <- generate_cubed_distances(30)
  map <- som_fit(as.dist(distances), som_grid(1))
  expect_identical(which.min(predict(map, type = "distance")), which.min(colSums(distances^2)))
})

test_that("novelty leaves out a row that is a medoid", {
  distances <- generate_cubed_distances(30)
  map <- som_fit(as.dist(distances), c(4, 3))
  expected <- apply(predict(map, distances, "distances"), 1, function(x) min(x[x > 1e-4]))
  expect_close(som_novelty(map, distances)$distance, unname(expected), 1e-6)
})

test_that("a map keeps its means with more units than rows, and for Manhattan distances", {
  expect_false(has_medoids(som_fit(as.dist(generate_cubed_distances(10)), c(4, 3))))
  expect_false(has_medoids(fit_small_map(dist(iris[1:40, 1:4], "manhattan"))))
})
