test_that("masked updates equal sequential updates as the radius decreases or increases", {
  withr::local_seed(1)
  grids <- list(
    som_grid(c(9, 7), "rect"), som_grid(c(7, 8)), som_grid(c(6, 5)), som_grid(c(1, 9)),
    som_grid(c(9, 6), wrap = TRUE), som_grid(c(11, 4), "rect", wrap = c(TRUE, FALSE)),
    som_grid(c(5, 7), "rect", wrap = c(FALSE, TRUE))
  )
  for (i in seq_along(grids)) {
    case <- generate_edge_case(
      identity, 300, prod(grids[[i]]$size), column_count = i, na_fraction = 0
    )
    for (radius in list(c(12, 0), c(0, 3), sqrt(3))) {
      expect_reference_steps("tree", case, grids[[i]], 0.1, radius, "bubble", "linear", info = i)
    }
  }
})

test_that("a bubble whose squared radius overflows updates every unit", {
  case <- list(rows = cbind(2, 4), codes = cbind(1:6, 0))
  codes <- fit_with_strategy("tree", case, som_grid(c(3, 2)), 0.5, 1e200, "bubble")
  expect_identical(codes, cbind(1 + 1:6 / 2, 2))
})
