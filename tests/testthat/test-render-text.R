test_that("text wraps at spaces and at newlines", {
  lines <- wrap_text("one two three\nfour", 42, 10, measure_monospace_text)
  expect_identical(lines, c("one two", "three", "four"))
  expect_length(wrap_text("", 42, 10, measure_monospace_text), 0)
})

test_that("long text is truncated with an ellipsis, or dropped below `min_length`", {
  expect_identical(
    shorten_text(c("Peru", "Portugal"), 36, 10, measure_monospace_text)[2], "Portu\u2026"
  )
  expect_identical(
    shorten_text(c("Peru", "Portugal"), 24, 10, measure_monospace_text), c("Peru", "")
  )
})

test_that("the font shrinks to fit, down to the minimum size", {
  expect_identical(shrink_font("0123456789", 43, 10, measure_monospace_text), 7)
  expect_identical(shrink_font("0123456789", 1, 10, measure_monospace_text), min_font_size)
})

test_that("overlapping labels are thinned evenly", {
  expect_equal(thin_labels(1:5 * 10, rep(8, 5), spacing = 1), 1:5)
  expect_equal(thin_labels(1:5 * 10, rep(12, 5), spacing = 1), c(1, 3, 5))
})

test_that("control characters and invalid bytes are replaced", {
  expect_identical(clean_text("a\tb\nc"), "a b c")
  expect_true(validUTF8(clean_text(rawToChar(as.raw(c(0x43, 0xf4, 0x74))))))
})
