# The order in which online training and LVQ present the rows.

# Returns a function that takes a count and returns the indices of that many next rows of `view`.
# Rows come in passes over the data, in proportion to their weights. `order` is "random" or "given",
# and `step_count` is the total number of rows that will be drawn.
new_row_sampler <- function(view, order, step_count) {
  weights <- get_weights(view)
  pass_size <- count_rows(view)
  if (order == "given" && !is.null(weights)) {
    if (all(weights == round(weights)) && sum(weights) <= step_count) pass_size <- sum(weights)
  }
  pass_count <- 0
  queue <- integer()
  position <- 0
  refill_queue <- function(count) {
    remaining <- length(queue) - position
    times <- ceiling((count - remaining) / pass_size)
    rows <- if (order == "given") {
      rep(seq_len(pass_size), times)
    } else {
      shuffle_indices(pass_size, times)
    }
    if (!is.null(weights)) {
      rows <- resample_by_weight(rows, weights, pass_size, pass_count + seq_len(times))
    }
    queue <<- if (remaining == 0) rows else c(utils::tail(queue, remaining), rows)
    position <<- 0
    pass_count <<- pass_count + times
  }
  function(count) {
    if (length(queue) - position < count) refill_queue(count)
    position <<- position + count
    if (count == length(queue)) queue else queue[seq(position - count + 1, position)]
  }
}

# Systematic resampling. A pass has `pass_size` evenly spaced slots along the cumulative `weights`.
# `slots` holds `pass_size` slot indices for each of the pass numbers in `passes`. Returns the row
# at each slot. The offset differs from pass to pass, so that rows of low weight are also drawn.
resample_by_weight <- function(slots, weights, pass_size, passes) {
  offsets <- rep((passes * (sqrt(5) - 1) / 2) %% 1, each = pass_size)
  cumulative <- cumsum(weights)
  rows <- findInterval((slots - offsets) * (max(cumulative) / pass_size), cumulative) + 1L
  pmin(rows, length(weights))
}
