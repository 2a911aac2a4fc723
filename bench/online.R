# Online training compared with EmbedSOM and kohonen, using the same training parameters.
# Usage: Rscript bench/online.R DATA

source("bench/timing.R")
rate <- c(0.05, 0.01)

# The bubble is the only neighborhood function that all three support. The initial radius is the 2/3
# quantile of the distances between units, which is the default in the other two packages.
compare_online <- function(x, side, passes, kernel = "bubble") {
  grid <- kohonen::somgrid(side, side, neighbourhood.fct = kernel)
  radius <- c(stats::quantile(as.matrix(stats::dist(grid$pts)), 2 / 3, names = FALSE), 0)
  method <- som_online(passes * nrow(x), rate, radius, kernel, "linear")
  evaluate_codes <- function(codes) {
    get_error(som_fit(
      x, make_square_grid(side), scale = "none", init = unname(codes), method = som_batch(0)
    ))
  }
  somatlas <- time_job(function() {
    som_fit(x, make_square_grid(side), scale = "none", init = "sample", method = method)
  })
  kohonen <- time_job(function() kohonen::som(x, grid, passes, rate, radius), 1)
  # Disables EmbedSOM's repulsive outer neighborhood, which leaves the standard, faster update.
  embed <- if (kernel == "bubble") {
    time_job(function() {
      EmbedSOM::SOM(x, side, side, rlen = passes, alphaA = rate, radiusA = radius, negRadius = 1,
                    negAlpha = 0, nhbr.method = "euclidean")
    })
  }
  c(
    somatlas_s = somatlas$seconds, kohonen_s = kohonen$seconds,
    kohonen_x = kohonen$seconds / somatlas$seconds,
    embedsom_s = embed$seconds %||% NA, embedsom_x = (embed$seconds %||% NA) / somatlas$seconds,
    somatlas_error = get_error(somatlas$result),
    kohonen_error = evaluate_codes(kohonen$result$codes[[1]]),
    embedsom_error = if (is.null(embed)) NA else evaluate_codes(embed$result$codes)
  )
}

`%||%` <- function(x, default) if (is.null(x)) default else x

set.seed(1)
colors <- matrix(stats::runif(8000 * 3), ncol = 3, dimnames = list(NULL, c("red", "green", "blue")))
cells <- read_cells(data_directory)
show_table("Online steps (_s: seconds; _x: times faster; _error: quantization)", list(
  `colors 40x40` = compare_online(colors, 40, 100),
  `cells 10x10` = compare_online(cells, 10, 10),
  `colors 40x40, Gaussian` = compare_online(colors, 40, 100, "gaussian"),
  `cells 10x10, Gaussian` = compare_online(cells, 10, 10, "gaussian")
))
