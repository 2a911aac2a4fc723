test_that("the header gives rows, columns and a torus flag", {
  map <- read_map_lines(wts_lines)
  expect_identical(map$grid, som_grid(c(3, 2), "rect"))
  expect_identical(unname(som_codes(map)), cbind(1:6, 10 * 1:6))
  torus <- read_map_lines(c("% 2 3 1", "% 2", "% 1 1", "% a b", wts_lines[-(1:2)]))
  expect_identical(torus$grid, som_grid(c(3, 2), "rect", wrap = TRUE))
  expect_identical(
    get_written_lines(torus, "wts")[c(1:4, 6)], c("% 2\t3\t1", "% 2", "% 1\t1", "% a\tb", "1\t10")
  )
})

test_that("keys become row names, and classes become factors", {
  expected <- data.frame(
    `leaf width` = c(1.5, 4), b = c(NA, 6), kind = factor(2:1),
    row.names = c(7L, 9L), check.names = FALSE
  )
  expect_identical(read_data_lines(lrn_lines), expected)
  expect_identical(read_data_lines(replace(lrn_lines, 3, "% 3")), expected)
  expect_named(read_data_lines(lrn_lines[-5]), c("V1", "V2", "V3"))
})

test_that(".cls, .bm and .umx files are recognized by their extension", {
  expect_identical(read_data_lines(c("%2", "1 3", "2 1"), "cls")$class, factor(c(3, 1)))
  bmus <- read_data_lines(c("%4 5", "%2", "0 3 4", "1 0 2"), "bm")
  expect_identical(bmus, data.frame(row = c(3, 0), column = c(4, 2), row.names = 0:1))
  expect_identical(read_data_lines(c("%1 2", " 0.5 2"), "umx"), data.frame(V1 = 0.5, V2 = 2))
})

test_that("each ESOM parse error reports its line", {
  read_with_line <- function(line, text) read_data_lines(replace(lrn_lines, line, text))
  expect_somatlas_error(read_with_line(2, "% 3"), "^Line 2 .*declares 3 rows")
  expect_somatlas_error(read_with_line(4, "% 9 1 15 1"), "^Line 4 .*types are")
  expect_somatlas_error(read_with_line(5, "% a b b c"), "^Line 5 .*two columns are named \"b\"")
  expect_somatlas_error(read_with_line(7, "9 4 1 6 0"), "^Line 7 .*5 values")
  expect_somatlas_error(read_with_line(7, "7 4 1 6"), "^Line 7 .*same key")
  expect_somatlas_error(read_data_lines(wts_lines), "^Line 1 .*som_read\\(\\)")
  expect_somatlas_error(read_map_lines(lrn_lines), "^Line 2 .*som_read_data\\(\\)")
  expect_somatlas_error(read_map_lines(wts_lines[-2]), "^Line 1 .*needs 2 lines")
  expect_somatlas_error(read_map_lines(replace(wts_lines, 1, "%2 3 7")), "^Line 1 .*torus")
})

test_that("every ESOM column type is read, and a question mark is a missing value", {
  data <- read_data_lines(c("% 2", "% 7", "% 9 1 2 4 5 6 8", "1 ? a b c d e", "2 3 f g h i j"))
  expect_identical(data$V1, c(NA, 3))
  expect_identical(unname(vapply(data, is.factor, NA)), c(FALSE, rep(TRUE, 5)))
})

test_that("two surplus column types in a .wts header are ignored", {
  body <- wts_lines[-(1:2)]
  for (types in c("% 1 1 1 1", "% 9 9 1 1")) {
    expect_identical(read_map_lines(c("% 2 3", "% 2", types, body)), read_map_lines(wts_lines))
  }
  for (names in c("% row column a b", "% a b")) {
    map <- read_map_lines(c("% 2 3", "% 2", "% 9 9 1 1", names, body))
    expect_identical(colnames(som_codes(map)), c("a", "b"))
  }
})
