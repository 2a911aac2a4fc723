# The "embedding" view: the rows at the positions of predict(type = "embedding"). A few rows are
# points. Many are aggregated into pixels, one partition at a time.

build_embedding_scene <- function(plot_context, values = NULL, ..., by = NULL, palette = NULL,
                                  limits = NULL) {
  map <- plot_context$map
  show_captions <- check_caption_overlay(plot_context, "embedding")
  limits <- check_limits(limits)
  name <- deparse_title(substitute(values), "Value")
  values <- values %||% if (is.null(map$clusters)) "density" else "cluster"
  is_density <- identical(values, "density") &&
    !"density" %in% list_plot_variables(plot_context)
  variables <- c(as_facet_keys(plot_context, by), if (!is_density) list(values = values))
  layout <- lay_out_units(map, new_context())
  frame <- c(enclose_positions(layout, 0.3), list(resolution = choose_embedding_resolution(by)))
  locate <- if (has_partitions(plot_context)) embed_partitions else embed_located_rows
  rows <- locate(plot_context, variables, layout, frame)
  check_embedded_rows(rows)
  if (is_string(values)) name <- get_embedding_title(map, values)

  facets <- list_facets(rows$keys, length(rows$weights))
  facet_count <- length(facets$titles)
  rows$facet <- facets$index
  marks <- if (is.null(rows$x)) merge_pixels(rows, facets, frame) else rows
  color_mapping <- if (is_density) {
    map_density_colors(marks, frame, palette, limits)
  } else {
    map_embedding_colors(marks$values, name, palette, limits)
  }
  captions <- if (show_captions) build_cluster_caption_layer(map, layout, frame, facet_count)
  panels <- lapply(seq_len(facet_count), function(facet) {
    indices <- which(marks$facet == facet)
    build_layer <- if (is.null(rows$x)) build_embedding_raster else build_embedding_points
    layers <- list(
      build_layer(marks, indices, color_mapping, frame),
      if (facet == 1 || facet_count <= max_named_copies) captions
    )
    new_panel(layers, frame$xlim, frame$ylim, facets$titles[facet])
  })
  new_scene(
    title = if (is_density) "Density of the embedded rows" else paste("Embedded rows:", name),
    subtitle = describe_embedding_marks(rows, is_density), panels, color_mapping$legend
  )
}

get_embedding_title <- function(map, name) {
  if (name == "cluster") "Cluster" else get_variable_title(map, name)
}

# Returns the pixels per side of a panel. Small multiples have fewer.
choose_embedding_resolution <- function(by) {
  if (is.null(by)) 600L else 300L
}

check_embedded_rows <- function(rows) {
  if (length(rows$weights) == 0) {
    abort("There are no rows to show: none has a unit and a positive weight.")
  }
}

describe_embedding_marks <- function(rows, is_density) {
  summary <- if (is_continuous(rows$values)) "mean" else "commonest value"
  paste0(
    format_count(rows$row_count, "row"),
    if (is.null(rows$x) && !is_density) paste(". Each pixel shows the", summary, "of its rows")
  )
}

# The palette has no color that is close to the background, on which single pixels would vanish.
embedding_palette <- c("#D9D4B8", "#7FCDBB", "#2C9FC0", "#225EA8", "#081D58")

map_embedding_colors <- function(values, title, palette, limits) {
  is_default <- is.null(palette) && is.null(limits)
  divisor <- if (is_default && is.numeric(values)) choose_asinh_divisor(values[is.finite(values)])
  if (is_continuous(values)) palette <- palette %||% embedding_palette
  # Counts below 0 are noise, and would take up much of a compressed scale.
  if (!is.null(divisor)) limits <- c(if (min(values, na.rm = TRUE) < 0) 0 else NA, NA)
  color_mapping <- map_variable_colors(
    if (is.null(divisor)) values else asinh(values / divisor), title, palette, "No value", limits,
    max_outlier_count = max(1, length(values) %/% 200)
  )
  if (!is.null(divisor)) {
    ramp <- color_mapping$legend$ramp
    breaks <- c(0, 10^(ceiling(log10(divisor)) + 0:20))
    positions <- asinh(breaks / divisor)
    breaks <- breaks[positions >= ramp$limits[1] & positions <= ramp$limits[2]]
    if (length(breaks) < 2) breaks <- signif(divisor * sinh(ramp$limits), 2)
    breaks <- breaks[seq(1, length(breaks), ceiling(length(breaks) / 4))]
    ramp[c("breaks", "labels")] <- list(asinh(breaks / divisor), format_breaks(breaks))
    color_mapping$legend$ramp <- ramp
  }
  color_mapping
}

# Raw counts start near 0 and have a long upper tail, so a linear scale gives most of them one
# color. Returns the divisor of an asinh scale for such `values`, and NULL for any others.
choose_asinh_divisor <- function(values) {
  quantiles <- stats::quantile(values, c(0.01, 0.5, 0.99), names = FALSE)
  divisor <- max(abs(quantiles[1:2]), quantiles[3] / 300)
  starts_near_zero <- min(values, Inf) <= divisor / 4 && quantiles[1] > -quantiles[3] / 50
  if (isTRUE(starts_near_zero && divisor > 0 && quantiles[3] > 12 * divisor)) divisor
}

# Colors each mark by the weight in its pixel, relative to the mean over the occupied pixels of its
# facet. Points are counted in coarse pixels. The scale is logarithmic.
map_density_colors <- function(marks, frame, palette, limits) {
  if (any(limits <= 0, na.rm = TRUE)) {
    abort_argument("`limits` must be positive for a density, not ", min(limits, na.rm = TRUE), ".")
  }
  pixel <- marks$pixel %||% find_pixels(marks$x, marks$y, replace(frame, "resolution", 20L))
  groups <- group_rows(list(facet = marks$facet, pixel = pixel), length(pixel))
  weights <- sum_weights(as.double(marks$weights), groups$group, nrow(groups$keys))
  density <- (weights / stats::ave(weights, groups$keys$facet))[groups$group]
  color_mapping <- map_continuous_colors(
    log2(density), "Density relative to the mean", palette %||% embedding_palette,
    limits = if (!is.null(limits)) log2(limits), integer_breaks = TRUE
  )
  ramp <- color_mapping$legend$ramp
  color_mapping$legend$ramp$labels <- as_text(signif(2^ramp$breaks, 3))
  color_mapping
}

# This function and the next return a layer with the `marks` at `indices`.
build_embedding_points <- function(marks, indices, color_mapping, frame) {
  # A shuffled order keeps the last rows of a sorted table from hiding the others.
  indices <- indices[order((indices * (sqrt(5) - 1) / 2) %% 1)]
  extent <- max(diff(frame$xlim), diff(frame$ylim))
  radius <- extent * min(0.01, 0.22 / sqrt(length(marks$x)))
  new_point_layer(
    marks$x[indices], marks$y[indices], radius, color_mapping$fill[indices],
    value = color_mapping$value[indices]
  )
}

build_embedding_raster <- function(marks, indices, color_mapping, frame) {
  size <- marks$resolution
  source <- indices[match(seq_len(size^2), marks$pixel[indices])]
  as_pixels <- function(values) matrix(values[source], size)
  new_raster_layer(
    as_pixels(color_mapping$fill), NULL, frame$xlim, frame$ylim, as_pixels(color_mapping$value)
  )
}
