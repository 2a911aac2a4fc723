# Online training with the mask cache and blocked updates on and off, on generated data.
# Usage: Rscript bench/online-paths.R [DATA [STEPS]]; DATA is not read.

source("bench/timing.R")
step_count <- as.numeric(commandArgs(trailingOnly = TRUE)[2])
if (is.na(step_count)) step_count <- 1e6

# In online training, "scan" disables both optimizations, "tree" forces the mask cache, "sketch"
# forces both, and "any" selects automatically. Only the bubble uses the mask cache.
strategies <- c(neither_s = "scan", masks_s = "tree", both_s = "sketch", default_s = "any")

compare_paths <- function(column_count, side, kernel) {
  x <- matrix(stats::runif(20000 * column_count), ncol = column_count)
  method <- som_online(step_count, c(0.05, 0.01), c(side / 2, 0), kernel, "linear")
  seconds <- vapply(strategies, function(strategy) {
    previous <- options(somatlas.route = strategy)
    on.exit(options(previous))
    measure_seconds(function() {
      set.seed(1)
      som_fit(x, make_square_grid(side), scale = "none", init = "sample", method = method)
    })
  }, numeric(1))
  c(
    seconds,
    masks_x = if (kernel == "bubble") seconds[["neither_s"]] / seconds[["masks_s"]] else NA,
    blocks_x = seconds[["masks_s"]] / seconds[["both_s"]]
  )
}

set.seed(1)
cases <- expand.grid(
  column_count = c(3, 24), side = c(10, 40), kernel = c("bubble", "gaussian"),
  stringsAsFactors = FALSE
)
results <- Map(compare_paths, cases$column_count, cases$side, cases$kernel)
names(results) <- sprintf(
  "%d columns, %dx%d, %s", cases$column_count, cases$side, cases$side, cases$kernel
)
show_table("Online paths (_s: seconds; _x: times faster with that optimization)", results)
