test_that("every operation on a matrix view keeps all of its fields", {
  metric <- new_metric("manhattan", 2)
  view <- as_matrix_view(cbind(1:3, c(4, NA, 6)), metric, weights = c(1, 2, 3))
  results <- list(
    view, set_metric(view, NULL), set_complete(view, TRUE), select_columns(view, 1),
    select_rows(view, 2), sample_rows(view, 2), bind_views(view, view),
    copy_row_selection(view, NULL), as_codebook_view(diag(2), NULL)
  )
  for (result in results) expect_named(result, names(new_matrix_view(0, 0)))
})

test_that("row selections compose, and weights follow the selected rows", {
  view <- as_matrix_view(cbind(c(10, 20, 30)), weights = c(1, 2, 3))
  view <- select_rows(select_rows(view, 3:1), 1:2)
  expect_identical(get_column(view, 1), c(30, 20))
  expect_identical(get_weights(view), c(3, 2))
})
