# The "fields" view: each unit of a map of raster layers as a small geographic map.

max_field_panels <- 64

# Blue to red with a light center. The ends are light enough for contour lines to show.
anomaly_palette <- c("#2F6DB0", "#5BA0CE", "#B5D6E8", "#FAFAFA", "#FACDB2", "#E78466", "#BE3339")
field_palette <- c("#FFFFE0", "#FEE699", "#FDBA60", "#F2824A", "#CC4548")
field_colors <- list(contour = "#1A1A1A", coast = "#606060", mask = "#CFCFCF")

build_fields_scene <- function(plot_context, values = NULL, ..., anomaly = TRUE, contours = TRUE,
                               coastlines = NULL, palette = NULL, limits = NULL) {
  map <- plot_context$map
  if (is.null(map$recipe$raster)) {
    abort_argument("The \"fields\" view needs a map from som_fit(raster, rows = \"layers\").")
  }
  check_no_overlays(plot_context, "fields", c("points", "borders"))
  check_flag(plot_context$labels %||% TRUE, "labels")
  baseline <- check_anomaly(anomaly, values)
  data <- if (is.null(values)) {
    get_code_fields(plot_context)
  } else {
    get_composite_fields(plot_context, values, baseline %||% "mean")
  }
  arrangement <- arrange_field_panels(map$grid)
  units <- arrangement$units
  shaded <- (if (is.null(baseline)) data$fields else data$anomalies)[units, , drop = FALSE]
  if (all(is.na(shaded))) abort("`values` has no value at the times of the rows.")
  scale <- build_band_scale(shaded, palette, check_limits(limits), !is.null(baseline))
  levels <- choose_contour_levels(contours, data$fields[units, , drop = FALSE])
  # Contours of the shaded field itself run along the edges of its bands.
  if (isTRUE(contours) && is.null(baseline)) levels <- scale$ramp$breaks
  style <- new_field_style(data$spec, arrangement, coastlines, levels)
  if (isFALSE(plot_context$labels) || isTRUE(plot_context$hides_labels)) style$labels[] <- NA
  panels <- Map(function(index, title) {
    build_field_panel(shaded[index, ], data$fields[units[index], ], scale, style, title)
  }, seq_along(units), format_field_titles(map, data$weights)[units])

  unit_suffix <- if (nzchar(data$spec$unit)) paste0(" (", data$spec$unit, ")")
  keys <- if (anyNA(shaded)) new_legend_key("No value", field_colors$mask)
  legend <- new_legend(paste0(describe_baseline(baseline), unit_suffix), scale$ramp, keys)
  notes <- c(
    data$note, describe_domain(data$spec, style$frame), describe_contours(levels, data$spec$unit),
    arrangement$note
  )
  scene <- new_scene(data$title, paste(notes, collapse = ". "), panels, legend)
  scene$column_count <- arrangement$column_count
  scene[c("fields", "anomalies")] <- data[c("fields", "anomalies")]
  scene
}

# Returns the baseline to subtract: "mean", "month", "season" or NULL.
check_anomaly <- function(anomaly, values) {
  if (!is.character(anomaly)) {
    return(if (check_flag(anomaly, "anomaly")) "mean")
  }
  anomaly <- check_choice(anomaly, c("month", "season"), "anomaly")
  if (is.null(values)) {
    abort_argument(
      "`anomaly = \"", anomaly, "\"` needs the layers themselves. Pass a raster as `values`."
    )
  }
  anomaly
}

# Returns the `spec` of the fields (see new_field_spec()), the `fields` and their `anomalies` as
# matrices of units by cells, the `weights` of the units, a `title` and a `note`.
get_code_fields <- function(plot_context) {
  map <- plot_context$map
  spec <- map$recipe$raster
  codes <- get_codes(map)
  means <- map$moments$mean
  # Under a transform, the codes do not average to the mean of the rows.
  if (is.null(means) || any(is_nonlinear_scaling(map$recipe$scaling))) {
    means <- c(proportions(get_unit_weights(map)) %*% codes)
  }
  fields <- anomalies <- matrix(NA_real_, nrow(codes), prod(spec$size))
  fields[, spec$cells] <- codes
  anomalies[, spec$cells] <- sweep(codes, 2, means)
  rows <- if (has_newdata(plot_context)) list_field_rows(plot_context)
  is_mapped <- !is.na(rows$unit)
  weights <- if (is.null(rows)) {
    get_unit_weights(map)
  } else {
    sum_weights(rows$weights[is_mapped], rows$unit[is_mapped], nrow(codes))
  }
  count <- if (is.null(rows)) sum(as.double(map$hits)) else sum(is_mapped)
  list(
    spec = spec, fields = fields, anomalies = anomalies, weights = weights,
    title = paste0(spec$label, if (nzchar(spec$label)) ": ", format_count(nrow(codes), "pattern")),
    note = paste("Frequencies in", format_count(count, "layer"))
  )
}

# The same for the composites of the raster `values`.
get_composite_fields <- function(plot_context, values, baseline) {
  if (!is_raster(values)) {
    abort_argument(
      "`values` must be a SpatRaster or a stars object, not ", format_invalid_value(values), "."
    )
  }
  raster <- as_spat_raster(values, "values")
  check_field_raster(raster, NULL, "values")
  rows <- list_field_rows(plot_context)
  composites <- compute_composites(raster, rows, length(plot_context$hits), baseline)
  spec <- new_field_spec(raster)
  matched <- format_integer(composites$matched_count)
  c(composites, list(
    spec = spec,
    title = if (nzchar(spec$label)) paste0(spec$label, ": composites") else "Composites",
    note = paste0(
      if (composites$matched_count < length(rows$unit)) paste(matched, "of "),
      format_count(length(rows$unit), "layer"), " matched by ", composites$resolution
    )
  ))
}

# Returns the `unit`, the `weights` and the `time` (or NULL) of each row of the plot.
list_field_rows <- function(plot_context) {
  map <- plot_context$map
  if (has_partitions(plot_context)) {
    chunks <- map_reduce_rows(map, plot_context$partitions, collect_field_rows, c, list(), "fields")
    return(bind_key_columns(chunks))
  }
  check_stored_rows(plot_context, "composites")
  rows <- plot_context$rows
  input <- plot_context$data$input
  weights <- if (is.null(input)) rows$weights else find_row_weights(map, input, rows$unit)
  weights <- weights %||% rep(1, length(rows$unit))
  list(unit = rows$unit, weights = weights, time = rows$annotations[["time"]])
}

collect_field_rows <- function(rows, job, context) {
  weights <- rows$weights %||% rep(1, length(rows$unit))
  times <- get_key_columns(rows, intersect("time", rows$input$name), "newdata")
  list(c(list(unit = rows$unit, weights = weights), times))
}

# Returns the `units` to show, the `column_count` that puts them in their rows and columns (or NULL
# if the grid is not a full sheet), and a `note` if some are omitted. The rows of a hexagonal grid
# are not offset: vertically adjacent panels are neighbors all the same.
arrange_field_panels <- function(grid) {
  subsample <- subsample_units(grid, max_field_panels)
  units <- which(subsample$is_shown)
  note <- describe_subsample(subsample, NULL)
  if (length(units) > 2 * max_field_panels) {
    units <- units[round(seq(1, length(units), length.out = max_field_panels))]
    note <- paste(max_field_panels, "evenly spaced units")
  }
  is_sheet <- length(grid$size) == 2 && is.null(grid$cells)
  rows <- get_grid_positions(grid)[units, 2]
  list(units = units, column_count = if (is_sheet) sum(rows == rows[1]), note = note)
}

format_field_titles <- function(map, weights) {
  shares <- if (sum(weights) > 0) sprintf(" (%.1f%%)", 100 * proportions(weights))
  clusters <- get_unit_clusters(map)
  prefix <- if (is.factor(clusters)) ", " else ", cluster "
  paste0(seq_along(weights), shares, if (!is.null(clusters)) paste0(prefix, clusters))
}

describe_baseline <- function(baseline) {
  switch(baseline %||% "none",
    none = "Value", mean = "Shading: difference from the mean",
    paste("Shading: difference from the mean of the", baseline)
  )
}

describe_domain <- function(spec, frame) {
  format_range <- function(bounds, hemispheres) {
    paste(format_degrees(signif(bounds, 4), hemispheres, "\u00b0"), collapse = " to ")
  }
  longitudes <- frame$bounds$x - 360 * (frame$bounds$x > 180)
  if (spec$is_lonlat) {
    toString(c(
      if (diff(frame$bounds$x) < 360) format_range(longitudes, c("W", "E")),
      format_range(frame$bounds$y, c("S", "N"))
    ))
  }
}

describe_contours <- function(levels, unit) {
  steps <- unique(signif(diff(levels), 6))
  if (length(steps) == 1) {
    paste("Contours every", paste(c(format_breaks(steps), unit[nzchar(unit)]), collapse = "\u00a0"))
  }
}
