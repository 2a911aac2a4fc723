# PCA and random projection stages. prep-reduce-lda.R has the third linear reduction.

# Keeps `dims` components. If `dims` is NULL, keeps 2 to 50, enough for 95% of the variance.
fit_pca_stage <- function(view, dims, context) {
  components <- compute_components(sample_for_fitting(view), dims %||% 50, context, iterations = 6)
  default_dims <- sum(cumsum((components$deviations / components$total)^2) < 0.95) + 1
  kept <- utils::head(seq_along(components$deviations), dims %||% max(default_dims, 2))
  new_linear_stage(components$mean, components$directions[, kept, drop = FALSE])
}

# A sparse Johnson-Lindenstrauss transform: the outputs are divided into up to 8 equal bands, and
# each column is added, with a random sign, to one output in each band.
fit_random_stage <- function(view, dims, context) {
  statistics <- compute_scaled_statistics(view, context)
  bands <- min(dims, 8)
  edges <- floor(dims * (0:bands) / bands)
  count <- bands * count_columns(view)
  stage <- list(
    mean = get_means_or_zero(statistics),
    weights = matrix(sample(c(-1, 1), count, replace = TRUE) / sqrt(bands), bands),
    targets = as.integer(utils::head(edges, -1) + ceiling(stats::runif(count) * diff(edges))),
    dims = as.integer(dims)
  )
  # A square random matrix would distort the distances without saving anything.
  if (dims == count_columns(view)) {
    stage[c("weights", "targets")] <- list(matrix(1, 1, dims), seq_len(dims))
  }
  # The mean is used only for imputation. `shift` undoes the centering, which would change the
  # angles between rows.
  stage$shift <- project_point(stage$mean, stage, context)
  stage
}
