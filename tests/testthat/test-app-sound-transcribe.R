test_that("runs of at least `hold` frames become segments, and a missing value ends one", {
  map <- som_fit(1:3, som_grid(3), c("a", "b", "c"), init = cbind(1:3), method = som_batch(0))
  frames <- c(3, 1, 1, 1, 2, 1, 1, 1, 3, 3, 2, 2, 2, NA, 2, 2, 2, NA, 1, 1)
  expect_identical(som_transcribe(map, frames), data.frame(
    label = factor(c("a", "b", "b"), c("a", "b", "c")), from = c(1L, 10L, 15L), to = c(9L, 13L, 17L)
  ))
  expect_identical(nrow(som_transcribe(map, frames, hold = 1)), 8L)
  for (none in list(numeric(), c(NA_real_, NA), 1:3)) {
    expect_identical(som_transcribe(map, none), som_transcribe(map, frames)[0, ])
  }
  expect_somatlas_error(som_transcribe(som_fit(iris), iris), "no labels")
  expect_somatlas_error(som_transcribe(map, "speech.wav"), "som_spectra")
})

test_that("a tune is transcribed from its sound", {
  frames <- som_spectra(generate_tones(c(300, 900, 2000)), 8000)
  map <- som_fit(frames, c(4, 3), cut(seq_len(nrow(frames)), 3, c("low", "mid", "high")))
  segments <- som_transcribe(map, som_spectra(generate_tones(c(2000, 300, 900, 300)), 8000))
  expect_identical(as.character(segments$label), c("high", "low", "mid", "low"))
  path <- som_scene(map, "path", newdata = frames)
  expect_identical(path$legend$keys$label, c("Start", "low", "mid", "high"))
  expect_lte(max(abs(segments$from - c(1, 25, 50, 75))), 2)
})
