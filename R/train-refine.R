# The refinement that ends the default batch schedule. bench/quality.R measures its effect.
#
# 1. Soft epochs anneal the ordered map again from a moderate radius. Each row is divided between
#    its two nearest units, and the bias of the smoothing is corrected. Both let rows change units,
#    so the map leaves poor local optima.
# 2. Attraction epochs use a small radius, which lowers the quantization error. Each row that is at
#    risk of a topographic error also attracts the nearest unit that is adjacent to its BMU.
#
# Neither draws random numbers, and the final codes are means of rows with nonnegative weights.

# Radii are multiples of the final radius of the ordering epochs. Temperatures are fractions of a
# row's squared distance to its second BMU.
refinement_settings <- list(
  soft_epoch_count = 16, soft_radius = c(2.5, 1.4), soft_temperature = 0.3,
  attraction_epoch_count = 2, attraction_radius = 0.82, attraction_temperature = 0.3,
  attraction = 0.5, neighbor_count = 6L, max_cost = 8e9, max_ordering_epochs = 40,
  min_rows_per_unit = 3, small_map = list(attraction = 1, min_epochs = 6, min_radius = 0.45)
)

# Planning -----------------------------------------------------------------------------------------

# Returns NULL for no refinement, or for each of its epochs the `radius`, whether it `is_soft`, and
# the `attraction`. `final_radius` is that of the ordering epochs. A method that specifies its
# epochs, its radius or another kernel is not refined.
plan_refinement <- function(method, grid, view, final_radius, context) {
  is_default <- inherits(method, "som_batch") && is.null(method$epochs) && is.null(method$radius)
  if (!is_default || method$kernel != "gaussian") {
    return(NULL)
  }
  settings <- refinement_settings
  smallness <- compute_map_smallness(grid)
  min_epochs <- ceiling(smallness * settings$small_map$min_epochs)
  epoch_count <- max(count_affordable_epochs(grid, view), min_epochs)
  attraction_count <- min(epoch_count, settings$attraction_epoch_count)
  final_radius <- final_radius + smallness * max(0, settings$small_map$min_radius - final_radius)
  # With few rows per unit, the refinement fits single rows, and makes clusters less stable.
  min_row_count <- settings$min_rows_per_unit * count_units(grid)
  if (attraction_count == 0 || estimate_distinct_rows(view, context) < min_row_count) {
    return(NULL)
  }
  soft_count <- max(0, epoch_count - attraction_count)
  # A shorter annealing starts from a smaller radius, at the same rate of decay.
  soft_radius <- get_schedule_values(settings$soft_radius, "exponential", settings$soft_epoch_count)
  attraction <- max(settings$attraction, smallness * settings$small_map$attraction)
  list(
    radius = final_radius *
      c(utils::tail(soft_radius, soft_count), rep(settings$attraction_radius, attraction_count)),
    is_soft = rep(c(TRUE, FALSE), c(soft_count, attraction_count)),
    attraction = rep(c(0, attraction), c(soft_count, attraction_count))
  )
}

# Returns 1 for a map of up to 20 units, falling to 0 at 40. Its final radius is so small that only
# the attraction keeps it ordered. A chain or a strip of two lines has too few adjacent units to
# order most data, and gets 0.
compute_map_smallness <- function(grid) {
  (sum(grid$size >= 3) >= 2) * min(1, max(0, 2 - count_units(grid) / 20))
}

# The epoch count is limited by the cost of an epoch, and falls to 0 from 20,000 to 100,000 rows.
count_affordable_epochs <- function(grid, view) {
  settings <- refinement_settings
  row_count <- count_total_rows(view)
  column_count <- count_columns(view)
  epoch_cost <- row_count * (count_units(grid) + 100) * (column_count + 24)
  max_count <- settings$soft_epoch_count + settings$attraction_epoch_count
  floor(min(max_count, settings$max_cost / epoch_cost) * min(1, max(0, (1e5 - row_count) / 8e4)))
}

# Returns `plan` from plan_epochs() with `is_soft` and `attraction` for each of its epochs.
add_epoch_kinds <- function(plan, refinement) {
  ordering_count <- length(plan$radius) - length(refinement$radius)
  plan$is_soft <- c(logical(ordering_count), refinement$is_soft)
  plan$attraction <- c(numeric(ordering_count), refinement$attraction)
  plan
}

# Soft epochs --------------------------------------------------------------------------------------

# A mapper that returns unit sums in which each row is divided between its two nearest units.
sum_partition_softly <- function(partition, job, context) {
  view <- get_training_rows(partition, job, context)$training
  nearest <- rank_nearest_units(view, job$codes, 2L, partition$quantized_rows, context)
  share <- stats::plogis((nearest$ratios[1, ] - 1) / refinement_settings$soft_temperature)
  share[is.na(share)] <- 0
  unit_count <- ncol(job$codes)
  sum_weighted_rows(view, nearest$units[1, ], 1 - share, unit_count, context) +
    sum_weighted_rows(view, nearest$units[2, ], share, unit_count, context)
}

# Smoothing moves the codes toward the center of the data and flattens its curvature. Adding the
# smoothed residuals of `sums` to the smoothed `codes` ("twicing") removes most of that bias. The
# result is clipped to the range of the unit means.
correct_smoothing_bias <- function(codes, sums, grid, radius, context) {
  columns <- seq_len(nrow(codes))
  weights <- get_sum_weights(sums, nrow(codes))
  totals <- sums[columns, , drop = FALSE]
  means <- totals / weights
  means[weights == 0] <- codes[weights == 0]
  sums[columns, ] <- totals - weights * codes
  corrected <- codes + smooth_codes(sums, 0 * codes, grid, "gaussian", radius, context)
  lower <- means[cbind(columns, max.col(-means, "first"))]
  upper <- means[cbind(columns, max.col(means, "first"))]
  array(pmin.int(pmax.int(corrected, lower), upper), dim(codes))
}

# Attraction epochs --------------------------------------------------------------------------------

# A mapper that returns the unit sums of the rows by the unit that they attract.
sum_partition_attraction <- function(partition, job, context) {
  view <- get_training_rows(partition, job, context)$training
  attracted <- find_attracted_units(view, job$codes, job$grid, partition$quantized_rows, context)
  sum_weighted_rows(view, attracted$unit, attracted$weight, ncol(job$codes), context)
}

# Returns for each row the nearest `unit` that is adjacent to its BMU, and a `weight` from 0 to 1.
# That is 1 if the nearest unit that is not adjacent is equally far, so that a small move decides
# whether the row is a topographic error. It is 0 unless both are among the nearest few units.
find_attracted_units <- function(view, codes, grid, quantized_rows, context) {
  settings <- refinement_settings
  k <- max(2L, min(settings$neighbor_count, ncol(codes)))
  nearest <- rank_nearest_units(view, codes, k, quantized_rows, context)
  adjacent <- find_adjacent_units(grid, context)[, nearest$units[1, ], drop = FALSE]
  unit <- rep(NA_integer_, count_rows(view))
  adjacent_ratio <- other_ratio <- rep(NA_real_, count_rows(view))
  for (rank in k:2) {
    candidate <- nearest$units[rank, ]
    is_adjacent <- colSums(adjacent == rep(candidate, each = nrow(adjacent)), na.rm = TRUE) > 0
    unit[is_adjacent] <- candidate[is_adjacent]
    adjacent_ratio[is_adjacent] <- nearest$ratios[rank, is_adjacent]
    other_ratio[!is_adjacent] <- nearest$ratios[rank, !is_adjacent]
  }
  weight <- 4 * stats::dlogis((adjacent_ratio - other_ratio) / settings$attraction_temperature)
  list(unit = unit, weight = replace(weight, is.na(weight), 0))
}

# `codes` are the smoothed means of `sums`. Returns the means that also include the rows of
# `attracted_sums`, which are not smoothed.
add_attraction <- function(codes, sums, attracted_sums, grid, radius, context) {
  columns <- seq_len(nrow(codes))
  weights <- sums[-columns, , drop = FALSE]
  sums[-columns, ] <- smooth_totals(weights, grid, "gaussian", radius, context)
  attracted_weights <- get_sum_weights(attracted_sums, nrow(codes))
  residuals <- attracted_sums[columns, , drop = FALSE] - attracted_weights * codes
  steps <- residuals / (get_sum_weights(sums, nrow(codes)) + attracted_weights)
  codes + replace(steps, attracted_weights == 0, 0)
}

# Shared steps -------------------------------------------------------------------------------------

# Returns two matrices of `k` by rows: the nearest `units`, and the `ratios` of their squared
# distances to that of the second BMU. Both are NA where there is no such unit.
rank_nearest_units <- function(view, codes, k, quantized_rows, context) {
  bmus <- find_bmus(view, codes, context, k = k, quantized_rows = quantized_rows)
  units <- do.call(rbind, bmus$neighbors)
  distances <- compute_distances_to_units(view, codes, units, context)
  ratios <- distances / rep(distances[2, ], each = k)
  list(units = units, ratios = if (is_quadratic_metric(view$metric)) ratios else ratios^2)
}

# As sum_rows_by_unit(), with each row's weight multiplied by its element of `factors`.
sum_weighted_rows <- function(view, unit, factors, unit_count, context) {
  rows <- view$index %||% seq_len(view$length)
  weights <- numeric(view$length)
  weights[rows] <- factors * (view$weights[rows] %||% 1)
  sum_rows_by_unit(update_view(view, weights = weights), unit, unit_count, context)
}
