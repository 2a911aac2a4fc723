test_that("the U-matrix is the mean distance to adjacent units", {
  expect_equal(som_umatrix(new_worked_chain()), c(10, 9.5, 9))
  expect_equal(som_umatrix(new_chain_map(0:3)), c(1, 1, 1, 1))
  expect_equal(som_umatrix(new_map_with_codes(0:3, som_grid(4, wrap = TRUE))), c(2, 1, 1, 2))
})

test_that("the U-matrix equals the reference on every grid", {
  withr::local_seed(1)
  for (grid in test_grids) {
    codes <- generate_codes(grid)
    actual <- som_umatrix(new_map_with_codes(codes, grid))
    expect_close(actual, reference_umatrix(codes, grid), info = format(grid))
  }
})

test_that("the U-matrix neither overflows nor underflows", {
  for (magnitude in c(1e200, 1e-200)) {
    expect_equal(som_umatrix(new_chain_map(c(0, 10, 1) * magnitude)) / magnitude, c(10, 9.5, 9))
  }
})

test_that("the full U-matrix adds the cells between units", {
  expect_equal(som_umatrix(new_worked_chain(), full = TRUE), c(10, 10, 9.5, 9, 9))
  ring <- new_map_with_codes(0:3, som_grid(4, wrap = TRUE))
  expect_equal(som_umatrix(ring, full = TRUE), c(2, 1, 1, 1, 1, 1, 2, 3))
})

test_that("the full U-matrix of a sheet is indexed by y and then x", {
  map <- new_map_with_codes(c(0, 1, 3, 7, 15, 31), som_grid(c(3, 2), "rect"))
  full <- som_umatrix(map, full = TRUE)
  expect_equal(c(t(full[c(1, 3), c(1, 3, 5)])), som_umatrix(map))
  expect_equal(full[c(1, 3), c(2, 4)], rbind(c(1, 2), c(8, 16)))
  expect_equal(full[2, ], c(7, (15 + 6) / 2, 14, (30 + 12) / 2, 28))
})

test_that("the U-matrix of a one-unit map is NA", {
  expect_identical(som_umatrix(som_fit(iris, c(1, 1))), NA_real_)
})
