# Reads recordings, and computes and inverts their short-time Fourier transforms (STFT).

# Returns the `samples`, as a matrix with a column for each channel, and the `rate` if it is known.
read_sound <- function(sound, arg) {
  if (is_string(sound)) sound <- read_wave(sound)
  rate <- NULL
  if (isS4(sound) && isTRUE(attr(class(sound), "package") == "tuneR")) {
    rate <- sound@samp.rate
    # 8-bit samples are unsigned, so silence is 128.
    offset <- if (sound@bit == 8) 128 else 0
    sound <- if (is.matrix(sound)) sound@.Data else cbind(sound@left, if (sound@stereo) sound@right)
    sound <- sound - offset
  }
  if (is.data.frame(sound)) sound <- as.matrix(sound)
  if (!is.numeric(sound) || length(dim(sound)) > 2) {
    abort(
      "`", arg, "` must be a numeric vector, a matrix of samples by channels, a Wave or the path ",
      "of one WAV file, not ", format_class(sound), "."
    )
  }
  samples <- matrix(as.double(sound), NROW(sound), NCOL(sound))
  check_samples(samples, arg)
  list(samples = samples, rate = rate)
}

read_wave <- function(path) {
  check_installed("tuneR", "Reading WAV files")
  tryCatch(tuneR::readWave(path.expand(path), toWaveMC = TRUE), error = function(error) {
    abort("Could not read ", quote_text(path), " as a plain WAV file: ", conditionMessage(error))
  })
}

check_samples <- function(samples, arg) {
  if (length(samples) == 0) {
    abort("`", arg, "` has no samples.")
  }
  if (ncol(samples) > nrow(samples)) {
    abort(
      "`", arg, "` has more channels than samples. Transpose it with t(), so that each channel is ",
      "a column."
    )
  }
  invalid <- which(!is.finite(samples))[1]
  if (!is.na(invalid)) {
    abort(
      "`", arg, "` has ", samples[invalid], " at sample ", format_integer(row(samples)[invalid]),
      ". Replace it, with 0 for silence."
    )
  }
}

# Returns a matrix with a column of `size` samples for each of the 0-based offsets `starts`.
extract_frames <- function(signal, starts, size) {
  matrix(signal[outer(seq_len(size), starts, "+")], size)
}

build_sine_window <- function(size) {
  sinpi((seq_len(size) - 0.5) / size)
}

# Returns a complex matrix of frequencies by frames. Frames of `size` samples overlap by 75%, and
# the signal is padded so that every sample has the same total weight.
compute_stft <- function(signal, size) {
  hop <- size / 4
  starts <- hop * (seq_len(ceiling(length(signal) / hop) + 3) - 1)
  signal <- c(numeric(3 * hop), signal, numeric(size))
  do.call(cbind, lapply(split_row_chunks(starts, size), function(chunk_starts) {
    frames <- check_interrupt(extract_frames(signal, chunk_starts, size))
    stats::mvfft(frames * build_sine_window(size))[seq_len(size / 2 + 1), , drop = FALSE]
  }))
}

# The inverse of compute_stft().
invert_stft <- function(spectra, sample_count) {
  size <- 2 * (nrow(spectra) - 1)
  hop <- size / 4
  mirrored <- rbind(spectra, Conj(spectra[(size / 2):2, , drop = FALSE]))
  frames <- Re(check_interrupt(stats::mvfft(check_interrupt(mirrored), inverse = TRUE)))
  frames <- frames * build_sine_window(size) / (2 * size)
  get_quarter <- function(k) {
    frames[k * hop + seq_len(hop), ][(3 - k) * hop + seq_len(sample_count)]
  }
  Reduce(`+`, lapply(0:3, get_quarter))
}
