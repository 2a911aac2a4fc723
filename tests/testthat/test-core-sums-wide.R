test_that("wide Gaussians on long grid lines equal the direct sum, also in the tails", {
  withr::local_seed(1)
  for (grid in list(som_grid(700), som_grid(c(560, 2), "hex"))) {
    units <- seq_len(count_units(grid))
    distances <- vapply(units, function(unit) get_grid_distances(grid, unit, units), units + 0)
    # The last row has a single unit, whose weight falls to 1e-190 at the smallest radius.
    values <- rbind(stats::runif(length(units)), units == 3)
    for (radius in c(9, 23.7, 300, 560)) {
      expected <- values %*% exp(-(distances / radius)^2 / 2)
      actual <- smooth_totals(values, grid, "gaussian", radius, new_context())
      is_compared <- expected > 1e-190
      expect_lt(max(abs(actual / expected - 1)[is_compared]), 1e-12)
    }
  }
})
