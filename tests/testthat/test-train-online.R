fit_online_codes <- function(rows, codes, ...) {
  grid <- som_grid(NROW(codes))
  map <- som_fit(rows, grid, scale = "none", init = codes, method = som_online(...))
  unname(som_codes(map))
}

test_that("each step moves the BMU halfway at rate 0.5", {
  rows <- cbind(c(1, 2, 4), c(1, 2, 4))
  codes <- rbind(c(2, 3), c(4, 2))
  fit_steps <- function(steps) fit_online_codes(rows, codes, steps, 0.5, 0, order = "given")
  expect_identical(fit_steps(0), codes)
  expect_identical(fit_steps(1), rbind(c(1.5, 2), c(4, 2)))
  expect_identical(fit_steps(2), rbind(c(1.75, 2), c(4, 2)))
  expect_identical(fit_steps(3), rbind(c(1.75, 2), c(4, 3)))
})

test_that("two units converge to two clusters", {
  withr::local_seed(1)
  rows <- cbind(c(1, 1, 2, 2, 4, 4, 5, 5), c(1, 2, 1, 2, 4, 5, 4, 5))
  codes <- fit_online_codes(rows, rbind(c(2, 3), c(4, 3)), radius = c(1, 0))
  expect_close(codes, matrix(c(1.5, 4.5), 2, 2), 0.03)
})

test_that("a long run keeps its schedule and its batches across chunks", {
  withr::local_seed(1)
  rows <- generate_rows(7, 2)
  codes <- generate_rows(3, 2)
  expected <- reference_online(
    rows[rep_len(1:7, 66000), ], codes, som_grid(3), reference_radii(1e-3, 1e-5, 66000, "inverse"),
    rep(1, 66000), "triangle", function(rows, codes) reference_bmus(rows, codes)$unit, 1000
  )
  actual <- fit_online_codes(
    rows, codes, 66000, c(1e-3, 1e-5), 1, "triangle", "inverse", "given", 1000
  )
  expect_close(actual, expected)
})

test_that("the random order visits every row once in a pass, and depends on the seed", {
  rows <- cbind(1:20 * 10)
  expect_equal(fit_online_codes(rows, rows + 1, 20, 0.5, 0), rows + 0.5)
  fit_with_seed <- function(seed) withr::with_seed(seed, fit_small_map(method = som_online(100)))
  expect_identical(fit_with_seed(1), fit_with_seed(1))
  expect_false(identical(som_codes(fit_with_seed(1)), som_codes(fit_with_seed(2))))
})

test_that("rows are visited in proportion to their weights", {
  withr::local_seed(1)
  method <- som_online(20000, c(0.1, 1e-4))
  map <- som_fit(0:1, som_grid(1), weights = c(0.1, 0.9), method = method)
  expect_close(som_codes(map), 0.9, 0.02)
})

test_that("the default steps fit about as well as the default epochs", {
  withr::local_seed(1)
  online <- som_quality(som_fit(quakes, method = som_online()))
  expect_lt(online$quantization, 1.1 * som_quality(som_fit(quakes))$quantization)
  expect_lt(online$topographic, 0.1)
})

test_that("eight colors give a smooth map", {
  withr::local_seed(1)
  corners <- as.matrix(expand.grid(0:1, 0:1, 0:1))
  expect_lt(compute_max_code_step(corners, som_online(1e5)), 0.6)
})

test_that("som_online() rejects invalid settings", {
  expect_somatlas_error(som_online(rate = 2), "`rate`.*nearest valid value is 1")
  expect_somatlas_error(som_online(radius = 3:1), "`radius` has 3 values")
  expect_somatlas_error(som_online(batch_size = 0), "`batch_size`")
  expect_somatlas_error(som_online(order = "sorted"), "`order`")
  expect_somatlas_error(som_online(epochs = 3), "Unknown argument `epochs`")
  diverging <- som_online(1e5, 1, 1, "mexican_hat")
  expect_somatlas_error(fit_small_map(method = diverging), "lower `rate`")
})

test_that("batches of wide rows equal the reference, whether or not they fit the C buffer", {
  withr::local_seed(8)
  grid <- som_grid(c(7, 5))
  rows <- generate_rows(330, 2001)
  codes <- rows[1:35, ] / 2
  for (batch_size in c(31, 200)) {
    expected <- reference_online(
      rows, codes, grid, rep(0.1, 330), rep(1, 330), "bubble",
      find_reference_bmus_by(new_reference_metric("euclidean")), batch_size
    )
    method <- som_online(330, 0.1, 1, "bubble", order = "given", batch_size = batch_size)
    for_each_context(threads = 1:2, function(context) {
      map <- som_fit(rows, grid, scale = "none", init = codes, method = method)
      expect_close(som_codes(map), expected, info = paste(context, batch_size))
    })
  }
})

test_that("narrow rows on a large map equal the reference, with and without missing values", {
  withr::local_seed(9)
  grid <- som_grid(c(23, 17))
  codes <- generate_rows(391, 3)
  for (missing_fraction in c(0, 0.2)) {
    case <- list(rows = generate_incomplete_rows(120, 3, missing_fraction), codes = codes)
    expected <- reference_online(
      case$rows, codes, grid, rep(0.2, 120), rep(2, 120), "cut_gaussian",
      find_reference_bmus_by(new_reference_metric("euclidean"))
    )
    for_each_context(function(context) {
      actual <- fit_with_strategy("any", case, grid, 0.2, 2, "cut_gaussian")
      expect_close(actual, expected, info = paste(context, missing_fraction))
    })
  }
})

test_that("a linear schedule is exact at integer radii", {
  rows <- cbind(rep(0, 1200))
  codes <- cbind(0:1 * 8)
  # The second unit is within the radius at all steps but the last.
  expect_close(fit_online_codes(rows, codes, 1200, 0.001, c(1199, 0), "bubble", "linear"),
               codes * 0.999^1199)
})
