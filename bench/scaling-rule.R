# The automatic scaling against z-scores: held-out accuracy, outliers and orientation.
# Usage: Rscript bench/scaling-rule.R DATA

source("bench/timing.R")
source("bench/scaling-tables.R")

# The percentage of held-out rows that get their class from the unit labels, in 3-fold
# cross-validation. Small tables are split several times, unless `seeds` gives the splits.
cross_validate <- function(table, scale, seeds = NULL) {
  row_count <- nrow(table$x)
  repeat_count <- if (row_count < 400) 6 else if (row_count < 1200) 2 else 1
  accuracies <- sapply(if (is.null(seeds)) seq_len(repeat_count) else seeds, function(seed) {
    set.seed(seed)
    folds <- sample(rep_len(1:3, row_count))
    sapply(1:3, function(fold) {
      is_test <- folds == fold
      map <- som_fit(table$x[!is_test, ], y = table$y[!is_test], scale = scale)
      mean(predict(map, table$x[is_test, ], "class") == table$y[is_test])
    })
  })
  100 * mean(accuracies)
}

evaluate_table <- function(table) {
  preprocessor <- som_fit(table$x, c(2, 2))$recipe
  data.frame(
    role = table$role, scale = preprocessor$scale,
    compressed = sum(preprocessor$scaling$transforms$method == "compress"),
    sd = cross_validate(table, "sd"), default = cross_validate(table, NULL)
  )
}

# The percentage of units that have one of `rows`, and the largest percentage of them in one unit.
measure_occupancy <- function(x, scale, rows = TRUE) {
  map <- som_fit(x, scale = scale)
  hits <- tabulate(predict(map)[rows], nrow(som_codes(map)))
  round(100 * c(occupied = mean(hits > 0), largest = max(hits) / sum(hits)), 1)
}

# The number of 40 fits without 12 random rows that are mirrored relative to the full fit.
count_mirrored_fits <- function(x, scale) {
  reference <- predict(som_fit(x, scale = scale), type = "position")
  set.seed(1)
  sum(replicate(40, {
    positions <- predict(som_fit(x[-sample(nrow(x), 12), ], scale = scale), x, "position")
    any(diag(stats::cor(positions, reference, use = "complete.obs")) < 0)
  }))
}

tables <- read_labelled_tables(data_directory)
results <- do.call(rbind, suppressMessages(lapply(tables, evaluate_table)))
results$gain <- results$default - results$sd
print(results, digits = 3)
summarize_gains <- function(gain) c(tables = length(gain), mean = mean(gain), worst = min(gain))
gains <- with(results, c(split(gain, role), list(all = gain)))
print(round(sapply(gains, summarize_gains), 2))

# The lowest of many noisy gains is biased downward, so the largest losses get 20 new splits.
print(round(digits = 2, suppressMessages(sapply(tables[results$gain < -2], function(table) {
  cross_validate(table, NULL, 101:120) - cross_validate(table, "sd", 101:120)
}))))

train <- read_phonemes(data_directory)
test <- read_phonemes(data_directory, "ex2.dat")
nir <- load_package_data("nir", "kohonen")
temperature <- split(nir$temperature, ifelse(nir$training, "train", "test"))
typo <- datasets::iris[1:4]
typo$Sepal.Length[1] <- 10 * typo$Sepal.Length[1]
indicators <- read_raw_indicators(data_directory)$x

print(sapply(list(sd = "sd", default = NULL), function(scale) {
  phoneme_map <- som_fit(train[1:20], y = train[[21]], scale = scale)
  nir_map <- som_fit(nir$spectra[nir$training, ], y = temperature$train, scale = scale)
  errors <- predict(nir_map, nir$spectra[!nir$training, ], "value") - temperature$test
  round(digits = 1, c(
    phonemes = 100 * mean(predict(phoneme_map, test[1:20], "class") == test[[21]]),
    nir_rmse = sqrt(mean(errors^2)),
    nir_rmse_of_mean = sqrt(mean((mean(temperature$train) - temperature$test)^2)),
    iris_typo = measure_occupancy(typo, scale, -1),
    indicators = measure_occupancy(indicators, scale),
    mirrored = count_mirrored_fits(countries, scale)
  ))
}))
