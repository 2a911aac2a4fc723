flowers <- som_fit(iris, c(6, 4))

test_that("a small distinct group stays within the scale", {
  for (sign in c(1, -1)) {
    values <- sign * c(seq(0, 1, length.out = 96), 20:23)
    expect_equal(compute_robust_limits(values), range(values))
  }
  rows <- data.frame(a = c(sin(1:970), 30 + cos(1:30)), b = cos(1:1000 / 3), c = sin(1:1000 / 7))
  map <- som_fit(rows, c(8, 6), scale = "sd")
  expect_gt(som_scene(map, "planes", "a")$panels[[1]]$legend$ramp$limits[2], 28)
  expect_gt(som_scene(map, "values", "a")$legend$ramp$limits[2], 28)
})

test_that("one outlying row is clipped, although it shifts several codes", {
  map <- som_fit(replace(iris, cbind(1, 1), 510), c(8, 6), scale = "sd")
  expect_lt(som_scene(map, "planes", 1)$panels[[1]]$legend$ramp$limits[2], 15)
})

test_that("`limits` and `legend` set the scale and its title", {
  views <- list(
    "umatrix", "hits", "error", "images", "path", list("values", "Sepal.Width"),
    list("hits", by = "Species"), list("difference", iris$Sepal.Width > 3)
  )
  for (view in views) {
    scene <- do.call(som_scene, c(list(flowers), view, list(limits = c(0, 50), legend = "Title")))
    expect_equal(scene$legend$ramp$limits, c(0, 50))
    expect_identical(scene$legend$title, "Title")
  }
  scene <- som_scene(flowers, "planes", 1:2, limits = list(Sepal.Width = c(0, NA)))
  limits <- lapply(scene$panels, function(panel) panel$legend$ramp$limits)
  codes <- som_codes(flowers)
  expect_equal(limits, list(range(codes[, 1]), c(0, max(codes[, 2]))))
  world <- som_scene(fit_country_map(c(4, 3)), "world", "urban", limits = c(0, 200))
  expect_equal(world$legend$ramp$limits, c(0, 200))
})

test_that("both renderers show `limits`, `legend` and display names", {
  skip_if_not_installed("ggplot2")
  arguments <- list(flowers, "planes", c(Width = "Sepal.Width"), limits = c(0, 80), legend = "cm")
  expect_true(all(c("Width", "80", "cm") %in% get_drawn_text(do.call(plot, arguments))))
  text <- get_drawn_text(print(do.call(ggplot2::autoplot, arguments)))
  expect_true(all(c("Width", "80", "cm") %in% text))
})

test_that("`limits` that are invalid or have no meaning are errors", {
  for (limits in list(1, c(2, 1), c(0, Inf), c("a", "b"))) {
    expect_error(som_scene(flowers, limits = limits), "`limits`", class = "somatlas_error")
  }
  for (type in c("values", "colors")) {
    expect_error(som_scene(flowers, type, limits = 0:1), "limits", class = "somatlas_error")
  }
  expect_error(som_scene(flowers, "planes", limits = list(x = 0:1)), class = "somatlas_error")
})

test_that("variable labels are the default display names", {
  rows <- iris
  attr(rows$Sepal.Length, "label") <- "Length (cm)"
  map <- som_fit(rows, c(4, 3))
  expect_identical(get_panel_titles(som_scene(map, "planes", 1)), "Length (cm)")
  expect_identical(som_scene(map, "values", "Sepal.Length")$legend$title, "Length (cm)")
  expect_identical(som_scene(map, "codes")$legend$keys$label[1], "Length (cm)")
  axes <- som_scene(map, "mesh", c("Sepal.Length", Width = "Sepal.Width"))$panels[[1]]$axes
  expect_identical(c(axes$x$title, axes$y$title), c("Length (cm)", "Width"))
})

test_that("the distance's unit names the scaling and any transform", {
  get_unit <- function(...) format_distance_unit(som_fit(iris, c(3, 2), ...))
  expect_identical(get_unit(scale = "shared"), " (pooled standard deviations)")
  expect_identical(
    get_unit(scale = "sd", transform = "log"), " (standard deviations, after transforms)"
  )
})
