# The calls that have a target: a limit on their CPU time as a multiple of a reference call. Unless
# a case says otherwise, the data has 100,000 rows and 16 columns, and the grid is 20 x 20.

# `prepare()` returns the functions `call` and `reference`, and is not timed.
new_target_case <- function(name, target, prepare) {
  list(name = name, target = target, prepare = prepare)
}

target_grid <- c(20, 20)

# Returns a function that computes `generate()` once, with a fixed seed.
memoize <- function(generate) {
  value <- NULL
  function() {
    if (is.null(value)) {
      set.seed(1)
      value <<- generate()
    }
    value
  }
}

get_dense <- memoize(function() generate_clusters(1e5, 16))
get_dense_map <- memoize(function() som_fit(get_dense(), target_grid))
get_incomplete <- memoize(function() add_missing_values(get_dense(), 0.05))
get_sparse <- memoize(function() generate_sparse(5000, 20000, 50))
get_sparse_map <- memoize(function() som_fit(get_sparse(), target_grid))
get_wide <- memoize(function() as.data.frame(exp(generate_clusters(5000, 1000) / 5)))
get_digit_sized <- memoize(function() generate_clusters(20000, 784))
get_log_formula <- function() stats::reformulate(paste0("log(", names(get_wide()), ")"))
get_small_parts <- memoize(function() split_into_parts(as.data.frame(get_dense()), 10000))

fit_dense <- function(...) som_fit(get_dense(), target_grid, ...)

# A case that compares `fit(x)` with the plain fit. `x` is the value of `get_data()`.
new_fit_case <- function(name, target, fit, get_data = get_dense) {
  new_target_case(name, target, function() {
    x <- get_data()
    get_dense()
    list(call = function() fit(x), reference = fit_dense)
  })
}

new_metric_case <- function(name, distance, get_data = get_dense) {
  new_fit_case(name, 3, function(x) som_fit(x, target_grid, distance = distance), get_data)
}

# A case on 20,000 rows with as many columns as the MNIST digits, after `convert()`.
new_wide_case <- function(name, target, convert, distance = "euclidean") {
  new_target_case(name, target, function() {
    plain <- get_digit_sized()
    x <- convert(plain)
    list(
      call = function() som_fit(x, target_grid, scale = "none", distance = distance),
      reference = function() som_fit(plain, target_grid, scale = "none")
    )
  })
}

# A case that compares `verb(map, x)` with `reference(map, plain)`, for the values of the getters.
new_map_case <- function(name, target, verb, get_data, get_map = get_dense_map,
                         get_plain = get_dense, reference = stats::predict) {
  new_target_case(name, target, function() {
    map <- get_map()
    x <- get_data()
    plain <- get_plain()
    list(call = function() verb(map, x), reference = function() reference(map, plain))
  })
}

refit <- function(map, x) som_fit(x, map$grid)

tune_classes <- function(class_count) {
  function(map, x) som_lvq(map, x, factor(seq_len(nrow(x)) %% class_count))
}

target_cases <- list(
  new_target_case("1,000 log() terms: fit", 3, function() {
    formula <- get_log_formula()
    logs <- log(get_wide())
    list(
      call = function() som_fit(formula, get_wide(), target_grid),
      reference = function() som_fit(logs, target_grid)
    )
  }),
  new_target_case("1,000 log() terms: predict", 3, function() {
    logs <- log(get_wide())
    maps <- list(som_fit(get_log_formula(), get_wide(), target_grid), som_fit(logs, target_grid))
    list(
      call = function() predict(maps[[1]], get_wide()),
      reference = function() predict(maps[[2]], logs)
    )
  }),
  new_map_case("som_impute(): dense", 5, som_impute, get_incomplete, get_plain = get_incomplete),
  new_map_case("som_impute(): sparse", 10, som_impute, function() {
    add_missing_values(get_sparse(), 0.05)
  }, get_sparse_map, get_sparse),
  new_fit_case("10,000 parts: fit", 15, function(x) som_fit(x, target_grid), get_small_parts),
  new_map_case("10,000 parts: predict", 15, predict, get_small_parts),
  new_map_case("10,000 parts: som_rows", 15, som_rows, get_small_parts, reference = som_rows),
  new_map_case("som_lvq(): 1,000 classes", 10, tune_classes(1000), get_dense, reference = refit),
  new_map_case(
    "som_lvq(): sparse", 5, tune_classes(10), get_sparse, get_sparse_map, get_sparse, refit
  ),
  new_target_case("som_compare() on a dist", 6, function() {
    x <- stats::dist(get_dense()[1:2000, ])
    list(
      call = function() som_compare(x, list(target_grid)),
      reference = function() som_fit(x, target_grid)
    )
  }),
  new_fit_case("som_reduce(\"kernel\")", 15, function(x) fit_dense(reduce = som_reduce("kernel"))),
  new_map_case("som_novelty(): sparse", 4, som_novelty, get_sparse, get_sparse_map, get_sparse),
  new_metric_case("cosine, 5% missing", "cosine", get_incomplete),
  new_metric_case("correlation, 5% missing", "correlation", get_incomplete),
  new_metric_case("Manhattan", "manhattan"),
  new_metric_case("Chebyshev", "chebyshev"),
  new_metric_case("Tanimoto", "tanimoto", function() abs(get_dense())),
  new_fit_case("mixed layers", 3, function(x) {
    layers <- list(a = 1:8, b = 9:16)
    som_fit(x, target_grid, vars = layers, distance = c(a = "euclidean", b = "manhattan"))
  }),
  new_wide_case("784 columns: 10% missing", 1.6, function(x) add_missing_values(x, 0.1)),
  new_wide_case("784 columns: cosine", 1.2, identity, "cosine"),
  new_target_case("chain of 10,000 units", 2, function() {
    x <- get_dense()
    list(
      call = function() som_fit(x, som_grid(10000)), reference = function() som_fit(x, c(100, 100))
    )
  }),
  new_target_case("autoplot(): planes, 100 x 100 hex", 3, function() {
    map <- som_fit(get_dense()[1:20000, ], c(100, 100))
    list(
      call = function() draw_png(print(ggplot2::autoplot(map, "planes"))),
      reference = function() draw_png(plot(map, "planes"))
    )
  })
)
