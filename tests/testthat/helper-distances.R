# Reference implementations of the six distances. A metric is a function of rows and codes that
# returns a matrix of rows by units.

# `x` is a row's observed values, `w` has one column per code, and `fraction` is the fraction of
# columns observed.
reference_metrics <- list(
  euclidean = function(x, w, fraction) sqrt(colSums((x - w)^2) / fraction),
  manhattan = function(x, w, fraction) colSums(abs(x - w)) / fraction,
  chebyshev = function(x, w, fraction) do.call(pmax, asplit(abs(x - w), 1)),
  cosine = function(x, w, fraction) 1 - colSums(x * w) / sqrt(sum(x^2) * colSums(w^2)),
  correlation = function(x, w, fraction) 1 - drop(cor(x, w)),
  tanimoto = function(x, w, fraction) 1 - colSums(x * w) / colSums(x^2 + w^2 - x * w)
)

new_reference_metric <- function(distance) {
  function(rows, codes) {
    unname(do.call(rbind, lapply(asplit(rows, 1), function(x) {
      observed <- !is.na(x)
      w <- t(codes[, observed, drop = FALSE])
      reference_metrics[[distance]](c(x[observed]), w, mean(observed))
    })))
  }
}

# Each layer is divided by the root mean square of its distances from the mean of `training`.
new_layered_metric <- function(layers, distances, training, importance = 1) {
  terms <- Map(function(columns, distance, importance) {
    compute_squares <- function(rows, codes) {
      metric <- new_reference_metric(distance)
      metric(rows[, columns, drop = FALSE], codes[, columns, drop = FALSE])^2
    }
    means <- colMeans(training, na.rm = TRUE)
    mean_square <- mean(compute_squares(training, rbind(means)))
    if (distance == "euclidean") {
      mean_square <- sum(rowMeans((t(training[, columns]) - means[columns])^2, na.rm = TRUE))
    }
    function(rows, codes) importance * compute_squares(rows, codes) / mean_square
  }, layers, distances, importance)
  function(rows, codes) sqrt(Reduce(`+`, lapply(terms, function(term) term(rows, codes))))
}

find_reference_bmus_by <- function(metric) {
  function(rows, codes) max.col(-metric(rows, codes), "first")
}

# Only every third column has missing values, so each row has enough values for any distance.
generate_incomplete_rows <- function(row_count, column_count, na_fraction) {
  x <- generate_rows(row_count, column_count)
  replace(x, col(x) %% 3 == 0 & runif(length(x)) < na_fraction, NA)
}

expect_measured_by <- function(map, rows, metric) {
  codes <- unname(som_codes(map))
  distances <- metric(rows, codes)
  ranks <- apply(distances, 1, order)
  bmu_distances <- apply(distances, 1, min)
  adjacent <- reference_adjacency(map$grid)
  to_mean <- metric(rows, rbind(colMeans(rows, na.rm = TRUE)))
  quality <- c(
    mean(bmu_distances), mean(!adjacent[t(ranks[1:2, ])]),
    1 - sum(bmu_distances^2) / sum(to_mean^2),
    mean(!seq_len(nrow(codes)) %in% ranks[1, ])
  )
  for (newdata in list(NULL, rows)) {
    expect_identical(unname(predict(map, newdata)), ranks[1, ])
    expect_close(predict(map, newdata, "distance"), bmu_distances)
    expect_close(unlist(som_quality(map, newdata)), quality)
  }
  expect_close(som_umatrix(map), rowSums(metric(codes, codes) * adjacent) / rowSums(adjacent))
}
