# Matrix views: descriptions of numeric data in R's memory, which the C core reads without copying.
# Changing the row selection, column selection or scaling of a dense view copies no values.

# Creates a view with all of its fields. src/ffi-*.c reads them by name.
#
#   length       number of rows in storage, before `index` is applied
#   vectors      dense views: for each column, the vector or matrix that stores it
#   offset       dense views: for each column, its zero-based start in that vector
#   level        dense views: for each column, the factor level that it indicates, or 0
#   sparse       sparse views: a dgCMatrix with one column per row of the view
#   transform_kind, origin, divisor   dense views: for each column; see set_view_transforms()
#   center       for each column, the value to subtract
#   multiplier   for each column, the factor to apply after centering
#   index        the selected rows of the storage, in order; NULL selects all
#   weights      one weight per row of the storage; NULL for equal weights
#   metric       the metric (see new_metric()); NULL for Euclidean distance
#   complete     TRUE only if the selected rows are known to have no missing values
#   total        for a sample of partitioned data, the row count of the full data. The rows are then
#                in the order of sample_evenly(). NULL otherwise
#   fractional   for such a sample, whether the full data has a non-integer weight. NULL otherwise
#   is_projected TRUE if the rows are PCA projections of the training rows
#   original     for such rows, the training `view` and the projection's `origin` and `directions`
#
# `view$field <- NULL` removes a field, so use update_view() for values that can be NULL.
new_matrix_view <- function(length, column_count, vectors = NULL, offset = NULL, level = NULL,
                            sparse = NULL) {
  list(
    length = as.integer(length),
    vectors = vectors,
    offset = offset,
    level = level,
    sparse = sparse,
    transform_kind = numeric(column_count),
    origin = numeric(column_count),
    divisor = rep(1, column_count),
    center = numeric(column_count),
    multiplier = rep(1, column_count),
    index = NULL,
    weights = NULL,
    metric = NULL,
    complete = FALSE,
    total = NULL,
    fractional = NULL,
    is_projected = FALSE,
    original = NULL
  )
}

# Sets the fields named in `...`, keeping those that are set to NULL.
update_view <- function(view, ...) {
  fields <- list(...)
  view[names(fields)] <- fields
  view
}

set_metric <- function(view, metric) {
  update_view(view, metric = metric)
}

set_complete <- function(view, complete) {
  update_view(view, complete = complete)
}

new_dense_view <- function(vectors, offset, length, level = numeric(length(vectors))) {
  new_matrix_view(length, length(vectors), vectors, as.double(offset), as.double(level))
}

# A view of `x`, a base matrix or a dgCMatrix. See new_matrix_view() for the other parameters.
as_matrix_view <- function(x, metric = NULL, complete = FALSE, weights = NULL) {
  view <- if (is_sparse(x)) {
    new_sparse_view(Matrix::t(x))
  } else {
    new_dense_view(rep(list(x), ncol(x)), (seq_len(ncol(x)) - 1) * nrow(x), nrow(x))
  }
  update_view(view, metric = metric, complete = complete, weights = weights)
}

count_rows <- function(view) {
  if (is.null(view$index)) view$length else length(view$index)
}

count_total_rows <- function(view) {
  view$total %||% count_rows(view)
}

count_columns <- function(view) {
  length(view$center)
}

# Whether a copy of the rows would take over 64 MB and mostly hold indicator columns. A factor takes
# 4 bytes per row whatever its number of levels, so such rows are expanded one block at a time.
is_too_large_to_expand <- function(view, bytes_per_value = 2) {
  column_count <- as.double(count_columns(view))
  sum(view$level > 1) > 0.8 * column_count &&
    count_rows(view) * column_count * bytes_per_value > 2^26
}

column_fields <- c(
  "vectors", "offset", "level", "transform_kind", "origin", "divisor", "center", "multiplier"
)

# Selects columns by any R index. A proper subset resets the metric, which describes all columns.
select_columns <- function(view, columns) {
  columns <- seq_len(count_columns(view))[columns]
  if (identical(columns, seq_len(count_columns(view)))) {
    return(view)
  }
  for (field in column_fields) {
    view[field] <- list(view[[field]][columns])
  }
  if (!is.null(view$sparse)) view$sparse <- view$sparse[columns, , drop = FALSE]
  set_metric(view, NULL)
}

# Appends the columns of `extra`, which has the same row count and is dense unless `view` is sparse.
bind_views <- function(view, extra) {
  if (!is.null(view$sparse) && is.null(extra$sparse)) extra <- as_sparse_view(extra)
  for (field in column_fields) {
    view[field] <- list(c(view[[field]], extra[[field]]))
  }
  if (!is.null(view$sparse)) view$sparse <- rbind(view$sparse, extra$sparse)
  view
}

# `rows` are indices into the current row selection.
select_rows <- function(view, rows) {
  view$index <- if (is.null(view$index)) as.integer(rows) else view$index[rows]
  view
}

# Gives `view` the row selection and weights of `other`. A NULL `other` clears them.
copy_row_selection <- function(view, other) {
  update_view(view, index = other$index, weights = other$weights, total = other$total)
}

# Returns the weights of the selected rows, or NULL for equal weights.
get_weights <- function(view) {
  if (is.null(view$index)) view$weights else view$weights[view$index]
}

has_fractional_weights <- function(view) {
  weights <- get_weights(view)
  view$fractional %||% (!is.null(weights) && any(weights != round(weights)))
}

# Returns the scaled values of the selected rows as a dense matrix.
get_values <- function(view, context = serial_context) {
  check_interrupt(load_values(view, context))
}

# Like get_values(), but returns a sparse matrix for a sparse view.
get_matrix <- function(view, context = serial_context) {
  if (is_sparse_view(view)) get_sparse_values(view) else get_values(view, context)
}

# Returns a view of a copy of the selected rows. Scattered rows cost a cache miss for each value, so
# a sample that is read more than once should be copied.
copy_rows <- function(view, context) {
  if (is_sparse_view(view) || is_too_large_to_expand(view, bytes_per_value = 8)) {
    return(view)
  }
  as_matrix_view(get_values(view, context), view$metric, view$complete, get_weights(view))
}

get_column <- function(view, column) {
  as.vector(get_values(select_columns(view, column)))
}

# Returns the indices of the rows in which every value is missing. `counts` is the number of
# observed values per column: starting with the most complete column leaves the fewest candidates.
find_empty_rows <- function(view, counts) {
  columns <- order(counts, decreasing = TRUE)
  rows <- which(is.na(get_column(view, columns[1])))
  for (column in columns[-1]) {
    if (length(rows) == 0) break
    rows <- rows[is.na(get_column(select_rows(view, rows), column))]
  }
  rows
}

drop_empty_rows <- function(view, counts = numeric(count_columns(view))) {
  empty <- find_empty_rows(view, counts)
  if (length(empty) > 0) select_rows(view, seq_len(count_rows(view))[-empty]) else view
}

# Selects up to `size` rows, ordered so that every prefix is an evenly distributed sample.
sample_rows <- function(view, size) {
  row_count <- count_rows(view)
  is_presampled <- !is.null(view$total)
  rows <- if (is_presampled) seq_len(min(row_count, size)) else sample_evenly(row_count, size)
  select_rows(update_view(view, total = NULL), rows)
}

# Returns a view with one row per unit. `codes` is a matrix of columns by units.
as_codebook_view <- function(codes, metric) {
  as_matrix_view(t(codes), metric, complete = !anyNA(codes))
}

# Selects 4,000 to 20,000 rows, fewer for wider data, on which to fit preprocessing steps.
sample_for_fitting <- function(view) {
  sample_rows(view, min(20000, max(4000, 4e6 %/% count_columns(view))))
}
