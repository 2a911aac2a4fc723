test_that("the column decreases to the right and downward, from every mirror image", {
  data <- data.frame(iris, score = iris$Sepal.Width - iris$Petal.Width)
  map <- som_fit(data, c(7, 4), vars = 1:4)
  for (name in c("Sepal.Length", "score")) {
    expected <- som_orient(map, name)
    rows <- som_rows(expected)
    expect_true(all(cor(data[[name]], rows[c(".x", ".y")]) < 0))
    for (axes in list(1, 2, 1:2)) {
      expect_identical(som_orient(mirror_map(map, axes), name), expected)
    }
  }
  expect_somatlas_error(som_orient(map), "`top_left` is missing")
  expect_somatlas_error(som_orient(map, "Species"), "numeric, logical or ordered")
})

test_that("a mirror reflects the positions and keeps all grid distances", {
  grids <- list(
    som_grid(c(5, 4)), som_grid(c(4, 5)), som_grid(c(5, 4), wrap = TRUE), som_grid(c(4, 1)),
    som_grid(c(1, 4)), som_grid(c(5, 3), "rect"), som_grid(c(3, 2, 2)),
    grow_grid(som_grid(c(3, 3)), c(1, 1, 1, 9))
  )
  for (grid in grids) {
    for (axes in list(1, 2, 1:2)) {
      mirrored <- mirror_grid(grid, axes)
      sources <- mirrored$sources
      expected <- get_grid_positions(grid)[sources, ]
      for (axis in axes) expected[, axis] <- sum(range(expected[, axis])) - expected[, axis]
      expect_equal(get_grid_positions(mirrored$grid), expected)
      expect_identical(find_units_at(mirrored$grid, expected), seq_along(sources))
      expect_equal(
        get_grid_distances(mirrored$grid, 2), get_grid_distances(grid, sources[2], sources)
      )
    }
  }
})

test_that("every field with one value per unit follows its unit", {
  cases <- fit_map_variants()
  cases$clustered <- list(data = iris, map = som_cluster(som_fit(as_test_parts(iris), c(4, 3)), 3))
  cases$read <- list(data = cbind(1:3, 15), map = read_map_lines(cod_lines))
  cases$metric <- list(data = iris, map = som_fit(Species ~ ., iris, c(7, 3), supervise = "metric"))
  for (name in names(cases)) {
    map <- cases[[name]]$map
    data <- cases[[name]]$data
    mirrored <- mirror_map(map, 1)
    sources <- mirror_grid(map$grid, 1)$sources
    columns <- setdiff(names(som_units(map)), c("unit", "x", "color"))
    expect_equal(
      som_units(mirrored)[columns], som_units(map)[sources, columns],
      ignore_attr = TRUE, info = name
    )
    expect_equal(predict(mirrored, data, "code"), predict(map, data, "code"), info = name)
    if (!is.null(map$labels)) expect_equal(predict(mirrored, data), predict(map, data), info = name)
    if (is.null(map$rows)) next
    expect_identical(sources[mirrored$rows$unit], map$rows$unit)
    null_distances <- lapply(list(mirrored, map), estimate_null_distances, new_context())
    expect_equal(null_distances[[1]], null_distances[[2]], info = name)
  }
})

test_that("further training of a mirrored hexagonal map gives the mirrored result", {
  map <- som_fit(iris, c(7, 4))
  methods <- list(som_batch(3), som_online(300), som_online(300, kernel = "bubble", radius = 2))
  for (method in methods) {
    continue <- function(map) withr::with_seed(1, som_continue(map, iris, method))
    expect_equal(continue(mirror_map(map, 1))$codes, mirror_map(continue(map), 1)$codes)
  }
})

test_that("files and kohonen objects keep the adjacency of a mirrored hexagonal map", {
  map <- som_cluster(som_fit(iris, c(7, 4), "Species"), 3)
  mirrored <- mirror_map(map, 1)
  columns <- c("x", "y", "umatrix", "cluster", "class")
  expect_equal(som_units(round_trip_map(mirrored))[columns], som_units(mirrored)[columns])
  get_code_lines <- function(map) grep("^[^#]", get_written_lines(map), value = TRUE)
  expect_identical(get_code_lines(mirrored), get_code_lines(map))
  skip_if_not_installed("kohonen")
  expect_identical(as_kohonen(mirrored)$codes, as_kohonen(map)$codes)
})

test_that("the highest corner goes to the top left, although the far side slopes the other way", {
  grid <- som_grid(c(4, 4), "rect")
  positions <- get_grid_positions(grid)
  x <- positions[, 1] - min(positions[, 1])
  y <- positions[, 2] - min(positions[, 2])
  codes <- cbind(value = 30 - 10 * x + y * (1 - x), other = y)
  map <- som_fit(codes, grid, scale = "none", init = codes, method = som_batch(epochs = 0))
  expect_equal(som_codes(som_orient(map, "value"))[1, ], c(value = 33, other = 3))
})
