# Assigns lattice cells to new units. `steps` are as defined in core-grid-geometry.R.

# Adds one unit for each of `parents`, in the free cell nearest to that parent. Ties go to the cell
# nearest to the centroid, which keeps the map compact.
grow_grid <- function(grid, parents) {
  if (length(parents) == 0) {
    return(grid)
  }
  steps <- get_unit_steps(grid)
  centroid <- colMeans(steps)
  visited <- new.env()
  visit_new_steps(steps, visited)
  # The nearest free cell is always adjacent to a unit, so only the frontier is searched.
  is_boundary <- is.na(colSums(find_adjacent_units(grid, new_context())))
  frontier <- visit_new_steps(get_adjacent_steps(grid, steps[is_boundary, , drop = FALSE]), visited)
  unit_count <- nrow(steps)
  steps <- rbind(steps, matrix(0, length(parents), ncol(steps)))
  for (i in seq_along(parents)) {
    to_parent <- compute_squared_step_distances(grid, frontier, steps[parents[i], ])
    tied <- which(to_parent == min(to_parent))
    to_centroid <- compute_squared_step_distances(grid, frontier[tied, , drop = FALSE], centroid)
    best <- tied[which.min(to_centroid)]
    steps[unit_count + i, ] <- frontier[best, ]
    adjacent <- get_adjacent_steps(grid, frontier[best, , drop = FALSE])
    frontier <- rbind(frontier[-best, , drop = FALSE], visit_new_steps(adjacent, visited))
  }
  enclose_steps(grid, steps)
}

# Returns the steps of all cells adjacent to the rows of `steps`, with duplicates.
get_adjacent_steps <- function(grid, steps) {
  moves <- get_neighbor_steps(grid)
  pairs <- expand.grid(move = seq_len(nrow(moves)), cell = seq_len(nrow(steps)))
  wrap_steps(grid, steps[pairs$cell, , drop = FALSE] + moves[pairs$move, , drop = FALSE])
}

# Returns the distinct rows of `steps` that are not in the environment `visited`, and adds them.
visit_new_steps <- function(steps, visited) {
  keys <- do.call(paste, asplit(steps, 2))
  is_new <- !duplicated(keys) & !unlist(mget(keys, visited, ifnotfound = FALSE))
  for (key in keys[is_new]) visited[[key]] <- TRUE
  steps[is_new, , drop = FALSE]
}

# Returns `grid` resized to the smallest lattice that contains `steps`, with the cell of each unit.
enclose_steps <- function(grid, steps) {
  indices <- steps
  # The x axis comes last, because translating y changes which hexagonal rows are offset.
  for (axis in rev(seq_along(grid$size))) {
    index <- steps[, axis]
    if (is_hexagonal(grid) && axis == 1) index <- index - get_row_offset(grid, indices[, 2])
    if (grid$wrap[axis]) {
      indices[, axis] <- floor(index) %% grid$size[axis]
    } else {
      indices[, axis] <- index - min(index)
      grid$size[axis] <- as.integer(max(indices[, axis]) + 1)
    }
  }
  if (prod(grid$size) > max_units) {
    abort(
      "Growth would need a lattice of ", format_size(grid$size), ", past the limit of ",
      format_count(max_units, "cell"), ". Choose a larger `threshold`, or fit a new map.",
      class = "limit"
    )
  }
  grid$cells <- flatten_indices(indices, grid$size)
  grid
}
