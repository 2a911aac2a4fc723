# Maps of dissimilarities: accuracy and time on UCR time series beside kohonen with a compiled DTW
# function, the effect of the medoid exchange on other series, and the variance explained of
# Bray-Curtis dissimilarities. Needs dtw, kohonen, Rcpp and vegan, and the data of ddalpha, dtwclust
# and fda.usc.
# Usage: Rscript bench/dissimilarity.R DATA_DIRECTORY

library(somatlas)
options(somatlas.threads = 1)
set.seed(1)
data_directory <- file.path(commandArgs(TRUE)[1], "time_series")

# The same recurrence as in somatlas, as a distance function for kohonen.
Rcpp::sourceCpp(code = "
#include <Rcpp.h>
typedef double (*DistanceFunctionPtr)(double *, double *, int, int);
static int max_lag;
double compute_dtw(double *x, double *y, int n, int) {
  std::vector<double> previous(n + 1, INFINITY), current(n + 1, INFINITY);
  previous[0] = -std::abs(x[0] - y[0]);
  for (int i = 0; i < n; i++) {
    const int first = std::max(i - max_lag, 0), last = std::min(i + max_lag, n - 1);
    current[first] = INFINITY;
    for (int j = first; j <= last; j++) {
      const double cost = std::abs(x[i] - y[j]);
      current[j + 1] = cost + std::min(std::min(previous[j] + cost, previous[j + 1]), current[j]);
    }
    previous.swap(current);
  }
  return previous[n];
}
// [[Rcpp::export]]
Rcpp::XPtr<DistanceFunctionPtr> new_dtw_pointer(int lag) {
  max_lag = lag;
  return Rcpp::XPtr<DistanceFunctionPtr>(new DistanceFunctionPtr(&compute_dtw));
}", env = globalenv())

read_series <- function(name, split) {
  table <- utils::read.csv(file.path(data_directory, paste0(name, "_", split, ".csv")))
  list(x = as.matrix(table[-1]), y = factor(table[[1]]))
}

compute_dissimilarities <- function(distance, x) {
  somatlas:::compute_dissimilarities(distance, x, x, somatlas:::new_context())
}

# Times include the fit and the prediction of the test rows. kohonen has its default settings.
compare_on_series <- function(name) {
  train <- read_series(name, "TRAIN")
  test <- read_series(name, "TEST")
  distance <- som_distance("dtw")
  max_lag <- round(distance$window * ncol(train$x))
  fit_and_predict <- function() {
    predict(som_fit(train$x, c(5, 4), train$y, distance = distance), test$x)
  }
  predicted <- fit_and_predict()
  seconds <- stats::median(replicate(3, system.time(fit_and_predict())[["elapsed"]]))

  assign("kohonen_dtw", function() get("new_dtw_pointer")(max_lag), globalenv())
  kohonen_seconds <- system.time({
    grid <- kohonen::somgrid(5, 4, "hexagonal")
    peer <- kohonen::supersom(train$x, grid, dist.fcts = "kohonen_dtw")
    units <- kohonen::map(peer, test$x)$unit.classif
  })[["elapsed"]]
  counts <- table(factor(peer$unit.classif, 1:20), train$y)
  kohonen_predicted <- levels(train$y)[max.col(counts, "first")][units]

  rows <- train$x[1:6, ]
  expected <- outer(1:6, 1:6, Vectorize(function(i, j) {
    dtw::dtw(rows[i, ], rows[j, ], window.type = "sakoechiba", window.size = max_lag)$distance
  }))
  c(
    accuracy = mean(predicted == test$y), kohonen_accuracy = mean(kohonen_predicted == test$y),
    seconds = seconds, kohonen_seconds = kohonen_seconds,
    dtw_difference = max(abs(compute_dissimilarities(distance, rows) - expected))
  )
}

load_data <- function(name, package, object = name) {
  utils::data(list = name, package = package, envir = environment())
  mget(object)
}

# Labeled curves that had no part in choosing the method.
load_other_series <- function() {
  phoneme <- load_data("phoneme", "fda.usc")$phoneme
  tecator <- load_data("tecator", "fda.usc")$tecator
  calcium <- load_data("MCO", "fda.usc")$MCO
  letters <- load_data("uciCT", "dtwclust", c("CharTraj", "CharTrajLabels"))
  bind_curves <- function(curves) {
    do.call(rbind, lapply(curves, function(x) stats::approx(x, n = max(lengths(curves)))$y))
  }
  load_curves <- function(name) {
    data <- load_data(name, "ddalpha")[[1]]
    list(x = bind_curves(lapply(data$dataf, `[[`, "vals")), y = unlist(data$labels))
  }
  list(
    phoneme = list(x = phoneme$learn$data, y = phoneme$classlearn),
    tecator = list(x = t(scale(t(tecator$absorp.fdata$data))), y = tecator$y$Fat > 20),
    calcium = list(x = calcium$intact$data, y = calcium$classintact),
    letters = list(x = bind_curves(letters[[1]]), y = letters[[2]]),
    growth = load_curves("growth"), medflies = load_curves("medflies"),
    genes = load_curves("geneexp")
  )
}

# Means over five random splits with 60% training rows, with and without the medoid exchange.
evaluate_exchange <- function(series) {
  distances <- compute_dissimilarities(som_distance("dtw"), unname(series$x) + 0)
  y <- factor(series$y)
  evaluate_split <- function(rows) {
    map <- som_fit(stats::as.dist(distances[rows, rows]), c(5, 4), y[rows])
    test <- distances[-rows, rows]
    c(
      accuracy = mean(predict(map, test) == y[-rows]),
      unlist(som_quality(map, test, c("quantization", "topographic"))),
      novel = mean(som_novelty(map, test, 0.05)$novel), medoids = isTRUE(map$training$medoids)
    )
  }
  splits <- replicate(5, sample(length(y), 0.6 * length(y)), simplify = FALSE)
  with <- rowMeans(sapply(splits, evaluate_split))
  should_exchange <- somatlas:::should_exchange_medoids
  utils::assignInNamespace("should_exchange_medoids", function(map) FALSE, "somatlas")
  on.exit(utils::assignInNamespace("should_exchange_medoids", should_exchange, "somatlas"))
  without <- rowMeans(sapply(splits, evaluate_split))
  c(
    with[-2], quantization_ratio = with[[2]] / without[[2]],
    without = without[c("accuracy", "topographic")]
  )
}

compare_on_communities <- function(name) {
  x <- as.matrix(load_data(name, "vegan")[[1]])
  distances <- as.matrix(vegan::vegdist(x))
  map <- som_fit(x, c(4, 4), distance = "bray")
  sum_squares <- function(rows) sum(distances[rows, rows]^2) / length(rows)
  within <- sum(vapply(split(seq_len(nrow(x)), predict(map)), sum_squares, 0))
  c(
    reported = som_quality(map)$explained, partition = 1 - within / sum_squares(seq_len(nrow(x))),
    vegan_difference = max(abs(compute_dissimilarities(som_distance("bray"), x + 0) - distances))
  )
}

invisible(lapply(c("dtw", "kohonen"), loadNamespace))
print_with_mean <- function(table) print(signif(rbind(table, mean = colMeans(table)), 3))
print_with_mean(t(sapply(
  c("Trace", "CBF", "GunPoint", "ECG200", "ItalyPowerDemand"), compare_on_series
)))
set.seed(1)
print_with_mean(t(sapply(load_other_series(), evaluate_exchange)))
print(signif(t(sapply(c("mite", "BCI", "varespec"), compare_on_communities)), 3))
