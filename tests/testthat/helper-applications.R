topic_words <- list(
  space = c("rocket", "orbit", "launch", "satellite", "moon", "shuttle"),
  food = c("soup", "butter", "onion", "bread", "oven", "caf\u00e9"),
  music = c("violin", "chord", "melody", "piano", "tempo", "\u043e\u043f\u0435\u0440\u0430")
)

# Returns 20 short texts on each subject, named by subject.
generate_documents <- function(seed = 1) {
  withr::with_seed(seed, vapply(rep(topic_words, each = 20), function(words) {
    paste(c("The", sample(words, 4, replace = TRUE), "of today."), collapse = " ")
  }, ""))
}

fit_document_map <- function(text = generate_documents(), ...) {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("SnowballC")
  som_documents(unname(text), c(5, 3), ...)
}

# Returns 10 images each of red vertical bars, green horizontal bars and blue noise.
generate_images <- function(seed = 1, side = 16) {
  bars <- matrix(rep(0:1, each = 2, length.out = side), side, side, byrow = TRUE)
  kinds <- Map(outer, list(bars, t(bars), bars^0), asplit(0.8 * diag(3), 1))
  withr::with_seed(seed, lapply(rep(kinds, each = 10), function(x) x + runif(length(x), 0, 0.2)))
}

image_kinds <- rep(c("red", "green", "blue"), each = 10)

generate_tones <- function(pitches, samples = 2000) {
  sin(2 * pi * cumsum(rep(pitches, each = samples)) / 8000)
}

# Returns `count` simultaneous sources, each a sequence of random harmonic notes.
generate_sources <- function(count, samples = 12001) {
  withr::with_seed(1, replicate(count, {
    phase <- cumsum(rep(runif(8, 0.08, 0.3), each = 1600, length.out = samples))
    rowSums(sin(outer(phase, 1:4))) * sinpi(seq_len(samples) / 1600)^2
  }))
}

# Returns each source's signal-to-interference ratio in dB, in the output that matches it best.
compute_decibels <- function(outputs, truth) {
  r_squared <- apply(cor(outputs, truth)^2, 2, max)
  10 * log10(r_squared / pmax(1 - r_squared, 1e-16))
}
