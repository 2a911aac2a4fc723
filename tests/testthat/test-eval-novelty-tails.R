test_that("the compression of heavy tails hides no outlier, and keeps the false positive rate", {
  withr::local_seed(1)
  samplers <- list(
    function(row_count) exp(generate_rows(row_count, 4)),
    function(row_count) cbind(generate_rows(row_count, 2), exp(1.5 * rnorm(row_count)))
  )
  for (draw in samplers) {
    rates <- replicate(6, {
      x <- draw(200)
      map <- som_fit(x)
      outliers <- draw(50)
      outliers[, 3] <- outliers[, 3] + 10 * sd(x[, 3])
      novelty <- suppressWarnings(
        som_novelty(map, outliers, 0.05), classes = "somatlas_warning_range"
      )
      is_named <- novelty$column == colnames(som_codes(map))[3]
      c(mean(novelty$novel & is_named), mean(som_novelty(map, draw(1000), 0.05)$novel))
    })
    expect_gt(mean(rates[1, ]), 0.8)
    expect_lt(abs(mean(rates[2, ]) - 0.05), 0.02)
  }
})

test_that("the test of compressed columns accepts missing values and no rows", {
  map <- som_fit(state.x77)
  rows <- rbind(state.x77[1:2, ], NA)
  rows[2, c("Population", "Area")] <- NA
  novelty <- suppressMessages(som_novelty(map, rows))
  expect_identical(novelty$novel, c(FALSE, FALSE, NA))
  expect_identical(nrow(som_novelty(map, state.x77[0, ])), 0L)
})
