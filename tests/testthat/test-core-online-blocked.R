test_that("blocked updates equal the reference implementation", {
  withr::local_seed(1)
  grid <- som_grid(c(7, 5))
  case <- generate_edge_case(identity, 75, 35, column_count = 23, na_fraction = 0)
  expected <- reference_online(
    case$rows, case$codes, grid, rep(0.3, 75), rep(1.5, 75), "gaussian",
    find_reference_bmus_by(new_reference_metric("euclidean"))
  )
  for_each_context(function(context) {
    expect_close(fit_with_strategy("sketch", case, grid, 0.3, 1.5), expected, info = context)
  })
})

test_that("blocked updates equal sequential updates on edge cases", {
  withr::local_seed(2)
  grid <- som_grid(c(9, 5))
  for (name in names(edge_cases)) {
    case <- generate_edge_case(edge_cases[[name]], 150, 45, column_count = 13, na_fraction = 0)
    # A small rate preserves the edge case; a rate of 1 creates duplicate codes.
    expect_reference_steps("sketch", case, grid, 1e-7, 1, info = name)
    expect_reference_steps("sketch", case, grid, c(1, 0.1), c(3, 0), "bubble", info = name)
    expect_reference_steps("sketch", case, grid, 1e-7, 1, batch_size = 23, info = name)
  }
})

test_that("blocked updates equal sequential updates for any neighborhood and map size", {
  withr::local_seed(3)
  sizes <- list(1, 2, c(4, 4), c(17, 1), c(3, 3, 3), c(21, 11))
  for (i in seq_along(neighborhood_names)) {
    grid <- som_grid(sizes[[i]], "rect", wrap = i %% 2 == 1)
    case <- generate_edge_case(
      identity, 81, prod(sizes[[i]]), column_count = 2 * i - 1, na_fraction = 0
    )
    for (batch_size in c(1, 5, 40)) {
      expect_reference_steps(
        "sketch", case, grid, 0.1, c(3, 1), neighborhood_names[i], batch_size = batch_size
      )
    }
  }
})

test_that("blocked updates equal sequential updates when float32 lacks range or precision", {
  withr::local_seed(4)
  changes <- list(
    `squares that underflow` = function(x) x * 1e-22,
    `squares that overflow` = function(x) x * 1e19,
    `codes near the precision limit` = function(x) x + 1e14,
    `two distant clusters` = function(x) x + 1e3 * (row(x) %% 2)
  )
  for (name in names(changes)) {
    case <- generate_edge_case(
      transform_case(changes[[name]]), 400, 40, column_count = 3, na_fraction = 0
    )
    expect_reference_steps("sketch", case, som_grid(c(8, 5)), 0.05, 2, info = name)
  }
})

test_that("blocked updates equal sequential updates across a backoff, on multiple threads", {
  withr::local_seed(5)
  case <- generate_edge_case(identity, 200, 36, column_count = 2500, na_fraction = 0)
  withr::local_options(somatlas.threads = 1)
  # All codes are equal until the bubble is smaller than the map, so between 80% and 90% of the
  # steps the BMUs change from all ambiguous to unambiguous.
  train <- function(strategy) {
    fit_with_strategy(strategy, case, som_grid(c(6, 6)), 0.5, c(1e9, 0.1), "bubble", steps = 10000)
  }
  expected <- train("scan")
  withr::local_options(somatlas.threads = 2)
  expect_identical(train("any"), expected)
})

test_that("blocked updates equal sequential updates when differences of products overflow", {
  withr::local_seed(6)
  # Squared norms are finite in float32, but the difference of two dot products can exceed 3.4e38.
  generate_circle_points <- function(count, radius) {
    angles <- runif(count, 0, 2 * pi)
    radius * cbind(cos(angles), sin(angles))
  }
  for (radius in c(1.4e19, 1.5e19, 1.6e19)) {
    case <- list(
      rows = generate_circle_points(400, radius), codes = generate_circle_points(16, radius)
    )
    expect_reference_steps("sketch", case, som_grid(c(4, 4)), 0.05, 1, info = radius)
  }
})

test_that("requesting blocked updates changes no result when a Mexican hat amplifies rounding", {
  withr::local_seed(7)
  # Unit 1 is the BMU of 16 equal rows, and unit 2 is at the hat's minimum. Each step doubles the
  # float32 error of unit 2's score, which would make it the BMU if that error is positive.
  for (trial in 1:10) {
    point <- runif(3, 1, 2)
    case <- list(
      rows = rbind(matrix(point, 16, 3, byrow = TRUE), matrix(0, 144, 3)),
      codes = rbind(point + 1e-7, point + 1e-6)
    )
    expect_reference_steps(
      "sketch", case, som_grid(c(2, 1), "rect"), 0.99, 1 / sqrt(3), "mexican_hat", info = trial
    )
  }
})
