# Loading recipes looks up the time zone, which warns on some systems.
withr::with_envvar(c(TZ = "UTC"), skip_if_not_installed("recipes"))

new_som_recipe <- function(..., rows = iris) {
  step_som(recipes::recipe(Species ~ ., rows), recipes::all_predictors(), ..., id = "map")
}

test_that("step_som() replaces its columns with the map's predictions", {
  rows <- replace(iris, cbind(2, 1:4), NA)
  outputs <- c("position", "unit", "distance")
  prepared <- recipes::prep(new_som_recipe(num_units = 12, output = outputs))
  baked <- recipes::bake(prepared, rows)
  map <- som_fit(iris, c(4, 3))
  expect_named(baked, c("Species", "SOM_x", "SOM_y", "SOM_unit", "SOM_distance"))
  expect_identical(cbind(baked$SOM_x, baked$SOM_y), unname(predict(map, rows, "position")))
  expect_identical(baked$SOM_unit, factor(unname(predict(map, rows)), 1:12))
  expect_identical(baked$SOM_distance, unname(predict(map, rows, "distance")))
  expect_identical(recipes::bake(prepared, rows[0, ]), baked[0, ])
  expect_identical(summary(prepared)$role, c("outcome", rep("predictor", 4)))
  expect_identical(generics::tidy(prepared, 1)$value, c(som_codes(map)))
  expect_identical(generics::tidy(prepared, 1)$unit, rep(1:12, 4))
})

test_that("options, factors and frequency weights are passed to som_fit()", {
  rows <- cbind(iris, long = factor(iris$Sepal.Length > 6))
  counts <- rep(1:3, 50)
  weighted <- cbind(rows, n = recipes::frequency_weights(counts))
  step <- new_som_recipe(options = list(grid = c(3, 2), scale = "range"), rows = weighted)
  expected <- som_fit(rows, c(3, 2), vars = -5, scale = "range", weights = counts)
  expect_same_map(recipes::prep(step)$steps[[1]]$res, expected)
})

test_that("original columns can be kept, and an empty selection is a no-op", {
  kept <- recipes::prep(new_som_recipe(keep_original_cols = TRUE, prefix = "m"))
  expect_named(recipes::bake(kept, NULL), c(names(iris), "mx", "my"))
  empty <- recipes::prep(step_som(recipes::recipe(Species ~ ., iris)))
  expect_identical(as.data.frame(recipes::bake(empty, iris)), iris)
  expect_identical(nrow(generics::tidy(empty, 1)), 0L)
  expect_error(recipes::prep(step_som(kept, Petal.Width, prefix = "m")), "collision")
})

test_that("the step prints, lists its required package and is tunable", {
  recipe <- new_som_recipe()
  step <- recipe$steps[[1]]
  output <- utils::capture.output(messages <- capture_messages(print(step)))
  expect_match(paste(c(output, messages), collapse = ""), "Self-organizing map of.*all_predictors")
  expect_identical(generics::tidy(recipe, 1)$terms, "recipes::all_predictors()")
  expect_true("somatlas" %in% generics::required_pkgs(recipe))
  expect_identical(generics::tunable(recipe)$name, "num_units")
  recipe$steps[[1]] <- stats::update(step, num_units = 6)
  expect_identical(recipes::prep(recipe)$steps[[1]]$res$grid$size, c(3L, 2L))
})

test_that("step_som() rejects invalid arguments when the step is added", {
  expect_somatlas_error(new_som_recipe(output = "units"), "Did you mean \"unit\"")
  expect_somatlas_error(
    new_som_recipe(options = list(distnce = "cosine")), "Did you mean \"distance\""
  )
  expect_somatlas_error(new_som_recipe(num_units = 9, options = list(grid = c(3, 3))), "not both")
  expect_somatlas_error(step_som(iris), "`recipe`")
})

test_that("an outcome supervises the map, and new rows need none", {
  expected <- predict(som_fit(Species ~ ., iris, c(4, 3), supervise = "metric"), iris, "position")
  recipes <- list(
    new_som_recipe(num_units = 12, outcome = "Species"),
    new_som_recipe(num_units = 12, outcome = Species),
    new_som_recipe(num_units = 12, outcome = vars(Species))
  )
  for (recipe in recipes) {
    baked <- recipes::bake(recipes::prep(recipe), iris[1:4])
    expect_identical(cbind(baked$SOM_x, baked$SOM_y), unname(expected))
  }
  prepared <- recipes::prep(new_som_recipe(outcome = "Species", supervise = 0.5))
  expect_identical(prepared$steps[[1]]$res$recipe$outcome$supervise, 0.5)
  expect_named(recipes::bake(prepared, NULL), c("Species", "SOM_x", "SOM_y"))
})
