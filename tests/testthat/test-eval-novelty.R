test_that("the false positive rate is close to `level`, even with few training rows", {
  withr::local_seed(1)
  for (column_count in c(2, 10)) {
    new_rows <- generate_rows(2000, column_count)
    rates <- replicate(8, {
      map <- som_fit(generate_rows(200, column_count))
      mean(som_novelty(map, new_rows, 0.05)$novel)
    })
    expect_close(mean(rates), 0.05, 0.02)
  }
})

test_that("a shifted column is flagged and named", {
  withr::local_seed(1)
  x <- generate_measurements(50)
  outliers <- x[1:3, ]
  for (k in 1:3) outliers[k, k] <- outliers[k, k] + 10 * sd(x[[k]])
  for (distance in c("euclidean", "manhattan", "chebyshev")) {
    novelty <- som_novelty(som_fit(x, distance = distance), outliers)
    expect_identical(novelty$novel, rep(TRUE, 3))
    expect_identical(novelty$column, names(x))
  }
})

test_that("an unseen level and a change in a constant column are novel", {
  x <- cbind(iris, plot = 7)
  outliers <- x[1:3, ]
  outliers$Species <- c("setosa", "rose", "setosa")
  outliers$plot[3] <- 7.1
  novelty <- expect_silent(som_novelty(som_fit(x, vars = 1:6), outliers))
  expect_identical(novelty$novel, c(FALSE, TRUE, TRUE))
  expect_identical(novelty$column[2:3], c("Species", "plot"))
})

test_that("p-values decrease with the distance for every map variant", {
  for_each_map_variant(function(map, data, name) {
    novelty <- som_novelty(map, data, 0.05)
    # Training rows are judged with themselves left out, which can only move them from their codes.
    distance <- unname(predict(map, data, "distance"))
    expect_true(all(novelty$distance >= distance * (1 - 1e-12), na.rm = TRUE), info = name)
    expect_identical(is.na(novelty$p), is.na(novelty$distance), info = name)
    for (rows in split(novelty, (map$rows$weights %||% 1) > 0)) {
      expect_false(is.unsorted(-rows$p[order(rows$distance)], na.rm = TRUE), info = name)
    }
    expect_lt(mean(novelty$novel, na.rm = TRUE), 0.1)
    expect_identical(is.na(novelty$column), is.na(novelty$p) | name == "dist", info = name)
  })
})

test_that("a few new rows do not replace the previous calibration", {
  withr::local_seed(1)
  map <- som_continue(som_fit(generate_rows(1000)), generate_rows(3))
  expect_close(mean(som_novelty(map, generate_rows(2000), 0.05)$novel), 0.05, 0.025)
})

test_that("som_novelty() checks its arguments and accepts zero rows", {
  expect_somatlas_error(som_novelty(fit_small_map(), generate_measurements(), 5), "`level`")
  expect_somatlas_error(som_novelty(fit_small_map()), "`newdata` is missing")
  expect_somatlas_error(som_novelty(som_fit(1, c(1, 1)), 2), "too few rows")
  expect_identical(dim(som_novelty(fit_small_map(), generate_measurements()[0, ])), c(0L, 4L))
})

test_that("the farthest column follows its definition in every metric, dense and sparse", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- generate_rows(60, 30) * (stats::runif(1800) < rep(c(0.2, 0.4, 1), 600))
  x[, c(1, 2, 29, 30)] <- 1:240 / 500
  x[, 3:28] <- add_missing_values(x[, 3:28], 0.1)
  codes <- generate_rows(5, 30) + 0.5
  unit <- rep(c(1:5, NA), 10)
  compute_differences <- function(row, code, distance) {
    if (!distance %in% c("cosine", "correlation")) {
      return(abs(row - code))
    }
    normalize <- function(v) {
      v <- v - (distance == "correlation") * mean(v, na.rm = TRUE)
      v / sqrt(sum(v^2, na.rm = TRUE))
    }
    abs(normalize(row) - normalize(replace(code, is.na(row), NA)))
  }
  for (distances in list("euclidean", "cosine", "correlation", c("manhattan", "correlation"))) {
    layers <- split(1:30, rep(seq_along(distances), each = 30 / length(distances)))
    weights <- c(1, 5)[seq_along(distances)]
    expected <- vapply(1:60, function(i) {
      differences <- unlist(Map(function(columns, distance, weight) {
        weight * compute_differences(x[i, columns], codes[unit[i], columns], distance)
      }, layers, distances, weights))
      unname(which.max(differences)[1])
    }, 0L)
    for (rows in list(x, as_standard_matrix(Matrix::Matrix(x, sparse = TRUE)))) {
      view <- as_matrix_view(rows, new_metric(distances, lengths(layers), weights))
      expect_identical(find_farthest_columns(view, t(codes), unit, new_context()), expected)
    }
  }
})
