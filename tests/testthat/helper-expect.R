# Custom expectations.

# Checks the relative error of every element, where expect_equal() checks the mean. `size` is the
# lower bound of the denominator.
expect_close <- function(actual, expected, tolerance = 1e-9, size = 1, info = NULL) {
  expect_identical(as.vector(is.na(actual)), as.vector(is.na(expected)), info = info)
  max_error <- max(abs(actual - expected) / pmax(abs(expected), size), 0, na.rm = TRUE)
  expect(max_error <= tolerance, sprintf("Values differ by up to %g.", max_error), info = info)
}

expect_somatlas_error <- function(code, pattern) {
  expect_error({{ code }}, pattern, class = "somatlas_error")
}

expect_same_map <- function(actual, expected) {
  expect_identical(unname(som_codes(actual)), unname(som_codes(expected)))
  expect_identical(unname(predict(actual)), unname(predict(expected)))
}

expect_close_maps <- function(actual, expected, tolerance = 1e-9, info = NULL) {
  expect_close(som_codes(actual), som_codes(expected), tolerance, info = info)
}
