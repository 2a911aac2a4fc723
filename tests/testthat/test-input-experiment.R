skip_if_not_installed("SummarizedExperiment")

cells <- data.frame(
  pmax(as.matrix(iris[1:4]) - 0.6, 0) + outer(1:150, 1:4) %% 2 * sqrt(1:600) / 1e3,
  kind = iris$Species, depth = rep(c(10, 2000, 35), 50), row.names = paste0("cell", 1:150)
)
features <- names(cells)[1:4]

new_experiment <- function(as_assay = identity) {
  values <- t(as.matrix(cells[features]))
  SummarizedExperiment::SummarizedExperiment(
    list(counts = as_assay(values^2), exprs = as_assay(values)),
    colData = cells[5:6]
  )
}

as_sparse_assay <- function(x) Matrix::Matrix(x, sparse = TRUE)

test_that("som_fit() trains on the features of one assay, and annotates with colData", {
  experiment <- new_experiment()
  map <- som_fit(experiment, c(5, 3))
  expect_identical(som_rows(map), som_rows(som_fit(cells, c(5, 3), vars = features)))
  expect_output(print(map), "Assay: +exprs")

  counts <- som_fit(experiment, c(5, 3), vars = c(TRUE, FALSE, TRUE, TRUE), assay = "counts")
  expect_identical(som_codes(counts), som_codes(som_fit(cells[c(1, 3, 4)]^2, c(5, 3))))
  expect_identical(predict(counts, experiment), predict(counts))
  file <- withr::local_tempfile(fileext = ".cod")
  som_write(counts, file)
  expect_identical(predict(som_read(file), experiment), predict(counts))

  formula <- som_fit(kind ~ sqrt(Petal.Length) + Sepal.Width, experiment, c(5, 3), assay = 1)
  expect_identical(formula$recipe$assay, "counts")
  expect_identical(predict(formula, experiment), predict(formula))
})

for (form in c("dense", "sparse")) {
  test_that(paste("the verbs give the same results for a table and a", form, "experiment"), {
    as_assay <- if (form == "dense") identity else as_sparse_assay
    experiment <- new_experiment(as_assay)
    fit_map <- function(x, ...) som_fit(x, c(5, 3), y = "kind", scale = "none", ...)
    map <- som_cluster(fit_map(experiment), k = 3)
    expect_equal(som_codes(map), som_codes(fit_map(cells, vars = features)))
    expect_identical(som_rows(map)$depth, cells$depth)
    verbs <- list(
      predict, som_rows, som_quality, som_explain, som_transitions,
      function(map, x) predict(map, x, "embedding"),
      function(map, x) som_counts(map, x, by = "kind"),
      function(map, x) som_profile(map, x, c("Petal.Width", "depth", "kind"), summary = median),
      function(map, x) som_search(map, "cell3", 1, newdata = x)$score,
      function(map, x) som_codes(som_continue(map, x, method = som_batch())),
      function(map, x) som_scene(map, "values", "depth", newdata = x)
    )
    for (verb in verbs) expect_equal(verb(map, experiment), verb(map, cells))
    values <- as_assay(as.matrix(cells[features]))
    expect_equal(som_novelty(map, experiment), som_novelty(map, values))

    augmented <- augment.som_map(map, experiment)
    expect_s4_class(augmented, "SummarizedExperiment")
    expect_identical(augmented$.cluster, unname(predict(map, cells, "cluster")))
    annotations <- SummarizedExperiment::colData(augmented)
    expect_identical(names(annotations)[1:3], c("kind", "depth", ".unit"))
    expect_identical(colnames(augmented), rownames(cells))

    SummarizedExperiment::assay(experiment, "exprs")[3, 70] <- NA
    expected <- som_impute(map, replace(cells[features], cbind(70, 3), NA))
    actual <- SummarizedExperiment::assay(som_impute(map, experiment), "exprs")
    expect_identical(is_sparse(actual), form == "sparse")
    expect_equal(t(as.matrix(actual)), as.matrix(expected))
  })
}

test_that("an assay that is absent or does not apply is an error", {
  experiment <- new_experiment()
  expect_error(som_fit(experiment, assay = "expr"), "exprs", class = "somatlas_error")
  expect_error(som_fit(cells, assay = "exprs"), "applies only", class = "somatlas_error")
  map <- som_fit(experiment, c(5, 3))
  parts <- som_parts(list(experiment))
  expect_error(predict(map, parts), "must return a data frame", class = "somatlas_error")
  SummarizedExperiment::assayNames(experiment) <- c("a", "b")
  expect_error(predict(map, experiment), "no assay \"exprs\"", class = "somatlas_error")
})
