test_that("a shift of half a standard deviation is found in its first window, and named", {
  withr::local_seed(1)
  map <- som_fit(generate_rows(1000, 5), c(8, 6))
  for (column in 1:5) {
    stream <- generate_rows(2200, 5)
    stream[1001:2200, column] <- stream[1001:2200, column] + 0.5 * (-1)^column
    drift <- som_drift(map, stream, 500)
    expect_identical(drift$p < 0.001, c(FALSE, FALSE, TRUE, TRUE, TRUE))
    expect_identical(drift$column[3:5], rep(colnames(som_codes(map))[column], 3))
  }
  expect_named(drift, c("from", "to", "statistic", "p", "column"))
  expect_identical(drift$from, c(1L, 501L, 1001L, 1501L, 2001L))
  expect_identical(drift$to, c(500L, 1000L, 1500L, 2000L, 2200L))
})

test_that("stationary streams hold the false alarm rate, with or without serial correlation", {
  withr::local_seed(1)
  for (coefficient in c(0, 0.7, 0.98)) {
    p <- replicate(3, {
      map <- som_fit(generate_series(1500, coefficient), c(6, 4), method = som_batch(10))
      stream <- generate_series(6200, coefficient)
      stream[6001:6200, 2] <- stream[6001:6200, 2] + 5
      som_drift(map, stream, 200)$p
    })
    expect_lt(mean(p[1:30, ] <= 0.05), 0.09)
    expect_lt(max(p[31, ]), 0.01)
  }
})

test_that("repeated training rows do not make the training means look precise", {
  withr::local_seed(1)
  p <- replicate(8, {
    map <- som_fit(generate_rows(60, 5)[rep(1:60, 50), ], c(4, 3))
    som_drift(map, generate_rows(1000, 5), 500)$p
  })
  expect_lt(mean(p <= 0.01), 0.15)
})

test_that("changes of spread, of correlation and of proportions are found", {
  withr::local_seed(1)
  generate_table <- function(row_count, share = 0.5) {
    a <- rnorm(row_count)
    kind <- ifelse(runif(row_count) < share, "p", "q")
    data.frame(a = a, b = a + rnorm(row_count, sd = 0.2), c = rnorm(row_count), kind = kind)
  }
  map <- som_fit(generate_table(1000), vars = 1:4)
  stream <- rbind(
    transform(generate_table(500), c = c / 2), transform(generate_table(500), b = sample(b)),
    generate_table(500, 0.8)
  )
  drift <- som_drift(map, stream, 500)
  expect_true(all(drift$p < 0.001))
  expect_identical(drift$column[-2], c("c", "kind"))
  expect_true(drift$column[2] %in% c("a", "b"))
})

test_that("windows span partitions", {
  map <- som_fit(quakes[1:300, ], c(5, 4))
  stream <- quakes[301:1000, ]
  rownames(stream) <- NULL
  expect_equal(som_drift(map, as_test_parts(stream), 90), som_drift(map, stream, 90))
  expect_equal(as.list(som_novelty(map, as_test_parts(stream))), as.list(som_novelty(map, stream)))
})

test_that("the training rows of every map variant show no drift", {
  for_each_map_variant(function(map, data, name) {
    expect_gt(som_drift(map, data, 1000)$p, 0.05, label = name)
  })
})

test_that("a map with a reduction, or without rows, names the original column", {
  withr::local_seed(1)
  x <- as.data.frame(generate_rows(1500, 5))
  stream <- x[1001:1500, ]
  stream[[4]] <- stream[[4]] + 0.5
  for (arguments in list(list(reduce = som_reduce("pca", 3)), list(keep_rows = FALSE))) {
    map <- do.call(som_fit, c(list(x[1:1000, ], c(6, 4)), arguments))
    expect_gt(som_drift(map, x[1001:1500, ])$p, 0.01)
    drift <- som_drift(map, stream)
    expect_lt(drift$p, 0.001)
    expect_identical(drift$column, names(x)[4])
  }
})

test_that("som_drift() checks its arguments, and accepts empty windows and zero rows", {
  map <- som_fit(quakes[1:300, ], c(5, 4))
  stream <- quakes[301:341, ]
  stream[21:40, ] <- NA
  expect_identical(is.na(som_drift(map, stream, 20)$p), c(FALSE, TRUE, FALSE))
  expect_identical(dim(som_drift(map, stream[0, ])), c(0L, 5L))
  expect_somatlas_error(som_drift(map, stream, 3), "`window`")
  expect_somatlas_error(som_drift(map), "`newdata` is missing")
})
