# Access to a map's codebook, in original or scaled units.

#' Get the codebook of a map
#'
#' Returns the code (prototype vector) of every unit.
#'
#' @param map A `som_map`, as returned by [som_fit()].
#' @param scaled Logical: if `TRUE`, return the codes in the space where distances are computed,
#'   after scaling and any dimension reduction. If `FALSE`, return them in original units.
#' @param ... Must be empty.
#' @return A numeric matrix with one row per unit and one column per column of the training data,
#'   including constant columns. A column without any value is `NA`. A categorical variable has one
#'   column per level, which holds the proportion of that level.
#' @examples
#' head(som_codes(som_fit(iris, c(6, 4))))
#' @export
som_codes <- function(map, scaled = FALSE, ...) {
  check_dots(...)
  check_map(map)
  codes <- get_codes(map, check_flag(scaled, "scaled"))
  empty_columns <- map$recipe$empty_columns
  if (is.null(empty_columns) || (scaled && !is.null(map$recipe$reduction))) {
    return(codes)
  }
  column_count <- ncol(codes) + length(empty_columns)
  indices <- replace(rep(NA, column_count), -empty_columns, seq_len(ncol(codes)))
  codes <- codes[, indices, drop = FALSE]
  colnames(codes)[empty_columns] <- names(empty_columns)
  codes
}

# As som_codes(), but without the all-missing columns, so that it matches `map$recipe$columns`.
get_codes <- function(map, scaled = FALSE) {
  preprocessor <- map$recipe
  reduction <- preprocessor$reduction
  if (scaled && !is.null(reduction)) {
    return(structure(t(map$codes), dimnames = list(NULL, get_reduced_names(reduction))))
  }
  column_names <- preprocessor$columns
  codes <- matrix(0, length(column_names), ncol(map$codes), dimnames = list(column_names, NULL))
  if (is.null(reduction)) {
    is_active <- preprocessor$status == "active"
    codes[is_active, ] <- if (scaled) map$codes else undo_scaling(preprocessor$scaling, map$codes)
  }
  if (!scaled || is_unscaled(preprocessor)) {
    codes[preprocessor$status == "constant", ] <- preprocessor$constant
  }
  if (!scaled && !is.null(map$averages)) {
    codes[is_averaged_column(preprocessor), ] <- map$averages$means
  }
  t(codes)
}

# Expresses the codebook and the prepared `rows` in the scaled active columns, before any dimension
# reduction. Returns `codes` (columns by units) and a matrix `view` of the rows.
get_unreduced_data <- function(map, rows) {
  preprocessor <- map$recipe
  view <- if (is.null(preprocessor$reduction)) {
    rows$view
  } else {
    set_metric(scale_active_columns(preprocessor, rows$raw), preprocessor$reduction$space)
  }
  list(codes = get_unreduced_codes(map), view = view)
}

get_unreduced_codes <- function(map) {
  if (is.null(map$recipe$reduction)) {
    return(map$codes)
  }
  t(get_values(scale_active_columns(map$recipe, as_matrix_view(get_codes(map)))))
}

scale_active_columns <- function(preprocessor, view) {
  apply_scaling(preprocessor$scaling, select_columns(view, preprocessor$status == "active"))
}

# The number of columns summed in `map$sums`, which includes those of a supervised outcome.
count_trained_columns <- function(map) {
  nrow(map$codes) + NROW(map$outcome_codes)
}
