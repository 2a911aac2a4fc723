# Edge-case inputs, tested with every training method and every function that takes new data.

training_methods <- list(
  batch = som_batch(), bubble = som_batch(5, kernel = "bubble"), online = som_online(600),
  `online in batches` = som_online(600, batch_size = 16)
)

test_that("a constant column with missing values keeps its value under every training method", {
  withr::local_seed(1)
  x <- transform(generate_measurements(), d = c(100, NA))
  for (method in training_methods) {
    for (init in c("pca", "sample", "random")) {
      map <- fit_small_map(x, scale = "none", init = init, method = method)
      refitted <- list(som_continue(map, x), som_grow(map, x, 10), som_lvq(map, x, gl(2, 30)))
      for (codes in lapply(c(list(map), refitted), som_codes)) {
        expect_identical(unique(codes[, "d"]), 100)
      }
    }
  }
})

test_that("extreme values give exact BMUs and finite distances with default initialization", {
  withr::local_seed(1)
  extremes <- c(
    "an offset of 1e9", "values near 1e200", "values near 1e-200", "huge outliers",
    "columns 1e12 apart"
  )
  for (name in extremes) {
    case <- generate_edge_case(edge_cases[[name]], 200, 2, 3, na_fraction = 0)
    for (method in training_methods) {
      map <- som_fit(case$rows, c(7, 11), scale = "none", method = method)
      expected <- reference_bmus(case$rows, som_codes(map), case$rescale)
      expect_identical(unname(predict(map)), expected$unit, info = name)
      expect_true(all(is.finite(c(predict(map, type = "distance"), som_umatrix(map)))), info = name)
    }
  }
})

test_that("every method trains on very small tables and grids", {
  withr::local_seed(1)
  tables <- list(
    generate_measurements(1), generate_measurements()[1], generate_measurements(2)[c(1, 2, 1, 2), ],
    t(generate_measurements(9))
  )
  for (x in tables) {
    for (grid in list(c(1, 1), c(1, 5), c(7, 11))) {
      for (method in training_methods) {
        expect_true(all(is.finite(predict(som_fit(x, grid, method = method), x, "distance"))))
      }
    }
  }
})

test_that("empty rows and a trailing comma do not affect any training method", {
  lines <- get_csv_lines(generate_measurements(), row.names = FALSE)
  messy <- read_lines_as_csv(paste0(append(lines, ",,", 8), ","))
  for (method in training_methods) {
    fit <- function(x) withr::with_seed(1, fit_small_map(x, method = method))
    expected <- cbind(som_codes(fit(read_lines_as_csv(lines))), X = NA)
    expect_identical(som_codes(fit(messy)), expected)
    expect_identical(unname(which(is.na(predict(fit(messy))))), 8L)
  }
})

test_that("stringsAsFactors does not affect categories, the outcome or ids", {
  size <- ifelse(iris$Sepal.Length > 6, "large", "small")
  lines <- get_csv_lines(data.frame(iris, size, name = paste("flower", 150:1)), row.names = FALSE)
  maps <- lapply(c(TRUE, FALSE), function(factors) {
    x <- read_lines_as_csv(lines, stringsAsFactors = factors)
    fit_small_map(x, y = "Species", vars = c(names(iris)[1:4], "size"), id = "name")
  })
  expect_identical(som_codes(maps[[1]]), som_codes(maps[[2]]))
  expect_identical(predict(maps[[1]]), predict(maps[[2]]))
})

test_that("every function reports the row and column of an infinite value in a matrix", {
  x <- as.matrix(generate_measurements())
  map <- fit_small_map(x)
  x[7, "b"] <- Inf
  expect_somatlas_error(fit_small_map(x), "Inf in row 7 of column \"b\"")
  for (apply_map in list(som_rows, som_quality, som_novelty, som_continue, som_grow, som_impute)) {
    expect_somatlas_error(apply_map(map, x), "Inf in row 7 of column \"b\"")
  }
})

test_that("an outcome column in `newdata` is ignored, even if it is invalid", {
  for (supervise in c(0, 0.6)) {
    map <- som_fit(Species ~ ., iris, c(7, 5), supervise = supervise)
    for (outcome in list(rev(iris$Species), "unheard of", NA)) {
      expect_silent(actual <- predict(map, transform(iris, Species = outcome), "prob"))
      expect_identical(actual, predict(map, iris[1:4], "prob"))
    }
  }
  map <- som_fit(Sepal.Length ~ ., iris[1:4], c(7, 5), supervise = 0.5)
  expect_identical(predict(map, transform(iris, Sepal.Length = Inf)), predict(map, iris[2:4]))
})

test_that("results for one row and zero rows have the same types as for many rows", {
  classes <- som_cluster(som_fit(iris, c(7, 5), y = "Species"), 3)
  values <- som_fit(iris[1:4], c(7, 5), y = seq_len(150) / 2)
  functions <- list(
    function(x) predict(classes, x, "class"), function(x) predict(classes, x, "prob"),
    function(x) predict(classes, x, "cluster"), function(x) predict(values, x, "value"),
    function(x) som_rows(classes, x), function(x) som_novelty(classes, x)
  )
  labels <- c("names", "dimnames", "row.names")
  for (apply_map in functions) {
    many <- apply_map(iris[1:4])
    expect_equal(apply_map(iris[1, 1:4]), head(many, 1), ignore_attr = labels)
    expect_equal(apply_map(unlist(iris[1, 4:1])), head(many, 1), ignore_attr = labels)
    expect_equal(apply_map(iris[0, 1:4]), head(many, 0), ignore_attr = labels)
  }
})

test_that("a row on a unit without training rows has a class and probabilities", {
  map <- som_fit(iris[c(1:9, 51:59, 101:109), ], c(11, 7), y = "Species")
  empty <- which(som_units(map)$hits == 0)
  rows <- som_codes(map)[empty, ]
  expect_identical(unname(predict(map, rows, "unit")), empty)
  expect_false(anyNA(predict(map, rows, "class")))
  expect_equal(unname(rowSums(predict(map, rows, "prob"))), rep(1, length(empty)))
})

test_that("a single training row gets its training BMU and distance on every map variant", {
  for_each_map_variant(function(map, data, name) {
    if (inherits(data, "dist")) data <- as.matrix(data)
    for (type in c("unit", "distance")) {
      single <- vapply(
        c(2, 77, 150), function(i) predict(map, data[i, , drop = FALSE], type) + 0, 0
      )
      expect_identical(single, unname(predict(map, type = type))[c(2, 77, 150)] + 0, info = name)
    }
  })
})

test_that("per-row and per-unit arguments of the wrong length are not recycled", {
  map <- fit_iris_map(c(5, 3))
  for (arg in c("y", "weights")) {
    expect_somatlas_error(do.call(fit_small_map, setNames(list(iris, 1:3), c("x", arg))), arg)
  }
  for (arg in c("labels", "points", "borders")) {
    expect_somatlas_error(do.call(som_scene, setNames(list(map, 1:5), c("map", arg))), arg)
  }
})

test_that("user-supplied text appears unchanged in every scene", {
  user_text <- hostile_labels[1:4]
  # Each class must be the most frequent in some unit, or a legend omits it.
  class <- cut(rank(iris$Petal.Length), 4, user_text)
  map <- som_fit(setNames(iris[1:4], user_text), c(5, 3), y = class)
  views <- list(
    "planes", "classes", "codes", list("codes", "stars"), list("codes", "lines"),
    list("values", class), list("umatrix", labels = class), list("hits", points = class)
  )
  for (view in views) {
    scene <- do.call(som_scene, c(list(map), view))
    text <- rapply(unclass(scene), identity, "character", how = "unlist")
    for (label in user_text) expect_match(text, label, fixed = TRUE, all = FALSE, info = view[[1]])
  }
})
