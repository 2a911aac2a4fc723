# Saves a map of each kind, with new data and its results, for tests/testthat/test-map.R. Run it
# from the package root when the format or a kind is new: Rscript data-raw/saved-maps.R
#
# The fixtures represent maps that users have already saved, so existing files are never replaced.

library(somatlas)
helpers <- new.env()
sys.source("tests/testthat/helper-saved-maps.R", helpers)

# Three groups with no duplicate values, so that tie-breaking cannot differ between platforms.
generate_rows <- function(row_count) {
  group <- rep_len(1:3, row_count)
  data.frame(
    a = rnorm(row_count, 3 * group), b = rexp(row_count, group), c = runif(row_count, 0, 5),
    class = factor(c("bay", "elm", "oak")[group])
  )
}

# Adds row numbers, ids, weights, missing values, dates, a constant column and an empty column.
add_edge_cases <- function(x) {
  row <- seq_len(nrow(x))
  x$a[row %% 4 == 2] <- NA
  day <- as.Date("2020-01-01") + 7 * row
  data.frame(X = row, name = paste("tree", row), x, count = row %% 3, day, same = 7, blank = NA)
}

generate_texts <- function(count) {
  subjects <- list(c("rockets", "orbit", "moon", "launch"), c("soup", "onions", "bread", "oven"))
  vapply(rep_len(subjects, count), function(words) toString(sample(words, 9, TRUE)), "")
}

generate_images <- function(count) {
  replicate(count, outer(matrix(runif(16), 4), runif(3)), simplify = FALSE)
}

round_trip <- function(write) {
  file <- tempfile(fileext = ".cod")
  write(file)
  som_read(file)
}

set.seed(1)
old <- generate_rows(18)
new <- generate_rows(3)
as_numeric_matrix <- function(x) unname(as.matrix(x[1:3]))
as_sparse_matrix <- function(x) {
  Matrix::Matrix(as_numeric_matrix(x) * (as_numeric_matrix(x) > 0.5), sparse = TRUE)
}
fit_map <- function(x = old, grid = c(3, 2), method = som_batch(6), ...) {
  som_fit(x, grid, ..., method = method)
}
make_fixture <- function(map, newdata = new, needs = NULL) {
  list(map = map, newdata = newdata, needs = needs, results = helpers$get_map_results(map, newdata))
}
add_missing <- function(x) add_edge_cases(x)[c("a", "b", "c", "class")]
make_reduced_fixture <- function(method) {
  make_fixture(
    fit_map(add_missing(old), y = "class", reduce = som_reduce(method, 2)), add_missing(new)
  )
}
distances <- as.matrix(dist(rbind(old, new)[1:3]))
manhattan <- as.matrix(dist(rbind(old, new)[1:3], "manhattan"))
compute_distance <- function(x, y) {
  abs(outer(x[, 1], y[, 1], "-")) + abs(outer(x[, 2], y[, 2], "-"))
}
counts <- matrix(rpois(84, 1:7 * 3) + 1, 21, dimnames = list(NULL, c("w", "x", "y", "z")))
heights <- t(datasets::volcano[1:20, 1:21]) + runif(420)
fields <- terra::rast(nrows = 4, ncols = 5, nlyrs = 18, vals = t(heights[1:18, ]))
ascending <- som_codes(fit_map(grid = c(2, 3)))
ascending <- ascending[order(ascending[, "c"]), ]
stocks <- as.data.frame(datasets::EuStockMarkets)

# Adds an ordered factor, a variable label and a row of totals.
add_roles <- function(x) {
  x$class <- as.ordered(x$class)
  x <- rbind(x, c(as.list(colSums(x[1:3])), class = NA))
  attr(x$a, "label") <- "Height"
  x
}

fixtures <- list(
  plain = make_fixture(som_fit(as_numeric_matrix(old), c(3, 2)), as_numeric_matrix(new)),
  `gaps-weights` = make_fixture(
    fit_map(add_edge_cases(old), id = "name", weights = "count"), add_edge_cases(new)
  ),
  range = make_fixture(fit_map(scale = "range")),
  robust = make_fixture(fit_map(scale = "robust")),
  rank = make_fixture(fit_map(scale = "rank")),
  unscaled = make_fixture(fit_map(cbind(old, same = 7), scale = "none"), cbind(new, same = 6:8)),
  categories = make_fixture(
    fit_map(add_edge_cases(old), vars = c("a", "b", "class", "day"), importance = c(b = 0)),
    add_edge_cases(new)
  ),
  layers = make_fixture(fit_map(
    vars = list(size = 1:3, sort = "class"), distance = c("manhattan", "tanimoto"),
    importance = c(sort = 0.5)
  )),
  classes = make_fixture(fit_map(y = "class", supervise = 0.5)),
  values = make_fixture(fit_map(y = "c", supervise = 0.5)),
  formula = make_fixture(
    som_fit(sqrt(c) ~ log(b) + scale(a) + class, old, c(3, 2), method = som_batch(6))
  ),
  pca = make_reduced_fixture("pca"),
  lda = make_reduced_fixture("lda"),
  kernel = make_reduced_fixture("kernel"),
  random = make_reduced_fixture("random"),
  dist = make_fixture(fit_map(as.dist(distances[1:18, 1:18])), distances[19:21, 1:18]),
  sparse = make_fixture(
    fit_map(as_sparse_matrix(old), distance = "cosine"), as_sparse_matrix(new), "Matrix"
  ),
  online = make_fixture(
    fit_map(init = "sample", method = som_online(300, c(0.3, 0.02), c(2, 0.5)))
  ),
  chain = make_fixture(fit_map(grid = som_grid(5), distance = "manhattan")),
  block = make_fixture(fit_map(grid = som_grid(c(2, 2, 2)), distance = "chebyshev")),
  torus = make_fixture(
    fit_map(grid = som_grid(c(3, 3), "rect", TRUE, 4), distance = "correlation")
  ),
  clustered = make_fixture(som_cluster(fit_map(), 3)),
  continued = make_fixture(som_continue(fit_map(), generate_rows(9))),
  grown = make_fixture(som_grow(fit_map(), transform(generate_rows(3), a = a + 30))),
  lvq = make_fixture(som_lvq(fit_map(y = "class"), old)),
  documents = make_fixture(
    som_documents(generate_texts(12), c(3, 2)), generate_texts(3), c("Matrix", "SnowballC")
  ),
  counts = make_fixture(som_documents(matrix(rpois(96, 1), 12), c(3, 2)), diag(8)[1:3, ], "Matrix"),
  images = make_fixture(som_images(generate_images(4), som_grid(3)), generate_images(3)),
  parts = make_fixture(fit_map(som_parts(split(old, ~class)), y = "class")),
  `own-file` = make_fixture(
    round_trip(function(file) som_write(som_cluster(fit_map(y = "class"), 2), file))
  ),
  `other-file` = make_fixture(round_trip(function(file) {
    writeLines(c("3 hexa 2 2 bubble", "2 1 1 low", "5 0 2", "7 1 4", "9 0 1 high top"), file)
  }), as_numeric_matrix(new)),
  transforms = make_fixture(
    fit_map(
      add_edge_cases(old), scale = c(a = "rank"), transform = c(b = "log", c = "asinh"),
      keep_rows = FALSE
    ),
    add_edge_cases(new)
  ),
  compressed = make_fixture(fit_map(transform(old, b = b^4)), transform(new, b = b^4)),
  tails = make_fixture(fit_map(cbind(islands)), cbind(islands = c(20, 900, 1e5))),
  shared = make_fixture(fit_map(heights[1:18, ]), heights[19:21, ]),
  chisq = make_fixture(fit_map(as.table(counts[1:18, ])), counts[19:21, ]),
  roles = make_fixture(fit_map(add_roles(old)), add_roles(old)[1:3, ]),
  `metric-classes` = make_fixture(fit_map(y = "class", supervise = "metric")),
  `metric-values` = make_fixture(fit_map(y = c("b", "c"), supervise = "metric")),
  outcomes = make_fixture(fit_map(y = c("b", "c"), supervise = 0.5)),
  serial = make_fixture(fit_map(stocks[1:200, ], c(4, 3)), stocks[201:203, ]),
  `continued-ranks` = make_fixture(
    som_continue(fit_map(stocks[1:200, ], y = "FTSE", scale = "rank"), stocks[201:400, ]),
    stocks[401:403, ]
  ),
  relabeled = make_fixture(som_relabel(som_cluster(fit_map(), 3), c("A", "B", "A"))),
  oriented = make_fixture(
    som_orient(fit_map(grid = c(2, 3), method = som_batch(0), init = ascending), "c")
  ),
  relational = make_fixture(fit_map(as.dist(manhattan[1:18, 1:18])), manhattan[19:21, 1:18]),
  dtw = make_fixture(fit_map(heights[1:18, ], distance = "dtw"), heights[19:21, ]),
  bray = make_fixture(fit_map(counts[1:18, ], distance = "bray"), counts[19:21, ]),
  `distance-function` = make_fixture(fit_map(old[1:3], distance = compute_distance), new[1:3]),
  experiment = make_fixture(
    fit_map(SummarizedExperiment::SummarizedExperiment(list(exprs = t(old[1:3])))), new[1:3]
  ),
  `raster-layers` = make_fixture(
    fit_map(fields, rows = "layers"), heights[19:21, ], c("maps", "terra")
  ),
  refined = make_fixture(fit_map(grid = c(3, 3), method = som_batch())),
  kohonen = make_fixture(as_som_map(unscale = TRUE, kohonen::xyf(
    scale(old[1:3]), old$class, kohonen::somgrid(3, 2, "hexagonal")
  )))
)

output_directory <- file.path(
  "tests", "testthat", "fixtures", paste0("format-", fixtures$plain$map$version)
)
files <- file.path(output_directory, paste0(names(fixtures), ".rds"))
if (all(file.exists(files))) {
  stop("All fixtures already exist in ", output_directory, ".", call. = FALSE)
}
dir.create(output_directory, showWarnings = FALSE, recursive = TRUE)
for (i in which(!file.exists(files))) saveRDS(fixtures[[i]], files[i], compress = "xz")
