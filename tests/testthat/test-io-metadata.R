# Appends a metadata comment for each string in `...` to `cod_lines`. The first is on line 9.
read_with_metadata <- function(...) {
  read_map_lines(c(cod_lines, paste("#somatlas", c(paste("notes 1", ...length()), ...))))
}

test_that("predictions are unchanged by a round trip through either format", {
  rows <- cbind(iris, same = 3, day = as.Date("2020-01-01") + 1:150, name = paste0("n", 1:150))
  rows$Sepal.Width[c(2, 70)] <- NA
  layers <- list(sepal = 1:2, petal = 3:4)
  fit <- function(grid = c(5, 4), ...) som_fit(rows, grid, ..., method = som_batch(5))
  maps <- list(
    fit(id = "name"), fit(scale = "rank"), fit(scale = "robust", distance = "manhattan"),
    fit(distance = "cosine"), fit(vars = c("Species", "day", "Sepal.Width")),
    fit(importance = c(Sepal.Length = 0, Petal.Width = 3)),
    fit(vars = layers), fit(vars = layers, distance = c("chebyshev", "tanimoto")),
    fit(y = "Species", supervise = 0.3), fit(y = "Petal.Width"), som_cluster(fit(), 3),
    fit(som_grid(c(5, 4), wrap = TRUE)), fit(som_grid(c(5, 3), "rect", c(TRUE, FALSE), 4)),
    fit(som_grid(7, wrap = TRUE)), fit(c(1, 1))
  )
  for (map in maps) {
    for (extension in c("cod", "wts")) {
      restored <- round_trip_map(map, extension)
      expect_identical(restored$grid, map$grid)
      expect_equal(som_codes(restored), som_codes(map), tolerance = 1e-12)
      expect_equal(som_rows(restored, rows), som_rows(map, rows), tolerance = 1e-12)
      expect_equal(som_units(restored)[-4], som_units(map)[-4], tolerance = 1e-12)
      expect_equal(restored$labels$estimates, map$labels$estimates, ignore_attr = TRUE)
    }
  }
})

test_that("names and labels with special characters round-trip as text", {
  labels <- c(hostile_labels, "two words", "weight=2", "a\n1 2", "%20", "#", "stop('run')")
  rows <- stats::setNames(as.data.frame(diag(length(labels))), labels)
  map <- som_fit(rows, c(4, 3), y = labels, init = diag(12), method = som_batch(0))
  for (extension in c("cod", "wts")) {
    restored <- round_trip_map(map, extension)
    expect_identical(colnames(som_codes(restored)), labels)
    expect_identical(as.character(predict(restored, rows)), labels)
  }
  expect_identical(colnames(som_codes(read_map_lines(c(cod_lines, "#n a%20b c")))), c("a%20b", "c"))
})

test_that("a label edited in the file overrides the stored class", {
  lines <- get_written_lines(som_fit(Species ~ ., iris, c(3, 2)))
  last_code <- length(lines) - 1
  lines[last_code] <- sub("[a-z]+$", "other", lines[last_code])
  map <- read_map_lines(lines)
  expect_identical(as.character(predict(map, som_codes(map)[6, ], "class")), "other")
})

test_that("missing, unknown or invalid metadata is reported with its line", {
  expect_identical(read_with_metadata("wrap 1 0")$grid$wrap, c(TRUE, FALSE))
  expect_somatlas_error(
    read_with_metadata("wrap 1 0", "center 1"), "^Line 10 .*metadata for \"center\""
  )
  expect_somatlas_error(
    read_with_metadata("multiplier 1 0"), "^Line 9 .*metadata for \"multiplier\""
  )
  expect_somatlas_error(read_with_metadata("radius exp(1)"), "^Line 9 .*found \"exp\\(1\\)\"")
  expect_somatlas_error(read_with_metadata("codes 1"), "^Line 9 .*unknown")
  expect_somatlas_error(read_with_metadata("neighbors 4"), "^Line 9 .*`neighbors` must be 6")
  expect_somatlas_error(
    read_map_lines(c(cod_lines, "#somatlas notes 3 0")), "^Line 8 .*later somatlas"
  )
  lines <- get_written_lines(fit_small_map())
  expect_somatlas_error(read_map_lines(lines[!grepl("multiplier", lines)]), "^Line 3 .*declares")
})

test_that("an invalid field is reported at the line of its metadata key", {
  # The last comment of each case is the invalid one.
  layers <- c("layers a b", "layer_distances euclidean euclidean", "importance 1 1")
  two_metrics <- c(layers, "distance euclidean manhattan")
  estimates <- paste("estimates", strrep("1 0 ", 6))
  cases <- list(
    "size 2 2", "size 3 2 1", "size -3 -2", "size 6", "shape round", "shape hex rect", "wrap 1",
    "wrap 2 0", "kernel cone", "kernel mexican_hat", "kernel gaussian bubble", "radius -1",
    "radius 1 2", "variables a", "variables a a", "level_counts 1", "level_counts 3e9 0",
    "levels a", "measures days", "status active", "status active other", "status muted muted",
    "status active muted", "scale other", "scale sd sd", "scale rank", c(layers, "scale sd sd sd"),
    "center 1", "center 1e300 0", "multiplier 1", "multiplier 1 0", "multiplier 1 -1",
    "knot_counts 2 0", "knot_counts 0", "knots 1 2", "ranks 0 1",
    c("knot_counts 1 0", "ranks 0", "knots 1"), c("knot_counts 2 0", "ranks 0 1", "knots 1 1"),
    c("knot_counts 2 0", "knots 1 2", "ranks 1 0"), "distance other", "distance cosine cosine",
    "widths 1", "widths 1 1", c(two_metrics, "widths 1 1", "weights 1"), "weights 0", "layers a",
    "layer_distances cosine", "importance 1", c(layers[-2], "layer_distances cosine other"),
    c(layers[-3], "importance 1"), "id a b", "row_weights a b", "estimates 1", "classes a b",
    "label_counts 3", "labels a", "clusters 1 2", c("clusters 1 1 1 2 2 2", "cluster_method other"),
    c("cluster_method ward", "clusters 1 1 1 3 3 3"), c("cluster_method ward", "clusters 1 2"),
    c("cluster_method ward", "clusters 1 1 1 2 2 2.5"),
    c("labels a a a a a a", "label_counts 1 1 1 1 1 1", estimates, "classes a a"),
    c("labels a a a a a a", "label_counts 1 1 1 1 1 1", estimates, "classes a b", "outcome y z")
  )
  for (comments in cases) {
    key <- sub(" .*", "", comments[length(comments)])
    expect_error(
      do.call(read_with_metadata, as.list(comments)),
      sprintf("^Line %d .*metadata for \"%s\"", 8 + length(comments), key),
      class = "somatlas_error", info = toString(comments)
    )
  }
})

test_that("files of every metadata version give their map's results", {
  files <- Sys.glob(test_path("fixtures", "files", "metadata-*"))
  expect_length(files, 2 * metadata_version)
  rows <- iris[c(1, 60, 90, 120, 150), ]
  for (map in lapply(files, som_read)) {
    expect_identical(unname(predict(map, rows, "unit")), c(1L, 2L, 2L, 3L, 5L))
    expect_identical(unname(predict(map, rows, "cluster")), c(2L, 1L, 1L, 1L, 1L))
    expect_identical(as.integer(predict(map, rows)), c(1L, 2L, 2L, 3L, 2L))
  }
})
