# Refits of a map on subsamples of its preprocessed rows.

max_refit_rows <- 1e5
max_refit_values <- 2e7

# Returns the rows to refit on: those of `newdata` with a BMU and a positive weight, or an evenly
# spaced sample of them.
#
#   values   matrix of the rows in the searched space
#   unit     each row's BMU in `map`
#   weights  each row's weight, or NULL
#   y        each row's outcome if training is supervised, or NULL
#   key      each row's priority: a sample consists of the rows with the lowest keys
sample_refit_rows <- function(map, newdata, threads) {
  sample <- map_reduce_rows(
    map, newdata, sample_partition_rows, merge_refit_samples, list(), "refits", threads
  )
  if (length(sample$unit) < 3) {
    abort("`newdata` must have at least 3 usable rows for refits, not ", length(sample$unit), ".")
  }
  sample
}

# The searched view of the result of new_mapped_rows().
get_mapped_view <- function(rows, map) {
  rows$prepared$view %||% get_training_view(map, "refits")
}

sample_partition_rows <- function(rows, job, context) {
  map <- job$map
  view <- get_mapped_view(rows, map)
  outcome <- map$recipe$outcome
  y <- if (is_supervised(outcome)) {
    stored_y <- if (identical(rows$unit, map$rows$unit)) map$rows$y
    stored_y %||% read_outcome(outcome, rows$input, NULL)
  }
  indices <- find_counted_rows(rows) %||% seq_along(rows$unit)
  # The offset differs between partitions, so that they do not all contribute the same positions.
  key <- (indices * (sqrt(5) - 1) / 2 + sum(as.double(rows$unit[indices])) * sqrt(2)) %% 1
  kept <- select_lowest_keys(key, count_columns(view))
  indices <- indices[kept]
  list(
    values = get_matrix(select_rows(view, indices)), unit = rows$unit[indices],
    weights = rows$weights[indices], y = take_rows(y, indices), key = key[kept]
  )
}

merge_refit_samples <- function(a, b) {
  merged <- Map(function(a, b) if (is.null(dim(a))) c(a, b) else rbind(a, b), a, b)
  lapply(merged, take_rows, select_lowest_keys(merged$key, ncol(merged$values)))
}

# Returns the increasing indices of the rows that fit in a sample with `column_count` columns.
select_lowest_keys <- function(key, column_count) {
  size <- min(max_refit_rows, max(max_refit_values %/% column_count, 2000))
  sort(utils::head(order(key), size))
}

# Trains the grid of `map` from a new start on the `rows` of `sample`. Returns the rows' BMUs
# (`unit`), and a `map` with the fields that cluster_units() needs.
refit_rows <- function(map, sample, rows, context) {
  values <- sample$values[rows, , drop = FALSE]
  view <- as_matrix_view(values, map$recipe$space, !anyNA(values), sample$weights[rows])
  view <- mask_residual_columns(view, map$recipe$space)
  training <- append_outcome(map$recipe$outcome, view, take_rows(sample$y, rows))
  codes <- train_from_start(map, training, context)
  codes <- train_medoids(map, codes, training, context) %||% codes

  refit <- map[c("grid", "recipe")]
  refit$codes <- codes[seq_len(ncol(values)), , drop = FALSE]
  bmus <- find_bmus(view, refit$codes, context, distance = TRUE)
  refit$hits <- tabulate(bmus$unit, ncol(codes))
  refit$sums <- compute_unit_sums(view, bmus$unit, ncol(codes), context)
  refit$quality <- list(quantization = mean(bmus$distance, na.rm = TRUE))
  refit$sample <- new_stored_sample(view, bmus$unit)
  refit$rows <- list(weights = sample$weights[rows])
  list(map = refit, unit = bmus$unit)
}

# Returns a codebook trained on `view` with the initialization and the method of `map`. A method
# that started from given codes cannot order a new map, so the default replaces it.
train_from_start <- function(map, view, context) {
  init <- map$training$init
  method <- map$training$method
  if (init %in% c("codes", "map")) {
    init <- "pca"
    method <- som_batch(kernel = get_final_neighborhood(map)$kernel)
  }
  rows <- list(training = view, statistics = compute_scaled_statistics(view, context))
  settings <- list(grid = map$grid, init = init)
  data <- list(rows = rows, preprocessor = map$recipe)
  codes <- initialize_codebook(settings, data, context)$codes
  radius <- method$radius %||% choose_radius(method$kernel, map$grid, view, init, context)
  source <- new_quantized_source(view, context, method)
  run_projected_training(method, source, codes, map$grid, radius, context, FALSE)$codes
}
