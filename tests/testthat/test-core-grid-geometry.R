test_that("lattice indices convert to the unit positions of the C core, and back", {
  for (grid in test_grids) {
    indices <- arrayInd(get_grid_cells(grid), grid$size) - 1
    positions <- get_grid_positions(grid)
    expect_equal(convert_indices_to_positions(grid, indices), unname(positions))
    round_trip <- convert_positions_to_indices(grid, positions)
    expect_equal(round_trip[, seq_along(grid$size), drop = FALSE], indices)
    expect_identical(find_units_at(grid, positions), seq_len(nrow(positions)))
  }
})

test_that("row offsets alternate on a hexagonal grid and are interpolated between rows", {
  rows <- c(-1, 0, 0.5, 1, 1.5, 2)
  expect_identical(get_row_offset(som_grid(c(3, 3)), rows), c(0.5, 0, 0.25, 0.5, 0.25, 0))
  expect_identical(get_row_offset(som_grid(c(3, 3), "rect"), rows), numeric(6))
})

test_that("cell lookup wraps around or returns NA outside the lattice", {
  grid <- som_grid(c(4, 3), "rect", wrap = c(TRUE, FALSE))
  positions <- rbind(c(0, 1), c(5, 2), c(1, 0), c(1, 4))
  expect_identical(find_lattice_cells(grid, positions), c(4L, 5L, NA, NA))
})

test_that("wrapped offsets and step distances equal the grid distances of the C core", {
  for (grid in test_grids[c("hex 11x7", "hex torus", "hex cylinder", "rect torus", "ring")]) {
    positions <- unname(get_grid_positions(grid))
    expected <- get_grid_distances(grid, 2)^2
    expect_equal(rowSums(wrap_offsets(grid, sweep(positions, 2, positions[2, ]))^2), expected)
    steps <- convert_positions_to_steps(grid, positions)[, seq_along(grid$size), drop = FALSE]
    expect_equal(compute_squared_step_distances(grid, steps, steps[2, ]), expected)
  }
})

test_that("neighbor steps have length 1", {
  for (grid in list(som_grid(5), som_grid(c(5, 4)), som_grid(c(3, 3, 3)))) {
    distances <- compute_squared_step_distances(grid, get_neighbor_steps(grid), 0)
    expect_identical(distances, rep(1, grid$neighbors))
  }
})

test_that("the extent of an axis includes the row offset, or is its period if it wraps", {
  expect_equal(get_axis_extent(som_grid(c(5, 4)), 1), 4.5)
  expect_equal(get_axis_extent(som_grid(c(5, 1)), 1), 4)
  expect_equal(get_axis_extent(som_grid(c(5, 4), wrap = TRUE), 2), 4)
})
