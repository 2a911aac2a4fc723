test_that("every verb warns once about columns in other units, and names them", {
  map <- som_cluster(som_fit(Species ~ ., iris, c(5, 4)), 3)
  x <- transform(iris, Petal.Length = 1e4 * Petal.Length, Sepal.Width = Sepal.Width / 1000)
  verbs <- list(
    predict, som_rows, som_quality, som_novelty, som_impute, som_continue, som_lvq, som_counts,
    function(map, x) som_grow(map, x, 1e9),
    function(map, x) predict(map, as_test_parts(x)),
    function(map, x) som_scene(map, "hits", newdata = x)
  )
  for (verb in verbs) {
    warnings <- capture_warnings(verb(map, x))
    expect_length(warnings, 1)
    expect_match(warnings, "training range in \"Sepal.Width\" and \"Petal.Length\", so")
  }
})

test_that("raw counts for a map of transformed counts raise the warning under any scaling", {
  withr::local_seed(1)
  counts <- matrix(stats::rnbinom(1200, 2, mu = 200), 300)
  for (scale in c("sd", "rank", "none")) {
    map <- som_fit(log1p(counts), c(4, 3), scale = scale)
    expect_warning(predict(map, counts), class = "somatlas_warning_range")
  }
  expect_warning(predict(map, 1e4 * log1p(counts[1, ])), class = "somatlas_warning_range")
})

test_that("ordinary rows, outliers and a new class raise no warning", {
  map <- som_fit(iris[51:150, ])
  outliers <- iris[51:150, ]
  outliers[1:30, 1:4] <- 1e4 * outliers[1:30, 1:4]
  typo <- transform(iris[1, ], Sepal.Length = 510)
  for (x in list(iris, iris[1:50, ], iris[1, ], outliers, typo)) {
    expect_silent(predict(map, x))
  }
  expect_silent(predict(som_fit(iris[1:4], distance = "cosine"), 1e4 * iris[1:4]))
})

test_that("further training extends the range", {
  large <- 100 * iris[1:4]
  map <- suppressWarnings(som_continue(som_fit(iris[1:4]), large))
  expect_silent(predict(map, large))
  expect_silent(predict(map, iris))
})
