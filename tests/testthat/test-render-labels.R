test_that("labels that fit are centered, one per line, in the largest font", {
  fit <- fit_labels(list(c("AAA", "BBB", "CCC"), "DDD"), 60)
  expect_identical(fit$size, 9)
  expect_identical(fit$lines$text, c("AAA", "BBB", "CCC", "DDD"))
  expect_equal(fit$lines$offset, c(-1, 0, 1, 0) * 9 * line_spacing)
})

test_that("a label list that does not fit ends in a count of the hidden labels", {
  fit <- fit_labels(list(strrep(LETTERS[1:5], 5)), 20)
  expect_identical(fit$lines$text, c("AAAAA", "BBBBB", "+3"))
})

test_that("no line leaves its cell, and every label is shown or counted", {
  set.seed(1)
  for (case in 1:60) {
    shape <- c("hex", "rect")[case %% 2 + 1]
    scale <- runif(1, 25, 120)
    max_length <- case %% 13 + 1
    labels <- lapply(sample(30, 6), function(count) strrep("x", sample(max_length, count, TRUE)))
    fit <- fit_labels(labels, scale, shape)
    x <- measure_monospace_text(fit$lines$text, fit$size) / 2 / scale
    y <- (abs(fit$lines$offset) + fit$size / 2) / scale
    expect_lte(max(x, if (shape == "hex") x / 2 + y * sqrt(3) / 2 else y), 0.5)
    steps <- unlist(tapply(fit$lines$offset, fit$lines$list_index, diff))
    expect_true(all(steps >= fit$size))
    label_counts <- tapply(fit$lines$text, fit$lines$list_index, function(lines) {
      items <- unlist(strsplit(lines, ",? "))
      counts <- startsWith(items, "+")
      sum(!counts) + sum(as.numeric(items[counts]))
    })
    expect_equal(as.vector(label_counts), lengths(labels))
  }
})

test_that("cells too small for labels get none", {
  expect_null(fit_labels(list("A", "B"), 5))
  expect_null(fit_labels(list("Portugal", "Paraguay"), 12))
})

test_that("untruncated text is drawn in every cell or in none", {
  expect_identical(fit_labels(list("1", "12,345"), 30, whole = TRUE)$lines$text, c("1", "12,345"))
  expect_null(fit_labels(list("1", "12,345"), 15, whole = TRUE))
})
