test_that("an uninformative observed value gives about the prior probabilities", {
  withr::local_seed(1)
  y <- gl(2, 300)
  x <- generate_rows(600, 15) + cbind(0, matrix(3 * (y == 2), 600, 14))
  map <- som_fit(x, y = y)
  incomplete <- x[1:40, ]
  incomplete[, -1] <- NA
  messages <- capture_messages(probabilities <- predict(map, rbind(x[1, ], incomplete), "prob"))
  expect_length(messages, 1)
  expect_match(messages, "^40 rows of `newdata` have under a quarter")
  expect_gt(probabilities[1, 1], 0.9)
  expect_lt(max(probabilities[-1, ]), 0.7)
  expect_equal(rowSums(probabilities), rep(1, 41))
  expect_message(predict(map, as_test_parts(as.data.frame(incomplete))), "^40 rows")
  expect_message(som_rows(map, incomplete), "^40 rows")
})

test_that("an informative observed value still decides the class, in every result", {
  x <- iris
  x[c("Sepal.Length", "Sepal.Width", "Petal.Width")] <- NA
  for (reduce in list(NULL, som_reduce("pca", 3))) {
    map <- som_fit(Species ~ ., iris, reduce = reduce)
    classes <- expect_silent(predict(map, x))
    expect_gt(mean(classes == iris$Species), 0.85)
    expect_identical(as.integer(classes), max.col(predict(map, x, "prob"), "first"))
    expect_identical(som_rows(map, x)$.pred, unname(classes))
  }
})

test_that("a numeric outcome is averaged too, which lowers its error", {
  map <- som_fit(mpg ~ ., mtcars)
  x <- mtcars
  x[!names(x) %in% "qsec"] <- NA
  suppressMessages({
    averaged <- predict(map, x)
    from_bmu <- som_units(map)$value[predict(map, x, "unit")]
  })
  expect_lt(mean((averaged - mtcars$mpg)^2), mean((from_bmu - mtcars$mpg)^2))
})
