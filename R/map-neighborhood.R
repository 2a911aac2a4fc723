# The neighborhood function that a map's training ended with, and smoothing by it.

# Returns the final `kernel` name and `radius`. A Gaussian replaces the Mexican hat, which a batch
# epoch cannot use.
get_final_neighborhood <- function(map) {
  kernel <- map$training$method$kernel
  list(kernel = if (kernel == "mexican_hat") "gaussian" else kernel, radius = map$training$radius)
}

# The final neighborhood weight at each of `grid_distances`.
evaluate_final_neighborhood <- function(map, grid_distances) {
  neighborhood <- get_final_neighborhood(map)
  kernel_index <- match(neighborhood$kernel, neighborhood_names)
  evaluate_neighborhood(grid_distances, kernel_index, neighborhood$radius)
}

# Returns the neighborhood-weighted means (`column_count` by units) that a final batch epoch would
# compute from the unit `sums`. A unit with no row in its neighborhood gets its means from a
# Gaussian that is wide enough to cover the grid.
compute_smoothed_means <- function(map, sums, column_count, context) {
  neighborhood <- get_final_neighborhood(map)
  means <- matrix(0, column_count, ncol(sums))
  means <- smooth_codes(sums, means, map$grid, "gaussian", 0.5 + sum(map$grid$size) / 25, context)
  smooth_codes(sums, means, map$grid, neighborhood$kernel, neighborhood$radius, context)
}
