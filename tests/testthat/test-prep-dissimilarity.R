compute_reference_dtw <- function(x, y, max_lag) {
  costs <- matrix(Inf, length(x) + 1, length(y) + 1)
  for (i in seq_along(x)) {
    for (j in which(abs(seq_along(y) - i) <= max_lag)) {
      cost <- abs(x[i] - y[j])
      best <- if (i + j == 2) 0 else min(costs[i, j] + cost, costs[i, j + 1], costs[i + 1, j])
      costs[i + 1, j + 1] <- best + cost
    }
  }
  costs[length(costs)]
}

compute_reference_bray <- function(x, y) {
  sum(abs(x - y), na.rm = TRUE) / sum(x + y, na.rm = TRUE)
}

compare_row_pairs <- function(x, y, compare, ...) {
  compare_pair <- function(i, j) compare(x[i, ], y[j, ], ...)
  outer(seq_len(nrow(x)), seq_len(nrow(y)), Vectorize(compare_pair))
}

generate_abundances <- function(row_count) {
  withr::local_seed(1)
  matrix(as.double(rpois(row_count * 10, 3)), row_count, dimnames = list(NULL, letters[1:10]))
}

test_that("DTW and Bray-Curtis equal their formulas", {
  x <- generate_abundances(11)
  for (window in c(0, 0.2, 1)) {
    expect_equal(
      compute_dissimilarities(som_distance("dtw", window = window), x[1:3, ], x, new_context()),
      compare_row_pairs(x[1:3, ], x, compute_reference_dtw, 10 * window)
    )
  }
  x[2, 4] <- NA
  x[11, ] <- 0
  expect_equal(
    compute_dissimilarities(som_distance("bray"), x[1:3, ], x, new_context()),
    compare_row_pairs(x[1:3, ], x, compute_reference_bray)
  )
})

test_that("a named dissimilarity, a function and a dist object give the same map", {
  x <- generate_abundances(40)
  x[, 3] <- 2
  compute_bray <- function(x, y) compare_row_pairs(x, y, compute_reference_bray)
  distances <- compute_bray(x, x[1:30, ])
  expected <- predict(fit_small_map(as.dist(distances[1:30, ])), distances, "distances")
  for (distance in list("bray", som_distance("bray"), compute_bray)) {
    map <- fit_small_map(x[1:30, ], distance = distance)
    expect_close(predict(map, x[, 10:1], "distances"), expected, 1e-6)
    expect_identical(colnames(som_codes(map)), colnames(x))
  }
})

test_that("DTW interpolates missing values, and an empty row has no unit", {
  x <- generate_abundances(20)
  map <- fit_small_map(rbind(x, NA), distance = "dtw")
  expect_identical(which(is.na(predict(map))), 21L)
  expect_equal(
    predict(map, c(NA, 2, NA, 4:9, NA), "distance"), predict(map, c(2, 2:9, 9), "distance")
  )
  expect_identical(interpolate_series(cbind(NA, 3, NA)), cbind(3, 3, 3))
  expect_output(print(map), "dynamic time warping with a window of 10%")
})

test_that("partitions and threads do not change a map of dissimilarities", {
  x <- as.data.frame(generate_abundances(40))
  map <- fit_small_map(x, distance = "dtw", threads = 1)
  expect_identical(fit_small_map(x, distance = "dtw", threads = 2)$codes, map$codes)
  expect_identical(unname(predict(map, as_test_parts(x))), unname(predict(map)))
  expect_close(som_codes(fit_small_map(as_test_parts(x), distance = "dtw")), som_codes(map), 1e-6)
})

test_that("the verbs accept a map of dissimilarities", {
  skip_without_call_packages()
  x <- generate_abundances(60)
  map <- fit_small_map(x, distance = "dtw")
  statuses <- vapply(map_calls, get_call_status, "", map, x)
  expect_setequal(statuses, c("returned", "rejected"))
  expect_setequal(
    names(which(statuses == "rejected")),
    c("as_kohonen", "som_keywords", "som_relabel", "som_transcribe", "som_write")
  )
})

test_that("above the landmark count, the variance explained is bounded by sampled pairs", {
  withr::local_seed(1)
  x <- matrix(rpois(700 * 150, rep(exp(rnorm(150, -2)), each = 700)) + 0, 700)
  map <- som_fit(x, c(3, 2), distance = "bray", method = som_batch(3))
  distances <- as.dist(compute_dissimilarities(som_distance("bray"), x, x, new_context()))
  expected <- compute_dist_explained(distances, predict(map), 1)
  expect_lte(som_quality(map)$explained, expected)
  rows <- prepare_newdata(map$recipe, x, new_context())
  bound <- bound_partition_explained(map, rows, predict(map), new_context())
  expect_lte(bound, expected)
  expect_gt(bound, expected - 0.02)
})

test_that("som_compare() computes dissimilarities once, and scores as separate fits do", {
  x <- generate_abundances(40)
  y <- x[, 1]
  call_count <- 0
  compute_manhattan <- function(x, y) {
    call_count <<- call_count + 1
    compare_row_pairs(x, y, function(a, b) sum(abs(a - b)))
  }
  compare <- function(...) {
    withr::with_seed(1, som_compare(..., grids = list(som_grid(1)), method = som_batch(1)))
  }
  actual <- compare(x, y = y, distance = compute_manhattan)
  expect_lte(call_count, 3)
  expect_equal(compare(dist(x, "manhattan"), y = y), actual)

  distances <- as.matrix(dist(x, "manhattan"))
  withr::local_seed(1)
  folds <- sample(rep_len(1:5, 40))
  errors <- vapply(1:5, function(fold) {
    training <- as.dist(distances[folds != fold, folds != fold])
    map <- som_fit(training, som_grid(1), method = som_batch(1))
    som_quality(map, distances[folds == fold, folds != fold])$quantization
  }, 0)
  expect_equal(actual$quantization, mean(errors))
})

test_that("invalid dissimilarities are rejected", {
  x <- generate_abundances(10)
  expect_somatlas_error(som_distance("dtw", window = 2), "from 0 to 1")
  expect_somatlas_error(som_distance("bray", window = 0.1), "applies only")
  expect_somatlas_error(som_fit(x, distance = "dwt"), "\"dtw\" or \"bray\", not \"dwt\"")
  expect_somatlas_error(
    som_fit(x, vars = list(a = 1:5, b = 6:10), distance = c("dtw", "cosine")), "only for whole rows"
  )
  expect_somatlas_error(som_fit(-x, distance = "bray"), "at least 0")
  expect_somatlas_error(som_fit(x, distance = "dtw", keep_rows = FALSE), "keep_rows = FALSE")
  expect_somatlas_error(som_fit(x, distance = "dtw", reduce = som_reduce()), "`reduce`")
  expect_somatlas_error(som_fit(dist(x), distance = "dtw"), "does not apply")
  expect_somatlas_error(som_fit(x, distance = function(x, y) 1), "numeric matrix")
  expect_somatlas_error(som_fit(x, distance = function(x, y) -tcrossprod(x, y)), "at least 0")
  expect_somatlas_error(som_fit(x, distance = tcrossprod), "symmetric and 0")
})
