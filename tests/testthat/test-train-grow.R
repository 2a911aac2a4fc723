reference_growth <- function(rows, codes, threshold) {
  for (i in seq_len(nrow(rows))) {
    bmus <- reference_bmus(rows[i, , drop = FALSE], codes)
    if (!isTRUE(bmus$distance > threshold)) next
    codes <- rbind(codes, ifelse(is.na(rows[i, ]), codes[bmus$unit, ], rows[i, ]))
  }
  codes
}

growable_grids <- Filter(function(grid) !all(grid$wrap), test_grids)

generate_grown_map <- function(grid) {
  som_grow(new_map_with_codes(generate_codes(grid), grid), 3 * generate_rows(60), 2)
}

test_that("new units equal the reference, each in the free cell nearest to its BMU", {
  withr::local_seed(1)
  for (grid in growable_grids) {
    codes <- generate_codes(grid)
    rows <- 3 * generate_rows(60, 3, 0.1)
    grown <- som_grow(new_map_with_codes(codes, grid), rows, 2)
    expect_identical(unname(som_codes(grown)), reference_growth(rows, codes, 2))
    existing <- seq_len(nrow(codes))
    distances <- reference_grid_distances(grown$grid)
    expect_equal(distances[existing, existing], reference_grid_distances(grid), info = format(grid))
    expect_equal(apply(distances + diag(Inf, nrow(distances)), 1, min), rep(1, nrow(distances)))
  }
  grown <- som_grow(new_chain_map(c(0, 1, 2)), c(9, -9, -20), 3)
  expect_equal(som_units(grown)$x, c(3, 4, 5, 6, 2, 1))
})

test_that("a grown map trains and evaluates like any other map", {
  withr::local_seed(1)
  for (grid in growable_grids) {
    map <- generate_grown_map(grid)
    codes <- unname(som_codes(map))
    rows <- 2 * generate_rows(300)
    expect_close(som_umatrix(map), reference_umatrix(codes, map$grid))
    expect_equal(som_quality(map, rows), reference_quality(rows, codes, map$grid))
    expect_close(predict(map, codes, "position")[, 1], som_units(map)$x)
    expect_true(all(som_umatrix(map) %in% som_umatrix(map, full = TRUE)))
    for (kernel in c("gaussian", "triangle")) {
      trained <- som_fit(rows, scale = "none", init = map, method = som_batch(1, 2, kernel))
      expect_close(som_codes(trained), reference_batch(rows, codes, map$grid, 2, kernel))
    }
    row <- rows[1, , drop = FALSE]
    stepped <- som_continue(map, row, som_online(1, 0.5, 1.5))
    grid_distances <- reference_grid_distances(map$grid)[predict(map, row), ]
    weights <- reference_neighborhoods$gaussian(grid_distances, 1.5)
    expect_close(som_codes(stepped), codes + 0.5 * weights * (row[rep(1, nrow(codes)), ] - codes))
    expect_identical(som_fit(rows, grid, init = map)$grid, grid)
  }
})

test_that("every map variant grows and keeps its existing codes", {
  for_each_map_variant(function(map, data, name) {
    threshold <- stats::quantile(predict(map, data, "distance"), 0.9, na.rm = TRUE)
    grown <- som_grow(map, data, threshold, weights = rep(1, length(predict(map, data))))
    existing <- som_codes(map)
    expect_gt(nrow(som_codes(grown)), nrow(existing))
    expect_identical(som_codes(grown)[seq_len(nrow(existing)), ], existing, info = name)
    expect_lte(max(predict(grown, data, "distance"), na.rm = TRUE), threshold)
    expect_false(anyNA(som_units(som_cluster(grown))), info = name)
  })
})

test_that("growth from one unit finds the clusters", {
  withr::local_seed(1)
  x <- generate_blobs(90)
  for (grid in list(c(1, 1), som_grid(1))) {
    grown <- som_grow(som_fit(x[1, ], grid, scale = "none"), x, 7)
    expect_same_groups(unname(predict(grown)), x$class)
  }
})

test_that("the default threshold adds a unit for a new cluster and none for inliers", {
  withr::local_seed(1)
  map <- som_fit(generate_rows(200, 4))
  inliers <- generate_rows(20000, 4)
  expect_identical(som_codes(som_grow(map, inliers)), som_codes(map))
  grown <- som_grow(map, rbind(inliers, generate_rows(50, 4) + 10))
  expect_length(grown$hits, length(map$hits) + 1)
  expect_identical(utils::tail(grown$hits, 1), 50L)
})

test_that("a new code may differ in a column that was constant", {
  map <- som_fit(cbind(a = 1:20, b = 5, c = 20:1), c(3, 2), scale = "none")
  grown <- som_grow(map, c(a = 3, b = 50, c = 18), 10)
  expect_identical(som_codes(grown), rbind(som_codes(map), c(3, 50, 18)))
  profiles <- summary(som_cluster(grown, 1))$clusters
  expect_equal(profiles$overall[profiles$column == "b"], 150 / 21)
})

test_that("som_grow() rejects an exceeded limit, an unusable threshold and a fully wrapped grid", {
  withr::local_seed(1)
  map <- som_fit(generate_rows(50), c(3, 2))
  expect_somatlas_error(
    som_grow(map, generate_rows(2000), 1e-6), "exceeded the `limit`.*1,001 rows.*`threshold`"
  )
  expect_somatlas_error(som_grow(map, generate_rows(5), 0), "`threshold`")
  expect_somatlas_error(som_grow(som_fit(1, c(1, 1)), 1:5), "Give a `threshold`")
  expect_somatlas_error(som_grow(som_fit(iris, som_grid(6, wrap = TRUE)), iris), "no free cell")
})
