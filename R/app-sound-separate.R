# Blind source separation of instantaneous mixtures.

#' Separate voices that were recorded together
#'
#' Solves the cocktail-party problem for instantaneous mixtures, in which each microphone records a
#' weighted sum of the sources. **Echoes and delays are outside this model**, so it suits tracks
#' that were mixed on a console or in a computer, and will not unmix a recording made in a room.
#'
#' Speech is sparse: at most times and frequencies, one source is far louder than the rest. The
#' loudest time-frequency bins of the mixtures' short-time spectra therefore lie along one direction
#' per source. A map with one unit per source finds those directions by competitive learning. It
#' ignores their signs, and gives more weight to the bins that are closest to a direction.
#'
#' With at least as many microphones as sources, the mixing matrix is then inverted, which is nearly
#' exact. With fewer, each bin is assigned to the few sources that best explain it and the adjacent
#' bins, and some crosstalk remains. Sources that are not sparse, such as hiss, do not separate.
#'
#' @param mixtures A numeric matrix or data frame with a row for each sample and a column for each
#'   microphone, a `Wave` or `WaveMC` of the tuneR package, or a string: the path of a WAV file.
#' @param sources Whole number or `NULL`: how many sources there are; by default, one for each
#'   microphone. At most 10, if they outnumber the microphones.
#' @param ... Must be empty.
#' @return A numeric matrix with a row for each sample and a column for each source, loudest first.
#'   Each source has the amplitude and sign that it has at the microphone where it is loudest. The
#'   attribute `mixing` is the estimated mixing matrix, of microphones by sources.
#' @examples
#' time <- seq(0, 2, by = 1 / 8000)
#' voices <- cbind(sin(2000 * time^2) * sin(5 * time), sin(3000 * time) * cos(7 * time))
#' mixtures <- voices %*% rbind(c(1, 0.6), c(0.7, 1))
#' round(cor(mixtures, voices), 3)
#' round(cor(som_separate(mixtures, 2), voices), 3)
#' @export
som_separate <- function(mixtures, sources = NULL, ...) {
  check_dots(...)
  samples <- read_sound(if (!missing(mixtures)) mixtures, "mixtures")$samples
  sources <- check_count(sources %||% ncol(samples), "sources", 1, max(ncol(samples), 10))
  check_mixtures(samples)
  peak <- max(abs(samples))
  whitening <- fit_whitening(samples / peak, sources)
  whitened <- (samples / peak) %*% whitening$forward

  frame_size <- choose_frame_size(whitened)
  spectra <- lapply(seq_len(ncol(whitened)), function(k) compute_stft(whitened[, k], frame_size))
  directions <- if (sources == 1) {
    matrix(1)
  } else {
    fit_mixing_directions(select_dominant_bins(spectra), sources)
  }
  signals <- if (sources == ncol(whitened)) {
    whitened %*% t(solve(directions))
  } else {
    apply(separate_underdetermined(spectra, directions), 3, invert_stft, nrow(whitened))
  }
  rescale_and_sort_sources(peak * signals, whitening$inverse %*% directions)
}

check_mixtures <- function(samples) {
  if (ncol(samples) < 2) {
    abort("`mixtures` has one channel. It needs a column for each of two or more microphones.")
  }
  if (nrow(samples) < 256) {
    abort(
      "`mixtures` has ", format_count(nrow(samples), "sample"), ". Separation needs at least 256."
    )
  }
  if (all(apply(samples, 2, function(channel) all(channel == channel[1])))) {
    abort("`mixtures` is silent, so there is nothing to separate.")
  }
}

# Returns the matrix `forward`, which maps `samples` to at most `source_count` uncorrelated channels
# of equal power, and `inverse`, which maps directions in those channels back to the microphones.
fit_whitening <- function(samples, source_count) {
  decomposition <- eigen(stats::cov(samples), symmetric = TRUE)
  rank <- sum(decomposition$values > 1e-10 * decomposition$values[1])
  if (rank < min(source_count, ncol(samples))) {
    problem <- "Channels of `mixtures` are silent, identical or multiples or sums of each other"
    if (rank == 1) abort(problem, ". Separation needs two different mixtures of the sources.")
    warn(problem, ", so only ", rank, " are independent. The separation will be approximate.")
  }
  kept <- seq_len(min(source_count, rank))
  vectors <- decomposition$vectors[, kept, drop = FALSE]
  deviations <- rep(sqrt(decomposition$values[kept]), each = nrow(vectors))
  list(forward = vectors / deviations, inverse = vectors * deviations)
}

# Returns the frame size with the sparsest STFT (lowest L1 norm), which depends on the sample rate.
choose_frame_size <- function(whitened) {
  sizes <- 2^(6:min(13, log2(nrow(whitened)) - 2))
  signal <- whitened[, 1] - mean(whitened[, 1])
  l1_norms <- vapply(sizes, function(size) {
    sum(Mod(check_interrupt(compute_stft(signal, size)))) / sqrt(size)
  }, 0)
  sizes[which.min(l1_norms)]
}

# Separates more sources than channels, and returns an array of frequencies by frames by sources.
# Any subset of as many sources as channels explains a bin exactly. The subsets' solutions are
# averaged, weighted by the likelihood of the bin's neighborhood under each.
separate_underdetermined <- function(spectra, directions) {
  shape <- dim(spectra[[1]])
  bins <- vapply(spectra, c, c(spectra[[1]]))
  noise_floor <- 1e-4 * smooth_power(rowSums(Mod(bins)^2), shape) + 1e-20
  estimates <- matrix(0i, nrow(bins), ncol(directions))
  total_likelihood <- 0
  for (subset in utils::combn(ncol(directions), nrow(directions), simplify = FALSE)) {
    volume <- abs(det(directions[, subset]))
    if (volume < 1e-6) next
    solution <- check_interrupt(bins %*% t(solve(directions[, subset])))
    power <- apply(check_interrupt(Mod(solution)^2), 2, smooth_power, shape)
    power <- check_interrupt(power + noise_floor)
    # The likelihood is cubed, since the neighborhood amounts to several observations.
    likelihood <- exp(-3 * (rowSums(log(power / noise_floor)) + 2 * log(volume)))
    estimates[, subset] <- estimates[, subset] + likelihood * solution
    total_likelihood <- total_likelihood + likelihood
  }
  array(estimates / total_likelihood, c(shape, ncol(directions)))
}

# Averages each bin's power with that of the adjacent frequencies and frames. `shape` is the STFT's.
smooth_power <- function(power, shape) {
  for (stride in c(1, shape[1])) {
    padding <- numeric(stride)
    neighbors <- c(padding, utils::head(power, -stride)) + c(utils::tail(power, -stride), padding)
    power <- check_interrupt(power / 2 + neighbors / 4)
  }
  power
}

# Scales each column of `signals` to its loudest microphone, and sorts the sources by loudness.
rescale_and_sort_sources <- function(signals, mixing) {
  gain <- apply(mixing, 2, function(column) column[which.max(abs(column))])
  signals <- signals * rep(gain, each = nrow(signals))
  order <- order(-apply(signals, 2, compute_norm))
  names <- list(NULL, paste0("source", seq_along(order)))
  mixing <- mixing / rep(gain, each = nrow(mixing))
  structure(
    signals[, order, drop = FALSE],
    dimnames = names, mixing = structure(mixing[, order, drop = FALSE], dimnames = names)
  )
}
