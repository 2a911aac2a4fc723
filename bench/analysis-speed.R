# Seconds for each call on a fitted map, at 200 and 1,000,000 rows of 10 columns.
# Usage: Rscript bench/analysis-speed.R

library(somatlas)
set.seed(1)

# Repeats fast calls, because the timer has a resolution of 1 ms.
measure_seconds <- function(call) {
  elapsed <- system.time(call())[["elapsed"]]
  if (elapsed > 0.2) elapsed else system.time(for (i in 1:10) call())[["elapsed"]] / 10
}

generate_groups <- function(row_count, column_count) {
  y <- factor(sample(5, row_count, TRUE))
  list(x = matrix(rnorm(row_count * column_count), row_count) + 4 * diag(column_count)[y, ], y = y)
}

time_calls <- function(row_count) {
  data <- generate_groups(row_count, 10)
  x <- data$x
  map <- som_fit(x, y = data$y)
  incomplete <- replace(x, sample(length(x), length(x) / 20), NA)
  shifted <- x + 20 * (seq_len(row_count) %% 100 == 0)
  make_quality_job <- function(measures) function() som_quality(map, x, measures)
  sapply(FUN = measure_seconds, list(
    fit = function() som_fit(x),
    fit_and_label = function() som_fit(x, y = data$y),
    predict_class = function() predict(map, x),
    predict_one_row = function() predict(map, x[1, ]),
    lvq = function() som_lvq(map, x, data$y),
    cluster = function() som_cluster(map),
    novelty = function() som_novelty(map, x),
    grow = function() som_grow(map, shifted),
    impute = function() som_impute(map, incomplete),
    quality = function() som_quality(map, x),
    kaski_lagus = make_quality_job("kaski_lagus"),
    distortion = make_quality_job("distortion"),
    trustworthiness = make_quality_job(c("trustworthiness", "continuity")),
    topographic_product = function() som_quality(map, measures = "topographic_product"),
    compare = function() som_compare(x, list(c(5, 5), c(10, 10), c(20, 20)))
  ))
}

print(round(sapply(c(`200 rows` = 200, `1,000,000 rows` = 1e6), time_calls), 4))
