# Spherical Gaussian clusters around `centers`, with each row's cluster in the column `class`.
generate_blobs <- function(row_count, centers = rbind(c(0, 0, 0), c(12, 0, 0), c(0, 30, 0))) {
  class <- rep_len(seq_len(nrow(centers)), row_count)
  data.frame(generate_rows(row_count, ncol(centers)) + centers[class, ], class = factor(class))
}

expect_same_groups <- function(actual, expected, info = NULL) {
  expect_identical(match(actual, actual), match(expected, expected), info = info)
}

# Returns a function that calls `compute()` once and then returns the stored result.
cache_result <- function(compute) {
  result <- NULL
  function() result <<- result %||% compute()
}

# A named list of cases (`data` and `map`): one map of iris per fitting option, labeled by species.
fit_map_variants <- cache_result(function() {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- as.matrix(iris[1:4])
  fit_variant <- function(data = iris, grid = c(5, 4), ...) {
    list(data = data, map = som_fit(data, grid, y = iris$Species, ...))
  }
  layers <- list(sepal = 1:2, petal = 3:4)
  size <- factor(iris$Sepal.Length > 6)
  variants <- list(
    plain = fit_variant(),
    layers = fit_variant(vars = layers, distance = c("manhattan", "cosine")),
    category = fit_variant(cbind(iris[1:4], size), vars = 1:5),
    weights = fit_variant(weights = rep(0:2, 50)),
    muted = fit_variant(importance = c(Sepal.Width = 0)),
    constant = fit_variant(cbind(x, same = 7), scale = "none"),
    rank = fit_variant(scale = "rank"),
    reduced = fit_variant(reduce = som_reduce("pca", 2)),
    dist = fit_variant(dist(x)),
    sparse = fit_variant(Matrix::Matrix(x, sparse = TRUE)),
    gaps = fit_variant(rbind(NA, add_missing_values(x, 0.1)[-1, ])),
    cylinder = fit_variant(grid = som_grid(c(5, 4), wrap = c(TRUE, FALSE))),
    chain = fit_variant(grid = som_grid(12)),
    block = fit_variant(grid = som_grid(c(3, 3, 2))),
    supervised = fit_variant(supervise = 0.5),
    online = fit_variant(method = som_online(2000, kernel = "bubble")),
    huge = fit_variant(x * 1e200, scale = "none"),
    tiny = fit_variant(x * 1e-200, scale = "none")
  )
  distances <- c("manhattan", "chebyshev", "cosine", "correlation", "tanimoto")
  variants[distances] <- lapply(distances, function(distance) fit_variant(distance = distance))
  variants$continued <- list(data = iris, map = som_continue(variants$plain$map, iris))
  grown <- som_grow(som_fit(Species ~ ., iris[51:150, ], c(5, 4)), iris, 1)
  variants$grown <- list(data = iris, map = grown)
  variants
})

for_each_map_variant <- function(callback) {
  variants <- fit_map_variants()
  for (name in names(variants)) callback(variants[[name]]$map, variants[[name]]$data, name)
}

# Stationary AR(1) columns with unit variance and the given autocorrelation at lag 1.
generate_series <- function(row_count, coefficient, column_count = 5) {
  replicate(column_count, {
    innovations <- stats::rnorm(row_count, sd = sqrt(1 - coefficient^2))
    as.vector(stats::filter(innovations, coefficient, "recursive", init = stats::rnorm(1)))
  })
}
