test_that("every table class gives the same map as a base matrix", {
  skip_if_not_installed("data.table")
  x <- generate_measurements()
  grouped <- structure(
    tibble::as_tibble(cbind(x, group = "all")),
    class = c("grouped_df", "tbl_df", "tbl", "data.frame"),
    groups = tibble::as_tibble(list(group = "all", .rows = list(1:60)))
  )
  tables <- list(
    x, tibble::as_tibble(x), data.table::as.data.table(x), grouped, ts(x), unname(as.matrix(x)),
    data.frame(a = x$a, rest = I(as.matrix(x[-1])))
  )
  for (table in tables) {
    map <- fit_small_map(table)
    expect_same_map(map, fit_small_map(as.matrix(x)))
    expect_identical(predict(map, table), predict(map))
  }
})

test_that("the output of scale() is accepted as a matrix or as a column", {
  scaled <- scale(generate_measurements())
  expected <- fit_small_map(matrix(scaled, 60))
  expect_same_map(fit_small_map(scaled), expected)
  x <- generate_measurements()
  x[] <- lapply(x, scale)
  expect_same_map(fit_small_map(x), expected)
  expect_identical(colnames(som_codes(fit_small_map(x))), c("a", "b", "c"))
})

test_that("a numeric vector is one column, and its names name the rows", {
  expect_same_map(fit_small_map(precip), fit_small_map(cbind(unname(precip))))
  expect_named(predict(fit_small_map(precip)), names(precip))
})

test_that("column names with spaces, accents or markup are preserved", {
  column_names <- c("life </script><b>", "C\u00f4te d'Ivoire \"a\"", "\u65e5\u672c")
  x <- setNames(generate_measurements(), column_names)
  map <- fit_small_map(x)
  expect_same_map(map, fit_small_map())
  expect_identical(colnames(som_codes(map)), column_names)
  expect_identical(predict(map, x[3:1]), predict(map))
  expect_match(capture_printed(map), column_names[1], fixed = TRUE)
})

test_that("som_fit() does not modify its input", {
  x <- generate_measurements()
  for (scale in c("sd", "rank", "none")) fit_small_map(x, scale = scale)
  expect_identical(x, generate_measurements())
})

test_that("input that is not a numeric table is rejected with the reason", {
  expect_somatlas_error(fit_small_map(iris[0, ]), "no rows")
  expect_somatlas_error(fit_small_map(data.frame(name = letters)), "no usable column")
  expect_somatlas_error(fit_small_map(data.frame(a = c(NA, NA))), "no usable column")
  expect_somatlas_error(
    fit_small_map(cbind(iris, iris[2])), "duplicate column names: \"Sepal.Width\""
  )
  expect_somatlas_error(fit_small_map(as.matrix(iris)), "matrix of text")
  expect_somatlas_error(fit_small_map("iris.csv"), "must be a data frame")
  expect_somatlas_error(fit_small_map(read_lines_as_csv(c("a;b", "1;2", "3;4"))), "`sep`")
})

test_that("a dist object is not treated as a vector", {
  expect_length(
    predict(fit_small_map(dist(generate_measurements()))), nrow(generate_measurements())
  )
})
