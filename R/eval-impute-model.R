# The model behind som_impute(), in the scaled active columns before any dimension reduction.

imputation_neighbor_count <- 16L

# Returns the stored rows to fit the model to, as a matrix, or NULL if `newdata` must supply them.
get_imputation_sample <- function(map) {
  sample <- get_pooled_sample(map)
  if (is.null(map$recipe$reduction) && nrow(sample) > 0) sample
}

# Returns the sample that the concatenated `parts` would give, or NULL if they have no rows.
sample_unreduced_partitions <- function(map, parts, threads) {
  executor <- open_newdata(map, parts, threads)
  on.exit(close_executor(executor))
  row_counts <- map_reduce(executor, reducer = c, function(partition, job, context) {
    name_by_key(partition, partition$row_count)
  })
  if (is.null(row_counts)) {
    return(NULL)
  }
  sample_size <- get_stored_sample_size(sum(map$recipe$status == "active"))
  sample <- split_sample_by_partition(row_counts, sample_size)
  values <- map_reduce(executor, reducer = c, function(partition, job, context) {
    rows <- suppress_package_warnings(get_prepared_rows(partition, map$recipe, context))
    view <- get_unreduced_data(map, rows)$view
    check_row_values(map$recipe, rows, view, context)
    list(get_values(select_rows(view, sample$rows[[partition$key]])))
  })
  take_rows(bind_values(values), sample$order)
}

# Fits the model of src/core/analysis/impute.h to `sample`, a matrix of rows by columns. Only R
# reads each column's `minimums` and `maximums`, and the storage `types` of all columns of the map.
fit_imputation_model <- function(map, sample, context, max_factor_count = 40) {
  codes <- get_unreduced_codes(map)
  column_count <- nrow(codes)
  view <- as_matrix_view(sample, metric = map$recipe$reduction$space %||% map$recipe$space)
  neighbors <- find_imputation_neighbors(view, codes, context)
  statistics <- merge_statistics(
    compute_statistics(view, context), compute_statistics(as_matrix_view(t(codes)), context)
  )
  model <- list(
    codes = codes, priors = map$hits + 0.5, temperature = 0.7,
    rms_distance = max(stats::median(neighbors$distances[1, ], na.rm = TRUE), 0, na.rm = TRUE),
    minimums = statistics$min, maximums = statistics$max,
    types = map$recipe$ranges$type %||% infer_column_types(map, sample),
    std_deviations = rep(1, column_count), loadings = matrix(0, 0, column_count)
  )
  if (nrow(sample) < 5) {
    return(model)
  }
  estimate_sample <- function(model, is_selected) {
    columns <- row(is_selected)[is_selected]
    counts <- as.integer(colSums(is_selected))
    estimate_within_range(view, model, neighbors, columns, counts, context)
  }
  sample <- t(sample)
  weighted_means <- estimate_sample(model, array(TRUE, dim(sample)))
  residuals <- sample - weighted_means
  is_missing <- is.na(residuals)
  residuals[is_missing] <- 0
  std_deviations <- apply(residuals, 1, compute_norm) / sqrt(pmax(rowSums(!is_missing), 1))
  model$std_deviations <- ifelse(std_deviations > 0, std_deviations, 1)
  # The missing residuals of the sample start at 0, and are then re-estimated from the factors.
  for (iteration in seq_len(if (any(is_missing)) 3 else 1)) {
    if (iteration > 1) {
      corrections <- estimate_sample(model, is_missing) - weighted_means[is_missing]
      residuals[is_missing] <- replace(corrections, is.na(corrections), 0)
    }
    model$loadings <- fit_residual_loadings(residuals / model$std_deviations, max_factor_count)
  }
  model
}

# A version 1 map does not store the types, so a column of only 0 and 1 is taken to be logical.
infer_column_types <- function(map, sample) {
  is_active <- map$recipe$status == "active"
  codes <- get_codes(map)
  unscaled <- undo_scaling(map$recipe$scaling, t(sample))
  is_binary <- colSums(codes != 0 & codes != 1, na.rm = TRUE) == 0
  is_binary[is_active] <- colSums(abs(codes - 0.5) > 0.5 + 1e-9)[is_active] == 0 &
    rowSums(pmin(abs(unscaled), abs(unscaled - 1)) > 1e-9, na.rm = TRUE) == 0
  ifelse(is_binary, "logical", "double")
}

# A low-rank model of the covariance of the standardized `residuals` (columns by rows). Returns the
# whitened loadings (factors by columns) of a ridge regression. Its penalty grows with the number of
# columns per row, because the sample correlations become less reliable.
fit_residual_loadings <- function(residuals, max_factor_count) {
  factor_count <- min(dim(residuals), max_factor_count)
  decomposition <- svd(residuals / sqrt(ncol(residuals)), nu = factor_count, nv = 0)
  variances <- decomposition$d^2
  factors <- seq_len(factor_count)
  ridge <- sum(variances[-factors]) / nrow(residuals) + 0.02 + 2 * nrow(residuals) / ncol(residuals)
  t(decomposition$u) * sqrt(variances[factors] / (variances[factors] + ridge))
}

# Returns the nearest `units` of the rows of `view` and their `distances`, as matrices with one
# column per row, and each row's `observed` fraction.
find_imputation_neighbors <- function(view, codes, context) {
  bmus <- find_bmus(view, codes, context, k = min(imputation_neighbor_count, ncol(codes)))
  units <- do.call(rbind, bmus$neighbors)
  distances <- compute_distances_to_units(view, codes, units, context)
  list(units = units, distances = distances, observed = bmus$observed)
}

# Returns estimate_cells(), clamped to the model's range.
estimate_within_range <- function(view, model, neighbors, columns, counts, context) {
  query <- c(neighbors, list(columns = columns, counts = counts))
  estimates <- estimate_cells(view, model, query, context)
  pmin(pmax(estimates, model$minimums[columns]), model$maximums[columns])
}

# Returns an estimate for each cell of `view` at `row`, which is sorted, and `column`.
estimate_scaled_cells <- function(view, row, column, model, context) {
  counts <- tabulate(row, count_rows(view))
  ends <- cumsum(counts)
  estimates <- lapply(split_into_blocks(which(counts > 0), 2^16), function(rows) {
    block <- select_rows(view, rows)
    neighbors <- find_imputation_neighbors(block, model$codes, context)
    cells <- (ends[rows[1]] - counts[rows[1]] + 1L):ends[rows[length(rows)]]
    estimate_within_range(block, model, neighbors, column[cells], counts[rows], context)
  })
  as.double(unlist(estimates))
}
