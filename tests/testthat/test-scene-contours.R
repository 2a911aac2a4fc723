# Returns the index of the last polygon in `paths` that contains each point.
find_top_polygons <- function(paths, x, y) {
  top <- rep(NA, length(x))
  shapes <- get_shapes(paths)
  for (index in seq_along(shapes)) {
    from <- shapes[[index]]
    to <- from[c(2:nrow(from), 1), ]
    is_inside <- mapply(function(x, y) {
      crossing <- from$x + (y - from$y) * (to$x - from$x) / (to$y - from$y)
      sum((from$y > y) != (to$y > y) & crossing > x) %% 2 == 1
    }, x, y)
    top[is_inside] <- index
  }
  top
}

test_that("the visible band at each point is that of its value, in nested peaks and pits", {
  radius <- sqrt(outer((1:15 - 7)^2, (1:12 - 6)^2, "+"))
  fields <- list(cos(radius), matrix(sin((1:180)^2), 15), matrix(0.3, 15, 12), round(cos(radius)))
  levels <- c(-0.5, 0, 0.5, 2)
  points <- expand.grid(x = 2:14, y = 2:11)
  for (z in fields) {
    bands <- compute_contour_bands(list(x = 1:15 * 2, y = -(1:12), z = z), levels)
    top <- find_top_polygons(bands, 2 * points$x, -points$y)
    is_clear <- !z[as.matrix(points)] %in% levels
    expected <- findInterval(z[as.matrix(points)], levels) + 1
    expect_equal(bands$band[top][is_clear], expected[is_clear])
    expect_equal(range(bands$x, na.rm = TRUE), c(2, 30))
  }
})

test_that("resampling keeps a plane, and adds no value beyond those of the cells", {
  for (resolution in c(10, 60)) {
    sample <- new_lattice_sampler(list(x = 1:30, y = 20:1), resolution)
    lattice <- sample(outer(1:30, 2 * 20:1, "+"))
    inner <- lapply(dim(lattice$z), function(count) 2:(count - 1))
    expected <- outer(lattice$x, 2 * lattice$y, "+")
    # A tenth of a cell along the diagonal changes the plane by 0.3.
    expect_lt(max(abs(lattice$z - expected)[inner[[1]], inner[[2]]]), 0.3)
    expect_gte(min(sample(matrix(rep(c(0, 0, 0, 9), 150), 30))$z), 0)
  }
})

test_that("paths are clipped where they cross the bounds", {
  paths <- list(x = c(-1, 1, 1, 3, 3, 1, NA, 5, 6, NA), y = c(1, 1, 3, 3, 0.5, 0.5, NA, 1, 1, NA))
  expect_equal(
    clip_paths(paths, list(x = c(0, 2), y = c(0, 2))),
    list(x = c(0, 1, 1, NA, 2, 1, NA), y = c(1, 1, 2, NA, 0.5, 0.5, NA))
  )
  expect_length(clip_paths(paths, list(x = c(8, 9), y = c(0, 2)))$x, 0)
})
