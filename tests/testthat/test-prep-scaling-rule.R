generate_markers <- function(row_count = 200) {
  deviations <- c(a = 1, b = 2, c = 1, d = 0.2, e = 1.5, f = 1)
  withr::with_seed(1, sapply(deviations, rnorm, n = row_count, mean = 3))
}

generate_incomes <- function(row_count = 200) {
  withr::with_seed(1, data.frame(
    age = runif(row_count, 20, 70), income = exp(rnorm(row_count, 10, 1.5)),
    visits = rbinom(row_count, 1, 0.2) * rexp(row_count), flag = runif(row_count) < 0.07
  ))
}

test_that("scale = \"shared\" centers each column and divides all by their pooled deviation", {
  x <- as.matrix(USArrests)
  scaled <- scale(x, scale = FALSE) / sqrt(mean(apply(x, 2, var)))
  map <- som_fit(x, c(4, 3), scale = "shared")
  expected <- som_fit(scaled, c(4, 3), scale = "none")
  expect_close(som_codes(map, scaled = TRUE), som_codes(expected))
  expect_output(print(map), "one shared standard deviation")
})

test_that("columns of one unit and smooth curves share a divisor, and mixed columns do not", {
  get_scale <- function(x, ...) som_fit(x, c(3, 2), ...)$recipe$scale
  markers <- generate_markers()
  expect_identical(get_scale(markers), "shared")
  expect_identical(get_scale(withr::with_seed(1, add_missing_values(markers, 0.2))), "shared")
  expect_identical(get_scale(markers[, 1:4]), "sd")
  expect_identical(get_scale(markers + rep(100 * 1:6, each = 200)), "sd")
  expect_identical(get_scale(mtcars), "sd")
  expect_identical(get_scale(markers, scale = "sd"), "sd")
  spectra <- outer(markers[, 1], dnorm(1:40, 20, 4)) + rep(1:40, each = 200)
  expect_identical(get_scale(spectra), "shared")
  # The last quarter of each curve has a small but smooth signal.
  curves <- cbind(outer(markers[, 1], rep(1, 30)), outer(markers[, 2], rep(0.02, 10)))
  expect_identical(get_scale(curves), "sd")
  layers <- list(markers = letters[1:6], person = c("age", "flag"))
  expect_identical(get_scale(cbind(markers, generate_incomes()), vars = layers), c("shared", "sd"))
})

test_that("heavy tails are compressed around the median, and binary columns are not", {
  x <- generate_incomes()
  map <- som_fit(x, c(5, 4))
  expect_identical(map$recipe$scaling$transforms$method, c("none", "compress", "compress", "none"))
  robust_sd <- IQR(x$income) / (2 * qnorm(0.75))
  compressed <- asinh((x$income - median(x$income)) / robust_sd)
  expect_close(map$sample$values[, 2], as.vector(scale(compressed)))
  codes <- som_codes(map, scaled = TRUE)[, 2] * sd(compressed) + mean(compressed)
  expect_close(som_codes(map)[, 2], sinh(codes) * robust_sd + median(x$income))
  expect_identical(predict(map, x), predict(map))
  expect_output(print(map), "income and visits \\(heavy tails compressed")
  expect_null(som_fit(x, scale = "sd")$recipe$scaling$transforms)
  expect_null(som_fit(x, transform = "none")$recipe$scaling$transforms)
})

test_that("raw counts of one unit share one asinh and one divisor", {
  counts <- round(exp(1.2 * generate_markers(400)[, c(1, 3, 5, 6)] - 2))
  counts <- cbind(counts, g = rev(counts[, 1]), h = 4 * rev(counts[, 2]))
  map <- som_fit(counts, c(4, 3))
  compressed <- asinh(counts / (2 * median(apply(counts, 2, IQR)) / (2 * qnorm(0.75))))
  expect_close(map$sample$values, som_fit(compressed, c(4, 3), scale = "shared")$sample$values)
  expect_match(capture_printed(map), "one shared standard deviation.*all columns \\(heavy tails")
  expect_equivalent_fits(as_test_parts(counts), counts, c(3, 2), method = som_batch(1, 1))
  # Heavy-tailed columns in different units do not.
  mixed <- counts * rep(100^(1:6), each = 400) + rep(100^(1:6), each = 400)
  expect_identical(som_fit(mixed, c(3, 2))$recipe$scale, "sd")
})

test_that("ratings on one short scale get z-scores, and binary columns share a divisor", {
  ratings <- withr::with_seed(1, sapply(2:7 / 9, rbinom, n = 200, size = 6))
  expect_same_map(som_fit(ratings, c(3, 2)), som_fit(ratings, c(3, 2), scale = "sd"))
  expect_identical(som_fit(ratings > 3, c(3, 2))$recipe$scale, "shared")
})

test_that("one mistyped value leaves the map of the other rows nearly unchanged", {
  compare_maps <- function(row, x, column, clean_map) {
    typo <- x
    typo[row, column] <- 10 * typo[row, column]
    maps <- list(som_fit(typo), clean_map)
    distances <- lapply(maps, function(map) dist(predict(map, x[-row, ], "position")))
    expect_gt(length(unique(predict(maps[[1]])[-row])), 0.85 * length(unique(predict(maps[[2]]))))
    cor(distances[[1]], distances[[2]])
  }
  for (x in list(iris[1:4], rev(faithful))) {
    expect_gt(mean(sapply(c(1, 60, 120), compare_maps, x, 1, som_fit(x))), 0.9)
  }
})

test_that("the automatic choices are the same for whole weights and repeated rows", {
  weights <- rep(c(1, 4, 2, 0), 50)
  for (x in list(generate_incomes(), generate_markers())) {
    x[3, 2] <- NA
    fit <- function(...) som_fit(..., grid = c(3, 2), init = x[5:10, ], method = som_batch(3, 1))
    expect_close_maps(fit(x, weights = weights), fit(x[rep(1:200, weights), ]))
  }
})

test_that("compute_column_quantiles() equals quantile() of the repeated, observed values", {
  values <- cbind(c(5, 1, NA, 3, 9), NA, c(2, 2, 8, -1, 0))
  counts <- c(2, 1, 3, 1, 4)
  probabilities <- c(0, 0.1, 0.5, 0.75, 1)
  expected <- apply(values[rep(1:5, counts), ], 2, quantile, probabilities, na.rm = TRUE)
  expect_close(compute_column_quantiles(values, counts, probabilities), unname(expected))
})

test_that("the automatic choices are the same in memory and in partitions", {
  for (x in list(generate_incomes(), generate_incomes(110000), generate_markers())) {
    expect_equivalent_fits(as_test_parts(x), x, c(3, 2), method = som_batch(1, 1))
  }
})

test_that("a named `scale` sets single columns, and an unnamed `importance` goes by position", {
  map <- som_fit(iris[1:4], c(4, 3), scale = c(Sepal.Length = "rank"))
  expect_close(map$sample$values, cbind((rank(iris[[1]]) - 1) / 149, scale(iris[2:4])))
  expect_output(print(map), "1 column, as ranks: Sepal.Length")
  mixed <- som_fit(trees, c(3, 2), scale = c("none", Height = "range"))
  expect_close(mixed$sample$values, cbind(trees$Girth, (trees$Height - 63) / 24, trees$Volume))
  expect_identical(predict(round_trip_map(mixed), trees), predict(mixed))
  expect_somatlas_error(som_fit(trees, scale = c(Heigth = "rank")), "Did you mean \"Height\"")
  expect_somatlas_error(som_fit(trees, scale = c("sd", "rank")), "2 unnamed values for 3")
  expect_somatlas_error(som_fit(trees, scale = c(Girth = "sd", Girth = "rank")), "twice")

  expect_same_map(
    som_fit(iris, importance = c(1, 2, 0, 1)),
    som_fit(iris, importance = c(Sepal.Width = 2, Petal.Length = 0))
  )
  expect_same_map(
    som_fit(trees, importance = 3:1), som_fit(trees, importance = c(Girth = 3, Height = 2))
  )
  expect_somatlas_error(som_fit(trees, importance = 1:2), "each of the 3 trained columns")
})

test_that("removing a few rows rarely mirrors the default map", {
  count_mirrored <- function(x, removed_count) {
    reference <- predict(som_fit(x), type = "position")
    sum(replicate(40, {
      positions <- predict(som_fit(x[-sample(nrow(x), removed_count), ]), x, "position")
      any(diag(cor(positions, reference)) < 0)
    }))
  }
  withr::local_seed(1)
  expect_lte(count_mirrored(countries, 12), 1)
  expect_lte(count_mirrored(mtcars, 1), 1)
})
