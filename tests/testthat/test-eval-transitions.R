# Units 1, 2 and 3 have the codes 1, 2 and 3, so a row's `x` is its unit.
count_unit_steps <- function(newdata, ...) {
  som_transitions(new_chain_map(data.frame(x = 1:3)), newdata, ..., of = "unit")
}

test_that("steps are counted within groups, in order, with staying included", {
  x <- data.frame(who = rep(c("a", "b"), c(4, 3)), year = c(1:4, 1:3), x = c(1, 1, 2, 1, 3, 1, 2))
  expected <- data.frame(
    from = c(1L, 1L, 2L, 3L), to = c(1L, 2L, 1L, 1L), n = c(1L, 2L, 1L, 1L),
    share = c(1 / 3, 2 / 3, 1, 1)
  )
  expect_identical(count_unit_steps(x, "who"), expected)
  shuffled <- x[c(5, 3, 7, 1, 4, 6, 2), ]
  expect_identical(count_unit_steps(shuffled, "who", "year"), expected)
  expect_identical(count_unit_steps(shuffled, shuffled$who, shuffled$year), expected)
  expect_identical(count_unit_steps(as_test_parts(shuffled), "who", "year"), expected)
  expect_identical(count_unit_steps(som_parts(split(x, ~who)), "part"), expected)
  expect_identical(sum(count_unit_steps(as_test_parts(x))$n), 6L)
  expect_identical(count_unit_steps(x[0, ], "who", "year"), expected[0, ])
  expect_identical(count_unit_steps(shuffled, "who", "year", detail = TRUE), data.frame(
    who = c("a", "a", "b", "b"), year = c(3L, 4L, 2L, 3L), row = c(2L, 5L, 6L, 3L),
    from = c(1L, 2L, 3L, 1L), to = c(2L, 1L, 1L, 2L)
  ))
})

test_that("no step crosses a break in a regular order, also between parts", {
  months <- seq(as.Date("2019-11-01"), by = "month", length.out = 12)
  start <- as.POSIXct("2021-03-24", tz = "Europe/Paris")
  orders <- list(
    2001:2012, seq(1960, by = 5, length.out = 12), 2000 + 0:11 / 12, months, months - 1,
    format(months), format(months, "%Y-%m"), as.integer(format(months, "%Y%m")), factor(2001:2012),
    factor(month.abb, month.abb), seq(months[1], by = "quarter", length.out = 12),
    seq(start, by = "DSTday", length.out = 12), format(start + 3600 * 0:11), 60 * 1:12 + sin(1:12)
  )
  for (time in orders) {
    x <- data.frame(time, x = 1)
    expect_identical(count_unit_steps(x, order = "time")$n, 11L)
    expect_identical(count_unit_steps(x[-c(4, 8, 9), ], order = "time")$n, 6L)
    expect_identical(count_unit_steps(som_parts(list(x[5:12, ], x[1:3, ])), order = "time")$n, 9L)
  }
})

test_that("an irregular order has no breaks, but rows without a BMU interrupt a sequence", {
  x <- data.frame(time = withr::with_seed(1, cumsum(rexp(50))), x = 1)
  expect_identical(count_unit_steps(x, order = "time")$n, 49L)
  x$x[10] <- NA
  expect_identical(count_unit_steps(x)$n, 47L)
  expect_identical(count_unit_steps(x, group = rep(c(1, NA), each = 25))$n, 22L)
})

test_that("the training rows give named clusters and weighted steps", {
  x <- data.frame(x = c(1, 1, 9, 9, 1), w = c(2, 6, 1, 3, 5), day = 1:5)
  map <- som_cluster(som_fit(x, som_grid(2), vars = "x", weights = "w"), 2)
  map <- som_relabel(map, ifelse(som_codes(map)[, 1] > 5, "high", "low"))
  steps <- som_transitions(map, order = "day")
  expect_equal(steps$n[match(c("low low", "low high"), paste(steps$from, steps$to))], c(2, 6))
  expect_equal(sort(steps$share), c(1, 1, 3, 3) / 4)
})

test_that("an ambiguous order is an error", {
  x <- data.frame(x = 1, time = c(1, 1, 2), wave = c("w1", "w2", "w10"))
  expect_somatlas_error(count_unit_steps(x, order = "time"), "rows 1 and 2 both have \"1\"")
  expect_somatlas_error(count_unit_steps(x, order = "wave"), "not a number or an ISO 8601 date")
  expect_somatlas_error(count_unit_steps(x, order = 1:2), "each of the 3 rows")
})
