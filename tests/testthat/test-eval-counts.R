test_that("counts include zeros, and shares add up within each group", {
  x <- generate_survey()
  map <- fit_survey_map(x)
  counts <- som_counts(map, by = "kind", of = "unit")
  expected <- table(factor(predict(map), 1:15), x$kind)
  expect_named(counts, c("kind", "unit", "n", "share"))
  expect_identical(counts$kind, rep(c("bay", "elm", "oak"), each = 15))
  expect_identical(counts$unit, rep(1:15, 3))
  expect_identical(counts$n, as.vector(expected))
  expect_equal(counts$share, as.vector(proportions(expected, 2)))
  expect_identical(som_counts(map, as_test_parts(x), "kind", "unit"), counts)
  expect_identical(som_counts(map)$n, tabulate(predict(map, type = "cluster")))
  expect_identical(som_counts(map, x[0, ])$n, integer(3))
})

test_that("counts use row weights and cluster names, and skip rows without a BMU", {
  x <- generate_survey()
  x[1, 1:4] <- NA
  for (data in list(x, as_test_parts(x))) {
    map <- som_relabel(fit_survey_map(data, weights = "w"), c("C", "B", "A"))
    expected <- as.vector(tapply(x$w, predict(map, x, "cluster"), sum))
    expect_identical(som_counts(map)$cluster, gl(3, 1, labels = c("C", "B", "A")))
    expect_equal(som_counts(map)$n, expected)
    expect_equal(som_counts(map, data)$n, expected)
  }
})

test_that("parts are grouped by their name or file name", {
  chunks <- split(generate_survey(), ~kind)
  map <- fit_survey_map(som_parts(chunks))
  expected <- som_counts(map, som_parts(chunks), "kind")
  by_name <- som_counts(map, som_parts(chunks), "part")
  expect_identical(by_name$part, factor(expected$kind))
  expect_identical(by_name[-1], expected[-1])
  by_file <- som_counts(map, som_parts(write_csv_parts(chunks), read.csv), "part")
  expect_identical(levels(by_file$part), paste0("day", 1:3, ".csv"))
  expect_identical(by_file$n, expected$n)
  expect_somatlas_error(som_counts(map, by = "kind"), "`newdata`")
})

test_that("keys keep their class, and many groups are told apart", {
  x <- generate_survey(6000)
  x$day <- as.Date("2020-01-01") + seq_len(6000) %/% 2
  map <- fit_survey_map(x)
  counts <- som_counts(map, by = c("day", "answer"))
  expected <- unique(x[order(x$day, x$answer), c("day", "answer")])
  expect_identical(counts$day, rep(expected$day, each = 3))
  expect_identical(counts$answer, rep(expected$answer, each = 3))
  expect_identical(sum(counts$n), 6000L)
})
