test_that("character and factor columns are annotations by default", {
  for (species in list(iris$Species, as.character(iris$Species))) {
    map <- fit_small_map(data.frame(species, iris[1:4]))
    expect_same_map(map, fit_small_map(iris[1:4]))
    expect_identical(som_rows(map)$species, species)
  }
})

test_that("`vars` selects the training columns, and the others are annotations", {
  map <- fit_small_map(vars = c("c", "a"))
  expect_same_map(map, fit_small_map(generate_measurements()[c("c", "a")]))
  expect_same_map(fit_small_map(vars = c(3, 1)), map)
  expect_identical(som_rows(map)$b, generate_measurements()$b)
})

test_that("the id column provides row names and is never trained on", {
  x <- cbind(generate_measurements(), key = 1:60 * 1e5)
  expect_same_map(fit_small_map(x, id = "key"), fit_small_map())
  expect_same_map(fit_small_map(x, id = "key", vars = names(x)), fit_small_map())
  expect_named(predict(fit_small_map(x, id = "key"))[1:2], c("100000", "200000"))
})

test_that("ids are preserved, including duplicates and the string NA", {
  ids <- c("NA", "a\"b", "C\u00f4te d'Ivoire", "NA")
  expect_named(predict(fit_small_map(cbind(generate_measurements(4), ids), id = "ids")), ids)
})

test_that("the row-number column of write.csv() is excluded and listed by print()", {
  x <- read_lines_as_csv(get_csv_lines(generate_measurements()))
  for (name in c("X", "V1", "...1")) {
    map <- fit_small_map(setNames(x, c(name, "a", "b", "c")))
    expect_same_map(map, fit_small_map(x[-1]))
    expect_match(capture_printed(map), paste(name, "(only counts rows)"), fixed = TRUE)
  }
})

test_that("a row-number column is detected despite empty rows", {
  x <- read_lines_as_csv(append(get_csv_lines(generate_measurements()), c(",,,", ",,,"), 10))
  expect_identical(colnames(som_codes(fit_small_map(x))), c("a", "b", "c"))
})

test_that("a first column named X is trained on if it is not a sequence or is in `vars`", {
  x <- setNames(generate_measurements(), c("X", "Y", "Z"))
  expect_identical(colnames(som_codes(fit_small_map(x))), names(x))
  x <- cbind(X = 1:60, generate_measurements())
  expect_identical(colnames(som_codes(fit_small_map(x, vars = names(x)))), names(x))
})

test_that("non-consecutive row numbers are trained on, with a message", {
  x <- read_lines_as_csv(get_csv_lines(generate_measurements()[-c(3, 9), ]))
  expect_message(fit_small_map(x), "\"X\".*row numbers", class = "somatlas_message")
})

test_that("errors name invalid `vars` and `id` values", {
  expect_somatlas_error(fit_small_map(iris, vars = "Sepal.Widht"), "Did you mean \"Sepal.Width\"")
  expect_somatlas_error(fit_small_map(iris, id = "species"), "Did you mean \"Species\"")
  expect_somatlas_error(
    fit_small_map(iris, id = iris$Species), "`id` must be the name of one column"
  )
  expect_somatlas_error(fit_small_map(vars = c("a", "a")), "\"a\" twice")
  expect_somatlas_error(fit_small_map(vars = character()), "`vars`")
})
