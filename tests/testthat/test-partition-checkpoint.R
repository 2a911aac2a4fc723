fit_with_failure <- function(reader, failing_read, ...) {
  reader$reads <- 0
  reader$failing_read <- failing_read
  som_fit(reader$parts, ...)
}

test_that("a fit that fails in any pass resumes from that pass and gives the identical map", {
  directory <- withr::local_tempdir()
  file <- file.path(directory, "fit.rds")
  reader <- new_counting_parts(split_unevenly(generate_sorted_table(na_rate = 0.1)))
  fit <- function(failing_read, ...) {
    fit_with_failure(reader, failing_read, y = "kind", method = som_batch(4), ...)
  }
  expected <- fit(0)
  passes <- reader$reads / 6
  for (finished in seq_len(passes) - 1) {
    expect_somatlas_error(fit(6 * finished + 4, checkpoint = file), "In part 4: .*the disk is gone")
    expect_identical(
      dir(directory, all.files = TRUE, no.. = TRUE), if (finished > 0) "fit.rds" else character()
    )
    expect_identical(fit(0, checkpoint = file, threads = 1), expected)
    expect_identical(reader$reads, 6 * (passes - finished))
    expect_identical(dir(directory), character())
  }
})

test_that("a default fit resumes after its full epoch without repeating random draws", {
  file <- withr::local_tempfile()
  reader <- new_counting_parts(split_unevenly(generate_sorted_table(110000)))
  fit <- function(failing_read, seed, ...) {
    set.seed(seed)
    fit_with_failure(
      reader, failing_read, c(4, 3), init = "random", reduce = som_reduce("random", 3), ...
    )
  }
  expected <- fit(0, 1)
  expect_somatlas_error(fit(20, 1, checkpoint = file), "the disk is gone")
  expect_identical(fit(0, 2, checkpoint = file), expected)
  expect_identical(reader$reads, 6)
})

test_that("a different call is rejected and the checkpoint stays valid", {
  file <- withr::local_tempfile()
  chunks <- split_unevenly(generate_sorted_table())
  reader <- new_counting_parts(chunks)
  fit <- function(failing_read = 0, grid = c(4, 3), epochs = 4, ...) {
    fit_with_failure(reader, failing_read, grid, y = "kind", method = som_batch(epochs), ...)
  }
  expect_somatlas_error(fit(20, checkpoint = file), "the disk is gone")
  expect_somatlas_error(fit(grid = c(3, 4), checkpoint = file), "differs in `grid`")
  expect_somatlas_error(fit(epochs = 5, scale = "range", checkpoint = file), "`scale` and `method`")
  expect_somatlas_error(
    som_fit(som_parts(chunks[-1]), c(4, 3), checkpoint = file), "differs in `parts`"
  )
  changes <- list(
    function(x) transform(x, c = replace(c, 9, c[9] + 0.001)),
    function(x) transform(x, kind = replace(kind, 9, "oak"))
  )
  for (change in changes) {
    reader$chunks[[4]] <- change(chunks[[4]])
    expect_somatlas_error(fit(checkpoint = file), "In part 4: Its values have changed")
  }
  reader$chunks[[4]] <- chunks[[4]][-1, ]
  expect_somatlas_error(fit(checkpoint = file), "In part 4: It has 104 rows, but had 105")
  reader$chunks <- chunks
  expect_identical(fit(checkpoint = file), fit())
})

test_that("a file that is not a checkpoint is never overwritten", {
  parts <- as_test_parts(generate_sorted_table())
  file <- withr::local_tempfile(lines = "precious")
  expect_somatlas_error(som_fit(parts, checkpoint = file), "not a checkpoint")
  expect_identical(readLines(file), "precious")
  saveRDS(iris, file)
  expect_somatlas_error(som_fit(parts, checkpoint = file), "not a checkpoint")
  expect_somatlas_error(
    som_fit(parts, checkpoint = file.path(tempfile(), "fit")), "directory that exists"
  )
  expect_somatlas_error(som_fit(parts, checkpoint = TRUE), "name of one file")
})

test_that("a failed write leaves the previous checkpoint intact and no temporary file", {
  directory <- withr::local_tempdir()
  checkpoint <- open_checkpoint(file.path(directory, "fit.rds"), som_parts(1), list())
  save_checkpoint_entry(checkpoint, "first", 1)
  before <- readRDS(checkpoint$file)
  suppressMessages(trace(file.rename, quote(stop("no space left")), print = FALSE))
  withr::defer(suppressMessages(untrace(file.rename)))
  expect_somatlas_error(
    save_checkpoint_entry(checkpoint, "second", 2), "Cannot write .*no space left"
  )
  expect_identical(readRDS(checkpoint$file), before)
  expect_identical(dir(directory), "fit.rds")
})

test_that("a temporary file left by a killed process is removed", {
  directory <- withr::local_tempdir()
  writeLines("half", file.path(directory, ".tmp-fit.rds"))
  som_fit(
    as_test_parts(generate_sorted_table()), c(3, 2), checkpoint = file.path(directory, "fit.rds")
  )
  expect_identical(dir(directory), character())
})

test_that("resuming detects partitions that changed after the first pass", {
  file <- withr::local_tempfile()
  x <- generate_sorted_table()
  reader <- new_counting_parts(split_unevenly(transform(x, kind = replace(kind, 99, "Bay"))))
  expect_somatlas_error(
    fit_with_failure(reader, 8, y = "kind", checkpoint = file), "the disk is gone"
  )
  reader$chunks <- split_unevenly(x)
  expect_somatlas_error(
    fit_with_failure(reader, 0, y = "kind", checkpoint = file), "In part 4: .* have changed"
  )

  unlink(file)
  unlabeled <- as_test_parts(transform(x, kind = NA))
  expect_somatlas_error(som_fit(unlabeled, y = "kind", checkpoint = file), "missing in every row.$")
  expect_somatlas_error(
    som_fit(as_test_parts(x), y = "kind", checkpoint = file), "fixed since, delete it"
  )
})
