grays <- get_palette_colors(c("white", "black"))

test_that("colors span the values, with round breaks", {
  scale <- build_color_scale(c(0, 47, 103, NA), grays)
  expect_identical(scale$fill[-2], c(grays[c(1, 128)], scene_colors$absent))
  expect_identical(scale$ramp$labels, c("0", "20", "40", "60", "80", "100"))
  expect_identical(scale$ramp$beyond, c(FALSE, FALSE))
})

test_that("one outlier does not compress the color scale", {
  scale <- build_color_scale(c(1:20, 1e9), grays)
  expect_length(unique(scale$fill), 21)
  expect_identical(scale$ramp$beyond, c(FALSE, TRUE))
})

test_that("the scale is not clipped when almost all values are equal", {
  expect_length(unique(build_color_scale(c(rep(0, 50), 1, 2), grays)$fill), 3)
})

test_that("a constant gets one color and one label, whatever its rounding error", {
  scale <- build_color_scale(100 + c(0, 1e-14, -1e-14), grays)
  expect_length(unique(scale$fill), 1)
  expect_identical(scale$ramp$labels, "100")
})

test_that("break labels are distinct at any magnitude, and can be restricted to integers", {
  for (values in list(1e9 + 0:3, 1e200 * 1:4, 1e-200 * 1:4)) {
    labels <- build_color_scale(values, grays)$ramp$labels
    expect_gte(length(labels), 2)
    expect_identical(anyDuplicated(labels), 0L)
  }
  expect_identical(build_color_scale(1:2, grays, integer_breaks = TRUE)$ramp$labels, c("1", "2"))
})

test_that("sequential palettes run from light to dark", {
  for (name in c("Viridis", "Blues", "Lajolla")) {
    brightness <- colSums(grDevices::col2rgb(get_palette_colors(name)))
    expect_gt(brightness[1], brightness[128])
  }
})

test_that("an invalid palette is an error", {
  expect_error(get_palette_colors("Virdis"), "Viridis", class = "somatlas_error")
  for (palette in list(c("red", "nope"), 1:3, c("red", NA), rainbow)) {
    expect_error(get_palette_colors(palette), "`palette`", class = "somatlas_error")
  }
})
