# The peak resident memory of a default fit (Linux only). A process reuses what it has freed, so run
# one job at a time.
# Usage: Rscript bench/memory.R DATA long|digits|large_map

source("bench/timing.R")

# The peak includes objects that R has not yet collected.
measure_megabytes <- function(x, job) {
  input <- length(x) * 8 / 2^20
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- read_peak_megabytes()
  job(x)
  c(input = input, additional = read_peak_megabytes() - before)
}

generate_long_table <- function() {
  x <- stats::rnorm(1e6 * 30)
  dim(x) <- c(1e6, 30)
  x
}

plot_large_map <- function(x) {
  map <- som_cluster(som_fit(x, c(300, 300)))
  grDevices::png(tempfile())
  on.exit(grDevices::dev.off())
  plot(map)
}

run_jobs(list(
  long = function() measure_megabytes(generate_long_table(), function(x) som_fit(x, c(40, 40))),
  digits = function() {
    measure_megabytes(read_digits(data_directory), function(x) som_fit(x, c(20, 20)))
  },
  large_map = function() measure_megabytes(read_cells(data_directory)[1:1e5, 1:16], plot_large_map)
))
