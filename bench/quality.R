# The default fit against kohonen's, on held-out rows and on the Human Development Index, and the
# order of small maps of wide data.
# Usage: Rscript bench/quality.R DATA [held_out] [confirmation] [tuning] [countries] [fields]
# kohonen's results are cached in build/quality-kohonen.

source("bench/timing.R")
source("bench/supervised-tables.R")
cache_directory <- file.path("build", "quality-kohonen")
dir.create(cache_directory, showWarnings = FALSE, recursive = TRUE)

# Ten tables on which the default schedule was not tuned.
held_out_readers <- c(held_out_tables, tuning_tables["vowel"])[c(
  "penguins", "ionosphere", "biomass", "cancer", "vehicle", "sacramento", "vowel", "concrete",
  "attrition", "credit"
)]

# Ten more, which were first fitted once the schedule was final.
confirmation_readers <- list(
  shuttle = define_table("mlbench", "Shuttle", "Class"),
  cells = define_table("modeldata", "cells", "class"),
  ames = define_table("modeldata", "ames", "Neighborhood"),
  alzheimer = define_table("modeldata", "ad_data", "Class"),
  loans = define_table("modeldata", "lending_club", "Class"),
  cirrhosis = function() survival::pbc[-1],
  light_chains = function() survival::flchain,
  rotterdam = function() survival::rotterdam[-1],
  housing = function() ggplot2::txhousing,
  mathematics = function() as.data.frame(nlme::MathAchieve)
)

read_numeric_columns <- function(read_table) {
  x <- as.matrix(stats::na.omit(Filter(is.numeric, read_table())))
  x[, apply(x, 2, stats::sd) > 0]
}

measure_quality <- function(map, rows) {
  measures <- c("quantization", "topographic", "trustworthiness")
  unlist(som_quality(map, rows, measures)[measures])
}

measure_kohonen <- function(key, training, test, size) {
  file <- file.path(cache_directory, paste(c(key, size, "rds"), collapse = "."))
  if (!file.exists(file)) {
    grid <- kohonen::somgrid(size[1], size[2], "hexagonal")
    fit <- kohonen::som(training, grid, rlen = if (nrow(training) > 50000) 10 else 100)
    saveRDS(measure_quality(as_som_map(fit), test), file)
  }
  readRDS(file)
}

evaluate_holdout <- function(seed, name, x) {
  set.seed(seed)
  test <- sample(nrow(x), nrow(x) %/% 5)
  map <- som_fit(x[-test, ], scale = "none")
  quality <- measure_quality(map, x[test, ])
  kohonen_quality <- measure_kohonen(c(name, seed), x[-test, ], x[test, ], map$grid$size)
  c(
    quantization_ratio = quality[[1]] / kohonen_quality[[1]], quality[2],
    kohonen_topographic = kohonen_quality[[2]], trustworthiness_percent = 100 * quality[[3]]
  )
}

# `runs` has one column per run, and the quantization ratio in its first row.
average_runs <- function(runs) {
  replace(rowMeans(runs), 1, exp(mean(log(runs[1, ]))))
}

compare_with_kohonen <- function(tables, seeds) {
  results <- sapply(names(tables), function(name) {
    average_runs(sapply(seeds, evaluate_holdout, name = name, x = scale(tables[[name]])))
  })
  cbind(rows = c(sapply(tables, nrow), mean = NA), rbind(t(results), average_runs(results)))
}

# Compares on up to 1,500 rows of each table, and then again without the refinement.
confirm_schedule <- function() {
  tables <- lapply(lapply(confirmation_readers, read_numeric_columns), function(x) {
    x <- x[sort(sample(nrow(x), min(nrow(x), 1500))), ]
    x[, apply(x, 2, stats::sd) > 0]
  })
  refined <- compare_with_kohonen(tables, 1:10)
  plan_refinement <- somatlas:::plan_refinement
  utils::assignInNamespace("plan_refinement", function(...) NULL, "somatlas")
  on.exit(utils::assignInNamespace("plan_refinement", plan_refinement, "somatlas"))
  rbind(refined, unrefined = utils::tail(compare_with_kohonen(tables, 1:10), 1)[1, ])
}

# The share of the variance of the Human Development Index that position on the map explains.
measure_development_fit <- function() {
  indicators <- read_indicators(data_directory)
  rows <- cbind(som_rows(som_fit(indicators$x)), hdi = indicators$hdi)
  c(explained = summary(lm(hdi ~ .x + .y, rows))$r.squared)
}

# Maps of 4 x 3 units on daily pressure and temperature fields.
measure_small_maps <- function() {
  files <- c(pressure = "slp_natl_2001_2010.nc", temperature = "t850_ei.nc")
  t(sapply(files, function(file) {
    fields <- terra::rast(file.path(data_directory, "fields", file))
    unlist(som_quality(som_fit(fields, c(4, 3), rows = "layers"))[c("topographic", "explained")])
  }))
}

run_jobs(list(
  held_out = function() compare_with_kohonen(lapply(held_out_readers, read_numeric_columns), 1:10),
  confirmation = confirm_schedule,
  tuning = function() compare_with_kohonen(read_real_tables(data_directory), 1:3),
  countries = measure_development_fit,
  fields = measure_small_maps
))
