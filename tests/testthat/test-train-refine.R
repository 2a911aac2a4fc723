count_refinement_epochs <- function(row_count, column_count, grid, method = som_batch()) {
  rows <- matrix(sin(seq_len(1000 * column_count)), 1000)
  view <- update_view(as_matrix_view(rows), total = row_count)
  length(plan_refinement(method, as_grid(grid), view, 0.5, new_context())$radius)
}

# Rows that vary smoothly along eight axes of decreasing variance.
generate_fields <- function(row_count, column_count) {
  basis <- cospi(outer(1:8, seq_len(column_count)) / column_count)
  generate_rows(row_count, 8) %*% (basis * 0.85^(1:8))
}

test_that("the refinement lowers both errors on held-out rows", {
  x <- scale(quakes)
  errors <- sapply(0:4, function(fold) {
    is_test <- seq_len(nrow(x)) %% 5 == fold
    refined <- som_fit(x[!is_test, ], scale = "none")
    # An explicit radius turns the refinement off.
    method <- som_batch(radius = c(refined$training$plan$radius[1], refined$training$radius))
    plain <- som_fit(x[!is_test, ], scale = "none", method = method)
    measure <- function(map) som_quality(map, x[is_test, ])[c("quantization", "topographic")]
    unlist(measure(refined)) - unlist(measure(plain))
  })
  expect_lt(mean(errors["quantization", ]), 0)
  expect_lt(mean(errors["topographic", ]), -0.02)
})

test_that("a small map of wide rows is ordered, also if it is trained on a projection", {
  withr::local_seed(1)
  for (row_count in c(1000, 20000)) {
    x <- generate_fields(row_count, 300)
    quality <- som_quality(som_fit(x, c(4, 3)))
    kmeans <- som_quality(som_fit(x[1:1000, ], c(4, 3), method = som_batch(30, c(1, 0))), x)
    expect_lt(quality$topographic, 0.1)
    expect_gt(kmeans$topographic, 0.2)
    expect_gt(quality$explained, 0.85 * kmeans$explained)
  }
})

test_that("only the default schedule is refined", {
  expect_identical(count_refinement_epochs(1000, 4, c(10, 10)), 18L)
  expect_identical(count_refinement_epochs(1000, 4, c(20, 17)), 0L)
  methods <- list(som_batch(20), som_batch(radius = 1), som_batch(kernel = "bubble"), som_online())
  for (method in methods) {
    expect_identical(count_refinement_epochs(1000, 4, c(10, 10), method), 0L)
  }
})

test_that("the refinement shortens gradually with the size of the fit", {
  counts <- sapply(seq(2000, 102000, 2000), count_refinement_epochs, 10, c(10, 10))
  expect_identical(counts[c(1, 50, 51)], c(18L, 0L, 0L))
  expect_true(all(diff(counts) %in% -1:0))
  expect_identical(count_refinement_epochs(60000, 784, c(10, 10)), 0L)
  expect_identical(count_refinement_epochs(1e6, 784, c(4, 3)), 6L)
})

test_that("a row attracts the nearest unit that is adjacent to its BMU", {
  view <- as_matrix_view(cbind(c(0, NA)))
  codes <- rbind(c(0.5, 2, -1, 9))
  attracted <- find_attracted_units(view, codes, som_grid(4), NULL, new_context())
  expect_identical(attracted$unit, c(2L, NA))
  expect_equal(attracted$weight, c(4 * dlogis((2^2 - 1) / 0.3), 0))
})

test_that("refined codes are within the range of the rows, with missing values on a torus", {
  withr::local_seed(1)
  x <- add_missing_values(proportions(matrix(rexp(900)^4, 300), 1), 0.1)
  map <- som_fit(x, som_grid(c(8, 6), wrap = TRUE), scale = "none")
  expect_gt(map$training$attraction, 0)
  expect_true(all(som_codes(map) >= 0 & som_codes(map) <= 1))
})

test_that("refined maps depend on neither row order, repetition nor partitioning", {
  withr::local_seed(1)
  x <- generate_rows(150, 4, 0.05)
  weights <- rep(1:3, 50)
  fit_codes <- function(x, ...) som_codes(som_fit(x, c(8, 6), scale = "sd", ...))
  repeated <- x[rep(1:150, weights), ]
  expected <- fit_codes(x, weights = weights)
  expect_close(fit_codes(repeated[sample(300), ]), expected)
  expect_close(fit_codes(as_test_parts(repeated)), expected)
})

test_that("novelty is calibrated on a refined map of many columns", {
  withr::local_seed(1)
  new_rows <- generate_rows(500, 40)
  rates <- replicate(6, mean(som_novelty(som_fit(generate_rows(200, 40)), new_rows, 0.1)$novel))
  expect_close(mean(rates), 0.1, 0.05)
})
