test_that("a formula gives the same map as `y` and `vars`", {
  expected <- fit_small_map(iris, y = "Species", supervise = 0.5)
  expect_same_map(som_fit(Species ~ ., iris, c(4, 3), supervise = 0.5), expected)
  expect_same_map(som_fit(iris, formula = Species ~ ., c(4, 3), supervise = 0.5), expected)
  expect_same_map(som_fit(data = iris, formula = Species ~ ., c(4, 3), supervise = 0.5), expected)
})

test_that("a formula needs no left side", {
  expect_same_map(som_fit(~., iris, c(4, 3)), fit_small_map(iris, vars = 1:5))
  expect_same_map(som_fit(~ . - Species, iris, c(4, 3)), fit_small_map(iris))
  expect_same_map(
    som_fit(~ c + a, generate_measurements(), c(4, 3)), fit_small_map(vars = c("c", "a"))
  )
})

test_that("the dot leaves out the id and the weights", {
  x <- transform(generate_measurements(), name = paste0("r", 1:60), w = 1:3)
  expect_identical(colnames(som_codes(som_fit(~., x, id = "name", weights = "w"))), letters[1:3])
})

test_that("computed terms are applied to new rows, with their constants", {
  x <- generate_measurements()
  power <- 2
  map <- som_fit(~ log(b) + I(pi * a^power) + poly(c, 2), x, c(4, 3))
  power <- 3
  expect_close_maps(map, fit_small_map(cbind(log(x$b), pi * x$a^2, poly(x$c, 2))))
  expect_identical(predict(map, x[7, ]), predict(map)[7])
  expect_length(predict(map, x[0, ]), 0)
  expect_somatlas_error(predict(map, x[-2]), "no column \"b\"")
})

test_that("new rows need not have a computed outcome", {
  map <- som_fit(factor(cyl) ~ mpg + hp, mtcars, c(4, 3))
  expect_identical(predict(map, mtcars[c("hp", "mpg")], "unit"), predict(map, type = "unit"))
})

test_that("a map keeps nothing of its formula's environment", {
  map <- som_fit(Species ~ log(Petal.Width) + scale(Sepal.Width), iris, c(4, 3))
  holds_environment <- function(x) {
    parts <- c(if (is.recursive(x) && !is.environment(x)) as.list(x), attributes(x)[".Environment"])
    is.environment(x) || is.function(x) || any(vapply(Filter(length, parts), holds_environment, NA))
  }
  expect_false(holds_environment(map))
})

test_that("unsupported formulas are rejected", {
  expect_rejected <- function(formula, pattern, ...) {
    expect_somatlas_error(som_fit(formula, iris, ...), pattern)
  }
  expect_rejected(~ Petal.Width * Sepal.Width, "no interactions")
  expect_rejected(Petal.Width + Sepal.Width ~ ., "For several outcomes")
  expect_rejected(~ rank(Petal.Width), "depends on the other rows")
  expect_rejected(~Petal.width, "Did you mean \"Petal.Width\"")
  expect_rejected(Species ~ 1, "no column to train on")
  expect_rejected(~., "`y` cannot be given", y = "Species")
  expect_rejected(~., "`vars` cannot be given", vars = 1:2)
  expect_somatlas_error(som_fit(Species ~ .), "`data`")
  expect_somatlas_error(som_fit(Species ~ ., iris[0, ]), "`data` has no rows")
})
