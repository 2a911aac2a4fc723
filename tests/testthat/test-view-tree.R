get_node_layer <- function(scene) scene$panels[[1]]$layers[[2]]

test_that("the drawn edges are igraph's minimum spanning tree of the codes", {
  skip_if_not_installed("igraph")
  for (distance in c("euclidean", "manhattan")) {
    map <- som_fit(quakes, c(11, 7), distance = distance)
    weights <- as.matrix(dist(t(map$codes), distance))
    graph <- igraph::graph_from_adjacency_matrix(weights, "undirected", weighted = TRUE)
    expected <- igraph::as_edgelist(igraph::mst(graph), names = FALSE)
    scene <- som_scene(map, "tree")
    nodes <- get_node_layer(scene)
    edges <- scene$panels[[1]]$layers[[1]]
    actual <- matrix(match(edges$x[!is.na(edges$x)], nodes$x), ncol = 2, byrow = TRUE)
    format_edges <- function(ends) paste(pmin(ends[, 1], ends[, 2]), pmax(ends[, 1], ends[, 2]))
    expect_identical(sort(format_edges(actual)), sort(format_edges(expected)))
  }
})

test_that("nodes do not overlap, grow with their hits, and do not use the random stream", {
  for (size in list(c(1, 1), c(2, 1), c(7, 11), c(25, 18))) {
    map <- som_fit(quakes, size)
    seed <- get0(".Random.seed", globalenv())
    nodes <- get_node_layer(som_scene(map, "tree"))
    expect_identical(get0(".Random.seed", globalenv()), seed)
    gaps <- as.matrix(dist(cbind(nodes$x, nodes$y))) - outer(nodes$radius, nodes$radius, "+")
    expect_gte(min(gaps[lower.tri(gaps)], 0), -1e-9)
    expect_false(is.unsorted(nodes$radius[order(map$hits)]))
  }
})

test_that("pies have a sector for each class of a unit, from memory and from parts", {
  map <- som_cluster(som_fit(iris, c(5, 4)), k = 3)
  scene <- som_scene(map, "tree", "Species")
  pies <- scene$panels[[1]]$layers[[4]]
  expect_setequal(paste(pies$id, pies$value), paste(predict(map), iris$Species))
  expect_identical(get_node_layer(scene)$fill, map_cluster_colors(map, NULL)$fill)
  parts <- som_parts(split(iris, 1:3))
  expect_equal(som_scene(map, "tree", "Species", newdata = parts), scene)
  expect_equal(som_scene(map, "tree", newdata = parts), som_scene(map, "tree"))
})

test_that("the tree refuses too many units, and stars together with pies", {
  map <- som_fit(iris, c(5, 4))
  expect_error(som_scene(map, "tree", "Species", vars = 1:2), "only one", class = "somatlas_error")
  expect_error(som_scene(som_fit(iris, c(51, 50)), "tree"), "2,500 units", class = "somatlas_error")
})
