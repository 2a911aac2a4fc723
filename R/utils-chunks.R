# Blockwise processing. R's arithmetic copies its operands, so blocks bound the memory in use.

# Splits the vector `rows` into a list of consecutive blocks of at most `size` elements.
split_into_blocks <- function(rows, size = 4096) {
  starts <- seq(1, by = size, length.out = ceiling(length(rows) / size))
  lapply(starts, function(start) rows[start:min(start + size - 1, length(rows))])
}

# Splits row indices into blocks of about 500,000 values, at `column_count` values per row.
split_row_chunks <- function(rows, column_count) {
  split_into_blocks(rows, max(1, 5e5 %/% column_count))
}

# Computes fun(x) for an elementwise `fun` in blocks of `size`, checking for interrupts after each.
apply_in_blocks <- function(x, size, fun) {
  if (length(x) <= size) {
    return(fun(x))
  }
  do.call(c, lapply(split_into_blocks(x, size), function(block) check_interrupt(fun(block))))
}
