fit_category_map <- function(x = iris) {
  fit_small_map(x, vars = c("Sepal.Width", "Species"))
}

test_that("a category's codes are level fractions, with the variance of one numeric column", {
  codes <- som_codes(fit_category_map())
  expect_identical(colnames(codes)[-1], paste0("Species.", levels(iris$Species)))
  expect_equal(rowSums(codes[, -1]), rep(1, 12))
  sum_squares <- function(vars) {
    sum(predict(som_fit(iris, c(1, 1), vars = vars), iris, "distance")^2)
  }
  expect_equal(sum_squares("Species"), sum_squares("Sepal.Width"))
})

test_that("levels are matched by name, whatever their order and type", {
  map <- fit_category_map()
  text <- transform(iris, Species = as.character(Species))
  reordered <- transform(iris, Species = factor(Species, rev(levels(Species))))
  for (x in list(text, reordered)) {
    expect_same_map(fit_category_map(x), map)
    expect_identical(predict(map, x), predict(map))
  }
  expect_identical(predict(map, droplevels(iris[101:150, ])), predict(map)[101:150])
})

test_that("an unseen level is treated as missing, with a warning that names it", {
  map <- fit_category_map()
  expect_warning(
    distances <- predict(map, transform(iris, Species = "rosa"), "distance"), "\"rosa\"",
    class = "somatlas_warning"
  )
  expect_identical(distances, predict(map, transform(iris, Species = NA), "distance"))
  expect_false(anyNA(distances))
})

test_that("categorical variables need a data frame and at most 1,000 levels", {
  expect_somatlas_error(predict(fit_category_map(), data.matrix(iris)), "must be a data frame")
  expect_somatlas_error(
    fit_small_map(data.frame(a = paste0("r", 0:1000)), vars = "a"), "1,001 levels"
  )
})

test_that("a factor with many levels is not expanded in memory, and gives the same sums", {
  x <- data.frame(a = sin(1:40000), group = gl(1000, 1, 40000))
  input <- as_input_columns(x, "x")
  view <- get_variable_view(fit_variables(input, 1:2), input, 1:2)
  context <- new_context()
  expect_null(new_quantized_source(view, context)$quantized_rows)
  sample <- new_sample_source(view, 10000, context)
  expect_identical(sample$view$vectors, view$vectors)
  codes <- t(get_values(select_rows(view, 1:3)))
  expect_equal(
    sum_source(truncate_source(sample, 500, context), sum_partition_by_bmu, codes, NULL),
    sum_source(new_sample_source(view, 500, context), sum_partition_by_bmu, codes, NULL)
  )
})
