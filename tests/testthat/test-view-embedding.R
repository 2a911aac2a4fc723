set.seed(1)
many_rows <- iris[rep(1:150, 40), ]
many_rows[1:4] <- many_rows[1:4] + rnorm(24000, sd = 0.1)
many_rows$batch <- rep(c("b", "a"), 3000)
many_rows$count <- expm1(rexp(6000))
embedded_map <- som_cluster(som_fit(many_rows, c(9, 7), vars = 1:4), k = 3)

get_first_layer <- function(scene, panel = 1) scene$panels[[panel]]$layers[[1]]

test_that("a few rows are points at their predicted positions", {
  map <- som_fit(iris, c(7, 5))
  points <- get_first_layer(som_scene(map, "embedding", "Species"))
  positions <- predict(map, type = "embedding")
  expect_setequal(
    paste(points$x, points$y, points$value), paste(positions[, 1], positions[, 2], iris$Species)
  )
  expect_match(som_scene(map, "embedding")$title, "Density")
})

test_that("a pixel has the mean of its facet's rows", {
  scene <- som_scene(embedded_map, "embedding", "Petal.Width", by = "batch", newdata = many_rows)
  expect_identical(vapply(scene$panels, `[[`, "", "title"), c("a", "b"))
  raster <- get_first_layer(scene, 2)
  rows <- many_rows[many_rows$batch == "b", ]
  positions <- predict(embedded_map, rows, "embedding")
  cut_axis <- function(x, limits) {
    cut(x, seq(limits[1], limits[2], length.out = nrow(raster$fill) + 1))
  }
  pixels <- list(cut_axis(positions[, 2], raster$ylim), cut_axis(positions[, 1], raster$xlim))
  expect_equal(raster$value, unname(tapply(rows$Petal.Width, pixels, mean)))
  expect_identical(is.na(raster$fill), is.na(raster$value))
})

test_that("parts give the same picture as their rows in memory", {
  parts <- som_parts(split(many_rows, many_rows$Species))
  for (values in list(NULL, "density", "Species", "count")) {
    build_scene <- function(newdata) {
      som_scene(embedded_map, "embedding", values, by = "batch", newdata = newdata)
    }
    expect_equal(build_scene(parts), build_scene(many_rows))
  }
  expect_length(som_scene(embedded_map, "embedding", by = "part", newdata = parts)$panels, 3)
})

test_that("a compressed scale is labeled in original units", {
  ramp <- som_scene(embedded_map, "embedding", "count", newdata = many_rows)$legend$ramp
  labels <- as.double(ramp$labels)
  expect_equal(diff(ramp$breaks[labels %in% c(10, 100)]), log(10), tolerance = 0.02)
})

test_that("the view asks for rows that the map has not kept", {
  expect_error(som_scene(embedded_map, "embedding"), "newdata", class = "somatlas_error")
})
