incomplete_iris <- replace(cbind(iris, group = gl(2, 1, 150)), cbind(1:4, 1:4), NA)

new_workflow <- function(model, preprocessor = Species ~ .) {
  workflows::workflow(preprocessor, model)
}

test_that("a classification model predicts like the map of som_fit()", {
  fitted <- parsnip::fit(som_model("classification", units = 20), Species ~ ., incomplete_iris)
  map <- som_fit(Species ~ ., incomplete_iris, c(5, 4), supervise = "metric")
  expect_identical(predict(fitted, incomplete_iris)$.pred_class, unname(predict(map)))
  probabilities <- predict(fitted, incomplete_iris, type = "prob")
  expect_named(probabilities, paste0(".pred_", levels(iris$Species)))
  expect_equal(as.matrix(probabilities), predict(map, incomplete_iris, "prob"), ignore_attr = TRUE)
  expect_identical(nrow(predict(fitted, incomplete_iris[7, ], type = "prob")), 1L)
  units <- predict(fitted, incomplete_iris, type = "raw", opts = list(type = "unit"))
  expect_identical(unname(units), unname(predict(map, incomplete_iris, "unit")))
  expect_s3_class(parsnip::extract_fit_engine(fitted), "som_map")
})

test_that("a regression model takes engine arguments, case weights and several outcomes", {
  model <- som_model("regression", supervise = 0.5) |>
    parsnip::set_engine("somatlas", scale = "range")
  counts <- rep(1:2, 16)
  weights <- hardhat::frequency_weights(counts)
  fitted <- parsnip::fit(model, mpg ~ wt + hp, mtcars, case_weights = weights)
  map <- som_fit(mpg ~ wt + hp, mtcars, supervise = 0.5, scale = "range", weights = counts)
  expect_identical(predict(fitted, mtcars)$.pred, unname(predict(map, mtcars)))

  formula <- cbind(mpg, qsec) ~ wt + hp
  predicted <- predict(parsnip::fit(som_model("regression"), formula, mtcars), mtcars)
  expect_named(predicted, c(".pred_mpg", ".pred_qsec"))
  expected <- predict(som_fit(formula, mtcars, supervise = "metric"), mtcars)
  expect_equal(as.matrix(predicted), expected, ignore_attr = TRUE)
  workflow <- new_workflow(som_model("regression"), mpg + qsec ~ wt + hp)
  expect_identical(predict(parsnip::fit(workflow, mtcars), mtcars), predicted)
})

test_that("a specification prints, updates and rejects invalid arguments", {
  model <- update(som_model("classification"), units = 6)
  expect_output(print(model), "Self-organizing map.*units = 6")
  fitted <- parsnip::fit_xy(model, iris[1:4], iris$Species)
  expect_identical(fitted$fit$grid$size, c(3L, 2L))
  expect_error(som_model("clustering"), "`mode`", class = "somatlas_error")
  model <- parsnip::set_engine(model, "somatlas", grid = c(2, 2))
  expect_error(parsnip::fit(model, Species ~ ., iris), "not both", class = "somatlas_error")
})

test_that("tune_grid() tunes the number of units and the supervision", {
  set.seed(1)
  folds <- rsample::vfold_cv(incomplete_iris, 3, strata = Species)
  model <- som_model("classification", units = tune::tune(), supervise = tune::tune())
  grid <- expand.grid(units = c(1, 24), supervise = c("metric", "0.5"), stringsAsFactors = FALSE)
  tuned <- tune::tune_grid(new_workflow(model), folds, grid = grid)
  expect_identical(nrow(tune::collect_notes(tuned)), 0L)
  metrics <- tune::collect_metrics(tuned)
  accuracy <- metrics[metrics$.metric == "accuracy", ]
  is_constant <- accuracy$units == 1 & accuracy$supervise == "0.5"
  expect_lt(accuracy$mean[is_constant], 0.4)
  expect_gt(accuracy$mean[accuracy$units == 24 & accuracy$supervise == "metric"], 0.9)

  best <- tune::select_best(tuned, metric = "accuracy")
  fitted <- parsnip::fit(tune::finalize_workflow(new_workflow(model), best), incomplete_iris)
  expect_gt(mean(predict(fitted, incomplete_iris)$.pred_class == iris$Species), 0.9)
})

test_that("tune_grid() builds its own grid for a model after a supervised step", {
  set.seed(1)
  recipe <- recipes::recipe(mpg ~ ., mtcars) |>
    step_som(recipes::all_predictors(), outcome = mpg, num_units = tune::tune())
  model <- som_model("regression", units = tune::tune(), supervise = tune::tune())
  tuned <- tune::tune_grid(new_workflow(model, recipe), rsample::vfold_cv(mtcars, 2), grid = 3)
  metrics <- tune::collect_metrics(tuned)
  expect_true(all(metrics$units >= 9 & metrics$units <= 400 & metrics$supervise <= 0.9))
  rmse <- metrics$mean[metrics$.metric == "rmse"]
  expect_length(rmse, 3)
  expect_lt(max(rmse), sd(mtcars$mpg))
})

test_that("a saved workflow predicts in a new session", {
  fitted <- parsnip::fit(new_workflow(som_model("classification", units = 12)), iris)
  path <- withr::local_tempfile()
  saveRDS(fitted, path)
  predicted <- callr::r(args = list(path), function(path) {
    library(somatlas)
    library(workflows)
    predict(readRDS(path), iris)
  })
  expect_identical(predicted, predict(fitted, iris))
})
