# Composites: the mean of a second raster over the times of each unit's rows.

# Formats that give equal text for the times within one period.
time_resolutions <- c(
  time = "%Y-%m-%d %H:%M:%S", day = "%Y-%m-%d", month = "%Y-%m", year = "%Y"
)

# `rows` has the `unit`, `weights` and `time` (or NULL) of the map's rows. `baseline` is "mean",
# "month" or "season". Returns:
#
#   fields          units by cells: the weighted mean of the layers that match each unit's rows
#   anomalies       the same, after subtracting the `baseline` of all matched rows
#   weights         the total weight of each unit's matched rows
#   matched_count   the number of rows that have a layer
#   resolution      see match_times()
compute_composites <- function(raster, rows, unit_count, baseline) {
  matches <- match_times(rows$time, get_layer_times(raster), length(rows$unit), terra::nlyr(raster))
  pairs <- merge(
    data.frame(key = matches$rows, row = seq_along(rows$unit))[!is.na(rows$unit), ],
    data.frame(key = matches$layers, layer = seq_along(matches$layers))
  )
  if (nrow(pairs) == 0) {
    abort(
      "`values` has no layer at the time of any row. Its times are from ",
      format_time_range(get_layer_times(raster)), ", and those of the rows from ",
      format_time_range(rows$time), "."
    )
  }
  # A row that matches several layers stands for their mean.
  weights <- rows$weights[pairs$row] / tabulate(pairs$row)[pairs$row]
  unit <- rows$unit[pairs$row]
  period <- get_baseline_periods(rows$time, baseline)[pairs$row] %||% rep(1L, nrow(pairs))
  groups <- group_rows(list(unit = unit, period = period), length(unit))
  totals <- sum_layers(raster, pairs$layer, groups$group, weights, nrow(groups$keys))

  add_up <- function(x, key, count) {
    sums <- matrix(0, count, ncol(x))
    sums[sort(unique(key)), ] <- rowsum(x, key)
    sums
  }
  by_period <- lapply(totals, add_up, groups$keys$period, max(period))
  baselines <- (by_period$sums / by_period$observed)[groups$keys$period, , drop = FALSE]
  totals$deviations <- totals$sums - replace(baselines * totals$observed, totals$observed == 0, 0)
  by_unit <- lapply(totals, add_up, groups$keys$unit, unit_count)
  observed <- replace(by_unit$observed, by_unit$observed == 0, NA)
  list(
    fields = by_unit$sums / observed, anomalies = by_unit$deviations / observed,
    weights = sum_weights(weights, unit, unit_count), matched_count = length(unique(pairs$row)),
    resolution = matches$resolution
  )
}

format_time_range <- function(times) {
  paste(as_text(range(times)), collapse = " to ")
}

# Returns the index of each time's month or season, or NULL for the baseline "mean".
get_baseline_periods <- function(times, baseline) {
  if (baseline == "mean") {
    return(NULL)
  }
  if (!is_time(times)) {
    abort_argument("`anomaly = \"", baseline, "\"` needs layers with dates. Use anomaly = TRUE.")
  }
  as.integer(get_calendar_columns(times)[[baseline]])
}

# Adds layers[i] of `raster` to group[i] with weights[i]. Returns the `sums` and the `observed`
# weights as matrices of groups by cells.
sum_layers <- function(raster, layers, group, weights, group_count) {
  check_cell_count(group_count, terra::ncell(raster), max_table_rows)
  sums <- observed <- matrix(0, group_count, terra::ncell(raster))
  needed <- sort(unique(layers))
  for (block in split_into_blocks(needed, length(split_raster_layers(raster)[[1]]))) {
    pairs <- which(layers %in% block)
    values <- t(read_layer_values(raster, block))[match(layers[pairs], block), , drop = FALSE]
    present <- sort(unique(group[pairs]))
    is_observed <- is.finite(values)
    values[!is_observed] <- 0
    sums[present, ] <- sums[present, ] + rowsum(values * weights[pairs], group[pairs])
    observed[present, ] <- observed[present, ] + rowsum(is_observed * weights[pairs], group[pairs])
  }
  list(sums = sums, observed = observed)
}

# Returns a key for each of the `rows` and of the `layers`, and the `resolution` at which they are
# compared: the coarser of their time steps, or "position" if either has no times.
match_times <- function(row_times, layer_times, row_count, layer_count) {
  if (is.null(row_times) || is.null(layer_times)) {
    if (row_count != layer_count) {
      abort(
        if (is.null(layer_times)) "`values` has" else "The rows have", " no times, so `values` ",
        "must have a layer for each of the ", format_count(row_count, "row"), ", not ",
        format_integer(layer_count), ". Set the times with terra::time()."
      )
    }
    return(list(rows = seq_len(row_count), layers = seq_len(row_count), resolution = "position"))
  }
  if (!is_time(row_times) || !is_time(layer_times)) {
    # terra gives plain numbers for a step of years.
    as_key <- function(x) if (is_time(x)) format(x, "%Y") else as_text(x)
    return(list(rows = as_key(row_times), layers = as_key(layer_times), resolution = "time"))
  }
  steps <- c(get_time_step(row_times), get_time_step(layer_times))
  # Yearly times beside finer ones are more likely a selection, such as each January, than means.
  if (min(steps) < 4) steps[steps == 4] <- 2
  resolution <- names(time_resolutions)[max(steps)]
  as_key <- function(x) {
    if (resolution == "time") round(as.double(x)) else format(x, time_resolutions[[resolution]])
  }
  list(rows = as_key(row_times), layers = as_key(layer_times), resolution = resolution)
}

# Returns the index in `time_resolutions` of the step between `times`.
get_time_step <- function(times) {
  is_date <- inherits(times, "Date")
  intervals <- diff(sort(unique(as.double(times)))) / if (is_date) 1 else 86400
  if (length(intervals) == 0) {
    return(1 + is_date)
  }
  months <- intervals / 30.44
  is_monthly <- min(intervals) <= 31 && all(abs(months - pmax(round(months), 1)) < 0.11)
  if (min(intervals) >= 365) 4 else if (is_monthly) 3 else 1 + (min(intervals) >= 23 / 24)
}
