# Default radius, epoch count and sample sizes. bench/quality.R measures their effect.

# A small final radius lowers the quantization error, and a large one preserves the topology.
# Topology is easily lost with few rows or a large grid, and in very wide data it is lost anyway.
choose_final_radius <- function(unit_count, row_count, column_count) {
  density <- row_count / unit_count / min(unit_count / 3, 28)
  if (column_count > 100) {
    return(0.2 + 0.35 / (1 + density^2))
  }
  0.32 + max(0.23 / (1 + density), 0.28 * min(1, unit_count / 1600))
}

# Defaults depend on the number of distinct rows, so that repeated rows and integer weights give the
# same map. All rows are hashed only if a sample has duplicates.
estimate_distinct_rows <- function(view, context) {
  count_hashes <- function(rows) length(unique(hash_rows(rows, context)))
  sample <- sample_for_estimates(view)
  distinct_count <- count_hashes(sample)
  if (count_rows(sample) == count_total_rows(view)) {
    return(distinct_count)
  }
  if (distinct_count > 0.99 * count_rows(sample)) count_total_rows(view) else count_hashes(view)
}

# Returns the default initial and final radius.
choose_radius <- function(kernel, grid, view, init, context) {
  unit_count <- count_units(grid)
  row_count <- estimate_distinct_rows(view, context)
  final <- choose_final_radius(unit_count, row_count, count_columns(view))
  # If rows are far apart on the grid, the neighborhood must interpolate the units between them.
  min_radius <- 0.36 * (unit_count / row_count)^(1 / max(sum(grid$size > 1), 1))
  # A wide neighborhood would distort an initial codebook that is already ordered.
  divisor <- if (inherits(init, "som_map")) max(init$grid$size) else if (identical(init, "pca")) 5.5
  initial <- max(max(grid$size) / (divisor %||% 2), 1, min_radius)
  adjacent_weight <- exp(-1 / (2 * final^2))
  switch(kernel,
    gaussian = ,
    mexican_hat = c(initial, max(final, min_radius)),
    epanechnikov = c(2 * initial, max(1 / sqrt(1 - adjacent_weight), 2 * min_radius)),
    triangle = c(2 * initial, max(1 / (1 - adjacent_weight), 2 * min_radius)),
    c(2 * initial, max(1, 2 * min_radius))
  )
}

# Returns the plan that a map saves: for each epoch the `radius`, the number of `rows` and, in the
# default schedule, the amount for jitter_codes() (`shake`). The epochs of `refinement`, which is
# NULL or from plan_refinement(), follow the ordering epochs.
plan_epochs <- function(method, grid, view, radius, refinement = NULL) {
  row_count <- count_total_rows(view)
  if (!is.null(method$epochs)) {
    radius <- get_schedule_values(radius, method$decay, method$epochs)
    return(list(radius = radius, rows = rep(row_count, method$epochs)))
  }
  # Small problems can afford more epochs, and a slower decay gives a better topology.
  epoch_cost <- (row_count + 200) * count_units(grid) * (count_columns(view) + 24)
  preset <- sampling_presets[[if (view$is_projected) "projected" else "full"]]
  max_count <- if (is.null(refinement)) 100 else refinement_settings$max_ordering_epochs
  epoch_count <- round(min(max_count, max(preset$min_epochs, 5e9 / epoch_cost)))
  radius <- c(get_schedule_values(radius, method$decay, epoch_count), refinement$radius)
  sigma <- if (method$kernel == "gaussian") radius else radius / 2
  sample_sizes <- choose_sample_sizes(sigma[-length(sigma)], grid, view, preset)
  jitter <- 0.05 * pmax(1 - seq_along(radius) / (0.8 * epoch_count), 0) *
    c(sample_sizes == row_count, FALSE)
  list(radius = radius, rows = c(sample_sizes, row_count), shake = jitter)
}

# Returns a row count for each Gaussian radius in `sigma`. A wide neighborhood averages over many
# units, so the grid has few effective units and a fixed number of rows for each is enough. A sample
# is a copy, so it is limited to a third of the rows.
choose_sample_sizes <- function(sigma, grid, view, preset) {
  row_count <- count_total_rows(view)
  weights <- get_weights(view)
  neighborhood_size <- vapply(sigma, function(r) prod(pmin(grid$size, sqrt(1 + 2 * pi * r^2))), 0)
  required <- ceiling(preset$rows_per_unit * count_units(grid) / neighborhood_size)
  required <- pmax(preset$min_rows, required)
  # Unequal weights reduce the effective sample size.
  if (!is.null(weights)) required <- ceiling(required * mean((weights / mean(weights))^2))
  use_all <- required >= row_count | row_count < 6000
  sizes <- ifelse(use_all, row_count, pmin(required, row_count %/% 3))
  # Only a sample of partitions is in memory. If it is too small, the last epochs read all rows.
  is_late <- seq_along(sizes) > length(sizes) - 3
  ifelse(sizes <= count_rows(view), sizes, ifelse(is_late, row_count, count_rows(view)))
}

# Adds deterministic noise to the codes of a mostly empty map. Rows with the same BMU affect its
# neighbors equally, so nothing else would separate them. The noise is `amount` times the median
# distance from the heaviest unit to the units that have rows.
jitter_codes <- function(codes, sums, amount, epoch) {
  weights <- if (isTRUE(amount > 0)) sums[nrow(codes) + 1, ]
  if (!any(weights > 0) || 4 * sum(weights > 0) > length(weights)) {
    return(codes)
  }
  differences <- codes[, weights > 0, drop = FALSE] - codes[, which.max(weights)]
  distances <- apply(differences, 2, compute_norm)
  scale <- sort(distances)[(length(distances) + 1) %/% 2] / sqrt(nrow(codes))
  codes + amount * scale * sin((seq_along(codes) + 1000 * epoch)^2)
}
