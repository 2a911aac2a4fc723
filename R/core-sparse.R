# Sparse matrix views, which are never densified. The matrix is stored transposed, because the C
# core reads each row's entries contiguously.

# Converts any class of the Matrix package to a base matrix or a dgCMatrix.
as_standard_matrix <- function(x) {
  check_installed("Matrix", "A matrix of class Matrix")
  if (!is_sparse(x)) {
    return(as.matrix(x))
  }
  for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) x <- methods::as(x, class)
  x
}

new_sparse_view <- function(transposed) {
  new_matrix_view(ncol(transposed), nrow(transposed), sparse = transposed)
}

# Whether the scaled values are sparse. Centering makes the zeros nonzero.
is_sparse_view <- function(view) {
  !is.null(view$sparse) && all(view$center == 0)
}

get_sparse_values <- function(view) {
  x <- view$sparse[, view$index %||% seq_len(view$length), drop = FALSE]
  x@x <- x@x * view$multiplier[x@i + 1]
  Matrix::t(x)
}

# Converts a dense view to a sparse one, column by column, without centering.
as_sparse_view <- function(view) {
  view$center[] <- 0
  entries <- lapply(seq_len(count_columns(view)), function(k) {
    values <- get_column(view, k)
    rows <- which(is.na(values) | values != 0)
    cbind(rep(k, length(rows)), rows, values[rows])
  })
  entries <- do.call(rbind, entries)
  dimensions <- c(count_columns(view), view$length)
  x <- Matrix::sparseMatrix(entries[, 1], entries[, 2], x = entries[, 3], dims = dimensions)
  new_sparse_view(x)
}

# Replaces missing entries by `values`, one scaled value per column. Rows in which every value is
# missing are unchanged.
impute_sparse_view <- function(view, values) {
  missing <- which(is.na(view$sparse@x))
  if (length(missing) > 0) {
    rows <- findInterval(missing - 1, view$sparse@p)
    missing <- missing[tabulate(rows)[rows] < count_columns(view)]
    view$sparse@x[missing] <- (values / view$multiplier)[view$sparse@i[missing] + 1]
  }
  view
}

# For each column, whether it has so few stored entries that all its quartiles must be 0. `counts`
# is the frequency of each row, or NULL.
has_zero_quartiles <- function(view, counts) {
  if (is.null(view$sparse)) {
    return(logical(count_columns(view)))
  }
  counts <- counts %||% rep(1, count_rows(view))
  entries <- get_sparse_values(view)
  entries@x[] <- 1
  as.vector(counts %*% entries) + 1 < sum(counts) / 4
}
