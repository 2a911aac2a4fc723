# Returns the addresses of the vectors in `x` that data.table could reorder in place.
list_vector_addresses <- function(x) {
  if (is.list(x)) {
    return(unlist(lapply(unclass(x), list_vector_addresses), use.names = FALSE))
  }
  if (is.atomic(x) && length(x) > 10) c(data.table::address(x), list_vector_addresses(names(x)))
}

test_that("sorting a data.table changes neither its map nor the map's results", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(countries)
  table$weight <- seq_len(nrow(table)) / 100
  map <- som_fit(table, c(4, 3), id = "iso3", weights = "weight")
  saved <- serialize(map, NULL)
  data.table::setorderv(table, "iso3", -1)
  data.table::setorderv(data.table::setDT(som_rows(map)), ".distance")
  data.table::setorderv(data.table::setDT(som_units(map)), "hits")
  data.table::setorderv(data.table::setDT(list(unit = predict(map))), "unit")
  expect_identical(map, unserialize(saved))
})

test_that("an imputed data.table is independent of its input and has no stale index", {
  skip_if_not_installed("data.table")
  for (data in list(airquality, stats::na.omit(airquality))) {
    table <- data.table::as.data.table(data)
    data.table::setkeyv(table, "Solar.R")
    data.table::setindexv(table, "Ozone")
    expected <- data.table::copy(table)
    imputed <- som_impute(fit_small_map(table), table)
    expect_null(c(data.table::key(imputed), data.table::indices(imputed)))
    data.table::setorderv(imputed, "Temp")
    expect_silent(data.table::set(imputed, j = "added", value = 1))
    expect_identical(as.list(table), as.list(expected))
  }
})

test_that("no result shares a vector with the input, and no table shares one with the map", {
  skip_if_not_installed("data.table")
  skip_without_call_packages()
  data <- data.frame(iris, name = paste0("n", 1:150), weight = 1:150 / 100, note = 150:1 + 0.5)
  map <- som_fit(data, c(4, 3), "Species", vars = 1:4, id = "name", weights = "weight")
  map <- som_cluster(map, 3)
  input_addresses <- list_vector_addresses(data)
  expect_false(any(list_vector_addresses(map) %in% input_addresses))
  for (name in names(map_calls)) {
    result <- tryCatch(
      suppressMessages(map_calls[[name]](map, data)),
      somatlas_error = function(error) NULL
    )
    is_table <- is.data.frame(result) || is.atomic(result)
    owned <- c(input_addresses, if (is_table) list_vector_addresses(map))
    expect_false(any(list_vector_addresses(result) %in% owned), info = name)
  }
})
