test_that("columns are matched by name, regardless of order and extra columns", {
  map <- fit_small_map(iris)
  reordered <- transform(iris, Species = factor(Species, rev(levels(Species))))
  for (new in list(iris[5:1], iris[-5], cbind(extra = "12,5", iris, more = Inf), reordered)) {
    expect_identical(predict(map, new), predict(map))
  }
  expect_identical(unname(predict(map, as.matrix(iris[4:1]))), unname(predict(map)))
})

test_that("columns without names are matched by position", {
  x <- unname(as.matrix(generate_measurements()))
  expect_identical(predict(fit_small_map(), x), unname(predict(fit_small_map())))
  expect_identical(
    unname(predict(fit_small_map(x), generate_measurements())), predict(fit_small_map(x))
  )
  expect_somatlas_error(predict(fit_small_map(), x[, -1]), "2 columns, but the map needs 3")
})

test_that("an absent, duplicated or non-numeric column is an error that names it", {
  map <- fit_small_map()
  x <- generate_measurements()
  expect_somatlas_error(predict(map, x[-2]), "no column \"b\"")
  expect_somatlas_error(predict(map, cbind(x, x[2])), "duplicate column names: \"b\"")
  expect_somatlas_error(predict(map, transform(x, b = "12,5")), "\"b\".*\"12,5\"")
  expect_somatlas_error(
    predict(map, transform(x, b = factor(round(b)))), "\"b\".*must hold numbers"
  )
})

test_that("an all-NA column of any type is treated as missing values", {
  distances <- lapply(list(NA_real_, NA, NA_character_), function(missing_value) {
    predict(fit_small_map(), transform(generate_measurements(), b = missing_value), "distance")
  })
  expect_false(anyNA(distances[[1]]))
  expect_identical(distances[-1], distances[c(1, 1)])
})

test_that("results stay aligned with rows that have missing values", {
  map <- fit_small_map()
  x <- generate_measurements()
  x[2, ] <- NA
  x$a[4] <- NA
  for (type in c("unit", "distance", "position", "code")) {
    actual <- cbind(predict(map, x, type))
    expect_identical(unname(which(!complete.cases(actual))), 2L)
    expect_identical(actual[-c(2, 4), ], cbind(predict(map, type = type))[-c(2, 4), ])
  }
})

test_that("one row, a named vector and no rows give the same types as many rows", {
  map <- fit_small_map()
  x <- generate_measurements()
  for (type in c("unit", "distance", "position", "code")) {
    all_rows <- unname(predict(map, x, type))
    expect_identical(unname(predict(map, x[1, ], type)), head(all_rows, 1))
    expect_identical(unname(predict(map, unlist(x[1, 3:1]), type)), head(all_rows, 1))
    expect_identical(unname(predict(map, x[0, ], type)), head(all_rows, 0))
  }
})

test_that("a training row alone gets its training unit and distance", {
  map <- som_fit(airquality)
  for (type in c("unit", "distance")) {
    single_results <- lapply(1:40, function(row) predict(map, airquality[row, ], type))
    expect_identical(unlist(single_results), predict(map, type = type)[1:40])
  }
})
