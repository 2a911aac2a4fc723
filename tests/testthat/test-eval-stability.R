test_that("separated groups are stable at their number, and not at a larger one", {
  withr::local_seed(1)
  x <- data.frame(generate_blobs(150), name = paste0("r", 1:150))
  map <- som_relabel(som_cluster(som_fit(x, id = "name"), 3), c("A", "B", "C"))
  stability <- som_stability(map, x, k = c(3, 6), times = 5)
  expect_identical(stability$overall$k, c(3L, 6L))
  expect_identical(stability$overall$ari[1], 1)
  expect_lt(stability$overall$ari[2], 0.95)
  expect_identical(as.character(stability$clusters$cluster), c("A", "B", "C", 1:6))
  expect_identical(stability$clusters$jaccard[1:3], c(1, 1, 1))
  rows <- stability$rows
  expect_identical(rows$name, rep(x$name, 2))
  expect_identical(rows$agreement[1:150], rep(1, 150))
  expect_identical(is.na(rows$alternative), rows$agreement == 1)
  expect_false(any(rows$alternative == rows$cluster, na.rm = TRUE))
  expect_output(print(stability), "k = 3: adjusted Rand index 1; 100% of rows")
})

test_that("in a continuum, the rows near a border have the lowest agreement", {
  withr::local_seed(1)
  x <- seq(0, 1, length.out = 200)
  rows <- som_stability(som_fit(x, som_grid(40)), k = 2, times = 10)$rows
  expect_identical(rows$id, 1:200)
  expect_identical(unique(rows$agreement[abs(x - 0.5) > 0.15]), 1)
  expect_lt(min(rows$agreement), 0.9)
})

test_that("merged clusters are refitted unmerged", {
  withr::local_seed(1)
  x <- generate_blobs(150)
  map <- som_cluster(som_fit(x), 3)
  for (labels in list(c("A", "A", "B"), c("A", "B", "A"))) {
    merged <- round_trip_map(som_relabel(map, labels))
    expect_identical(som_stability(merged, x, times = 2)$overall, data.frame(k = 2L, ari = 1))
  }
})

test_that("stored rows, a table and its parts give the same result, with NA for an empty row", {
  data <- data.frame(iris[1:4], w = 1:3)
  data[5, 1:4] <- NA
  map <- som_cluster(som_fit(data, c(6, 4), weights = "w"), 4)
  measure <- function(newdata) withr::with_seed(1, som_stability(map, newdata, times = 3))
  expected <- measure(data)
  expect_identical(which(is.na(expected$rows$agreement)), 5L)
  expect_equal(measure(NULL), expected)
  expect_equal(measure(as_test_parts(data)), expected)
})

test_that("every map variant is refitted", {
  withr::local_seed(1)
  for_each_map_variant(function(map, data, name) {
    stability <- som_stability(map, data, k = 2, times = 1)
    expect_gt(stability$overall$ari, 0.1, label = name)
  })
})

test_that("the adjusted Rand index has its worked value", {
  # Of 15 pairs, 2 are together in both partitions, 6 in the first and 3 in the second.
  counts <- table(c(1, 1, 1, 2, 2, 2), c(1, 1, 2, 2, 3, 3))
  expect_equal(compute_adjusted_rand_index(counts), (2 - 18 / 15) / (4.5 - 18 / 15))
  expect_identical(compute_adjusted_rand_index(matrix(5)), 1)
})

test_that("the plot shows each subsample for several k, and each cluster for one", {
  withr::local_seed(1)
  map <- som_fit(iris, c(6, 4))
  several <- som_stability(map, k = 2:3, times = 3)
  layers <- build_stability_scene(several, NULL, NULL)$panels[[1]]$layers
  expect_setequal(layers[[1]]$x, several$subsamples$ari)
  expect_equal(layers[[2]]$x, several$overall$ari)
  one <- som_stability(map, k = 3, times = 3)
  panel <- build_stability_scene(one, NULL, NULL)$panels[[1]]
  expect_equal(panel$layers[[1]]$x, one$clusters$jaccard)
  expect_identical(with_test_device(plot(one)), one)
  skip_if_not_installed("ggplot2")
  expect_s3_class(with_test_device(ggplot2::ggplotGrob(ggplot2::autoplot(several))), "gtable")
})

test_that("invalid arguments are rejected", {
  map <- som_fit(iris, c(6, 4))
  expect_somatlas_error(som_stability(map, times = 0), "`times`")
  expect_somatlas_error(som_stability(map, k = 25), "`k`")
  expect_somatlas_error(som_stability(map, iris[1:2, ]), "at least 3 usable rows")
  expect_somatlas_error(som_stability(som_fit(as_test_parts(iris), c(4, 3))), "`newdata`")
})
