outcome_names <- c("Petal.Length", "Petal.Width")
incomplete_outcomes <- replace(iris[1:4], cbind(c(1:30, 21:40), rep(3:4, c(30, 20))), NA)

test_that("each of several outcomes is predicted as if it were the only one", {
  map <- som_fit(cbind(Petal.Length, Petal.Width) ~ ., incomplete_outcomes, c(5, 4))
  expect_identical(map$recipe$variables$name, names(iris)[1:2])
  predicted <- predict(map, iris[1:2])
  expect_identical(colnames(predicted), outcome_names)
  for (name in outcome_names) {
    single <- som_fit(incomplete_outcomes, c(5, 4), name, vars = 1:2)
    expect_close(predicted[, name], predict(single, iris))
    expect_close(som_rows(map)[[paste0(".pred_", name)]], som_rows(single)$.pred)
    expect_close(som_units(map)[[paste0("value_", name)]], som_units(single)$value)
  }
  expect_identical(dim(predict(map, iris[1, ])), c(1L, 2L))
  expect_output(print(map), "Outcome: +Petal.Length and Petal.Width")
  expect_match(som_scene(map, "values")$title, "Petal.Length")
})

test_that("a formula, names, a table and partitions specify the same outcomes", {
  for (supervise in list(0, 0.5, "metric")) {
    fit <- function(...) som_fit(..., grid = c(5, 4), supervise = supervise)
    formula <- cbind(Petal.Length, Petal.Width) ~ .
    expected <- predict(fit(formula, incomplete_outcomes), iris)
    expect_gt(min(diag(cor(expected, iris[outcome_names]))), 0.8)
    expect_identical(predict(fit(incomplete_outcomes, y = outcome_names), iris), expected)
    expect_identical(predict(fit(iris[1:2], y = incomplete_outcomes[3:4]), iris), expected)
    y <- unname(as.matrix(incomplete_outcomes[3:4]))
    expect_identical(predict(fit(incomplete_outcomes, y = y), iris), expected)
    expect_close(predict(fit(formula, as_test_parts(incomplete_outcomes)), iris), expected, 1e-6)
  }
})

test_that("the unit of one outcome does not change the predictions of another", {
  for (supervise in list(0.5, "metric")) {
    predict_first <- function(formula) {
      predict(som_fit(formula, mtcars, c(4, 3), supervise = supervise), mtcars[c("wt", "hp")])
    }
    scaled <- predict_first(cbind(mpg, time = 1024 * qsec) ~ wt + hp)
    expect_identical(colnames(scaled), c("mpg", "time"))
    expect_close(scaled[, 1], predict_first(cbind(mpg, qsec) ~ wt + hp)[, 1])
  }
})

test_that("further training and som_compare() use all outcomes", {
  map <- som_fit(iris[1:75, 1:4], c(4, 3), outcome_names, supervise = 0.3)
  continued <- som_continue(map, iris[76:150, ])
  expect_close(rowSums(continued$labels$sums)[1:2], unname(colSums(iris[3:4])))
  grids <- list(c(1, 1), c(5, 4))
  comparison <- suppressMessages(som_compare(iris[1:4], grids, y = outcome_names))
  expect_close(comparison$error[1], 1, 0.1)
  expect_lt(comparison$error[2], 0.6)
})

test_that("classes, duplicates and files are rejected for several outcomes", {
  expect_somatlas_error(som_fit(cbind(Species, Petal.Width) ~ ., iris), "\"Species\" in `y`")
  expect_somatlas_error(som_fit(iris, y = c("Petal.Width", "Petal.Width")), "twice")
  expect_somatlas_error(som_fit(iris, y = c("Petal.Width", "Petal.Lenght")), "Did you mean")
  map <- som_fit(iris, c(2, 2), outcome_names)
  expect_somatlas_error(get_written_lines(map), "several outcomes")
})
