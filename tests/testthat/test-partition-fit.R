five_epochs <- som_batch(5, c(2, 0.5))

test_that("supplied initial codes give the in-memory map for any partitioning", {
  withr::local_seed(1)
  x <- generate_sorted_table(120)
  start <- as.matrix(x[sample(120, 35), 1:4])
  groups <- list(1, x$kind, 1:120, sample(120) %% 7)
  for (chunks in c(lapply(groups, split, x = x), list(split_unevenly(x)))) {
    expect_equivalent_fits(som_parts(chunks), x, c(7, 5), init = start, method = five_epochs)
  }
})

fit_options <- list(
  range = list(scale = "range"),
  robust = list(scale = "robust"),
  rank = list(scale = "rank"),
  cosine = list(distance = "cosine"),
  centered = list(distance = "cosine", scale = "sd", init = "random"),
  category = list(vars = c("a", "b", "kind")),
  layers = list(vars = list(p = c("a", "b"), q = c("c", "kind")), importance = c(q = 2)),
  mixed = list(vars = list(p = 1:2, q = 3:4), distance = c("manhattan", "euclidean")),
  zero_weight = list(importance = c(b = 0)),
  classes = list(y = "kind", supervise = 0.3),
  values = list(y = "d", supervise = 0.3, weights = "c"),
  pca = list(reduce = som_reduce("pca", 2)),
  random = list(reduce = som_reduce("random", 3), init = "random")
)

for (name in names(fit_options)) {
  test_that(paste("parts give the in-memory map with the option", name), {
    for (na_rate in c(0, 0.2)) {
      x <- generate_sorted_table(na_rate = na_rate)
      arguments <- list(as_test_parts(x), x, c(5, 3), method = five_epochs, info = na_rate)
      do.call(expect_equivalent_fits, c(arguments, fit_options[[name]]))
    }
  })
}

test_that("partitions give the in-memory map when the table is larger than the sample", {
  x <- generate_sorted_table(110000, na_rate = 0.1)
  x[c(5, 60000:60010), 1:4] <- NA
  for (name in c("robust", "layers", "mixed", "zero_weight", "classes", "values")) {
    arguments <- list(as_test_parts(x), x, c(4, 3), method = som_batch(2, 1), info = name)
    do.call(expect_equivalent_fits, c(arguments, fit_options[[name]]))
  }
  start <- as.matrix(generate_sorted_table(12)[1:4])
  for (name in c("rank", "pca")) {
    arguments <- list(
      as_test_parts(x), x, c(4, 3), init = start, method = som_batch(2, 1), info = name
    )
    do.call(expect_equivalent_fits, c(arguments, fit_options[[name]]))
  }
})

test_that("the default fit equals the in-memory fit and reads each partition four times", {
  for (rows in c(300, 110000)) {
    x <- generate_sorted_table(rows)
    reader <- new_counting_parts(split_unevenly(x))
    expect_equivalent_fits(reader$parts, x, if (rows > 300) c(9, 7), y = "kind")
    expect_identical(reader$reads, 6 * if (rows > 300) 4 else 3)
  }
})

test_that("a rare level, an extreme value and a single label outside the sample affect the map", {
  x <- generate_sorted_table(110000)
  row <- setdiff(seq_len(110000), sample_evenly(110000, 1e5))[1]
  x[row, c("c", "kind")] <- list(9999, "yew")
  x$label <- replace(rep(NA, 110000), row, "rare")
  map <- expect_equivalent_fits(
    as_test_parts(x), x, c(3, 2), y = "label", vars = c("c", "kind"), scale = "range",
    method = five_epochs
  )
  expect_true("kind.yew" %in% colnames(som_codes(map)))
  expect_identical(as.character(predict(map, x[1, ])), "rare")
})

test_that("rows of weight 0 are excluded from the sample", {
  x <- generate_sorted_table(110000)
  x$w <- as.double(seq_len(110000) %% 1000 == 0 & x$kind != "elm")
  expect_equivalent_fits(as_test_parts(x), x, c(4, 3), weights = "w", method = five_epochs)
})

test_that("rows without active values and a single fractional weight are treated as in memory", {
  x <- cbind(generate_sorted_table(110000), offset = 2024, w = 1:2)
  x[seq(5, 110000, 50), c("a", "b", "c")] <- NA
  x$w[setdiff(seq_len(110000), sample_evenly(110000, 1e5))[1]] <- 0.5
  one_epoch <- som_batch(1, 1)
  expect_equivalent_fits(
    as_test_parts(x), x, c(3, 2), y = "kind", supervise = 0.3, importance = c(d = 0),
    method = one_epoch
  )
  expect_equivalent_fits(as_test_parts(x), x, c(3, 2), weights = "w", method = one_epoch)
})

test_that("random options and splits give the in-memory map", {
  for_each_seed(15, function(info) {
    x <- cbind(generate_sorted_table(sample(100:300, 1), sample_one(0, 0.2)), same = 7, none = NA)
    x$c <- x$c + sample_one(0, 1e6)
    x[sample(nrow(x), sample_one(0, 9)), sample_one(1:4, -5)] <- NA
    x$w <- sample_one(sample(0:3, nrow(x), replace = TRUE), runif(nrow(x)))
    y <- sample_one(NULL, "kind", "d")
    vars <- sample_one(NULL, c("a", "b", "c", "kind", "none"), list(p = 1:2, q = c(3, 5)))
    reduce <- sample_one(
      NULL, NULL, som_reduce(), som_reduce("kernel"), if (identical(y, "kind")) som_reduce("lda")
    )
    expect_equivalent_fits(
      as_test_parts(x, sort(runif(sample(6, 1), 0.02, 1))), x, generate_grid(5), y = y, vars = vars,
      weights = sample_one(NULL, "w"), supervise = if (is.null(y)) 0 else sample_one(0, 0.4),
      scale = sample(setdiff(scale_methods, "none"), 1), reduce = reduce,
      distance = sample_one("euclidean", "manhattan"), init = sample_one("pca", "random"),
      method = som_batch(2, c(2, 1)), info = info
    )
  })
})

test_that("all-missing, zero-weight, constant and empty partitions do not change the map", {
  x <- cbind(generate_sorted_table(), w = rep(0:1, c(30, 270)), same = 7, none = NA)
  x[31:135, c(1:4, 7)] <- NA
  parts <- som_parts(c(list(NULL, data.frame()), split_unevenly(x)))
  expect_equivalent_fits(parts, x, c(4, 3), weights = "w", y = "kind", method = five_epochs)
  expect_somatlas_error(som_fit(som_parts(list(x[0, ], NULL))), "no rows in any part")
  expect_somatlas_error(
    som_fit(as_test_parts(x[1:30, ]), weights = "w"), "usable value and a weight"
  )
  expect_somatlas_error(som_fit(as_test_parts(x), y = "none"), "missing in every row")
})

test_that("parts may be matrices, sparse or not", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- generate_rows(200, 6) * (runif(1200) < 0.7)
  expect_equivalent_fits(as_test_parts(x), x, c(4, 3), method = five_epochs)
  x <- Matrix::Matrix(x, sparse = TRUE)
  expect_equivalent_fits(as_test_parts(x), x, c(4, 3), method = five_epochs)
})

test_that("a formula computes its columns in each part", {
  x <- generate_sorted_table()
  formula <- kind ~ . - c + log(c) + cut(d, c(-9, -2, 9))
  in_memory <- som_fit(formula, x, c(4, 3), method = five_epochs)
  partitioned <- som_fit(formula, as_test_parts(x), c(4, 3), method = five_epochs)
  expect_close_maps(partitioned, in_memory)
  expect_identical(predict(partitioned, x), predict(in_memory, x))
  expect_somatlas_error(
    som_fit(~ scale(a), som_parts(split(x, x$kind))), "`scale\\(a\\)` learns from all"
  )
})

test_that("a formula is validated on more than the first partition", {
  x <- cbind(X = 1:300, generate_sorted_table(), day = .Date(c(NA, 2:300)))
  chunks <- split_unevenly(x)
  chunks[[1]]$day <- NA
  fit <- function(formula, data) som_fit(formula, data, c(4, 3), method = five_epochs)
  expect_identical(colnames(som_codes(fit(kind ~ ., som_parts(chunks)))), c("a", "b", "c", "d"))
  expect_somatlas_error(fit(~ I(a - mean(a)) + b, som_parts(chunks)), "depends on the other rows")
  formula <- factor(round(c / 40)) ~ a + b
  expect_identical(predict(fit(formula, as_test_parts(x)), x), predict(fit(formula, x), x))

  reader <- new_counting_parts(rep(list(generate_sorted_table(1000)), 5))
  som_fit(kind ~ ., reader$parts, c(3, 2))
  expect_identical(reader$reads, 2 + 3 * 5)
})

test_that("a set.seed() in `read` does not change the caller's random number state", {
  x <- generate_sorted_table()
  chunks <- split_unevenly(x)
  parts <- som_parts(seq_along(chunks), function(i) {
    set.seed(i)
    chunks[[i]]
  })
  map <- expect_equivalent_fits(parts, x, c(4, 3), init = "random", method = five_epochs)
  withr::local_seed(9)
  before <- globalenv()$.Random.seed
  predict(map, parts)
  expect_identical(globalenv()$.Random.seed, before)
})

test_that("files and queries serve as parts", {
  for (package in c("data.table", "DBI", "RSQLite")) skip_if_not_installed(package)
  x <- generate_sorted_table(na_rate = 0.1)
  x[1:4] <- round(x[1:4], 9)
  files <- write_csv_parts(split_unevenly(x), row.names = FALSE)
  expect_equivalent_fits(som_parts(files, data.table::fread), x, c(4, 3), y = "kind")

  connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  withr::defer(DBI::dbDisconnect(connection))
  DBI::dbWriteTable(connection, "trees", x)
  query <- function(kind) {
    DBI::dbGetQuery(connection, "SELECT * FROM trees WHERE kind = ?", params = list(kind))
  }
  expect_equivalent_fits(som_parts(c("ash", "bay", "elm", "oak"), query), x, c(4, 3), y = "kind")
})

test_that("only one partition is in memory at a time", {
  alive <- 0
  maximum <- 0
  parts <- som_parts(1:3, function(i) {
    gc()
    maximum <<- max(maximum, alive)
    alive <<- alive + 1
    tag <- new.env()
    reg.finalizer(tag, function(tag) alive <<- alive - 1)
    structure(generate_sorted_table(50 + i), tag = tag)
  })
  som_rows(som_fit(parts, c(3, 2), method = som_batch(1)), parts)
  expect_identical(maximum, 0)
})

test_that("a map of partitions stores no rows and supports every call that needs none", {
  x <- generate_sorted_table()
  in_memory <- som_fit(x, c(5, 4), y = "kind")
  map <- som_fit(as_test_parts(x), c(5, 4), y = "kind")
  expect_somatlas_error(predict(map), "keeps no rows")
  expect_output(print(map), "300, not kept")
  expect_identical(som_units(som_cluster(map))$cluster, som_units(som_cluster(in_memory))$cluster)
  expect_equal(som_novelty(map, x), som_novelty(in_memory, x))
  expect_close_maps(som_continue(map, x[1:50, ]), som_continue(in_memory, x[1:50, ]))
})

test_that("an error or a warning names its part", {
  x <- generate_sorted_table()
  files <- write_csv_parts(split_unevenly(x), row.names = FALSE)
  unlink(files[4])
  expect_warning(
    expect_somatlas_error(
      som_fit(som_parts(files, read.csv)), "part 4 .*day4.csv.*: `read` failed"
    ),
    "In part 4 .*No such file"
  )
  expect_somatlas_error(som_fit(som_parts(files)), "In part 1 .* must return a data frame")
  x$b[140] <- Inf
  expect_somatlas_error(
    som_fit(as_test_parts(x)), "In part 5: `x` has Inf in row 5 of column \"b\""
  )
  expect_somatlas_error(som_fit(som_parts(split(x, x$kind))), "In part 2 \\(\"elm\"\\)")
})

test_that("a warning that every pass repeats is raised once", {
  parts <- som_parts(1:2, function(i) {
    if (i == 2) warning("a line is cut short")
    generate_sorted_table(50 + i)
  })
  expect_identical(capture_warnings(som_fit(parts)), "In part 2: a line is cut short")
})

test_that("a part that changes between passes is named", {
  rows <- 50
  parts <- som_parts("growing.csv", function(file) generate_sorted_table(rows <<- rows + 1))
  expect_somatlas_error(som_fit(parts), "growing.csv.* has 52 rows, but had 51")
  fresh <- som_parts(1:2, function(i) generate_rows(50, 3))
  expect_somatlas_error(som_fit(fresh), "^In part 1: Its values have changed.*set.seed")

  # The third read is a training epoch, and all other reads agree.
  read_count <- 0
  unstable <- som_parts("a.csv", function(file) {
    read_count <<- read_count + 1
    iris[1:4] * if (read_count == 3) 1000 else 1
  })
  expect_somatlas_error(som_fit(unstable, method = som_batch(3)), "a.csv.*values have changed")
})

test_that("arguments that partitions do not support are rejected by name", {
  x <- generate_sorted_table()
  parts <- as_test_parts(x)
  expect_somatlas_error(som_fit(parts, method = som_online()), "som_online\\(\\) needs all rows")
  expect_somatlas_error(som_fit(parts, y = x$kind), "`y` must be the name of a column")
  expect_somatlas_error(som_fit(parts, weights = x$c), "`weights` must be the name of a column")
  expect_somatlas_error(som_fit(x, checkpoint = "fit.rds"), "`checkpoint` is for a table in parts")
  expect_somatlas_error(som_fit(parts, cluster = 2), "`cluster` must come from")
  expect_somatlas_error(som_grow(som_fit(x), parts), "must be in memory")
  expect_somatlas_error(som_parts(x), "split\\(\\) of a data frame")
  expect_somatlas_error(som_parts(character(), read.csv), "`parts` is empty")
  expect_somatlas_error(som_parts("a.csv", "read.csv"), "`read` must be a function")
  expect_somatlas_error(som_parts("a.csv", read.csv, budget = -1), "`budget`")
})

test_that("parts print their names, and a fit shows one bar", {
  expect_output(print(som_parts(c("a.csv", "b.csv"), read.csv)), "2 parts: \"a.csv\" and \"b.csv\"")
  expect_output(print(som_parts(stats::setNames(4:5, c("a", NA)))), "\"a\" and \"5\"")
  fit <- function() {
    invisible(
      som_fit(as_test_parts(generate_sorted_table()), method = five_epochs, progress = TRUE)
    )
  }
  bar <- capture.output(fit(), type = "message")
  expect_length(bar, 1)
  expect_match(bar, "50%.*100%")
})

test_that("counts above 2^31 rows stay exact", {
  counts <- stats::setNames(rep(1e9, 5), 1:5)
  sample <- split_sample_by_partition(counts, 1e5)
  expect_true(all(abs(lengths(sample$rows) - 2e4) < 10))
  expect_true(all(unlist(sample$rows) %% 1 == 0 & unlist(sample$rows) <= 1e9))
  expect_identical(add_hits(c(2e9L, 1L), c(2e9L, 0L)), c(4e9, 1))
})
