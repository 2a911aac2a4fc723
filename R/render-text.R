# Wraps, truncates and shrinks text. Lengths are in points. `measure(text, size, bold)` returns the
# width of each string, and is the only access that these functions have to the device.

min_font_size <- 5
line_spacing <- 1.15

# Breaks text into lines no wider than `width`.
wrap_text <- function(text, width, size, measure, bold = FALSE) {
  lines <- character()
  for (paragraph in strsplit(text, "\n", fixed = TRUE)[[1]]) {
    words <- strsplit(paragraph, " ", fixed = TRUE)[[1]]
    while (length(words) > 0) {
      prefixes <- Reduce(paste, words, accumulate = TRUE)
      word_count <- max(1, sum(measure(prefixes, size, bold) <= width))
      lines <- c(lines, prefixes[word_count])
      words <- words[-seq_len(word_count)]
    }
  }
  shorten_text(lines, width, size, measure, bold, min_length = 1)
}

# Wraps `text` to lines of at most `max_length` characters, as one string. Returns NULL for no text.
wrap_label <- function(text, max_length) {
  if (length(text) == 1 && nzchar(text)) {
    measure <- function(text, ...) nchar(text)
    paste(wrap_text(clean_text(text, keep_breaks = TRUE), max_length, 1, measure), collapse = "\n")
  }
}

# Truncates strings wider than `width`, with an ellipsis. A string that would keep fewer than
# `min_length` characters becomes "".
shorten_text <- function(text, width, size, measure, bold = FALSE, min_length = 4) {
  widths <- measure(text, size, bold)
  too_wide <- which(widths > width)
  kept_length <- floor(nchar(text[too_wide]) * width / widths[too_wide])
  while (length(too_wide) > 0) {
    truncated <- paste0(trimws(substr(text[too_wide], 1, kept_length), "right"), "\u2026")
    text[too_wide] <- ifelse(kept_length < min_length, "", truncated)
    retry <- kept_length >= min_length & measure(truncated, size, bold) > width
    too_wide <- too_wide[retry]
    kept_length <- kept_length[retry] - 1
  }
  text
}

# Returns the largest font size, up to `size`, at which every string fits in `width`.
shrink_font <- function(text, width, size, measure, bold = FALSE) {
  while (size > min_font_size && any(measure(text, size, bold) > width)) {
    size <- size - 0.5
  }
  size
}

# Returns the indices of every n-th label, for the smallest n that leaves `spacing` between them.
thin_labels <- function(centers, widths, spacing) {
  for (stride in seq_along(centers)) {
    kept <- seq(1, length(centers), by = stride)
    min_distances <- (utils::head(widths[kept], -1) + widths[kept][-1]) / 2 + spacing
    if (all(diff(centers[kept]) >= min_distances)) {
      break
    }
  }
  kept
}
