# Estimates the mixing directions of a mixture by competitive learning. In this file a `width` is an
# angular bandwidth, expressed as the sine of the angle.

# Selects the time-frequency bins with the most power from `spectra` (an STFT per channel). Returns
# their real `directions` (bins by channels, rows of norm 1) and `weights`. Where a single source is
# active, all channels have the same or the opposite phase, so such bins get the highest weights.
select_dominant_bins <- function(spectra) {
  # The two lowest frequencies contain any DC offset, which belongs to no source.
  flatten <- function(stft) check_interrupt(c(stft[-(1:2), ]))
  bins <- vapply(spectra, flatten, flatten(spectra[[1]]))
  power <- check_interrupt(rowSums(check_interrupt(check_interrupt(Mod(bins))^2)))
  selected <- utils::head(check_interrupt(order(-power)), min(length(power) / 3, sum(power > 0)))
  selected <- selected[sample_evenly(length(selected), 30000)]
  bins <- bins[selected, , drop = FALSE]
  rotated <- bins * exp(-0.5i * Arg(rowSums(bins^2)))
  phase_error <- rowSums(Im(rotated)^2) / power[selected]
  list(
    directions = normalize_rows(Re(rotated)),
    weights = power[selected]^0.25 / (1 + phase_error / 1e-3)
  )
}

# Returns each row's outer product with itself, flattened. It is the same for opposite directions,
# and the distance between two products is sqrt(2) times the sine of the angle between them.
compute_outer_products <- function(directions) {
  axes <- seq_len(ncol(directions))
  directions[, rep(axes, length(axes)), drop = FALSE] *
    directions[, rep(axes, each = length(axes)), drop = FALSE]
}

# Returns a matrix of channels by sources, with columns of norm 1. Training starts with extra units,
# since a wide bandwidth can merge two sources, and keeps the units at the sharpest density peaks.
fit_mixing_directions <- function(bins, source_count) {
  start <- select_density_peaks(bins, t(sample_directions(bins, 400)), source_count + 4, 0.05)
  peaks <- refine_directions(bins, start, exp(seq(log(0.04), log(0.01), length.out = 10)))
  kept <- select_density_peaks(bins, peaks, source_count, 0.02)
  if (anyDuplicated(round(compute_outer_products(t(kept)), 5))) {
    abort("`mixtures` seems to contain fewer than ", source_count, " sources. Lower `sources`.")
  }
  refine_directions(bins, kept, exp(seq(log(0.02), log(0.003), length.out = 10)))
}

# Runs a batch epoch for each of `widths`, down-weighting bins farther than that from their BMU.
refine_directions <- function(bins, directions, widths) {
  rows <- compute_outer_products(bins$directions)
  for (width in widths) {
    cos_squared <- (bins$directions %*% directions)^2
    sin_squared <- 1 - cos_squared[cbind(seq_len(nrow(rows)), max.col(cos_squared, "first"))]
    map <- som_fit(
      rows, som_grid(ncol(directions)),
      weights = bins$weights / (sin_squared + width^2)^1.5, scale = "none",
      init = compute_outer_products(t(directions)), method = som_batch(epochs = 1, radius = 0)
    )
    directions <- apply(get_codes(map), 1, function(code) {
      eigen(matrix(code, nrow(directions)), symmetric = TRUE)$vectors[, 1]
    })
  }
  directions
}

# Samples `count` directions in proportion to their weights, without using the RNG.
sample_directions <- function(bins, count) {
  bins$directions[resample_by_weight(seq_len(count), bins$weights, count, 1), , drop = FALSE]
}

# Greedily selects `count` columns of `candidates`, each with the most weight within `width`. Each
# selection suppresses a wider area, or the tail of a loud source would outweigh a quiet one's peak.
select_density_peaks <- function(bins, candidates, count, width) {
  sin_squared <- 1 - (sample_directions(bins, 6000) %*% candidates)^2
  density <- (1 + sin_squared / width^2)^-2
  remaining <- 1
  chosen <- integer()
  for (i in seq_len(count)) {
    chosen[i] <- which.max(colSums(density * remaining))
    remaining <- remaining * (1 - 1 / (1 + sin_squared[, chosen[i]] / 0.1^2))^2
  }
  candidates[, chosen, drop = FALSE]
}
