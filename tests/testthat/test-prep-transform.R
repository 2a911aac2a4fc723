generate_counts <- function(row_count = 60) {
  withr::with_seed(1, {
    rates <- outer(runif(row_count, 1, 9), c(a = 1, b = 3, c = 0.5, d = 2))
    rates * 0 + rpois(length(rates), rates * rexp(length(rates)))
  })
}

get_positive_counts <- function(...) {
  generate_counts(...) + 1
}

test_that("a column transform gives the map of the transformed values, in original units", {
  x <- as.matrix(rock)
  cases <- list(
    list("log", log, exp), list("sqrt", sqrt, function(x) x^2),
    list("asinh", function(x) asinh(x / 5), function(x) 5 * sinh(x)),
    list(
      som_transform("asinh", cofactor = 150), function(x) asinh(x / 150), function(x) 150 * sinh(x)
    )
  )
  x[2, 3] <- NA
  for (case in cases) {
    for (scale in c("sd", "rank", "none")) {
      map <- som_fit(x, c(4, 3), transform = case[[1]], scale = scale)
      expected <- som_fit(case[[2]](x), c(4, 3), scale = scale)
      expect_close(som_codes(map), case[[3]](som_codes(expected)))
      expect_identical(predict(map, x * 1.1), predict(expected, case[[2]](x * 1.1)))
    }
  }
})

test_that("asinh is accurate at every magnitude", {
  x <- c(0, outer(c(-1, 1), 10^seq(-200, 200, 0.5)))
  view <- set_view_transforms(as_matrix_view(cbind(x)), "asinh", 0, 1)
  expect_close(get_column(view, 1), asinh(x), 1e-12, size = 1e-300)
})

test_that("transforms are matched by column or layer, and skip categories", {
  map <- som_fit(iris, vars = list(sepal = 1:2, rest = 3:5), transform = c(
    sepal = "log", Petal.Width = som_transform("asinh", cofactor = 2)
  ))
  methods <- map$recipe$scaling$transforms$method
  expect_identical(methods[1:5], c("log", "log", "none", "asinh", "none"))
  expect_output(print(map), "Petal.Width \\(asinh with")
  all_logs <- som_fit(~., iris, transform = "log")
  expect_close(rowSums(som_codes(all_logs)[, 5:7]), rep(1, nrow(som_codes(all_logs))))
  expect_output(print(som_transform("asinh")), "cofactor 5")
  expect_somatlas_error(som_fit(~., iris, transform = c(Species = "log")), "not numeric")
  expect_somatlas_error(som_fit(iris, transform = c(sepal = "log")), "not a trained column")
  expect_somatlas_error(som_fit(iris, transform = "logs"), "Did you mean \"log\"")
  expect_somatlas_error(som_fit(iris, transform = log), "`transform` must be")
  expect_somatlas_error(som_fit(eurodist, transform = "log"), "does not apply")
  expect_somatlas_error(som_fit(iris[1], transform = "chisq"), "at least 2 numeric")
  expect_somatlas_error(som_transform("log", cofactor = 2), "only to method")
  expect_somatlas_error(som_transform("asinh", cofactor = 0), "positive")
})

test_that("a value outside the domain of its transform is an error that names it", {
  expect_somatlas_error(som_fit(mtcars, transform = "log"), "0 in row 1 .*\"vs\".*above 0")
  map <- som_fit(trees, transform = "sqrt")
  negative <- transform(trees, Height = replace(Height, 4, -2))
  expect_somatlas_error(predict(map, negative), "`newdata` has -2 in row 4 of column \"Height\"")
  expect_somatlas_error(som_continue(map, negative), "-2 in row 4")
  parts <- as_test_parts(negative)
  expect_somatlas_error(som_fit(parts, transform = "hellinger"), "-2 in .*\"Height\"")
  codes <- -trees[1:4, ]
  expect_somatlas_error(som_fit(trees, c(2, 2), init = codes, transform = "log"), "`init` has")
  expect_somatlas_error(som_fit(matrix(0, 3, 3), transform = "chisq"), "positive count")
})

test_that("row transforms give Hellinger and chi-squared distances, and a table gets \"chisq\"", {
  x <- cbind(get_positive_counts(), constant = 2)
  profiles <- x / rowSums(x)
  hellinger <- som_fit(x, c(4, 3), transform = "hellinger")
  expect_close(hellinger$sample$values, sqrt(profiles))
  chisq <- som_fit(as.table(x), c(4, 3))
  expect_close(chisq$sample$values, t(t(profiles) / sqrt(colSums(x) / sum(x))))
  expect_close(rowSums(som_codes(chisq)), rep(mean(rowSums(x)), 12))
  expect_identical(predict(hellinger, x * 1:60), predict(hellinger))
  expect_null(som_fit(as.table(x), scale = "sd")$recipe$scaling$transforms)
})

test_that("transformed maps are the same for sparse input, partitions and weights", {
  skip_if_not_installed("Matrix")
  x <- generate_counts()
  x[7, ] <- 0
  x[9, 2] <- NA
  weights <- rep(1:3, 20)
  for (transform in c("sqrt", "asinh", "hellinger", "chisq")) {
    fit <- function(x, ...) {
      som_fit(x, c(3, 2), transform = transform, scale = "none", method = som_batch(3, 1), ...)
    }
    map <- fit(x)
    sparse <- Matrix::Matrix(x, sparse = TRUE)
    expect_close_maps(fit(sparse), map)
    expect_identical(predict(map, sparse), predict(map))
    expect_close_maps(fit(as_test_parts(x)), map)
    expect_close_maps(fit(x, weights = weights), fit(x[rep(1:60, weights), ]))
  }
  expect_identical(unname(is.na(predict(map))), 1:60 == 7)
  compressed <- som_fit(x^3)
  expect_identical(predict(compressed, sparse^3), predict(compressed))
  large <- generate_counts(110000)
  for (transform in c("sqrt", "chisq")) {
    expect_equivalent_fits(
      as_test_parts(large), large, c(3, 2), transform = transform, method = som_batch(1, 1)
    )
  }
})

test_that("files, kohonen objects, `init` and further training keep the transforms", {
  skip_if_not_installed("kohonen")
  x <- get_positive_counts()^2
  for (transform in list(NULL, "log", "hellinger", "chisq")) {
    map <- som_fit(x, som_grid(c(4, 3), "rect"), transform = transform)
    expect_false(is.null(map$recipe$scaling$transforms))
    copy <- round_trip_map(map)
    expect_close(predict(copy, x, "distance"), predict(map, type = "distance"))
    expect_equal(kohonen::map(as_kohonen(map), x)$unit.classif, unname(predict(map)))
    expect_close_maps(som_fit(x, init = map, transform = transform, method = som_batch(0)), map)
    continued <- som_continue(map, x[1:20, ])
    expect_identical(predict(continued, x[1:20, ]), predict(continued))
    reduced <- som_fit(x, c(4, 3), transform = transform, reduce = som_reduce("pca", 2))
    expect_identical(predict(reduced, x), predict(reduced))
  }
})

test_that("imputed values are in original units, and follow the row total under a row transform", {
  sizes <- rep(c(1, 10, 100), 20)
  complete <- outer(sizes, c(a = 10, b = 20, c = 30)) * (1 + sin(1:180) / 50)
  incomplete <- replace(complete, cbind(1:3, 2), NA)
  for (transform in c("log", "hellinger", "chisq")) {
    map <- som_fit(complete, c(4, 3), transform = transform)
    expect_close(som_impute(map, incomplete)[1:3, 2], complete[1:3, 2], 0.1)
  }
})
