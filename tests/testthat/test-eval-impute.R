test_that("estimates equal the reference weighted mean plus ridge correction", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  codes <- generate_rows(20, 6)
  loadings <- generate_rows(3, 6)
  model <- list(
    codes = t(codes), priors = 1:20 / 2, rms_distance = 3, temperature = 0.7,
    std_deviations = 1:6 / 2,
    loadings = backsolve(chol(tcrossprod(loadings) + diag(0.3, 3)), loadings, transpose = TRUE)
  )
  estimate_reference <- function(row) {
    observed <- !is.na(row)
    squares <- drop(reference_squared_distances(rbind(row), codes)) / mean(observed)
    weights <- model$priors * exp(-mean(observed) * squares / (0.7 * (min(squares) + 9)))
    weights[rank(squares) > imputation_neighbor_count] <- 0
    weighted_mean <- colSums(codes * weights) / sum(weights)
    covariance <- crossprod(loadings)
    residuals <- (row - weighted_mean) / model$std_deviations
    system <- covariance[observed, observed] + diag(0.3, sum(observed))
    slopes <- solve(system, residuals[observed])
    drop(weighted_mean + model$std_deviations * covariance[, observed] %*% slopes)
  }
  # The rows have no, fewer, as many and more missing values than there are factors.
  rows <- rbind(1:6 / 4, c(0.5, NA, -1, 0, 0, 2), c(NA, 0, NA, 1, NA, 2), c(NA, NA, 0, NA, 1, NA))
  for (x in list(rows, as_standard_matrix(Matrix::Matrix(rows, sparse = TRUE)))) {
    view <- as_matrix_view(x)
    query <- c(
      find_imputation_neighbors(view, model$codes, new_context()),
      list(columns = rep(1:6, 4), counts = rep(6L, 4))
    )
    estimates <- estimate_cells(view, model, query, new_context())
    expect_equal(estimates, c(apply(rows, 1, estimate_reference)))
  }
})

test_that("a sparse matrix is imputed as its dense copy is", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- add_missing_values(pmax(generate_rows(80, 3) %*% generate_rows(3, 12), 0), 0.1)
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (distance in c("euclidean", "manhattan", "cosine")) {
    map <- som_fit(sparse, c(5, 4), distance = distance)
    expect_equal(as.matrix(som_impute(map, sparse)), som_impute(map, x), ignore_attr = TRUE)
  }
})

test_that("parts are imputed as the concatenated table is", {
  withr::local_seed(1)
  x <- generate_sorted_table(2100, na_rate = 0.1)
  x$kind[c(5, 900)] <- NA
  maps <- list(
    som_fit(x, c(5, 4), vars = 1:5), som_fit(x, c(5, 4), keep_rows = FALSE),
    som_fit(x, c(5, 4), reduce = som_reduce("pca", 2))
  )
  for (map in maps) expect_identical(som_impute(map, as_test_parts(x)), som_impute(map, x))
  values <- as.matrix(x[1:4])
  expect_identical(som_impute(map, as_test_parts(values)), som_impute(map, values))
  expect_identical(som_impute(map, som_parts(list(x[0, ]))), x[0, ])

  tables <- list()
  som_impute(map, as_test_parts(x), each = function(table) tables <<- c(tables, list(table)))
  expect_identical(do.call(rbind, tables), som_impute(map, x))
})

test_that("imputed values are more accurate than the BMU's code", {
  withr::local_seed(1)
  x <- generate_rows(200, 4) %*% generate_rows(4, 12) + generate_rows(200, 12) / 3
  incomplete <- add_missing_values(x, 0.1)
  map <- som_fit(incomplete)
  compute_rmse <- function(estimate) sqrt(mean((estimate - x)[is.na(incomplete)]^2))
  code_rmse <- compute_rmse(predict(map, incomplete, "code"))
  expect_lt(compute_rmse(som_impute(map, incomplete)), 0.7 * code_rmse)
})

test_that("observed cells, types and other columns are unchanged", {
  withr::local_seed(1)
  x <- cbind(
    iris,
    count = as.integer(iris$Petal.Length * 10), wide = iris$Petal.Width > 1, same = 7,
    day = as.Date("2020-01-01") + round(iris$Sepal.Length * 10), word = as.character(iris$Species)
  )
  x[] <- lapply(x, add_missing_values, 0.1)
  x$note <- NA
  imputed <- som_impute(som_fit(x, vars = 1:10), x)
  expect_identical(lapply(imputed, attributes), lapply(x, attributes))
  expect_identical(lapply(imputed, typeof), lapply(x, typeof))
  expect_identical(names(which(colSums(is.na(imputed)) > 0)), "note")
  expect_gt(mean(imputed$Species == iris$Species), 0.98)
  imputed[] <- Map(function(new, old) replace(new, is.na(old), NA), imputed, x)
  expect_identical(imputed, x)
})

test_that("a single row is imputed identically as a vector, a matrix row and a data frame", {
  map <- som_fit(iris)
  row <- c(Sepal.Length = 5, Sepal.Width = 3.4, Petal.Length = NA, Petal.Width = 0.2)
  imputed <- som_impute(map, row)
  expect_close(imputed[["Petal.Length"]], 1.5, 0.2)
  expect_identical(som_impute(map, rbind(row, 1, NA))[, 3], c(row = imputed[[3]], 1, NA))
  data_frame <- replace(as.data.frame(t(row)), 3, NA)
  expect_identical(unlist(som_impute(map, data_frame)), imputed)
})

test_that("every map variant with columns imputes missing values", {
  for_each_map_variant(function(map, data, name) {
    if (name == "dist") {
      return(expect_somatlas_error(som_impute(map, data), "dist"))
    }
    rows <- seq(2, 150, 5)
    incomplete <- data
    incomplete[rows, 3] <- NA
    incomplete[3, 2] <- NA
    imputed <- som_impute(map, incomplete)
    expect_identical(class(imputed), class(data))
    expect_false(is.na(imputed[3, 2]), info = name)
    expect_lt(mean(abs(imputed[rows, 3] / data[rows, 3] - 1), na.rm = TRUE), 0.4)
  })
})

test_that("the error for a computed term names the term", {
  map <- som_fit(Temp ~ log(Ozone) + Wind, airquality)
  expect_somatlas_error(som_impute(map, airquality), "log\\(Ozone\\)")
})

test_that("imputation is as accurate after further training on one row", {
  withr::local_seed(1)
  for (x in list(as.matrix(iris[1:4]), as.matrix(quakes[1:4]))) {
    incomplete <- add_missing_values(x, 0.15)
    compute_error <- function(map) {
      mean(abs(scale(som_impute(map, incomplete) - x, FALSE, apply(x, 2, sd))), na.rm = TRUE)
    }
    map <- som_fit(x)
    continued <- som_continue(som_continue(map, x[1, ]), x[2, ])
    expect_lt(compute_error(continued), 1.1 * compute_error(map))
    expect_lt(compute_error(som_grow(map, x[1, ], 100)), 1.1 * compute_error(map))
  }
})

test_that("a column of only NA gets the type that it had in training", {
  x <- data.frame(
    size = 1:40 / 2, count = rep(0:3, each = 10), rare = rep(0:1, c(30, 10)), flag = 1:40 > 20
  )
  maps <- list(som_continue(som_fit(x), x[1, ]), som_fit(x, reduce = som_reduce("pca", 2)))
  for (map in maps) {
    imputed <- som_impute(map, data.frame(size = 19, count = NA, rare = NA, flag = NA))
    expect_identical(lapply(imputed, typeof), lapply(x, typeof))
    expect_gt(imputed$count, 1)
  }
})

test_that("imputed counts match the total of their row under a row transform", {
  counts <- outer(rep(c(1, 100), 20), c(10, 20, 30, 40)) + outer(1:40 %% 3, c(1, 0, 0, 1))
  incomplete <- replace(counts, cbind(1:2, 2), NA)
  imputed <- som_impute(som_fit(counts, c(3, 2), transform = "hellinger"), incomplete)
  expect_equal(imputed[1:2, 2], counts[1:2, 2], tolerance = 0.05)
})
