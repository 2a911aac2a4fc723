# Interrupts, out-of-memory errors, and sizes above 32 bits. bench/interrupts.R times the first, and
# bench/huge.R fits a dense matrix of that size. DESCRIPTION has this file and test-partition-fit.R
# run first, because their garbage collections are slow once large packages are loaded.

# Starts `code` in a forked R process and sends that one SIGINT. Returns whether the code was
# "interrupted", and a fit that the process made afterward.
run_with_sigint <- function(code) {
  started <- withr::local_tempfile()
  child <- parallel::mcparallel({
    outcome <- tryCatch(
      if (file.create(started) && !is.null(code)) "finished",
      interrupt = function(condition) "interrupted"
    )
    list(outcome, som_codes(fit_small_map()))
  })
  while (!file.exists(started)) Sys.sleep(0.01)
  Sys.sleep(0.3)
  tools::pskill(child$pid, tools::SIGINT)
  result <- parallel::mccollect(child, wait = FALSE, timeout = 30)
  if (is.null(result)) tools::pskill(child$pid, tools::SIGKILL)
  result[[1]]
}

test_that("Ctrl-C stops calls that would take minutes, and R stays usable", {
  skip_on_os("windows")
  skip_on_cran()
  withr::local_seed(1)
  withr::local_options(somatlas.threads = 2)
  rows <- generate_rows(5000, 60)
  map <- fit_initial_map(rows[1:20, ], c(400, 250), distance = "manhattan")
  many <- rows[rep(1:5000, 40), ]
  expected <- list("interrupted", som_codes(fit_small_map()))
  # The first three are a single call of the core.
  expect_identical(run_with_sigint(predict(map, many)), expected)
  expect_identical(run_with_sigint(som_quality(map, many)), expected)
  expect_identical(run_with_sigint(som_rows(map, many)), expected)
  expect_identical(run_with_sigint(fit_small_map(rows, method = som_batch(1e6))), expected)
  expect_identical(run_with_sigint(fit_small_map(rows, method = som_online(1e12))), expected)
  small <- fit_initial_map(rows, c(4, 3))
  expect_identical(run_with_sigint(som_lvq(small, rows, gl(2, 2500), epochs = 1e5)), expected)
})

# The message of the error that `job` raises with `megabytes` of free vector heap, or NA.
run_with_memory_limit <- function(megabytes, job) {
  limit <- mem.maxVSize()
  on.exit(mem.maxVSize(limit))
  # R accepts no limit below the size that its heap has now, so padding fills the excess.
  heap <- gc()["Vcells", c(2, 4)]
  mem.maxVSize(max(heap[2], heap[1] + megabytes) + 1)
  padding <- raw(2^20 * max(0, heap[2] - heap[1] - megabytes))
  tryCatch(if (!is.null(job()) && is.raw(padding)) NA_character_, error = conditionMessage)
}

test_that("a job that runs out of memory at any stage is an R error, and R stays usable", {
  skip_on_cran()
  withr::local_seed(1)
  rows <- generate_rows(2000, 100)
  for (method in list(som_batch(1, 1), som_online(50))) {
    job <- function() som_codes(som_fit(rows, c(100, 80), method = method, threads = 2))
    expected <- withr::with_seed(1, job())
    errors <- vapply(c(1, 8, 14, 20, 26, 1000), run_with_memory_limit, "", job)
    expect_match(errors[1:2], "memory|allocate")
    expect_match(errors[!is.na(errors)], "memory|allocate")
    expect_identical(errors[6], NA_character_)
    expect_identical(withr::with_seed(1, job()), expected)
  }
})

test_that("a sparse matrix of more than 2^31 cells is fitted and mapped", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  count <- 50000
  group <- rep(1:2, each = count / 2)
  x <- Matrix::sparseMatrix(
    rep(seq_len(count), 2), c(c(1, count)[group], sample(count)), x = rep(c(5, 1), each = count)
  )
  expect_gt(prod(dim(x)), 2^31)
  map <- som_fit(x, som_grid(2), method = som_batch(3, c(1, 0)))
  expect_same_groups(unname(predict(map, x)), group)
  expect_equal(sort(som_codes(map)[, count]), c(0, 5), tolerance = 1e-3)
})

test_that("rows times units may exceed 2^31", {
  withr::local_seed(1)
  grid <- som_grid(c(250, 200))
  codes <- generate_codes(grid)
  unit <- sample(nrow(codes))
  map <- new_map_with_codes(codes, grid, codes[unit, ])
  expect_gt(as.double(length(unit))^2, 2^31)
  expect_identical(unname(predict(map)), unit)
})
