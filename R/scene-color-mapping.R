# Maps the values of units or rows to colors.
#
# A color mapping is a list with a `fill` for each element and a `legend`. It may also have the
# `value` of each element, the `colors` of the categories, and `draw`, a function of `cells` that
# replaces the default cell layer in build_cell_panels().

max_legend_keys <- 24

new_fixed_color_mapping <- function(fill, title = "") {
  list(fill = fill, legend = new_legend(title))
}

# Continuous `values` get a color ramp, and all others one legend key per category. `missing_label`
# labels the legend key for missing values. The dots are passed to build_color_scale().
map_variable_colors <- function(values, title, palette, missing_label, limits = NULL, ...) {
  if (is_continuous(values)) {
    palette <- palette %||% "YlGnBu"
    return(map_continuous_colors(values, title, palette, missing_label, limits = limits, ...))
  }
  check_no_limits(limits, title)
  map_category_colors(as_category(values), title, palette, missing_label)
}

check_no_limits <- function(limits, name) {
  if (!is.null(limits)) {
    abort_argument("`limits` applies only to numbers, not to ", quote_text(name), ". Omit it.")
  }
}

# The dots are passed to build_color_scale().
map_continuous_colors <- function(values, title, palette, missing_label = "No value",
                                  limits = NULL, ...) {
  numbers <- as.double(values)
  numbers[!is.finite(numbers)] <- NA
  colors <- get_palette_colors(palette)
  is_date <- inherits(values, c("Date", "POSIXct"))
  is_diverging <- !is_date && is_diverging_palette(palette)
  scale <- build_color_scale(numbers, colors, limits = limits, is_diverging = is_diverging, ...)
  if (is_date && !is.null(scale$ramp)) {
    scale$ramp <- set_date_breaks(scale$ramp, values)
  }
  # Missing values are lighter than the palette's low end, so they are not mistaken for high values.
  # On a diverging palette that color means zero.
  missing_color <- if (is_diverging) "#BDBDBD" else scene_colors$faint
  fill <- replace(scale$fill, is.na(numbers), missing_color)
  keys <- if (anyNA(numbers)) new_legend_key(missing_label, missing_color)
  list(fill = fill, value = numbers, legend = new_legend(title, scale$ramp, keys))
}

set_date_breaks <- function(ramp, dates) {
  breaks <- pretty(restore_date_class(ramp$limits, dates), 4)
  breaks <- as.double(breaks)[breaks >= ramp$limits[1] & breaks <= ramp$limits[2]]
  ramp$breaks <- if (length(breaks) >= 2) breaks else unique(ramp$limits)
  ramp$labels <- format(restore_date_class(ramp$breaks, dates))
  ramp
}

# `category` is a factor, and `mark` is the symbol of its legend keys (see new_legend_key()).
map_category_colors <- function(category, title, palette = NULL, missing_label = "No value",
                                mark = "box") {
  is_used <- tabulate(category, nlevels(category)) > 0
  colors <- get_level_colors(category, is_used, palette, mark)
  missing_color <- if (mark == "box") scene_colors$faint else "#999999"
  listed <- utils::head(which(is_used), max_legend_keys - (sum(is_used) > max_legend_keys))
  unlisted_count <- sum(is_used) - length(listed)
  keys <- rbind(
    if (length(listed) > 0) new_legend_key(levels(category)[listed], colors[listed], mark),
    if (unlisted_count > 0) {
      new_legend_key(paste("and", format_integer(unlisted_count), "more"), scene_colors$background)
    },
    if (anyNA(category)) new_legend_key(missing_label, missing_color, mark)
  )
  fill <- replace(colors[category], is.na(category), missing_color)
  list(fill = fill, value = category, colors = colors, legend = new_legend(title, keys = keys))
}

# Blends `colors` with white, for areas under text or lines.
lighten_colors <- function(colors) {
  grDevices::rgb(1 - 0.45 * (1 - t(grDevices::col2rgb(colors)) / 255))
}

# Returns the foreground or background color, whichever contrasts more with each `fill`.
choose_text_color <- function(fill) {
  rgba <- grDevices::col2rgb(fill, alpha = TRUE) / 255
  over_white <- 1 - (1 - rgba[1:3, , drop = FALSE]) * rep(rgba[4, ], each = 3)
  luminance <- colSums(over_white^2.2 * c(0.2126, 0.7152, 0.0722))
  unname(ifelse(luminance > 0.2, scene_colors$foreground, scene_colors$background))
}
