# som_batch(): the settings of batch training. train-run.R runs it.

#' Batch training
#'
#' The default method of [som_fit()]. Each epoch finds the BMU of every row, and then sets every
#' code to the mean of the rows, weighted by the neighborhood function (`kernel`). Each column's
#' mean uses its observed values. A code is unchanged where the total weight is below 1e-200.
#'
#' @section Refinement:
#' With the default `epochs`, `radius` and `kernel`, up to 18 more epochs lower the quantization
#' error, with little change in the topographic error. They use no random numbers.
#'
#' 1. Sixteen epochs anneal the map again, from 2.5 to 1.4 times the final radius below. Each row is
#'    divided between its two nearest units, and the bias of the smoothing is corrected.
#' 2. Two epochs use 0.82 times that radius. A row whose second BMU is, or nearly is, not adjacent
#'    to its BMU also counts toward the mean of the nearest unit that is adjacent.
#'
#' Large fits get fewer of these epochs, and none from 100,000 rows on. Maps with under three
#' distinct rows per unit get none, nor do maps of medoids. A map of under 40 units that is at least
#' 3 by 3 keeps up to six at any size, with a radius and an attraction that are large enough to keep
#' it ordered. For the lowest quantization error regardless of order, use `radius = c(1, 0)`.
#'
#' @section Default radius:
#' The initial radius of a Gaussian is half the longest side of the grid. It is about a fifth with
#' `init = "pca"`, and the size of one of the old cells if `init` is a fitted map.
#'
#' The final radius is between 0.32 and 0.6. It is low if there are many rows per unit, which lowers
#' the quantization error, and high if there are few rows or the grid is large, which preserves the
#' topology. With over 100 columns it can be as low as 0.2. With far fewer rows than units it is
#' 0.36 times the spacing of the rows on the grid.
#'
#' The other kernels start at twice the Gaussian's radius. They end at the radius that gives an
#' adjacent unit the same weight as the Gaussian does, but not below 1.
#'
#' @param epochs Whole number or `NULL`. A number gives the standard batch algorithm, in which each
#'   epoch uses every row; 0 returns the initial map. `NULL` runs 24 to 100 epochs, including
#'   those of the refinement. On large data, all epochs but the last then use an evenly spaced
#'   sample that grows as the radius shrinks. On large data with many columns, training searches for
#'   BMUs in the 32 or 64 leading principal components if those explain enough of the variance.
#' @param radius Numeric or `NULL`: the radius of the kernel in grid steps, as one number,
#'   `c(from, to)`, or one number per epoch. With radius 0, a row affects only its BMU.
#' @param kernel String: the weight at grid distance g and radius r.
#'   * `"gaussian"`: `exp(-g^2 / (2 * r^2))`
#'   * `"cut_gaussian"`: the same within r, and 0 outside
#'   * `"bubble"`: 1 within r, inclusive
#'   * `"epanechnikov"`: `max(0, 1 - g^2 / r^2)`
#'   * `"triangle"`: `max(0, 1 - g / r)`
#' @param decay String: which quantity changes linearly from the first epoch to the last: the radius
#'   (`"linear"`), its logarithm (`"exponential"`) or its reciprocal (`"inverse"`). The last two
#'   cannot reach 0. If the final value is 0, they decay to 0.3 (0.001 for a learning rate) and use
#'   0 for the last tenth of training.
#' @param ... Must be empty.
#' @return An object of class `som_method`, for [som_fit()].
#' @examples
#' som_fit(iris, c(6, 4), method = som_batch(epochs = 20, radius = c(3, 0.5)))
#' @export
som_batch <- function(epochs = NULL, radius = NULL, kernel = "gaussian", decay = "exponential",
                      ...) {
  check_dots(...)
  if (identical(kernel, "mexican_hat")) {
    abort(
      "kernel = \"mexican_hat\" has negative weights, so the weighted mean of batch training is ",
      "undefined. Use som_online()."
    )
  }
  if (is.null(epochs) && length(radius) > 2) epochs <- length(radius)
  if (!is.null(epochs)) epochs <- check_count(epochs, "epochs", 0, 1e7)
  structure(
    list(
      epochs = epochs,
      radius = check_schedule(radius, "radius", setdiff(epochs, 0)),
      kernel = check_choice(kernel, setdiff(neighborhood_names, "mexican_hat"), "kernel"),
      decay = check_choice(decay, decay_names, "decay")
    ),
    class = c("som_batch", "som_method")
  )
}
