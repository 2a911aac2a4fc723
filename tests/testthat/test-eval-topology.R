reference_path_lengths <- function(codes, grid) {
  paths <- ifelse(reference_adjacency(grid), sqrt(reference_squared_distances(codes, codes)), Inf)
  for (via in seq_len(nrow(paths))) paths <- pmin(paths, outer(paths[, via], paths[via, ], "+"))
  paths
}

reference_trustworthiness <- function(neighbor_distances, rank_distances, k) {
  n <- nrow(neighbor_distances)
  rank_rows <- function(distances) apply(distances + diag(Inf, n), 1, rank, ties.method = "random")
  penalty <- sum(pmax(rank_rows(rank_distances) - k, 0)[rank_rows(neighbor_distances) <= k])
  1 - 2 * penalty / (n * k * (2 * n - 3 * k - 1))
}

reference_topographic_product <- function(data, grid) {
  mean(sapply(seq_len(nrow(data)), function(j) {
    by_grid <- order(grid[j, ], data[j, ])[-1]
    by_data <- order(data[j, ])[-1]
    ratios <- data[j, by_grid] / data[j, by_data] * grid[j, by_grid] / grid[j, by_data]
    cumsum(log(ratios)) / (2 * seq_along(by_grid))
  }))
}

test_that("the measures have the expected values on small chains", {
  expect_equal(som_quality(new_worked_chain(), measures = "kaski_lagus")$kaski_lagus, 14.7)
  quality <- som_quality(new_chain_map(1:20), measures = "all")
  expected <- c(trustworthiness = 1, continuity = 1, topographic_product = 0)
  expect_equal(unlist(quality[7:9]), expected, tolerance = 0.01)
})

test_that("paths, distortion and the topographic product equal the reference on every grid", {
  withr::local_seed(1)
  for (grid in test_grids) {
    codes <- generate_codes(grid)
    rows <- generate_rows(100)
    map <- new_map_with_codes(codes, grid, rows)
    bmus <- reference_bmus(rows, codes)
    distances <- reference_grid_distances(grid)
    weights <- reference_neighborhoods$gaussian(distances[bmus$unit, ], map$training$radius)
    paths <- reference_path_lengths(codes, grid)
    code_distances <- sqrt(reference_squared_distances(codes, codes))
    expected <- data.frame(
      kaski_lagus = mean(bmus$distance + paths[cbind(bmus$unit, bmus$second)]),
      distortion = sum(weights * reference_squared_distances(rows, codes)) / 100,
      topographic_product = reference_topographic_product(code_distances, distances)
    )
    expect_equal(som_quality(map, rows, names(expected)), expected, info = format(grid))
  }
})

test_that("trustworthiness and continuity are the mean over ways of breaking ties", {
  withr::local_seed(1)
  rows <- generate_rows(40, 4)
  map <- som_fit(rows, c(4, 3), scale = "none")
  data <- as.matrix(dist(rows))
  grid <- reference_grid_distances(map$grid)[predict(map), predict(map)]
  expected <- rowMeans(replicate(100, {
    c(reference_trustworthiness(grid, data, 3), reference_trustworthiness(data, grid, 3))
  }))
  actual <- som_quality(map, measures = c("trustworthiness", "continuity"), k = 3)
  expect_close(unlist(actual), expected, 0.003)
})

test_that("every map variant gives the same measures for stored rows and for `newdata`", {
  for_each_map_variant(function(map, data, name) {
    quality <- som_quality(map, data, "all", sample = 30)
    expect_false(anyNA(quality), info = name)
    expect_equal(som_quality(map, NULL, "all", sample = 30), quality, info = name)
  })
})

test_that("undefined measures are NA, and measures that need all rows require `newdata`", {
  quality <- som_quality(som_fit(1:4, c(1, 1)), measures = "all")
  expect_identical(sum(is.na(quality)), 4L)
  expect_true(is.na(som_quality(fit_small_map(), generate_measurements()[0, ], "all")$distortion))
  large_map <- fit_small_map(generate_measurements(2001))
  expect_somatlas_error(som_quality(large_map, measures = "distortion"), "`newdata`")
})
