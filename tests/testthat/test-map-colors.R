compute_color_distances <- function(colors) {
  dist(grDevices::convertColor(t(grDevices::col2rgb(colors)) / 255, "sRGB", "Lab"))
}

test_that("similar codes get similar colors", {
  map <- fit_country_map()
  colors <- compute_unit_colors(map)
  expect_match(colors, "^#[0-9A-F]{6}$")
  expect_length(colors, 77)
  expect_gt(cor(compute_color_distances(colors), dist(som_codes(map, scaled = TRUE))), 0.85)
})

test_that("a unit's color depends on its code, not on its grid position", {
  colors <- compute_unit_colors(new_map_with_codes(cbind(a = c(0, 10, 5, 0)), som_grid(4)))
  expect_identical(colors[1], colors[4])
  expect_length(unique(colors), 3)
})

test_that("colors do not depend on the unit of measurement", {
  codes <- cbind(a = c(1, 2, 4, 8, 9, 3), b = c(3, 1, 0, 2, 5, 5), c = c(1, 1, 0, 0, 1, 0))
  colors <- compute_unit_colors(new_map_with_codes(codes, c(3, 2)))
  for (factor in c(1e-200, 1e200)) {
    expect_identical(compute_unit_colors(new_map_with_codes(codes * factor, c(3, 2))), colors)
  }
})

test_that("one outlying code does not desaturate the other colors", {
  colors <- compute_unit_colors(new_map_with_codes(cbind(a = c(1:29, 1e6)), som_grid(30)))
  expect_gt(max(compute_color_distances(colors[1:29])), 60)
})

test_that("equal codes get the same color", {
  expect_length(unique(compute_unit_colors(new_map_with_codes(cbind(a = rep(7, 4)), c(2, 2)))), 1)
})

test_that("convert_oklab_to_rgb() maps white, black and red to their sRGB values", {
  linear <- convert_oklab_to_rgb(c(1, 0, 0.62796), c(0, 0, 0.22486), c(0, 0, 0.12585))
  expect_equal(linear, rbind(c(1, 1, 1), c(0, 0, 0), c(1, 0, 0)), tolerance = 1e-4)
})
