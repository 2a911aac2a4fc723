# Sample files and helpers for the tests of file formats and kohonen conversion.

write_temp_file <- function(lines, extension = "dat", line_ending = "\n", frame = parent.frame()) {
  file <- withr::local_tempfile(fileext = paste0(".", extension), .local_envir = frame)
  writeBin(charToRaw(enc2utf8(paste0(lines, line_ending, collapse = ""))), file)
  file
}

get_written_lines <- function(map, extension = "cod") {
  file <- withr::local_tempfile(fileext = paste0(".", extension))
  suppressMessages(som_write(map, file))
  readLines(file, encoding = "UTF-8")
}

read_map_lines <- function(lines, ...) {
  som_read(write_temp_file(lines), ...)
}

read_data_lines <- function(lines, extension = "dat", ...) {
  som_read_data(write_temp_file(lines, extension), ...)
}

round_trip_map <- function(map, extension = "cod") {
  read_map_lines(get_written_lines(map, extension))
}

# A 3 x 2 map whose unit k has the code (k, 10 k).
cod_lines <- c(
  "2 hexa 3 2 bubble", "1 10 low", "2 20", "3 30", "4 40", "5 50", "6 60 high top"
)
wts_lines <- c("%2 3", "%2", "1 10", "2 20", "3 30", "4 40", "5 50", "6 60")
dat_lines <- c("3", "#n a b c", "1.5 x -2 one", "# A remark", "4 5e-1 NaN two #", "7 8 9")
lrn_lines <- c(
  "# A remark", "% 2", "% 4", "% 9\t1\t3\t1", "% Key\tleaf width\tkind\tb",
  "7\t1.5\t2\tNaN", "9\t4\t1\t6"
)

kohonen_grids <- list(
  `hex 9x7` = som_grid(c(9, 7)),
  `hex 8x6` = som_grid(c(8, 6)),
  `hex torus` = som_grid(c(8, 6), wrap = TRUE),
  `rect 9x7` = som_grid(c(9, 7), "rect"),
  `rect torus` = som_grid(c(8, 6), "rect", wrap = TRUE)
)

# Each unit's mean distance to the codes of the units that kohonen counts as its neighbors.
compute_kohonen_umatrix <- function(object) {
  adjacent <- abs(kohonen::unit.distances(object$grid) - 1) < 1e-6
  unname(rowSums(as.matrix(stats::dist(object$codes[[1]])) * adjacent) / rowSums(adjacent))
}

# Returns the map's unit number for each of kohonen's units, matched by code only.
match_units_by_code <- function(object, map) {
  codes <- som_codes(map, scaled = TRUE)[, seq_len(ncol(object$codes[[1]])), drop = FALSE]
  unname(apply(object$codes[[1]], 1, function(code) which.min(colSums((t(codes) - code)^2))))
}
