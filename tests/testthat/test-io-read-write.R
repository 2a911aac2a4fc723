test_that("som_write() takes the format from `format` or the extension; som_read() detects it", {
  map <- fit_small_map(scale = "none")
  file <- withr::local_tempfile(fileext = ".txt")
  expect_somatlas_error(som_write(map, file), "must end in .cod")
  expect_false(file.exists(file))
  expect_identical(suppressMessages(som_write(map, file, "esom")), file)
  expect_identical(readLines(file, 1), "% 3\t4")
  expect_identical(som_read(file)$grid, map$grid)
})

test_that("som_write() reports the metadata that other programs ignore", {
  file <- withr::local_tempfile(fileext = ".cod")
  expect_silent(som_write(fit_small_map(scale = "none"), file))
  expect_message(som_write(fit_small_map(distance = "manhattan"), file), "scaling and distance")
  expect_message(som_write(fit_small_map(scale = "none"), file, "esom"), "hexagonal cells")
})

test_that("som_write() names the features that no format supports", {
  expect_somatlas_error(
    get_written_lines(som_fit(iris, c(2, 2, 2))), "SOM_PAK files cannot hold a block"
  )
  expect_somatlas_error(
    get_written_lines(fit_small_map(reduce = som_reduce("pca", 2)), "wts"), "a reduction"
  )
  expect_somatlas_error(
    get_written_lines(som_fit(~ log(b) + a, generate_measurements())), "formula"
  )
  expect_somatlas_error(get_written_lines(som_fit(eurodist)), "a map of distances")
  outlier <- data.frame(a = 90, b = 90, c = 0)
  grown <- suppressWarnings(som_grow(fit_small_map(), outlier, 3), classes = "somatlas_warning")
  expect_somatlas_error(get_written_lines(grown), "grown grid")
})

test_that("`grid` sets the shape and wrap that a file does not specify", {
  grid <- som_grid(c(3, 2), wrap = TRUE)
  expect_identical(read_map_lines(wts_lines, grid)$grid, grid)
  expect_somatlas_error(read_map_lines(wts_lines, c(2, 3)), "the file's map is 3 x 2")
})

test_that("unnamed columns are matched by position, ignoring label columns", {
  unnamed <- read_map_lines(wts_lines)
  named <- read_map_lines(c(cod_lines, "#n p q"))
  lines <- c("2", "5 50 a", "2 20 b")
  expect_identical(unname(predict(unnamed, read_data_lines(c(lines, "#n q p")))), c(5L, 2L))
  expect_identical(unname(predict(named, read_data_lines(lines), "unit")), c(5L, 2L))
  expect_somatlas_error(predict(named, read_data_lines(c(lines, "#n a b"))), "no column \"p\"")
})

mutate_lines <- function(lines) {
  line <- sample(length(lines), 1)
  tokens <- strsplit(lines[line], "[ \t]+")[[1]]
  token_index <- sample(length(tokens), 1)
  edge_tokens <- c(
    0, -1, 1, 2, 0.5, 1e9, 3e9, 1e300, 1e-300, "x", "", "%", "#", "#n", "rect", "muted"
  )
  set_line <- function(tokens) replace(lines, line, paste(tokens, collapse = " "))
  switch(sample(6, 1),
    lines[-line],
    append(lines, lines[line], sample(length(lines), 1)),
    lines[seq_len(line)],
    set_line(append(tokens, sample(edge_tokens, 1), token_index)),
    set_line(replace(tokens, token_index, sample(edge_tokens, 1))),
    set_line(replace(tokens, token_index, sample(tokens, 1)))
  )
}

test_that("a mutated file gives a usable result or an error with a line number", {
  withr::local_seed(1)
  rows <- cbind(iris[seq(1, 150, 30), ], y = c("p", "q", "p", "q", "q"), same = 1)
  layers <- list(a = c(1:2, 7), b = 3:5)
  map <- som_fit(rows, c(2, 2), "y", vars = layers, scale = "rank", distance = distance_names[1:2])
  maps <- list(
    cod_lines, wts_lines, get_written_lines(map), get_written_lines(som_cluster(map, 2), "wts")
  )
  samples <- c(maps, list(dat_lines, lrn_lines))
  outcomes <- vapply(seq_len(600), function(iteration) {
    kind <- iteration %% length(samples) + 1
    file <- write_temp_file(mutate_lines(samples[[kind]]))
    if (iteration %% 5 == 0) {
      bytes <- readBin(file, "raw", 1e5)
      writeBin(replace(bytes, sample(length(bytes), 1), as.raw(sample(0:255, 1))), file)
    }
    read_file <- function() if (kind > 4) som_read_data(file) else summary(som_read(file))$columns
    tryCatch(class(read_file()), somatlas_error = function(error) {
      substr(conditionMessage(error), 1, 4)
    })
  }, "")
  expect_setequal(outcomes, c("data.frame", "Line"))
})
