test_that("each point lies in its row's cell, on wrapped grids too", {
  for (grid in test_grids[c("hex 7x11", "hex torus", "rect torus", "ring")]) {
    map <- som_fit(iris, grid)
    points <- get_last_layer(som_scene(map, points = "Species"), "points")
    rows <- som_rows(map)
    expect_identical(points$value, iris$Species)
    expect_lt(max(abs(points$x - rows$.x), abs(points$y - rows$.y)), 0.5)
  }
})

test_that("`newdata` replaces the training rows", {
  map <- fit_country_map()
  new <- countries[c(5, 50, 150), ]
  unit <- unname(predict(map, new))
  expect_setequal(unlist(get_first_layer(som_scene(map, newdata = new), "text")$labels), new$iso3)
  expect_identical(get_first_layer(som_scene(map, newdata = new[-1]), "points")$id, unit)
  expect_match(som_scene(map, "hits", newdata = new)$subtitle, "^3 rows")
  expect_error(som_scene(map, newdata = new, labels = 1:202), "3 rows", class = "somatlas_error")
})

test_that("many points become one disc per unit, with an area proportional to its hits", {
  map <- fit_initial_map(cbind(a = sin(1:5000), b = cos(1:5000 / 3)), c(4, 3))
  discs <- get_last_layer(som_scene(map, points = TRUE), "points")
  expect_equal(discs$radius^2 / max(discs$radius)^2, map$hits[discs$id] / max(map$hits))
  pies <- get_last_layer(som_scene(map, points = 1:5000 %% 2), "polygons")
  expect_lte(length(pies$fill), 2 * 12)
})
