# The "lines" style of the "codes" view: each code as a curve, over a band that covers its rows.

band_color <- "#A9CCE6"
band_probabilities <- c(low = 0.1, high = 0.9)

# Whether the columns of `codes` belong on one axis, whatever the map's scaling. A common axis is
# never false, so it is rejected only where columns of different magnitudes would appear flat.
has_common_axis <- function(map, codes) {
  if (length(map$recipe$scale) == 1 && map$recipe$scale %in% c("none", "shared")) {
    return(TRUE)
  }
  codes <- replace(codes, !is.finite(codes), 0)
  spans <- apply(codes, 2, function(column) diff(range(column)))
  means <- colMeans(codes)
  # In a series, consecutive columns differ by a small part of the overall range.
  is_series <- length(means) >= 8 && sum(diff(means)^2) < sum((means - mean(means))^2)
  is_series || diff(range(codes)) <= 8 * stats::median(spans)
}

# Whether the columns are the steps of a series on one axis, by their names: months, or one stem
# with increasing numbers. Generated names such as V1 say nothing.
is_named_series <- function(map, codes) {
  names <- colnames(codes)
  stems <- unique(sub("[0-9]+$", "", names))
  steps <- if (length(stems) == 1 && !stems %in% c("V", "X", "x")) {
    suppressWarnings(as.double(substring(names, nchar(stems) + 1)))
  } else {
    (match(to_lower_case(names), to_lower_case(c(month.abb, month.name))) - 1) %% 12
  }
  is_dtw <- identical(map$recipe$reduction$dissimilarity$method, "dtw")
  (is_dtw || isFALSE(is.unsorted(steps, strictly = TRUE))) && has_common_axis(map, codes)
}

# Returns the `low` and `high` quantiles of each unit's rows, as matrices like `codes`. They are NA
# for a unit that has no rows or is not shown (`is_shown`). Returns NULL if no rows are available.
compute_unit_bands <- function(plot_context, columns, codes, is_shown) {
  map <- plot_context$map
  # The codes of a row transform are not in the units of the rows.
  if (any(is_row_transformed(map$recipe$scaling$transforms))) {
    return(NULL)
  }
  rows <- if (has_newdata(plot_context)) {
    sample_band_rows(plot_context, columns, is_shown)
  } else {
    get_stored_band_rows(map, columns)
  }
  if (is.null(rows$values)) {
    return(NULL)
  }
  weights <- rep_len(rows$weights %||% 1, length(rows$bmus))
  values <- replace(rows$values, !is.finite(rows$values), NA)
  bands <- lapply(band_probabilities, function(probability) codes * NA)
  counted <- which(weights > 0 & is_shown[rows$bmus])
  for (indices in split(counted, rows$bmus[counted])) {
    unit <- rows$bmus[indices[1]]
    members <- values[indices, , drop = FALSE]
    frequencies <- get_row_frequencies(as_matrix_view(members, weights = weights[indices]))
    quantiles <- compute_column_quantiles(members, frequencies, band_probabilities)
    quantiles <- ifelse(is.na(quantiles), rep(codes[unit, ], each = 2), quantiles)
    bands$low[unit, ] <- quantiles[1, ]
    bands$high[unit, ] <- quantiles[2, ]
  }
  bands
}

# Returns the `values` in original units (or NULL), the `bmus` and the `weights` (or NULL) of a
# sample of the rows of `newdata` in the units that are shown.
sample_band_rows <- function(plot_context, columns, is_shown) {
  bmus <- plot_context$rows$unit
  rows <- which(is_shown[bmus])
  rows <- rows[sort(sample_evenly(length(rows), max(2000, 2e6 %/% length(columns))))]
  view <- select_columns(plot_context$data$raw, unname(columns))
  list(
    values = if (length(rows) > 0) get_values(select_rows(view, rows)), bmus = bmus[rows],
    weights = find_row_weights(plot_context$map, plot_context$data$input, bmus)[rows]
  )
}

# The same for the rows that `map` stores. Those of a dissimilarity are its landmarks.
get_stored_band_rows <- function(map, columns) {
  preprocessor <- map$recipe
  if (is.null(preprocessor$reduction$dissimilarity)) {
    values <- get_sample_observations(map, columns)
    bmus <- if (!is.null(values)) find_sample_bmus(map)
    return(list(values = values, bmus = bmus, weights = get_sample_weights(map)))
  }
  values <- t(undo_scaling(preprocessor$scaling, t(preprocessor$reduction$landmarks)))
  context <- new_context()
  view <- apply_preprocessor(preprocessor, as_matrix_view(values), context)
  list(
    values = values[, match(columns, which(preprocessor$status == "active")), drop = FALSE],
    bmus = find_bmus(view, map$codes, context)$unit
  )
}

# `heights` and the `low` and `high` of `bands` are matrices in [0, 1] with one row per glyph.
# `baseline` is the height of zero, or NULL.
build_curve_glyphs <- function(glyphs, heights, bands, baseline) {
  half_box <- glyphs$half_box
  # A cell cannot resolve more than 200 points, so adjacent columns are averaged.
  bins <- ceiling(seq_len(ncol(heights)) * min(1, 200 / ncol(heights)))
  compute_y <- function(heights) {
    heights <- rowsum(t(heights), bins) / tabulate(bins)
    rep(glyphs$y, each = nrow(heights)) + half_box[2] * (1 - 2 * heights)
  }
  y <- compute_y(heights)
  x <- outer(seq(-half_box[1], half_box[1], length.out = nrow(y)), glyphs$x, "+")
  width <- glyphs$size * min(0.025, 0.12 / sqrt(nrow(y)))
  zero <- glyphs$y + half_box[2] * (1 - 2 * baseline)
  list(
    if (length(bands) > 0) {
      build_band_layer(x, compute_y(bands$low), compute_y(bands$high), glyphs$units)
    },
    if (!is.null(baseline)) {
      new_segment_layer(x[1, ], zero, x[nrow(x), ], zero, "#B4B4B4", width / 2)
    },
    new_path_layer(c(rbind(x, NA)), c(rbind(y, NA)), scene_colors$accent, width)
  )
}

# `x`, `low` and `high` are matrices of coordinates with one column for each of `units`.
build_band_layer <- function(x, low, high, units) {
  has_band <- !is.na(colSums(low))
  join_edges <- function(forward, backward) {
    c(rbind(forward, backward[rev(seq_len(nrow(x))), , drop = FALSE], NA)[, has_band])
  }
  fill <- rep(band_color, sum(has_band))
  new_polygon_layer(join_edges(x, x), join_edges(low, high), fill, units[has_band])
}

build_curve_keys <- function(bands, baseline) {
  rbind(
    if (!is.null(bands)) new_legend_key("Code", scene_colors$accent, "line"),
    if (!is.null(bands)) new_legend_key("Middle 80% of the unit's rows", band_color),
    if (!is.null(baseline)) new_legend_key("Zero", "#B4B4B4", "line")
  )
}
