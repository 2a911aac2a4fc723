# Kernel PCA on landmarks. The kernel is normalized by density, so that the leading components
# reflect the geometry of the data and not its sampling density. prep-reduce-landmarks.R computes
# the components, and compute_affinity_means() extends them to any row.

max_landmarks <- 300

# Returns a kernel stage, preceded by a PCA stage if there are more than 100 columns.
fit_kernel_stages <- function(view, dims, bandwidth, context) {
  pca_stages <- if (count_columns(view) > 100) list(fit_pca_stage(view, 100, context))
  view <- apply_stages(pca_stages, view, context)
  c(pca_stages, list(fit_kernel_stage(view, dims, bandwidth, context)))
}

fit_kernel_stage <- function(view, dims, bandwidth, context) {
  stage <- find_landmarks(sample_for_fitting(view), context)
  count <- length(stage$mass)
  if (count == 1) {
    abort("som_reduce(\"kernel\") needs rows that differ, but all rows are identical.")
  }
  distances <- compute_distances(as_matrix_view(t(stage$landmarks)), stage$landmarks, context)
  components <- if (is.null(bandwidth)) {
    tune_diffusion(distances, stage$mass)
  } else {
    compute_diffusion(rep(as.double(bandwidth), count), distances, stage$mass)
  }
  kept <- utils::head(seq_along(components$scales), dims)
  scores <- components$scores[, kept, drop = FALSE]
  factors <- components$scales[kept] * get_canonical_signs(scores)
  stage$places <- scores * rep(factors, each = count)
  c(stage, list(widths = components$bandwidths, dims = length(kept)))
}

# Returns `landmarks` (columns by landmarks), evenly spaced by four k-means iterations, and the
# fraction of the rows assigned to each (`mass`).
find_landmarks <- function(view, context) {
  landmarks <- t(get_values(sample_rows(view, max_landmarks)))
  means <- get_means_or_zero(compute_scaled_statistics(view, context))
  landmarks <- ifelse(is.na(landmarks), means, landmarks)
  quantized <- quantize_rows(view, context)
  for (iteration in 1:4) {
    sums <- sum_rows_by_bmu(view, quantized, landmarks, context)
    clusters <- get_unit_means(sums, nrow(landmarks))
    landmarks <- ifelse(is.na(clusters$means), landmarks, clusters$means)
  }
  kept <- clusters$weights > 0
  list(landmarks = landmarks[, kept, drop = FALSE], mass = proportions(clusters$weights[kept]))
}
