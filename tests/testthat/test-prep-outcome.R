test_that("the outcome contributes the fraction `supervise` of the training distance", {
  withr::local_seed(1)
  rows <- generate_rows(60)
  y <- gl(3, 20)
  both <- cbind(rows, diag(3)[y, ])
  codes <- generate_rows(12)
  for (distance in c("euclidean", "manhattan")) {
    map <- fit_small_map(
      rows,
      y = y, supervise = 0.7, distance = distance, scale = "none", init = codes,
      method = som_batch(3, 1)
    )
    measure <- new_layered_metric(list(1:3, 4:6), c(distance, "euclidean"), both, c(0.3, 0.7))
    start <- cbind(codes, matrix(1 / 3, 12, 3))
    expected <- reference_batch(
      both, start, map$grid, rep(1, 3), find_units = find_reference_bmus_by(measure)
    )
    expect_close(som_codes(map), expected[, 1:3])
  }
})

test_that("rows are mapped without the outcome, the training rows too", {
  map <- fit_small_map(iris, y = "Species", supervise = 0.9)
  units <- unname(predict(map, type = "unit"))
  expect_identical(unname(predict(map, iris[1:4], "unit")), units)
  expect_identical(unname(predict(map, transform(iris, Species = rev(Species)), "unit")), units)
})

test_that("without supervision the outcome moves no code", {
  expect_identical(som_codes(fit_small_map(iris, y = "Species")), som_codes(fit_small_map(iris)))
})

test_that("supervision needs an outcome and a fraction below 1", {
  expect_somatlas_error(fit_small_map(supervise = 0.5), "`supervise` needs an outcome")
  expect_somatlas_error(fit_small_map(y = "a", supervise = 1), "`supervise` must be")
})
