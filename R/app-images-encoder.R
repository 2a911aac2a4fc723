# The encoder of images; see prep-encoder.R. Its saved fields have an element per feature set: the
# divisor (`spreads`), and the map of that set alone (`maps`).

# Returns the RMS distance of the rows from their mean, or 1 if they are all equal.
compute_feature_scale <- function(features) {
  scale <- sqrt(sum(apply(features, 2, stats::var, na.rm = TRUE)))
  if (isTRUE(scale > 1e-6)) scale else 1
}

# Binds the feature sets by column, each divided by its scale so that all have equal weight.
bind_feature_sets <- function(features, scales) {
  joined <- do.call(cbind, Map(`/`, features, scales))
  column_counts <- vapply(features, ncol, 0L)
  colnames(joined) <- paste0(rep(names(features), column_counts), sequence(column_counts))
  joined
}

# Fits a map to one feature set on the grid of `map`, and keeps only what a BMU search needs.
fit_feature_map <- function(features, map, threads) {
  weights <- map$rows$weights
  fitted <- som_fit(features, map$grid, weights = weights, scale = "none", threads = threads)
  fitted[c("grid", "recipe", "codes")]
}

# Encodes the result of extract_image_features(), as encode_input() does. The `contents` are the
# images' BMUs on each feature set's map (`units`) and their `thumbnails`.
encode_image_features <- function(encoder, extracted, context) {
  find_units <- function(feature_map, features) get_row_results(feature_map, features, context)$unit
  list(
    features = bind_feature_sets(extracted$features, encoder$spreads),
    contents = list(
      units = Map(find_units, encoder$maps, extracted$features),
      thumbnails = extracted$thumbnails
    )
  )
}

# nolint start: object_name_linter, object_length_linter.

#' @export
encode_input.images_encoder <- function(encoder, input, arg, context) {
  encode_image_features(encoder, extract_image_features(input, arg), context)
}

#' @export
describe_encoder.images_encoder <- function(encoder) {
  feature_sets <- format_list(names(encoder$maps), quote = FALSE)
  list(noun = "images", summary = paste("images, by", feature_sets))
}

#' @export
get_default_view.images_encoder <- function(encoder) {
  "mosaic"
}

#' @export
validate_encoder.images_encoder <- function(encoder) {
  validate_list(encoder$maps, 3)
  validate_doubles(encoder$spreads, 3, min_double)
  for (feature_map in encoder$maps) {
    validate_list(feature_map)
    shape <- c(validate_preprocessor(feature_map$recipe), validate_grid(feature_map$grid))
    validate_doubles(feature_map$codes, shape, -max_value, max_value)
  }
}

#' @export
validate_contents.images_encoder <- function(encoder, contents, row_count) {
  validate_list(contents)
  validate_list(contents$thumbnails, row_count)
  for (thumbnail in contents$thumbnails[sample_evenly(row_count, 100)]) {
    validate_that(
      thumbnail,
      is.null(thumbnail) || (is.raw(thumbnail) && has_size_and_range(thumbnail, c(NA, NA, 3)))
    )
  }
  validate_list(contents$units, 3)
  for (i in 1:3) {
    unit_count <- ncol(encoder$maps[[i]]$codes)
    validate_integers(contents$units[[i]], row_count, 1, unit_count, allow_missing = TRUE)
  }
}

# nolint end
