# Runs the tests on the installed package. A warning or a skip counts as a failure.

Sys.setenv(NOT_CRAN = "true")
arguments <- commandArgs(trailingOnly = TRUE)
suite <- intersect(arguments, c("--spark", "--tidymodels"))
filter <- setdiff(arguments, suite)
results <- as.data.frame(testthat::test_dir(
  file.path("tests", if (length(suite) > 0) substring(suite, 3) else "testthat"),
  filter = if (length(filter) > 0) filter,
  reporter = testthat::ProgressReporter$new(FALSE, max_failures = Inf, update_interval = Inf),
  package = "somatlas",
  load_package = "installed",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0 | results$skipped
cat(sum(!failed), " passed, ", sum(failed), " failed\n", sep = "")
quit(status = as.integer(any(failed) || length(failed) == 0))
