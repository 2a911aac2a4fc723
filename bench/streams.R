# False alarms and detection on streams with five columns, in percent.
# Usage: Rscript bench/streams.R DATA [novelty] [drift]

source("bench/timing.R")

generate_normal <- function(row_count) matrix(rnorm(5 * row_count), row_count)

# Returns a generator of stationary AR(1) columns with unit variance.
make_series_generator <- function(coefficient) {
  function(row_count) {
    replicate(5, {
      innovations <- rnorm(row_count, sd = sqrt(1 - coefficient^2))
      as.vector(stats::filter(innovations, coefficient, "recursive", init = rnorm(1)))
    })
  }
}

make_stream_generators <- function() {
  cells <- read_cells(data_directory)[, 1:5]
  list(
    normal = generate_normal,
    lognormal = function(row_count) exp(generate_normal(row_count)),
    `three blobs` = function(row_count) {
      generate_normal(row_count) + 5 * diag(5)[sample(3, row_count, TRUE), ]
    },
    cytometry = function(row_count) cells[sample(nrow(cells), row_count, TRUE), ],
    `AR(1), 0.5` = make_series_generator(0.5),
    `AR(1), 0.9` = make_series_generator(0.9),
    `AR(1), 0.98` = make_series_generator(0.98),
    `AR(1), 0.98, plus noise` = function(row_count) {
      make_series_generator(0.98)(row_count) + generate_normal(row_count)
    }
  )
}

measure_novelty <- function() {
  continue_on <- function(row_count) {
    som_continue(som_fit(generate_normal(1000)), generate_normal(row_count), forget = TRUE)
  }
  series <- make_series_generator(0.98)
  cases <- list(
    `200 rows, ten times each` = function() som_fit(generate_normal(200)[rep(1:200, 10), ]),
    `200 rows, exponential weights` = function() som_fit(generate_normal(200), weights = rexp(200)),
    `forget, 10 rows` = function() continue_on(10),
    `forget, 50 rows` = function() continue_on(50),
    `AR(1), 0.98, 2,000 rows` = function() som_fit(series(2000))
  )
  t(sapply(cases, function(fit_map) {
    # Independent normal rows also have the marginal distribution of the series.
    rates <- replicate(20, {
      p <- som_novelty(fit_map(), generate_normal(5000))$p
      100 * c(mean(p <= 0.01), mean(p <= 0.05))
    })
    c(at_1 = mean(rates[1, ]), max_at_1 = max(rates[1, ]), at_5 = mean(rates[2, ]))
  }))
}

# Each of 10 maps of 2,000 rows tests a stationary stream of 40 windows of 500 rows. It then tests
# five streams of four windows, in each of which one column is shifted in the last window.
measure_drift <- function() {
  t(sapply(make_stream_generators(), function(generate) {
    100 * rowMeans(replicate(10, {
      map <- som_fit(generate(2000))
      stationary <- generate(20000)
      p <- som_drift(map, stationary, 500)$p
      is_detected <- vapply(1:5, function(column) {
        stream <- generate(2000)
        stream[1501:2000, column] <- stream[1501:2000, column] + sd(stationary[, column]) / 2
        drift <- som_drift(map, stream, 500)[4, ]
        drift$p <= 0.01 && drift$column == colnames(som_codes(map))[column]
      }, NA)
      c(at_1 = mean(p <= 0.01), at_5 = mean(p <= 0.05), detected = mean(is_detected))
    }))
  }))
}

run_jobs(list(novelty = measure_novelty, drift = measure_drift))
