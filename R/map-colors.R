# Similarity colors: the first three principal components of the codebook are mapped to Oklab, a
# perceptually uniform color space.

# Returns one hex color per unit. Similar codes get similar colors, regardless of grid position.
compute_unit_colors <- function(map) {
  scores <- normalize_color_scores(compute_codebook_scores(get_codes(map, scaled = TRUE)))
  # The first component runs from dark blue to light yellow, which remains readable with color
  # blindness and in grayscale. It passes through rose, so that average units do not look like
  # missing ones. The second runs from green to red, and the third only changes the shade.
  convert_oklab_to_hex(
    lightness = 0.68 + 0.22 * scores[, 1] + 0.04 * scores[, 3],
    red = 0.07 - 0.08 * scores[, 1]^2 + 0.11 * scores[, 2],
    yellow = 0.01 + 0.15 * scores[, 1] - 0.02 * scores[, 3]
  )
}

# The scores (units by 3) of `codes` (units by columns) on their first three principal components,
# relative to the total standard deviation. A component that does not exist has scores of 0.
compute_codebook_scores <- function(codes) {
  codes[!is.finite(codes)] <- 0
  context <- new_context()
  view <- as_matrix_view(codes)
  components <- estimate_components(view, 3, context)
  scores <- matrix(0, nrow(codes), 3)
  if (components$total > 1e-14 * max(abs(components$mean))) {
    projected <- compute_component_scores(view, components, context)
    scores[, seq_len(ncol(projected))] <- projected / components$total
  }
  scores
}

compute_component_scores <- function(view, components, context) {
  project_rows(view, components$mean, list(weights = t(components$directions)), context)
}

# Maps each column of `scores` into (-1, 1). It scales by quantiles, so that one outlying code does
# not desaturate the others. A minor component is only partly magnified, so that it is visible but
# does not look like a major one.
normalize_color_scores <- function(scores) {
  deciles <- apply(scores, 2, stats::quantile, c(0.1, 0.9), names = FALSE)
  scores <- sweep(scores, 2, colMeans(deciles))
  ranges <- deciles[2, ] - deciles[1, ]
  if (max(ranges) == 0) {
    return(sign(scores) * (abs(scores) > 1e-9))
  }
  tanh(sweep(scores, 2, 0.55 * (0.6 * ranges + 0.4 * max(ranges)), "/"))
}

# `red` and `yellow` are Oklab's a and b. Bisection reduces the chroma of a color outside the sRGB
# gamut, which preserves its hue and lightness.
convert_oklab_to_hex <- function(lightness, red, yellow) {
  chroma <- rep(0, length(lightness))
  for (step in 2^-(1:8)) {
    candidate <- convert_oklab_to_rgb(lightness, (chroma + step) * red, (chroma + step) * yellow)
    chroma <- chroma + step * (rowSums(candidate < 0 | candidate > 1) == 0)
  }
  linear <- pmin(pmax(convert_oklab_to_rgb(lightness, chroma * red, chroma * yellow), 0), 1)
  grDevices::rgb(ifelse(linear < 0.0031308, 12.92 * linear, 1.055 * linear^(1 / 2.4) - 0.055))
}

# Returns linear sRGB, one row per color. The two matrices are Bjorn Ottosson's definition of Oklab.
convert_oklab_to_rgb <- function(lightness, red, yellow) {
  lab_to_lms <- rbind(1, c(0.396338, -0.105561, -0.089484), c(0.215804, -0.063854, -1.291486))
  lms_to_rgb <- cbind(
    c(4.076742, -3.307712, 0.230970),
    c(-1.268438, 2.609757, -0.341319),
    c(-0.004196, -0.703419, 1.707615)
  )
  (cbind(lightness, red, yellow, deparse.level = 0) %*% lab_to_lms)^3 %*% lms_to_rgb
}
