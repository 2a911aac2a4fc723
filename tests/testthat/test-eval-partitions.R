test_that("predictions for parts are those for the whole table", {
  x <- generate_sorted_table(na_rate = 0.2)
  x[40, 1:4] <- NA
  map <- som_cluster(som_fit(x, c(5, 4), y = "kind"), 3)
  renumbered <- som_parts(lapply(split_unevenly(x), `rownames<-`, NULL))
  for (type in c("unit", "distance", "position", "code", "cluster", "class", "prob")) {
    expect_identical(predict(map, as_test_parts(x), type), predict(map, x, type))
    expect_identical(predict(map, renumbered, type), predict(map, x, type))
    expect_identical(predict(map, som_parts(list(x[0, ])), type), predict(map, x[0, ], type))
  }
  numbers <- as.matrix(x[1:4])
  expect_identical(predict(map, as_test_parts(numbers)), predict(map, numbers))
})

test_that("som_rows() binds the parts' annotations, whatever types their reader chose", {
  skip_if_not_installed("bit64")
  x <- generate_sorted_table()
  x$name <- paste0("n", 1:300)
  x$day <- .Date(c(rep(NA, 30), 31:300))
  x$serial <- bit64::as.integer64(c(1:30, 2^60 + 1024 * 31:300))
  map <- som_fit(x, c(5, 4), vars = 1:4, id = "name")
  chunks <- split_unevenly(x)
  chunks[[1]] <- transform(chunks[[1]], day = NA, serial = 1L, kind = factor(kind))
  expect_identical(som_rows(map, som_parts(chunks)), som_rows(map, x))
  expect_identical(names(predict(map, som_parts(chunks))), x$name)
  expect_identical(som_rows(map, som_parts(list(x[0, ]))), som_rows(map, x[0, ]))
  chunks[[4]]$day <- NULL
  expect_somatlas_error(som_rows(map, som_parts(chunks)), "part 4 lacks \"day\"")
  chunks[[4]]$a <- NULL
  expect_somatlas_error(predict(map, som_parts(chunks)), "In part 4: `newdata` has no column \"a\"")
})

test_that("`each` receives the results of each partition", {
  x <- generate_sorted_table()
  map <- som_fit(x, c(5, 4))
  parts <- som_parts(c("bay", "ash", "elm", "oak"), function(kind) x[x$kind == kind, ])
  results <- list()
  expect_null(predict(map, parts, each = function(unit, kind) results[[kind]] <<- unit))
  expect_identical(results, split(predict(map, x), x$kind))
  results <- list()
  expect_invisible(som_rows(map, parts, each = function(rows) results <<- c(results, list(rows))))
  expect_identical(do.call(rbind, results), som_rows(map, x))
  expect_output(predict(map, parts, each = print), "300")
  expect_somatlas_error(predict(map, x, each = print), "`each` needs som_parts")
  expect_somatlas_error(som_rows(map, parts, each = "print"), "`each` must be a function")
})

test_that("every quality measure on partitions equals that in memory", {
  for (distance in c("euclidean", "manhattan")) {
    for (na_rate in c(0, 0.2)) {
      x <- cbind(generate_sorted_table(na_rate = na_rate), same = 1)
      map <- som_fit(x, c(5, 4), scale = "none", distance = distance)
      x$same[200:300] <- 3
      x[2:30, c(1:4, 6)] <- NA
      expect_close(
        unlist(som_quality(map, as_test_parts(x), "all", sample = 100)),
        unlist(som_quality(map, x, "all", sample = 100))
      )
    }
  }
  expect_identical(
    som_quality(map, as_test_parts(x[2:30, ]), "all"), som_quality(map, x[2:30, ], "all")
  )
})

test_that("partitions can have any form that the map accepts as new rows", {
  x <- generate_sorted_table()[1:4]
  map <- som_fit(x, c(4, 3))
  vectors <- som_parts(1:20, function(i) unlist(x[i, ]))
  expect_equal(som_quality(map, vectors, "all"), som_quality(map, x[1:20, ], "all"))
  expect_identical(som_quality(map, som_parts(list(x[0, ]))), som_quality(map, x[0, ]))

  skip_if_not_installed("Matrix")
  text <- rep(c("cats purr softly", "dogs bark loudly", "cats chase dogs", "birds sing softly"), 5)
  map <- som_documents(text, c(3, 2))
  parts <- som_parts(split(text, rep(1:2, c(5, 15))))
  expect_identical(unname(predict(map, parts)), unname(predict(map, text)))
  expect_equal(som_quality(map, parts), som_quality(map, text))
})

test_that("hundreds of parts keep their order", {
  x <- generate_sorted_table()
  map <- som_fit(x, c(4, 3))
  expect_identical(som_rows(map, som_parts(split(x, 1:300))), som_rows(map, x))
})
