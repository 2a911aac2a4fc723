drop_stored_rows <- function(map) {
  map$rows <- NULL
  map
}

test_that("calls that need each row ask for `newdata`, and then give the usual result", {
  full <- som_fit(iris, c(5, 4))
  map <- drop_stored_rows(full)
  calls <- list(
    function(map, ...) predict(map, ...),
    function(map, ...) predict(map, type = "position", ...),
    function(map, ...) som_rows(map, ...),
    function(map, ...) som_quality(map, measures = "kaski_lagus", ...),
    function(map, ...) som_scene(map, "error", ...),
    function(map, ...) som_scene(map, "path", ...),
    function(map, ...) som_scene(map, labels = TRUE, ...),
    function(map, ...) som_scene(map, points = "Species", ...),
    function(map, ...) som_scene(map, "values", iris$Sepal.Width, ...),
    function(map, ...) som_scene(map, "classes", "Species", shares = TRUE, ...)
  )
  for (call in calls) {
    expect_somatlas_error(call(map), "`newdata`")
    expect_identical(call(map, newdata = iris), call(full, newdata = iris))
  }
  expect_somatlas_error(som_scene(map, "world"), "keeps no rows. For a world map")
})

test_that("calls that use unit statistics or the sample need no rows", {
  full <- som_cluster(som_fit(Species ~ ., iris, c(5, 4)), 3)
  map <- drop_stored_rows(full)
  calls <- list(
    som_units,
    function(map) summary(map)[c("quality", "columns", "clusters")],
    function(map) som_quality(map, measures = c("quantization", "trustworthiness")),
    function(map) som_cluster(map, 2)$clusters,
    function(map) som_novelty(map, iris),
    function(map) som_impute(map, replace(iris, cbind(1, 1), NA)),
    function(map) som_continue(map, iris),
    function(map) som_grow(map, iris, threshold = 1.5)
  )
  for (call in calls) expect_identical(call(map), call(full))
  for (type in c("umatrix", "planes", "hits", "colors", "clusters", "classes", "codes", "mesh")) {
    expect_identical(som_scene(map, type), som_scene(full, type), info = type)
  }
  expect_match(capture_printed(map), "Rows: 150, not kept", fixed = TRUE)
})

test_that("points are aggregated by unit, and a one-column mesh shows the sample", {
  map <- drop_stored_rows(som_fit(iris, c(5, 4)))
  keys <- som_scene(map, points = TRUE)$legend$keys
  expect_true(paste("Area shows rows, up to", max(map$hits)) %in% keys$label)
  chain <- som_fit(faithful$waiting, som_grid(6))
  expect_identical(som_scene(drop_stored_rows(chain), "mesh"), som_scene(chain, "mesh"))
})

test_that("the widget opens without rows", {
  skip_if_not_installed("htmlwidgets")
  full <- som_fit(iris, c(5, 4))
  widget <- som_explore(drop_stored_rows(full))
  expect_equal(c(widget$x$assignments[[1]]$counts), full$hits)
  expect_length(widget$x$rows$number, 0)
})
