# Times the plots, from a fitted map to a saved file. Run from the package root, after
# `make install`: R_LIBS=build/library Rscript bench/plots.R

source("bench/timing.R")

print_timing <- function(case, seconds) {
  cat(sprintf("| %s | %.2f |\n", case, seconds))
}

time_png <- function(case, draw) {
  print_timing(case, measure_seconds(function() {
    grDevices::png(tempfile(fileext = ".png"), 12, 8, "in", res = 150)
    on.exit(grDevices::dev.off())
    draw()
  }))
}

# Rows near a curved 2-D manifold, so that the plots have structure.
generate_manifold <- function(row_count, column_count) {
  position <- matrix(stats::runif(2 * row_count), row_count)
  x <- sin(position %*% matrix(stats::rnorm(2 * column_count, sd = 2), 2)) +
    stats::rnorm(row_count, sd = 0.05)
  `colnames<-`(x, paste0("indicator_", seq_len(column_count)))
}

set.seed(1)
cat("| case | seconds |\n|---|---|\n")

wide <- generate_manifold(20000, 39)
grids <- list(
  `11x7 hex` = som_grid(c(11, 7)), `25x20 hex` = som_grid(c(25, 20)),
  `100x100 hex` = som_grid(c(100, 100)), `100x100 rect` = som_grid(c(100, 100), "rect")
)
maps <- lapply(grids, function(grid) som_fit(wide, grid, method = som_batch(epochs = 5)))
for (name in names(maps)[3:4]) {
  time_png(paste("U-matrix,", name), function() plot(maps[[name]]))
  time_png(paste("Full U-matrix,", name), function() plot(maps[[name]], full = TRUE))
}
for (name in names(maps)) {
  time_png(paste("39 planes,", name), function() plot(maps[[name]], "planes"))
}
large <- maps[["100x100 hex"]]
time_png("U-matrix in ggplot2, 100x100 hex", function() print(ggplot2::autoplot(large)))

long <- generate_manifold(1e6, 4)
group <- factor(findInterval(long[, 1], c(-0.5, 0, 0.5)))
map <- som_fit(long, c(30, 20))
time_png("1,000,000 rows as points, 30x20", function() plot(map, points = TRUE))
time_png("1,000,000 rows as points by group", function() plot(map, points = group))
time_png("1,000,000 rows as labels", function() plot(map, labels = TRUE))
time_png("1,000,000 rows as new data", function() plot(map, newdata = long))
time_png("1,000,000 rows as a path", function() plot(map, "path"))
