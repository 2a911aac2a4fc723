test_that("the nearest rows are found by id, row number or row, without the query's own", {
  x <- generate_survey(60)[1:4]
  distance <- unname(as.matrix(dist(scale(x))))
  x$name <- paste0("r", 1:60)
  map <- som_fit(x, c(4, 3), id = "name", scale = "sd")
  for (row in c(which(!complete.cases(x))[1], 50)) {
    nearest <- setdiff(order(distance[row, ]), row)[1:5]
    expected <- data.frame(
      row = nearest, id = x$name[nearest], unit = unname(predict(map))[nearest],
      score = -distance[row, nearest]
    )
    for (query in list(x$name[row], row, x[row, ], unlist(x[row, 1:4]))) {
      for (newdata in list(NULL, x, as_test_parts(x))) {
        expect_equal(som_search(map, query, 5, newdata), expected)
      }
    }
  }
  expect_identical(nrow(som_search(map, "r1", Inf)), 59L)
  expect_identical(som_search(map, "r50", 5, x[-50, ])$id, expected$id)
})

test_that("a duplicate of the query is listed, and numeric ids are not row numbers", {
  map <- som_fit(iris, c(4, 3))
  expect_identical(som_search(map, iris[143, ], 1)$id, "102")
  expect_identical(som_search(map, 102, 1)$row, 143L)
  numbered <- som_fit(cbind(iris, key = 150:1), c(4, 3), id = "key")
  expect_identical(som_search(numbered, 151 - 102, 1)$row, 143L)
})

test_that("a sparse matrix is searched like a dense one", {
  skip_if_not_installed("Matrix")
  x <- replace(as.matrix(mtcars), 1, NA)
  map <- som_fit(x, c(3, 2), distance = "cosine")
  expect_equal(som_search(map, 1, 4, Matrix::Matrix(x, sparse = TRUE)), som_search(map, 1, 4))
})

test_that("invalid queries are errors", {
  map <- som_fit(mtcars, c(3, 2))
  expect_somatlas_error(som_search(map, "Valient"), "no row has that id. Did you mean \"Valiant\"")
  expect_somatlas_error(som_search(map, 33), "from 1 to 32")
  expect_somatlas_error(som_search(map, mtcars[1:2, ]), "not 2 rows")
  expect_somatlas_error(som_search(map, 1, newdata = mtcars[0, ]), "`newdata` is empty")
  expect_somatlas_error(som_search(map), "`query` must be one id")
  expect_somatlas_error(som_search(map, mtcars[1, ] * NA), "no usable value")
  expect_somatlas_error(som_search(som_fit(iris, c(3, 2), id = "Species"), "setosa"), "ambiguous")
  expect_somatlas_error(som_search(som_fit(as_test_parts(iris), c(3, 2)), 1), "`newdata`")
  expect_somatlas_error(som_search(iris, 1), "`map`")
})
