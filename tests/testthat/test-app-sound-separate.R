mixing <- rbind(c(1, 0.7, -0.3), c(0.2, 0.8, 1), c(0.5, -0.6, 0.4))

test_that("invert_stft() inverts compute_stft()", {
  signal <- sin((1:1001)^2)
  expect_close(invert_stft(compute_stft(signal, 64), 1001), signal)
})

test_that("as many microphones as sources, or more, separate them cleanly", {
  for (size in list(c(2, 2), c(3, 3), c(3, 2))) {
    truth <- generate_sources(size[2])
    mixtures <- truth %*% t(mixing[seq_len(size[1]), seq_len(size[2])])
    separated <- som_separate(mixtures, size[2])
    expect_identical(dim(separated), dim(truth))
    expect_gt(min(compute_decibels(separated, truth)), 40)
    expect_close(separated %*% t(attr(separated, "mixing")), mixtures)
  }
})

test_that("two microphones separate three sources approximately, without using the RNG", {
  truth <- generate_sources(3)
  mixtures <- 1e4 * truth %*% t(mixing[1:2, ])
  withr::local_seed(1)
  seed <- .Random.seed
  separated <- som_separate(as.data.frame(mixtures), 3)
  expect_identical(.Random.seed, seed)
  expect_gt(min(compute_decibels(separated, truth)), 8)
  expect_close(separated %*% t(attr(separated, "mixing")), mixtures, size = 1e4)
})

test_that("mixtures that cannot be separated give specific errors", {
  signals <- generate_sources(2)
  expect_somatlas_error(som_separate(0 * signals), "is silent")
  expect_somatlas_error(som_separate(signals[, c(1, 1)]), "identical")
  expect_somatlas_error(som_separate(cbind(signals[, 1], 0)), "silent, identical")
  expect_somatlas_error(som_separate(signals[, 1], 2), "one channel")
  expect_somatlas_error(som_separate(signals[1:100, ]), "at least 256")
  expect_somatlas_error(som_separate(signals, 0), "`sources`")
  expect_warning(som_separate(signals[, c(1, 2, 2)]), "only 2 are independent")
  expect_identical(ncol(som_separate(signals, 1)), 1L)
})
