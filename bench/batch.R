# Batch training and mapping on the five workloads, compared with the NumPy baseline and kohonen.
# Usage: Rscript bench/batch.R DATA

source("bench/timing.R")
cells <- read_cells(data_directory)
digits <- read_digits(data_directory)
workloads <- list(
  `cells 10x10` = list(cells, 10), `cells 30x30` = list(cells, 30),
  `cells 100x100` = list(cells, 100), `digits 10x10` = list(digits, 10),
  `digits 20x20` = list(digits, 20)
)

compare_with_baseline <- function(x, side) {
  reference <- run_baseline(x, side)
  textbook <- time_job(function() fit_textbook(x, side))
  default <- time_job(function() som_fit(x, make_square_grid(side), scale = "none"))
  mapping <- measure_seconds(function() predict(textbook$result, x), 5)
  c(
    baseline_s = reference$fit, textbook_s = textbook$seconds,
    textbook_x = reference$fit / textbook$seconds,
    default_s = default$seconds, default_x = reference$fit / default$seconds,
    baseline_map_s = reference$map, predict_s = mapping, predict_x = reference$map / mapping,
    baseline_error = reference$error, textbook_error = get_error(textbook$result),
    default_error = get_error(default$result)
  )
}

results <- lapply(workloads, function(workload) do.call(compare_with_baseline, workload))
show_table("Against the baseline (_s: seconds; _x: times faster; _error: quantization)", results)
ratios <- do.call(rbind, results)[, c("textbook_x", "default_x", "predict_x")]
cat("Geometric means:\n")
print(signif(apply(ratios, 2, geometric_mean), 3))

# kohonen is not run on the other two workloads, which would take about 15 minutes.
compare_with_kohonen <- function(name) {
  x <- workloads[[name]][[1]]
  side <- workloads[[name]][[2]]
  set.seed(1)
  reference <- time_job(function() kohonen::som(x, kohonen::somgrid(side, side), rlen = 10), 1)
  c(
    kohonen_s = reference$seconds, default_x = reference$seconds / results[[name]][["default_s"]],
    kohonen_error = mean(sqrt(reference$result$distances)), results[[name]]["default_error"]
  )
}
names <- c("cells 10x10", "cells 30x30", "digits 10x10")
show_table("Against kohonen with rlen = 10", Map(compare_with_kohonen, names))
