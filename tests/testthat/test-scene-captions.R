tiers <- c("First tier", "Second tier", "Third tier")
named_map <- som_relabel(som_cluster(fit_country_map(), 3), tiers)

test_that("each cluster's name lies on its region, in every view of the grid", {
  positions <- get_grid_positions(named_map$grid)
  for (type in c("umatrix", "clusters", "hits", "planes", "codes", "error", "colors")) {
    layer <- get_caption_layer(som_scene(named_map, type)$panels[[1]])
    distances <- outer(layer$x, positions[, 1], "-")^2 + outer(layer$y, positions[, 2], "-")^2
    clusters <- get_unit_clusters(named_map)[max.col(-distances, "first")]
    expect_identical(unlist(layer$labels), as.character(clusters))
    expect_setequal(unlist(layer$labels), tiers)
  }
  expect_null(get_caption_layer(som_scene(named_map, borders = FALSE)$panels[[1]]))
})

test_that("row labels stay clear of the names", {
  panel <- som_scene(named_map)$panels[[1]]
  scale <- 40
  list_text_boxes <- function(layer) {
    fit <- fit_label_lists(layer, scale, 9, measure_monospace_text)
    index <- fit$lines$list_index
    data.frame(
      x = scale * layer$x[index], y = scale * layer$y[index] + fit$lines$offset,
      width = measure_monospace_text(fit$lines$text, fit$size), height = fit$size
    )
  }
  labels <- list_text_boxes(get_layer(panel, "text"))
  expect_gt(nrow(labels), 100)
  expect_equal(sum(compute_box_overlaps(labels, list_text_boxes(get_caption_layer(panel)))), 0)
})

test_that("the world map's legend has the names", {
  expect_identical(som_scene(named_map, "world", "cluster")$legend$keys$label[1:3], tiers)
  layer <- get_caption_layer(som_scene(named_map, "world")$legend$panels[[1]])
  expect_setequal(unlist(layer$labels), tiers)
})

test_that("both renderers draw the names", {
  skip_if_not_installed("ggplot2")
  expect_true(all(tiers %in% get_drawn_text(plot(named_map, "error"))))
  expect_true(all(tiers %in% get_drawn_text(print(ggplot2::autoplot(named_map, "error")))))
})
