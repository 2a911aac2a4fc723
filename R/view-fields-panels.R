# The scale, the contours and the panels of the "fields" view.

# Returns the `levels` between the bands of color, the `fill` and the middle `value` of each band,
# and the legend's `ramp`. `limits` is from check_limits().
build_band_scale <- function(values, palette, limits, is_anomaly) {
  automatic <- choose_field_limits(values)
  values <- values[is.finite(values)]
  is_signed <- is_anomaly || min(-automatic[1], automatic[2]) > 0.25 * diff(automatic)
  palette <- palette %||% if (is_signed) anomaly_palette else field_palette
  get_palette_colors(palette)
  if (is_diverging_palette(palette) && (is_anomaly || prod(automatic) < 0)) {
    automatic <- c(-1, 1) * max(abs(automatic))
  }
  if (diff(automatic) <= 1e-12 * max(abs(automatic))) automatic <- automatic[1] + c(-1, 1)
  ends <- complete_limits(limits, automatic)
  edges <- pretty(ends, 14)
  ends <- complete_limits(limits, range(edges))
  edges <- c(ends[1], edges[edges > ends[1] & edges < ends[2]], ends[2])
  middles <- edges[-1] - diff(edges) / 2
  mapping <- map_continuous_colors(middles, "", palette, limits = ends)
  ramp <- mapping$legend$ramp
  positions <- ends[1] + diff(ends) * (seq_len(8 * length(middles)) - 0.5) / (8 * length(middles))
  ramp$colors <- mapping$fill[findInterval(positions, edges)]
  multiples <- round(edges / stats::median(diff(edges)), 6)
  # A renderer thins labels that do not fit, and could drop zero.
  stride <- c(2, 4, 5)[findInterval(length(middles), c(0, 15, 18))]
  breaks <- edges[multiples %% stride == 0]
  if (length(breaks) > 2) ramp[c("breaks", "labels")] <- list(breaks, format_breaks(breaks))
  ramp$beyond <- c(min(values) < ends[1], max(values) > ends[2])
  list(levels = edges[-c(1, length(edges))], fill = mapping$fill, value = middles, ramp = ramp)
}

# Returns the range of `fields` (units by cells) without a few extreme cells or one extreme unit,
# which would flatten all the others.
choose_field_limits <- function(fields) {
  fields <- fields[rowSums(is.finite(fields)) > 0, , drop = FALSE]
  ranges <- apply(fields, 1, stats::quantile, c(0.002, 0.998), na.rm = TRUE, names = FALSE)
  center <- stats::median(ranges)
  limits <- range(ranges)
  deviations <- sort(apply(abs(ranges - center), 2, max), decreasing = TRUE)
  margin <- if (length(deviations) > 3) 2.5 * deviations[2] else Inf
  limits <- pmin(pmax(limits, center - margin), center + margin)
  if (diff(limits) > 0) limits else range(fields, finite = TRUE)
}

# Returns the increasing levels for the argument `contours`.
choose_contour_levels <- function(contours, fields) {
  if (is.numeric(contours) && length(contours) > 0 && all(is.finite(contours))) {
    return(sort(unique(as.double(contours))))
  }
  if (!isTRUE(contours) && !isFALSE(contours)) {
    abort_argument(
      "`contours` must be TRUE, FALSE or finite numbers, not ", format_invalid_value(contours), "."
    )
  }
  fields <- fields[rowSums(is.finite(fields)) > 0, , drop = FALSE]
  ranges <- apply(fields, 1, range, finite = TRUE)
  # The typical panel has about seven levels, unless the others would have far more.
  ratio <- diff(range(ranges)) / stats::median(diff(ranges))
  if (contours && !is.nan(ratio)) pretty(ranges, min(7 * ratio, 20)) else numeric()
}

# Returns what all panels share: the `frame`, a `sample` function (see new_lattice_sampler()), the
# `coastlines`, the contour `levels` with their `labels` and the `label_size`, and the length of a
# `point` on a page of 7 by 5 inches. `arrangement` is from arrange_field_panels().
new_field_style <- function(spec, arrangement, coastlines, levels) {
  frame <- new_field_frame(spec)
  count <- length(arrangement$units)
  column_count <- arrangement$column_count %||% ceiling(sqrt(count))
  extent <- c(diff(frame$xlim), diff(frame$ylim)) * c(column_count, ceiling(count / column_count))
  point <- max(extent / c(450, 260))
  labels <- if (length(levels) > 0) format_breaks(levels) else character()
  # Of many evenly spaced levels, every second is labeled.
  if (length(levels) > 6) labels[round(levels / diff(levels)[1]) %% 2 == 1] <- NA
  character_count <- max(nchar(labels), 1, na.rm = TRUE)
  list(
    frame = frame, sample = new_lattice_sampler(frame$centers, min(max(1 / point, 60), 240)),
    coastlines = compute_coastline_paths(coastlines, spec, frame, 0.4 * point), levels = levels,
    labels = labels, label_size = point * c(width = 3.3 * character_count + 2, height = 6.5),
    point = point
  )
}

# `shaded` and `contoured` have a value for each cell. `scale` is from build_band_scale(), and
# `style` from new_field_style().
build_field_panel <- function(shaded, contoured, scale, style, title) {
  frame <- style$frame
  cells <- arrange_cells(shaded, frame)
  mask <- compute_mask_paths(cells, frame)
  field <- if (!all(is.na(cells))) {
    build_field_layers(cells, arrange_cells(contoured, frame), scale, style)
  }
  layers <- list(
    field$bands, field$positive, field$negative,
    new_polygon_layer(mask$x, mask$y, rep(field_colors$mask, sum(is.na(mask$x)))),
    new_path_layer(style$coastlines$x, style$coastlines$y, field_colors$coast, 0.35 * style$point),
    new_path_layer(frame$outline$x, frame$outline$y, scene_colors$muted, 0.5 * style$point),
    field$labels
  )
  new_panel(layers, frame$xlim, frame$ylim, title)
}

# Returns the layers of the `bands`, of the `positive` and `negative` contours, and of their
# `labels`. `shaded` and `contoured` are from arrange_cells().
build_field_layers <- function(shaded, contoured, scale, style) {
  frame <- style$frame
  lattice <- style$sample(shaded)
  bands <- compute_contour_bands(lattice, scale$levels)
  bands[c("x", "y")] <- frame$to_panel(bands)
  contours <- compute_contour_paths(style$sample(contoured), style$levels)
  contours[c("x", "y")] <- frame$to_panel(contours)
  contours$label <- style$labels[match(contours$level, style$levels)]
  is_allowed <- function(x, y) !is.na(look_up_points(x, y, shaded, frame))
  obstacles <- list(x = c(style$coastlines$x, bands$x), y = c(style$coastlines$y, bands$y))
  boxes <- place_contour_labels(contours, style$label_size, obstacles, is_allowed)
  band <- findInterval(look_up_points(boxes$x, boxes$y, lattice$z, frame), scale$levels) + 1
  is_negative <- contours$level[get_shape_indices(contours$x)] < 0
  build_lines <- function(dashed) {
    paths <- subset_paths(contours, is_negative == dashed)
    new_path_layer(paths$x, paths$y, field_colors$contour, 0.45 * style$point, dashed)
  }
  list(
    bands = new_polygon_layer(
      bands$x, bands$y, scale$fill[bands$band],
      value = scale$value[bands$band]
    ),
    positive = build_lines(FALSE), negative = build_lines(TRUE),
    labels = build_contour_label_layer(boxes, style$label_size, scale$fill[band])
  )
}

# Each label lies on a patch with the color of its band, which interrupts the lines under it.
build_contour_label_layer <- function(boxes, size, patches) {
  # A renderer keeps text well inside its `room`.
  room <- c(width = 1.45, height = 2, side = 1.5) * unname(size[c("width", "height", "height")])
  layer <- new_text_layer(
    boxes$x, boxes$y, as.list(boxes$label), rep(1L, nrow(boxes)), choose_text_color(patches), room,
    whole = TRUE
  )
  c(layer, list(patches = patches))
}
