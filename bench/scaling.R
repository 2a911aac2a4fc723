# Plots run time against rows, columns and units into docs/scaling.png.
# Usage: Rscript bench/scaling.R

source("bench/timing.R")
set.seed(1)

# Twenty groups in eight latent dimensions, with noise in every column.
generate_groups <- function(rows, columns) {
  sample_normal <- function(rows, columns) matrix(stats::rnorm(rows * columns), rows)
  latent <- 2 * sample_normal(20, 8)[sample(20, rows, TRUE), ] + sample_normal(rows, 8)
  latent %*% sample_normal(8, columns) + sample_normal(rows, columns)
}

time_fits <- function(rows = 50000, columns = 30, units = 400) {
  x <- generate_groups(rows, columns)
  side <- sqrt(units)
  c(
    `NumPy baseline` = run_baseline(x, side)$fit,
    `somatlas, same epochs` = measure_seconds(function() fit_textbook(x, side)),
    `somatlas, default` = measure_seconds(function() {
      som_fit(x, make_square_grid(side), scale = "none")
    })
  )
}

sweeps <- list(
  rows = c(200, 2000, 20000, 200000, 1000000),
  columns = c(3, 10, 30, 100, 300, 800),
  units = c(5, 10, 20, 50, 100)^2
)
results <- Map(function(name, values) {
  t(vapply(values, function(value) {
    do.call(time_fits, stats::setNames(list(value), name))
  }, numeric(3)))
}, names(sweeps), sweeps)
for (name in names(sweeps)) {
  show_table(paste("Seconds by", name), list(cbind(sweeps[[name]], results[[name]])))
}

colors <- c("#767676", "#0072B2", "#D55E00")
format_ticks <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, drop0trailing = TRUE, trim = TRUE)
}
png("docs/scaling.png", 9, 3.4, "in", res = 130)
par(mfrow = c(1, 3), mar = c(4, 4.4, 1, 1.6), oma = c(0, 0, 2, 0), las = 1, cex = 0.75)
ticks <- 10^(-3:1)
for (name in names(sweeps)) {
  at <- sweeps[[name]]
  matplot(at, results[[name]], type = "n", log = "xy", ylim = range(results), axes = FALSE,
          xlab = tools::toTitleCase(name), ylab = if (name == "rows") "Seconds" else "")
  abline(h = ticks, col = "#E5E5E5")
  matlines(at, results[[name]], type = "o", lty = 1, lwd = 2, pch = c(15, 16, 17), col = colors)
  axis(1, at, sub(",000$", "k", sub(",000,000$", "M", format_ticks(at))), gap.axis = 0.2)
  axis(2, ticks, format_ticks(ticks), tick = FALSE)
}
par(fig = c(0, 1, 0, 1), oma = c(0, 0, 0, 0), mar = c(0, 0, 0, 0), new = TRUE)
plot.new()
legend("top", colnames(results$rows), col = colors, lwd = 2, pch = c(15, 16, 17), horiz = TRUE,
       bty = "n", text.width = 0.22)
invisible(dev.off())
