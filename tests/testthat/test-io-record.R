fit_and_round_trip <- function() {
  fitted <- som_fit(iris, c(5, 4), y = "Species")
  list(fitted = fitted, read = round_trip_map(fitted))
}

test_that("a map without rows can be summarized and plotted", {
  maps <- fit_and_round_trip()
  map <- maps$read
  expect_match(capture_printed(summary(map)), "Rows: none seen.*came from SOM_PAK")
  expect_identical(som_units(map)$hits, integer(20))
  expect_equal(
    som_quality(map, measures = "topographic_product"),
    som_quality(maps$fitted, measures = "topographic_product")
  )
  withr::local_pdf(NULL)
  for (type in c("umatrix", "planes", "colors", "classes", "codes", "mesh")) {
    expect_false("No rows" %in% som_scene(map, type)$legend$keys$label)
    expect_silent(plot(map, type))
  }
})

test_that("a map without rows asks for rows where needed, and works once it has them", {
  maps <- fit_and_round_trip()
  map <- maps$read
  for (type in c("hits", "error", "path", "world")) {
    expect_somatlas_error(som_scene(map, type), "`newdata`")
  }
  expect_somatlas_error(som_scene(map, points = TRUE), "`newdata`")
  expect_somatlas_error(som_scene(map, "training"), "made elsewhere")
  expect_somatlas_error(som_quality(map), "`newdata`")
  expect_equal(som_quality(map, iris, "all"), som_quality(maps$fitted, iris, "all"))

  advice <- "som_continue(map, rows, som_batch(epochs = 0))"
  expect_error(som_cluster(map), advice, fixed = TRUE, class = "somatlas_error")
  expect_error(som_novelty(map, iris), advice, fixed = TRUE, class = "somatlas_error")
  expect_somatlas_error(som_grow(map, iris), "`threshold`")
  with_rows <- som_continue(map, iris, som_batch(epochs = 0))
  expect_identical(som_codes(with_rows), som_codes(map))
  expect_identical(som_cluster(with_rows, 3)$clusters, som_cluster(maps$fitted, 3)$clusters)
  expect_true(som_novelty(with_rows, iris[1, 1:4] * 3)$novel)
})

test_that("a map without rows supports further training, growth, LVQ and imputation", {
  maps <- fit_and_round_trip()
  map <- maps$read
  expect_equal(
    som_codes(som_continue(map, iris)), som_codes(som_continue(maps$fitted, iris, forget = TRUE))
  )
  expect_equal(som_codes(som_fit(iris, init = map)), som_codes(som_fit(iris, init = maps$fitted)))
  expect_identical(nrow(som_codes(som_grow(map, iris[1, 1:4] * 3, threshold = 2))), 21L)
  expect_gt(mean(predict(som_lvq(map, iris, epochs = 3)) == iris$Species), 0.9)
  missing_rows <- seq(1, 150, 7)
  imputed <- som_impute(map, replace(iris, cbind(missing_rows, 3), NA))
  expect_lt(mean(abs(imputed[missing_rows, 3] - iris[missing_rows, 3])), 0.4)
})

test_that("a file's labels are drawn in their cells", {
  map <- read_map_lines(cod_lines)
  expect_identical(som_scene(map, "classes")$legend$keys$label, c("high", "low", "No value"))
  label_lists <- build_row_labels(new_plot_context(map))
  expect_identical(label_lists$labels[c(1, 2, 6)], list("low", character(), c("high", "top")))
})

test_that("som_explore() accepts a map without rows", {
  skip_if_not_installed("htmlwidgets")
  views <- som_explore(read_map_lines(cod_lines))$x$views
  expect_identical(vapply(views, `[[`, "", "name"), c("U-matrix", "Similarity", "V1", "V2"))
})
