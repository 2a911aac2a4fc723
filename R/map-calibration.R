# Estimates the distribution of BMU distances for new rows drawn from the training distribution.
# Training rows are closer than new rows, because they moved the codes toward themselves. That bias
# is removed by leaving out each row with its copies (map-leave-out.R) or, if consecutive rows are
# correlated, each block of rows (map-serial.R).
#
# `map$calibration` describes up to 2,000 distinct training rows:
#
#   units          matrix of each row's BMU and of the best other unit
#   distances      matrix of the distances to those two units
#   weights        the weight to leave out; 0 if the row did not move any code, or was held out
#   earlier        after further training, corrected distances of the previous rows
#   earlier_share  the fraction of the total weight that the previous rows account for
#
# Version 1 maps lack these fields:
#
#   frequencies    each row's weight in the null distribution
#   moved_codes    whether the codes were trained on the latest rows
#   effective_count  the number of equally weighted, distinct rows that would give a mean the same
#                  precision
#   serial         TRUE if the distances are those of held-out blocks; otherwise absent
#   tests_tails    TRUE if som_novelty() also tests the compressed columns; otherwise absent
#   outcome_error  the leave-one-out misclassification rate or RMSE; absent without an outcome

# Builds `map$calibration`. `bmus` is the top-2 search result for the rows of `data`. `previous`
# comes from get_previous_state(), or is NULL.
new_calibration <- function(map, data, bmus, previous, context) {
  moved_codes <- !is_untrained(map$training$plan) && !isTRUE(previous$keeps_codes)
  rows <- sample_calibration_rows(data, bmus, max(500, min(2000, 1e6 %/% nrow(map$codes))))
  copies <- group_copies(bmus, rows, bmus, data$training$weights, context)
  # A sample of partitions has only a part of each row's copies.
  own_weights <- data$training$weights[rows] %||% rep(1, length(rows))
  sampling_ratio <- count_total_rows(data$training) / count_rows(data$training)
  copy_weights <- own_weights + sampling_ratio * (copies$weights - own_weights)
  weights <- limit_left_out_weights(copy_weights, map)
  sample <- copy_rows(select_rows(data$view, rows), context)
  left_out <- find_left_out_units(map, sample, weights * moved_codes, context)

  calibration <- if (moved_codes) calibrate_on_blocks(map, data, bmus, previous, context)
  if (is.null(calibration)) {
    frequencies <- sum_by(own_weights, copies$first, length(rows))
    is_distinct <- copies$first == seq_along(rows)
    calibration <- lapply(c(left_out, list(frequencies = frequencies)), take_rows, is_distinct)
  }
  total_weight <- sum(get_unit_weights(map))
  earlier_share <- min(sum(previous$weights) / total_weight, 1)
  # The rows of a discrete state, whose weight was limited, are independent observations.
  group_weights <- ifelse(weights < copy_weights, own_weights, copy_weights)
  inverse_count <- sum(earlier_share^2 / previous$effective_count) +
    (1 - earlier_share) * sum(group_weights / total_weight * proportions(own_weights))
  map$calibration <- c(calibration, list(
    earlier = previous$null_distances, earlier_share = earlier_share, moved_codes = moved_codes,
    effective_count = min(1 / inverse_count, sum(as.double(map$hits)))
  ))
  # A stretch of serially correlated rows understates the range of the next stretch.
  is_compressed <- "compress" %in% map$recipe$scaling$transforms$method
  if (is_compressed && is.null(calibration$serial)) map$calibration$tests_tails <- TRUE
  error <- (if (is.null(previous)) cross_validate_outcome(map, data, bmus, context)) %||%
    estimate_outcome_error(map, take_rows(data$y, rows), own_weights, left_out, context)
  map$calibration$outcome_error <- pool_errors(map, previous$outcome_error, error, earlier_share)
  map$calibration
}

# Returns the indices of up to `sample_size` rows of `data` that are trained on and have a BMU.
sample_calibration_rows <- function(data, bmus, sample_size) {
  row_count <- count_rows(data$training)
  # Early epochs train on a prefix of the low-discrepancy sequence and overfit those rows, so this
  # sample starts from the other end of the sequence.
  rows <- (row_count + 1L - sample_evenly(row_count, sample_size)) %% row_count + 1L
  if (!is.null(data$training$index)) rows <- data$training$index[rows]
  rows[!is.na(bmus$unit[rows])]
}

is_untrained <- function(plan) {
  length(plan$radius) == 0 || identical(plan$steps, 0)
}

# The statistics of `map` that finalize_map() merges with those of new rows.
get_previous_state <- function(map, context) {
  fields <- c("hits", "sums", "averages", "original_sums", "moments", "labels")
  c(map[intersect(names(map), fields)], list(
    weights = get_unit_weights(map),
    null_distances = estimate_null_distances(map, context),
    effective_count = map$calibration$effective_count %||% max(sum(as.double(map$hits)), 1),
    outcome_error = map$calibration$outcome_error,
    sample = get_pooled_sample(map)
  ))
}

# Returns a sorted sample of the null distribution: the BMU distances of new rows that come from the
# training distribution. It is empty if the map has no hits.
estimate_null_distances <- function(map, context) {
  if (!has_hits(map) || nrow(map$calibration$units) == 0) {
    return(map$calibration$earlier %||% numeric())
  }
  calibration <- map$calibration
  previous <- calibration$earlier
  distances <- correct_distances(map, calibration, context)$distance
  usable <- which(!is.na(distances))
  current <- compute_equal_weight_quantiles(distances[usable], calibration$frequencies[usable])
  counts <- split_pooled_count(length(previous), length(current), calibration$earlier_share, 2000)
  previous <- previous[round(seq(1, length(previous), length.out = counts[1]))]
  sort(c(previous, current[sample_evenly(length(current), counts[2])]))
}

# Returns equally weighted quantiles of `values`, as many as the effective sample size.
compute_equal_weight_quantiles <- function(values, weights) {
  if (length(unique(weights)) < 2) {
    return(values)
  }
  order <- order(values)
  fractions <- weights[order] / sum(weights)
  count <- round(1 / sum(fractions * pmin(fractions, max_left_out_fraction)))
  values[order][findInterval((seq_len(count) - 0.5) / count, cumsum(fractions)) + 1]
}

# Fits an exponential distribution to the `tail_size` largest of `sorted_distances`. Returns a list,
# which som_grow() saves in `map$growth$tail`:
#
#   share    the fraction of the distances that are in the tail
#   start    the distance at which the tail starts
#   scale    the mean excess over `start`
#   rows     the number of distances
#   largest  the maximum distance
fit_exponential_tail <- function(sorted_distances,
                                 tail_size = max(10, sqrt(length(sorted_distances)))) {
  distance_count <- length(sorted_distances)
  tail_size <- min(floor(tail_size), distance_count - 1)
  top <- utils::tail(sorted_distances, tail_size + 1)
  list(
    share = tail_size / distance_count, start = top[1], scale = mean(top[-1] - top[1]),
    rows = distance_count, largest = max(top)
  )
}

# The empirical p-value of each of `distances`: the fraction of the sorted `null_distances` that are
# at least as large, counting the distance itself. Beyond their maximum, the exponential tail
# extrapolates, so that the sample size does not bound the p-value of an extreme row.
compute_p_values <- function(distances, null_distances) {
  tail <- fit_exponential_tail(null_distances)
  smaller_count <- findInterval(distances, null_distances, left.open = TRUE)
  p <- (tail$rows - smaller_count + 1) / (tail$rows + 1)
  extreme <- which(distances > tail$largest)
  replace(p, extreme, p[extreme] * exp((tail$largest - distances[extreme]) / tail$scale))
}
