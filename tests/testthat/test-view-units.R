test_that("the U-matrix is darkest where neighbors are farthest", {
  scene <- som_scene(new_map_with_codes(cbind(a = c(0, 10, 1)), som_grid(3)))
  ramp <- scene$legend$ramp
  expect_equal(ramp$limits, c(9, 10))
  expect_identical(get_first_layer(scene, "polygons")$fill, ramp$colors[c(128, 64, 1)])
  expect_match(scene$legend$title, "data units")
})

test_that("empty units are marked and have a legend key", {
  map <- new_map_with_codes(cbind(a = c(0, 10, 1)), som_grid(3), rows = cbind(a = c(0.1, 0.2, 9)))
  for (type in c("umatrix", "colors")) {
    scene <- som_scene(map, type)
    expect_identical(get_first_layer(scene, "points")$id, 3L)
    expect_identical(scene$legend$keys$label, "No rows")
  }
  hits <- som_scene(map, "hits")
  expect_identical(get_first_layer(hits, "polygons")$fill[3], hits$legend$keys$fill)
  expect_identical(get_first_layer(hits, "text")$labels, list("2", "1"))
  expect_identical(hits$subtitle, "3 rows in 2 of 3 units")
})

test_that("the U-matrix of a one-unit map has no color ramp", {
  legend <- som_scene(fit_country_map(c(1, 1)))$legend
  expect_null(legend$ramp)
  expect_identical(legend$keys$label, "No neighbors")
})

test_that("the colors view matches the colors of som_units()", {
  map <- fit_country_map()
  expect_identical(get_first_layer(som_scene(map, "colors"), "polygons")$fill, som_units(map)$color)
})

test_that("the full U-matrix has each distance halfway between its two units", {
  for (grid in test_grids[c("hex 7x11", "hex torus", "rect 7x11 with 4 neighbors", "ring")]) {
    map <- som_fit(iris, grid)
    cells <- get_first_layer(som_scene(map, full = TRUE), "polygons")
    centers <- t(vapply(get_shapes(cells), colMeans, numeric(2)))
    edges <- get_mesh_edges(map$grid)
    position <- get_grid_positions(grid)
    step <- wrap_offsets(grid, position[edges$to, ] - position[edges$from, ])
    nearest_cells <- apply(position[edges$from, ] + step / 2, 1, function(midpoint) {
      which.min(rowSums(wrap_offsets(grid, sweep(centers, 2, midpoint))^2))
    })
    codes <- som_codes(map, scaled = TRUE)
    expected <- sqrt(rowSums((codes[edges$from, ] - codes[edges$to, ])^2))
    expect_equal(cells$value[nearest_cells], expected)
    expect_equal(cells$value[match(seq_along(map$hits), cells$id)], som_umatrix(map))
  }
})

test_that("three columns can be drawn as red, green and blue", {
  codes <- cbind(r = c(1, 0), g = c(0.2, 0), b = c(0, 1))
  for (max_intensity in c(1, 255)) {
    scene <- som_scene(new_chain_map(codes * max_intensity), "colors", rgb = TRUE)
    expect_identical(get_first_layer(scene, "polygons")$fill, c("#FF3300", "#0000FF"))
  }
  expect_error(som_scene(som_fit(iris), "colors", rgb = TRUE), "three", class = "somatlas_error")
})
