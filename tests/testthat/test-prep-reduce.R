generate_rings <- function(sizes, ratio, noise) {
  angle <- runif(sum(sizes), 0, 2 * pi)
  rep(c(1, ratio), sizes) * cbind(cos(angle), sin(angle)) + rnorm(2 * sum(sizes), 0, noise)
}

generate_noisy_classes <- function(classes, noise_columns) {
  cbind(20 * generate_rows(length(classes), noise_columns), rnorm(classes, 8 * as.integer(classes)))
}

for (method in c("pca", "lda", "kernel", "random")) {
  fit_reduced_map <- function(x = iris[1:4], y = iris$Species, ...) {
    reduce <- som_reduce(method)
    withr::with_seed(1, fit_small_map(x, y = y, reduce = reduce, method = short_methods$batch, ...))
  }

  test_that(paste("the", method, "reduction applies to new rows and keeps original columns"), {
    map <- fit_reduced_map()
    expect_identical(predict(map, iris[4:1], "distance"), predict(map, type = "distance"))
    expect_identical(predict(map, iris[7, ], "unit"), predict(map, type = "unit")[7])
    expect_length(predict(map, iris[0, ], "unit"), 0)
    expect_named(som_codes(map)[1, ], names(iris)[1:4])
    expect_gt(cor(predict(map, iris, "code")[, 3], iris$Petal.Length), 0.9)
  })

  test_that(paste("the", method, "reduction handles empty rows and extreme values"), {
    map <- fit_reduced_map(rbind(iris[1:4], NA), iris$Species[c(1:150, 1)])
    expect_close_maps(map, fit_reduced_map())
    expect_identical(unname(which(is.na(predict(map, type = "unit")))), 151L)
    for (factor in c(1e200, 1e-200)) {
      codes <- som_codes(fit_reduced_map(iris[1:4] * factor, scale = "none")) / factor
      expect_close(codes, som_codes(fit_reduced_map(scale = "none")), 1e-6)
    }
    expect_warning(units <- predict(map, iris[1:4] * 1e200, "unit"), "outside the training range")
    expect_false(anyNA(units))
  })
}

test_that("PCA trains on the scores that prcomp() gives", {
  fit <- function(x, ...) fit_small_map(x, method = short_methods$batch, ...)
  map <- fit(iris, reduce = som_reduce("pca", 2))
  direct <- fit(prcomp(iris[1:4], scale. = TRUE)$x[, 1:2], scale = "none")
  expect_close(predict(map, type = "distance"), predict(direct, type = "distance"))
  expect_identical(colnames(som_codes(map, scaled = TRUE)), c("PC1", "PC2"))
})

test_that("a random projection approximately preserves distances", {
  withr::local_seed(1)
  rows <- generate_rows(40, 600)
  compute_radii <- function(...) predict(som_fit(rows, c(1, 1), ...), type = "distance")
  expect_close(compute_radii(reduce = som_reduce("random")), compute_radii(), 0.2)
})

test_that("a missing value is imputed from correlated columns", {
  map <- som_fit(iris, c(8, 5), reduce = som_reduce("pca", 2))
  codes <- predict(map, transform(iris, Petal.Length = NA, Sepal.Length = NA), "code")
  expect_lt(mean(abs(codes[, "Petal.Length"] - iris$Petal.Length)), 0.35)
})

test_that("two units split concentric rings only after the kernel reduction", {
  withr::local_seed(1)
  for (case in list(
    list(c(100, 100), 3, 0.1), list(c(150, 50), 5, 0.2), list(c(50, 50), 1.5, 0.02),
    list(c(1000, 3000), 2, 0.08)
  )) {
    x <- do.call(generate_rings, case)
    ring <- rep(1:2, case[[1]])
    expect_lt(compute_purity(predict(som_fit(x, som_grid(2))), ring), 0.85)
    map <- som_fit(x, som_grid(2), reduce = som_reduce("kernel"))
    expect_gt(compute_purity(predict(map), ring), 0.99)
    expect_gt(compute_purity(predict(map, do.call(generate_rings, case)), ring), 0.95)
  }
})

test_that("outliers do not dominate the kernel reduction", {
  withr::local_seed(1)
  x <- rbind(generate_rings(c(100, 100), 3, 0.1), c(40, 40), c(41, 40), c(-60, 0))
  map <- som_fit(x, c(2, 1), scale = "none", reduce = som_reduce("kernel", 2))
  expect_gt(compute_purity(predict(map)[1:200], gl(2, 100)), 0.99)
})

test_that("LDA finds classes under noise, even with more columns than rows", {
  withr::local_seed(1)
  y <- gl(3, 50)
  for (noise_columns in c(10, 400)) {
    x <- generate_noisy_classes(y, noise_columns)
    new <- generate_noisy_classes(y, noise_columns)
    score_fit <- function(...) compute_purity(predict(fit_small_map(x, y = y, ...), new, "unit"), y)
    expect_lt(score_fit(scale = "none"), 0.6)
    expect_gt(score_fit(scale = "none", reduce = som_reduce("lda")), 0.95)
    expect_gt(score_fit(reduce = som_reduce("lda")), 0.95)
  }
})

test_that("LDA finds a discriminant direction that is not aligned with any column", {
  withr::local_seed(1)
  y <- gl(2, 100)
  x <- generate_noisy_classes(y, 6) * rep(c(rep(50, 6), 1), each = 200)
  map <- fit_small_map(x %*% qr.Q(qr(generate_rows(7, 7))), y = y, reduce = som_reduce("lda"))
  expect_gt(compute_purity(predict(map, type = "unit"), y), 0.98)
})

test_that("invalid reductions are rejected", {
  expect_fit_error <- function(pattern, ...) {
    expect_somatlas_error(fit_small_map(iris, ...), pattern)
  }
  lda <- som_reduce("lda")
  expect_fit_error("som_reduce\\(\"pca\"\\)", reduce = "pca")
  expect_fit_error("needs classes", reduce = lda)
  expect_fit_error("needs classes", reduce = lda, y = "Petal.Width")
  expect_fit_error("two classes", reduce = lda, y = rep("a", 150))
  expect_fit_error(
    "`importance`.*\"lda\"", reduce = lda, y = "Species", importance = c(Petal.Width = 2)
  )
  expect_fit_error("`dims` is 3.*2 at most", reduce = som_reduce("lda", 3), y = "Species")
  expect_fit_error("`dims` is 5.*4 at most", reduce = som_reduce("pca", 5))
  expect_fit_error("`bandwidth` is so narrow", reduce = som_reduce("kernel", bandwidth = 1e-9))
  expect_fit_error("`bandwidth` is so wide", reduce = som_reduce("kernel", bandwidth = 1e9))
  expect_fit_error(
    "merges all layers",
    reduce = som_reduce(), vars = list(a = 1:2, b = 3:4), distance = c("cosine", "manhattan")
  )
  expect_somatlas_error(som_reduce("pca", bandwidth = 1), "`bandwidth` applies only")
})

test_that("a kernel stage gives the affinity-weighted mean of the landmarks' coordinates", {
  withr::local_seed(1)
  stage <- list(
    landmarks = t(generate_rows(7, 3)), mass = proportions(1:7), widths = 1:7 / 5,
    places = generate_rows(7, 2), dims = 2L
  )
  x <- rbind(generate_rows(20, 3), 1e6)
  distances <- sqrt(reference_squared_distances(x, t(stage$landmarks)))
  expected <- t(apply(distances, 1, function(d) {
    weights <- stage$mass * exp(-(d^2 - min(d)^2) / (2 * stage$widths[which.min(d)] * stage$widths))
    drop(weights %*% stage$places) / sum(weights)
  }))
  actual <- compute_affinity_means(as_matrix_view(rbind(x, NA)), stage, new_context())
  expect_equal(actual, rbind(expected, NA), ignore_attr = TRUE)
})
