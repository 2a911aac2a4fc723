# supervise = "metric" compared with ranger's random forest, both with their defaults.
# Usage: Rscript bench/supervised.R DATA [held_out] [tuning] [time]
# The tables come from R packages, so DATA is not read.

source("bench/timing.R")
source("bench/supervised-tables.R")

predict_with_map <- function(training, test) {
  map <- suppressMessages(som_fit(y ~ ., training, supervise = "metric", threads = 1))
  # A fold may lack a rare level, or have few values in a row.
  predicted <- suppressMessages(suppressWarnings(
    predict(map, test, if (is.factor(test$y)) "prob" else "value")
  ))
  replace_empty_predictions(predicted, training$y)
}

# A row without any value has no prediction, so it is scored with the training rows' mean.
replace_empty_predictions <- function(predicted, y) {
  is_empty <- !stats::complete.cases(predicted)
  mean <- if (is.factor(y)) proportions(table(y)) else mean(y)
  replace(predicted, is_empty, rep(mean, each = sum(is_empty)))
}

find_mode <- function(values) {
  names(which.max(table(values)))
}

# ranger 0.14 rejects missing values, so they become the training rows' median or mode.
predict_with_forest <- function(training, test) {
  for (name in names(training)) {
    values <- training[[name]]
    fill <- if (is.numeric(values)) median(values, na.rm = TRUE) else find_mode(values)
    if (anyNA(values)) training[[name]][is.na(values)] <- fill
    if (anyNA(test[[name]])) test[[name]][is.na(test[[name]])] <- fill
  }
  forest <- ranger::ranger(y ~ ., training, probability = is.factor(test$y), num.threads = 1)
  predict(forest, test, num.threads = 1)$predictions
}

# The area under the ROC curve, from the ranks of the positive rows.
compute_auc <- function(scores, is_positive) {
  positive_count <- sum(is_positive)
  (mean(rank(scores)[is_positive]) - (positive_count + 1) / 2) / sum(!is_positive)
}

# `predicted` is a matrix with one row per element of `y`. Probabilities are floored at 0.001,
# because a forest can give exactly 0.
score_predictions <- function(predicted, y) {
  if (!is.factor(y)) {
    return(c(rmse = sqrt(mean((predicted - y)^2))))
  }
  c(
    accuracy = 100 * mean(max.col(predicted, "first") == as.integer(y)),
    log_loss = -mean(log(pmax(predicted[cbind(seq_along(y), as.integer(y))], 0.001))),
    auc = if (nlevels(y) == 2) compute_auc(predicted[, 2], as.integer(y) == 2) else NA
  )
}

# Five-fold cross-validation, stratified by the outcome.
cross_validate <- function(predict_fold, rows) {
  set.seed(1)
  folds <- split(order(rows$y, runif(nrow(rows))), seq_len(nrow(rows)) %% 5)
  predicted <- lapply(folds, function(test) as.matrix(predict_fold(rows[-test, ], rows[test, ])))
  score_predictions(do.call(rbind, predicted), rows$y[unlist(folds)])
}

# Prints the results for classes, and returns those for numbers.
compare_on_tables <- function(tables) {
  results <- lapply(tables, function(read_table) {
    rows <- read_table()
    c(
      rows = nrow(rows), map = cross_validate(predict_with_map, rows),
      ranger = cross_validate(predict_with_forest, rows)
    )
  })
  has_classes <- vapply(results, function(result) "map.accuracy" %in% names(result), NA)
  classes <- do.call(rbind, results[has_classes])
  numbers <- do.call(rbind, results[!has_classes])
  ratio <- numbers[, "map.rmse"] / numbers[, "ranger.rmse"]
  print(round(rbind(classes, mean = colMeans(classes)), 3))
  rbind(cbind(numbers, ratio), median = c(NA, NA, NA, median(ratio)))
}

# 100,000 training rows of 30 columns, of which five determine the class. The forest has 20 of
# its default 500 trees, which are independent and take equal time.
measure_time <- function() {
  set.seed(1)
  x <- matrix(rnorm(110000 * 30), ncol = 30)
  signal <- x[, 1] * x[, 2] + sin(2 * x[, 3]) + abs(x[, 4]) - 0.8 + x[, 5] / 2
  rows <- data.frame(x, y = factor(signal + rnorm(nrow(x), sd = 0.5) > 0))
  test <- rows[-(1:100000), ]
  measure_fit <- function(fit, get_classes) {
    seconds <- sum(system.time(model <- fit(y ~ ., rows[1:100000, ]))[1:2])
    c(
      cpu_seconds = seconds, accuracy = 100 * mean(get_classes(predict(model, test)) == test$y),
      megabytes = length(serialize(model, NULL)) / 1e6
    )
  }
  rbind(
    map = measure_fit(function(...) som_fit(..., supervise = "metric", threads = 1), identity),
    ranger_20_trees = measure_fit(
      function(...) ranger::ranger(..., num.trees = 20, num.threads = 1, verbose = FALSE),
      ranger::predictions
    )
  )
}

run_jobs(list(
  held_out = function() compare_on_tables(held_out_tables),
  tuning = function() compare_on_tables(tuning_tables),
  time = measure_time
))
