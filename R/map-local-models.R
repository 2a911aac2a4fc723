# Predictions of supervise = "metric". `map$local_models` is a list with one element for classes, or
# one for each numeric outcome:
#
#   decay          the rate at which a unit's weight falls with its distance; see weight_units()
#   coefficients   one column per unit; see src/core/analysis/local-models.h. The features are the
#                  leading dimensions of the codebook
#   calibration    for classes: see compute_class_probabilities()
#   priors         for classes: the fraction of the rows in each class
#   scaling        for a number: see fit_target_scaling()
#   error          the cross-validated misclassification rate or root mean squared error

# Returns the nearest units of the rows in `values`, a matrix of rows by dimensions without NA:
#
#   features, centers   the first `feature_count` dimensions of the rows and of the `codes`
#   units               the nearest units, with one column per row
#   excess              how much each of them exceeds the BMU in squared distance, from 0 to 1
find_memberships <- function(values, codes, feature_count, context) {
  view <- as_matrix_view(values, complete = TRUE)
  k <- min(24, ncol(codes))
  units <- do.call(rbind, find_bmus(view, codes, context, k = k)$neighbors)
  distances <- compute_distances_to_units(view, codes, units, context)
  squares <- (distances / rep(pmax(distances[k, ], 1e-300), each = k))^2
  kept <- seq_len(feature_count)
  list(
    features = t(values[, kept, drop = FALSE]), centers = codes[kept, , drop = FALSE],
    units = units,
    excess = (squares - rep(squares[1, ], each = k)) / rep(pmax(1 - squares[1, ], 1e-12), each = k)
  )
}

# Adds the `weights` of each row's units, which sum to its element of `row_weights`. The last unit
# has weight 0, so that predictions are continuous where the set of nearest units changes.
weight_units <- function(memberships, decay, row_weights = 1) {
  weights <- pmax(exp(-decay * memberships$excess) - exp(-decay), 0)
  memberships$weights <- weights * rep(row_weights / colSums(weights), each = nrow(weights))
  memberships
}

count_model_features <- function(model) {
  nrow(model$coefficients) / max(length(model$priors), 1) - 1
}

# The features from which class probabilities are computed, for `scores` (classes by rows). Returns
# a matrix with one row per score. asinh() acts as a logarithm that accepts negative scores.
get_calibration_features <- function(scores, priors) {
  scores <- pmin(pmax(c(scores), -1), 2)
  cbind(scores, asinh(scores / 0.04) / 4, log(pmax(priors, 1e-12)), deparse.level = 0)
}

# Returns the softmax of `features %*% calibration`, as a matrix of classes by rows. A class without
# training rows has probability 0.
compute_class_probabilities <- function(features, calibration, priors) {
  odds <- matrix(exp(features %*% calibration), length(priors)) * (priors > 0)
  odds / rep(colSums(odds), each = length(priors))
}

# Returns the class probabilities or numeric outcomes of the rows in `values` (rows by dimensions),
# as a matrix of outputs by rows.
apply_local_models <- function(map, values, context) {
  models <- map$local_models
  memberships <- find_memberships(values, map$codes, count_model_features(models[[1]]), context)
  do.call(rbind, lapply(models, function(model) {
    rows <- weight_units(memberships, model$decay)
    scores <- evaluate_local_models(rows, model$coefficients, context)
    scaling <- model$scaling
    if (is.null(scaling)) {
      features <- get_calibration_features(scores, model$priors)
      return(compute_class_probabilities(features, model$calibration, model$priors))
    }
    pmin(pmax(scores * scaling$scale + scaling$center, scaling$limits[1]), scaling$limits[2])
  }))
}

# `dims` is the number of dimensions of the codebook.
validate_local_models <- function(local_models, outcome, dims, unit_count) {
  validate_list(outcome)
  class_count <- length(outcome$levels)
  validate_list(local_models, if (class_count > 0) 1 else count_outcome_columns(outcome))
  for (model in local_models) {
    validate_list(model)
    validate_doubles(model$decay, 1, 0.01, 100)
    validate_doubles(model$error, 1, 0)
    validate_doubles(model$coefficients, c(NA, unit_count))
    validate_that(model$priors, length(model$priors) == class_count)
    validate_that(model$coefficients, count_model_features(model) %in% seq_len(dims))
    validate_that(model$scaling, is.null(model$scaling) == (class_count > 0))
    if (class_count > 0) {
      validate_doubles(model$priors, class_count, 0, 1)
      validate_doubles(model$calibration, 3, -1, 40)
    } else {
      validate_list(model$scaling)
      validate_doubles(model$scaling$center, 1)
      validate_doubles(model$scaling$scale, 1, 0)
      validate_doubles(model$scaling$limits, 2)
    }
  }
}
