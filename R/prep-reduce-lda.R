# Linear discriminant analysis.

# Returns an LDA stage, preceded by a screening stage if there are too many columns to estimate
# their covariance.
fit_lda_stages <- function(view, y, dims, context) {
  if (!is.factor(y)) {
    abort("som_reduce(\"lda\") needs classes. Give `y`, or a formula's left side, as a factor.")
  }
  view <- select_rows(view, which(!is.na(get_class_indices(view, y))))
  class_count <- length(unique(get_class_indices(view, y)))
  if (class_count < 2) {
    abort("som_reduce(\"lda\") needs at least two classes in `y`, not ", class_count, ".")
  }
  max_dims <- min(class_count - 1, count_columns(view))
  dims <- check_dims(dims, max_dims, "classes and columns") %||% max_dims
  row_count <- sum(get_row_frequencies(view) %||% count_rows(view))
  if (count_columns(view) <= max(10, min(500, row_count / 3))) {
    return(list(fit_lda_stage(view, y, dims, row_count, context)))
  }
  screening <- fit_screening_stage(view, y, row_count, context)
  view <- apply_stages(list(screening), view, context)
  list(screening, fit_lda_stage(view, y, dims, row_count, context))
}

get_class_indices <- function(view, y) {
  as.integer(y)[view$index %||% seq_along(y)]
}

# Returns the column means (`mean`) and standard deviations (`scale`), the class `means` (columns by
# classes) and `priors`, and the standardized differences of the class means from `mean`
# (`between`).
compute_class_statistics <- function(view, y, context) {
  statistics <- compute_scaled_statistics(view, context)
  sums <- compute_unit_sums(view, as.integer(y), nlevels(y), context)
  classes <- get_unit_means(sums, count_columns(view))
  scale <- get_deviations_or_one(statistics)
  between <- (classes$means - statistics$mean) / scale
  list(
    mean = get_means_or_zero(statistics), scale = scale, means = classes$means,
    priors = proportions(classes$weights), between = replace(between, is.na(between), 0)
  )
}

fit_lda_stage <- function(view, y, dims, row_count, context) {
  classes <- compute_class_statistics(view, y, context)
  sample <- sample_for_fitting(view)
  within <- t(get_values(sample)) - classes$means[, get_class_indices(sample, y), drop = FALSE]
  scatter <- eigen(compute_second_moments(t(within / classes$scale), sample), symmetric = TRUE)
  # The ridge bounds the weight of a direction that has no within-class variance in the sample.
  ridge <- 1e-8 + mean(scatter$values) * max(0, nrow(within) / row_count - 1 / 3)
  whiten <- scatter$vectors %*% diag(1 / sqrt(scatter$values + ridge), nrow(within))
  between <- t(classes$between) %*% whiten * sqrt(classes$priors)
  directions <- whiten %*% svd(between, nu = 0, nv = min(dims, nrow(within)))$v
  signs <- rep(get_canonical_signs(directions), each = nrow(directions))
  new_linear_stage(classes$mean, directions * signs / classes$scale)
}

# Projects onto the univariate class contrasts and some principal components, which capture the
# covariance. Components alone would lose class differences that are smaller than the noise.
fit_screening_stage <- function(view, y, row_count, context) {
  classes <- compute_class_statistics(view, y, context)
  class_count <- sum(classes$priors > 0)
  explained <- pmin(drop(classes$between^2 %*% classes$priors), 1 - 1e-6)
  residual_df <- max(row_count - class_count, 1)
  p_values <- stats::pbeta(explained, (class_count - 1) / 2, residual_df / 2, lower.tail = FALSE)
  significant <- stats::p.adjust(p_values, "BH") < 0.05
  contrasts <- classes$between / (1 - explained) * (significant | !any(significant))

  view$multiplier <- view$multiplier / classes$scale
  components <- fit_pca_stage(view, max(class_count, min(100, row_count %/% 10)), context)
  decomposition <- qr(cbind(contrasts, t(components$weights)))
  basis <- qr.Q(decomposition)[, seq_len(decomposition$rank), drop = FALSE]
  new_linear_stage(classes$mean, basis / classes$scale)
}
