# Converts the `palette` argument of a view to colors.

# The default palettes of ordered categories. The one for symbols has no color close to white.
ordered_area_palette <- "YlGnBu"
ordered_symbol_palette <- c("#D9B300", "#3FAE6B", "#21708E", "#3B0F70")

# Interpolates the `palette` argument of a view to `color_count` colors, from low to high.
get_palette_colors <- function(palette, color_count = 128) {
  if (is_palette_name(palette)) {
    name <- palette
    # The extremes are dropped because they are often too close to the background or text color.
    palette <- grDevices::hcl.colors(33, name)[2:31]
    # Most of R's palettes start dark, but on a white background dark colors should mean high.
    brightness <- colSums(grDevices::col2rgb(palette[c(1, 30)]))
    if (name %in% grDevices::hcl.pals("sequential") && brightness[1] < brightness[2]) {
      palette <- rev(palette)
    }
  }
  if (!is.character(palette) || length(palette) < 2 || !are_colors(palette)) {
    abort(
      "`palette` must be a name from hcl.pals(), or two or more colors from low to high, not ",
      format_palette(palette), ".",
      if (is_string(palette)) suggest_name(palette, grDevices::hcl.pals())
    )
  }
  grDevices::colorRampPalette(palette, space = "Lab")(color_count)
}

format_palette <- function(palette) {
  if (is.character(palette) && length(palette) > 0) format_list(palette) else format_class(palette)
}

are_colors <- function(text) {
  !anyNA(text) && tryCatch(is.matrix(grDevices::col2rgb(text)), error = function(error) FALSE)
}

# Whether `palette`, which must be valid, has a neutral center and a different hue on each side.
is_diverging_palette <- function(palette) {
  if (is_string(palette)) {
    # R lists "Cividis" as diverging, but its lightness is monotonic.
    names <- c(grDevices::hcl.pals("diverging"), grDevices::hcl.pals("divergingx"))
    return(palette %in% setdiff(names, "Cividis"))
  }
  rgb <- t(grDevices::col2rgb(get_palette_colors(palette, 3))) / 255
  lab <- grDevices::convertColor(rgb, "sRGB", "Lab")
  contrasts <- lab[2, 1] - lab[-2, 1]
  (all(contrasts > 5) || all(contrasts < -5)) && sqrt(sum(lab[2, 2:3]^2)) < 40
}

# Returns one color per level of the factor `category`, which may be NA unless the level `is_used`.
# A level's color does not depend on which other levels occur, so subsets of a table match.
get_level_colors <- function(category, is_used, palette, mark) {
  levels <- levels(category)
  if (any(names(palette) %in% levels)) {
    return(match_named_palette(palette, levels, is_used))
  }
  # A few levels out of hundreds, such as three countries, need colors that are easy to distinguish.
  is_sparse <- length(levels) > max(max_legend_keys, 2 * sum(is_used))
  is_color_list <- length(palette) > 0 && !is_palette_name(palette)
  omits_unused <- is_color_list && length(palette) >= sum(is_used) &&
    length(palette) < length(levels)
  is_colored <- is_used | !(is_sparse || omits_unused)
  count <- sum(is_colored)
  colors <- if (is.ordered(category) && (!is_color_list || length(palette) < count)) {
    default <- if (mark == "box") ordered_area_palette else ordered_symbol_palette
    get_palette_colors(palette %||% default, count)
  } else {
    get_category_colors(count, palette, if (mark == "box") area_colors else symbol_colors)
  }
  replace(rep(NA_character_, length(levels)), is_colored, colors)
}

match_named_palette <- function(palette, levels, is_used) {
  if (!is.character(palette) || !are_colors(palette)) {
    abort_argument("`palette` must hold colors, not ", format_palette(palette), ".")
  }
  absent <- setdiff(levels[is_used], names(palette))
  if (length(absent) > 0) {
    abort_argument(
      "`palette` has no color named ", format_list(absent, last = "or"), ". Its names are ",
      format_list(names(palette)), ". Name a color for each category."
    )
  }
  unname(palette[match(levels, names(palette))])
}

is_palette_name <- function(palette) {
  is_string(palette) && palette %in% grDevices::hcl.pals()
}

get_category_colors <- function(count, palette, default_colors) {
  if (is.null(palette)) {
    return(extend_colors(default_colors, count))
  }
  if (is_palette_name(palette)) {
    return(grDevices::hcl.colors(max(count, 2), palette)[seq_len(count)])
  }
  if (!is.character(palette) || length(palette) < count || !are_colors(palette)) {
    abort(
      "`palette` must be a name from hcl.pals(), or a color for each of the ", count,
      " categories, not ", format_palette(palette), "."
    )
  }
  unname(palette[seq_len(count)])
}
