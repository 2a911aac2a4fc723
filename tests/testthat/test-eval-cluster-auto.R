get_row_clusters <- function(map, ...) unname(predict(som_cluster(map, ...), type = "cluster"))

count_groups <- function(map) max(som_cluster(map)$clusters$group)

# Returns a matrix with one row per element of `group`, around the corners of a simplex.
generate_groups <- function(group, column_count = 4) {
  generate_rows(length(group), column_count) + 12 * diag(column_count)[group, ]
}

test_that("print() tells separated groups from segments of a continuum", {
  withr::local_seed(1)
  map <- som_fit(generate_groups(rep(1:3, 100)))
  expect_output(print(som_cluster(map)), "Clusters: +3 separated groups")
  expect_output(print(som_cluster(map, 5)), "5 segments of 3 separated groups")
  expect_output(print(som_cluster(map, 2)), "2 unions of 3 separated groups")
  expect_output(print(som_relabel(som_cluster(map), 3:1)), "3 separated groups: 3 \\(100\\)")
  expect_output(print(round_trip_map(som_cluster(map))), "3 separated groups")
  expect_output(print(som_cluster(som_fit(generate_rows(300)))), "3 segments of a continuum")
})

test_that("uniform, skewed, spherical and discrete data without groups are a continuum", {
  withr::local_seed(1)
  normal <- generate_rows(1500, 3)
  tables <- list(
    uniform = pnorm(normal), skewed = exp(normal), sphere = normal / sqrt(rowSums(normal^2)),
    ratings = ceiling(5 * pnorm(normal[, 1:2])), counts = qpois(pnorm(normal), 2),
    line = normal[, 2], wide = generate_rows(60, 500),
    stripes = cbind(normal[, 1], ceiling(5 * pnorm(normal[, 2])))
  )
  expect_identical(names(which(vapply(lapply(tables, som_fit), count_groups, 0L) > 1)), character())
})

test_that("groups are found under every distance, in layers and at extreme magnitudes", {
  withr::local_seed(1)
  group <- rep(1:3, 80)
  x <- generate_groups(group)
  maps <- c(
    lapply(distance_names, function(name) som_fit(x, distance = name, scale = "none")),
    lapply(c(1e-200, 1e200), function(factor) som_fit(x * factor, scale = "none")),
    list(som_fit(x, vars = list(a = 1:2, b = 3:4), distance = c("manhattan", "euclidean")))
  )
  for (map in maps) expect_same_groups(get_row_clusters(map), group)
})

test_that("groups are found without the stored sample, and with missing values", {
  withr::local_seed(1)
  group <- rep(1:3, 100)
  x <- cbind(generate_groups(group), generate_groups(group))
  map <- som_fit(add_missing_values(x, 0.03))
  expect_same_groups(get_row_clusters(map), group)
  unit <- predict(map)
  map[c("rows", "sample")] <- NULL
  expect_same_groups(som_cluster(map)$clusters$cluster[unit], group)
})

test_that("extreme rows use no cluster, and a small distinct population gets one", {
  withr::local_seed(1)
  group <- rep(1:4, 2500)
  x <- generate_groups(group)
  x[1:10, ] <- 100 * generate_rows(10, 4)
  expect_same_groups(get_row_clusters(som_fit(x, scale = "sd"), 4)[-(1:10)], group[-(1:10)])
  # Extreme rows must not make columns in different units look alike to the automatic scaling.
  x <- cbind(x, generate_groups(group)) * rep(10^(0:7), each = 10000)
  x[1:10, ] <- 1e10 * generate_rows(10, 8)
  expect_same_groups(get_row_clusters(som_fit(x, c(12, 12)), 4)[-(1:10)], group[-(1:10)])

  is_rare <- 1:20000 <= 40
  x <- generate_rows(20000, 10)
  x[is_rare, 1] <- x[is_rare, 1] + 10
  map <- som_fit(x, c(10, 10))
  cluster <- get_row_clusters(map)
  expect_identical(cluster == max(cluster), is_rare)
})

test_that("row weights move the borders of segments, and their scale has no effect", {
  x <- cbind(seq(0, 1, length.out = 400))
  fit_weighted <- function(weights) som_fit(x, som_grid(40), weights = weights)
  weights <- exp(5 * x[, 1])
  cluster <- get_row_clusters(fit_weighted(weights), 2)
  expect_gt(mean(cluster == cluster[1]), 0.6)
  expect_identical(get_row_clusters(fit_weighted(weights * 1024), 2), cluster)
  expect_identical(count_groups(fit_weighted(weights * 1024)), 1L)
})

test_that("every k up to the number of occupied units gives k clusters", {
  withr::local_seed(1)
  tables <- list(generate_groups(rep(1:3, c(30, 4, 2))), generate_rows(5), iris[rep(1:7, 9), 1:4])
  for (map in lapply(c(tables, list(generate_groups(rep(1:4, 10)))), som_fit)) {
    counts <- seq_len(sum(map$hits > 0))
    expect_identical(vapply(counts, function(k) max(get_row_clusters(map, k)), 0L), counts)
  }
})

test_that("k-means finds the optimal partition of a few weighted points", {
  withr::local_seed(1)
  points <- t(generate_rows(7, 2))
  weights <- runif(7)
  sum_squares <- function(cluster) {
    centers <- rowsum(t(points) * weights, cluster) / rowsum(weights, cluster)[, 1]
    sum(weights * (t(points) - centers[as.character(cluster), ])^2)
  }
  expected <- min(apply(expand.grid(c(1, rep(list(1:3), 6))), 1, sum_squares))
  expect_equal(sum_squares(run_kmeans(points, weights, 3L, 20L, new_context())), expected)
  expect_setequal(run_kmeans(0 * points, weights, 4L, 2L, new_context()), 1:4)
})

test_that("order_by numbers clusters by the weighted mean of any column", {
  data <- data.frame(iris, w = 1:3, rating = cut(-iris$Petal.Width, 4, ordered_result = TRUE))
  data$day <- as.Date("2020-01-01") + 150:1
  fit <- function(x, ...) som_fit(x, c(6, 4), vars = 1:3, weights = "w", ...)
  expect_ordered <- function(map, name) {
    cluster <- predict(som_cluster(map, 4, order_by = name), data, "cluster")
    means <- rowsum(as.double(data[[name]]) * data$w, cluster) / rowsum(data$w, cluster)
    expect_false(is.unsorted(-means), info = name)
  }
  for (name in c("Sepal.Width", "Petal.Width", "rating", "day")) expect_ordered(fit(data), name)
  expect_ordered(fit(data, reduce = som_reduce("pca", 2)), "Sepal.Width")
  for (name in c("Sepal.Width", "Petal.Width")) {
    expect_ordered(fit(as_test_parts(data), y = "Petal.Width"), name)
  }
  expect_somatlas_error(som_cluster(fit(data), order_by = "Species"), "numeric, logical or ordered")
  expect_somatlas_error(som_cluster(fit(data), order_by = "Sepal.Widht"), "Sepal.Width")
  expect_somatlas_error(som_cluster(fit(data), order_by = 1), "one column name")
})

test_that("the countries form three segments, with the USA and New Zealand in the top one", {
  map <- som_cluster(som_fit(countries, id = "iso3"), order_by = "life_expectancy")
  expect_output(print(map), "3 segments of a continuum")
  cluster <- predict(map, type = "cluster")[c("USA", "NZL", "NOR", "BRA", "TCD")]
  expect_identical(unname(cluster), c(1L, 1L, 1L, 2L, 3L))
})

test_that("a map with many units and columns is clustered on its principal components", {
  withr::local_seed(1)
  group <- rep(1:3, 400)
  x <- generate_rows(1200, 600) + generate_rows(3, 600)[group, ]
  map <- som_fit(x, c(32, 32), scale = "none", init = x[1:1024, ], method = som_batch(epochs = 0))
  expect_true(new_node_space(map, get_occupied_units(map), new_context())$is_projected)
  expect_same_groups(get_row_clusters(map), group)
})

test_that("deferred cost updates keep the total affinity of every merge exact", {
  withr::local_seed(1)
  ends <- utils::combn(100, 2)
  affinities <- rnorm(ncol(ends), sd = 3)
  weights <- c(1000, rep(1, 99))
  edges <- list(ends = ends, weights = weights, affinities = affinities, size_exponent = 1.45)
  tree <- build_merge_tree(edges, t(generate_rows(100, 20)), NULL, new_context())
  steps <- find_joining_merges(index_merge_tree(tree, weights, 1), ends[1, ], ends[2, ])
  expect_equal(exp(tree$affinity), as.vector(rowsum(exp(affinities), steps)))
})

test_that("a distinct shoulder of a dominant group is split off before k-means halves the group", {
  withr::local_seed(1)
  truth <- rep(1:3, c(2000, 100, 400))
  x <- cbind(rnorm(2500) + c(0, 4.2, -12)[truth], rnorm(2500))
  map <- som_cluster(som_fit(x, c(12, 8), scale = "none"), 3)
  expect_identical(max(map$clusters$group), 2L)
  counts <- table(predict(map, type = "cluster"), truth)
  expect_gt(compute_adjusted_rand_index(counts), 0.9)
})

test_that("units on a border join the group of most of their rows", {
  withr::local_seed(1)
  truth <- rep_len(0:3, 6000)
  x <- matrix(rnorm(6000 * 10), ncol = 10)
  x[, 1:2] <- x[, 1:2] + 8 * cbind(truth %% 2, truth %/% 2)
  map <- som_cluster(som_fit(x, scale = "sd"), 4)
  count_majorities <- function(labels) sum(apply(table(labels, truth), 1, max))
  misassigned <- count_majorities(predict(map)) - count_majorities(predict(map, type = "cluster"))
  # Without refine_borders(), about 140 rows are misassigned.
  expect_lt(misassigned, 40)
})
