add_test_column <- function(column) {
  x <- generate_measurements()
  x$d <- column
  x
}

test_that("integer, logical, units and labelled columns are converted to numbers", {
  skip_if_not_installed("units")
  counts <- c(NA, 1:59 %% 7L)
  columns <- list(
    counts, counts > 3, units::set_units(counts, "kg"), I(counts),
    structure(counts, labels = c(none = 0L), class = c("haven_labelled", "vctrs_vctr", "integer"))
  )
  for (column in columns) {
    numbers <- as.double(unclass(column))
    expect_same_map(fit_small_map(add_test_column(column)), fit_small_map(add_test_column(numbers)))
  }
})

test_that("integer64 columns are converted by value", {
  skip_if_not_installed("bit64")
  values <- c(NA, (-29:29)^3 * 1e6)
  map <- fit_small_map(add_test_column(bit64::as.integer64(values)))
  expect_same_map(map, fit_small_map(add_test_column(values)))
})

test_that("dates, times and lists are annotations by default", {
  days <- as.Date("2020-01-01") + 1:60
  for (column in list(days, as.POSIXct(days), as.POSIXlt(days), as.list(1:60))) {
    map <- fit_small_map(add_test_column(column))
    expect_same_map(map, fit_small_map())
    expect_identical(som_rows(map)$d, add_test_column(column)$d)
  }
})

test_that("dates and times are numbers when named in vars", {
  days <- as.Date("2020-01-01") + 1:60
  for (column in list(days, as.POSIXct(days), as.POSIXlt(days), days - days[1])) {
    map <- fit_small_map(add_test_column(column), vars = c("a", "b", "c", "d"))
    expect_same_map(map, fit_small_map(add_test_column(as.double(column))))
  }
})

test_that("new data in different measurement units is rejected", {
  skip_if_not_installed("units")
  map <- fit_small_map(add_test_column(units::set_units(1:60, "kg")))
  expect_somatlas_error(
    predict(map, add_test_column(units::set_units(1:60, "g"))), "\"d\".*in g.*in kg"
  )
})

test_that("an error names a single malformed value in a numeric column", {
  for (value in c("12,5", "1,234", "..", "45%", "n/a", "<0.1", "#DIV/0!", "unknown")) {
    text <- replace(as.character(1:60), 7, value)
    for (column in list(text, factor(text))) {
      error <- expect_somatlas_error(
        fit_small_map(add_test_column(column)), "\"d\".*row 7.*as.numeric.*`vars`"
      )
      expect_match(conditionMessage(error), value, fixed = TRUE)
    }
  }
})

test_that("a column of formatted numbers is an error, not an annotation", {
  templates <- c("%d,5", "%d,234", "%d%%", "$%d.50", "%d 000", "(%d)", "\u2212%d", "%d \u20ac")
  for (template in templates) {
    expect_somatlas_error(
      fit_small_map(add_test_column(sprintf(template, 1:60))), "\"d\".*numbers as text"
    )
  }
  expect_somatlas_error(
    fit_small_map(add_test_column(c(rep("..", 50), 1:10))), "\"d\".*numbers as text"
  )
})

test_that("a column of numbers as text can be excluded or be the id", {
  x <- add_test_column(sprintf("%05d", 1:60))
  expect_same_map(fit_small_map(x, vars = c("a", "b", "c")), fit_small_map())
  expect_named(predict(fit_small_map(x, id = "d")), x$d)
})

test_that("words, identifiers, date strings and factors of numbers are annotations", {
  columns <- list(sprintf("A%d", 1:60), format(as.Date("2020-01-01") + 1:60), gl(3, 20), "")
  for (column in columns) expect_same_map(fit_small_map(add_test_column(column)), fit_small_map())
})

test_that("an infinite value is an error that names its row and column", {
  x <- generate_measurements()
  x$b[7] <- -Inf
  for (scale in c("sd", "rank", "none")) {
    expect_somatlas_error(fit_small_map(x, scale = scale), "-Inf in row 7 of column \"b\"")
    expect_somatlas_error(predict(fit_small_map(scale = scale), x), "-Inf in row 7 of column \"b\"")
  }
})

test_that("user-defined missing values are missing without haven's methods", {
  class <- c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
  values <- c(99, 98, -1, 4:60)
  column <- structure(values, na_values = 99, na_range = c(-9, -1), class = class)
  expected <- fit_small_map(add_test_column(replace(values, c(1, 3), NA)))
  expect_same_map(fit_small_map(add_test_column(column)), expected)
})

test_that("a numeric class is converted by its as.double() method", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  periods <- lubridate::hms(sprintf("%d:00:10", 1:60))
  expected <- fit_small_map(add_test_column(1:60 * 3600 + 10))
  expect_same_map(fit_small_map(add_test_column(periods)), expected)
  incomplete <- add_test_column(periods)
  incomplete$d[2] <- NA
  expect_equal(
    as.double(som_impute(expected, incomplete)$d),
    som_impute(expected, add_test_column(as.double(incomplete$d)))$d
  )
  .S3method("as.double", "test_cents", function(x, ...) unclass(x) / 100)
  cents <- structure(1:60 * 100, class = "test_cents")
  expect_same_map(fit_small_map(add_test_column(cents)), fit_small_map(add_test_column(1:60)))
})

test_that("hardhat's case weights are weights", {
  skip_if_not_installed("hardhat")
  counts <- rep(1:3, 20)
  for (weights in list(hardhat::frequency_weights(counts), hardhat::importance_weights(counts))) {
    expect_same_map(fit_small_map(weights = weights), fit_small_map(weights = counts))
  }
})

test_that("times and plain numbers cannot replace each other in new data", {
  days <- as.Date("2020-01-01") + 1:60
  for (column in list(days, as.POSIXct(days), days - days[1])) {
    map <- fit_small_map(add_test_column(column), vars = 1:4)
    expect_somatlas_error(predict(map, add_test_column(43831 + 1:60)), "\"d\".*plain numbers")
    expect_false(anyNA(predict(map, add_test_column(NA))))
  }
  map <- fit_small_map(add_test_column(43831 + 1:60))
  expect_somatlas_error(predict(map, add_test_column(days)), "\"d\".*is in dates")
})

test_that("the advice for numbers as text fits the value and the call", {
  map <- fit_small_map(add_test_column(1:60))
  advice <- c("50,279" = "thousands", "$1,200.50" = "thousands", "0,279" = "dec =", ".." = "na.str")
  for (value in names(advice)) {
    x <- add_test_column(replace(1:60, 7, value))
    fit_error <- expect_somatlas_error(fit_small_map(x), "`vars`")
    predict_error <- expect_somatlas_error(predict(map, x), advice[[value]])
    expect_match(conditionMessage(fit_error), advice[[value]])
    expect_no_match(conditionMessage(predict_error), "vars")
  }
})

test_that("options(OutDec) has no effect on results", {
  x <- transform(generate_measurements(), dose = c(0.5, 1.5, 2))
  formula <- ~ a + factor(dose) + cut(b, c(0, 0.5, 99))
  expected <- som_fit(formula, x, c(4, 3))
  by_name <- fit_small_map(transform(x, dose = factor(dose)), vars = c("a", "dose"))
  withr::local_options(OutDec = ",")
  expect_same_map(som_fit(formula, x, c(4, 3)), expected)
  x$dose <- factor(x$dose)
  expect_same_map(suppressMessages(fit_small_map(x)), fit_small_map())
  expect_identical(predict(by_name, x), predict(by_name))
  expect_identical(predict(fit_small_map(x, vars = c("a", "dose"))), predict(by_name))
})

test_that("case is folded by the rules of English", {
  expect_identical(to_lower_case(c("INDIA", "\u0130stanbul")), c("india", "istanbul"))
  expect_true(matches_pattern("MISSING", missing_value_pattern))
  namespace <- as.list(asNamespace("somatlas"))
  callers <- Filter(function(f) any(c("tolower", "toupper") %in% all.names(body(f))),
    Filter(is.function, namespace))
  expect_named(callers, "to_lower_case")
})

test_that("the advice for an unusual minus sign keeps the sign", {
  for (value in c("(20.5)", "20.5-", "\u221220.5")) {
    x <- data.frame(a = 1:4, b = c("1.5", value, "3.25", "7"))
    expect_somatlas_error(som_fit(x), "negative number")
  }
})

test_that("measurements with a unit in each cell are an error, and a few doses are not", {
  x <- generate_measurements()
  expect_somatlas_error(som_fit(cbind(x, depth = paste(1:60 * 7, "km"))), "\"depth\".*\"7 km\"")
  expect_silent(fit_small_map(cbind(x, dose = c("10 mg", "20 mg"))))
  grouped <- cbind(x, price = c("1.234,5", paste0(2:60, ",25")))
  expect_somatlas_error(som_fit(grouped), "remove the points")
})
