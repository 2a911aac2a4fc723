fit_clustered_iris <- function() som_cluster(som_fit(iris, c(6, 4)), 3)

test_that("named clusters are a factor in predictions, tables and summaries", {
  map <- fit_clustered_iris()
  labels <- c("Wide", "Côte d'Ivoire", "a \"b\"")
  named <- som_relabel(map, labels)
  expected <- factor(labels, labels)[predict(map, type = "cluster")]
  expect_identical(unname(predict(named, type = "cluster")), expected)
  expect_identical(unname(predict(named, as_test_parts(iris), "cluster")), expected)
  expect_identical(unname(predict(named, iris[0, ], "cluster")), expected[0])
  expect_identical(som_rows(named, iris)$.cluster, expected)
  expect_identical(levels(som_units(named)$cluster), labels)
  expect_identical(levels(summary(named)$clusters$cluster), labels)
  expect_output(print(named), paste0("Wide (", sum(expected == "Wide"), ")"), fixed = TRUE)
  expect_identical(som_units(round_trip_map(named))$cluster, som_units(named)$cluster)
})

test_that("labels are matched by current name or number, and equal labels merge", {
  map <- fit_clustered_iris()
  cluster <- som_units(map)$cluster
  named <- som_relabel(map, c("3" = "C", "1" = "A"))
  expect_identical(som_units(named)$cluster, factor(c("A", "2", "C"), c("A", "2", "C"))[cluster])
  merged <- som_relabel(named, c(C = "A", "2" = "B"))
  expect_identical(som_units(merged)$cluster, factor(c("A", "B", "A"))[cluster])
  reordered <- som_relabel(map, factor(c("A", "B", "C"), c("C", "unused", "B", "A")))
  expect_identical(som_units(reordered)$cluster, factor(LETTERS[1:3], LETTERS[3:1])[cluster])
})

test_that("one label per unit defines clusters on a map that has none", {
  labels <- rep(c(10, 9), each = 12)
  map <- som_relabel(som_fit(iris, c(6, 4)), labels)
  expect_identical(som_units(map)$cluster, factor(labels))
  expect_output(print(map), "2, by unit labels")
})

test_that("invalid labels are rejected", {
  map <- fit_clustered_iris()
  expect_somatlas_error(som_relabel(map), "`labels` is missing")
  expect_somatlas_error(som_relabel(map, c("A", "B")), "one value per cluster")
  expect_somatlas_error(som_relabel(map, c("A", NA, "B")), "position 2")
  expect_somatlas_error(som_relabel(map, list("A", "B", "C")), "must be a character vector")
  expect_somatlas_error(som_relabel(map, c("4" = "A")), "unknown cluster")
  expect_somatlas_error(som_relabel(map, c("1" = "A", "1" = "B")), "twice")
  expect_somatlas_error(som_relabel(som_fit(iris, c(6, 4)), "A"), "has no clusters")
})
