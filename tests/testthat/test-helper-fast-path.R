test_that("the fast paths of expectations pass and fail as testthat's own do", {
  value <- 1
  expect_failure(expect_identical(value, 1L, info = "case 7"), "value.*1L.*case 7")
  expect_failure(expect_equal(value, 1.01))
  expect_failure(expect_true(NA))
  expect_failure(expect_false(TRUE))
  expect_success(expect_identical(value, 1))
  expect_success(expect_equal(value, 1.01, tolerance = 0.1))
  expect_success(expect_true(c(named = TRUE)))
})
