set.seed(1)
group <- rep(1:3, each = 600)
grouped_rows <- matrix(rnorm(1800 * 5), 1800) + 9 * diag(5)[group, ]
colnames(grouped_rows) <- letters[1:5]
grouped_map <- som_fit(grouped_rows, c(14, 11))

test_that("the embedding equals its definition in plain R", {
  rows <- grouped_rows[seq(1, 1800, 30), ]
  rows[1:10, 2] <- NA
  layout <- t(lay_out_units(grouped_map, new_context()))
  expected <- t(apply(predict(grouped_map, rows, "distances")^2, 1, function(squares) {
    units <- order(squares)[1:8]
    similarity <- (squares[units[8]] - squares[units]) / diff(range(squares[units]))
    estimate <- colSums(layout[units, ] * proportions(similarity^4))
    damping <- 3.5^2 + colSums((t(layout[units, ]) - estimate)^2)
    colSums(layout[units, ] * proportions(sqrt(similarity) / damping^2))
  }))
  actual <- predict(grouped_map, rows, "embedding")
  expect_equal(actual, expected, ignore_attr = TRUE, tolerance = 1e-6)
  expect_identical(colnames(actual), c("x", "y"))
})

test_that("separated groups form islands, and rows do not clump at the units", {
  positions <- predict(grouped_map, type = "embedding")
  distances <- as.matrix(dist(positions))
  expect_gt(min(distances[outer(group, group, "!=")]), 1.5)

  uniform <- matrix(runif(24000), ncol = 3)
  map <- som_fit(uniform, c(10, 10))
  positions <- predict(map, uniform, "embedding")
  layout <- lay_out_units(map, new_context())
  count_near_units <- function(x) {
    sum(find_bmus(as_matrix_view(x), layout, new_context(), distance = TRUE)$distance < 0.25)
  }
  blurred <- positions + rnorm(length(positions), sd = 0.4)
  expect_lt(count_near_units(positions) / count_near_units(blurred), 1.4)
})

test_that("the embedding is continuous along a line through many units", {
  find_largest_step <- function(step_count) {
    fraction <- seq(0, 1, length.out = step_count)
    line <- outer(1 - fraction, grouped_rows[1, ]) + outer(fraction, grouped_rows[700, ])
    max(abs(diff(predict(grouped_map, line, "embedding"))))
  }
  expect_lt(find_largest_step(110001), find_largest_step(1001) / 5)
})

test_that("a row's position depends on no other row, partition or thread count", {
  expected <- predict(grouped_map, grouped_rows, "embedding", threads = 1)
  parts <- som_parts(split(seq_along(group), group), function(rows) grouped_rows[rows, ])
  expect_identical(predict(grouped_map, parts, "embedding", threads = 2), expected)
  expect_identical(predict(grouped_map, grouped_rows[7, ], "embedding")[1, ], expected[7, ])
  with_blank <- predict(grouped_map, rbind(NA, grouped_rows), "embedding")
  expect_identical(with_blank, rbind(NA, expected))
  expect_identical(dim(predict(grouped_map, grouped_rows[0, ], "embedding")), c(0L, 2L))
})

test_that("every kind of grid and distance gives two finite coordinates that keep groups apart", {
  maps <- list(
    som_fit(grouped_rows, som_grid(c(8, 6), wrap = TRUE)),
    som_fit(grouped_rows, som_grid(20)),
    som_fit(grouped_rows, som_grid(c(4, 3, 3))),
    som_fit(grouped_rows, c(7, 11), distance = "cosine"),
    som_fit(grouped_rows * 1e200, c(7, 5), scale = "none"),
    som_fit(grouped_rows, c(7, 5), distance = "manhattan")
  )
  for (map in maps) {
    positions <- predict(map, type = "embedding")
    residuals <- positions - (rowsum(positions, group) / 600)[group, ]
    expect_lt(sum(residuals^2) / sum(scale(positions, scale = FALSE)^2), 0.2)
  }
  for (size in list(c(1, 1), c(2, 1), c(2, 2))) {
    expect_true(all(is.finite(predict(som_fit(grouped_rows, size), type = "embedding"))))
  }
})
