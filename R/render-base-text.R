# Measures and draws text on the current device, at sizes given in points.

measure_text <- function(text, size, bold = FALSE) {
  distinct <- unique(text)
  supported <- replace_missing_glyphs(distinct)
  inches <- graphics::strwidth(supported, "inches", cex = as_cex(size), font = 1 + bold)
  72 * inches[match(text, distinct)]
}

# `y` is the vertical center of the line. Text is drawn on a common baseline below that, since
# centering each string on its own glyphs would misalign adjacent strings.
draw_text <- function(text, x, y, size, color = scene_colors$foreground, bold = FALSE, align = 0) {
  if (length(text) > 0) {
    graphics::text(
      x, y + 0.35 * size, replace_missing_glyphs(text),
      adj = c(align, 0), cex = as_cex(size), col = color, font = 1 + bold
    )
  }
}

# Draws `lines` of text downward from `top`, and returns their total height.
draw_text_lines <- function(lines, left, top, size, ...) {
  height <- 1.35 * size
  draw_text(lines, left, top + (seq_along(lines) - 0.5) * height, size, ...)
  length(lines) * height
}

as_cex <- function(size) {
  size / (graphics::par("ps") * graphics::par("cex"))
}

# Replaces characters that the device cannot draw, such as most beyond Latin-1 on pdf().
replace_missing_glyphs <- function(text) {
  multibyte <- which(nchar(text, "bytes") > nchar(text, "chars"))
  fallbacks <- c("...", "'", "'", "\"", "\"", "-", "-", "?")
  replaced <- c("\u2026", "\u2018", "\u2019", "\u201c", "\u201d", "\u2013", "\u2014")
  for (character in unique(unlist(strsplit(text[multibyte], "")))) {
    if (nchar(character, "bytes") > 1 && !has_device_glyph(character)) {
      fallback <- fallbacks[match(character, replaced, nomatch = length(fallbacks))]
      text[multibyte] <- gsub(character, fallback, text[multibyte], fixed = TRUE)
    }
  }
  text
}

# Devices do not list their glyphs, but measuring a missing one raises a warning or an error.
has_device_glyph <- function(character) {
  return_false <- function(condition) FALSE
  tryCatch(
    graphics::strwidth(character, "inches") >= 0,
    warning = return_false, error = return_false
  )
}
