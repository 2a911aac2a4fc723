test_that("every view of every kind of grid draws without warnings", {
  grids <- list(
    c(1, 1), c(1, 5), c(7, 11), som_grid(c(5, 1), "rect"), som_grid(c(11, 7), "rect"), som_grid(9),
    som_grid(c(3, 3, 2)), som_grid(c(6, 4), wrap = TRUE), som_grid(c(60, 50), "rect")
  )
  for (grid in grids) {
    map <- fit_country_map(grid, countries[1:7])
    for (type in c(grid_views, "world")) {
      expect_silent(with_test_device(plot(map, type)))
    }
  }
})

test_that("no view of any grid warns or changes par() or the RNG state", {
  skip_on_cran()
  grids <- c(test_grids[-c(1, 6, 10)], list(c(1, 1), som_grid(40, wrap = TRUE)))
  maps <- lapply(grids, fit_iris_map)
  set.seed(1)
  seed <- .Random.seed
  with_test_device({
    old_par <- par(no.readonly = TRUE)
    for (map in maps) {
      expect_silent(for (view in test_views) do.call(plot, c(list(map), view)))
    }
    expect_equal(par(no.readonly = TRUE), old_par)
  })
  expect_identical(.Random.seed, seed)
})

test_that("every view draws for every kind of data and training", {
  skip_on_cran()
  skip_if_not_installed("Matrix")
  incomplete <- iris
  incomplete[cbind(c(1:40, 7, 7, 7), c(rep(1:4, 10), 1, 2, 4))] <- NA
  others <- list(
    som_fit(incomplete, c(5, 4), y = "Species"),
    som_fit(Matrix::Matrix(as.matrix(iris[1:4]), sparse = TRUE), c(5, 4), y = iris$Species),
    som_fit(iris, c(5, 4), y = "Species", method = som_online(steps = 500)),
    som_continue(fit_iris_map(), iris[1:60, ])
  )
  maps <- c(
    lapply(others, som_cluster, 3),
    lapply(distance_names, function(distance) fit_iris_map(distance = distance)),
    list(
      fit_iris_map(vars = list(a = 1:2, b = 3:4)), fit_iris_map(reduce = som_reduce("pca", 2)),
      fit_iris_map(scale = "rank"), fit_iris_map(supervise = 0.5)
    )
  )
  views <- lapply(test_views, function(view) replace(view, view %in% "Species", "class"))
  for (map in maps) {
    expect_silent(with_test_device(for (view in views) do.call(plot, c(list(map), view))))
  }
})

test_that("degenerate tables draw without warnings", {
  tables <- list(
    iris[1, 1:4], iris[1], cbind(iris[1:2], same = 100, none = NA_real_), iris[1:4] * 1e200,
    rbind(iris[1:4], NA)
  )
  for (table in tables) {
    map <- som_fit(table)
    for (type in grid_views) {
      expect_silent(with_test_device(plot(map, type, labels = TRUE)))
    }
  }
})

test_that("any page size draws without warnings", {
  map <- fit_country_map()
  for (inches in list(c(0.3, 0.3), c(1, 1), c(12, 1), c(1, 12), c(30, 20))) {
    for (type in c(grid_views, "world")) {
      expect_silent(with_test_device(plot(map, type), inches[1], inches[2]))
    }
  }
})

test_that("plot() returns the map invisibly and preserves par() and the RNG state", {
  map <- fit_country_map()
  set.seed(1)
  seed <- .Random.seed
  for (type in c(grid_views, "world")) {
    with_test_device({
      plot(1:10, log = "y")
      old_par <- par(no.readonly = TRUE)
      expect_identical(expect_invisible(plot(map, type)), map)
      expect_equal(par(no.readonly = TRUE), old_par)
    })
  }
  expect_identical(.Random.seed, seed)
})

test_that("a plot region that the user set is restored", {
  with_test_device({
    par(plt = c(0.2, 0.7, 0.3, 0.8))
    plot(fit_country_map())
    expect_equal(par("plt"), c(0.2, 0.7, 0.3, 0.8))
  })
})

test_that("headings can be omitted, and long ones wrap", {
  map <- fit_country_map()
  text <- get_drawn_text(plot(map, "hits", main = "", subtitle = "", labels = FALSE))
  expect_identical(text[1], "Rows per unit")
  long <- paste(rep("word", 40), collapse = " ")
  lines <- grep("word", get_drawn_text(plot(map, main = long)), value = TRUE)
  expect_gt(length(lines), 1)
  expect_identical(paste(lines, collapse = " "), long)
})

test_that("each plot takes one figure of par(mfrow = )", {
  map <- fit_country_map()
  with_test_device({
    par(mfrow = c(2, 2))
    plot(map, "planes")
    expect_identical(par("mfg"), c(1L, 1L, 2L, 2L))
    plot(map, "world")
    plot(1:3)
    expect_identical(par("mfg"), c(2L, 1L, 2L, 2L))
  })
})

test_that("a resized plot is laid out as if it had been drawn at that size", {
  map <- fit_country_map()
  recorded <- with_test_device(width = 3, height = 2, {
    grDevices::dev.control("enable")
    plot(map)
    grDevices::recordPlot()
  })
  replayed <- get_drawn_text(grDevices::replayPlot(recorded), 12, 8)
  expect_identical(replayed, get_drawn_text(plot(map), 12, 8))
  expect_true(all(countries$iso3 %in% unlist(strsplit(replayed, ", "))))
})

test_that("user text is drawn literally, with fallbacks for missing glyphs", {
  ids <- c("</script><b>", "a\"b", "C\u00f4te d'Ivoire", "\u65e5\u672c", "alpha^2")
  data <- stats::setNames(data.frame(ids, 1:5), c("id", "sqrt(x) \u65e5"))
  map <- som_fit(data, c(2, 1), id = "id")
  expect_silent(text <- get_drawn_text(plot(map, "planes", labels = TRUE, main = "pi %in% x")))
  expect_true(all(c(ids[c(1, 2, 5)], "??", "sqrt(x) ?", "pi %in% x") %in% text))
  expect_match(text, "^C.+te d'Ivoire$", all = FALSE)
})

test_that("a grown map draws its occupied cells, and no others", {
  outliers <- transform(iris[c(1, 60, 120), ], Sepal.Width = c(-20, 20, 40))
  map <- som_cluster(som_grow(fit_iris_map(c(5, 4)), outliers), 3)
  expect_gt(prod(map$grid$size), length(map$hits))
  cells <- get_shapes(get_first_layer(som_scene(map), "polygons"))
  expect_equal(t(vapply(cells, colMeans, numeric(2))), get_grid_positions(map$grid))
  views <- Filter(function(view) !identical(view, "training"), test_views)
  expect_silent(with_test_device(for (view in views) do.call(plot, c(list(map), view))))
})
