# Synthetic data for bench/paths.R, and its conversion to each input form.

# Twenty overlapping Gaussian clusters.
generate_clusters <- function(row_count, column_count) {
  centers <- matrix(stats::rnorm(20 * column_count, sd = 2), 20)
  cluster <- sample.int(20, row_count, TRUE)
  x <- vapply(seq_len(column_count), function(k) {
    centers[cluster, k] + stats::rnorm(row_count)
  }, numeric(row_count))
  `colnames<-`(x, paste0("x", seq_len(column_count)))
}

# Counts with about `entry_count` nonzeros per row, whose columns depend on one of 20 topics.
generate_sparse <- function(row_count, column_count, entry_count) {
  rows <- rep(seq_len(row_count), each = entry_count)
  offsets <- floor(column_count * (rows %% 20 / 20 + stats::runif(length(rows))^4))
  Matrix::sparseMatrix(
    rows, offsets %% column_count + 1, x = 1, dims = c(row_count, column_count),
    dimnames = list(NULL, paste0("x", seq_len(column_count)))
  )
}

# Makes `fraction` of the values of a matrix missing; of a sparse matrix, of its stored values.
add_missing_values <- function(x, fraction) {
  if (isS4(x)) {
    x@x <- add_missing_values(x@x, fraction)
    return(x)
  }
  replace(x, sample.int(length(x), fraction * length(x)), NA)
}

split_into_parts <- function(data, part_count) {
  part <- ceiling(seq_len(nrow(data)) / nrow(data) * part_count)
  columns <- lapply(data, split, as.factor(as.integer(part)))
  som_parts(unname(do.call(Map, c(function(...) list2DF(list(...)), columns))))
}

draw_png <- function(code) {
  file <- tempfile(fileext = ".png")
  grDevices::png(file, 10, 7, "in", res = 120)
  on.exit({
    grDevices::dev.off()
    unlink(file)
  })
  code
}

# Input forms -------------------------------------------------------------------------------------

# Each converts the matrix `values`, and the factor `group` if it can hold one.
form_converters <- list(
  matrix = function(values, group, shape) values,
  frame = function(values, group, shape) data.frame(values, group),
  formula = function(values, group, shape) data.frame(values, group),
  mixed = function(values, group, shape) data.frame(add_missing_values(values, 0.05), group),
  parts = function(values, group, shape) split_into_parts(data.frame(values, group), shape$parts),
  sparse = function(values, group, shape) {
    methods::as(values * (abs(values) > 3 | col(values) < 3), "CsparseMatrix")
  },
  table = function(values, group, shape) as.table(ceiling(abs(values))),
  dist = function(values, group, shape) stats::dist(values),
  experiment = function(values, group, shape) {
    SummarizedExperiment::SummarizedExperiment(list(exprs = t(values)), colData = data.frame(group))
  },
  raster = function(values, group, shape) {
    terra::rast(
      nrows = nrow(values) / 20, ncols = 20, nlyrs = ncol(values), vals = values,
      names = colnames(values)
    )
  }
)

labeled_forms <- c("frame", "formula", "mixed", "parts", "experiment")

# Returns an environment in which `definitions`, a list of expressions, are evaluated on first use.
# The dots are further variables.
new_lazy_environment <- function(definitions, parent, ...) {
  inputs <- list2env(list(...), parent = parent)
  for (name in names(definitions)) {
    do.call(delayedAssign, list(name, definitions[[name]], inputs, inputs))
  }
  inputs
}

# The inputs that all forms of a `shape` share, and those of the applications.
shape_definitions <- expression(
  grid = round(sqrt(shape$units * c(2, 0.5))),
  values = generate_clusters(shape$rows, shape$columns),
  classes = cut(rank(values[, 1]), shape$levels, paste0("level_", seq_len(shape$levels))),
  halves = gl(2, 1, shape$rows),
  samples = gl(shape$levels * 2, 1, shape$rows),
  plain_map = som_fit(values, grid),
  frame = data.frame(values, group = classes),
  metric_map = som_fit(values, grid, classes, supervise = "metric"),
  kohonen_map = as_kohonen(plain_map, values),
  map_file = write_map_file(plain_map),
  data_file = write_data_file(values),
  words = replicate(5000, paste(sample(letters, 7), collapse = "")),
  texts = replicate(shape$rows / 10, paste(words[ceiling(5000 * runif(50)^3)], collapse = " ")),
  text_map = som_documents(texts, grid),
  images = array(runif(shape$rows * 30), c(shape$rows / 20, 20, 10, 3)),
  image_map = som_images(images, grid),
  sound = sin(seq_len(shape$rows * 16) / 7) + runif(shape$rows * 16),
  sources = matrix(rexp(shape$rows * 4) * sample(c(-1, 1), shape$rows * 4, TRUE), ncol = 2),
  mixtures = sources %*% cbind(1:2, 2:1),
  country_map = som_fit(somatlas::countries, grid, id = "iso3"),
  layers = terra::rast(array(rnorm(4000 * shape$columns), c(20, shape$columns, 200))),
  field_map = som_fit(layers, c(4, 3), rows = "layers")
)

# The inputs in one `form`: the data `x`, its `map`, and `label`, which selects the classes of `x`.
form_definitions <- expression(
  convert = function(values) form_converters[[form]](values, classes, shape),
  x = convert(values),
  incomplete = convert(add_missing_values(values, 0.05)),
  label = if (form %in% labeled_forms) "group" else classes,
  fit = switch(form,
    formula = function(...) som_fit(~ . - group + asinh(x1), x, ...),
    mixed = function(...) som_fit(x, ..., vars = names(x)),
    function(...) som_fit(x, ...)
  ),
  map = som_cluster(fit(grid), 5)
)

write_data_file <- function(values) {
  file <- tempfile(fileext = ".dat")
  writeLines(c(ncol(values), do.call(paste, as.data.frame(round(values, 3)))), file)
  file
}

write_map_file <- function(map) {
  file <- tempfile(fileext = ".cod")
  som_write(map, file)
  file
}
