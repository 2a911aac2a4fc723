# The accuracy of classification, novelty detection, growth and imputation.
# Usage: Rscript bench/analysis.R DATA [digits] [novelty] [growth] [imputation]

source("bench/timing.R")

measure_digits <- function() {
  x <- read_digits(data_directory)
  y <- read_digit_labels(data_directory)
  test <- read_digits(data_directory, "t10k")
  truth <- read_digit_labels(data_directory, "t10k")
  get_accuracy <- function(map) 100 * mean(predict(map, test) == truth)
  grids <- list(chain = som_grid(10), `5x2` = c(5, 2), `30x30` = c(30, 30))
  t(sapply(grids, function(grid) {
    map <- som_fit(x, grid, y, scale = "none")
    seconds <- system.time(tuned <- som_lvq(map, x, y))[["elapsed"]]
    c(labeled = get_accuracy(map), tuned = get_accuracy(tuned), seconds_to_tune = seconds)
  }))
}

make_normal_sampler <- function(column_count) {
  function(row_count) matrix(rnorm(row_count * column_count), row_count)
}

# Returns one function per distribution. Each takes `row_count` and samples that many rows.
make_samplers <- function() {
  cells <- read_cells(data_directory)
  list(
    `normal, 2 columns` = make_normal_sampler(2), `normal, 10` = make_normal_sampler(10),
    `normal, 40` = make_normal_sampler(40),
    `uniform, 3` = function(row_count) matrix(runif(row_count * 3), row_count),
    `lognormal, 4` = function(row_count) exp(make_normal_sampler(4)(row_count)),
    `three blobs, 4` = function(row_count) {
      make_normal_sampler(4)(row_count) + 8 * diag(4)[sample(3, row_count, TRUE), ]
    },
    `cytometry, 24` = function(row_count) cells[sample(nrow(cells), row_count, TRUE), ]
  )
}

measure_novelty <- function() {
  t(sapply(make_samplers(), function(draw) {
    measure_rates <- function(row_count) {
      x <- draw(row_count)
      map <- som_fit(x)
      outliers <- draw(200)
      moved <- cbind(1:200, sample(ncol(x), 200, TRUE))
      outliers[moved] <- outliers[moved] + 10 * apply(x, 2, sd)[moved[, 2]]
      novelty <- som_novelty(map, outliers, 0.05)
      detected <- novelty$novel & novelty$column == colnames(som_codes(map))[moved[, 2]]
      100 * c(mean(som_novelty(map, draw(5000), 0.05)$novel), mean(detected))
    }
    small <- replicate(30, measure_rates(200))
    large <- measure_rates(1e5)
    c(
      mean_200 = mean(small[1, ]), sd_200 = sd(small[1, ]), at_100000 = large[1],
      named_200 = mean(small[2, ]), named_100000 = large[2]
    )
  }))
}

measure_growth <- function() {
  t(sapply(make_samplers(), function(draw) {
    inliers <- draw(1e6)
    count_new_units <- function(map, newdata) {
      nrow(som_units(som_grow(map, newdata))) - nrow(som_units(map))
    }
    runs <- replicate(5, {
      map <- som_fit(draw(200))
      shift <- rep(10 * apply(inliers[1:5000, ], 2, sd), each = 50)
      c(count_new_units(map, inliers), count_new_units(map, draw(50) + shift))
    })
    c(grown_by_1e6_inliers = sum(runs[1, ] > 0), by_50_outliers = sum(runs[2, ] > 0))
  }))
}

measure_imputation <- function() {
  x <- read_indicators(data_directory)$x
  column_sd <- apply(x, 2, sd, na.rm = TRUE)[col(x)]
  rowMeans(replicate(5, {
    masked <- sample(which(!is.na(x)), 600)
    incomplete <- replace(x, masked, NA)
    map <- som_fit(incomplete)
    compute_error <- function(estimate) sqrt(mean(((estimate - x) / column_sd)[masked]^2))
    estimates <- list(imputed = som_impute(map, incomplete), bmu = predict(map, incomplete, "code"))
    sapply(estimates, compute_error) / compute_error(colMeans(incomplete, na.rm = TRUE)[col(x)])
  }))
}

run_jobs(list(
  digits = measure_digits,
  novelty = measure_novelty,
  growth = measure_growth,
  imputation = measure_imputation
))
