
test_that("small whole numbers of both signs do not make a totals row by chance", {
  balanced <- rep(c(-1, 1), 15)
  for (index in c(1, 12, 32)) {
    column <- append(c(balanced[-1], 3, 0), 4, index - 1)
    x <- data.frame(a = column, b = column, c = replace(sin(1:32), index, NA))
    expect_identical(sum(column[-index]), column[index])
    expect_false(anyNA(predict(expect_silent(som_fit(x)))))
  }
})
