# General numeric functions.

# The largest magnitude of a data value that the package accepts.
max_value <- 1e280

# Euclidean norm. LAPACK rescales while summing, so the squares cannot overflow.
compute_norm <- function(x) {
  norm(cbind(x), "F")
}

normalize_rows <- function(x) {
  x / sqrt(rowSums(x^2, na.rm = TRUE))
}

# Returns a low-discrepancy sample of up to `size` distinct indices from 1 to `row_count`, without
# using the random number generator. With a golden-ratio stride, every prefix of the sample covers
# the rows evenly, however the rows are sorted.
sample_evenly <- function(row_count, size) {
  if (size >= row_count) {
    return(seq_len(row_count))
  }
  stride <- round(row_count * (3 - sqrt(5)) / 2)
  while (compute_gcd(stride, row_count) > 1) stride <- stride + 1
  as_count(((seq_len(size) - 1) * stride) %% row_count + 1, row_count)
}

# Converts `x` to integer, unless `upper_bound` exceeds the integer range.
as_count <- function(x, upper_bound = sum(x)) {
  if (upper_bound > .Machine$integer.max) x else as.integer(x)
}

compute_gcd <- function(a, b) {
  if (b == 0) a else compute_gcd(b, a %% b)
}

# Sums `values` by `groups`, which are indices from 1 to `count`. Empty groups sum to 0.
sum_by <- function(values, groups, count) {
  sums <- rowsum(values, groups, reorder = FALSE)
  replace(numeric(count), unique(groups), sums)
}

# Splits `values` into a list whose element i has counts[i] values, or is NULL if that is 0.
split_runs <- function(values, counts) {
  runs <- vector("list", length(counts))
  if (any(counts > 0)) runs[counts > 0] <- split(values, rep(seq_along(counts), counts))
  runs
}

# Piecewise linear interpolation of the points (`from`, `to`) at `x`, constant beyond the ends.
interpolate <- function(x, from, to) {
  stats::approx(from, to, x, rule = 2, ties = "ordered")$y
}

# Whether every observed value of `x` is a whole number.
is_whole_valued <- function(x) {
  all(x == round(x), na.rm = TRUE)
}
