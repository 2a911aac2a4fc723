# Run time by option, by data distribution, for small inputs and by thread count.
# Usage: Rscript bench/options.R DATA

source("bench/timing.R")
set.seed(1)
cells <- read_cells(data_directory)
digits <- read_digits(data_directory)

time_options <- function(x, side) {
  incomplete <- replace(x, sample(length(x), length(x) / 10), NA)
  data_frame <- as.data.frame(x)
  weights <- stats::runif(nrow(x))
  torus <- som_grid(c(side, side), "rect", wrap = TRUE)
  jobs <- list(
    missing = function() fit_textbook(incomplete, side),
    weights = function() fit_textbook(x, side, weights = weights),
    cosine = function() fit_textbook(x, side, distance = "cosine"),
    data_frame = function() fit_textbook(data_frame, side),
    hex = function() fit_textbook(x, side, c(side, side)),
    torus = function() fit_textbook(x, side, torus),
    one_thread = function() fit_textbook(x, side, threads = 1)
  )
  reference <- measure_seconds(function() fit_textbook(x, side), 5)
  c(reference_s = reference, vapply(jobs, measure_seconds, 0) / reference)
}
show_table("Time of the textbook fit, relative to the fit without the option", list(
  `cells 10x10` = time_options(cells, 10),
  `cells 30x30` = time_options(cells, 30),
  `digits 10x10` = time_options(digits, 10)
))

generate_tables <- function(row_count, column_count) {
  sample_normal <- function(count) matrix(stats::rnorm(count * column_count), count)
  clustered <- 5 * sample_normal(20)[sample(20, row_count, TRUE), ] + sample_normal(row_count)
  list(
    clustered = clustered,
    uniform = matrix(stats::runif(row_count * column_count), row_count),
    heavy_tailed = matrix(stats::rt(row_count * column_count, 1.5), row_count),
    duplicates = sample_normal(50)[sample(50, row_count, TRUE), ],
    sorted = clustered[order(clustered[, 1]), ],
    outlier = replace(clustered, 1, 1e12)
  )
}
measure_speedups <- function(row_count, column_count, side) {
  vapply(generate_tables(row_count, column_count), function(x) {
    run_baseline(x, side)$fit / measure_seconds(function() fit_textbook(x, side))
  }, 0)
}
show_table("Times faster than the baseline on synthetic data", list(
  `200,000 x 3, 20x20` = measure_speedups(2e5, 3, 20),
  `100,000 x 30, 10x10` = measure_speedups(1e5, 30, 10),
  `50,000 x 30, 40x40` = measure_speedups(5e4, 30, 40),
  `20,000 x 300, 20x20` = measure_speedups(2e4, 300, 20)
))

map <- som_fit(countries, id = "iso3")
one_row <- countries[1, ]
show_table("Milliseconds", list(small = 1000 * c(
  fit_countries = measure_seconds(function() som_fit(countries, id = "iso3"), 11),
  predict_one_row = measure_seconds(function() for (i in 1:100) predict(map, one_row)) / 100
)))

long <- matrix(stats::rnorm(1e6 * 30), 1e6)

# Amdahl's law for two threads. It also counts waiting and shared memory bandwidth.
measure_serial_share <- function(x, side) {
  grid <- make_square_grid(side)
  time_fit <- function(threads) {
    measure_seconds(function() som_fit(x, grid, scale = "none", threads = threads))
  }
  speedup <- time_fit(1) / time_fit(2)
  c(speedup = speedup, serial_share = 2 / speedup - 1)
}
show_table("The default fit on two threads", list(
  `cells 10x10` = measure_serial_share(cells, 10), `cells 30x30` = measure_serial_share(cells, 30),
  `cells 100x100` = measure_serial_share(cells, 100),
  `digits 20x20` = measure_serial_share(digits, 20),
  `1,000,000 x 30, 40x40` = measure_serial_share(long, 40)
))
