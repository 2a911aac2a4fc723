test_that("a step attracts the code of the row's class and repels the other code", {
  view <- as_matrix_view(rbind(c(1, NA, 1)))
  codes <- cbind(c(0, 5, 0), c(2, 5, 2))
  updated <- update_lvq_codes(view, codes, cbind(1:2), 0.1, new_context())
  expect_equal(updated, cbind(c(0.1, 5, 0.1), c(2.1, 5, 2.1)))
})

test_that("som_lvq() learns a class boundary that the untuned map misses", {
  withr::local_seed(1)
  x <- generate_rows(2000, 4)
  y <- factor(x[, 1] + x[, 2] > x[, 3])
  training_rows <- 1:600
  map <- som_fit(x[training_rows, ], c(3, 2))
  tuned <- som_lvq(map, x[training_rows, ], y[training_rows])
  expect_gt(mean(predict(tuned, x[-training_rows, ]) == y[-training_rows]), 0.95)
  expect_identical(predict(tuned, type = "unit"), predict(tuned, x[training_rows, ], "unit"))
})

test_that("som_lvq() tunes every map variant", {
  withr::local_seed(1)
  for_each_map_variant(function(map, data, name) {
    tuned <- som_lvq(som_cluster(map), data, iris$Species, epochs = 5)
    expect_gt(mean(predict(tuned, data) == iris$Species, na.rm = TRUE), 0.8)
    expect_null(tuned$clusters)
  })
})

test_that("a class without a unit is assigned one", {
  x <- c(1:20, 31:50, 51:55)
  y <- rep(c("a", "b", "c"), c(20, 20, 5))
  map <- som_fit(x, som_grid(3), y, init = c(10, 35, 43), method = som_batch(0))
  expect_setequal(som_units(withr::with_seed(1, som_lvq(map, x, y)))$class, c("a", "b", "c"))
})

test_that("som_lvq() does not depend on the thread count", {
  map <- som_fit(Species ~ ., iris)
  tune_map <- function(threads) withr::with_seed(1, som_lvq(map, iris, threads = threads))
  expect_identical(tune_map(1), tune_map(2))
})

test_that("som_lvq() requires at least two classes", {
  expect_somatlas_error(som_lvq(som_fit(iris), iris), "Give `y`")
  expect_somatlas_error(som_lvq(som_fit(iris), iris, 1:150), "as a factor")
  expect_somatlas_error(som_lvq(som_fit(Species ~ ., iris), iris[1:50, ]), "two classes")
})

test_that("the units of a step are the nearest inside and outside the row's class", {
  withr::local_seed(1)
  x <- generate_rows(600, 3)
  codes <- generate_rows(40, 3)
  # Class 1 is large enough for a search of its own, and class 12 has no unit.
  unit_classes <- sample(c(rep(1L, 14), rep(2:3, c(9, 5)), rep(4:7, 2), 8:11))
  row_classes <- sample(12, 600, TRUE, c(8, rep(1, 11)))
  squares <- reference_squared_distances(x, codes)
  is_same_class <- outer(row_classes, unit_classes, "==")
  find_nearest <- function(is_candidate) apply(replace(squares, !is_candidate, Inf), 1, which.min)
  expected <- rbind(find_nearest(is_same_class), find_nearest(!is_same_class))
  expected[, row_classes == 12] <- NA
  pairs <- find_lvq_pairs(as_matrix_view(x), row_classes, t(codes), unit_classes, new_context())
  expect_identical(pairs, expected)
})

test_that("steps on sparse rows equal single steps on their dense copies", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- add_missing_values(pmax(generate_rows(30, 40), 0), 0.05)
  y <- sample(4, 30, TRUE)
  unit_classes <- sample(rep(1:3, 3))
  rates <- seq(0.3, 0.1, length.out = 30)
  context <- new_context()
  sparse <- as_standard_matrix(Matrix::Matrix(x, sparse = TRUE))
  for (distance in c("euclidean", "chebyshev", "correlation")) {
    select_all <- function(x) select_rows(as_matrix_view(x, new_metric(distance, 40)), 1:30)
    actual <- expected <- t(generate_rows(9, 40))
    for (row in 1:30) {
      step <- function(run, x, codes) {
        run(select_all(x), row, y, codes, unit_classes, rates[row], context)
      }
      actual <- step(run_sparse_lvq_batch, sparse, actual)
      expected <- step(run_dense_lvq_batch, x, expected)
    }
    expect_equal(actual, expected, info = distance)
  }
})
