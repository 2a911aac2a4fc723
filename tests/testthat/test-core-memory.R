test_that("calls that cannot fit in the process's memory limit are rejected before allocating", {
  output <- run_r_process(setup = "ulimit -v 6000000", quote({
    library(somatlas)
    report <- function(code) writeLines(tryCatch(code, somatlas_error_limit = conditionMessage))
    report(som_fit(matrix(runif(20 * 240), 20), c(1000, 1000)))
    report(som_fit(matrix(runif(2e4), 1e4), c(150, 150), y = factor(1:1e4)))
    report(predict(som_fit(iris, c(40, 40)), iris[rep(1:150, 3000), ], "distances"))
    report(som_spectra(sin(1:1e6), 8000, step = 1 / 8000, bands = 1000))
  }))
  expect_length(grep("needs about [0-9.]+ GB of memory, but this process may use", output), 4)
})

test_that("mem.maxVSize() is a limit too", {
  previous <- mem.maxVSize()
  withr::defer(mem.maxVSize(previous))
  mem.maxVSize(3000)
  expect_error(
    som_fit(generate_rows(20, 100), c(1000, 1000)), "1,000,000 units by 100 columns needs about",
    class = "somatlas_error_limit"
  )
})

test_that("sizes past a stated limit are rejected", {
  rows <- generate_rows(20000, 2)
  expect_somatlas_error(som_fit(rows, y = paste0("id", 1:20000)), "20,000 levels.*`id`")
  expect_somatlas_error(som_lvq(fit_iris_map(), iris, "Species", epochs = 1e9), "`epochs`")
  expect_somatlas_error(som_spectra(sin(1:8000), 8000, frame = 1e6), "less than one `frame`")
})

test_that("the default grid shrinks to fit the memory budget", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  wide <- Matrix::rsparsematrix(2000, 2e5, nnz = 2e4)
  map <- som_fit(wide, init = "sample", method = som_batch(0))
  expect_lt(length(map$hits), 5 * sqrt(2000) * 0.85)
  expect_lte(length(map$hits) * estimate_unit_bytes(2e5), max_default_map_bytes)
})
