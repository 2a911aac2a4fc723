# predict(type = "embedding"): a layout of the units in the plane, and the rows between them.

# Returns the units' positions as a matrix of 2 by units. It reduces the stress of the edges from
# each unit to its grid neighbors and to a few evenly spaced pivots, in time linear in the units.
lay_out_units <- function(map, context) {
  grid <- map$grid
  unit_count <- count_units(grid)
  is_sheet <- length(grid$size) == 2 && !any(grid$wrap)
  start <- if (is_sheet) t(unname(get_grid_positions(grid))) else project_codes(map, context)
  pivots <- as.integer(sample_evenly(unit_count, 24))
  neighbor <- rbind(find_adjacent_units(grid, context), matrix(pivots, length(pivots), unit_count))
  neighbor[which(neighbor == col(neighbor))] <- NA
  edges <- which(!is.na(neighbor))
  view <- as_codebook_view(map$codes, map$recipe$space)
  distance <- compute_distances_to_units(view, map$codes, neighbor, context)
  if (!any(distance[edges] > 0)) {
    return(start)
  }
  # The cap keeps one outlying code from shrinking all other distances.
  cap <- 2 * stats::quantile(distance[which(distance > 0)], 0.9, names = FALSE)
  lengths <- pmin(distance[edges] / cap, 1)
  lengths <- lengths / mean(lengths)
  distance[edges] <- if (is_sheet) {
    # Distances in data space alone would fold the sheet onto itself.
    grid_distances <- compute_pair_distances(grid, col(neighbor)[edges], neighbor[edges])
    (grid_distances + lengths * mean(grid_distances)) / 2
  } else {
    lengths * sqrt(unit_count) / 2
  }
  reduce_stress(list(neighbor = neighbor, distance = distance), start, 15L, context)
}

# Returns the first two principal components of the codes, 2 by units, on the scale of a sheet.
project_codes <- function(map, context) {
  view <- as_matrix_view(t(map$codes))
  components <- estimate_components(view, 2, context)
  scores <- matrix(0, 2, ncol(map$codes))
  if (length(components$deviations) > 0) {
    axes <- seq_along(components$deviations)
    scores[axes, ] <- t(compute_component_scores(view, components, context))
    scores <- scores / max(abs(scores)) * sqrt(ncol(scores)) / 2
  }
  scores
}

# Returns the positions of the scaled rows of `view`, as a matrix of rows by x and y. `layout` is
# from lay_out_units(). Blocks of rows bound the memory for the nearest units.
compute_row_embedding <- function(map, view, layout, context) {
  unit_count <- ncol(layout)
  k <- min(8, unit_count, ceiling(sqrt(unit_count)) + 1)
  positions <- matrix(NA_real_, count_rows(view), 2, dimnames = list(NULL, c("x", "y")))
  for (rows in split_into_blocks(seq_len(nrow(positions)), 1e5)) {
    positions[rows, ] <- embed_block(select_rows(view, rows), map$codes, layout, k, context)
  }
  positions
}
