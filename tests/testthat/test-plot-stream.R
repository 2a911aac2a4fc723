test_that("drift and novelty plots name the flagged column", {
  map <- som_fit(quakes[1:500, ], c(6, 4))
  stream <- quakes[501:1000, ]
  stream$mag[301:500] <- stream$mag[301:500] + 2
  drift <- som_drift(map, stream, 100)
  novelty <- som_novelty(map, stream)
  expect_s3_class(novelty, "data.frame")
  text <- get_drawn_text(plot(drift, level = 1e-6))
  expect_true(all(c("mag", "2 of 5 windows flagged") %in% text))
  expect_true("0 of 2 windows flagged" %in% get_drawn_text(plot(drift[1:2, ], level = 1e-6)))
  expect_true(all(c("mag", "Mine") %in% get_drawn_text(plot(novelty, main = "Mine"))))
  expect_true("mag" %in% get_drawn_text(plot(novelty[rep(1:500, 12), ])))
  expect_true("No drift" %in% get_drawn_text(plot(drift[0, ])))
  expect_somatlas_error(plot(drift[1:2]), "lost columns")
  expect_somatlas_error(plot(novelty[1:2]), "lost columns")
  skip_if_not_installed("ggplot2")
  for (result in list(drift, novelty)) {
    expect_s3_class(with_test_device(ggplot2::ggplotGrob(ggplot2::autoplot(result))), "gtable")
  }
})
