test_that("`distance` determines the BMU", {
  codes <- rbind(c(3, 0), c(2, 2))
  predict_origin <- function(distance) {
    map <- fit_initial_map(codes, som_grid(2), scale = "none", init = codes, distance = distance)
    c(predict(map, c(0, 0)), predict(map, c(0, 0), "distance"))
  }
  expect_equal(predict_origin("manhattan"), c(1, 3))
  expect_equal(predict_origin("euclidean"), c(2, sqrt(8)))
})

for (distance in names(reference_metrics)) {
  test_that(paste("rows, the U-matrix and quality are measured by", distance, "distance"), {
    withr::local_seed(1)
    for (na_fraction in c(0, 0.3)) {
      rows <- generate_incomplete_rows(80, 6, na_fraction) + 1
      map <- som_fit(rows, test_grids$`hex cylinder`, scale = "none", distance = distance)
      expect_measured_by(map, rows, new_reference_metric(distance))
    }
  })

  test_that(paste("a layer with", distance, "distance is balanced against another"), {
    withr::local_seed(1)
    rows <- generate_incomplete_rows(80, 9, 0.3) + 1
    layers <- list(a = 1:5, b = 6:9)
    distances <- c(distance, "manhattan")
    codes <- generate_rows(12, 9)
    map <- fit_small_map(
      rows,
      vars = layers, distance = distances, importance = c(b = 3), scale = "none", init = codes,
      method = som_batch(2, 1)
    )
    metric <- new_layered_metric(layers, distances, rows, c(1, 3))
    expect_measured_by(map, rows, metric)
    expected <- reference_batch(
      rows, codes, map$grid, c(1, 1), find_units = find_reference_bmus_by(metric)
    )
    expect_close(som_codes(map), expected)
  })

  test_that(paste("values near 1e200 and 1e-200 get the same BMUs by", distance, "distance"), {
    withr::local_seed(1)
    rows <- generate_rows(40, 4) + 1
    fit_bmus <- function(x) {
      predict(fit_small_map(x, scale = "none", distance = distance, method = short_methods$batch))
    }
    expect_identical(fit_bmus(rows * 1e200), fit_bmus(rows))
    expect_identical(fit_bmus(rows * 1e-200), fit_bmus(rows))
  })
}

test_that("Euclidean layers have equal weight regardless of column count and scale", {
  withr::local_seed(1)
  rows <- cbind(generate_rows(50, 5) * 100, runif(50))
  layers <- list(wide = 1:5, narrow = 6)
  map <- fit_small_map(rows, vars = layers, scale = "none")
  expect_measured_by(map, rows, new_layered_metric(layers, "euclidean", rows))
})

test_that("a row with zero norm has no BMU under angular distances", {
  rows <- rbind(c(1, 2, 4), 0, 5, c(3, 1, 1))
  expect_identical(which(is.na(predict(fit_small_map(rows, distance = "cosine")))), 2L)
  expect_identical(which(is.na(predict(fit_small_map(rows, distance = "correlation")))), 2:3)
})

test_that("an importance of 2 is equivalent to duplicating the column", {
  x <- generate_measurements()
  for (distance in c("euclidean", "manhattan")) {
    fit <- function(x, ...) {
      fit_small_map(x, distance = distance, init = x[1:12, ], method = short_methods$batch, ...)
    }
    weighted <- fit(x, importance = c(b = 2))
    doubled <- fit(transform(x, again = b))
    expect_close(som_codes(weighted), som_codes(doubled)[, 1:3])
    expect_close(predict(weighted, type = "distance"), predict(doubled, type = "distance"))
  }
})

test_that("a column with importance 0 has codes but does not affect training", {
  x <- transform(generate_measurements(), d = 2 * a)
  map <- fit_small_map(x, importance = c(d = 0))
  expect_identical(som_codes(map)[, 1:3], som_codes(fit_small_map()))
  expect_close(som_codes(map)[, "d"], 2 * som_codes(map)[, "a"], 0.05)
})

test_that("incompatible layers, distances and importance are rejected", {
  layers <- list(one = 1:2, two = 3:4)
  expect_fit_error <- function(pattern, ...) {
    expect_somatlas_error(fit_small_map(iris, ...), pattern)
  }
  expect_fit_error("`distance` has 2 values for 1 layer", distance = c("cosine", "manhattan"))
  expect_fit_error("`distance` names layers", distance = c(one = "cosine", two = "manhattan"))
  expect_fit_error("names\\(distance\\)", vars = layers, distance = c(three = "cosine"))
  expect_fit_error("\"one\" twice", vars = layers, distance = c(one = "cosine", one = "manhattan"))
  expect_fit_error("at least two columns", vars = 1, distance = "correlation")
  expect_fit_error("needs a name for each", vars = list(1:2, 3:4))
  expect_fit_error("Layer \"two\".*`supervise`", vars = list(one = 1:4, two = 5), y = "Species")
  expect_fit_error("`importance` needs .* name", importance = 1:3)
  expect_fit_error("`importance` names \"Species\"", importance = c(Species = 2))
  expect_fit_error("`importance` is 0 for every", vars = layers, importance = c(one = 0, two = 0))
  expect_fit_error(
    "`importance`.*correlation", importance = c(Petal.Width = 2), distance = "correlation"
  )
})
