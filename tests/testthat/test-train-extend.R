test_that("further training and growth learn a new class", {
  known <- droplevels(iris[51:150, ])
  for (supervise in c(0, 0.5)) {
    map <- som_fit(Species ~ ., known, supervise = supervise)
    for (extend in list(som_continue, function(map, x) som_grow(map, x, 1))) {
      extended <- expect_silent(extend(map, iris[1:50, ]))
      predicted <- predict(extended, iris)
      expect_identical(levels(predicted), c("versicolor", "virginica", "setosa"))
      expect_gt(mean(predicted[1:50] == "setosa"), 0.95)
      expect_gt(mean(as.character(predicted) == iris$Species), 0.9)
    }
  }
})

test_that("new classes can be given as a text vector, and unused levels are not added", {
  map <- som_fit(mtcars[mtcars$cyl < 8, -2], c(4, 3), y = paste0("c", mtcars$cyl[mtcars$cyl < 8]))
  large <- mtcars[mtcars$cyl == 8, -2]
  continued <- som_continue(map, large, y = rep("c8", 14))
  expect_gt(mean(predict(continued, large) == "c8"), 0.8)
  unchanged <- som_continue(map, large, y = factor(rep("c6", 14), c("c6", "c12")))
  expect_identical(levels(predict(unchanged)), c("c4", "c6"))
})

test_that("a constant column is trained on once it varies", {
  withr::local_seed(1)
  generate_table <- function(valve) data.frame(a = rnorm(200), valve = valve, b = rnorm(200))
  before <- generate_table(7)
  after <- generate_table(rep(c(7, 12), 100))
  settings <- list(
    list(), list(scale = "rank"), list(scale = "none"), list(y = gl(2, 100), supervise = 0.2),
    list(vars = list(p = c("a", "valve"), q = "b"), distance = c("manhattan", "euclidean"))
  )
  for (arguments in settings) {
    continued <- som_continue(do.call(som_fit, c(list(before), arguments)), after)
    expect_gt(cor(predict(continued, after, "code")[, "valve"], after$valve), 0.8)
    expect_no_match(capture_printed(continued), "constant")
    expect_lt(mean(som_novelty(continued, generate_table(7))$novel), 0.15)
  }
  grown <- som_grow(som_fit(before), after, 2)
  expect_identical(max(som_codes(grown)[, "valve"]), 12)
  reduced <- som_fit(before, reduce = som_reduce("pca", 2))
  expect_warning(som_continue(reduced, after), "\"valve\" was constant.*Refit")
})

test_that("further training names a column that had no value in the fit", {
  x <- cbind(generate_measurements(), late = NA_real_)
  map <- fit_small_map(x)
  expect_silent(som_continue(map, x))
  expect_warning(som_continue(map, transform(x, late = a)), "\"late\" had no value.*Refit")
})
