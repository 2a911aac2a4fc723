get_label_lists <- function(map, labels) {
  build_row_labels(new_plot_context(map, labels = labels))
}

test_that("each row's label is in the label list of its BMU", {
  map <- fit_country_map()
  label_lists <- get_label_lists(map, NULL)
  expect_identical(label_lists$labels, unname(split(countries$iso3, factor(predict(map), 1:77))))
  expect_equal(label_lists$total, som_units(map)$hits)
})

test_that("labels come from a column, a vector or row numbers", {
  map <- fit_country_map()
  expect_identical(get_label_lists(map, "country"), get_label_lists(map, factor(countries$country)))
  expect_null(get_label_lists(map, FALSE))
  expect_identical(unique(unlist(get_label_lists(map, rep(c(1e5, NA), 101))$labels)), "100000")
  unnamed <- som_fit(iris, c(3, 2))
  expect_null(get_label_lists(unnamed, NULL))
  expect_setequal(unlist(get_label_lists(unnamed, TRUE)$labels), as.character(1:150))
})

test_that("labels are deduplicated and sorted by frequency, and blanks are skipped", {
  label_lists <- group_labels(c("a", "b", "b", NA, "", "a", "c"), c(1, 1, 1, 2, 2, 3, NA), 3)
  expect_identical(label_lists$labels, list(c("b", "a"), character(), "a"))
  expect_identical(label_lists$total, c(2L, 0L, 1L))
})

test_that("a long label list keeps its total but only its first labels", {
  label_lists <- group_labels(as.character(1:50000), rep(1:100, 500), 100)
  expect_identical(label_lists$total, rep(500L, 100))
  expect_identical(lengths(label_lists$labels), rep(40L, 100))
})

test_that("labels are never recycled", {
  map <- fit_country_map()
  for (labels in list(1:76, c("a", "b"), NA, as.list(countries$iso3))) {
    expect_error(get_label_lists(map, labels), "202 rows", class = "somatlas_error")
  }
  expect_error(get_label_lists(map, "contry"), "country", class = "somatlas_error")
  expect_somatlas_error(get_label_lists(som_fit(iris[1:4]), "x"), "one value per row")
})

test_that("labels may also be given for the units", {
  expect_identical(unlist(get_label_lists(fit_country_map(), 77:1)$labels), as.character(77:1))
})

test_that("a plot shows a note when its labels do not fit", {
  map <- fit_country_map()
  expect_true(hidden_labels_note %in% get_drawn_text(plot(map), 2, 1.5))
  expect_false(hidden_labels_note %in% get_drawn_text(plot(map), 7, 5))
})
