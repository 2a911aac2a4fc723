# Scales: converts values to categories, fractions or ramp colors, and chooses breaks and labels.

is_continuous <- function(values) {
  is.numeric(values) || inherits(values, c("Date", "POSIXct", "difftime"))
}

# Converts `numbers` to the class of `template` if that is Date or POSIXct.
restore_date_class <- function(numbers, template) {
  if (inherits(template, "Date")) {
    return(.Date(numbers))
  }
  if (inherits(template, "POSIXct")) .POSIXct(numbers, attr(template, "tzone")) else numbers
}

# Returns a factor. A factor keeps its levels and their order, even those that do not occur. Empty
# strings become NA.
as_category <- function(values) {
  if (is.factor(values)) {
    levels <- setdiff(as_text(levels(values)), c("", NA))
    categories <- factor(as_text(levels(values)), levels, ordered = is.ordered(values))
    return(categories[as.integer(values)])
  }
  distinct <- if (is.logical(values)) c(FALSE, TRUE) else unique(values)
  distinct <- distinct[order(distinct, method = "radix", na.last = NA)]
  levels <- as_text(distinct)
  factor(levels, unique(levels[nzchar(levels)]))[match(values, distinct)]
}

# Returns the levels of the factor `category` as a factor of the same class.
get_level_values <- function(category) {
  factor(levels(category), levels(category), ordered = is.ordered(category))
}

# As as_category(), but numbers with many distinct values are first cut into a few intervals.
as_binned_category <- function(values) {
  if (is.numeric(values) && length(unique(values)) > 12) {
    breaks <- pretty(values[is.finite(values)], 4)
    bounds <- format_breaks(breaks)
    labels <- paste(utils::head(bounds, -1), "to", bounds[-1])
    values <- cut(as.double(values), breaks, labels, include.lowest = TRUE, ordered_result = TRUE)
  }
  as_category(values)
}

# Returns a `fill` for each value, and a `ramp` unless all values are missing.
#
#   colors          From get_palette_colors().
#   integer_breaks  Whether the ramp is labeled at whole numbers only.
#   limits          NULL, or the low and high end of the scale, with NA for an automatic end.
#   is_diverging    Whether the center of `colors` represents zero.
#   ...             Passed to compute_robust_limits().
build_color_scale <- function(values, colors, integer_breaks = FALSE, limits = NULL,
                              is_diverging = FALSE, ...) {
  is_finite <- is.finite(values)
  fill <- rep(scene_colors$absent, length(values))
  if (!any(is_finite)) {
    return(list(fill = fill, ramp = NULL))
  }
  values <- values[is_finite]
  automatic <- compute_robust_limits(values, ...)
  # Explicit limits on one side of zero set another center, such as 1 for ratios.
  is_diverging <- is_diverging && !isTRUE(prod(sign(limits %||% 0)) > 0)
  if (is_diverging && (prod(sign(automatic)) < 0 || all(automatic == 0))) {
    automatic <- c(-1, 1) * if (all(automatic == 0)) 1 else max(abs(automatic))
  }
  limits <- complete_limits(limits, automatic)
  diverging <- if (is_diverging) list(colors = colors, range = get_diverging_range(limits))
  if (is_diverging) colors <- slice_colors(colors, diverging$range)
  if (limits[1] == limits[2]) {
    colors <- colors[ceiling(length(colors) / 4)]
    fill[is_finite] <- colors
    return(list(fill = fill, ramp = new_ramp(colors, limits, signif(limits[1], 6))))
  }
  color_indices <- ceiling((values - limits[1]) / diff(limits) * length(colors))
  fill[is_finite] <- colors[pmin(pmax(color_indices, 1), length(colors))]
  beyond <- c(limits[1] - min(values), max(values) - limits[2]) > 1e-9 * diff(limits)
  ramp <- new_ramp(colors, limits, choose_breaks(limits, integer_breaks), beyond)
  ramp$diverging <- diverging
  list(fill = fill, ramp = ramp)
}

# Returns the interval of a diverging palette, within [0, 1], that `limits` span. Limits on one side
# of zero span that half, so that a hue always indicates the sign.
get_diverging_range <- function(limits) {
  if (prod(sign(limits)) < 0) {
    return(0.5 + limits / max(abs(limits)) / 2)
  }
  if (limits[2] > 0) c(0.5, 1) else c(0, 0.5)
}

# Resamples the interval `range`, within [0, 1], of `colors` to as many colors.
slice_colors <- function(colors, range) {
  count <- length(colors)
  colors[ceiling(count * range[1] + diff(range) * (seq_len(count) - 0.5))]
}

new_ramp <- function(colors, limits, breaks, beyond = c(FALSE, FALSE)) {
  list(
    colors = colors, limits = limits, breaks = breaks, labels = format_breaks(breaks),
    beyond = beyond
  )
}

# Returns at least two round numbers within `limits`, or the limits themselves if there are none.
choose_breaks <- function(limits, integer_breaks) {
  tolerance <- 1e-6 * diff(limits)
  for (interval_count in c(4, 6, 10)) {
    breaks <- pretty(limits, interval_count)
    breaks <- breaks[breaks >= limits[1] - tolerance & breaks <= limits[2] + tolerance]
    if (integer_breaks) {
      breaks <- unique(round(breaks[abs(breaks - round(breaks)) < 1e-6]))
    }
    if (length(breaks) >= 2) {
      return(breaks)
    }
  }
  limits
}

format_breaks <- function(breaks) {
  separator <- if (max(abs(breaks)) >= 1e4 && getOption("OutDec") != ",") "," else ""
  for (digits in c(6, 15)) {
    labels <- format(breaks, digits = digits, big.mark = separator, scientific = 4, trim = TRUE)
    if (!anyDuplicated(labels)) {
      break
    }
  }
  labels
}

# Formats `limits` as "low to high", with enough digits to distinguish them.
format_limits <- function(limits) {
  span <- diff(limits)
  digits <- if (span > 0) 2 + max(0, round(log10(max(abs(limits)) / span))) else 6
  paste(vapply(unique(signif(limits, digits)), format_breaks, character(1)), collapse = " to ")
}
