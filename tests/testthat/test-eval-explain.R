test_that("contributions to the margin follow a worked example", {
  map <- new_map_with_codes(cbind(a = c(0, 3), b = c(0, 0), c = c(1, 2)), som_grid(2))
  result <- som_explain(map, cbind(a = 0, b = 0, c = 2))
  expect_equal(result, data.frame(
    row = 1L, id = "1", unit = 1L, other_unit = 2L, margin = 2, variable = c("a", "b", "c"),
    value = c(0, 0, 2), code = c(0, 0, 1), other_code = c(3, 0, 2), contribution = c(9, 0, -1) / 4
  ))
  shifted <- som_explain(map, cbind(a = 0, b = 5, c = 2))
  expect_equal(c(shifted$margin[1], sum(shifted$contribution)), rep(sqrt(34) - sqrt(26), 2))
})

test_that("contributions add up to the margin over the nearest other cluster, for every distance", {
  x <- generate_survey(80)[c("a", "b", "c", "d", "spend", "kind")]
  x[3, ] <- NA
  x[4, 1:2] <- NA
  distances <- c("euclidean", "manhattan", "chebyshev", "cosine", "correlation", "tanimoto")
  layers <- list(first = c("a", "b"), second = c("c", "d", "spend"), third = "kind")
  settings <- c(
    lapply(distances, function(name) list(vars = names(x), distance = name, scale = "sd")),
    list(list(vars = layers, distance = c("manhattan", "cosine", "euclidean"))),
    list(list(vars = 1:5, reduce = som_reduce("pca", 3)), list(vars = 1:5, importance = c(c = 0))),
    list(list(vars = 1:5, reduce = som_reduce("kernel", 2)))
  )
  for (arguments in settings) {
    map <- som_cluster(do.call(som_fit, c(list(x, c(4, 3)), arguments)), 3)
    result <- som_explain(map, x)
    distance <- predict(map, x, "distances")
    own <- predict(map, x, "cluster")
    nearest <- apply(distance, 1, min)
    distance[which(outer(own, som_units(map)$cluster, "=="))] <- Inf
    margin <- unname(apply(distance, 1, min) - nearest)
    first <- result[!duplicated(result$row), ]
    expect_close(first$margin, margin)
    expect_close(as.vector(rowsum(result$contribution, result$row)), margin)
    expect_identical(first$cluster, unname(own))
    expect_identical(first$other_unit[-3], unname(apply(distance[-3, ], 1, which.min)))
    expect_true(all(result$contribution[is.na(result$value) & result$row != 3] == 0))
  }
})

test_that("stored rows and parts are explained like a table", {
  map <- som_cluster(som_fit(countries, c(6, 4), id = "iso3"), 4)
  expected <- som_explain(map, countries)
  expect_equal(expected$value[expected$variable == "literacy"], as.vector(countries$literacy))
  expect_identical(unique(expected$id), as.vector(countries$iso3))
  expect_equal(som_explain(map), expected)
  expect_equal(som_explain(map, as_test_parts(countries)), expected)
  expect_identical(som_explain(map, countries[0, ]), expected[0, ])
  expect_somatlas_error(som_explain(som_fit(as_test_parts(iris), c(3, 2))), "`newdata`")
})

test_that("contributions are traced back through a linear reduction", {
  plain <- som_explain(som_fit(iris, c(4, 3), scale = "sd"), iris)
  # Unreduced codes are smoothed means, which equal the codes only after plain batch epochs.
  method <- som_batch(epochs = 100)
  rotated <- som_fit(iris, c(4, 3), scale = "sd", reduce = som_reduce("pca", 4), method = method)
  traced <- som_explain(rotated, iris)
  expect_identical(traced[c("variable", "value")], plain[c("variable", "value")])
  deviations <- vapply(iris[1:4], sd, 0)
  squares <- ((traced$value - traced$other_code)^2 - (traced$value - traced$code)^2) / deviations^2
  total <- rep(2 * unname(predict(rotated, iris, "distance")), each = 4) + traced$margin
  expect_close(traced$contribution, squares / total, 0.1)
  expect_somatlas_error(som_explain(rotated), "`newdata`")
})
