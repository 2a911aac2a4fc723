get_vertex_matrix <- function(cells, axis) {
  utils::head(matrix(cells[[axis]], ncol = length(cells$id)), -1)
}

test_that("cells are regular and centered on their units", {
  for (size in list(c(11, 7), c(7, 11), c(1, 4), c(4, 1))) {
    for (shape in c("hex", "rect")) {
      map <- fit_country_map(som_grid(size, shape))
      panel <- som_scene(map)$panels[[1]]
      x <- get_vertex_matrix(get_layer(panel, "polygons"), "x")
      y <- get_vertex_matrix(get_layer(panel, "polygons"), "y")
      expect_equal(colMeans(x), som_units(map)$x)
      expect_equal(colMeans(y), som_units(map)$y)
      side <- if (shape == "hex") 1 / sqrt(3) else 1
      expect_equal(range(sqrt(diff(x)^2 + diff(y)^2)), c(side, side))
      expect_equal(c(panel$xlim, panel$ylim), c(range(x), range(y)))
    }
  }
})

test_that("hexagons meet along the 196 edges of an 11 by 7 grid", {
  cells <- get_first_layer(som_scene(fit_country_map()), "polygons")
  get_edge_midpoints <- function(axis) {
    vertices <- get_vertex_matrix(cells, axis)
    round(vertices + vertices[c(2:6, 1), ], 6)
  }
  expect_identical(sum(duplicated(paste(get_edge_midpoints("x"), get_edge_midpoints("y")))), 196L)
})

test_that("a block has one panel per slice", {
  panels <- som_scene(fit_country_map(som_grid(c(3, 2, 2, 2))))$panels
  expect_length(panels, 4)
  expect_match(panels[[2]]$title, "^z = 2, .+ = 1$")
  expect_identical(get_layer(panels[[2]], "polygons")$id, 7:12)
})

test_that("a large rectangular sheet is a raster with unit 1 at the top left", {
  fill <- grDevices::gray(seq(0, 1, length.out = 3000))
  grid <- som_grid(c(60, 50), "rect")
  raster <- build_cell_panels(grid, new_fixed_color_mapping(fill))[[1]]$layers[[1]]
  expect_identical(raster$id[1:2, 1:2], rbind(1:2, 61:62))
  expect_identical(c(raster$fill), fill[raster$id])
  expect_equal(c(raster$xlim, raster$ylim), c(0.5, 60.5, 0.5, 50.5))
})

test_that("text contrasts with its cell", {
  expect_identical(
    choose_text_color(c("yellow", "navy", "#00000010")),
    c(scene_colors$foreground, scene_colors$background, scene_colors$foreground)
  )
})

test_that("each pixel of a hexagonal raster belongs to the nearest unit", {
  grid <- som_grid(c(11, 7))
  color_mapping <- new_fixed_color_mapping(rep("red", 77))
  raster <- build_cell_panels(grid, color_mapping, copy_count = 400)[[1]]$layers[[1]]
  pixels <- build_pixel_data(raster)[!is.na(raster$id), ]
  center <- get_grid_positions(grid)
  distance <- outer(pixels$x, center[, 1], "-")^2 + outer(pixels$y, center[, 2], "-")^2
  pixel_distances <- distance[cbind(seq_len(nrow(pixels)), raster$id[!is.na(raster$id)])]
  expect_equal(pixel_distances, apply(distance, 1, min))
  expect_setequal(raster$id, c(1:77, NA))
})

test_that("cell edges connect exactly the adjacent units", {
  for (grid in test_grids[c("hex 11x7", "hex torus", "hex cylinder", "ring", "chain")]) {
    cell_edges <- stats::na.omit(get_cell_edges(grid))
    edges <- get_mesh_edges(grid)
    pairs <- with(cell_edges, paste(unit, neighbor)[unit < neighbor])
    expect_setequal(pairs, paste(edges$from, edges$to))
  }
})

test_that("a long chain is split into segments, and its wrap edges are marked", {
  scene <- som_scene(fit_initial_map(iris, som_grid(80, wrap = TRUE)))
  cells <- lapply(scene$panels, get_layer, "polygons")
  expect_identical(unlist(lapply(cells, `[[`, "id")), 1:80)
  wrap_lines <- lapply(scene$panels, get_layer, "paths")
  expect_identical(which(lengths(wrap_lines) > 0), c(1L, length(wrap_lines)))
  expect_true("Opposite edges join" %in% scene$legend$keys$label)
})
