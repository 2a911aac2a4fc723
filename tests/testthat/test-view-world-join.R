get_joined_codes <- function(map, by = NULL) {
  join_countries(new_plot_context(map), by)
}

fit_location_map <- function(location) {
  som_fit(data.frame(location = location, a = seq_along(location)), c(2, 1))
}

test_that("country matching ignores case, accents and surrounding whitespace", {
  spellings <- c(
    FRA = " fra ", FRA = "FR", NOR = "nor", NOR = "NORWAY", XKX = "XKX", XKX = "xk", XKX = "Kosovo",
    CHI = "Channel Islands", NAM = "NA", CIV = "C\u00d4TE D\u2019IVOIRE", CIV = "Ivory Coast",
    KOR = "Korea, Rep.", PRK = "Korea, Dem. People's Rep.", COD = "Congo, Dem. Rep.",
    COG = "Congo, Rep.", GMB = "The Gambia", LCA = "Saint Lucia", TTO = "Trinidad & Tobago",
    GBR = "UK", GBR = "United Kingdom", SOM = "Somalia", BEL = "Belgium", NER = "Niger"
  )
  expect_identical(find_country_codes(spellings), names(spellings))
  others <- c("World", "-99", "", NA, "\u65e5\u672c", "Euro area")
  expect_identical(find_country_codes(others), rep(NA_character_, 6))
})

test_that("Namibia is matched after read.csv() parses its code as NA", {
  table <- utils::read.csv(text = "code,a\nZA,1\nNA,2\nBW,3")
  expect_identical(get_joined_codes(som_fit(table, c(2, 1))), c("ZAF", "NAM", "BWA"))
  expect_identical(find_country_codes(c("ZAF", NA)), c("ZAF", NA))
})

test_that("countries are found in the id, the row names, an annotation or `by`", {
  values <- countries[4:6]
  maps <- list(
    fit_country_map(id = "country"),
    som_fit(`rownames<-`(values, countries$iso3), c(3, 2)),
    som_fit(cbind(key = paste("row", 1:202), values, countries[3:2]), c(3, 2), id = "key")
  )
  for (map in maps) {
    expect_identical(get_joined_codes(map), countries$iso3)
  }
  expect_identical(get_joined_codes(som_fit(values, c(3, 2)), countries$country), countries$iso3)
})

test_that("unmatched rows are listed in one message", {
  map <- fit_location_map(c("Peru", "World", "Chad", "Euro area"))
  messages <- capture_messages(codes <- get_joined_codes(map))
  expect_length(messages, 1)
  expect_match(messages, "World.*Euro area")
  expect_identical(codes, c("PER", NA, "TCD", NA))
})

test_that("a duplicated country, or no matching country, is an error", {
  duplicated_map <- fit_location_map(c("Peru", "Chad", "PER"))
  expect_error(get_joined_codes(duplicated_map), "several for \"Peru\"", class = "somatlas_error")
  expect_error(get_joined_codes(som_fit(iris)), "`by`", class = "somatlas_error")
  expect_error(get_joined_codes(som_fit(iris[1:4])), "`by`", class = "somatlas_error")
})

test_that("join_countries() reports fuzzy matches and skips regional aggregates", {
  skip_if_not_installed("countrycode")
  locations <- c("Peru", "Hellenic Rep. of Greece", "South Asia excluding India", "Southern Peru")
  expect_message(codes <- get_joined_codes(fit_location_map(locations)), "Greece\" as GRC")
  expect_identical(codes, c("PER", "GRC", NA, NA))
})
