skip_if_not_installed("generics")

test_that("tidy() and glance() return the unit and quality tables as tibbles", {
  map <- fit_small_map(replace(generate_measurements(), cbind(4, 1:3), NA))
  expect_s3_class(generics::tidy(map), "tbl_df")
  expect_identical(as.list(generics::tidy(map)), as.list(som_units(map)))
  expect_identical(as.list(generics::glance(map)), c(som_quality(map), units = 12L, nobs = 59L))
  new <- generics::glance(map, generate_measurements(7), measures = "distortion")
  expect_named(new, c("distortion", "units", "nobs"))
  expect_identical(new$nobs, 7L)
  expect_somatlas_error(generics::tidy(map, conf.int = TRUE), "Unknown argument")
})

test_that("augment() keeps the data's rows and columns, and adds only dot-prefixed columns", {
  map <- som_cluster(fit_small_map(iris, y = "Species"), 2)
  rows <- replace(iris, cbind(2, 1:4), NA)
  augmented <- generics::augment(map, iris, newdata = rows)
  expect_identical(as.list(augmented), c(rows, som_rows(map, rows)[-1]))
  expect_identical(generics::augment(map, augmented), augmented)
  expect_identical(as.list(generics::augment(map)), as.list(som_rows(map)))
})

test_that("augment() stores row names of a data frame or matrix in .rownames", {
  map <- fit_small_map(USArrests)
  augmented <- generics::augment(map, USArrests)
  expect_identical(augmented$.rownames, rownames(USArrests))
  expect_identical(generics::augment(map)$.rownames, rownames(USArrests))
  expect_equal(generics::augment(map, as.matrix(USArrests)), augmented)
})
