test_that("a unit's class is the most frequent among its rows, by weight", {
  weights <- rep(c(1, 5, 2), 50)
  map <- som_fit(Species ~ ., iris, c(4, 3), weights = weights)
  counts <- xtabs(weights ~ predict(map, type = "unit") + iris$Species)
  class <- som_units(map)$class[as.integer(rownames(counts))]
  expect_equal(counts[cbind(seq_along(class), class)], unname(apply(counts, 1, max)))
})

test_that("probabilities sum to 1, are positive and agree with the class for every map variant", {
  for_each_map_variant(function(map, data, name) {
    has_bmu <- !is.na(predict(map, data, "unit"))
    prob <- predict(map, data, "prob")[has_bmu, ]
    class <- predict(map, data)[has_bmu]
    expect_close(rowSums(prob), rep(1, sum(has_bmu)), info = name)
    expect_true(all(prob > 0), info = name)
    expect_identical(colnames(prob)[max.col(prob, "first")], as.character(class), info = name)
    expect_gt(mean(class == iris$Species[has_bmu]), 0.8)
  })
})

test_that("an empty unit's estimate is interpolated from the nearest codes", {
  method <- som_batch(epochs = 0)
  fit_chain <- function(y) {
    som_fit(c(0, 0, 10), som_grid(4), y, scale = "none", init = c(0, 8, 9, 10), method = method)
  }
  expect_identical(as.character(predict(fit_chain(c("a", "a", "b")), c(1, 8, 9))), c("a", "b", "b"))
  expect_equal(predict(fit_chain(c(1, 1, 18)), c(0, 8, 10)), c(1, 17, 18))
})

test_that("a noisy outcome is shrunk toward the neighborhood mean", {
  withr::local_seed(1)
  x <- generate_rows(400, 2)
  y <- x[, 1] + rnorm(400)
  map <- som_fit(x, y = y)
  unit_means <- ave(y, predict(map, type = "unit"))
  expect_lt(mean((predict(map) - x[, 1])^2), 0.6 * mean((unit_means - x[, 1])^2))
})

test_that("tables include the labels, which are NA for a row without a BMU", {
  map <- som_fit(Species ~ ., iris, c(4, 3))
  new_rows <- rbind(iris[1, ], NA)
  expect_identical(som_rows(map, new_rows)$.pred, factor(c("setosa", NA), levels(iris$Species)))
  expect_identical(dim(predict(map, new_rows[0, ], "prob")), c(0L, 3L))
  expect_type(som_units(som_fit(mpg ~ ., mtcars))$value, "double")
})

test_that("som_continue() keeps the labels if the new rows have no outcome", {
  map <- som_continue(som_fit(Species ~ ., iris, c(4, 3)), iris[1:50, 1:4])
  expect_gt(mean(predict(map, iris) == iris$Species), 0.85)
  map <- som_continue(map, iris[1:4], forget = TRUE)
  expect_gt(mean(predict(map, iris) == iris$Species), 0.85)
})

test_that("predict() rejects a type that the map does not support", {
  expect_somatlas_error(predict(fit_small_map(), type = "class"), "classes in `y`")
  map <- som_fit(Species ~ ., iris)
  expect_somatlas_error(predict(map, type = "value"), "use \"class\" or \"prob\"")
  expect_somatlas_error(predict(fit_small_map(), type = "cluster"), "som_cluster")
})
