# Statistics of rows under a final codebook. They are additive over any partitioning of the rows.

# Returns, for training `rows` and their `bmus`:
#
#   sums       the sums of each unit's rows in the training space; see core-sums.R
#   averages   the same for the columns of is_averaged_column(), or NULL
#   originals  the same in original units, or NULL; see get_original_sums()
#   labels     the same for the outcome, or NULL
#   columns    the statistics of all columns in original units; see core-statistics.R
#   errors     see compute_error_statistics()
compute_unit_statistics <- function(map, rows, bmus, context) {
  list(
    sums = compute_unit_sums(rows$training, bmus$unit, ncol(map$codes), context),
    averages = sum_averaged_columns(map, rows, bmus$unit, context),
    originals = sum_original_columns(map, rows, bmus$unit, context),
    labels = if (!is.null(rows$y)) {
      compute_outcome_sums(check_interrupt(get_labeled_rows(rows, bmus$unit)), map$grid)
    },
    columns = rows$raw_statistics %||%
      compute_statistics(copy_row_selection(rows$raw, rows$training), context),
    errors = compute_error_statistics(map, bmus, get_view_statistics(rows, context), context)
  )
}

merge_unit_statistics <- function(a, b) {
  fields <- c("sums", "averages", "originals", "labels")
  c(Map(add_sums, a[fields], b[fields]), list(
    columns = merge_statistics(a$columns, b$columns),
    errors = merge_error_statistics(a$errors, b$errors)
  ))
}

# Returns `map$moments`: the `weight`, `mean` and standard `deviation` of each column in original
# units, over the rows with these `statistics` and the `previous` rows. It is NULL if the moments of
# those are unknown, as in a version 1 map.
merge_moments <- function(statistics, previous) {
  moments <- previous$moments
  if (!is.null(moments)) {
    earlier <- replace(statistics, c(names(moments), "count"), c(moments, list(moments$weight)))
    statistics <- merge_statistics(earlier, statistics)
  }
  if (!is.null(moments) || sum(previous$hits) == 0) statistics[c("weight", "mean", "deviation")]
}

# The scaled statistics of `rows$view`. Those of `rows$training` are reused if the views are equal,
# except under a transform, where they may be estimates.
get_view_statistics <- function(rows, context) {
  training <- rows$training
  is_same_view <- is.null(training$index) && is.null(training$weights) &&
    count_columns(training) == count_columns(rows$view) && !has_view_transforms(training)
  (if (is_same_view) rows$statistics) %||% compute_scaled_statistics(rows$view, context)
}

sum_averaged_columns <- function(map, rows, unit, context) {
  columns <- is_averaged_column(map$recipe)
  if (!any(columns)) {
    return(NULL)
  }
  view <- copy_row_selection(select_columns(rows$raw, columns), rows$training)
  statistics <- compute_statistics(view, context)
  positions <- rows$positions[get_variable_indices(map$recipe$variables)[columns]]
  check_magnitudes(rows$input, positions, view, statistics, max_value)
  view <- set_complete(view, all(statistics$count == count_rows(view)))
  compute_unit_sums(view, unit, ncol(map$codes), context)
}

# The unit sums of the active columns in original units, for true means under a nonlinear scaling.
# NULL if undo_scaling() of `map$sums` gives those means, and in a version 1 map.
get_original_sums <- function(map) {
  map$original_sums
}

sum_original_columns <- function(map, rows, unit, context) {
  preprocessor <- map$recipe
  scaling <- preprocessor$scaling
  if (is.null(preprocessor$reduction) && any(is_nonlinear_scaling(scaling))) {
    view <- select_columns(rows$raw, preprocessor$status == "active")
    view <- set_complete(copy_row_selection(view, rows$training), rows$training$complete)
    compute_unit_sums(view, unit, ncol(map$codes), context)
  }
}

# Returns NULL if the `previous` rows have no such sums, because the total would omit those rows.
merge_original_sums <- function(sums, previous) {
  if (!is.null(previous$original_sums) || sum(previous$hits) == 0) {
    add_sums(sums, previous$original_sums)
  }
}

# Returns the `hits` of each unit, the sum and the Euclidean norm of the BMU distances, the number
# of rows whose two nearest units are not adjacent, and the scaled column `statistics` passed in.
compute_error_statistics <- function(map, bmus, statistics, context) {
  distance <- compute_statistics(new_dense_view(list(bmus$distance), 0, length(bmus$unit)), context)
  nonadjacent_count <- count_nonadjacent_pairs(bmus$unit, bmus$second, map$grid, context)
  list(
    hits = tabulate(bmus$unit, ncol(map$codes)),
    distance_sum = distance$count * distance$mean,
    distance_norm = sqrt(distance$count) * compute_norm(c(distance$mean, distance$deviation)),
    nonadjacent_count = as.double(nonadjacent_count),
    statistics = statistics
  )
}

merge_error_statistics <- function(a, b) {
  list(
    hits = add_hits(a$hits, b$hits),
    distance_sum = a$distance_sum + b$distance_sum,
    distance_norm = merge_norms(a$distance_norm, b$distance_norm),
    nonadjacent_count = a$nonadjacent_count + b$nonadjacent_count,
    statistics = merge_statistics(a$statistics, b$statistics)
  )
}

add_hits <- function(a, b) {
  as_count(as.double(a) + (b %||% 0))
}

merge_norms <- function(a, b) {
  compute_norm(c(a, b))
}

# Returns the four basic quality measures. `errors` is from compute_error_statistics(), and
# `total_norm` is the Euclidean norm of the distances from the rows to their mean.
compute_basic_quality <- function(errors, total_norm) {
  row_count <- if (any(errors$hits > 0)) sum(as.double(errors$hits)) else NA_real_
  list(
    quantization = errors$distance_sum / row_count,
    topographic = errors$nonadjacent_count / row_count,
    explained = if (total_norm > 0) 1 - (errors$distance_norm / total_norm)^2 else NA_real_,
    empty = mean(errors$hits == 0)
  )
}

quality_measures <- c(
  "quantization", "topographic", "explained", "empty", "kaski_lagus", "distortion",
  "trustworthiness", "continuity", "topographic_product"
)
