test_that("numbers and strings round-trip through tokens", {
  numbers <- c(0.1, 1 / 3, 1e5, -1e-200, 1e9 + 0.123456789)
  expect_identical(format_number_tokens(numbers)[c(1, 3)], c("0.1", "100000"))
  expect_equal(as.numeric(format_number_tokens(numbers)), numbers, tolerance = 1e-15)
  strings <- c(hostile_labels, "", "%", "%20", "a\nb", "\tx ", "a\u00a0b", "weight=2", "NA")
  expect_identical(unescape_tokens(escape_tokens(strings)), strings)
  expect_false(any(grepl("[ \t\n=]|^$", escape_tokens(strings))))
})
