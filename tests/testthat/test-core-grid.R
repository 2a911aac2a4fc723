test_that("units are numbered from the top left, and even hexagonal rows are offset by 0.5", {
  units <- som_units(fit_initial_map(generate_measurements(), c(2, 3)))
  expect_equal(units$x, c(1, 2, 1.5, 2.5, 1, 2))
  expect_equal(units$y, 1 + rep(0:2, each = 2) * sqrt(3) / 2)
})

test_that("unit positions equal the reference on every grid", {
  for (grid in test_grids) {
    expected <- reference_positions(grid) + 1
    units <- som_units(fit_initial_map(generate_measurements(), grid))
    expect_close(as.matrix(units[1 + seq_len(ncol(expected))]), expected, info = format(grid))
  }
})

test_that("an 11x7 hexagonal sheet has 196 edges, six at each inner unit", {
  units <- som_units(fit_initial_map(generate_measurements(), c(11, 7)))
  edges <- abs(as.matrix(dist(units[c("x", "y")])) - 1) < 1e-12
  expect_equal(sum(edges) / 2, 196)
  expect_equal(sum(rowSums(edges) == 6), 9 * 5)
})

test_that("a bubble neighborhood updates exactly the units within its radius of the BMU", {
  find_updated_offsets <- function(shape, radius, bmu) {
    grid <- som_grid(c(11, 7), shape)
    codes <- fit_batch_codes(bmu + 0.25, cbind(1:77), grid, 1, radius, "bubble")
    which(codes != 1:77) - bmu
  }
  expect_equal(find_updated_offsets("hex", 1, 17), c(-11, -10, -1, 0, 1, 11, 12))
  expect_equal(find_updated_offsets("hex", 1, 28), c(-12, -11, -1, 0, 1, 10, 11))
  expect_equal(find_updated_offsets("rect", 1, 28), c(-11, -1, 0, 1, 11))
  expect_equal(find_updated_offsets("rect", 1.5, 28), c(-12:-10, -1:1, 10:12))
})

test_that("the automatic grid has about 5 sqrt(n) hexagons, and 1,600 at most", {
  withr::local_seed(1)
  for (rows in c(150, 2000, 150000)) {
    grid <- fit_initial_map(generate_rows(rows), NULL)$grid
    expect_identical(grid$shape, "hex")
    expect_equal(prod(grid$size), min(5 * sqrt(rows), 1600), tolerance = 0.1)
    expect_lte(prod(grid$size), 1600)
  }
})

test_that("the automatic aspect ratio follows the two leading components, up to 2:1", {
  withr::local_seed(1)
  for (ratio in c(1, 1.5, 10)) {
    rows <- generate_rows(4000) %*% diag(c(1, 0.1, ratio))
    size <- fit_initial_map(rows, NULL, scale = "none")$grid$size
    expect_equal(size[1] / size[2], min(ratio, 2), tolerance = 0.15)
  }
})

test_that("print() and format() describe the size and topology", {
  expect_output(print(som_grid(c(12, 8))), "12 x 8 hexagonal sheet of 96 units")
  expect_match(format(som_grid(5, wrap = TRUE)), "ring of 5 units")
  expect_match(format(som_grid(c(5, 4), "rect", wrap = TRUE)), "rectangular torus")
})

test_that("an invalid grid is rejected with the nearest valid value", {
  expect_somatlas_error(som_grid(c(6, 5), wrap = TRUE), "4 or 6 rows")
  expect_somatlas_error(som_grid(c(0, 3)), "nearest valid value is 1")
  expect_somatlas_error(som_grid(c(4.6, 3)), "nearest valid value is 5")
  expect_somatlas_error(som_grid(c(4, NA)), "`size`")
  expect_somatlas_error(som_grid(c(4, 3), "hexagonal"), "Did you mean \"hex\"")
  expect_somatlas_error(som_grid(c(4, 3), "rect", neighbors = 6), "4 or 8")
  expect_somatlas_error(som_grid(c(4, 4), wrap = rep(TRUE, 3)), "`wrap`")
  expect_somatlas_error(som_fit(iris, 10), "c\\(10, 10\\).*som_grid\\(10\\)")
})

test_that("a grid or codebook over the size limit is rejected before allocation", {
  expect_somatlas_error(som_fit(iris, c(1e6, 1e6)), "past the limit")
  expect_somatlas_error(som_fit(matrix(1:20000, 2), c(1000, 1000)), "codebook.*past the limit")
})
