# Linear projection of rows, and principal component analysis.

# Subtracts `mean` from the rows of `view` and applies `projection` (see
# src/core/analysis/project.h). A missing value is replaced by its column's mean. Returns a matrix
# of rows by output dimensions.
project_rows <- function(view, mean, projection, context) {
  if (!is_sparse_view(view)) {
    view$center <- view$center + mean / view$multiplier
    return(compute_projection(view, projection, context))
  }
  out <- compute_projection(impute_sparse_view(view, mean), projection, context)
  out - rep(project_point(mean, projection, context), each = nrow(out))
}

project_point <- function(point, projection, context) {
  drop(compute_projection(as_matrix_view(rbind(point)), projection, context))
}

# Computes `view %*% basis` in the C core, which is several times faster than R's reference BLAS and
# gives the same result on every platform.
multiply_rows <- function(view, basis, context) {
  compute_projection(view, list(weights = t(basis)), context)
}

# Returns a number for each row that is the same for equal rows, and rarely for others.
hash_rows <- function(view, context) {
  drop(multiply_rows(view, cbind(sin(seq_len(count_columns(view))^2)), context))
}

# Computes up to `count` principal components, omitting those without variance. `iterations` is the
# number of subspace iterations for data with more than 100 columns. Returns:
#
#   mean         the column means
#   total        the square root of the total variance
#   directions   the unit loading vectors, as a matrix of columns by components
#   deviations   the standard deviation of the scores on each component
#   ranges       the minimum and maximum score, as a matrix of 2 by components
compute_components <- function(view, count, context, iterations = 4) {
  operator <- new_centered_operator(view, context)
  column_count <- count_columns(view)
  basis <- diag(min(column_count, 100))
  if (column_count > 100) {
    # Subspace iteration from a deterministic start avoids a full decomposition.
    basis_size <- min(column_count, count + 4 + count %/% 4)
    basis <- matrix(sin(seq_len(column_count * basis_size)^2), column_count)
    for (iteration in seq_len(iterations)) {
      product <- operator$multiply_transposed(operator$weights * operator$multiply(basis))
      basis <- qr.Q(qr(product, LAPACK = TRUE))
    }
  }
  scores <- (if (column_count <= 100) operator$dense_rows) %||% operator$multiply(basis)
  decomposition <- eigen(crossprod(scores * sqrt(operator$weights)), symmetric = TRUE)
  kept <- utils::head(which(decomposition$values > 1e-12 * decomposition$values[1] + 1e-28), count)
  rotation <- decomposition$vectors[, kept, drop = FALSE]
  rotation <- rotation * rep(get_canonical_signs(basis %*% rotation), each = nrow(rotation))
  scores <- scores %*% rotation
  list(
    mean = operator$mean,
    total = operator$total,
    directions = basis %*% rotation,
    deviations = operator$scale * sqrt(decomposition$values[kept]),
    ranges = operator$scale * vapply(kept, function(j) range(scores[, j]), numeric(2))
  )
}

# Represents the rows of `view`, centered and divided by `scale`, as a linear operator X:
# multiply(b) is X b and multiply_transposed(b) is t(X) b. `weights` are the row weights, normalized
# to sum to 1. Sparse rows are centered implicitly, inside the products. For dense rows,
# `dense_rows` is X.
new_centered_operator <- function(view, context) {
  statistics <- compute_scaled_statistics(view, context)
  mean <- get_means_or_zero(statistics)
  total <- compute_norm(statistics$deviation)
  scale <- max(if (total > 0) total else abs(mean), .Machine$double.xmin)
  weights <- get_weights(view) %||% rep(1, count_rows(view))
  if (is_sparse_view(view)) {
    x <- get_matrix(impute_sparse_view(view, mean)) / scale
    implicit_center <- mean / scale
  } else {
    x <- (get_values(view, context) - rep(mean, each = length(weights))) / scale
    if (anyNA(x)) x[is.na(x)] <- 0
    implicit_center <- 0 * mean
  }
  x_view <- as_matrix_view(x)
  transposed_view <- if (ncol(x) > 100) as_matrix_view(if (is_sparse(x)) Matrix::t(x) else t(x))
  list(
    mean = mean, total = total, scale = scale, weights = weights / sum(weights),
    dense_rows = if (!is_sparse(x)) x,
    multiply = function(b) {
      multiply_rows(x_view, b, context) - rep(drop(implicit_center %*% b), each = nrow(x))
    },
    multiply_transposed = function(b) {
      multiply_rows(transposed_view, b, context) - outer(implicit_center, colSums(b))
    }
  )
}

# Returns the sign that makes the largest loading of each column of `directions` positive, so that a
# map's orientation is deterministic. If loadings are equal up to rounding, the first is used.
get_canonical_signs <- function(directions) {
  vapply(seq_len(ncol(directions)), function(j) {
    loadings <- abs(directions[, j])
    if (directions[which(loadings >= max(loadings) * (1 - 1e-6))[1], j] < 0) -1 else 1
  }, 0)
}

# Approximates compute_components() on a sample, at a cost independent of the row count.
estimate_components <- function(view, count, context) {
  compute_components(copy_rows(sample_for_estimates(view), context), count, context)
}

sample_for_estimates <- function(view) {
  sample_rows(view, min(4096, max(256, 1e5 %/% count_columns(view))))
}
