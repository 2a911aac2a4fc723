test_that("PCA initialization aligns the grid axes with the columns of largest variance", {
  rows <- as.matrix(expand.grid(100 + c(-1, 1), c(-10, 10), c(-5, 5)))
  for (size in list(c(11, 7), c(7, 11))) {
    grid <- som_grid(size)
    codes <- som_codes(fit_initial_map(rows, grid, scale = "none"))
    sides <- reference_positions(grid)[, order(-size)]
    expect_close(codes[, 1], rep(100, 77))
    expect_equal(unname(diag(cor(codes[, 2:3], sides))), c(1, 1))
  }
})

test_that("PCA initialization does not mirror when rows are reordered", {
  reversed <- fit_initial_map(iris[150:1, ], c(5, 3))
  expect_equal(som_codes(reversed), som_codes(fit_initial_map(iris, c(5, 3))))
})

test_that("PCA initialization finds the leading direction of wide data", {
  withr::local_seed(1)
  direction <- rnorm(300)
  rows <- outer(rnorm(50), direction) + generate_rows(50, 300) / 10
  codes <- som_codes(fit_initial_map(rows, som_grid(2), scale = "none"))
  expect_gt(abs(cor(codes[2, ] - codes[1, ], direction)), 0.99)
})

test_that("PCA initialization gives every unit its own code on every grid", {
  for (grid in test_grids) {
    codes <- som_codes(fit_initial_map(generate_measurements(), grid))
    expect_identical(anyDuplicated(codes), 0L, info = format(grid))
  }
})

test_that("sample initialization takes distinct rows and imputes missing values", {
  withr::local_seed(1)
  rows <- as.matrix(generate_measurements())
  bmus <- reference_bmus(som_codes(fit_initial_map(rows, c(7, 5), init = "sample")), rows)
  expect_close(bmus$distance, rep(0, 35))
  expect_identical(anyDuplicated(bmus$unit), 0L)
  expect_false(
    anyNA(som_codes(fit_initial_map(add_missing_values(rows, 0.4), c(11, 7), init = "sample")))
  )
})

test_that("random initialization is uniform over each column's range", {
  withr::local_seed(1)
  codes <- som_codes(fit_initial_map(generate_measurements(), c(40, 30), init = "random"))
  for (name in colnames(codes)) {
    ends <- range(generate_measurements()[[name]])
    fractions <- (quantile(codes[, name]) - ends[1]) / diff(ends)
    expect_close(fractions, 0:4 / 4, tolerance = 0.05)
  }
})

test_that("random initializations follow set.seed()", {
  for (init in c("sample", "random")) {
    fit <- function(seed) withr::with_seed(seed, fit_small_map(init = init))
    expect_identical(fit(1), fit(1))
    expect_false(identical(som_codes(fit(1)), som_codes(fit(2))))
  }
})

test_that("supplied codes are in original units, matched by name or else by position", {
  codes <- as.matrix(generate_measurements()[1:12, ], rownames.force = FALSE)
  for (init in list(codes, codes[, 3:1], unname(codes))) {
    for (scale in c("sd", "range", "robust", "rank", "none")) {
      map <- fit_initial_map(generate_measurements(), c(4, 3), init = init, scale = scale)
      expect_equal(som_codes(map), codes)
    }
  }
})

test_that("a map as `init` supplies its codes and its grid", {
  map <- fit_small_map()
  restarted <- fit_initial_map(generate_measurements()[1:20, 3:1], NULL, init = map)
  expect_equal(som_codes(restarted), som_codes(map)[, 3:1])
})

test_that("a map on another grid is interpolated from corner to corner", {
  stretched <- function(grid) apply(reference_positions(grid), 2, function(x) x / max(x))
  grids <- test_grids[c("hex 11x7", "hex 7x11", "rect 11x7")]
  for (from in grids) {
    map <- new_map_with_codes(stretched(from), from)
    for (to in grids) {
      expect_close(som_codes(fit_initial_map(stretched(from), to, init = map)), stretched(to))
    }
  }
})

test_that("an incompatible `init` is rejected", {
  codes <- as.matrix(generate_measurements(12))
  expect_somatlas_error(fit_small_map(init = codes[-1, ]), "`init` has 11 rows.*12 units")
  expect_somatlas_error(fit_small_map(init = codes[, -2]), "`init` has no column \"b\"")
  expect_somatlas_error(fit_small_map(init = unname(codes[, -2])), "`init` has 2 columns")
  expect_somatlas_error(fit_small_map(init = replace(codes, 14, NA)), "row 2 of column \"b\"")
  expect_somatlas_error(fit_small_map(init = "PCA"), "Did you mean \"pca\"")
  expect_somatlas_error(som_fit(codes, som_grid(5), init = fit_small_map()), "same number of axes")
})
