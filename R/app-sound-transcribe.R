# Segments a sequence of frames by their predicted labels.

#' Transcribe an utterance
#'
#' Classifies each frame of speech with a labeled map, and emits a label wherever it lasts for
#' several consecutive frames, as Kohonen's phonetic typewriter did.
#'
#' Frames in shorter runs, such as those between two phonemes, join the nearest segment. Frames
#' without a BMU, such as silent ones, belong to no segment and end the preceding one.
#'
#' @param map A map from [som_fit()] or [som_lvq()], with classes in `y`.
#' @param newdata The frames in order of time, as from [som_spectra()], in any form that
#'   [predict.som_map()] takes, or `NULL` for the training rows.
#' @param ... Must be empty.
#' @param hold Whole number: the minimum run length, in consecutive frames with the same label.
#' @return A data frame with a row for each segment, in order: its `label` (a factor), and the
#'   numbers of its first and last frames (`from`, `to`). It has no rows if no run is long enough.
#' @examples
#' tones <- function(pitches) {
#'   som_spectra(sin(2 * pi * cumsum(rep(pitches, each = 2000)) / 8000), 8000)
#' }
#' frames <- tones(c(300, 900, 2000))
#' map <- som_fit(frames, c(4, 3), y = cut(seq_len(nrow(frames)), 3, c("low", "mid", "high")))
#' som_transcribe(map, tones(c(2000, 300, 900, 300)))
#' @export
som_transcribe <- function(map, newdata = NULL, ..., hold = 3) {
  check_dots(...)
  check_map(map)
  hold <- check_count(hold, "hold", 1)
  if (!is.factor(map$labels$label)) {
    abort("`map` has no labels to transcribe with. Fit it with each frame's class in `y`.")
  }
  if (is.character(newdata) || inherits(newdata, c("Wave", "WaveMC"))) {
    abort("`newdata` must be frames, not a recording. Pass it through som_spectra() first.")
  }
  label <- stats::predict(map, newdata, "class")
  runs <- rle(merge_short_runs(as.integer(label), hold))
  to <- cumsum(runs$lengths)
  segments <- data.frame(
    label = factor(levels(label)[runs$values], levels(label)), from = to - runs$lengths + 1L, to
  )
  new_data_frame(segments[!is.na(runs$values), ], sum(!is.na(runs$values)))
}

# Gives each frame the label of the nearest run of at least `min_run_length` frames, or NA if
# missing labels separate it from every such run.
merge_short_runs <- function(label, min_run_length) {
  runs <- rle(label)
  stable <- which(rep(runs$lengths >= min_run_length, runs$lengths) & !is.na(label))
  frame <- seq_along(label)
  block <- cumsum(is.na(label))
  get_distance <- function(to) {
    check_interrupt(ifelse(!is.na(to) & block[to] == block, abs(to - frame), Inf))
  }
  stable_before <- findInterval(frame, stable)
  before <- c(NA, stable)[stable_before + 1]
  after <- c(stable, NA)[stable_before + 1]
  nearest <- ifelse(get_distance(before) <= get_distance(after), before, after)
  replace(label[as.integer(nearest)], is.na(label) | get_distance(nearest) == Inf, NA)
}
