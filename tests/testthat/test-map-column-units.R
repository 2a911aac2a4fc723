test_that("a column of a contingency table is at the unit with its largest share", {
  counts <- as.table(diag(40, 4) + 1) * c(4, 5, 6, 7)
  dimnames(counts) <- list(LETTERS[1:4], letters[1:4])
  map <- som_fit(counts, c(3, 2))
  expect_identical(som_units(map)$columns[predict(map)], letters[1:4])

  get_labels <- function(...) {
    layers <- som_scene(map, ...)$panels[[1]]$layers
    unlist(lapply(layers, function(layer) vapply(layer$labels, toString, "")))
  }
  expect_setequal(get_labels(), paste0("[", letters[1:4], "], ", LETTERS[1:4]))
  expect_setequal(get_labels(labels = TRUE), LETTERS[1:4])
  expect_null(som_units(som_fit(counts, c(3, 2), scale = "sd"))$columns)
})
