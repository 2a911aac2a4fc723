# Distances between the codes of adjacent units.

#' Compute the U-matrix of a map
#'
#' The U-matrix holds the distances between the codes of adjacent units. High values mark the
#' boundaries between clusters.
#'
#' @inheritParams som_codes
#' @param full Logical: whether to also return a cell between each pair of adjacent units.
#' @return A numeric vector with each unit's mean distance to its adjacent units, in scaled units.
#'   It is `NA` for a map with one unit.
#'
#'   With `full = TRUE`, those values are at the odd indices along each axis, and the cell between
#'   two units holds the distance between their codes. The result is a vector for a chain, and
#'   otherwise a matrix or array indexed by `[y, x, ...]`. An axis of n units has 2n - 1 cells, or
#'   2n if it wraps. On a rectangular sheet, the cell between four units holds the mean of the two
#'   diagonal distances; in a block it is `NA`. The unoccupied cells of a grown map are also `NA`.
#' @examples
#' map <- som_fit(iris, c(4, 3))
#' som_umatrix(map)
#' round(som_umatrix(map, full = TRUE), 1)
#' @export
som_umatrix <- function(map, full = FALSE, ...) {
  check_dots(...)
  check_map(map)
  mean_distances <- compute_unit_edges(map)$mean
  if (check_flag(full, "full")) compute_full_umatrix(map, mean_distances) else mean_distances
}

# Returns the edges between adjacent units of `grid`:
#
#   neighbor  matrix of the adjacent units, one column per unit, padded with NA
#   distance  matrix of the distances to their codes, with the same shape
#   mean      each unit's mean distance
compute_unit_edges <- function(map, grid = map$grid, context = new_context()) {
  neighbor <- find_adjacent_units(grid, context)
  view <- as_codebook_view(map$codes, map$recipe$space)
  distance <- compute_distances_to_units(view, map$codes, neighbor, context)
  means <- colMeans(distance, na.rm = TRUE)
  list(neighbor = neighbor, distance = distance, mean = replace(means, is.nan(means), NA))
}

# The result of som_umatrix(full = TRUE). `unit_values` has one value per unit.
compute_full_umatrix <- function(map, unit_values) {
  grid <- include_diagonal_neighbors(map$grid)
  edges <- compute_unit_edges(map, grid)
  is_edge <- !is.na(edges$neighbor)
  lattice <- subdivide_lattice(grid, col(is_edge)[is_edge], edges$neighbor[is_edge])

  umatrix <- array(NA_real_, lattice$size)
  sums <- rowsum(cbind(edges$distance[is_edge], rep(1, sum(is_edge))), lattice$edge_cells)
  umatrix[sort(unique(lattice$edge_cells))] <- sums[, 1] / sums[, 2]
  umatrix[lattice$unit_cells] <- unit_values
  if (length(lattice$size) == 1) {
    return(as.vector(umatrix))
  }
  for (axis in lattice$duplicated_axes) {
    umatrix[slice.index(umatrix, axis) == 4] <- umatrix[slice.index(umatrix, axis) == 2]
  }
  aperm(umatrix, c(2, 1, seq_along(lattice$size)[-(1:2)]))
}
