# Thinning of the knots of rank scaling, which would otherwise list the training values.

max_published_knots <- 40

# Returns `scaling` with at most `max_published_knots` knots per column, none of which is the value
# of a single row. `row_count` is the number of training rows, or 0 if it is unknown.
thin_rank_scaling <- function(scaling, row_count) {
  for (k in which(lengths(scaling$knots) > 0)) {
    scaling$knots[[k]] <- thin_knots(scaling$knots[[k]], if (row_count > 0) row_count else Inf)
  }
  scaling
}

thin_knots <- function(knots, row_count) {
  count <- length(knots$value)
  # With at least 3 rows per value on average, the values are levels, and are kept exactly.
  if (count <= min(max_published_knots + 8, max(row_count / 3, 2))) {
    return(knots)
  }
  # The candidates lie halfway between adjacent knots. A value that many rows share is a quantile
  # itself, and no interpolated knot could give its rank.
  steps <- diff(knots$rank)
  min_step <- pmin(c(Inf, steps), c(steps, Inf))
  is_tied <- min_step > max(2.5 / row_count, 0.005)
  candidates <- lapply(knots, function(x) {
    c(rbind(x, c(x[-count] / 2 + x[-1] / 2, NA)))[c(rbind(is_tied, seq_len(count) < count))]
  })
  candidates <- lapply(candidates, `[`, !duplicated(candidates$value))
  if (length(candidates$value) < 2) {
    return(knots)
  }
  select_knots(candidates, min(max_published_knots, row_count %/% 3))
}

# Starts with the two outer `knots`, and adds the one with the largest interpolation error until
# there are `max_count`.
select_knots <- function(knots, max_count) {
  selected <- c(1, length(knots$value))
  while (length(selected) < max_count) {
    ranks <- interpolate(knots$value, knots$value[selected], knots$rank[selected])
    errors <- abs(ranks - knots$rank)
    if (max(errors) == 0) break
    selected <- sort(c(selected, which.max(errors)))
  }
  lapply(knots, `[`, selected)
}
