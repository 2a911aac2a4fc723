test_that("a tone is loudest in its own band, at any volume and offset", {
  frames <- som_spectra(generate_tones(1000, 8000), 8000)
  expect_identical(dim(frames), c(98L, 20L))
  centers <- as.numeric(sub("hz", "", colnames(frames)))
  expect_true(all(max.col(frames, "first") == which.min(abs(centers - 1000))))
  expect_equal(som_spectra(128 + 100 * generate_tones(1000, 8000), 8000), frames)
  expect_identical(dim(som_spectra(generate_tones(1000, 200), 8000, bands = 5)), c(1L, 5L))
})

test_that("vectors, channels, waves and files give the same frames", {
  skip_if_not_installed("tuneR")
  sound <- round(1e4 * generate_tones(c(300, 900)))
  expected <- som_spectra(sound, 8000)
  wave <- tuneR::Wave(2 * sound, 0 * sound, samp.rate = 8000, bit = 16)
  file <- withr::local_tempfile(fileext = ".wav")
  tuneR::writeWave(wave, file)
  for (x in list(cbind(sound, sound), wave, tuneR::WaveMC(wave), file)) {
    expect_equal(som_spectra(x, 8000), expected)
  }
  expect_equal(som_spectra(file), expected)
  expect_somatlas_error(som_spectra(wave, 16000), "rate is 8000")
  writeLines("no sound", file)
  expect_somatlas_error(som_spectra(file), "Could not read")
})

test_that("silence gives aligned NA, and unusable sound an error", {
  tone <- generate_tones(500, 800)
  frames <- som_spectra(c(tone, rep(0.1, 800), tone), 8000)
  expect_identical(which(is.na(frames[, 1])), 11:18)
  expect_warning(frames <- som_spectra(numeric(800), 8000), "silent", class = "somatlas_warning")
  expect_true(all(is.na(frames)))
  expect_somatlas_error(som_spectra(generate_tones(500)), "`rate` is missing")
  expect_somatlas_error(som_spectra(generate_tones(500), 8), "in Hz")
  expect_somatlas_error(som_spectra(1:100, 8000), "less than one `frame`")
  expect_somatlas_error(som_spectra(c(1, NA), 8000), "NA at sample 2")
  expect_somatlas_error(som_spectra(rbind(generate_tones(500)), 8000), "more channels than samples")
})

test_that("8-bit samples are centered on 0, in a Wave and in a file", {
  skip_if_not_installed("tuneR")
  signal <- round(100 * sin(1:400))
  wave <- tuneR::Wave(signal + 128, samp.rate = 8000, bit = 8)
  file <- withr::local_tempfile(fileext = ".wav")
  tuneR::writeWave(wave, file)
  for (sound in list(wave, file)) expect_equal(c(read_sound(sound, "sound")$samples), signal)
})
