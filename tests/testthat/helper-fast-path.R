# testthat sets up the locale and the console options for every comparison, which takes longer than
# most of the calls under test. These wrappers skip that if the values are identical, and otherwise
# leave the result and the message to testthat.

add_identical_fast_path <- function(expect_comparison) {
  force(expect_comparison)
  function(object, expected, ..., label = deparse1(substitute(object))) {
    if (identical(object, expected)) {
      testthat::succeed()
    } else {
      expected_label <- deparse1(substitute(expected))
      expect_comparison(object, expected, ..., label = label, expected.label = expected_label)
    }
    invisible(object)
  }
}

add_constant_fast_path <- function(expect_constant, constant) {
  force(expect_constant)
  function(object, ..., label = deparse1(substitute(object))) {
    if (identical(object, constant)) {
      testthat::succeed()
    } else {
      expect_constant(object, ..., label = label)
    }
    invisible(object)
  }
}

expect_identical <- add_identical_fast_path(testthat::expect_identical)
expect_equal <- add_identical_fast_path(testthat::expect_equal)
expect_true <- add_constant_fast_path(testthat::expect_true, TRUE)
expect_false <- add_constant_fast_path(testthat::expect_false, FALSE)
