expect_radii <- function(radii, ..., kernel = "gaussian") {
  withr::local_seed(1)
  grid <- som_grid(c(7, 4))
  rows <- generate_rows(400)
  codes <- generate_codes(grid)
  expect_close(
    fit_batch_codes(rows, codes, grid, length(radii), ..., kernel = kernel),
    reference_batch(rows, codes, grid, radii, kernel)
  )
}

test_that("each decay interpolates between the two radii, with each neighborhood function", {
  for (decay in c("linear", "exponential", "inverse")) {
    for (kernel in names(reference_neighborhoods)) {
      expect_radii(reference_radii(2.9, 1.1, 5, decay), c(2.9, 1.1), decay = decay, kernel = kernel)
    }
  }
})

test_that("`radius` can be constant, increasing or specified per epoch", {
  expect_radii(rep(1.5, 3), 1.5)
  expect_radii(c(1, 2, 4), c(1, 4))
  expect_radii(c(2, 0, 3, 1), c(2, 0, 3, 1))
})

test_that("a single epoch uses the first radius", {
  expect_radii(3, c(3, 1))
})

test_that("the last epoch of a bubble reaches exactly its last radius", {
  radii <- c(reference_radii(2.9, 1, 3, "inverse")[1:2], 1)
  expect_radii(radii, c(2.9, 1), decay = "inverse", kernel = "bubble")
})

test_that("linear decay reaches 0; the others reach 0.3 and use 0 for the last 10% of epochs", {
  expect_radii(3:0, c(3, 0), decay = "linear")
  for (decay in c("exponential", "inverse")) {
    expect_radii(c(reference_radii(3, 0.3, 18, decay), 0, 0), c(3, 0), decay = decay)
  }
})
