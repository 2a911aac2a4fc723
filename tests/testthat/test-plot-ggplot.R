skip_if_not_installed("ggplot2")

draw_ggplot <- function(map, view) {
  plot <- do.call(ggplot2::autoplot, c(list(map), view))
  print(plot)
  plot
}

test_that("every view is a ggplot that draws without warnings and preserves the RNG state", {
  skip_on_cran()
  maps <- lapply(list(c(7, 6), som_grid(c(3, 3, 2), wrap = TRUE)), fit_iris_map)
  set.seed(1)
  seed <- .Random.seed
  with_test_device(for (map in maps) {
    for (view in test_views) expect_s3_class(expect_silent(draw_ggplot(map, view)), "ggplot")
  })
  expect_identical(.Random.seed, seed)
})

test_that("edge-case grids and every fill of the world map draw without warnings", {
  skip_on_cran()
  incomplete <- countries
  incomplete[incomplete$iso3 == "BRA", 4:12] <- NA
  map <- som_cluster(fit_country_map(data = incomplete), 3)
  with_test_device({
    for (fill in c("similarity", "cluster", "urban")) {
      expect_silent(draw_ggplot(map, list("world", fill)))
    }
    for (grid in list(c(1, 1), som_grid(40), som_grid(c(51, 50), "rect"))) {
      edge_case_map <- fit_iris_map(grid)
      for (view in c("umatrix", "planes", "clusters")) {
        expect_silent(draw_ggplot(edge_case_map, view))
      }
    }
  })
})

test_that("cells have the positions of som_units() and the colors of the base plot", {
  map <- fit_iris_map()
  for (type in c("umatrix", "classes", "colors")) {
    cells <- ggplot2::layer_data(ggplot2::autoplot(map, type))
    expect_equal(as.vector(tapply(cells$x, cells$group, mean)), som_units(map)$x)
    expect_equal(as.vector(tapply(-cells$y, cells$group, mean)), som_units(map)$y)
    expected <- col2rgb(get_first_layer(som_scene(map, type), "polygons")$fill)
    expect_lt(max(abs(col2rgb(cells$fill[!duplicated(cells$group)]) - expected)), 8)
  }
})

test_that("users can replace the fill scale and add layers", {
  map <- fit_iris_map()
  get_fills <- function(type, scale) {
    ggplot2::layer_data(suppressMessages(ggplot2::autoplot(map, type) + scale))$fill
  }
  colors <- c("red", "green", "blue")
  expect_setequal(get_fills("classes", ggplot2::scale_fill_manual(values = colors)), colors)
  expect_true("#FF0000" %in% get_fills("umatrix", ggplot2::scale_fill_gradient(high = "red")))
  points <- ggplot2::geom_point(ggplot2::aes(.data$.x, .data$.y), som_rows(map))
  plot <- ggplot2::autoplot(map) + points
  expect_equal(ggplot2::layer_data(plot, length(plot$layers))$x, som_rows(map)$.x)
})

test_that("labels are fitted to the size at which the plot is drawn", {
  plot <- ggplot2::autoplot(fit_country_map())
  expect_true(all(countries$iso3 %in% unlist(strsplit(get_drawn_text(print(plot), 12, 8), ", "))))
  expect_match(get_drawn_text(print(plot), 4.5, 3.5), "\\+[0-9]", all = FALSE)
  expect_true(hidden_labels_note %in% get_drawn_text(print(plot), 2, 2))
})

test_that("autoplot() draws a comparison of grids", {
  plot <- ggplot2::autoplot(som_compare(iris, list(c(3, 2), c(5, 4))))
  expect_match(expect_silent(get_drawn_text(print(plot))), "Recommended", all = FALSE)
})

test_that("a large raster is an indexed image with the pixels of the base plot", {
  map <- som_fit(iris[1:4], c(80, 70), method = som_batch(1))
  scene <- som_scene(map, "planes")
  plot <- ggplot2::autoplot(map, "planes")
  get_pixels <- function(plot) with_test_device(as.matrix(ggplot2::layer_grob(plot)[[2]]$raster))
  expected <- scene$panels[[2]]$layers[[1]]$fill
  pixels <- get_pixels(plot)
  expect_identical(is.na(pixels), is.na(expected))
  expect_lt(max(abs(col2rgb(pixels) - col2rgb(expected))), 8)
  expect_lt(nrow(ggplot2::layer_data(plot)), 4000)
  flipped <- get_pixels(suppressMessages(plot + ggplot2::coord_flip()))
  expect_identical(flipped, t(pixels[rev(seq_len(nrow(pixels))), rev(seq_len(ncol(pixels)))]))
  recolored <- suppressMessages(plot + ggplot2::scale_fill_gradient(high = "red"))
  expect_true("#FF0000" %in% get_pixels(recolored))
})
