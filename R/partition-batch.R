# Batches: consecutive small parts that a pass maps as one partition. Preparing a partition has a
# fixed cost, which would otherwise exceed that of its rows.

# Parts are read in groups, which end at a multiple of choose_block_size() or when they have this
# many values.
max_batch_values <- 2^17

# A few parts cost little, and their messages are more useful if they name a single part.
choose_block_size <- function(part_count) {
  max(1, min(500, part_count %/% 8))
}

# The size of a part, in values. An empty column of a sparse matrix takes much less than a value.
count_stored_values <- function(data) {
  if (is.list(data)) {
    return(sum(lengths(unclass(data))))
  }
  if (inherits(data, "dgCMatrix")) length(data@x) + length(data@p) / 16 else length(data)
}

# Concatenates runs of `tables` that have the same layout. Returns a list of batches, each with its
# `data` and the `indices` and `row_counts` of its parts. `indices` has one value per table.
bind_batches <- function(tables, indices) {
  count <- length(tables)
  if (count == 1) {
    return(list(list(data = tables[[1]], indices = indices, row_counts = NROW(tables[[1]]))))
  }
  # Only the last part of a group can be large, and it is not worth copying.
  is_large <- count_stored_values(tables[[count]]) >= max_batch_values
  bind <- if (is.data.frame(tables[[1]])) bind_uniform_frames else bind_uniform_matrices
  batch <- if (!is_large && are_identical(lapply(tables, class))) bind(tables)
  if (!is.null(batch)) {
    return(list(c(batch, list(indices = indices))))
  }
  first <- seq_len(if (is_large) count - 1 else count %/% 2)
  c(bind_batches(tables[first], indices[first]), bind_batches(tables[-first], indices[-first]))
}

# Whether `values` repeats its first `period` elements.
are_identical <- function(values, period = 1) {
  identical(values, rep_len(values[seq_len(period)], length(values)))
}

# Returns the concatenated `data` and the `row_counts` of data frames, or NULL unless their columns
# are vectors that differ only in their values.
bind_uniform_frames <- function(tables) {
  first <- tables[[1]]
  row_names <- lapply(tables, attr, "row.names")
  row_counts <- lengths(row_names)
  is_bindable <- length(first) > 0 && all(vapply(first, is_plain_vector, NA)) &&
    !inherits(first, "groupedData") && are_identical(lapply(tables, names))
  row_names <- if (is_bindable) bind_row_names(row_names, row_counts)
  if (is.null(row_names)) {
    return(NULL)
  }
  chunks <- unlist(tables, recursive = FALSE, use.names = FALSE)
  dim(chunks) <- c(length(first), length(tables))
  columns <- if (are_identical(get_element_types(chunks), length(first))) {
    lapply(seq_along(first), function(k) bind_uniform_chunks(chunks[k, ]))
  }
  if (is.null(columns) || any(lengths(columns) != sum(row_counts))) {
    return(NULL)
  }
  data <- structure(columns, names = names(first), row.names = row_names, class = "data.frame")
  list(data = data, row_counts = row_counts)
}

# Concatenates vectors of one storage type. Returns NULL if they have classes and differ in an
# attribute, such as their levels.
bind_uniform_chunks <- function(chunks) {
  first <- chunks[[1]]
  if (is.object(first) && !are_identical(lapply(chunks, attributes))) {
    return(NULL)
  }
  # unlist() would merge the levels of factors, which is slow.
  if (is.factor(first)) chunks <- lapply(chunks, unclass)
  `attributes<-`(unlist(chunks, use.names = FALSE), attributes(first))
}

is_plain_vector <- function(x) {
  has_shape <- any(c("dim", "names", "tsp") %in% names(attributes(x)))
  is.atomic(x) && !is.null(x) && !isS4(x) && !has_shape
}

# Concatenates a list of row names, or returns NULL if they are of different kinds. Automatic row
# names continue from part to part.
bind_row_names <- function(row_names, row_counts) {
  if (any(row_counts == 0) || !are_identical(get_element_types(row_names))) {
    return(NULL)
  }
  values <- unlist(row_names)
  if (identical(values, sequence(row_counts))) {
    return(.set_row_names(length(values)))
  }
  if (is.character(values) || !any(values[cumsum(row_counts) - row_counts + 1] == 1)) values
}

# As bind_uniform_frames(), for numeric matrices and sparse matrices of one class.
bind_uniform_matrices <- function(tables) {
  first <- tables[[1]]
  is_bindable <- if (isS4(first)) {
    inherits(first, "dgCMatrix") && is.null(unlist(lapply(tables, attr, "annotations")))
  } else {
    is.matrix(first) && is_number(first) && !is.object(first)
  }
  describe <- function(x) list(typeof(x), ncol(x), colnames(x), is.null(rownames(x)), nrow(x) == 0)
  if (is_bindable && are_identical(lapply(tables, describe))) {
    list(data = bind_matrices(tables), row_counts = vapply(tables, nrow, 0L))
  }
}

# Concatenates the rows of `matrices`. Sparse ones are bound in pairs, which keeps the time linear.
bind_matrices <- function(matrices) {
  if (length(matrices) == 1) {
    return(matrices[[1]])
  }
  if (!isS4(matrices[[1]])) {
    return(do.call(rbind, matrices))
  }
  first_half <- seq_len(length(matrices) %/% 2)
  rbind(bind_matrices(matrices[first_half]), bind_matrices(matrices[-first_half]))
}
