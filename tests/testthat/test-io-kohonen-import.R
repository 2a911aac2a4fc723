skip_if_not_installed("kohonen")
withr::local_seed(1)

iris_matrix <- as.matrix(iris[1:4])
hex_grid <- kohonen::somgrid(5, 4, "hexagonal")

expect_imported_bmus <- function(actual, map, kohonen_units) {
  expect_equal(unname(actual), get_kohonen_order(map$grid)[kohonen_units])
}

test_that("a converted map has kohonen's BMUs, distances and neighbors", {
  x <- as.matrix(generate_measurements(200))
  for (grid in kohonen_grids) {
    object <- kohonen::som(x, as_kohonen_grid(grid, "bubble"), rlen = 5)
    map <- as_som_map(object)
    unit_indices <- match_units_by_code(object, map)
    expect_identical(map$grid, grid)
    expect_identical(unname(predict(map)), unit_indices[object$unit.classif])
    expect_close(predict(map, x, "distance"), sqrt(object$distances))
    expect_close(som_umatrix(map)[unit_indices], compute_kohonen_umatrix(object))
    expect_equal(as_kohonen(map)$codes, object$codes, ignore_attr = TRUE)
  }
})

test_that("layers keep their weights and distances in both directions", {
  layers <- list(sepal = iris_matrix[, 1:2], petal = iris_matrix[, 3:4])
  for (distance in c("sumofsquares", "manhattan")) {
    object <- kohonen::supersom(layers, hex_grid, 5, user.weights = c(1, 4), dist.fcts = distance)
    map <- as_som_map(object)
    power <- if (distance == "manhattan") 1 else 2
    expect_imported_bmus(predict(map, iris), map, object$unit.classif)
    expect_close(predict(map, iris, "distance")^power, object$distances)
    expect_equal(kohonen::map(as_kohonen(map), layers)[1:2], kohonen::map(object, layers)[1:2])
    expect_equal(predict(round_trip_map(map), iris), predict(map, iris))
    expect_match(capture_printed(map), "sepal \\(.*importance 0.4\\) and petal")
  }
  single_layer <- kohonen::som(iris_matrix, hex_grid, 5, dist.fcts = "euclidean")
  expect_close(predict(as_som_map(single_layer), type = "distance"), single_layer$distances)
})

test_that("incomplete rows have kohonen's BMUs, and removed rows keep their indices", {
  x <- replace(cbind(iris_matrix, iris_matrix^2), cbind(c(2, 2, 2, 9, 60), c(1:3, 1, 7)), NA)
  layers <- list(unname(x[, 1:4]), unname(x[, 5:8]))
  object <- kohonen::supersom(layers, hex_grid, 5, maxNA.fraction = 0.5)
  map <- as_som_map(object)
  expect_identical(which(is.na(som_rows(map)$.unit)), 2L)
  expect_imported_bmus(predict(map)[-2], map, object$unit.classif)
  expect_close(predict(map, unname(x), "distance")[-2], sqrt(object$distances))
})

test_that("the classes of xyf() become the outcome, with or without the data", {
  for (keep in c(TRUE, FALSE)) {
    object <- kohonen::xyf(iris_matrix, iris$Species, hex_grid, rlen = 20, keep.data = keep)
    map <- as_som_map(object)
    kohonen_units <- kohonen::map(object, list(iris_matrix), whatmap = 1)$unit.classif
    expect_imported_bmus(predict(map, iris, "unit"), map, kohonen_units)
    expect_gt(mean(predict(map, iris) == iris$Species), 0.9)
    expect_identical(is.null(map$rows), !keep)
  }
})

test_that("`y` selects a numeric outcome layer, and untrained layers become annotations", {
  layers <- list(x = iris_matrix[, 1:3], width = iris_matrix[, 4], kind = iris$Species)
  object <- kohonen::supersom(layers, hex_grid, 20, whatmap = 1:2)
  map <- as_som_map(object)
  expect_imported_bmus(predict(map), map, object$unit.classif)
  expect_identical(som_rows(map)$kind, iris$Species)
  expect_gt(cor(predict(as_som_map(object, y = "width"), iris[1:3]), iris_matrix[, 4]), 0.9)
  expect_identical(levels(predict(as_som_map(object, y = 3))), levels(iris$Species))
  expect_somatlas_error(as_som_map(object, y = "x"), "classes, or of one column")
})

test_that("scale() attributes cause a message, and unscale = TRUE adopts them", {
  object <- kohonen::som(scale(iris_matrix), hex_grid, 5)
  expect_message(prescaled_map <- as_som_map(object), "unscale = TRUE")
  map <- as_som_map(object, unscale = TRUE)
  expect_imported_bmus(predict(prescaled_map, scale(iris_matrix)), map, object$unit.classif)
  expect_imported_bmus(predict(map, iris), map, object$unit.classif)
  expect_equal(som_codes(map, scaled = TRUE), som_codes(prescaled_map))
  expect_somatlas_error(
    as_som_map(kohonen::som(iris_matrix, hex_grid, 1), unscale = TRUE), "have none"
  )
})

test_that("as_som_map() rejects unsupported objects with advice", {
  layers <- list(iris_matrix[, 1:2], iris_matrix[, 3:4])
  mixed <- kohonen::supersom(layers, hex_grid, 1, dist.fcts = c("euclidean", "manhattan"))
  expect_somatlas_error(as_som_map(mixed), "\"euclidean\" and \"manhattan\" added up.*`distance`")
  expect_match(capture_printed(as_som_map(mixed, distance = "chebyshev")), "layer2 \\(chebyshev\\)")
  odd_torus <- kohonen::som(iris_matrix, kohonen::somgrid(4, 3, "hexagonal", toroidal = TRUE), 1)
  expect_somatlas_error(as_som_map(odd_torus), "torus of 3 hexagonal rows")
  mixed$codes[[1]][1] <- NA
  expect_somatlas_error(as_som_map(mixed), "finite numbers")
  expect_somatlas_error(as_som_map(iris), "from the kohonen package")
})
