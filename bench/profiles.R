# Time of profiles and counts of 1,000,000 rows on two threads, as a multiple of predict().
# Usage: Rscript bench/profiles.R

library(somatlas)
options(somatlas.threads = 2)
set.seed(1)

# The median of 5 rounds, in which the calls alternate.
time_calls <- function(calls) {
  seconds <- replicate(5, sapply(calls, function(call) system.time(call())[["elapsed"]]))
  apply(seconds, 1, stats::median)
}

compare_with_predict <- function(column_count, side, row_count = 1e6) {
  centers <- matrix(rnorm(8 * column_count, sd = 3), 8)
  group <- sample(8, row_count, TRUE)
  x <- list2DF(lapply(seq_len(column_count), function(k) centers[group, k] + rnorm(row_count)))
  names(x) <- paste0("marker", seq_len(column_count))
  x$sample <- sample(paste("sample", 1:50), row_count, TRUE)
  map <- som_cluster(som_fit(x[1:50000, ], c(side, side)), 8)
  seconds <- time_calls(list(
    predict = function() predict(map, x),
    counts = function() som_counts(map, x),
    counts_by_sample = function() som_counts(map, x, "sample"),
    means = function() som_profile(map, x),
    means_by_sample = function() som_profile(map, x, by = c("sample", "cluster")),
    medians = function() som_profile(map, x, summary = median),
    medians_by_unit = function() som_profile(map, x, by = "unit", summary = median)
  ))
  c(predict_seconds = seconds[[1]], seconds[-1] / seconds[[1]])
}

print(round(digits = 2, cbind(
  `10 columns, 10 x 10` = compare_with_predict(10, 10),
  `24 columns, 10 x 10` = compare_with_predict(24, 10),
  `24 columns, 30 x 30` = compare_with_predict(24, 30)
)))
