for (name in names(test_grids)) {
  test_that(paste("an epoch with each kernel equals the reference on the", name), {
    withr::local_seed(1)
    grid <- test_grids[[name]]
    cases <- expand.grid(
      kernel = names(reference_neighborhoods), radius = c(0.2, 1, 2.3, 20), na_rate = c(0, 0.2),
      stringsAsFactors = FALSE
    )
    for (case in split(cases, seq_len(nrow(cases)))) {
      rows <- generate_rows(90, 3, case$na_rate)
      codes <- generate_codes(grid)
      expect_close(
        fit_batch_codes(rows, codes, grid, 1, case$radius, case$kernel),
        reference_batch(rows, codes, grid, case$radius, case$kernel),
        info = toString(case)
      )
    }
  })

  test_that(paste("a full run equals the reference on the", name), {
    withr::local_seed(2)
    grid <- test_grids[[name]]
    for (na_rate in c(0, 0.1)) {
      rows <- generate_rows(300, 5, na_rate)
      codes <- generate_codes(grid, 5)
      expect_close(
        fit_batch_codes(rows, codes, grid, 6, c(3, 0.6)),
        reference_batch(rows, codes, grid, reference_radii(3, 0.6, 6, "exponential"))
      )
    }
  })
}

test_that("a code is unchanged where the total weight is below 1e-200", {
  # At radius 1, the weight is exp(-450) at 30 steps and exp(-480.5) at 31.
  codes <- fit_batch_codes(c(0.25, 0.5), cbind(1:40), som_grid(40), 1, 1)
  expect_equal(codes, cbind(c(rep(0.375, 31), 32:40)))
})

test_that("training works on the scaled columns", {
  x <- scale(generate_measurements())
  map <- fit_small_map(init = generate_measurements()[1:12, ], method = som_batch(4, 1))
  expected <- reference_batch(x, x[1:12, ], som_grid(c(4, 3)), rep(1, 4))
  expect_close(som_codes(map, scaled = TRUE), expected)
})

test_that("two units converge to the means of two clusters", {
  rows <- cbind(c(1, 1, 2, 2, 4, 4, 5, 5), c(1, 2, 1, 2, 4, 5, 4, 5))
  for (epochs in list(NULL, 10)) {
    expect_equal(
      fit_batch_codes(rows, "pca", som_grid(2), epochs, c(1, 0)), matrix(c(1.5, 4.5), 2, 2)
    )
  }
})

test_that("codes stay within the range of the rows, and a column of zeros stays zero", {
  withr::local_seed(1)
  rows <- cbind(matrix(runif(300), 100), 0)
  for (init in c("pca", "sample", "random")) {
    codes <- fit_batch_codes(rows, init, c(11, 7))
    expect_true(all(codes >= 0 & codes <= 1))
    expect_identical(codes[, 4], rep(0, 77))
  }
})

test_that("the default training unfolds a sheet over a rectangle", {
  withr::local_seed(1)
  for (rows in c(500, 30000)) {
    x <- cbind(runif(rows, 0, 1.6), runif(rows))
    quality <- som_quality(som_fit(x, c(11, 7), scale = "none"))
    expect_gt(quality$explained, 0.97)
    expect_lt(quality$topographic, 0.1)
  }
})

test_that("invalid settings are rejected with the nearest valid choice", {
  expect_somatlas_error(som_batch(epochs = 2.4), "`epochs`.*nearest valid value is 2")
  expect_somatlas_error(som_batch(radius = -1), "`radius`.*nearest valid value is 0")
  expect_somatlas_error(som_batch(radius = NA), "`radius`")
  expect_somatlas_error(som_batch(5, radius = 3:1), "one for each of the 5 epochs")
  expect_somatlas_error(som_batch(kernel = "gausian"), "Did you mean \"gaussian\"")
  expect_somatlas_error(som_batch(kernel = "mexican_hat"), "mexican_hat")
  expect_somatlas_error(som_batch(decay = "Linear"), "Did you mean \"linear\"")
  expect_somatlas_error(fit_small_map(method = "batch"), "som_batch\\(")
})
