sample_one <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1)]]
}

# Favors sizes near powers of two, the widths of vectors, tiles and blocks.
generate_grid_size <- function(maximum) {
  edges <- outer(2^(0:12), -1:1, "+")
  sample_one(sample(edges[edges >= 1 & edges <= maximum], 1), ceiling(maximum^runif(1)))
}

generate_grid <- function(max_side = 13) {
  axes <- sample_one(1, 2, 2, 2, 3)
  size <- sample(if (axes == 3) 5 else max_side, axes, replace = TRUE)
  shape <- if (axes == 2) sample_one("hex", "rect") else "rect"
  wrap <- runif(axes) < 0.25 & !(shape == "hex" & seq_len(axes) == 2 & size %% 2 == 1)
  som_grid(size, shape, wrap, if (axes == 2 && shape == "rect") sample_one(4, 8))
}

# The first row is complete, so that every column has a value.
generate_table <- function(max_rows, max_columns) {
  rows <- generate_rows(1 + generate_grid_size(max_rows), generate_grid_size(max_columns))
  rbind(rows[1, ], add_missing_values(rows[-1, , drop = FALSE], sample_one(0, 0, 0.05, 0.6)))
}

generate_method <- function() {
  kernel <- sample(names(reference_neighborhoods), 1)
  decay <- sample_one("exponential", "linear", "inverse")
  radius <- sample_one(NULL, 0, runif(1, 0, 20), runif(2, 0, 5))
  sample_one(
    som_batch(NULL, radius, kernel, decay),
    som_batch(sample(0:3, 1), radius, kernel, decay),
    som_online(
      generate_grid_size(2000), NULL, radius, kernel, decay, batch_size = generate_grid_size(70)
    )
  )
}

# Returns a random, valid combination of arguments for som_fit().
generate_fit <- function(max_rows = 600, max_columns = 140, max_side = 13) {
  x <- generate_table(max_rows, max_columns)
  count <- nrow(x)
  form <- sample_one("matrix", "integers", "frame", "sparse")
  if (form == "integers") x[] <- round(3 * x)
  if (form == "integers") storage.mode(x) <- "integer"
  if (form == "frame") x <- data.frame(x, level = sample(rep_len(letters[1:3], count)))
  if (form == "sparse") x <- x * (row(x) < 3 | abs(x) > 1)
  if (form == "sparse") x <- Matrix::Matrix(x, sparse = TRUE, doDiag = FALSE)
  y <- sample_one(NULL, gl(2, 1, count), rnorm(count))
  list(
    x = x, grid = generate_grid(max_side), y = y,
    vars = if (form == "frame") names(x),
    weights = sample_one(NULL, NULL, c(1, 2, sample(0:3, count - 2, replace = TRUE)), runif(count)),
    supervise = if (is.null(y)) 0 else sample_one(0, 0.4),
    scale = if (form != "sparse") sample_one(NULL, "sd", "range", "robust", "rank", "none"),
    reduce = sample_one(NULL, NULL, NULL, NULL, NULL, som_reduce(), som_reduce("random", 5)),
    distance = sample(c("euclidean", distance_names), 1, prob = c(5, 1, 1, 1, 1, ncol(x) > 2, 1)),
    init = sample_one("pca", "sample", "random"),
    method = generate_method()
  )
}

# Calls `check` with `count` seeds, each with a random kernel and search strategy.
for_each_seed <- function(count, check) {
  for (seed in seq_len(count * get_iteration_multiplier())) {
    withr::with_seed(seed, {
      kernel <- sample(list_kernels(), 1)
      context <- list(somatlas.kernel = kernel, somatlas.route = sample(search_strategies, 1))
      withr::with_options(context, withCallingHandlers(
        check(paste("seed", seed)),
        error = function(error) message("The seed was ", seed, ".")
      ))
    })
  }
}
