test_that("countries has one row per country and only indicators as numbers", {
  expect_identical(class(countries), "data.frame")
  expect_identical(dim(countries), c(202L, 18L))
  expect_identical(names(Filter(is.character, countries)), c("iso3", "country", "region"))
  expect_identical(anyDuplicated(countries$iso3), 0L)
  expect_false(anyNA(countries[1:3]))
  expect_equal(mean(is.na(countries[-(1:3)])), 0.08, tolerance = 0.05)
})

test_that("every code and name in countries is on the world map", {
  expect_identical(find_country_codes(countries$iso3), countries$iso3)
  expect_identical(find_country_codes(countries$country), countries$iso3)
})

test_that("the default map of countries is ordered by income", {
  rows <- som_rows(som_fit(countries, id = "iso3"))
  expect_gt(summary(lm(countries$log_income ~ rows$.x + rows$.y))$r.squared, 0.75)
})
