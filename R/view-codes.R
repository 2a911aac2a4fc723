# The "codes" view: each unit's code as a small chart in its cell.

build_codes_scene <- function(plot_context, style = NULL, ..., vars = NULL, shared = NULL,
                              band = TRUE, palette = NULL, limits = NULL) {
  map <- plot_context$map
  columns <- select_plot_columns(map, vars %||% list_distinct_columns(map))
  codes <- get_codes(map)[, columns, drop = FALSE]
  style <- resolve_glyph_style(style, map, codes)
  limits <- check_limits(limits)
  shared <- resolve_shared_axis(shared, limits, style == "lines" && has_common_axis(map, codes))
  subsample <- subsample_units(map$grid, max_count = 400)
  has_band <- check_flag(band, "band") && shared && style == "lines"
  bands <- if (has_band) compute_unit_bands(plot_context, columns, codes, subsample$is_shown)
  if (shared) limits <- complete_limits(limits, range(codes, bands$low, bands$high, finite = TRUE))
  rescale <- function(values) pmin(pmax(rescale_to_limits(values, limits), 0), 1)
  heights <- if (shared) {
    rescale(codes)
  } else {
    rescale_columns_robustly(codes, get_sample_observations(map, columns))
  }
  heights[is.na(heights)] <- 0
  baseline <- if (shared && prod(sign(limits)) < 0) rescale(0)
  column_colors <- if (style != "lines") map_column_colors(colnames(codes), names(columns), palette)
  overlay <- function(cells) {
    is_shown <- subsample$is_shown[cells$units]
    if (any(is_shown)) {
      glyphs <- lay_out_glyphs(cells, is_shown, subsample$stride)
      take_units <- function(values) values[glyphs$units, , drop = FALSE]
      band_heights <- lapply(bands, function(values) rescale(take_units(values)))
      switch(style,
        bars = build_bar_glyphs(glyphs, take_units(heights), column_colors),
        stars = build_star_glyphs(glyphs, take_units(heights), column_colors),
        lines = build_curve_glyphs(glyphs, take_units(heights), band_heights, baseline)
      )
    }
  }
  backdrop <- map_backdrop_colors(plot_context, subsample$stride)
  keys <- column_colors$legend$keys %||% build_curve_keys(bands, baseline)
  backdrop$legend <- build_glyph_legend(style, names(columns), keys)
  subtitle <- paste(c(describe_subsample(subsample, NULL), describe_axis(limits)), collapse = ". ")
  build_grid_scene(plot_context, backdrop, "The profile of each unit", subtitle, list(overlay))
}

resolve_glyph_style <- function(style, map, codes) {
  column_count <- ncol(codes)
  is_curve <- column_count > 16 || (column_count > 6 && is_named_series(map, codes))
  default <- if (is_curve) "lines" else if (column_count <= 6) "bars" else "stars"
  style <- check_choice(style %||% default, c("bars", "lines", "stars"), "style")
  check_glyph_columns(style, column_count)
  style
}

resolve_shared_axis <- function(shared, limits, default) {
  shared <- check_flag(shared %||% (!is.null(limits) || default), "shared")
  if (!shared && !is.null(limits)) {
    abort_argument("`limits` sets one scale for all columns, so it needs `shared = TRUE`.")
  }
  shared
}

# `limits` is NULL if each column has its own scale.
describe_axis <- function(limits) {
  if (is.null(limits)) {
    return("Each column on its own scale")
  }
  paste("All columns share one scale, from", format_limits(limits))
}

# The names of a `palette` can be `column_names` or their display names, `titles`.
map_column_colors <- function(column_names, titles, palette) {
  titles <- make.unique(titles, " ")
  is_column <- names(palette) %in% column_names
  if (any(is_column)) {
    names(palette)[is_column] <- titles[match(names(palette)[is_column], column_names)]
  }
  map_category_colors(factor(titles, titles), "", palette)
}

check_glyph_columns <- function(style, column_count) {
  if (style != "lines" && column_count > max_legend_keys) {
    abort(
      "style = \"", style, "\" can show up to ", max_legend_keys, " columns, not ", column_count,
      ". Select fewer with `vars`, or use style = \"lines\"."
    )
  }
  if (style == "lines" && column_count == 1) {
    abort("style = \"lines\" needs two or more columns, not 1. Use style = \"bars\".")
  }
}

build_glyph_legend <- function(style, column_names, keys) {
  if (style != "lines") {
    title <- if (style == "bars") "From left to right" else "Clockwise from the top"
    return(new_legend(title, keys = keys))
  }
  count <- length(column_names)
  if (count > 16 || (count > 6 && sum(nchar(column_names, "width")) > 60)) {
    column_names <- c(column_names[1:3], "...", column_names[count])
  }
  new_legend(paste0("From left to right: ", paste(column_names, collapse = ", ")), keys = keys)
}

# Returns the `units`, `x` and `y` of the glyphs in a panel, their `size` in cells, and `half_box`,
# half the width and height of the rectangular chart that fits in a cell.
lay_out_glyphs <- function(cells, is_shown, stride) {
  size <- if (stride > 1) stride * cells$pitch else 1
  list(
    units = cells$units[is_shown], x = cells$x[is_shown], y = cells$y[is_shown], size = size,
    half_box = size * if (is_hexagonal(cells$grid)) c(0.37, 0.31) else c(0.4, 0.38)
  )
}

# Each builder takes the `glyphs` of lay_out_glyphs(), a matrix of `heights` in [0, 1] with one row
# per glyph, and the color mapping of its columns. It returns a list of layers.
build_bar_glyphs <- function(glyphs, heights, column_colors) {
  half_box <- glyphs$half_box
  width <- 2 * half_box[1] / ncol(heights)
  left <- glyphs$x[row(heights)] - half_box[1] + (c(col(heights)) - 1) * width
  bottom <- glyphs$y[row(heights)] + half_box[2]
  # Bars have a minimum height so that the lowest is still visible.
  top <- bottom - 2 * half_box[2] * (0.05 + 0.95 * c(heights))
  right <- left + 0.9 * width
  x <- c(rbind(left, right, right, left, NA))
  y <- c(rbind(bottom, bottom, top, top, NA))
  build_glyph_polygons(list(x = x, y = y), glyphs, heights, column_colors)
}

build_star_glyphs <- function(glyphs, heights, column_colors) {
  end_angle <- c(col(heights)) / ncol(heights)
  # The area of a sector, not its radius, is linear in the value.
  radius <- 0.47 * glyphs$size * sqrt(0.02 + 0.98 * c(heights))
  indices <- c(row(heights))
  shapes <- build_sector_shapes(
    glyphs$x[indices], glyphs$y[indices], radius, end_angle - 1 / ncol(heights), end_angle, 32
  )
  build_glyph_polygons(shapes, glyphs, heights, column_colors)
}

# `shapes` has one polygon for each element of `heights`.
build_glyph_polygons <- function(shapes, glyphs, heights, column_colors) {
  columns <- c(col(heights))
  list(new_polygon_layer(
    shapes$x, shapes$y, column_colors$fill[columns], glyphs$units[row(heights)],
    value = column_colors$value[columns]
  ))
}
