# Shared benchmark functions. Every job runs on two threads, with a double matrix as input.

library(somatlas)
source("bench/data.R")
options(somatlas.threads = 2, width = 140)
data_directory <- commandArgs(trailingOnly = TRUE)[1]

# Returns the median time of `runs` calls of `job`, as the baseline does, and the last result.
time_job <- function(job, runs = 3) {
  times <- numeric(runs)
  for (run in seq_len(runs)) {
    gc()
    started <- Sys.time()
    result <- job()
    times[run] <- as.numeric(Sys.time() - started, units = "secs")
  }
  list(seconds = stats::median(times), result = result)
}

measure_seconds <- function(job, runs = 3) {
  time_job(job, runs)$seconds
}

run_baseline <- function(x, side) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(as.vector(t(x)), file, size = 4)
  python <- Sys.getenv("PYTHON", "build/numpy/bin/python")
  output <- system2(python, c("bench/gemm_baseline.py", file, dim(x), side), stdout = TRUE)
  as.list(stats::setNames(scan(text = output, quiet = TRUE), c("fit", "map", "error")))
}

make_square_grid <- function(side) {
  som_grid(c(side, side), "rect")
}

# The same work as the baseline: ten epochs and a final mapping.
fit_textbook <- function(x, side, grid = make_square_grid(side), ...) {
  som_fit(x, grid, scale = "none", method = som_batch(epochs = 10, radius = c(side / 4, 0.5)), ...)
}

get_error <- function(map) {
  som_quality(map)$quantization
}

geometric_mean <- function(x) {
  exp(mean(log(x)))
}

show_table <- function(title, results) {
  cat("\n", title, "\n", sep = "")
  print(signif(do.call(rbind, results), 4))
}

# Returns the peak resident memory of this process (Linux only), which includes earlier jobs.
read_peak_megabytes <- function() {
  status <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("\\D", "", status)) / 1024
}

# Runs the jobs named on the command line after the data directory, or all, and prints the results.
run_jobs <- function(jobs) {
  job_names <- commandArgs(trailingOnly = TRUE)[-1]
  for (name in if (length(job_names) > 0) job_names else names(jobs)) {
    set.seed(1)
    cat("\n", name, "\n", sep = "")
    print(round(jobs[[name]](), 3))
  }
}
