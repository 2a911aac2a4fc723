get_path_segments <- function(grid, units, ...) {
  codes <- cbind(a = seq_len(prod(grid$size)))
  map <- new_map_with_codes(codes, grid, codes[units, , drop = FALSE])
  steps <- get_shapes(get_last_layer(som_scene(map, "path", ...), "paths"))
  t(vapply(steps, function(step) c(t(step)), numeric(4)))
}

test_that("a path joins the units of rows in order, within each group", {
  grid <- som_grid(c(4, 3), "rect")
  expect_equal(get_path_segments(grid, c(1, 1, 2, 10)), rbind(c(1, 1, 2, 1), c(2, 1, 2, 3)))
  expect_equal(get_path_segments(grid, c(1, 2), order = 2:1), rbind(c(2, 1, 1, 1)))
  steps <- get_path_segments(grid, c(1, 9, 2, 12), group = c("a", "b", "a", "b"))
  expect_equal(round(steps), rbind(c(1, 1, 2, 1), c(1, 3, 4, 3)))
})

test_that("a move across a wrap edge is split into two segments", {
  steps <- get_path_segments(som_grid(c(5, 3), "rect", wrap = TRUE), c(5, 1))
  expect_equal(steps, rbind(c(5, 1, 5.5, 1), c(0.5, 1, 1, 1)))
})

test_that("a repeated move is drawn once", {
  expect_identical(nrow(get_path_segments(som_grid(c(4, 3)), rep(c(1, 2, 7), 2000))), 3L)
})

test_that("the mesh joins adjacent codes, in original units", {
  map <- som_fit(faithful, c(11, 7))
  scene <- som_scene(map, "mesh")
  expect_length(get_shapes(get_first_layer(scene, "paths")), 196)
  expect_equal(get_last_layer(scene, "points")$y, unname(som_codes(map)[, "waiting"]))
  expect_equal(get_first_layer(scene, "points")$x, faithful$eruptions)
  ring <- som_scene(som_fit(faithful, som_grid(9, wrap = TRUE)), "mesh")
  expect_length(get_shapes(get_first_layer(ring, "paths")), 9)
})

test_that("with more than two columns, the mesh uses the first two principal components", {
  rows <- get_first_layer(som_scene(som_fit(iris), "mesh"), "points")
  scores <- stats::prcomp(iris[1:4], scale. = TRUE)$x
  expect_equal(abs(diag(cor(cbind(rows$x, rows$y), scores[, 1:2]))), c(1, 1))
})

test_that("the error curve runs from the initial to the final quantization error", {
  rows <- iris[1:80, ]
  for (method in list(som_batch(epochs = 20), som_online(steps = 2000))) {
    map <- som_fit(rows, c(5, 4), method = method)
    error <- get_first_layer(som_scene(map, "training"), "points")$y
    expect_equal(error[1], som_quality(fit_initial_map(rows, c(5, 4)))$quantization)
    expect_equal(error[length(error)], som_quality(map)$quantization)
  }
  untrained <- fit_initial_map(rows, c(5, 4))
  expect_error(som_scene(untrained, "training"), "no record", class = "somatlas_error")
})

test_that("steps to and from a row with most values missing are dashed", {
  map <- som_fit(iris[1:4], c(6, 4))
  for (index in 2:3) {
    rows <- iris[c(1, 60, 110), 1:4]
    rows[index, -3] <- NA
    scene <- suppressMessages(som_scene(map, "path", newdata = rows))
    dashed <- Filter(function(layer) isTRUE(layer$dashed), scene$panels[[1]]$layers)
    expect_length(get_shapes(dashed[[1]]), 4 - index)
    expect_true(uncertain_step_label %in% scene$legend$keys$label)
  }
})

test_that("paths are labeled at their ends", {
  map <- som_fit(iris, c(6, 4))
  get_labels <- function(...) {
    unlist(get_caption_layer(som_scene(map, "path", ...)$panels[[1]])$labels)
  }
  expect_identical(get_labels(order = as.Date("2020-01-01") + 0:149), c("2020-05-29", "2020-01-01"))
  expect_identical(get_labels("Species"), levels(iris$Species))
})

test_that("a long path is summarized by a few arrows, colored by time", {
  time <- 1:3000
  map <- som_fit(cbind(a = time / 500 + sin(time^2), b = cos(time^3)), c(8, 6))
  scene <- som_scene(map, "path")
  steps <- get_last_layer(scene, "paths")
  expect_true(length(steps$value) %in% 5:29)
  expect_false(is.unsorted(steps$value))
  expect_equal(scene$legend$ramp$limits, c(1, 3000))
  expect_length(get_last_layer(scene, "polygons")$fill, length(steps$value))
})

test_that("a path that stays in one unit is drawn", {
  scene <- som_scene(som_fit(iris, c(3, 2)), "path", newdata = iris[c(1, 1), ])
  expect_match(scene$subtitle, "0 moves")
  expect_true("Start" %in% get_drawn_text(render_base(scene)))
})

test_that("the captions of path ends overlap neither cluster names nor each other", {
  map <- som_cluster(som_fit(iris, c(6, 4)), 3, order_by = "Petal.Length")
  map <- som_relabel(map, c("The largest flowers", "Medium flowers", "The smallest flowers"))
  for (first_row in c(1, 8, 15, 22)) {
    rows <- iris[first_row + c(0, 50, 100, 51, 101, 1, 102, 2, 52), ]
    rows$name <- rep(c("First long name", "Second long name", "Third long name"), each = 3)
    rows$year <- 2001:2003
    scene <- som_scene(map, "path", newdata = rows, group = "name", order = "year")
    boxes <- get_caption_boxes(scene$panels[[1]]$layers)
    overlaps <- compute_box_overlaps(boxes, boxes)
    expect_identical(nrow(boxes), 9L)
    expect_lt(max(overlaps[upper.tri(overlaps)]), 1e-9)
  }
})
