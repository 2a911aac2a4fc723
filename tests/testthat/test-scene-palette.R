flowers <- som_fit(iris, c(6, 4))

test_that("a named palette is matched by name", {
  palette <- c(virginica = "red", setosa = "blue", versicolor = "green")
  for (type in c("values", "classes", "path")) {
    colors <- get_key_colors(som_scene(flowers, type, "Species", palette = palette))
    expect_identical(colors[names(palette)], palette)
  }
  palette <- c(Petal.Width = "red", Sepal.Width = "blue")
  scene <- som_scene(
    flowers, "codes", vars = c(A = "Sepal.Width", B = "Petal.Width"), palette = palette
  )
  expect_identical(get_key_colors(scene), c(A = "blue", B = "red"))
  palette <- c(setosa = "red", versicolor = "blue", virginca = "green")
  expect_error(
    som_scene(flowers, "values", palette = palette), "virginica", class = "somatlas_error"
  )
})

test_that("a subset keeps the colors of its classes, and lists only those", {
  expected <- get_key_colors(som_scene(flowers, "values", "Species"))[c("versicolor", "virginica")]
  rows <- iris[51:150, ]
  scenes <- list(
    som_scene(som_fit(rows, c(4, 3)), "values", "Species"),
    som_scene(som_fit(Species ~ ., rows, c(4, 3)), "classes"),
    som_scene(flowers, "classes", "Species", shares = TRUE, newdata = rows),
    som_scene(flowers, "values", "Species", newdata = transform(rows, Species = paste(Species)))
  )
  for (scene in scenes) {
    expect_identical(get_key_colors(scene)[names(expected)], expected)
    expect_false("setosa" %in% scene$legend$keys$label)
  }
  get_point_color <- function(...) {
    get_key_colors(som_scene(flowers, points = "Species", ...))[["virginica"]]
  }
  expect_identical(get_point_color(newdata = rows), get_point_color())
})

test_that("a diverging palette is centered on zero", {
  get_redness <- function(values, ...) {
    rgb <- grDevices::col2rgb(map_continuous_colors(values, "", ...)$fill)
    rgb["red", ] - rgb["blue", ]
  }
  for (palette in list("Blue-Red 3", c("blue", "white", "red"))) {
    expect_equal(sign(get_redness(c(-1, 2, 6), palette)), c(-1, 1, 1))
    expect_equal(sign(get_redness(c(-9, -2, 1), palette)), c(-1, -1, 1))
    expect_equal(sign(get_redness(c(-1, 2, 6), palette, limits = c(-1, 6))), c(-1, 1, 1))
    expect_equal(sign(get_redness(1:6, palette))[-1], rep(1, 5))
    expect_equal(sign(get_redness(c(0.6, 1.4), palette, limits = c(0.5, 1.5))), c(-1, 1))
  }
  scene <- som_scene(flowers, "values", seq(-1, 6, length.out = 24), palette = "Blue-Red 3")
  expect_equal(scene$legend$ramp$limits, c(-6, 6))
  expect_false(is_diverging_palette(c("white", "orange", "black")))
})

test_that("an ordered factor gets a sequential palette in level order", {
  levels <- c("low", "medium", "high")
  size <- cut(iris$Petal.Length, 3, levels, ordered_result = TRUE)
  scenes <- list(
    som_scene(flowers, "values", size), som_scene(flowers, "classes", size, shares = TRUE),
    som_scene(flowers, "hits", points = size), som_scene(flowers, "values", size, by = "Species")
  )
  for (scene in scenes) {
    expect_identical(intersect(scene$legend$keys$label, levels), levels)
    expect_true(all(diff(colSums(grDevices::col2rgb(get_key_colors(scene)[levels]))) < 0))
  }
})
