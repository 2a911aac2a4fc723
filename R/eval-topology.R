# The topology preservation measures of som_quality(). In this file, `bmus` is a search result with
# the `unit`, the `distance` and the `second` unit of each row.

# The mean over the rows of the BMU distance plus the length of the shortest path, along adjacent
# codes, from the BMU to the second-best unit.
compute_kaski_lagus <- function(map, bmus, context) {
  rows <- which(!is.na(bmus$second))
  if (length(rows) == 0) {
    return(NA_real_)
  }
  rows <- rows[order(bmus$unit[rows])]
  edges <- compute_unit_edges(map, context = context)
  path_lengths <- compute_path_lengths(edges, bmus$unit[rows], bmus$second[rows], context)
  mean(bmus$distance[rows] + path_lengths)
}

# The mean over the rows of `view` of the neighborhood-weighted sum of squared distances to the
# codes. Rows are grouped by BMU, and compared only with codes whose weight is not negligible.
compute_distortion <- function(map, view, bmus, context) {
  totals <- vapply(split(seq_along(bmus$unit), bmus$unit), function(rows) {
    bmu <- bmus$unit[rows[1]]
    weights <- evaluate_final_neighborhood(map, get_grid_distances(map$grid, bmu))
    units <- which(weights > 1e-17)
    codes <- map$codes[, units, drop = FALSE]
    sum(vapply(split_row_chunks(rows, length(units)), function(chunk) {
      distances <- compute_distances(select_rows(view, chunk), codes, context)
      distances <- include_constant_deviations(
        distances, bmus$distance[chunk], distances[, units == bmu], map$recipe
      )
      sum(colSums(distances^2) * weights[units])
    }, 0))
  }, 0)
  if (length(totals) > 0) sum(totals) / sum(!is.na(bmus$unit)) else NA_real_
}

# Adds each row's deviation in the constant columns to its `distances` (rows by codes), which cover
# only the active columns. The deviation is the same for every code, and follows from the row's BMU
# distance over all columns (`full_distance`) and over the active ones (`active_distance`).
include_constant_deviations <- function(distances, full_distance, active_distance, preprocessor) {
  if (!includes_constant_columns(preprocessor)) {
    return(distances)
  }
  switch(get_distance_names(preprocessor$space),
    euclidean = sqrt(distances^2 + pmax(full_distance^2 - active_distance^2, 0)),
    manhattan = distances + (full_distance - active_distance),
    chebyshev = pmax(distances, full_distance)
  )
}

# For each of the column `indices` of `points`, calls `callback(index, distances)` with the
# distances from that point to all points. The callback returns two numbers, which become one column
# of the result. The full distance matrix is never stored.
apply_to_point_distances <- function(points, indices, metric, callback, context) {
  view <- as_codebook_view(points, metric)
  do.call(cbind, lapply(split_row_chunks(indices, ncol(points)), function(chunk) {
    distances <- compute_distances(view, points[, chunk, drop = FALSE], context)
    vapply(seq_along(chunk), function(i) callback(chunk[i], distances[, i]), numeric(2))
  }))
}

# Caps `sample_size`, so that the sampled rows fit in memory as a dense matrix.
limit_compared_rows <- function(map, sample_size) {
  min(sample_size, max_codebook_size %/% 10 %/% nrow(map$codes))
}

# Returns the `trustworthiness` and the `continuity` of `k`-neighborhoods, over up to `sample_size`
# rows of `view`. `unit` is each row's BMU, whose code replaces the row's missing values.
compare_neighborhoods <- function(map, view, unit, k, sample_size, context) {
  assigned <- which(!is.na(unit))
  rows <- assigned[sample_evenly(length(assigned), limit_compared_rows(map, sample_size))]
  n <- length(rows)
  if (2 * k >= n) {
    return(list(trustworthiness = NA_real_, continuity = NA_real_))
  }
  unit <- unit[rows]
  points <- t(get_values(select_rows(view, rows)))
  points[is.na(points)] <- map$codes[, unit, drop = FALSE][is.na(points)]
  compute_penalties <- function(i, distances) {
    data_ranks <- compute_expected_ranks(distances[-i], k)
    grid_ranks <- compute_expected_ranks(get_grid_distances(map$grid, unit[i], unit[-i]), k)
    c(sum(grid_ranks$in_top_k * data_ranks$excess), sum(data_ranks$in_top_k * grid_ranks$excess))
  }
  metric <- map$recipe$space
  penalties <- apply_to_point_distances(points, seq_len(n), metric, compute_penalties, context)
  scores <- 1 - 2 * rowSums(penalties) / (as.double(n) * k * (2 * n - 3 * k - 1))
  list(trustworthiness = scores[1], continuity = scores[2])
}

# Ranks `distances`, averaging over all ways to break ties. Returns, for each distance, the
# probability that its rank is at most `k` (`in_top_k`) and the mean of max(rank - k, 0) (`excess`).
compute_expected_ranks <- function(distances, k) {
  sorted <- sort.int(distances, method = "quick")
  smaller_count <- findInterval(distances, sorted, left.open = TRUE)
  max_rank <- findInterval(distances, sorted)
  tie_count <- max_rank - smaller_count
  sum_excess_up_to <- function(rank) choose(pmax(rank - k, 0) + 1, 2)
  list(
    in_top_k = (pmin(max_rank, k) - pmin(smaller_count, k)) / tie_count,
    excess = (sum_excess_up_to(max_rank) - sum_excess_up_to(smaller_count)) / tie_count
  )
}

# The topographic product, averaged over up to `sample_size` units.
compute_topographic_product <- function(map, sample_size, context) {
  units <- sample_evenly(ncol(map$codes), sample_size)
  terms <- apply_to_point_distances(map$codes, units, map$recipe$space, function(unit, distances) {
    others <- setdiff(which(distances > 0), unit)
    code_distances <- distances[others]
    grid_distances <- get_grid_distances(map$grid, unit, others)
    by_grid <- order(grid_distances, code_distances)
    by_code <- order(code_distances, grid_distances)
    log_ratios <- log(code_distances[by_grid] / code_distances[by_code]) +
      log(grid_distances[by_grid] / grid_distances[by_code])
    c(sum(cumsum(log_ratios) / (2 * seq_along(log_ratios))), length(log_ratios))
  }, context)
  if (sum(terms[2, ]) > 0) sum(terms[1, ]) / sum(terms[2, ]) else NA_real_
}
