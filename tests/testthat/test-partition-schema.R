test_that("columns are matched by name, whatever types the reader infers per partition", {
  x <- generate_sorted_table()
  x$c <- c(1:30, x$c[-(1:30)])
  x$a[1:30] <- NA
  x$note <- rep(c(NA, "late"), c(135, 165))
  chunks <- lapply(
    split_unevenly(x), function(chunk) type.convert(chunk, as.is = nrow(chunk) > 100)
  )
  chunks[[4]] <- rev(chunks[[4]])
  first <- chunks[[1]]
  expect_true(is.logical(first$a) && is.integer(first$c) && is.logical(first$note))
  expect_equivalent_fits(som_parts(chunks), x, c(4, 3), y = "kind")
  expect_equivalent_fits(som_parts(chunks), x, c(4, 3), vars = c("a", "c", "note", "kind"))
  expect_somatlas_error(
    som_fit(som_parts(chunks), vars = 1:2), "part 4 has its columns in another order"
  )
})

test_that("the levels of a factor keep their order, and those of text are sorted", {
  x <- generate_sorted_table()[300:1, ]
  expect_identical(
    levels(predict(som_fit(as_test_parts(x), y = "kind"), x)), c("bay", "elm", "oak")
  )
  x$kind <- factor(x$kind, c("oak", "ash", "bay", "elm"))
  expect_identical(levels(predict(som_fit(as_test_parts(x), y = "kind"), x)), levels(x$kind))
})

test_that("a part with other columns or types is named", {
  fit_with <- function(change) {
    chunks <- split(generate_sorted_table(), rep(c("mon.csv", "tue.csv", "wed.csv"), 100))
    chunks$wed.csv <- change(chunks$wed.csv)
    som_fit(som_parts(names(chunks), function(file) chunks[[file]]))
  }
  expect_somatlas_error(fit_with(function(x) x[-2]), "part 3 \\(\"wed.csv\"\\) lacks \"b\"")
  expect_somatlas_error(fit_with(function(x) cbind(x, e = 1)), "wed.csv.* also has \"e\"")
  expect_somatlas_error(
    fit_with(function(x) transform(x, b = kind)),
    "\"b\" holds text in part 3 \\(\"wed.csv\"\\), but numbers in part 1 \\(\"mon.csv\"\\)"
  )
  expect_somatlas_error(fit_with(function(x) transform(x, b = .Date(b))), "holds dates in part 3")
  expect_somatlas_error(
    fit_with(function(x) transform(x, b = c("n/a", b[-1]))), "wed.csv.*such as \"n/a"
  )
  expect_somatlas_error(fit_with(function(x) as.matrix(x[1:4])), "wed.csv.* is a matrix")
})

test_that("numeric text is detected over all partitions, not in each one separately", {
  x <- generate_sorted_table()
  x$code <- c(rep(c("1", "2"), 15), rep(c("A", "B", "C"), 90))
  expect_equivalent_fits(as_test_parts(x), x, c(4, 3))
  expect_equivalent_fits(as_test_parts(x), x, c(4, 3), vars = c("a", "code"))
  x$code <- c(rep("none given", 30), paste0(31:300, "%"))
  expect_somatlas_error(
    som_fit(as_test_parts(x)), "In part 4: .*numbers as text, such as \"31%\" in row 1"
  )
})

test_that("factors created per partition get the level order of the whole column", {
  x <- transform(generate_sorted_table(), size = rep(c(10, 9, 100), each = 100))
  parts <- som_parts(split_unevenly(x), function(chunk) transform(chunk, size = factor(size)))
  expect_identical(levels(predict(som_fit(parts, y = "size"), x)), c("9", "10", "100"))
})

test_that("a mistyped outcome or weight is named, though a part has one row", {
  expect_somatlas_error(
    som_fit(as_test_parts(generate_sorted_table()), y = "kinds"), "no column \"kinds\", which `y`"
  )
  expect_somatlas_error(
    som_fit(as_test_parts(generate_sorted_table()), weights = "w"), "no column \"w\""
  )
})

test_that("the level limit applies to the union of all partitions", {
  x <- data.frame(a = 1:1200, name = paste0("n", 1:1200))
  expect_somatlas_error(
    som_fit(as_test_parts(x), vars = c("a", "name")), "\"name\" has .* past the limit"
  )
})

test_that("saved row numbers are excluded, whether or not they restart in each file", {
  x <- generate_sorted_table()
  for (renumbered in c(TRUE, FALSE)) {
    chunks <- split_unevenly(x)[c(5, 1, 2, 4, 6)]
    if (renumbered) chunks <- lapply(chunks, `rownames<-`, NULL)
    expect_silent(map <- som_fit(som_parts(write_csv_parts(chunks), read.csv), c(3, 2)))
    expect_identical(colnames(som_codes(map)), c("a", "b", "c", "d"))
  }
  chunks <- list(data.frame(V1 = 1:2, V2 = 3:4), data.frame(V1 = c(7, 4), V2 = 0:1))
  expect_identical(colnames(som_codes(som_fit(som_parts(chunks)))), c("V1", "V2"))
})
