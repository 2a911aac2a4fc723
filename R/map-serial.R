# Calibration for serially correlated rows. The neighbors of such a row in time keep a code near it
# even if the row itself is left out, so whole blocks of rows are held out instead.

block_count <- 5

# Returns the per-row fields of `map$calibration` from block cross-validation, or NULL if the rows
# of `data` are not serially correlated. See new_calibration() for the parameters.
calibrate_on_blocks <- function(map, data, bmus, previous, context) {
  rows <- get_row_sequence(data, bmus, min(max(2000, 8 * ncol(map$codes)), 20000))
  view <- select_rows(update_view(data$view, weights = data$training$weights), rows)
  if (length(rows) < 40 || !is_serially_correlated(map, view, bmus$unit[rows], context)) {
    return(NULL)
  }
  # The sample stands for all rows, which matters beside the sums of previous rows.
  sampling_ratio <- count_total_rows(data$training) / length(rows)
  previous_sums <- select_sum_columns(previous$sums, count_trained_columns(map), nrow(map$codes))
  blocks <- split(seq_along(rows), ceiling(block_count * seq_along(rows) / length(rows)))
  block_distances <- lapply(unname(blocks), function(block) {
    training <- select_rows(view, -block)
    codes <- retrain_codes(map, map$codes, training, context, sampling_ratio, previous_sums)
    distances <- find_bmus(select_rows(view, block), codes, context, distance = TRUE)$distance
    # The retrained codes can be better than those of a map that was trained only briefly.
    pmax(distances, bmus$distance[rows[block]], na.rm = TRUE)
  })
  # Few independent rows give an uncertain scale, so one standard error is added to it.
  means <- vapply(block_distances, mean, 0)
  relative_error <- max(stats::sd(means / mean(means)) / sqrt(block_count), 0, na.rm = TRUE)
  distances <- unlist(block_distances) * (1 + relative_error)
  kept <- sample_evenly(length(rows), 2000)
  list(
    units = matrix(bmus$unit[rows[kept]], length(kept), 2),
    distances = matrix(distances[kept], length(kept), 2),
    weights = numeric(length(kept)),
    frequencies = get_weights(view)[kept] %||% rep(1, length(kept)),
    serial = TRUE
  )
}

# Returns the indices of up to `size` equally spaced training rows of `data` in their original
# order, without rows that repeat an earlier one.
get_row_sequence <- function(data, bmus, size) {
  training <- data$training
  row_count <- count_rows(training)
  rows <- seq(1, row_count, by = ceiling(row_count / size))
  if (!is.null(training$total)) rows <- order(sample_evenly(training$total, row_count))[rows]
  if (!is.null(training$index)) rows <- training$index[rows]
  keys <- get_row_keys(bmus, rows)
  rows[!is.na(keys) & !duplicated(keys)]
}

# A sign test of whether the rows of `view` are closer to the code of the next row than to that of a
# later row. `unit` has their BMUs. The lag is short, so a table sorted by class fails the test.
is_serially_correlated <- function(map, view, unit, context) {
  lag <- min(max(length(unit) %/% 100, 4), 12)
  anchors <- sort(sample_evenly(length(unit) - lag, 1000))
  view <- copy_rows(select_rows(view, anchors), context)
  units <- rbind(unit[anchors + 1], unit[anchors + lag])
  distances <- compute_distances_to_units(view, map$codes, units, context)
  signs <- stats::na.omit(sign(distances[2, ] - distances[1, ]))
  pair_count <- sum(signs != 0)
  sum(signs) > max(0.2 * pair_count, 3 * sqrt(pair_count)) && !has_sort_key(view)
}

# Whether the rows of `view` are sorted by a continuous column, in which case their order says
# nothing about the process that generated them.
has_sort_key <- function(view) {
  if (is_sparse_view(view)) {
    return(FALSE)
  }
  values <- get_values(select_rows(view, sort(sample_evenly(count_rows(view), 200))))
  steps <- sign(diff(values))
  change_counts <- colSums(steps != 0, na.rm = TRUE)
  any(change_counts >= 20 & abs(colSums(steps, na.rm = TRUE)) == change_counts)
}

# Returns `codes` after a short training on `view`, whose weights count `sampling_ratio` times. The
# first epochs are wide enough to erase what the codes learned from the rows that `view` lacks.
retrain_codes <- function(map, codes, view, context, sampling_ratio = 1, previous_sums = NULL) {
  neighborhood <- get_final_neighborhood(map)
  wide_radius <- if (is.null(previous_sums)) 2 + max(map$grid$size) / 10 else 0
  radii <- neighborhood$radius + wide_radius * c(1, 0.5, 0.25, 0.1, 0, 0)
  quantized_rows <- quantize_rows(view, context)
  for (radius in radii) {
    sums <- sampling_ratio * sum_rows_by_bmu(view, quantized_rows, codes, context)
    sums <- add_sums(sums, previous_sums)
    codes <- smooth_codes(sums, codes, map$grid, neighborhood$kernel, radius, context)
  }
  codes
}

# Returns the unit `sums` of only the first `kept_count` of `column_count` columns.
select_sum_columns <- function(sums, column_count, kept_count) {
  if (!is.null(sums)) {
    kept <- seq_len(kept_count)
    rbind(sums[kept, , drop = FALSE], get_sum_weights(sums, column_count)[kept, , drop = FALSE])
  }
}
