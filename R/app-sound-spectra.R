# Mel spectrograms of recordings.

#' Turn a recording into frames of spectra
#'
#' Splits a sound into short, overlapping frames and measures the level of each frame in frequency
#' bands. The frames are rows for [som_fit()]: on a map of speech, each phoneme occupies a region
#' and an utterance is a path.
#'
#' Each frame is centered and tapered by a Hann window. Its power spectrum is pre-emphasized by 6 dB
#' per octave, to flatten the spectrum of speech, and summed in triangular bands that are evenly
#' spaced on the mel scale. Levels are relative to the recording's loudest band, so its volume has
#' no effect, and are clipped at -80 dB. To compare recordings with different sample rates, use the
#' same `highest` for all.
#'
#' @param sound A numeric vector of samples, a matrix with a column for each channel, a `Wave` of
#'   the tuneR package, or a string: the path of a WAV file. Channels are averaged.
#' @param rate Number: samples per second. A `Wave` or a file has its own.
#' @param ... Must be empty.
#' @param frame,step Numbers: the length of a frame, and the time from one to the next, in seconds.
#' @param bands Whole number: the number of frequency bands.
#' @param highest Number or `NULL`: the upper edge of the last band, in Hz. By default half the
#'   rate, up to 8,000.
#' @return A numeric matrix of decibels, with a row for each frame and a column for each band, named
#'   by its center in Hz. Row `i` starts `(i - 1) * step` seconds into the sound. A frame of perfect
#'   silence is a row of `NA`, and an entirely silent recording gives a warning.
#' @seealso [som_transcribe()], and `plot(map, "path")` in [plot.som_map()].
#' @examples
#' time <- seq(0, 1, by = 1 / 8000)
#' frames <- som_spectra(sin(2 * pi * (200 * time + 1500 * time^2)), 8000)
#' image(frames, xlab = "Time", ylab = "Pitch")
#' @export
som_spectra <- function(sound, rate = NULL, ..., frame = 0.025, step = 0.01, bands = 20,
                        highest = NULL) {
  check_dots(...)
  sound <- read_sound(if (!missing(sound)) sound, "sound")
  rate <- check_rate(rate, sound$rate)
  signal <- check_interrupt(rowMeans(sound$samples))
  frame_size <- round(check_positive(frame, "frame") * rate)
  if (length(signal) < frame_size) {
    abort(
      "`sound` has ", length(signal), " samples, less than one `frame` of ",
      format_integer(frame_size), ". Give `frame` in seconds, such as 0.025."
    )
  }
  bands <- check_count(bands, "bands", 1, 1000)
  frame_count <- (length(signal) - frame_size) / max(check_positive(step, "step") * rate, 1) + 1
  check_memory(
    32 * bands * (frame_size + frame_count),
    paste(format_count(frame_count, "frame"), "of", format_count(frame_size, "sample")),
    "Use a shorter `frame`, a longer `step` or fewer `bands`."
  )
  filters <- build_mel_filters(frame_size, rate, bands, highest)
  if (step * rate < 1) {
    abort("`step` is ", step, ", shorter than one sample. Give it in seconds, such as 0.01.")
  }
  starts <- round(seq(0, length(signal) - frame_size, by = step * rate))
  signal <- signal / max(abs(signal), .Machine$double.xmin)
  power <- lapply(split_row_chunks(starts, frame_size), function(block_starts) {
    compute_band_power(check_interrupt(extract_frames(signal, block_starts, frame_size)), filters)
  })
  as_decibels(do.call(rbind, power))
}

check_rate <- function(rate, recorded_rate) {
  if (is.null(rate %||% recorded_rate)) {
    abort("`rate` is missing. Give the samples per second, such as rate = 16000.")
  }
  rate <- check_positive(rate %||% recorded_rate, "rate")
  if (!is.null(recorded_rate) && rate != recorded_rate) {
    abort("`rate` is ", rate, ", but the recording's rate is ", recorded_rate, ". Omit `rate`.")
  }
  rate
}

# Returns the pre-emphasized weight of each FFT frequency (rows) in each band (columns).
build_mel_filters <- function(frame_size, rate, band_count, highest) {
  highest <- check_positive(highest %||% min(rate / 2, 8000), "highest")
  if (highest > rate / 2) {
    abort("`highest` must be at most half the rate (", rate / 2, " Hz), not ", highest, ".")
  }
  to_mel <- function(hertz) log1p(hertz / 700)
  spacing <- to_mel(highest) / (band_count + 1)
  fft_size <- 2^ceiling(log2(max(frame_size, 2)))
  hertz <- (0:(fft_size / 2)) * rate / fft_size
  offsets <- outer(to_mel(hertz) / spacing, seq_len(band_count), "-")
  filters <- hertz^2 * pmax(1 - abs(offsets), 0)
  if (any(colSums(filters) == 0)) {
    abort(
      "A frame of ", format_count(frame_size, "sample"), " is too short for ",
      format_count(band_count, "band"),
      ". Check that `rate` is in Hz, or use a longer `frame` or fewer `bands`."
    )
  }
  colnames(filters) <- sprintf("hz%.0f", 700 * expm1(spacing * seq_len(band_count)))
  filters
}

# `frames` is samples by frames, and `filters` from build_mel_filters(). Returns frames by bands.
compute_band_power <- function(frames, filters) {
  size <- nrow(frames)
  # Subtracting the first sample before the mean makes a constant frame exactly 0.
  frames <- frames - rep(frames[1, ], each = size)
  frames <- (frames - rep(colMeans(frames), each = size)) * build_sine_window(size)^2
  padding <- matrix(0, 2 * (nrow(filters) - 1) - size, ncol(frames))
  spectra <- stats::mvfft(rbind(frames, padding))[seq_len(nrow(filters)), , drop = FALSE]
  crossprod(Mod(spectra)^2, filters)
}

as_decibels <- function(power) {
  silent <- rowSums(power) == 0
  if (all(silent)) warn("`sound` is silent, so every frame is NA.")
  levels <- pmax(10 * log10(power / max(power)), -80)
  levels[silent, ] <- NA
  levels
}
