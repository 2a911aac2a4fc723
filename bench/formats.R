# Reads files that other programs wrote, and compares somatlas's results with theirs.
# Usage: Rscript bench/formats.R DATA

library(somatlas)
data_directory <- file.path(commandArgs(trailingOnly = TRUE)[1], "som_file_formats")
get_path <- function(...) file.path(data_directory, ...)

read_any <- function(file) {
  if (grepl("[.](cod|wts)([.]gz)?$", file)) som_read(file) else som_read_data(file)
}

variants <- list(
  crlf = function(lines) paste0(lines, "\r"),
  tabs = function(lines) gsub(" ", "\t", lines),
  blank_lines = function(lines) c(rbind("", lines), ""),
  bom = function(lines) c(paste0("\ufeff", lines[1]), lines[-1]),
  gzip = identity
)

is_read_identically <- function(file, variant) {
  copy <- file.path(tempdir(), paste0(basename(file), if (variant == "gzip") ".gz"))
  connection <- if (variant == "gzip") gzfile(copy, "wb") else file(copy, "wb")
  writeLines(variants[[variant]](readLines(file, warn = FALSE)), connection, useBytes = TRUE)
  close(connection)
  identical(read_any(copy), read_any(file))
}

files <- list.files(data_directory, "[.](cod|wts|dat|data|vis|lrn|cls|bm|umx)$", recursive = TRUE)
is_identical <- outer(
  stats::setNames(get_path(files), files), stats::setNames(nm = names(variants)),
  Vectorize(is_read_identically)
)
cat(
  sum(is_identical), "of", length(is_identical), "copies of", length(files),
  "files read identically to the originals\n"
)

# Both programs use zero-based grid coordinates.
compare_bmus <- function(map, newdata, column, row) {
  same <- predict(map, newdata, "unit") == row * map$grid$size[1] + column + 1
  cat(sum(same), "of", length(same), "BMUs are the same\n")
  all(same)
}

map <- som_read(get_path("som_pak", "ex_trained.cod"))
error <- som_quality(map, som_read_data(get_path("som_pak", "ex.dat")))$quantization
cat(sprintf("SOM_PAK: quantization error %.6f, where it gives 3.571006; ", error))
expected <- som_read_data(get_path("som_pak", "ex_fdy.vis"))
som_pak <- compare_bmus(
  map, som_read_data(get_path("som_pak", "ex_fdy.dat")), expected$V1, expected$V2
)

map <- som_read(get_path("esom", "somoclu_hepta.wts"))
heights <- t(som_read_data(get_path("esom", "somoclu_hepta.umx")))
max_difference <- max(abs(som_umatrix(map) - c(heights)))
cat(sprintf("somoclu: the U-matrix differs by up to %.1g; ", max_difference))
expected <- som_read_data(get_path("esom", "somoclu_hepta.bm"))
somoclu <- compare_bmus(
  map, som_read_data(get_path("esom", "Hepta.lrn")), expected$column, expected$row
)

stopifnot(is_identical, abs(error - 3.571006) < 1e-6, som_pak, max_difference < 1e-5, somoclu)
