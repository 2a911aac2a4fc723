# Relational maps, which are trained on dissimilarities that no Euclidean space has.
#
# Any symmetric dissimilarity has exact coordinates in a pseudo-Euclidean space, where the squared
# differences on some axes are subtracted. A mean of rows with the weights a is then at the squared
# distance q.a - a'Da / 2 from a row, where q and D hold the squared dissimilarities of that row and
# of the averaged rows. Ordinary training on the coordinates is therefore relational training.
#
# The last two columns are a row's residual: its positive or negative distance from the space that
# the landmarks span. Codes lie in that space, so a residual counts in distances but is not trained.

max_embedding_landmarks <- 500
max_embedding_axes <- 100

# Classical scaling of the square matrix `distances`. Returns the `unit` by which they are divided,
# the imputed `distances`, the `mean` square in each column, and the eigenvalues (`values`) and
# `vectors` of the Gram matrix.
decompose_distances <- function(distances) {
  unit <- max(distances, .Machine$double.xmin, na.rm = TRUE)
  distances <- impute_distances(distances / unit)
  gram <- eigen(compute_gram_matrix(distances^2), symmetric = TRUE)
  c(list(unit = unit, distances = distances, mean = colMeans(distances^2)), gram)
}

compute_gram_matrix <- function(squares) {
  mean <- colMeans(squares)
  (outer(mean, mean, "+") - squares - mean(mean)) / 2
}

# Whether even the square roots of `distances` are not Euclidean. They are for Manhattan, Gower and
# usually Bray-Curtis dissimilarities, whose mean codes are well behaved; see train-medoids.R.
needs_medoids <- function(distances) {
  values <- eigen(compute_gram_matrix(distances), symmetric = TRUE, only.values = TRUE)$values
  -sum(values[values < 0]) > 0.005 * sum(abs(values))
}

# Replaces each missing distance by the shortest path through a third landmark, at most 1.
impute_distances <- function(distances) {
  missing <- which(is.na(distances), arr.ind = TRUE)
  known <- replace(distances, missing, Inf)
  find_shortest <- function(i) min(known[, missing[i, 1]] + known[, missing[i, 2]], 1)
  replace(distances, missing, vapply(seq_len(nrow(missing)), find_shortest, 0))
}

# Returns the indices of the axes of `gram` whose eigenvalues are not rounding error.
find_nonzero_axes <- function(gram) {
  which(abs(gram$values) > 1e-10 * max(gram$values[1], 1))
}

# Returns the linear stage from normalized squared distances to the axes `kept` of `gram`.
new_scaling_stage <- function(gram, kept) {
  axes <- gram$vectors[, kept, drop = FALSE]
  factors <- -get_canonical_signs(axes) / (2 * sqrt(abs(gram$values[kept])))
  new_linear_stage(gram$mean, axes * rep(factors, each = nrow(axes)))
}

# `gram` is from decompose_distances(), for the landmarks of `row_count` rows. Returns the saved
# fields: the `unit`, the normalized `distances` between the landmarks, the linear `stage`, the
# number of its last outputs that are negative axes (`negative_count`), and `needs_medoids`.
fit_relational_space <- function(gram, row_count) {
  if (gram$unit > 1e80 || (gram$unit < 1e-80 && any(gram$distances > 0))) {
    abort(
      "The largest dissimilarity must be from 1e-80 to 1e80, not ", format(gram$unit),
      ". Rescale the data.",
      class = "limit"
    )
  }
  kept <- find_nonzero_axes(gram)
  # Small axes amplify noise in the distances between rows that are not landmarks.
  if (row_count > length(gram$mean)) {
    kept <- sort(utils::head(kept[order(-abs(gram$values[kept]))], max_embedding_axes))
  }
  list(
    unit = if (length(kept) > 0) gram$unit else 1, distances = unname(gram$distances),
    stage = new_scaling_stage(gram, kept), negative_count = sum(gram$values[kept] < 0),
    needs_medoids = needs_medoids(gram$distances)
  )
}

new_relational_metric <- function(space) {
  widths <- c(space$stage$dims - space$negative_count, space$negative_count, 1, 1)
  new_metric(rep("euclidean", sum(widths > 0)), widths[widths > 0], c(1, -1, 1, -1)[widths > 0])
}

# `distances` is a matrix of rows by landmarks. Returns a matrix of rows by the columns of
# new_relational_metric(); NA for a row without any distance.
compute_relational_coordinates <- function(space, distances, context) {
  squares <- impute_landmark_distances(distances / space$unit, space$distances)^2
  axes <- apply_linear(space$stage, as_matrix_view(squares), context)
  signs <- rep(c(1, -1), c(ncol(axes) - space$negative_count, space$negative_count))
  residual <- rowMeans(squares) - mean(space$stage$mean) / 2 -
    rowSums(axes^2 * rep(signs, each = nrow(axes)))
  residual[which(abs(residual) < 1e-12)] <- 0
  out <- cbind(axes, sqrt(pmax(residual, 0)), sqrt(pmax(-residual, 0))) * space$unit
  structure(out, dimnames = list(NULL, get_relational_names(space)))
}

get_relational_names <- function(space) {
  c(
    sprintf("MDS%d", seq_len(space$stage$dims - space$negative_count)),
    sprintf("negative%d", seq_len(space$negative_count)), "residual", "negative_residual"
  )
}

# Replaces each missing distance from a row to a landmark by the shortest path through another one.
impute_landmark_distances <- function(distances, landmark_distances) {
  for (row in which(rowSums(is.na(distances)) %in% seq_len(ncol(distances) - 1))) {
    is_missing <- is.na(distances[row, ])
    observed <- distances[row, !is_missing]
    paths <- landmark_distances[!is_missing, is_missing, drop = FALSE] + observed
    distances[row, is_missing] <- pmin(apply(paths, 2, min), max(observed, 1))
  }
  distances
}

# Returns fit_relational_space() of a preprocessor, or NULL if its map is not relational.
get_relational_space <- function(preprocessor) {
  if (!is.null(preprocessor$embedding$negative_count)) {
    return(preprocessor$embedding)
  }
  preprocessor$reduction$relational
}

has_medoids <- function(map) {
  isTRUE(map$training$medoids)
}

# Returns `training` with zeros in the residual columns of `metric`, if it has any.
mask_residual_columns <- function(training, metric) {
  if (is_relational_metric(metric)) training$multiplier[get_residual_columns(metric)] <- 0
  training
}

# Validates the result of fit_relational_space(), and returns the number of coordinates.
validate_relational_space <- function(relational, landmark_count) {
  validate_list(relational)
  validate_doubles(relational$unit, 1, min_double, max_value)
  validate_doubles(relational$distances, c(landmark_count, landmark_count), 0, 1)
  axis_count <- validate_stage(relational$stage, landmark_count)
  validate_integers(relational$negative_count, 1, 0, axis_count - 1)
  validate_flags(relational$needs_medoids, 1)
  axis_count + 2L
}
