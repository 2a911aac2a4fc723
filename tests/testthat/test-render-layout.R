test_that("cells keep their size from view to view", {
  for (size in list(c(11, 7), c(7, 11))) {
    map <- fit_country_map(size)
    scales <- vapply(c("umatrix", "hits", "colors"), function(type) {
      lay_out_test_scene(som_scene(map, type))$panels$scale
    }, numeric(1))
    expect_length(unique(scales), 1)
  }
})

test_that("the legend goes below a wide map and beside a tall one", {
  expect_false(lay_out_test_scene(som_scene(fit_country_map(c(12, 6))))$beside)
  expect_true(lay_out_test_scene(som_scene(fit_country_map(c(7, 11))))$beside)
})

test_that("panels and legends stay on the page and do not overlap", {
  map <- fit_country_map()
  for (inches in list(c(7, 5), c(5, 4), c(12, 8), c(3, 8))) {
    for (type in c(grid_views, "world")) {
      scene <- som_scene(map, type)
      layout <- lay_out_test_scene(scene, inches)
      boxes <- c(layout$panels$frames, if (!is.null(scene$legend)) list(layout$legend))
      boxes <- do.call(rbind.data.frame, boxes)
      right <- boxes$left + boxes$width
      bottom <- boxes$top + boxes$height
      expect_gt(min(boxes$left, layout$headings$top), 0)
      expect_lt(max(right / inches[1], bottom / inches[2]), 72)
      before <- outer(right, boxes$left, "<=") | outer(bottom, boxes$top, "<=")
      expect_true(all((before | t(before))[upper.tri(before)]))
    }
  }
})

test_that("39 planes fit on one page with untruncated titles", {
  data <- matrix(sin(1:3900), 100, dimnames = list(NULL, paste0("some_indicator_", 1:39)))
  tiles <- lay_out_test_scene(som_scene(som_fit(data, c(11, 7)), "planes"))$panels
  expect_identical(tiles$titles, colnames(data))
  expect_gt(tiles$scale, 3.5)
})

test_that("a chart has labeled axes, and y grows upward", {
  line <- new_path_layer(c(1:3, NA), c(10, 30, 20, NA), "black", width = 1)
  x_axis <- new_axis("Step", 1:3, counts = TRUE)
  panel <- new_chart_panel(list(line), x_axis, new_axis("Cost", line$y))
  scene <- new_scene("Chart", "", list(panel))
  expect_true(all(c("Step", "Cost", "2", "30") %in% get_drawn_text(render_base(scene))))
  to_page <- new_page_transform(panel, lay_out_test_scene(scene)$panels$frames[[1]], 1)
  expect_lt(to_page$y(30), to_page$y(10))
})

test_that("keys that overflow a line form columns", {
  expect_identical(flow_boxes(c(10, 20, 10), 50, 5), list(x = c(0, 15, 40), line = c(1, 1, 1)))
  expect_identical(flow_boxes(c(10, 20, 10), 40, 5), list(x = c(0, 0, 25), line = c(1, 2, 1)))
})
