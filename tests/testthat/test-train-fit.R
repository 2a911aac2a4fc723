edge_case_tables <- list(
  `one row` = generate_measurements(1),
  `one column` = generate_measurements()[1],
  `two rows` = generate_measurements(2),
  `duplicate rows` = generate_measurements(3)[rep(1:3, 20), ],
  `identical rows` = generate_measurements(1)[rep(1, 20), ],
  `columns that are copies` = data.frame(a = 1:9, b = 1:9, c = -(1:9)),
  `more columns than rows` = t(as.matrix(generate_measurements(150))),
  `one huge outlier` = rbind(generate_measurements(), c(1e100, 1, 1)),
  `columns never seen together` = data.frame(a = c(1:5, rep(NA, 5)), b = c(rep(NA, 5), 1:5))
)

for (name in names(edge_case_tables)) {
  test_that(paste("a table with", name, "gives a usable map"), {
    withr::local_seed(1)
    x <- edge_case_tables[[name]]
    for (grid in list(NULL, c(1, 1), c(1, 5), c(11, 7))) {
      for (init in c("pca", "sample", "random")) {
        map <- som_fit(x, grid, init = init)
        results <- c(som_codes(map), predict(map, x, "distance"), predict(map, x, "position"))
        expect_true(all(is.finite(results)))
        expect_identical(predict(map, x), predict(map))
      }
      expect_identical(sum(som_units(map)$hits), nrow(som_rows(map)))
      expect_output(print(summary(map)), "som_map")
    }
  })
}

test_that("a map works the same after saveRDS()", {
  map <- fit_small_map(iris, scale = "rank")
  file <- withr::local_tempfile()
  saveRDS(map, file)
  expect_identical(readRDS(file), map)
  expect_identical(predict(readRDS(file), iris), predict(map))
})

test_that("a map holds only plain vectors", {
  types <- rapply(unclass(fit_small_map(iris)), typeof)
  expect_identical(setdiff(types, c("logical", "integer", "double", "character")), character())
})

test_that("a map keeps far less than its training data", {
  withr::local_seed(1)
  rows <- generate_rows(5000, 200)
  expect_lt(object.size(fit_initial_map(rows, c(4, 3))), object.size(rows) / 5)
})

test_that("using a map does not change the random number state", {
  withr::local_seed(1)
  map <- fit_small_map()
  before <- .Random.seed
  for (type in c("unit", "distance", "position", "code")) predict(
    map, generate_measurements(), type
  )
  list(som_rows(map), som_units(map), som_quality(map, generate_measurements()), summary(map))
  expect_identical(.Random.seed, before)
})
