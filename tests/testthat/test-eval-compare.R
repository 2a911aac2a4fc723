test_that("each grid is evaluated on held-out rows", {
  x <- generate_measurements(50)
  fold <- withr::with_seed(1, sample(rep_len(1:5, 50)))
  fold_errors <- sapply(1:5, function(i) {
    som_quality(som_fit(x[fold != i, ], c(3, 2), scale = "range"), x[fold == i, ])$quantization
  })
  comparison <- withr::with_seed(1, suppressMessages(
    som_compare(x, list(c(2, 2), c(3, 2)), scale = "range")
  ))
  expect_equal(comparison$quantization[2], mean(fold_errors))
  expect_identical(comparison$grid, c("2 x 2", "3 x 2"))
})

test_that("the smallest grid that is nearly the best is recommended", {
  withr::local_seed(1)
  x <- generate_blobs(150)
  grids <- list(c(8, 6), som_grid(2), c(3, 2))
  comparison <- som_compare(x, grids, scale = "none")
  expect_identical(comparison$recommended, c(FALSE, FALSE, TRUE))
  expect_identical(attr(comparison, "grid"), som_grid(c(3, 2)))
  expect_identical(som_compare(class ~ ., grids, data = x, scale = "none")$error[-2], c(0, 0))
})

test_that("every form of input is split with its outcome and weights", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- as.matrix(iris[1:4])
  for (data in list(x, dist(x), Matrix::Matrix(x, sparse = TRUE), x[, 3], cbind(X = 1:150, iris))) {
    comparison <- som_compare(data, list(c(4, 3)), y = iris$Species, weights = rep(1:2, 75))
    expect_lt(comparison$error, 0.2)
  }
})

test_that("a comparison is plotted", {
  withr::local_pdf(NULL)
  comparison <- som_compare(generate_measurements())
  expect_identical(expect_invisible(plot(comparison)), comparison)
  expect_somatlas_error(plot(comparison[1:2]), "lost columns")
})

test_that("a comparison checks its arguments", {
  expect_somatlas_error(som_compare(iris, c(4, 3)), "must be a list")
  expect_somatlas_error(som_compare(iris[1:3, ]), "at least 5")
  expect_somatlas_error(som_compare(iris, list(c(2, 2)), scael = "none"), "Unknown argument")
})

test_that("a grid with more units than rows is never recommended", {
  withr::local_seed(1)
  for (x in list(mtcars, women)) {
    expect_lte(max(suppressMessages(som_compare(x))$units), nrow(x))
  }
  expect_message(
    comparison <- som_compare(mtcars, list(c(2, 1), c(5, 4), c(10, 6))),
    "5 x 4, is the largest tried that has no more units than the 32 rows"
  )
  expect_identical(comparison$recommended, c(FALSE, TRUE, FALSE))
  expect_message(comparison <- som_compare(mtcars, list(c(10, 6))), "No grid is recommended")
  expect_null(attr(comparison, "grid"))
})

test_that("a message says when the best grid is the largest tried", {
  withr::local_seed(1)
  expect_message(som_compare(quakes, list(c(2, 2), c(4, 3))), "largest tried. A larger one may")
})
