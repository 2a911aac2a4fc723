reference_scalings <- list(
  sd = function(x) (x - mean(x, na.rm = TRUE)) / sd(x, na.rm = TRUE),
  range = function(x) (x - min(x, na.rm = TRUE)) / diff(range(x, na.rm = TRUE)),
  robust = function(x) (x - median(x, na.rm = TRUE)) / IQR(x, na.rm = TRUE) * 2 * qnorm(0.75),
  rank = function(x) (rank(x, na.last = "keep") - 1) / (sum(!is.na(x)) - 1),
  none = identity
)

for (scale in names(reference_scalings)) {
  test_that(paste("scaling by", scale, "equals the reference, and is applied to new rows"), {
    map <- fit_small_map(airquality, scale = scale)
    scaled <- sapply(airquality, reference_scalings[[scale]])
    expected <- reference_bmus(scaled, som_codes(map, scaled = TRUE))$distance
    expect_close(predict(map, type = "distance"), expected)
    expect_close(predict(map, airquality[5:9, ], "distance"), expected[5:9])
  })

  test_that(paste("codes scaled by", scale, "are returned in original units"), {
    map <- fit_small_map(scale = scale)
    expect_identical(predict(map, som_codes(map)), 1:12)
    expect_close(predict(map, som_codes(map), "distance"), rep(0, 12))
  })

  test_that(paste("scaling by", scale, "handles any magnitude"), {
    x <- as.matrix(generate_measurements())
    for (changed in list(x + 1e9, x * 1e200, x * 1e-200)) {
      map <- fit_small_map(changed, scale = scale)
      expect_identical(predict(map), predict(fit_small_map(x, scale = scale)))
      expect_true(all(is.finite(c(predict(map, type = "distance"), unlist(som_quality(map))))))
    }
  })
}

test_that("the default scaling is by standard deviation", {
  expect_same_map(fit_small_map(), fit_small_map(scale = "sd"))
  expect_somatlas_error(fit_small_map(scale = "ranks"), "Did you mean \"rank\"")
})

test_that("a column with an IQR of 0 still affects BMUs under robust scaling", {
  map <- som_fit(c(rep(0, 20), 1, 1), som_grid(2), scale = "robust")
  expect_setequal(predict(map, 0:1), 1:2)
})

test_that("rank scaling is accurate with more distinct values than knots", {
  withr::local_seed(1)
  x <- rexp(10000)
  map <- som_fit(x, som_grid(5), scale = "rank")
  expected <- reference_bmus(cbind(reference_scalings$rank(x)), som_codes(map, scaled = TRUE))
  expect_close(predict(map, x, "distance"), expected$distance, tolerance = 1e-3)
})

test_that("sampled ranks and quartiles of long columns are accurate, even for sorted rows", {
  withr::local_seed(1)
  x <- cbind(a = sort(rexp(90000)), b = replace(rnorm(90000), 1:50000, NA))
  codes <- rbind(apply(x, 2, quantile, 0.25, na.rm = TRUE), apply(x, 2, max, na.rm = TRUE))
  get_scaled_codes <- function(scale) {
    map <- som_fit(x, som_grid(2), scale = scale, init = codes, method = som_batch(epochs = 0))
    expect_equal(unname(som_codes(map)), unname(codes))
    unname(som_codes(map, scaled = TRUE))
  }
  expect_lt(max(abs(get_scaled_codes("rank") - c(0.25, 1))), 0.01)
  divisor <- apply(x, 2, IQR, na.rm = TRUE) / 1.349
  expected <- scale(codes, apply(x, 2, median, na.rm = TRUE), divisor)
  expect_equal(as.vector(get_scaled_codes("robust")), as.vector(expected), tolerance = 0.02)
})
