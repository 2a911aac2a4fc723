test_that("group medians equal median() under ties, sorted rows, infinities and weights", {
  withr::local_seed(1)
  for (row_count in c(1, 2, 7, 300, 20000)) {
    x <- cbind(
      rnorm(row_count), seq_len(row_count), rep_len(0:1, row_count), rpois(row_count, 2), NA,
      add_missing_values(rexp(row_count), 0.5), sample(c(-Inf, 0, 1, 2, Inf), row_count, TRUE)
    )
    group <- sample(3L, row_count, TRUE, c(0.9, 0.09, 0.01))
    for (weights in list(NULL, as.double(sample(4, row_count, TRUE)))) {
      rows <- rep(seq_len(row_count), weights %||% 1)
      subsets <- c(split(rows, factor(group[rows], 1:3)), list(rows))
      expected <- t(vapply(subsets, FUN.VALUE = numeric(7), function(subset) {
        apply(x[subset, , drop = FALSE], 2, median, na.rm = TRUE)
      }))
      for (scaled_weights in list(weights, (weights %||% rep(1, row_count)) / 10)) {
        view <- as_matrix_view(x, weights = scaled_weights)
        expect_equal(compute_medians(view, group, 3L, new_context(2)), unname(expected))
      }
    }
  }
})
