capture_progress <- function(...) {
  paste(capture.output(invisible(fit_small_map(...)), type = "message"), collapse = "")
}

test_that("a fast fit shows no progress bar", {
  expect_silent(fit_small_map())
  expect_identical(capture_progress(), "")
  expect_identical(capture_progress(progress = FALSE), "")
})

test_that("progress = TRUE shows a bar that reaches 100%", {
  expect_match(capture_progress(progress = TRUE), "100%")
})

test_that("`progress` must be TRUE, FALSE or NULL", {
  expect_somatlas_error(fit_small_map(progress = "yes"), "`progress` must be TRUE or FALSE")
})
