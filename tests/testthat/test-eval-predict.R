test_that("results are named by the id, or else by the row names", {
  cars <- cbind(mtcars, model = toupper(rownames(mtcars)))
  expect_named(predict(fit_small_map(cars)), rownames(cars))
  map <- fit_small_map(cars, id = "model")
  expect_named(predict(map, cars[3:1, ], "distance"), cars$model[3:1])
  expect_identical(rownames(predict(map, type = "position")), cars$model)
  expect_named(predict(map, mtcars), rownames(mtcars))
})

test_that("the code of a row is that of its unit, in original units", {
  map <- fit_small_map()
  expected <- som_codes(map)[predict(map), ]
  rownames(expected) <- 1:60
  expect_identical(predict(map, type = "code"), expected)
})

test_that("a position moves toward a neighbor in proportion to the row's offset toward its code", {
  positions <- predict(new_chain_map(c(0, 10, 20)), c(10, 8, 12.5), "position")
  expect_equal(positions, cbind(x = c(2, 1.8, 2.25), y = 1))
})

test_that("a row that equals a code has the position of its unit", {
  withr::local_seed(1)
  for (grid in test_grids[c("hex 11x7", "rect torus", "block")]) {
    positions <- predict(new_map_with_codes(generate_codes(grid), grid), type = "position")
    expect_close(positions, reference_positions(grid) + 1)
  }
})

test_that("a position never leaves the cell of its unit", {
  withr::local_seed(1)
  rows <- generate_rows(500, 5, 0.1)
  for (grid in test_grids[c("hex 11x7", "hex 7x11", "rect 11x7", "block")]) {
    map <- som_fit(rows, grid)
    positions <- predict(map, rows, "position")
    centers <- reference_positions(grid) + 1
    to_own_unit <- sqrt(rowSums((positions - centers[predict(map, rows), ])^2))
    expect_close(to_own_unit, reference_bmus(positions, centers)$distance)
  }
})

test_that("positions of more rows than a map keeps need newdata", {
  expect_somatlas_error(
    predict(fit_small_map(generate_measurements(2001)), type = "position"), "`newdata`"
  )
})

test_that("an unknown type is rejected with a suggestion", {
  expect_somatlas_error(predict(fit_small_map(), type = "units"), "Did you mean \"unit\"")
})
