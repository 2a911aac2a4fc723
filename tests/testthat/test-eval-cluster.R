predict_clusters <- function(map, ...) unname(predict(som_cluster(map, ...), type = "cluster"))

test_that("every method finds well-separated clusters and their number", {
  withr::local_seed(1)
  x <- generate_blobs(300)
  map <- som_fit(x, scale = "none")
  for (method in c("auto", "affinity", "ward", "kmeans")) {
    expect_same_groups(predict_clusters(map, method = method), x$class, method)
  }
  new_rows <- generate_blobs(30)
  expect_same_groups(som_rows(som_cluster(map), new_rows)$.cluster, new_rows$class)
})

test_that("the default method separates a ring from its center", {
  withr::local_seed(1)
  angle <- runif(600, 0, 2)
  radius <- rep(c(1, 5), 300)
  x <- radius * cbind(cospi(angle), sinpi(angle)) + generate_rows(600, 2) / 5
  expect_same_groups(predict_clusters(som_fit(x, scale = "none"), 2), radius)
})

test_that("on a complete graph, the merges equal those of hclust()", {
  withr::local_seed(1)
  codes <- generate_rows(9)
  hits <- sample(5, 9, replace = TRUE)
  unit <- rep(1:9, hits)
  map <- new_map_with_codes(codes, som_grid(c(3, 3)), codes[unit, ])
  distances <- as.matrix(dist(codes))
  local_scale <- apply(distances, 1, sort)[3, ]
  affinity <- exp(-distances^2 / outer(local_scale, local_scale))
  trees <- list(
    affinity = hclust(as.dist(1 - affinity), "average", members = hits),
    ward = hclust(dist(codes[unit, ]), "ward.D2")
  )
  # The codes are unordered on the grid, so the merges are compared before component reassignment.
  nodes <- get_occupied_units(map)
  space <- new_node_space(map, nodes, new_context())
  neighbors <- find_adjacent_units(map$grid, new_context())
  graph <- build_node_graph(nodes, space, neighbors, 1:9, new_context())
  get_row_clusters <- function(k, method) {
    cluster_nodes(nodes, graph, k, method, new_context())[unit]
  }
  for (k in 1:9) {
    expect_same_groups(get_row_clusters(k, "affinity"), cutree(trees$affinity, k)[unit])
    expect_same_groups(get_row_clusters(k, "ward"), cutree(trees$ward, k))
  }
})

test_that("k-means ends with each unit nearest to its own cluster's mean", {
  x <- as.matrix(generate_measurements(300))
  map <- som_fit(x, scale = "none")
  cluster <- predict_clusters(map, 5, "kmeans")
  means <- apply(x, 2, ave, predict(map))
  expect_identical(reference_bmus(means, rowsum(x, cluster) / tabulate(cluster))$unit, cluster)
})

test_that("every map variant is clustered, with clusters in order of decreasing size", {
  for_each_map_variant(function(map, data, name) {
    for (method in c("auto", "affinity", "ward", "kmeans")) {
      clustered <- som_cluster(map, 3, method)
      units <- som_units(clustered)
      expect_setequal(units$cluster, 1:3)
      expect_false(is.unsorted(-rowsum(units$hits, units$cluster)), info = name)
    }
    expect_output(print(summary(clustered)), "Cluster 3")
  })
})

test_that("maps with few distinct rows are clustered", {
  expect_identical(som_units(som_cluster(som_fit(iris, c(1, 1))))$cluster, 1L)
  expect_same_groups(predict_clusters(som_fit(c(1, 1, 5, 5), c(3, 3))), c(1, 1, 2, 2))
  expect_somatlas_error(som_cluster(som_fit(c(1, 1, 5, 5), c(3, 3)), 3), "only 2 units")
})

test_that("a summary gives each cluster's means in original units, largest contrast first", {
  withr::local_seed(1)
  x <- generate_blobs(300)
  map <- som_cluster(som_fit(x), 3)
  profiles <- summary(map)$clusters
  cluster <- predict(map, type = "cluster")
  means <- rowsum(as.matrix(x[1:3]), cluster) / tabulate(cluster)
  expect_equal(profiles$mean, means[cbind(as.character(profiles$cluster), profiles$column)])
  expect_identical(profiles$column[match(cluster[2:3], profiles$cluster)], c("X1", "X2"))
})

test_that("clustering uses no random numbers, and further training removes the clusters", {
  withr::local_seed(1)
  initial_seed <- .Random.seed
  map <- som_cluster(fit_small_map(), 3, "kmeans")
  expect_identical(.Random.seed, initial_seed)
  expect_null(som_units(som_continue(map, generate_measurements()))$cluster)
})

test_that("clusters of a continuum are connected on the grid", {
  map <- som_fit(countries, id = "iso3")
  adjacent <- as.matrix(dist(som_units(map)[c("x", "y")])) < 1.01
  for (method in c("affinity", "ward")) {
    for (k in 3:6) {
      cluster <- som_units(som_cluster(map, k, method))$cluster
      reachable <- adjacent & outer(cluster, cluster, "==")
      for (iteration in 1:7) reachable <- reachable %*% reachable > 0
      expect_equal(nrow(unique(reachable)), k)
    }
  }
})

test_that("a summary gives weighted shares, and true means of ranked columns or marks them", {
  data <- data.frame(iris[1:4], w = rep(c(1, 5), 75))
  map <- som_cluster(som_fit(data, weights = "w", scale = "rank"), 3)
  cluster <- predict(map, type = "cluster")
  profiles <- subset(summary(map)$clusters, column == "Petal.Length")
  weights <- as.vector(rowsum(data$w, cluster))
  expect_equal(profiles$share, weights / 450)
  expect_equal(profiles$mean, as.vector(rowsum(data$Petal.Length * data$w, cluster)) / weights)
  expect_output(print(summary(map)), "by weight")
  map <- som_cluster(som_fit(as_test_parts(data), scale = "rank"), 3)
  expect_true(all(summary(map)$clusters$exact))
  map$original_sums <- NULL
  expect_output(print(summary(map)), " about ")
})
