skip_if_not_installed("kohonen")

expect_exported_bmus <- function(object, map, newdata, rows = newdata, ...) {
  kohonen_result <- kohonen::map(object, newdata, ...)$unit.classif
  expect_identical(get_kohonen_order(map$grid)[kohonen_result], unname(predict(map, rows, "unit")))
}

test_that("kohonen finds the same BMUs and neighbors, and plots the map", {
  x <- as.matrix(generate_measurements(200))
  withr::local_pdf(NULL)
  for (grid in kohonen_grids) {
    for (scale in c("none", "sd")) {
      map <- som_fit(x, grid, scale = scale, method = som_batch(8))
      object <- as_kohonen(map)
      unit_indices <- match_units_by_code(object, map)
      kohonen_result <- kohonen::map(object, x)
      expect_identical(unit_indices[kohonen_result$unit.classif], unname(predict(map)))
      expect_equal(kohonen_result[1:2], object[c("unit.classif", "distances")], ignore_attr = TRUE)
      expect_close(compute_kohonen_umatrix(object), som_umatrix(map)[unit_indices])
    }
    for (type in c("codes", "changes", "dist.neighbours", "mapping", "quality")) {
      expect_silent(plot(object, type, keepMargins = TRUE))
    }
    counts <- plot(object, "counts")
    expect_equal(replace(counts, is.na(counts), 0), map$hits[unit_indices])
  }
})

test_that("a map without preprocessing converts to a plain kohonen object", {
  map <- fit_small_map(scale = "none", distance = "manhattan")
  object <- as_kohonen(map)
  expect_identical(class(object), "kohonen")
  expect_exported_bmus(object, map, as.matrix(generate_measurements()))
  expect_close(kohonen::map(object)$distances, object$distances)
})

test_that("kohonen::map() applies the map's preprocessing to new rows", {
  rows <- cbind(iris, same = 1)
  rows$Sepal.Width[c(3, 80)] <- NA
  maps <- list(
    fit_small_map(rows), fit_small_map(rows, scale = "rank"),
    fit_small_map(rows, vars = c(1, 3, 5)),
    fit_small_map(rows, vars = list(a = 1, b = 2:4), importance = c(a = 3)),
    fit_small_map(rows, reduce = som_reduce("pca", 2)),
    som_fit(~ log(Petal.Width), rows, som_grid(5))
  )
  for (map in maps) {
    object <- as_kohonen(map)
    expect_exported_bmus(object, map, rows)
    expect_equal(kohonen::map(object)$unit.classif, object$unit.classif)
    expect_identical(as_som_map(object), map)
  }
})

test_that("scaled rows are detected and not scaled twice", {
  x <- as.matrix(generate_measurements())
  map <- fit_small_map(x)
  object <- as_kohonen(map)
  expect_exported_bmus(object, map, scale(x), x)
  expect_exported_bmus(object, map, object$data, x)
  expect_exported_bmus(object, map, scale(x)[1:5, ], x[1:5, ], scaled = TRUE)
  expect_warning(
    expect_somatlas_error(kohonen::map(object, scale(x)[1:5, ]), "seems to be scaled already"),
    class = "somatlas_warning_range"
  )
  expect_equal(predict(object, x)$unit.classif, object$unit.classif)
})

test_that("as_kohonen() lists rows without a BMU, and accepts newdata or a map without rows", {
  x <- replace(generate_measurements(), cbind(4, 1:3), NA)
  map <- fit_small_map(x)
  object <- as_kohonen(map)
  expect_identical(object$na.rows, 4L)
  expect_identical(c(nrow(object$data[[1]]), length(object$unit.classif)), c(59L, 59L))
  expect_exported_bmus(object, map, x)
  restored <- round_trip_map(map)
  expect_null(as_kohonen(restored)$unit.classif)
  expect_identical(as_kohonen(restored, x)$unit.classif, object$unit.classif)
})

test_that("as_kohonen() names the features that kohonen does not support", {
  expect_somatlas_error(as_kohonen(fit_small_map(distance = "cosine")), "no equivalent of cosine")
  expect_somatlas_error(as_kohonen(som_fit(iris, c(2, 2, 2))), "no blocks")
  expect_somatlas_error(as_kohonen(som_fit(iris, test_grids$`hex cylinder`)), "no cylinders")
  expect_warning(as_kohonen(som_fit(iris, som_grid(c(3, 3), "rect", neighbors = 4))), "8 neighbors")
})
