survey_vars <- c("a", "b", "c", "d")

test_that("a profile has each cluster's means, effects and counts in original units", {
  x <- generate_survey()
  for (scale in list(NULL, "sd", "rank", "none")) {
    map <- fit_survey_map(x, scale = scale)
    cluster <- predict(map, type = "cluster")
    profile <- som_profile(map, x)
    expect_named(profile, c("cluster", "variable", "value", "overall", "effect", "n"))
    expect_identical(profile$cluster, rep(1:3, each = 4))
    expect_identical(profile$variable, rep(survey_vars, 3))
    expect_close(profile$value, summarize_reference(x, survey_vars, cluster))
    expect_close(profile$overall, rep(summarize_reference(x, survey_vars, 1), 3))
    deviation <- summarize_reference(x, survey_vars, 1, sd)
    expect_close(profile$effect, (profile$value - profile$overall) / deviation)
    expect_equal(profile$n, summarize_reference(x, survey_vars, cluster, length))
    expect_equal(som_profile(map), profile)
  }
})

test_that("categorical columns get one row per level, trained or not", {
  x <- generate_survey()
  map <- fit_survey_map(x, vars = c("a", "d", "kind"))
  cluster <- predict(map, type = "cluster")
  profile <- som_profile(map, x, c("kind", "answer", "region"), summary = median)
  expect_identical(unique(profile$variable), c(
    "kind.bay", "kind.elm", "kind.oak", "answer.yes", "answer.no", "region.north", "region.south"
  ))
  shares <- lapply(x[c("kind", "answer", "region")], function(column) {
    proportions(table(column, cluster), 2)
  })
  expect_close(profile$value, as.vector(do.call(rbind, shares)))
  is_yes <- x$answer == "yes"
  expect_close(profile$effect[4], (shares$answer[1] - mean(is_yes)) / sd(is_yes))
  expect_equal(som_profile(map, vars = c("kind", "answer", "region"))$value, profile$value)
})

test_that("`by` takes units and columns, in the given order, and keeps NA as a group", {
  x <- generate_survey()
  map <- som_relabel(fit_survey_map(x), c("Z", "Y", "X"))
  expect_close(som_profile(map, x, "c", "unit")$value, summarize_reference(x, "c", predict(map)))
  profile <- som_profile(map, vars = "spend", by = c("cluster", "region"))
  expect_identical(profile$cluster, gl(3, 3, labels = c("Z", "Y", "X")))
  expect_identical(profile$region, rep(c("north", "south", NA), 3))
  group <- list(addNA(x$region), predict(map, type = "cluster"))
  expect_close(profile$value, summarize_reference(x, "spend", group))
  expect_close(som_profile(map, x, "c", NULL)$value, mean(x$c))
  cars <- som_profile(som_fit(mtcars, c(3, 2)), vars = "mpg", by = "cyl")
  expect_identical(cars$cyl, c(4, 6, 8))
})

test_that("whole weights equal repeated rows, for any summary, in memory and in parts", {
  x <- generate_survey()
  map <- fit_survey_map(x, weights = "w")
  repeated <- x[rep(seq_len(nrow(x)), x$w), names(x) != "w"]
  vars <- c("a", "region", "spend", "kind")
  for (summary in list(mean, median, sd, sum, max, length, function(x) quantile(x, 0.9))) {
    expected <- som_profile(map, repeated, vars, c("answer", "cluster"), summary)
    for (newdata in list(NULL, x, as_test_parts(x))) {
      expect_equal(som_profile(map, newdata, vars, c("answer", "cluster"), summary), expected)
    }
    expected <- summarize_reference(repeated, "a", predict(map, repeated, "cluster"), summary)
    expect_close(som_profile(map, x, "a", summary = summary)$value, expected)
  }
})

test_that("fractional weights reach the summary, also if they were given as a vector", {
  x <- generate_survey()[c(survey_vars, "spend")]
  weights <- seq(0.01, 2, length.out = nrow(x))
  map <- fit_survey_map(x, weights = weights)
  expected <- weighted.mean(x$spend, weights, na.rm = TRUE)
  summarize <- function(summary) som_profile(map, x, "spend", NULL, summary)$value
  expect_close(summarize(mean), expected)
  expect_close(summarize(function(x, w) sum(x * w) / sum(w)), expected)
  expect_close(summarize(function(x) mean(x)), expected, 1e-3)
})

test_that("a map without its rows' values gives exact means, and asks for rows otherwise", {
  x <- generate_survey(2500)
  vars <- c("a", "b", "kind")
  for (data in list(x, as_test_parts(x))) {
    for (scale in c("sd", "rank")) {
      map <- fit_survey_map(data, vars = vars, weights = "w", scale = scale)
      expect_equal(som_profile(map), som_profile(map, x))
    }
    expect_somatlas_error(som_profile(map, summary = median), "`newdata`")
    expect_somatlas_error(som_profile(map, by = "region"), "`newdata`")
  }
  map <- fit_survey_map(x, weights = "w")
  vars <- c("spend", "a", "region")
  expect_equal(som_profile(map, vars = vars), som_profile(map, x, vars))
})

test_that("parts may differ in levels and in which columns are empty", {
  x <- generate_survey()
  map <- fit_survey_map(x)
  x$region[1:100] <- NA
  chunks <- split(x, rep(1:3, each = 100))
  chunks[[1]]$region <- NA
  for (summary in list(mean, median)) {
    expected <- som_profile(map, x, c("region", "c"), summary = summary)
    expect_equal(som_profile(map, som_parts(chunks), c("region", "c"), summary = summary), expected)
  }
  expected <- som_profile(map, x, by = "region")
  expect_equal(som_profile(map, som_parts(chunks), by = "region"), expected)
  chunks[[1]]$region <- 1
  expect_somatlas_error(som_profile(map, som_parts(chunks), "region"), "text in some parts")
})

test_that("matrices, sparse matrices and empty tables are profiled", {
  skip_if_not_installed("Matrix")
  x <- as.matrix(iris[1:4])
  map <- som_cluster(som_fit(x, c(4, 3)), 2)
  for (summary in list(mean, median)) {
    expected <- som_profile(map, iris, summary = summary)
    expect_equal(som_profile(map, unname(x), summary = summary), expected)
    expect_equal(som_profile(map, Matrix::Matrix(x, sparse = TRUE), summary = summary), expected)
    expect_identical(dim(som_profile(map, iris[0, ], summary = summary)), c(0L, 6L))
  }
})

test_that("invalid arguments are named", {
  map <- fit_small_map()
  x <- generate_measurements()
  expect_somatlas_error(som_profile(map), "`by = \"cluster\"` needs a map with clusters")
  expect_somatlas_error(som_profile(map, x, "aa", "unit"), "no column \"aa\", which `vars` names")
  expect_somatlas_error(som_profile(map, x, by = 1), "`by` must be distinct column names")
  expect_somatlas_error(som_profile(map, x, by = "value"), "also a column of the result")
  expect_somatlas_error(som_profile(map, by = "unit", summary = "mean"), "must be a function")
  expect_somatlas_error(som_profile(map, by = "unit", summary = range), "must return one number")
})

test_that("the effects of a continued map cover the previous rows too", {
  x <- generate_survey(5000)
  first <- som_fit(x[1:2500, ], c(4, 3), vars = survey_vars)
  map <- som_continue(first, x[2501:5000, ], som_batch(epochs = 0))
  expect_equal(som_profile(map, by = "unit"), som_profile(map, x, by = "unit"))
})

test_that("summary() has true means and weighted shares", {
  x <- generate_survey()
  map <- fit_survey_map(x, weights = "w", scale = "rank")
  clusters <- summary(map)$clusters
  clusters <- clusters[order(clusters$cluster, clusters$column), ]
  expect_close(clusters$mean, som_profile(map, x)$value)
  expect_close(clusters$overall, som_profile(map, x)$overall)
  shares <- proportions(tapply(x$w, predict(map, type = "cluster"), sum))
  expect_close(clusters$share, rep(as.vector(shares), each = 4))
  expect_match(capture_printed(map), format_percent(shares[[2]]), fixed = TRUE)
  expect_match(capture_printed(summary(map)), paste(format_percent(shares[[2]]), "by weight"))
})
