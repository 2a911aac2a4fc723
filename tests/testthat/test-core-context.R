test_that("the same seed gives an identical map on every kernel and thread count", {
  withr::local_seed(1)
  for (na_fraction in c(0, 0.1)) {
    rows <- generate_rows(20000, 16, na_fraction)
    method <- if (na_fraction > 0) som_batch(epochs = 2) else som_batch()
    fit <- function() withr::with_seed(2, som_fit(rows, c(7, 5), init = "sample", method = method))
    expected <- fit()
    for_each_context(function(info) expect_identical(fit(), expected, info = info), c(1, 3))
  }
})

test_that("smoothing and quality on large grids do not depend on the thread count", {
  withr::local_seed(1)
  rows <- generate_rows(3000, 24, 0.1)
  for (kernel in c("gaussian", "triangle")) {
    results <- lapply(1:3, function(threads) {
      withr::local_options(somatlas.threads = threads)
      map <- som_fit(rows, c(60, 45), method = som_batch(2, c(6, 2), kernel))
      list(map, som_umatrix(map), predict(map, rows, "position"))
    })
    expect_identical(results[-1], results[c(1, 1)])
  }
})

test_that("a forked child can use threads after its parent has", {
  withr::local_seed(1)
  rows <- generate_rows(20000, 8)
  fit <- function(...) som_codes(som_fit(rows, c(8, 6), method = som_batch(2), threads = 2))
  expected <- fit()
  cores <- if (.Platform$OS.type == "unix") 2 else 1
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = cores), list(expected, expected))
})

test_that("a child that is forked during a fit starts its own threads", {
  withr::local_seed(1)
  rows <- generate_rows(20000, 8)
  fit <- function(...) som_codes(som_fit(rows, c(8, 6), method = som_batch(2), threads = 2))
  cores <- if (.Platform$OS.type == "unix") 2 else 1
  with_shared_threads({
    expected <- fit()
    expect_identical(parallel::mclapply(1:2, fit, mc.cores = cores), list(expected, expected))
  })
})

test_that("routines share their threads within a scope, which stops them even after an error", {
  skip_if_not(dir.exists("/proc/self/task"))
  list_threads <- function() list.files("/proc/self/task")
  view <- as_matrix_view(generate_rows(50000, 8))
  run_routine <- function() compute_statistics(view, new_context(2))
  before <- list_threads()
  expect_error(class = "somatlas_error", with_shared_threads({
    run_routine()
    workers <- setdiff(list_threads(), before)
    run_routine()
    expect_length(workers, 1)
    expect_identical(setdiff(list_threads(), before), workers)
    abort("The scope ends with an error.")
  }))
  # A joined thread can stay listed for a moment.
  for (attempt in 1:100) if (workers %in% list_threads()) Sys.sleep(0.01)
  expect_false(workers %in% list_threads())
})

test_that("the kernel option selects the named kernel, or the best supported one below it", {
  available <- list_kernels()
  for_each_context(function(info) {
    expect_identical(available[new_context()$kernel], getOption("somatlas.kernel"))
  })
  withr::local_options(somatlas.kernel = "avx512")
  expect_identical(new_context()$kernel, length(available))
})

test_that("R CMD check limits the thread count to 2", {
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = "TRUE")
  expect_identical(new_context(8)$threads, 2L)
})

test_that("errors name an invalid `threads` argument or option", {
  expect_somatlas_error(fit_small_map(threads = 0), "`threads`.*nearest valid value is 1")
  for (option in list(list(somatlas.threads = "all"), list(somatlas.kernel = "avx3"))) {
    withr::with_options(option, expect_somatlas_error(fit_small_map(), names(option)))
  }
})
