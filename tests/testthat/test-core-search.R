for (name in names(edge_cases)) {
  test_that(paste("every kernel finds the reference BMUs with", name), {
    withr::local_seed(1)
    for (na_fraction in c(0, 0.2)) {
      expect_exact_search(
        generate_edge_case(edge_cases[[name]], 101, unit_count = 5, column_count = 1, na_fraction)
      )
      expect_exact_search(
        generate_edge_case(edge_cases[[name]], 301, unit_count = 77, column_count = 4, na_fraction)
      )
      expect_exact_search(
        generate_edge_case(edge_cases[[name]], 99, unit_count = 141, column_count = 35, na_fraction)
      )
    }
  })
}

test_that("BMUs are exact with thousands of simultaneous candidates", {
  withr::local_seed(2)
  for (name in c("near ties", "exact ties", "rows far from all codes")) {
    expect_exact_search(
      generate_edge_case(
        edge_cases[[name]], 50, unit_count = 4300, column_count = 3, na_fraction = 0.2
      )
    )
  }
})

test_that("BMUs are exact with 1,001 columns", {
  withr::local_seed(3)
  expect_exact_search(
    generate_edge_case(
      edge_cases$`near ties`, 60, unit_count = 20, column_count = 1001, na_fraction = 0.1
    )
  )
})

test_that("BMUs are exact when rows are split among threads", {
  withr::local_seed(4)
  for (na_fraction in c(0, 0.2)) {
    case <- generate_edge_case(
      edge_cases$`near ties`, 9001, unit_count = 130, column_count = 9, na_fraction
    )
    expect_exact_search(case, threads = 1:3)
  }
})

test_that("ties go to the lowest unit index", {
  expect_identical(predict(new_chain_map(c(5, 1, 3, 1)), c(1, 2, 4)), c(2L, 2L, 1L))
})

test_that("distances are Euclidean and not squared", {
  map <- new_chain_map(rbind(c(0.1, 0.4, 0.5), c(9, 9, 9)))
  expect_equal(predict(map, c(1, 0, 0), "distance"), sqrt(1.22))

  map <- new_chain_map(rbind(c(3, 0), c(2, 2)))
  expect_identical(predict(map, c(0, 0)), 2L)
  expect_equal(predict(map, c(0, 0), "distance"), sqrt(8))
})

test_that("distances use the observed columns and are rescaled to the full column count", {
  map <- new_chain_map(rbind(c(0, 0), c(10, 100)))
  expect_identical(predict(map, c(9, NA)), 2L)
  expect_equal(predict(map, c(9, NaN), "distance"), sqrt(2))
})
