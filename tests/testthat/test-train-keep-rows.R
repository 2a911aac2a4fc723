count_listed_values <- function(map, values) {
  lines <- grep("^#somatlas", get_written_lines(map), value = TRUE)
  numbers <- suppressWarnings(as.numeric(unlist(strsplit(lines, " "))))
  sum(signif(values, 10) %in% signif(numbers, 10))
}

test_that("keep_rows = FALSE gives the same map without any row", {
  kept <- som_fit(countries, c(5, 4), id = "iso3")
  map <- som_fit(countries, c(5, 4), id = "iso3", keep_rows = FALSE)
  expect_identical(som_codes(map), som_codes(kept))
  expect_identical(predict(map, countries), predict(kept))
  shifted <- Filter(is.numeric, countries) * 1.02
  expect_equal(som_novelty(map, shifted), som_novelty(kept, shifted))
  expect_somatlas_error(som_rows(map), "newdata")
  for (private in list(map, som_continue(map, countries[1:50, ]))) {
    expect_null(private$rows)
    expect_identical(c(nrow(private$sample$values), nrow(private$calibration$units)), c(0L, 0L))
    expect_length(grepRaw("Namibia|NAM", serialize(private, NULL)), 0)
  }
  expect_false(anyNA(som_impute(map, countries)$literacy))
  expect_length(grepRaw("Athens", serialize(som_fit(eurodist, keep_rows = FALSE), NULL)), 0)
  expect_somatlas_error(som_fit(iris, keep_rows = NA), "TRUE or FALSE")
  kernel <- som_reduce("kernel")
  expect_somatlas_error(som_fit(iris, reduce = kernel, keep_rows = FALSE), "landmarks")
})

test_that("every function accepts a map without rows or with an all-missing column", {
  skip_without_call_packages()
  data <- cbind(blank = NA, iris[1:4])
  for (map in list(som_fit(data, c(4, 3)), som_fit(data, c(4, 3), keep_rows = FALSE))) {
    statuses <- vapply(map_calls, get_call_status, "", map, data)
    expect_identical(statuses[!statuses %in% c("returned", "rejected")], statuses[0])
  }
})

test_that("the file of a rank map lists a few dozen quantiles and no value of a single row", {
  withr::local_seed(1)
  for (row_count in c(30, 1000)) {
    x <- cbind(salary = rlnorm(row_count, 10), bonus = rexp(row_count) * (runif(row_count) > 0.6))
    map <- som_fit(x, c(4, 3), scale = "rank")
    expect_identical(count_listed_values(map, x[x > 0]), 0L)
    copy <- round_trip_map(map)
    expect_lte(max(lengths(lapply(copy$recipe$scaling$knots, `[[`, "value"))), 40)
    expect_gt(mean(predict(copy, x) == predict(map)), 0.9)
    private <- som_fit(x, c(4, 3), scale = "rank", keep_rows = FALSE)
    expect_false(any(x[, 1] %in% private$recipe$scaling$knots[[1]]$value))
    expect_identical(predict(round_trip_map(private), x), predict(private, x))
  }
})
