compare_one_grid <- function(x, ...) {
  withr::with_seed(1, som_compare(x, list(c(3, 2)), ..., method = som_batch(2)))
}

test_that("parts are compared as their whole table is", {
  parts <- as_test_parts(iris)
  expected <- compare_one_grid(iris, y = "Species")
  expect_equal(compare_one_grid(parts, y = "Species"), expected)
  expect_equal(compare_one_grid(Species ~ ., data = parts), expected)
})

test_that("large parts are sampled evenly", {
  parts <- som_parts(0:2, function(part) data.frame(index = part * 1e5 + 1:1e5))
  counts <- tabulate(ceiling(sample_partitions(parts, 1)$index / 1e5))
  expect_equal(counts, rep(1e5 / 3, 3), tolerance = 1e-3)
})

test_that("an experiment is compared as the table of its cells is", {
  skip_if_not_installed("SummarizedExperiment")
  values <- t(as.matrix(iris[1:4]))
  assays <- list(other = values^2, dense = values, sparse = Matrix::Matrix(values, sparse = TRUE))
  cells <- SummarizedExperiment::SummarizedExperiment(assays, colData = iris[5])
  expected <- compare_one_grid(iris, y = "Species", scale = "none")
  for (assay in c("dense", "sparse")) {
    expect_equal(compare_one_grid(cells, y = "Species", scale = "none", assay = assay), expected)
  }
  expect_equal(
    compare_one_grid(Species ~ ., data = cells, scale = "none", assay = "dense"), expected
  )
})
