test_that("variable labels are the display names, in memory and in partitions", {
  x <- iris
  attr(x$Sepal.Width, "label") <- "Sepal width (cm)"
  attr(x$Species, "label") <- "Kind"
  attr(x$Petal.Width, "labels") <- c(narrow = 0.1)
  attr(x$Petal.Length, "label") <- "Petal length"
  names <- c("Sepal.Width", "Petal.Width", "Species", "Species.setosa", "unknown")
  expected <- c("Sepal width (cm)", "Petal.Width", "Kind", "Kind: setosa", "unknown")
  for (data in list(som_parts(list(x, x)), x)) {
    map <- som_fit(data, c(3, 2), vars = names[1:3])
    expect_identical(get_display_names(map, names), expected)
  }
  expect_identical(get_display_names(map, "Petal.Length"), "Petal length")
  expect_identical(get_display_names(fit_small_map(iris), names), names)
})
