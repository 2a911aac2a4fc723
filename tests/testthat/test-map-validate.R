kinds <- fit_all_map_layouts()
cases <- generate_corrupt_maps(kinds)
statuses <- vapply(cases, function(case) get_call_status(map_calls$som_codes, case$map), "")

get_all_call_statuses <- function(case) {
  vapply(map_calls, get_call_status, "", case$map, case$data)
}

test_that("map_calls covers every exported function that takes a map", {
  takes_map <- function(name) names(formals(getExportedValue("somatlas", name)))[1] == "map"
  exports <- Filter(takes_map, getNamespaceExports("somatlas"))
  expect_identical(setdiff(exports, names(map_calls)), character())
})

test_that("check_map() accepts a valid map of every kind", {
  for (kind in kinds) expect_no_error(check_map(kind$map))
})

test_that("check_map() rejects a field of the wrong type at any depth", {
  invalid_cases <- Filter(function(case) {
    case$corruption %in% c("a function", "another type")
  }, cases)
  passed <- vapply(invalid_cases[statuses[names(invalid_cases)] != "rejected"], `[[`, "", "field")
  # Annotations can have any type, and no function reads the other fields in this pattern.
  unchecked_pattern <- "annotations\\$|method\\$(epochs|steps)|shake"
  expect_identical(grep(unchecked_pattern, passed, invert = TRUE, value = TRUE), passed[0])
})

test_that("fields used by the BMU search cannot be dropped, resized or infinite", {
  search_pattern <-
    "^(version|grid|codes|recipe$|recipe\\$(status|scaling\\$[cm]|space\\$(form|width)))"
  invalid_cases <- Filter(function(case) {
    grepl(search_pattern, case$field) && !case$corruption %in% c("huge", "negative", "zero")
  }, cases)
  expect_gt(length(invalid_cases), 80)
  expect_identical(names(invalid_cases)[statuses[names(invalid_cases)] != "rejected"], character())
})

test_that("every function rejects an invalid map and names the field", {
  for (kind in kinds[c("plain", "documents", "images")]) {
    kind$map$calibration$units[1] <- 1000L
    for (name in names(map_calls)) {
      expect_somatlas_error(
        map_calls[[name]](kind$map, kind$data), "damaged at `calibration\\$units`"
      )
    }
  }
})

test_that("a modification that passes validation gives a result or a somatlas_error", {
  expect_identical(setdiff(statuses, c("returned", "rejected")), character())
  accepted_cases <- cases[statuses == "returned"]
  for (name in sample_cases(names(accepted_cases), 60)) {
    call_statuses <- get_all_call_statuses(accepted_cases[[name]])
    unexpected <- call_statuses[!call_statuses %in% c("returned", "rejected")]
    expect_identical(unexpected, call_statuses[0], info = name)
  }
})

test_that("a later map format is rejected before field validation, naming both versions", {
  later <- structure(list(version = map_version + 1L), class = "som_map")
  expect_somatlas_error(
    predict(later), "`object` has format 3, from a later version.*reads format 2"
  )
})

test_that("the validation cache detects modifications and is cleared by gc()", {
  map <- fit_small_map()
  som_codes(map)
  map$grid$size[1] <- 5L
  expect_somatlas_error(som_codes(map), "damaged at `map\\$codes`")
  gc()
  expect_null(validation_cache$map)
})

test_that("the FFI layer rejects invalid values that the sampled validation misses", {
  withr::local_seed(1)
  rows <- generate_rows(20, 100)
  map <- fit_initial_map(rows, c(11, 7))
  map$codes[2] <- Inf
  expect_no_error(check_map(map))
  expect_somatlas_error(predict(map, rows), "damaged at `codes`")
})

test_that("a validation error stores the name of the field", {
  map <- fit_small_map()
  map$recipe$scaling$multiplier[1] <- 0
  error <- expect_error(check_map(map), class = "somatlas_error")
  expect_identical(error$field, "scaling$multiplier")
})

test_that("layer column counts must be whole numbers", {
  map <- fit_small_map(iris, vars = list(a = 1:2, b = 3:4), distance = c("manhattan", "cosine"))
  map$recipe$space$widths <- c(1.5, 2.5)
  expect_somatlas_error(check_map(map), "damaged at `space\\$widths`")
})

test_that("ranks that tie because of negligible row weights are valid, also in a file", {
  weights <- c(1, 1, 1e-20, 1e-20, 1, 1)
  # A file omits the extreme knots, so this radius keeps the codes between the others.
  method <- som_batch(10, 0.6)
  map <- som_fit(cbind(1:6, 6:1), c(2, 2), scale = "rank", weights = weights, method = method)
  expect_gt(anyDuplicated(map$recipe$scaling$knots[[1]]$rank), 0)
  expect_no_error(check_map(round_trip_map(map)))
  expect_equal(som_codes(round_trip_map(map)), som_codes(map), tolerance = 0.1)
})
