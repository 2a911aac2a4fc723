# som_transitions(): the steps between clusters or units in sequences of rows.

#' Count moves between clusters or units
#'
#' Follows each group's rows in order, such as each country through the years, and counts the steps
#' from one cluster or unit to the next. Staying is a step too.
#'
#' @section Breaks:
#' No step joins two groups, or skips a row that has no BMU or has weight 0. Rows with a missing
#' `group` or `order` are left out.
#'
#' If `order` is regular, no step crosses a break in it, such as a missing year. The period is the
#' shortest interval that at least a quarter of the consecutive rows have, give or take the unequal
#' lengths of months and days. `order` is regular if 80% of the intervals are whole multiples of the
#' period, and an interval of over 1.5 periods is then a break. In daily data without weekends,
#' every weekend is a break; omit `order` to count those steps.
#'
#' A step has the weight of the row that it starts from. For parts and Spark tables, the unit,
#' `group` and `order` of all rows are collected in memory, so sequences may span parts.
#'
#' @inheritParams som_counts
#' @param group `NULL` for one sequence; or the names of the columns that identify a sequence; or a
#'   vector with one value per row. For [parts][som_parts()], `"part"` is the name of each part.
#' @param order `NULL` for the order of the rows, a column name, or a vector with one value per row.
#'   It can hold numbers, dates, date-times, a factor, or text such as `"2024-03"` or
#'   `"2024-03-31"`. Its values must be distinct within each group. For [raster layers][rasters],
#'   the default is their time.
#' @param detail Logical: whether to list each move instead of counting steps.
#' @return A data frame with one row per kind of step that occurs: `from`, `to`, their number or
#'   total weight (`n`), and their `share` of the steps that start at `from`.
#'
#'   With `detail = TRUE`, one row per step in which the cluster or unit changes: the `group`
#'   columns, the `order` and the `row` number at which the step ends, `from` and `to`.
#' @seealso [som_counts()], and the `"path"` view of [plot.som_map()].
#' @examples
#' chicks <- som_cluster(som_fit(ChickWeight, c(6, 1), vars = "weight"), 3)
#' som_transitions(chicks, group = "Chick", order = "Time")
#' head(som_transitions(chicks, group = "Chick", order = "Time", detail = TRUE))
#' @export
som_transitions <- function(map, newdata = NULL, group = NULL, order = NULL, of = "cluster",
                            detail = FALSE, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  of <- check_choice(of, c("cluster", "unit"), "of")
  detail <- check_flag(detail, "detail")
  unit_keys <- get_unit_keys(map, of, "of")
  order <- order %||% get_layer_order(map, newdata)
  job <- list(
    group = if (is.character(group) && !anyDuplicated(group)) check_column_names(group, "group"),
    order = if (is_string(order)) order
  )
  chunks <- map_reduce_rows(map, newdata, collect_sequence_rows, c, job, "transitions", threads)
  bind_field <- function(field) bind_key_columns(lapply(chunks, `[[`, field))
  rows <- bind_field("rows")
  row_count <- length(rows$unit)
  group <- if (is.null(job$group)) as_key_vector(group, "group", row_count) else bind_field("group")
  order <- if (is.null(job$order)) as_key_vector(order, "order", row_count) else bind_field("order")

  steps <- find_steps(group, order, row_count)
  is_counted <- !is.na(rows$unit) & (rows$weights %||% 1) > 0
  steps <- lapply(steps, `[`, is_counted[steps$start] & is_counted[steps$end])
  states <- list(from = unit_keys[rows$unit[steps$start]], to = unit_keys[rows$unit[steps$end]])
  if (!detail) {
    return(count_steps(states, rows$weights[steps$start]))
  }
  check_result_names(names(group), c("row", "from", "to"), "group")
  check_result_names(names(order), c("row", "from", "to"), "order")
  columns <- c(lapply(c(group, order), `[`, steps$end), list(row = steps$end), states)
  new_data_frame(lapply(columns, `[`, states$from != states$to))
}

# Returns "time" if the rows are raster layers with distinct times, and otherwise NULL.
get_layer_order <- function(map, newdata) {
  times <- if (is.null(map$recipe$raster)) {
    NULL
  } else if (is_raster(newdata)) {
    get_layer_times(as_spat_raster(newdata, "newdata"))
  } else if (is.null(newdata)) {
    map$rows$annotations$time
  }
  if (!is.null(times) && !anyDuplicated(times)) "time"
}

# The mapper.
collect_sequence_rows <- function(rows, job, context) {
  list(list(
    rows = Filter(Negate(is.null), rows[c("unit", "weights")]),
    group = get_key_columns(rows, job$group, "group"),
    order = get_key_columns(rows, job$order, "order")
  ))
}

# Returns the per-row vector `values` as a list with one element named `arg`, or none for NULL.
as_key_vector <- function(values, arg, row_count) {
  if (is.null(values)) {
    return(list())
  }
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (!is.atomic(values) || length(values) != row_count) {
    abort_argument(
      "`", arg, "` must name a column or have one value for each of the ",
      format_count(row_count, "row"), ", but has ", format_integer(length(values)), "."
    )
  }
  stats::setNames(list(unname(values)), arg)
}

# Returns the rows at which each step starts and ends, sorted by group and order. `group` and
# `order` are lists of columns, and `order` has at most one.
find_steps <- function(group, order, row_count) {
  groups <- group_rows(group, row_count)
  rank <- base::order(order_keys(groups$keys))
  rank[Reduce(`|`, lapply(groups$keys, is.na), FALSE)] <- NA
  sequence <- rank[groups$group]
  time <- if (length(order) > 0) as_time_points(order[[1]]) else seq_len(row_count)
  sorted <- base::order(sequence, time, na.last = NA)
  start <- sorted[-length(sorted)]
  end <- sorted[-1]
  steps <- lapply(list(start = start, end = end), `[`, sequence[start] == sequence[end])
  if (length(order) == 0) {
    return(steps)
  }
  intervals <- time[steps$end] - time[steps$start]
  tie <- which(intervals == 0)[1]
  if (!is.na(tie)) {
    abort_argument(
      "`order` must be distinct within each `group`, but rows ", steps$start[tie], " and ",
      steps$end[tie], " both have ", quote_text(as_text(order[[1]][steps$end[tie]])),
      ". Name the columns that identify a sequence in `group`."
    )
  }
  lapply(steps, `[`, intervals <= 1.5 * find_period(intervals))
}

# `states` has the `from` and `to` of each step, and `weights` their weights or NULL.
count_steps <- function(states, weights) {
  pairs <- group_rows(states, length(states$from))
  sorted <- order_keys(pairs$keys)
  result <- take_keys(pairs$keys, sorted)
  result$n <- sum_weights(weights, pairs$group, length(sorted))[sorted]
  result$share <- result$n / stats::ave(as.double(result$n), result$from, FUN = sum)
  result
}
