# Times default fits to partitioned tables, and to the same rows in memory. Each fit runs in its own
# process, so that its peak memory can be measured. Needs Linux.
# Usage: Rscript bench/parts.R

source("bench/timing.R")

partition_size <- 500000

# Twenty overlapping groups in 16 columns, whose proportions vary between partitions.
generate_partition <- function(index) {
  set.seed(0)
  centers <- matrix(stats::runif(20 * 16), 20)
  set.seed(index)
  group <- sample.int(20, partition_size, TRUE, 1.5 + sin(1:20 + index / 10))
  columns <- lapply(1:16, function(k) centers[group, k] + stats::runif(partition_size))
  list2DF(stats::setNames(columns, paste0("x", 1:16)))
}

measure_fit <- function(row_count, is_partitioned) {
  read_time <- 0
  indexes <- seq_len(row_count / partition_size)
  x <- som_parts(indexes, function(index) {
    timing <- system.time(partition <- generate_partition(index), gcFirst = FALSE)
    read_time <<- read_time + timing[["elapsed"]]
    partition
  })
  if (!is_partitioned) x <- list2DF(do.call(Map, c(c, lapply(indexes, generate_partition))))
  fit <- time_job(function() som_fit(x), runs = 1)
  fit_time <- fit$seconds - read_time
  c(
    `read, s` = read_time, `rest, s` = fit_time, `rest, ns per row` = fit_time / row_count * 1e9,
    `peak, MB` = read_peak_megabytes(), error = get_error(fit$result)
  )
}

measure_in_fork <- function(row_count, is_partitioned) {
  parallel::mccollect(parallel::mcparallel(measure_fit(row_count, is_partitioned)))[[1]]
}

show_table("Default fit, 16 columns", list(
  `10 million rows in memory` = measure_in_fork(1e7, FALSE),
  `10 million in partitions` = measure_in_fork(1e7, TRUE),
  `100 million in partitions` = measure_in_fork(1e8, TRUE)
))
