# Unoptimized reference implementations in R. `codes` has one row per unit.

# Returns a matrix of rows by units. Adds in column order in double precision, as the C core does;
# sum() would use extended precision.
reference_squared_distances <- function(rows, codes) {
  squares <- matrix(0, nrow(rows), nrow(codes))
  for (k in seq_len(ncol(rows))) {
    difference <- outer(rows[, k], codes[, k], "-")
    difference[is.na(difference)] <- 0
    squares <- squares + difference * difference
  }
  unname(squares)
}

# `rescale` is a power of two, for values whose squares would overflow or underflow.
reference_bmus <- function(rows, codes, rescale = 1) {
  squares <- reference_squared_distances(rows * rescale, codes * rescale)
  observed <- unname(rowSums(!is.na(rows)))
  unit <- max.col(-squares, "first")
  nearest <- cbind(seq_along(unit), unit)
  distance <- sqrt(squares[nearest] * ncol(rows) / observed) / rescale
  squares[nearest] <- Inf
  result <- list(unit = unit, second = max.col(-squares, "first"), distance = distance)
  lapply(result, replace, observed == 0, NA)
}

# Unit 1 is at the origin.
reference_positions <- function(grid) {
  cells <- unname(as.matrix(expand.grid(lapply(grid$size, seq_len)))) - 1
  if (!is.null(grid$cells)) cells <- cells[grid$cells, , drop = FALSE]
  if (grid$shape != "hex") {
    return(cells)
  }
  cbind(cells[, 1] + cells[, 2] %% 2 / 2, cells[, 2] * sqrt(3) / 2)
}

reference_grid_distances <- function(grid) {
  positions <- reference_positions(grid)
  period <- grid$size * if (grid$shape == "hex") c(1, sqrt(3) / 2) else 1
  squares <- 0
  for (axis in seq_along(period)) {
    offsets <- abs(outer(positions[, axis], positions[, axis], "-"))
    if (grid$wrap[axis]) offsets <- pmin(offsets, period[axis] - offsets)
    squares <- squares + offsets^2
  }
  # On both lattices, a squared distance is a whole number.
  sqrt(round(squares))
}

reference_adjacency <- function(grid) {
  distances <- reference_grid_distances(grid)
  corners <- length(grid$size) == 2 && grid$neighbors == 8
  distances > 0 & distances <= if (corners) 1.5 else 1
}

reference_neighborhoods <- list(
  gaussian = function(g, r) exp(-g^2 / (2 * r^2)),
  cut_gaussian = function(g, r) exp(-g^2 / (2 * r^2)) * (g <= r),
  bubble = function(g, r) 1 * (g <= r),
  epanechnikov = function(g, r) pmax(1 - g^2 / r^2, 0),
  triangle = function(g, r) pmax(1 - g / r, 0)
)

online_neighborhoods <- c(reference_neighborhoods, mexican_hat = function(g, r) {
  (1 - g^2 / r^2) * exp(-g^2 / (2 * r^2))
})

reference_radii <- function(from, to, epochs, decay) {
  switch(decay,
    linear = seq(from, to, length.out = epochs),
    exponential = exp(seq(log(from), log(to), length.out = epochs)),
    inverse = 1 / seq(1 / from, 1 / to, length.out = epochs)
  )
}

# `weights` has a row for each row of the data and a column for each unit.
reference_means <- function(rows, codes, weights) {
  totals <- crossprod(weights, !is.na(rows))
  means <- crossprod(weights, replace(rows, is.na(rows), 0)) / totals
  unname(ifelse(totals < 1e-200, codes, means))
}

reference_batch <- function(rows, codes, grid, radii, kernel = "gaussian", weights = 1,
                            find_units = function(rows, codes) reference_bmus(rows, codes)$unit) {
  distances <- reference_grid_distances(grid)
  for (radius in radii) {
    neighborhood <- reference_neighborhoods[[kernel]]
    influence <- if (radius == 0) diag(nrow(codes)) else neighborhood(distances, radius)
    influence <- influence[find_units(rows, codes), , drop = FALSE] * weights
    codes <- reference_means(rows, codes, replace(influence, is.na(influence), 0))
  }
  codes
}

# Step i trains on row i.
reference_online <- function(rows, codes, grid, rates, radii, kernel, find_units, batch_size = 1) {
  distances <- reference_grid_distances(grid)
  for (batch in split(seq_along(rates), (seq_along(rates) - 1) %/% batch_size)) {
    units <- find_units(rows[batch, , drop = FALSE], codes)
    for (i in which(!is.na(units))) {
      step <- batch[i]
      influence <- rates[step] * online_neighborhoods[[kernel]](distances[units[i], ], radii[step])
      differences <- t(rows[step, ] - t(codes))
      codes <- codes + influence * replace(differences, is.na(differences), 0)
    }
  }
  codes
}

reference_umatrix <- function(codes, grid) {
  adjacent <- reference_adjacency(grid)
  rowSums(sqrt(reference_squared_distances(codes, codes)) * adjacent) / rowSums(adjacent)
}

reference_quality <- function(rows, codes, grid) {
  rows <- rows[rowSums(!is.na(rows)) > 0, , drop = FALSE]
  result <- reference_bmus(rows, codes)
  to_mean <- reference_bmus(rows, rbind(colMeans(rows, na.rm = TRUE)))$distance
  data.frame(
    quantization = mean(result$distance),
    topographic = mean(!reference_adjacency(grid)[cbind(result$unit, result$second)]),
    explained = 1 - sum(result$distance^2) / sum(to_mean^2),
    empty = mean(!seq_len(nrow(codes)) %in% result$unit)
  )
}
