# Batch training on a PCA projection of wide rows.
#
# Quantized wide rows include their coordinates on a few leading principal components. Codes are
# means of rows, so they lie close to that subspace. The default schedule therefore trains on the
# projection and uses the full rows only for the last update.

min_projected_rows <- 20000

# As run_training(), for a new map. The default schedule is refined, and runs on the projection if
# the source has one.
run_projected_training <- function(method, source, codes, grid, radius, context, progress) {
  view <- source$view
  is_default_schedule <- inherits(method, "som_batch") && is.null(method$epochs)
  is_eligible <- view$complete && count_rows(view) >= min_projected_rows &&
    !is.null(source$quantized_rows)
  projection <- if (is_default_schedule && is_eligible) {
    get_pca_projection(source$quantized_rows, context)
  }
  refinement <- plan_refinement(method, grid, view, utils::tail(radius, 1), context)
  train <- function(source, codes) {
    run_training(method, source, codes, grid, radius, context, progress, refinement = refinement)
  }
  if (is.null(projection)) {
    return(train(source, codes))
  }
  projected_view <- as_matrix_view(projection$values, complete = TRUE, weights = get_weights(view))
  original <- c(projection[c("origin", "directions")], list(view = view))
  projected_view <- update_view(projected_view, is_projected = TRUE, original = original)
  projected <- new_quantized_source(projected_view, context)
  centered_codes <- as_matrix_view(t(as_projection_input(codes, view$metric) - projection$origin))
  projected_codes <- t(multiply_rows(centered_codes, projection$directions, context))
  trained <- train(projected, projected_codes)

  unit <- find_bmus(projected$view, trained$codes, context,
    quantized_rows = projected$quantized_rows)$unit
  sums <- sum_rows_by_unit(view, unit, ncol(codes), context)
  codes <- smooth_codes(sums, codes, grid, method$kernel, trained$radius, context)
  if (!is.null(refinement)) {
    sample <- sample_rows(projected$view, utils::tail(trained$plan$rows, 2)[1])
    attracted <- find_attracted_units(sample, trained$codes, grid, NULL, context)
    factor <- trained$attraction * count_rows(view) / count_rows(sample)
    attracted_sums <- sum_weighted_rows(
      select_rows(view, sample$index), attracted$unit, factor * attracted$weight, ncol(codes),
      context
    )
    codes <- add_attraction(codes, sums, attracted_sums, grid, trained$radius, context)
  }
  trained$codes <- codes
  trained
}

# Under cosine and correlation distance, the projection is one of unit vectors, so `codes` (columns
# by units) are normalized as the rows were.
as_projection_input <- function(codes, metric) {
  if (is_euclidean(metric)) {
    return(codes)
  }
  if (get_distance_names(metric) == "correlation") codes <- t(t(codes) - colMeans(codes))
  t(t(codes) / pmax(apply(codes, 2, compute_norm), .Machine$double.xmin))
}

# Returns a copy of the sampled rows of `view`. For projected rows it has their original columns.
copy_history_rows <- function(view, context) {
  original <- view$original
  if (is.null(original)) {
    return(copy_rows(view, context))
  }
  update_view(copy_rows(select_rows(original$view, view$index), context), original = original)
}

# Returns each row's distance to its BMU, for a `view` from copy_history_rows(). Projected codes are
# restored to the original columns, so that the history is on the scale of the quantization error.
compute_history_distances <- function(view, codes, context) {
  original <- view$original
  if (!is.null(original)) {
    restored <- multiply_rows(as_matrix_view(t(codes)), t(original$directions), context)
    codes <- t(restored) + original$origin
  }
  find_bmus(view, codes, context, distance = TRUE)$distance
}
