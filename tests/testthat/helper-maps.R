# Test data, grids and small maps.

generate_rows <- function(row_count, column_count = 3, na_fraction = 0) {
  add_missing_values(matrix(rnorm(row_count * column_count), row_count), na_fraction)
}

add_missing_values <- function(x, fraction) {
  replace(x, runif(length(x)) < fraction, NA)
}

# Three random columns with different scales and skewness, without ties.
generate_measurements <- function(rows = 60) {
  withr::with_seed(1, data.frame(a = rnorm(rows, 10, 3), b = rexp(rows), c = runif(rows, 0, 500)))
}

fit_small_map <- function(x = generate_measurements(), ...) {
  som_fit(x, c(4, 3), ...)
}

fit_initial_map <- function(x, grid, ...) {
  som_fit(x, grid, ..., method = som_batch(epochs = 0))
}

new_chain_map <- function(codes, rows = codes) {
  new_map_with_codes(codes, som_grid(NROW(codes)), rows)
}

new_worked_chain <- function() {
  new_chain_map(c(0, 10, 1), rows = c(0.4, 9))
}

# Returns the codes after batch training on unscaled rows.
fit_batch_codes <- function(rows, codes, grid, ...) {
  unname(som_codes(som_fit(rows, grid, scale = "none", init = codes, method = som_batch(...))))
}

test_grids <- list(
  `hex 11x7` = som_grid(c(11, 7)),
  `hex 7x11` = som_grid(c(7, 11)),
  `hex 1x6` = som_grid(c(1, 6)),
  `hex 6x1` = som_grid(c(6, 1)),
  `hex cylinder` = som_grid(c(7, 5), wrap = c(TRUE, FALSE)),
  `hex cylinder wrapped in y` = som_grid(c(5, 6), wrap = c(FALSE, TRUE)),
  `hex torus` = som_grid(c(7, 6), wrap = TRUE),
  `narrow hex torus` = som_grid(c(2, 2), wrap = TRUE),
  `rect 11x7` = som_grid(c(11, 7), "rect"),
  `rect 7x11 with 4 neighbors` = som_grid(c(7, 11), "rect", neighbors = 4),
  `rect torus` = som_grid(c(6, 5), "rect", wrap = TRUE),
  `narrow rect torus` = som_grid(c(5, 2), "rect", wrap = TRUE),
  chain = som_grid(13),
  ring = som_grid(12, wrap = TRUE),
  block = som_grid(c(4, 3, 5)),
  `wrapped block` = som_grid(c(3, 4, 2, 2), wrap = c(TRUE, FALSE, FALSE, TRUE))
)

generate_codes <- function(grid, column_count = 3) {
  generate_rows(prod(grid$size), column_count)
}

read_lines_as_csv <- function(lines, ...) {
  utils::read.csv(text = lines, ...)
}

get_csv_lines <- function(x, ...) {
  utils::capture.output(utils::write.csv(x, ...))
}

# What print() shows, on one line.
capture_printed <- function(x) {
  gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))
}

# A map whose codes are exactly `codes`.
new_map_with_codes <- function(codes, grid, rows = codes) {
  som_fit(rows, grid, scale = "none", init = codes, method = som_batch(epochs = 0))
}

# A short deterministic schedule for each method, with every parameter explicit.
short_methods <- list(
  batch = som_batch(3, c(2, 0.7)),
  online = som_online(150, c(0.5, 0.1), c(2, 0.7), order = "given")
)

# The fraction of rows that are in the most common class of their unit.
compute_purity <- function(units, classes) {
  sum(apply(table(units, classes), 1, max)) / length(units)
}

# The maximum color distance between adjacent units of a 40x40 map.
compute_max_code_step <- function(colors, method) {
  map <- som_fit(colors, som_grid(c(40, 40), "rect"), scale = "none", method = method)
  max(som_umatrix(map, full = TRUE)[c(TRUE, FALSE), c(FALSE, TRUE)])
}
