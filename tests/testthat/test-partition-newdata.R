count_unit_hits <- function(partition, map, context) {
  rows <- get_prepared_rows(partition, map$recipe, context)
  tabulate(get_partition_bmus(partition, map, rows, context)$unit, length(map$hits))
}

test_that("map_reduce_newdata() gives the same value in memory and on partitions", {
  x <- generate_sorted_table(na_rate = 0.1)
  map <- som_fit(x, c(4, 3))
  for (newdata in list(x, as_test_parts(x))) {
    expect_identical(map_reduce_newdata(map, newdata, count_unit_hits, `+`, map), map$hits)
  }
  for (newdata in list(x[0, ], som_parts(list(x[0, ], NULL)))) {
    expect_identical(map_reduce_newdata(map, newdata, count_unit_hits, `+`, map), integer(12))
  }
})

test_that("a table in memory is prepared once for all passes", {
  map <- som_fit(iris, c(4, 3), vars = 1:5, distance = "manhattan")
  x <- transform(iris, Species = replace(as.character(Species), 1, "unknown"))
  expect_length(capture_warnings(som_quality(map, x, "all")), 1)
})

test_that("a partition rejects undeclared fields", {
  partition <- new_partition(iris)
  expect_error(partition$undeclared <- 1, "cannot add binding")
})
