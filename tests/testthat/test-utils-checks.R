test_that("functions reject an unknown argument and suggest the closest name", {
  map <- fit_small_map()
  expect_somatlas_error(som_fit(iris, gird = c(4, 3)), "`gird`.*grid")
  expect_somatlas_error(som_fit(iris, thread = 1), "`thread`.*Did you mean \"threads\"")
  expect_somatlas_error(som_grid(3, neighbours = 2), "`neighbours`.*Did you mean \"neighbors\"")
  expect_somatlas_error(som_batch(rlen = 10), "`rlen`.*epochs")
  expect_somatlas_error(predict(map, new_data = iris), "`new_data`.*Did you mean \"newdata\"")
  expect_somatlas_error(
    som_documents("a", stopwords = "b"), "`stopwords`.*Did you mean \"stop_words\""
  )
  expect_somatlas_error(
    som_images(generate_images(), weight = 1), "`weight`.*Did you mean \"weights\""
  )
  for (accessor in list(som_codes, som_umatrix, som_units, som_rows, som_quality, summary)) {
    expect_somatlas_error(accessor(map, bogus = 1), "Unknown argument `bogus`")
  }
})

test_that("functions reject a `map` that is not a som_map", {
  for (accessor in list(som_codes, som_umatrix, som_units, som_rows, som_quality)) {
    expect_somatlas_error(accessor(iris), "`map` must be a map from som_fit\\(\\).*data.frame")
  }
})

test_that("an error shows the call that the user made", {
  error <- expect_somatlas_error(som_fit(iris, c(0, 3)), "whole number")
  expect_identical(conditionCall(error), quote(som_fit(iris, c(0, 3))))
})

test_that("an error shows a short invalid value and summarizes any other", {
  expect_somatlas_error(check_flag("yes", "flag"), "not \"yes\"")
  expect_somatlas_error(check_flag(NA, "flag"), "not NA")
  expect_somatlas_error(check_positive(c(1, -2), "rate"), "not c\\(1, -2\\)")
  expect_somatlas_error(check_positive(1:100, "rate"), "not 100 values")
  expect_somatlas_error(check_choice(iris, c("a", "b"), "type"), "not an object of class")
})
