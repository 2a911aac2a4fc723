# Low-overhead constructors and accessors for data frames and matrices.

# Returns `x` in new memory, with its elements and attributes. data.table sorts and assigns in
# place, so a map, its input and a result must not share a vector: what passes between is copied.
copy_deeply <- function(x) {
  .Call(ffi_copy_deeply, x)
}

# Returns a copy of a user's table, for a result that has its class. Values may change, so the key
# and the indices of a data.table are dropped.
copy_table <- function(x) {
  if (!inherits(x, "data.table")) {
    return(copy_deeply(x))
  }
  check_installed("data.table", "A data.table")
  data.table::copy(structure(x, sorted = NULL, index = NULL))
}

# The data frame owns its columns; see copy_deeply().
new_data_frame <- function(columns, row_count = NROW(columns[[1]])) {
  structure(copy_deeply(columns), class = "data.frame", row.names = .set_row_names(row_count))
}

# A tibble is a data frame with two extra classes, so this needs no dependency on tibble.
new_tibble <- function(columns) {
  structure(new_data_frame(as.list(columns)), class = c("tbl_df", "tbl", "data.frame"))
}

take_rows <- function(x, indices) {
  if (length(dim(x)) == 2) x[indices, , drop = FALSE] else x[indices]
}

# Returns `count` names, with missing or empty ones replaced by "V" and their index.
fill_names <- function(names, count) {
  names <- as.character(names %||% character(count))
  is_empty <- is.na(names) | !nzchar(names)
  names[is_empty] <- paste0("V", which(is_empty))
  names
}

# Returns the columns of the matrix `x` as a named list.
split_matrix_columns <- function(x, names) {
  stats::setNames(lapply(seq_len(ncol(x)), function(k) x[, k]), fill_names(names, ncol(x)))
}
