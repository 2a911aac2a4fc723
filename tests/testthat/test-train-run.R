# Returns every pair of kernel and distance, with the other options drawn at random.
generate_training_cases <- function(kernels) {
  cases <- expand.grid(
    kernel = kernels, distance = names(reference_metrics), stringsAsFactors = FALSE
  )
  draw <- function(values) sample(rep_len(values, nrow(cases)))
  cases$decay <- draw(c("linear", "exponential", "inverse"))
  cases$na_rate <- draw(c(0, 0.3))
  cases$weighted <- draw(c(FALSE, TRUE))
  cases$batch_size <- draw(c(1, 1, 4))
  split(cases, seq_len(nrow(cases)))
}

fit_case_codes <- function(case, rows, codes, grid, weights, method) {
  som_codes(som_fit(
    rows, grid,
    weights = if (case$weighted) weights, scale = "none", distance = case$distance, init = codes,
    method = method
  ))
}

grid_names <- c(
  "hex 7x11", "hex cylinder", "hex torus", "rect 11x7", "rect torus", "chain", "ring", "block",
  "wrapped block"
)

for (name in grid_names) {
  grid <- test_grids[[name]]

  test_that(paste("online steps equal the reference on the", name), {
    withr::local_seed(match(name, grid_names))
    for (case in generate_training_cases(names(online_neighborhoods))) {
      rows <- generate_incomplete_rows(6, 6, case$na_rate)
      codes <- generate_codes(grid, 6)
      weights <- if (case$weighted) c(2, 0, 1, 3, 1, 1) else rep(1, 6)
      method <- som_online(
        14, c(0.5, 0.1), c(3.1, 0.8), case$kernel, case$decay, "given", case$batch_size
      )
      expected <- reference_online(
        rows[rep_len(rep(1:6, weights), 14), ], codes, grid,
        reference_radii(0.5, 0.1, 14, case$decay),
        reference_radii(3.1, 0.8, 14, case$decay), case$kernel,
        find_reference_bmus_by(new_reference_metric(case$distance)), case$batch_size
      )
      actual <- fit_case_codes(case, rows, codes, grid, weights, method)
      expect_close(actual, expected, info = toString(case))
    }
  })

  test_that(paste("batch epochs equal the reference on the", name), {
    withr::local_seed(match(name, grid_names))
    for (case in generate_training_cases(names(reference_neighborhoods))) {
      rows <- generate_incomplete_rows(25, 6, case$na_rate)
      codes <- generate_codes(grid, 6)
      weights <- if (case$weighted) runif(25) else 1
      # A truncated kernel produces equal codes, so rounding would decide BMUs in later epochs.
      epochs <- if (case$kernel == "gaussian") 3 else 1
      radii <- reference_radii(2.3, 1.4, epochs, case$decay)
      find_units <- find_reference_bmus_by(new_reference_metric(case$distance))
      method <- som_batch(epochs, c(2.3, 1.4), case$kernel, case$decay)
      expect_close(
        fit_case_codes(case, rows, codes, grid, weights, method),
        reference_batch(rows, codes, grid, radii, case$kernel, weights, find_units),
        info = toString(case)
      )
    }
  })
}

test_that("maps are the same on every instruction set and thread count", {
  withr::local_seed(1)
  rows <- generate_incomplete_rows(1500, 7, 0.1)
  for (distance in names(reference_metrics)) {
    for (method in short_methods) {
      fit <- function() som_fit(rows, c(9, 5), distance = distance, method = method)
      expected <- fit()
      for_each_context(function(context) {
        expect_identical(predict(expected, rows), unname(predict(expected)), info = context)
        expect_close_maps(fit(), expected, info = context)
      })
      expect_same_map(withr::with_options(list(somatlas.threads = 1), fit()), expected)
      expect_same_map(withr::with_options(list(somatlas.threads = 3), fit()), expected)
    }
  }
})

test_that("a column that is always 100 but half missing is 100 in every code", {
  x <- transform(generate_measurements(), d = c(100, NA))
  for (method in short_methods) {
    for (distance in c("euclidean", "cosine")) {
      map <- fit_small_map(x, scale = "none", distance = distance, method = method)
      expect_equal(som_codes(map)[, "d"], rep(100, 12))
    }
  }
})

test_that("8,000 colors make a smooth map", {
  withr::local_seed(1)
  colors <- matrix(runif(24000), ncol = 3)
  expect_lt(compute_max_code_step(colors, som_batch()), 0.2)
  expect_lt(compute_max_code_step(colors, som_online(1e5)), 0.2)
})

test_that("a map that starts from a smaller one keeps its layout", {
  small <- som_fit(iris, c(5, 4))
  large <- som_fit(iris, c(11, 8), init = small)
  expect_gt(min(diag(cor(predict(small, iris, "position"), predict(large, iris, "position")))), 0.9)
  expect_lt(som_quality(large)$quantization, som_quality(small)$quantization)
  expect_equal(som_codes(fit_initial_map(iris, NULL, init = small)), som_codes(small))
  expect_somatlas_error(som_fit(iris, som_grid(9), init = small), "same number of axes")
})

test_that("som_continue() fits new rows and discards the old statistics only on request", {
  old <- iris[1:100, 1:4]
  new <- iris[101:150, 1:4]
  map <- som_fit(old, c(6, 4))
  error <- function(map, rows) som_quality(map, rows)$quantization
  continued <- som_continue(map, new)
  expect_lt(error(continued, new), 0.7 * error(map, new))
  expect_lt(error(continued, old), 1.3 * error(map, old))
  expect_identical(sum(som_units(continued)$hits), 150L)
  expect_identical(sum(som_units(som_continue(map, new, forget = TRUE))$hits), 50L)
  expect_lt(error(som_continue(map, new, som_online(2000)), new), error(map, new))
})

test_that("an epoch of som_continue() includes the old rows in their previous units", {
  withr::local_seed(1)
  old <- generate_rows(40, 3, 0.05)
  new <- generate_rows(30)
  map <- fit_small_map(old, scale = "none")
  codes <- unname(som_codes(map))
  expected <- reference_batch(rbind(old, new), codes, map$grid, 1)
  expect_close(som_codes(som_continue(map, new, som_batch(1, 1))), expected)
})

test_that("eight colors make a smooth map in batches", {
  withr::local_seed(1)
  expect_lt(compute_max_code_step(matrix(runif(24), 8), som_batch()), 0.35)
})

test_that("a sparse matrix with one row is fitted", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(c(7, 0, 0, 9), 1, sparse = TRUE)
  expect_close(som_codes(som_fit(x, c(1, 1))), c(7, 0, 0, 9))
})

test_that("the corners of the color cube get a unit each, from any initialization", {
  withr::local_seed(1)
  cube <- as.matrix(expand.grid(0:1, 0:1, 0:1))
  for (init in c("pca", "sample", "random")) {
    map <- som_fit(cube, som_grid(c(40, 40), "rect"), scale = "none", init = init)
    expect_length(unique(predict(map)), 8)
    expect_lt(som_quality(map)$quantization, 0.05)
  }
})
