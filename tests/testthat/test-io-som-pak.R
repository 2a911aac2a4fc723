test_that("a map has the file's grid, codes and labels", {
  map <- read_map_lines(cod_lines)
  expect_identical(map$grid, som_grid(c(3, 2)))
  expect_identical(unname(som_codes(map)), cbind(1:6, 10 * 1:6))
  expect_identical(som_units(map)$label, c("low", "", "", "", "", "high, top"))
  expect_identical(predict(map, som_codes(map), "class"), factor(c("low", rep(NA, 4), "high")))
  with_rows <- som_continue(map, som_codes(map), som_batch(epochs = 0))
  expect_identical(som_units(with_rows)$label, som_units(map)$label)
  expect_null(som_units(som_continue(map, som_codes(map)))$label)
  expect_identical(predict(map, cbind(c(5, 1), c(46, NA))), c(5L, 1L))
  expect_identical(predict(map, c(5, 46), "distance"), 4)
  expect_identical(read_map_lines(c("2 RECT 2 3 Gaussian", cod_lines[-1]))$grid$shape, "rect")
})

test_that("a SOM_PAK map round-trips with identical lines and labels", {
  lines <- get_written_lines(read_map_lines(cod_lines))
  expect_identical(lines[!startsWith(lines, "#")], cod_lines)
})

test_that("data files can have missing values, column names and arbitrary labels", {
  expected <- data.frame(
    a = c(1.5, 4, 7), b = c(NA, 0.5, 8), c = c(-2, NA, 9),
    label = factor(c("one", "two", NA)), label2 = factor(c(NA, "#", NA))
  )
  expect_identical(read_data_lines(dat_lines), expected)
  digits <- read_data_lines(c("2", "0.5 1 7", "1.5 3 8", "2 2 NA"))
  expect_identical(levels(digits$label), c("7", "8", "NA"))
  expect_identical(colnames(som_codes(som_fit(digits[1:2, ]))), c("V1", "V2"))
})

test_that("weight= and fixed= qualifiers become columns", {
  lines <- c("1", "5 a weight=2.5", "6 fixed=3,4 b", "7")
  expect_message(rows <- read_data_lines(lines), "weights = \"weight\"")
  expect_identical(rows$weight, c(2.5, 1, 1))
  expect_identical(as.character(rows$label), c("a", "b", NA))
  expect_identical(paste(rows$fixed_x, rows$fixed_y)[2], "3 4")
  expect_identical(colnames(som_codes(som_fit(rows, weights = "weight"))), "V1")
})

test_that("each SOM_PAK parse error reports its line", {
  read_with_line <- function(line, text) read_map_lines(replace(cod_lines, line, text))
  expect_somatlas_error(read_with_line(1, "2"), "^Line 1 .*som_read_data")
  expect_somatlas_error(read_with_line(1, "2 octa 3 2 bubble"), "^Line 1 .*hexa or rect")
  expect_somatlas_error(read_with_line(1, "2 hexa 3 2 cone"), "^Line 1 .*bubble or gaussian")
  expect_somatlas_error(
    read_with_line(1, "2 hexa 3 2.5 bubble"), "^Line 1 .*\"2.5\" is not a valid count"
  )
  expect_somatlas_error(
    read_with_line(1, "2 hexa 900000 900000 bubble"), "^Line 1 .*ends after 6, on line 7"
  )
  expect_somatlas_error(read_with_line(1, "2000000000 hexa 3 2 bubble"), "^Line 2 .*3 values")
  expect_somatlas_error(read_with_line(1, "2 hexa 5 1 bubble"), "^Line 7 .*past the 5 units")
  expect_somatlas_error(read_with_line(4, "3"), "^Line 4 .*1 value, but the header declares 2")
  expect_somatlas_error(read_with_line(4, "3 x"), "^Line 4 .*expected a finite number, found \"x\"")
  expect_somatlas_error(read_with_line(4, "3 1e300"), "^Line 4 .*too large")
  expect_somatlas_error(read_with_line(4, "3 30 weight=2"), "^Line 4 .*rows of data")
  expect_somatlas_error(read_data_lines(c("1 2", "3 4")), "^Line 1 .*header must come first")
  expect_somatlas_error(read_data_lines(c("2", "#n a", "3 4")), "^Line 2 .*1 name for 2 columns")
  expect_somatlas_error(read_data_lines(c("2", "3 Inf")), "^Line 2 .*\"Inf\"")
  expect_somatlas_error(read_data_lines(c("1", "3", "4 fixed=1")), "^Line 3 .*fixed=3,4")
})

test_that("no line exceeds SOM_PAK's limit, and the map still reads back exactly", {
  withr::local_seed(1)
  wide <- matrix(runif(30 * 784), 30, dimnames = list(NULL, paste0("a_long_pixel_name_", 1:784)))
  maps <- list(som_fit(iris, c(15, 15), "Species"), som_fit(wide, c(3, 2), scale = "none"))
  for (map in maps) {
    lines <- get_written_lines(map)
    expect_lt(max(nchar(lines, "bytes")), 10000)
    expect_equal(som_codes(read_map_lines(lines)), som_codes(map), tolerance = 1e-14)
  }
  edited <- replace(lines, length(lines) - 1, sub("^\\S+", "5", lines[length(lines) - 1]))
  expect_identical(unname(som_codes(read_map_lines(edited))[6, 1]), 5)
})

test_that("codes that cannot fit SOM_PAK's limit are written in full, with a warning", {
  map <- som_fit(generate_rows(5, 2000), c(2, 1), scale = "none")
  expect_warning(lines <- get_written_lines(map), "2,000 columns", class = "somatlas_warning")
  expect_identical(unname(som_codes(read_map_lines(lines))), unname(som_codes(map)))
})
