# A metric defines the distance over the columns of a matrix view; see src/core/data/metric.h.

# These compare whole row profiles, so centering or scaling a column changes their meaning.
profile_distances <- c("cosine", "correlation", "tanimoto")

# Creates a metric over consecutive layers of columns. Saved maps store these fields:
#
#   formulas   for each layer, the index of its `distance` in `distance_names`
#   widths     for each layer, its column count
#   weights    for each layer, the factor on its distance; if negative, its square is subtracted
#   shares     for each column, the fraction of a variable that it represents; NULL if all are 1
new_metric <- function(distance, widths, weights = rep(1, length(widths)), shares = NULL) {
  list(
    formulas = match(distance, distance_names),
    widths = as.double(widths),
    weights = as.double(weights),
    shares = if (any(shares != 1)) shares
  )
}

get_distance_names <- function(metric) {
  distance_names[metric$formulas]
}

is_euclidean <- function(metric) {
  is.null(metric) || identical(get_distance_names(metric), "euclidean")
}

# Only the metric of prep-relational.R has negative weights.
is_relational_metric <- function(metric) {
  any(metric$weights < 0)
}

# Returns the indices of the columns in which the codes of a relational map are 0.
get_residual_columns <- function(metric) {
  if (is_relational_metric(metric)) sum(metric$widths) - 1:0 else integer()
}

# Returns the largest magnitude of a scaled value that the package accepts under `metric`.
get_value_limit <- function(metric) {
  kinds <- metric$formulas
  min(max_value, if (length(kinds) == 1) distance_value_limits[kinds] else multilayer_value_limit)
}

# Returns whether distances grow with the square of a small displacement.
is_quadratic_metric <- function(metric) {
  length(metric$formulas) == 1 && is_quadratic_distance[metric$formulas]
}
