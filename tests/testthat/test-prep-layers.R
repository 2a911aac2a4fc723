iris_layers <- list(sepal = 1:2, petal = 3:4)

test_that("predict(layers =) finds the BMU in those layers alone", {
  for (distance in list("euclidean", c("manhattan", "euclidean"))) {
    map <- som_fit(iris, c(5, 4), vars = iris_layers, distance = distance, scale = "none")
    squares <- apply(som_codes(map)[, 3:4], 1, function(code) colSums((t(iris[3:4]) - code)^2))
    expected <- max.col(-squares, "first")
    expect_identical(unname(predict(map, iris, layers = "petal")), expected)
    expect_identical(unname(predict(map, iris[3:4], layers = 2)), expected)
    expect_identical(unname(predict(map, as_test_parts(iris), layers = "petal")), expected)
    expect_identical(unname(predict(round_trip_map(map), iris, layers = "petal")), expected)
    expect_identical(predict(map, iris, layers = 1:2), predict(map, iris))
  }
})

test_that("an omitted layer counts as missing, for categories and for local models", {
  map <- som_fit(iris, c(5, 4), vars = list(kind = "Species", size = 1:4))
  codes <- predict(map, iris[1:4], "code", layers = "size")
  expect_gt(mean(max.col(codes[, 1:3], "first") == as.integer(iris$Species)), 0.85)

  map <- som_fit(iris, c(5, 4), "Species", vars = iris_layers, supervise = "metric")
  expected <- predict(map, replace(iris, 3:4, NA_real_), "prob")
  expect_identical(predict(map, iris[1:2], "prob", layers = "sepal"), expected)
})

test_that("a map from kohonen gives the BMUs of `whatmap`", {
  skip_if_not_installed("kohonen")
  withr::local_seed(1)
  layers <- lapply(iris_layers, function(columns) as.matrix(iris[columns]))
  original <- kohonen::supersom(layers, kohonen::somgrid(4, 3), rlen = 10)
  expected <- kohonen::map(original, layers, whatmap = "sepal")$unit.classif
  expect_equal(unname(predict(as_som_map(original), iris[1:2], layers = "sepal")), expected)
})

test_that("invalid `layers` are rejected", {
  map <- som_fit(iris, c(3, 2), vars = iris_layers, importance = c(sepal = 0))
  expect_somatlas_error(predict(map, iris, layers = "petals"), "Did you mean \"petal\"")
  expect_somatlas_error(predict(map, iris, layers = "sepal"), "affects the distance")
  expect_somatlas_error(predict(map, layers = "petal"), "`newdata` is missing")
  expect_somatlas_error(predict(som_fit(iris, c(3, 2)), iris, layers = 1), "named list in `vars`")
})
