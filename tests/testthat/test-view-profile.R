build_iris_profile <- function(...) {
  x <- iris
  attr(x$Sepal.Width, "label") <- "Sepal width (cm)"
  map <- som_relabel(som_cluster(som_fit(x, c(4, 3)), 2), c("Large", "Small"))
  som_profile(map, vars = c(Length = "Sepal.Length", "Sepal.Width", "Species"), ...)
}

test_that("the heatmap shows display names, cluster names, values and centered effects", {
  profile <- build_iris_profile()
  scene <- build_profile_scene(profile, Inf, NULL)
  panel <- scene$panels[[1]]
  expected <- c("Length", "Sepal width (cm)", paste("Species:", levels(iris$Species)))
  expect_identical(panel$axes$y$labels, expected)
  expect_identical(panel$layers[[1]]$value, profile$effect)
  expect_identical(unlist(panel$layers[[2]]$labels)[11:13], c("5.84", "3.06", "33%"))
  expect_identical(unlist(panel$layers[[3]]$labels), c("Large", "Small", "Overall"))
  expect_identical(sum(scene$legend$ramp$limits), 0)
  filtered <- build_profile_scene(subset(profile, variable != "Sepal.Length"), Inf, NULL)
  expect_identical(filtered$panels[[1]]$axes$y$labels, expected[-1])
})

test_that("the variables with the largest effects are kept, and the subtitle says so", {
  profile <- build_iris_profile(summary = median)
  profile$effect[profile$variable == "Sepal.Width"] <- -9
  scene <- build_profile_scene(profile, 1, NULL)
  expect_identical(scene$panels[[1]]$axes$y$labels, "Sepal width (cm)")
  expect_match(scene$subtitle, "^Medians .* 1 of 5 variables")
  expect_somatlas_error(plot(profile[-1]), "one row per group and variable")
  expect_somatlas_error(plot(profile[0, ]), "must have rows")
})

test_that("values have enough digits to differ", {
  years <- c(2001.26, 2004.74, NA)
  expect_identical(format_profile_values(years, FALSE), c("2001.3", "2004.7", "\u2013"))
  expect_identical(format_profile_values(c(12345.6, 99.1), FALSE), c("12,346", "99"))
  expect_identical(format_profile_values(c(0.0123, -0.00001), FALSE), c("0.0123", "0.0000"))
})

test_that("both renderers draw few and many groups", {
  skip_if_not_installed("ggplot2")
  for (by in list("cluster", "Petal.Length", NULL)) {
    profile <- build_iris_profile(by = by)
    expect_identical(with_test_device(plot(profile)), profile)
    heatmap <- ggplot2::autoplot(profile, main = "Title")
    with_test_device(print(heatmap))
    expect_identical(nrow(ggplot2::layer_data(heatmap, 1)), 4L * nrow(profile))
  }
})
