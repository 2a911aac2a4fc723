test_that("the embedding of a dist object equals cmdscale()", {
  withr::local_seed(1)
  for (x in list(dist(generate_rows(30, 4)), eurodist)) {
    expected <- cmdscale(x, 2)
    map <- som_fit(x, som_grid(attr(x, "Size")), init = "sample", method = som_batch(0))
    coordinates <- predict(map, x, "code")[, 1:2]
    expect_close(abs(coordinates), abs(expected), 1e-7)
  }
  expect_named(predict(map), labels(eurodist))
})

test_that("new rows get the same results from distances as from coordinates", {
  withr::local_seed(1)
  rows <- generate_rows(540) * rep(c(3, 2, 1), each = 540)
  distances <- unname(as.matrix(dist(rows)))
  map <- fit_small_map(as.dist(distances[1:520, 1:520]), method = short_methods$batch)
  direct <- fit_small_map(rows[1:520, ], scale = "none", method = short_methods$batch)
  expected <- predict(direct, rows[521:540, ], "distance")
  expect_close(predict(map, distances[521:540, 1:520], "distance"), expected, 1e-6)
  expect_close(
    predict(map, add_missing_values(distances[521:540, 1:520], 0.3), "distance"), expected, 1e-6
  )
})

test_that("distances of new rows are matched by name", {
  map <- fit_small_map(eurodist)
  distances <- as.matrix(eurodist)[, 21:1]
  expect_identical(predict(map, distances), predict(map))
  expect_somatlas_error(predict(map, distances[, -1]), "21 training rows")
  colnames(distances)[1] <- "Wien"
  expect_somatlas_error(predict(map, distances), "different column")
})

test_that("arguments that need columns are rejected for a dist object", {
  unsupported <- list(vars = 1, id = "a", importance = c(a = 1), scale = "sd", distance = "cosine")
  for (name in names(unsupported)) {
    expect_somatlas_error(
      do.call(som_fit, c(list(eurodist), unsupported[name])), paste0(name, "` does not apply")
    )
  }
  expect_somatlas_error(som_fit(-eurodist), "at least 0")
})
