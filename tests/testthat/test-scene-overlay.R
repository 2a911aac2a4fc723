test_that("borders lie between groups, and on both sides of a wrap edge", {
  group <- c(1, 1, 2, 2)
  expect_equal(find_border_edges(som_grid(4), group)$x0, 2.5)
  expect_setequal(find_border_edges(som_grid(4, wrap = TRUE), group)$x0, c(0.5, 2.5, 4.5))
  singleton <- replace(rep(1, 42), 1, 2)
  expect_identical(nrow(find_border_edges(som_grid(c(7, 6)), singleton)), 2L)
  expect_identical(nrow(find_border_edges(som_grid(c(7, 6), wrap = TRUE), singleton)), 2L + 2L * 4L)
})

test_that("clusters are outlined by default, and other groups on request", {
  map <- fit_iris_map()
  borders <- function(...) get_first_layer(som_scene(map, "hits", ...), "paths")
  expect_identical(borders(), borders(borders = som_units(map)$cluster))
  expect_null(borders(borders = FALSE))
  expect_length(get_shapes(borders(borders = 1:77)), 196)
  expect_error(som_scene(som_fit(iris), borders = TRUE), "som_cluster", class = "somatlas_error")
})

test_that("views without a grid reject unsupported arguments", {
  map <- fit_iris_map()
  expect_error(som_scene(map, "mesh", labels = TRUE), "`labels`", class = "somatlas_error")
  expect_error(som_scene(map, "training", newdata = iris), "`newdata`", class = "somatlas_error")
})
