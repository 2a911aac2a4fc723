
test_that("the first channel of a color ramp is not an identifier", {
  ramp <- t(col2rgb(gray(0:255 / 255)))
  expect_identical(colnames(som_codes(expect_silent(som_fit(ramp)))), c("red", "green", "blue"))
})
